"""Reads an order's files into loads: tables of records, each small enough for one query."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from factfold.errors import UnreadableFileError
from factfold.ingest.batches import FileOutcome, FileRead, ParseOrder
from factfold.ingest.readers.reader import Reader
from factfold.ingest.readers.records import Ending, holds_pair
from factfold.ingest.roles import given_paths, looked_for_paths

LOAD_BYTES = 128 << 20
# What a row costs beyond its text, once it is mapped.
_ROW_BYTES = 64
_SMALL_PART_ROWS = 1000


def split_order(order: ParseOrder, most_bytes: float) -> Iterator[ParseOrder]:
    """Orders for runs of neighbouring files. Only one of a single file is larger than `most_bytes`."""
    group: list[FileRead] = []
    size = 0
    for read in order.reads:
        if group and size + read.size > most_bytes:
            yield replace(order, reads=tuple(group))
            group, size = [], 0
        group.append(read)
        size += read.size
    yield replace(order, reads=tuple(group))


def read_loads(order: ParseOrder, on_end: Callable[[FileOutcome], None]) -> Generator[pa.Table, None, None]:
    """Yield the order's loads, each of many files or part of one. An unreadable file ends with an `error`."""
    source = order.source
    # A conversation's rules name no column: a row whose role is `tool` would pass for a table's header.
    given = [path for paths in given_paths(source).values() for path in paths]
    paths = given if source.has_messages else looked_for_paths(source, order.field_paths)
    reader = Reader(source, paths, keep_all=source.has_messages, mask=order.mask, is_inbox=order.is_inbox)
    parts: list[pa.RecordBatch] = []
    size = 0
    for read in order.reads:
        ending = Ending()
        try:
            for part in filter(len, _parts(reader, order, read, ending)):
                parts.append(part)
                size += part.get_total_buffer_size() + _ROW_BYTES * len(part)
                if size >= LOAD_BYTES:
                    yield _taken(parts)
                    size = 0
            outcome = FileOutcome(read.read_id, ending.digest, ending.next_line)
            outcome.is_unfinished, outcome.span_counts = ending.is_unfinished, ending.span_counts
        except UnreadableFileError as error:
            outcome = FileOutcome(read.read_id, digest="", error=str(error))
        on_end(outcome)
    if parts:
        yield _taken(parts)


def _taken(parts: list[pa.RecordBatch]) -> pa.Table:
    """The parts as one table. The list is emptied, so that their memory goes with the table."""
    load = pa.Table.from_batches(parts)
    is_scattered = len(load) < _SMALL_PART_ROWS * len(parts)
    parts.clear()
    return load.combine_chunks() if is_scattered else load


def _parts(reader: Reader, order: ParseOrder, read: FileRead, ending: Ending) -> Iterator[pa.RecordBatch]:
    """The file's records from its `first_line` on, with what the mapping needs to know of where they stand."""
    parts = reader.read(read, ending)
    if order.source.has_messages:
        parts = _conversation_parts(reader, order, read, parts, ending)
    for part in parts:
        if read.first_line > 1:
            part = part.filter(pc.greater_equal(part["line"], read.first_line))
        added: dict[str, object] = {"has_semicolons": ending.has_semicolons}
        if not order.source.has_messages:
            # Each mark of a change feed starts with an underscore.
            added |= {"read_id": np.int32(read.read_id), "may_have_marks": holds_pair(part["record"], b'"_')}
        for name, value in added.items():
            part = part.append_column(name, np.full(len(part), value))
        yield part


def _conversation_parts(
    reader: Reader, order: ParseOrder, read: FileRead, batches: Iterator[pa.RecordBatch], ending: Ending
) -> Iterator[pa.RecordBatch]:
    from factfold.ingest.conversations.rows import conversation_rows
    from factfold.ingest.conversations.table import ROWS

    unread = []

    def records() -> Iterator[tuple[int, str]]:
        for batch in batches:
            for line, record, problem in zip(
                *(batch[name].to_pylist() for name in ("line", "record", "problem")), strict=True
            ):
                if problem:
                    unread.append({"read_id": read.read_id, "line": line, "problem": problem})
                else:
                    yield line, record

    for table in conversation_rows(order, read.read_id, records(), reader.texts, ending.span_counts):
        yield from table.to_batches()
    yield pa.RecordBatch.from_pylist(unread, ROWS)
