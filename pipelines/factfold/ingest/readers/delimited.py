"""Reads CSV and TSV. Every cell stays text, and every row keeps its real line."""

import codecs
import csv
import inspect
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from factfold.ingest.limits import MAX_CONVERSATION_BYTES, oversize_reason
from factfold.ingest.readers.header import Header
from factfold.ingest.readers.lines import Lines, is_utf8
from factfold.ingest.readers.records import Ending, records, rejected

# The module's own limit is 128 KiB a cell, and it has no setting for one reader.
csv.field_size_limit(MAX_CONVERSATION_BYTES * 2)

_BAD_QUOTE = "a quoted cell is not closed, or text follows its closing quote"


class _Rows(NamedTuple):
    lines: np.ndarray
    # Null for a row with a bad quote.
    cells: pa.ListArray


def read_delimited(
    blocks: Iterable[Lines], header: Header, columns: dict[str, int], max_bytes: int, ending: Ending
) -> Iterator[pa.RecordBatch]:
    # The lines of a row whose quoted cell is still open.
    held = pa.array([], pa.string())
    following = header.line + 1
    is_ended = True
    for first, texts, is_ended in blocks:
        texts = texts[max(following - first, 0) :]
        if not len(texts):
            continue
        start, following = following - len(held), following + len(texts)
        ending.next_line = following if is_ended else following - 1
        if texts.null_count:
            yield rejected(first, oversize_reason(max_bytes))
            texts = pa.array([""])
        if not is_utf8(texts):
            _raise_unless_torn(texts, is_ended)
            ending.is_unfinished = True
            following -= 1
            break
        texts = pa.concat_arrays([held, texts]) if len(held) else texts
        rows, held = _split(start, texts, header, may_hold=held.nbytes <= max_bytes)
        if not is_ended and len(rows.lines):
            ending.next_line = int(rows.lines[-1])
        yield _records(rows, header, columns, None if is_ended else ending)
    if len(held):
        # More may be written. Until then, the rows below a stray quote must not be lost.
        ending.next_line = following - len(held)
        if len(held) == 1 and not is_ended:
            ending.is_unfinished = True
        else:
            rows, _ = _split(ending.next_line, held, header, may_hold=False)
            yield _records(rows, header, columns, None if is_ended else ending)


def _raise_unless_torn(texts: pa.StringArray, is_ended: bool) -> None:
    """Raise for bytes that are not UTF-8, unless an unfinished last line stops inside a character."""
    codecs.getincrementaldecoder("utf-8")().decode(b"\n".join(texts.view(pa.binary()).to_pylist()), is_ended)


def _split(first: int, texts: pa.StringArray, header: Header, may_hold: bool) -> tuple[_Rows, pa.StringArray]:
    """The whole rows in these lines, and the lines that are left over."""
    if not pc.match_substring_regex(texts, '"').true_count:
        cells = pc.split_pattern(texts, header.delimiter)
    elif (cells := _regular_cells(texts, header)) is None:
        return _irregular_rows(first, texts, header.delimiter, may_hold)
    return _Rows(np.arange(first, first + len(texts)), cells), texts[:0]


def _regular_cells(texts: pa.StringArray, header: Header) -> pa.ListArray | None:
    """Each line's cells, if every line is one row of the header's width, quoted as RFC 4180 says."""
    mark, names = re.escape(header.delimiter), [str(place) for place in range(len(header.cells))]
    cell = rf'(?:"(?:[^"]|"")*"|[^" \r{mark}\x{{feff}}][^"\r{mark}]*|)'
    if pc.match_substring_regex(texts, f"^{cell}(?:{mark}{cell})*$").false_count:
        return None
    text = pc.binary_join(pa.ListArray.from_arrays([0, len(texts)], texts), "\n")[0].as_buffer()
    try:
        table = pyarrow.csv.read_csv(
            text,
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(text) + 1),
            pyarrow.csv.ParseOptions(delimiter=header.delimiter),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    if len(table) != len(texts):
        return None
    by_row = np.arange(len(names) * len(table)).reshape(len(names), -1).T.ravel()
    cells = pa.concat_arrays([chunk for column in table.columns for chunk in column.chunks]).take(by_row)
    return pa.ListArray.from_arrays(np.arange(0, len(cells) + 1, len(names), dtype=np.int32), cells)


def _irregular_rows(
    first: int, texts: pa.StringArray, delimiter: str, may_hold: bool
) -> tuple[_Rows, pa.StringArray]:
    """The whole rows and the lines left over. Only this parser gives each row's line, and survives a bad quote."""
    lines = [f"{text}\n" for text in texts.to_pylist()]
    starts: list[int] = []
    rows: list[list[str] | None] = []
    done = 0
    while done < len(lines):
        base = done
        rest = (lines[index] for index in range(base, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                starts.append(done)
                rows.append(cells)
                done = base + reader.line_num
        except csv.Error:
            # The reader asks for a line past the last only while a quoted cell is open.
            if may_hold and inspect.getgeneratorstate(rest) == inspect.GEN_CLOSED:
                break
            starts.append(done)
            # Many programs write TSV with no quoting at all.
            rows.append(lines[done][:-1].split("\t") if delimiter == "\t" else None)
            done += 1
    return _Rows(first + np.array(starts, np.int64), pa.array(rows, pa.list_(pa.string()))), texts[done:]


def _records(rows: _Rows, header: Header, columns: dict[str, int], ending: Ending | None) -> pa.RecordBatch:
    """The rows as JSON records. `ending` is given when the last row has no line break."""
    # Imported here, so that JSON logs do not wait for it.
    import polars as pl

    joined = pc.binary_join(rows.cells, "\x1f")
    # Joined files repeat their header.
    is_header = pc.equal(pc.utf8_ltrim(joined, "\ufeff"), "\x1f".join(header.cells))
    is_kept = np.array(pc.invert(pc.or_(is_header, _is_blank(joined))).fill_null(True))
    counts = np.asarray(pc.list_value_length(rows.cells).fill_null(0))
    width = max(place for place, cell in enumerate(header.cells, 1) if cell.strip())
    if ending and len(counts) and is_kept[-1] and counts[-1] < width:
        ending.is_unfinished = True
        is_kept[-1] = False
    is_ragged = counts < width
    if (counts > len(header.cells)).any():
        surplus = pc.binary_join(pc.list_slice(rows.cells, len(header.cells)), "")
        is_ragged |= ~np.asarray(_is_blank(surplus).fill_null(True))
    starts = np.asarray(rows.cells.offsets)[:-1]
    cells = {
        name: rows.cells.values.take(pa.array(starts + place, mask=is_ragged))
        for name, place in columns.items()
    }
    texts = pa.repeat("{}", len(counts))
    if cells:
        encoded = pl.DataFrame(cells).to_struct().struct.json_encode()
        texts = encoded.to_arrow().cast(pa.string())
    problems = None
    if is_ragged.any():
        reasons = [
            f"the row has {count} cells and the header has {width}" if count else _BAD_QUOTE
            for count in counts[is_ragged]
        ]
        problems = pc.replace_with_mask(pa.nulls(len(counts), pa.string()), is_ragged, pa.array(reasons))
        texts = pc.if_else(is_ragged, None, texts)
    batch = records(rows.lines, texts, joined, problems)
    return batch if is_kept.all() else batch.filter(is_kept)


def _is_blank(texts: pa.StringArray) -> pa.BooleanArray:
    return pc.or_(pc.equal(texts, ""), pc.utf8_is_space(texts))
