"""Prints rows as a table, JSON or CSV. Users' text is never markup, a control code or a formula."""

import csv
import json
import re
import sys
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from typing import Any

from rich.cells import cell_len

from factfold.cli.options import Format
from factfold.common.invisible import spelled_out

Row = Mapping[str, Any]

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+([.:]\d+)?")


def printable(text: str) -> str:
    return spelled_out(text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def say(text: str = "") -> None:
    """Prose on standard output."""
    print(*map(printable, text.split("\n")), sep="\n")


def note(text: str) -> None:
    """Progress, a warning or an error, on standard error."""
    print(*map(printable, text.split("\n")), sep="\n", file=sys.stderr)


def print_json(document: Any) -> None:
    print(json.dumps(document, indent=2, default=_iso))


def print_rows(
    rows: Sequence[Row],
    output: Format,
    columns: Sequence[str],
    *,
    brief: Sequence[str] | None = None,
    empty: str = "Nothing found.",
) -> None:
    """JSON has every key and CSV every column. A table has the `brief` ones, where they are given."""
    if output is Format.json:
        print_json(rows)
    elif output.is_csv:
        writer = csv.writer(sys.stdout)
        writer.writerow(columns)
        writer.writerows([csv_cell(row[column], output) for column in columns] for row in rows)
    elif rows:
        print_table(rows, brief or columns)
    else:
        note(empty)


def print_record(record: Row, output: Format, text: str) -> None:
    """One result: a JSON object, one CSV row, or the sentence that says the same."""
    if output is Format.json:
        print_json(record)
    elif output.is_csv:
        print_rows([record], output, list(record))
    else:
        say(text)


def print_table(rows: Sequence[Row], columns: Sequence[str]) -> None:
    """Aligned columns. No cell is cut short or wrapped, so that ids can be copied and searched for."""
    lines = [list(columns), *([_table_cell(row[column]) for column in columns] for row in rows)]
    widths = [max(cell_len(line[index]) for line in lines) for index in range(len(columns))]
    lines.insert(1, ["-" * width for width in widths])
    is_number = [any(isinstance(row[column], int | float) for row in rows) for column in columns]
    for line in lines:
        cells = (
            " " * (width - cell_len(cell)) + cell if right else cell + " " * (width - cell_len(cell))
            for cell, width, right in zip(line, widths, is_number, strict=True)
        )
        print("  ".join(cells).rstrip())


def csv_cell(value: Any, output: Format) -> Any:
    if isinstance(value, date):
        return _iso(value)
    if isinstance(value, list | dict):
        return json.dumps(value, default=_iso)
    if output is Format.csv and isinstance(value, str):
        value = spelled_out(value, keep="\t\n\r")
    if (
        output is Format.csv
        and isinstance(value, str)
        and _FORMULA.match(value)
        and not _NUMBER.fullmatch(value)
    ):
        return f"'{value}"
    return value


def _table_cell(value: Any) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float():
            return f"{value:.3f}"
        case datetime():
            return f"{value:%Y-%m-%d %H:%M}"
    return printable(str(value))


def _iso(value: date) -> str:
    return value.isoformat()
