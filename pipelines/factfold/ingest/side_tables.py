"""Reads a table that stands beside the logs: a lookup, or the list of identities."""

import re
from collections.abc import Collection, Sequence

import pyarrow as pa

from factfold.config.source import Source
from factfold.engine.graph import Graph
from factfold.errors import UnreadableFileError
from factfold.ingest.batches import FileRead
from factfold.ingest.files import find_files, open_file
from factfold.ingest.lookup import typed_value
from factfold.ingest.missing_fields import field_names, nearest_fields
from factfold.ingest.readers.reader import Reader
from factfold.ingest.readers.records import RECORDS, Ending


def read_side_table(
    graph: Graph,
    path: str,
    encodings: Sequence[str],
    columns: Sequence[str],
    null_values: Sequence[str],
    optional: Collection[str] = (),
    *,
    may_be_empty: bool = False,
) -> bool:
    """Give the graph `side_rows`, each with its `line` and the `cells` of these columns.

    The first of the `encodings` that fits is used, or UTF-16 if the file has its mark. Returns whether
    semicolons part its cells, and raises `UnreadableFileError`.
    """
    reads = [FileRead(0, file.path, file.size) for file in find_files([path])]
    if not reads:
        raise UnreadableFileError("there is no such file.")
    ending = Ending()
    source, records = _records(path, reads, encodings, columns, ending)
    graph.give(records=records)
    for broken in graph.rows("from records where problem is not null or not json_valid(record) limit 1"):
        raise UnreadableFileError(f"line {broken['line']}: {broken['problem'] or 'it is not valid JSON'}.")

    typed = ", ".join(map(typed_value, columns))
    cells = f"list_transform([{typed}], lambda typed: lookup_cell(typed, $null_values))"
    graph.bind(null_values=["", *null_values])
    graph.give(side_rows=f"-- materialized\nselect line, {cells} as cells from records")
    counts = ", ".join(f"count(cells[{place + 1}])" for place in range(len(columns)))
    for column, count in zip(columns, graph.scalar(f"select [{counts}] from side_rows"), strict=True):
        if count or column in optional or column in (names := field_names(source, reads)):
            continue
        if names:
            raise UnreadableFileError(f"it has no column `{column}`. {nearest_fields(column, names)}")
        if not may_be_empty:
            raise UnreadableFileError("it has no rows.")
        if not any(_is_blank_or_names(read, column) for read in reads):
            raise UnreadableFileError(f"it has no column `{column}`. Its first row must name the columns.")
    return ending.has_semicolons


def _is_blank_or_names(read: FileRead, column: str) -> bool:
    """Tells a file with only its header from one whose only row was taken for that."""
    with open_file(read.path) as file:
        text = file.read(1 << 16).replace(b"\0", b"").lower()
    return column.encode() in text or not re.search(rb"\w", text)


def _records(
    path: str, reads: Sequence[FileRead], encodings: Sequence[str], columns: Sequence[str], ending: Ending
) -> tuple[Source, pa.Table]:
    for encoding in dict.fromkeys([*encodings, "utf-16"]):
        source = Source(path=(path,), encoding=encoding)
        reader = Reader(source, columns, keep_all=False)
        try:
            parts = [part for read in reads for part in reader.read(read, ending)]
            return source, pa.Table.from_batches(parts, RECORDS)
        except UnreadableFileError as error:
            if not isinstance(error.__context__, UnicodeError):
                raise
    raise UnreadableFileError(
        f"its bytes are not {encodings[0]}. Beside its `path`, set `encoding` to the one that it was saved in. "
        "Excel's plain CSV is cp1252 in Western Europe and the Americas."
    )
