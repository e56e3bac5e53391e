"""Finds the delimiter and the header of a table that a person or a spreadsheet saved."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from factfold.config.source import DELETED_MARKS, FEED_POSITIONS, UPDATE_MARKS
from factfold.errors import UnreadableFileError

_DELIMITERS = ",;\t|"
_HEAD_ROWS = 30
_FEED_MARKS = (*DELETED_MARKS, *FEED_POSITIONS, *UPDATE_MARKS)


class Header(NamedTuple):
    delimiter: str
    cells: list[str]
    # The line on which it ends.
    line: int
    # How many of the wanted names it has.
    matches: int


def column_names(paths: Collection[str]) -> set[str]:
    """The columns that may hold these paths: `a.b` is a column, or a key in the JSON of column `a`."""
    return {path[: dot.start()] for path in paths for dot in re.finditer(r"[.[]|$", path)}


def find_header(lines: Sequence[str], wanted: Collection[str]) -> Header | None:
    """The row that has most of the wanted names; else the first full row of the most regular table."""
    folded = frozenset(map(_folded, wanted)) - {""}
    # Most files start with their header, and thousands of small ones share it.
    header = _first_row(lines[0], folded)
    is_clear = header and header.matches > 1 and lines[0].count('"') % 2 == 0
    return header if is_clear else _best_row(lines, folded)


@lru_cache(maxsize=4)
def _first_row(line: str, folded: frozenset[str]) -> Header | None:
    return _best_row([line], folded)


def _best_row(lines: Sequence[str], folded: frozenset[str]) -> Header | None:
    ranked = []
    for delimiter in _DELIMITERS:
        rows = _rows(lines, delimiter)
        if not rows:
            continue
        ((width, count),) = Counter(len(cells) for _, cells in reversed(rows)).most_common(1)
        regularity = (width > 1, count / len(rows), width)
        most_filled = max(map(_filled, (cells for _, cells in rows if len(cells) == width)))
        for line, cells in rows:
            matches = len(folded.intersection(map(_folded, cells)))
            is_full = _filled(cells) > most_filled / 2
            rank = (matches * is_full, is_full, regularity, -line)
            ranked.append((rank, Header(delimiter, cells, line, matches)))
            if is_full and matches == len(folded):
                break
    return max(ranked)[1] if ranked else None


def named_columns(header: Header, wanted: Collection[str], *, keep_all: bool) -> dict[str, int]:
    """Each column's place, under the spelling that the configuration has for it."""
    cells = [cell.strip() for cell in header.cells]
    folded = [_folded(cell) for cell in cells]
    columns = {}
    for name in sorted(wanted):
        places = [place for place, cell in enumerate(cells) if cell == name] or [
            place for place, cell in enumerate(folded) if cell and cell == _folded(name)
        ]
        if len(places) > 1:
            raise UnreadableFileError(
                f"its header (line {header.line}) has {len(places)} columns named `{name}`; rename one"
            )
        if places:
            columns[name] = places[0]
    # These are matched but for their case, since `__deleted` is not a column `Deleted` of the user's own.
    columns |= {cell.lower(): place for place, cell in enumerate(cells) if cell.lower() in _FEED_MARKS}
    if keep_all:
        for place, cell in enumerate(cells):
            if cell and place not in columns.values():
                columns.setdefault(cell, place)
    return columns


def _rows(lines: Sequence[str], delimiter: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    return list(islice(((reader.line_num, cells) for cells in reader if _filled(cells)), _HEAD_ROWS))


def _filled(cells: list[str]) -> int:
    return sum(map(bool, map(str.strip, cells)))


def _folded(name: str) -> str:
    return "".join(name.casefold().replace("_", "").replace("-", "").lstrip("\ufeff").split())
