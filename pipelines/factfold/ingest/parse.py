"""Log files to batches of mapped rows. It needs no store, so it runs on any worker."""

from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from factfold.common.threads import one_ahead
from factfold.config.text import Mask
from factfold.engine.graph import Graph
from factfold.errors import UnreadableFileError
from factfold.ingest.batches import REJECTS, Batch, FileOutcome, FileRead, ParseOrder
from factfold.ingest.mapping import Mapper
from factfold.ingest.readers.reader import Reader
from factfold.ingest.readers.records import Ending
from factfold.ingest.roles import given_paths
from factfold.ingest.tally import ConversationTally, Tally
from factfold.store.fields import field_column
from factfold.store.segments import record_schema
from factfold.text.masking import MASKS, mask

BATCH_BYTES = 64 << 20
# What a row costs beyond its text, once it is mapped.
_ROW_BYTES = 64
_SMALL_PART_ROWS = 1000


@dataclass
class _Load:
    """Rows gathered across files for one query, and the files that ended among them."""

    parts: list[pa.RecordBatch] = field(default_factory=list)
    outcomes: list[FileOutcome] = field(default_factory=list)
    size: int = 0


def parse(graph: Graph, order: ParseOrder) -> Generator[Batch, None, None]:
    """Read the order's files. One that cannot be read gets an `error`, and the others go on."""
    mapper = Mapper(graph, order.source, order.field_paths)
    paths = {*mapper.paths, *(path for paths in given_paths(order.source).values() for path in paths)}
    reader = Reader(order.source, paths, keep_all=order.source.has_messages, mask=order.mask)
    tally = ConversationTally() if order.source.has_messages else Tally()
    for load in one_ahead(_loads(reader, order)):
        batch = Batch(outcomes=load.outcomes)
        if load.parts:
            records = pa.Table.from_batches(load.parts)
            if len(records) < _SMALL_PART_ROWS * len(load.parts):
                records = records.combine_chunks()
            rows = mapper.checked_rows(records)
            if order.source.format == "statements":
                rows = _with_masked_objects(rows, order.mask)
            events, rejects = tally.sort(rows)
            batch.events = _conformed(events, record_schema(order.field_paths))
            batch.rejects = rejects.select(
                ["read_id", "line", "problem", "tenant", "subject"]
            ).rename_columns(REJECTS.names)
            batch.found_paths = _found_paths(rows, mapper.paths, order)
        for outcome in load.outcomes:
            tally.close(outcome)
        yield batch


def _with_masked_objects(rows: pa.Table, masking: Mask) -> pa.Table:
    """A mask must not become a fact, so a statement of nothing else is rejected."""
    values = rows["object"].combine_chunks().dictionary_encode()
    masked = pa.array([mask(text, masking) for text in values.dictionary.to_pylist()], pa.string())
    objects = masked.take(values.indices)
    is_secret = pc.and_(pc.is_in(objects, pa.array(MASKS)), rows["subject"].is_valid())
    problems = pc.coalesce(rows["problem"], pc.if_else(is_secret, "the object is masked as a whole", None))
    return (
        rows.drop_columns(["object", "problem"])
        .append_column("object", objects)
        .append_column("problem", problems)
    )


def _conformed(rows: pa.Table, schema: pa.Schema) -> pa.Table:
    """Each kind of source gives only the columns that it has."""
    columns = [
        rows[column.name] if column.name in rows.column_names else pa.nulls(len(rows), column.type)
        for column in schema
    ]
    return pa.table(columns, schema.names).cast(schema)


def _loads(reader: Reader, order: ParseOrder) -> Generator[_Load, None, None]:
    load = _Load()
    for read in order.reads:
        ending = Ending()
        try:
            for part in _parts(reader, order, read, ending):
                if read.first_line > 1:
                    part = part.filter(pc.greater_equal(part["line"], read.first_line))
                if len(part):
                    load.parts.append(part)
                    load.size += part.get_total_buffer_size() + _ROW_BYTES * len(part)
                if load.size >= BATCH_BYTES:
                    yield load
                    load = _Load()
            outcome = FileOutcome(read.read_id, ending.digest, ending.next_line)
            outcome.is_unfinished, outcome.span_counts = ending.is_unfinished, ending.span_counts
        except UnreadableFileError as error:
            outcome = FileOutcome(read.read_id, digest="", error=str(error))
        load.outcomes.append(outcome)
    if load.outcomes:
        yield load


def _parts(reader: Reader, order: ParseOrder, read: FileRead, ending: Ending) -> Iterable[pa.RecordBatch]:
    batches = reader.read(read, ending)
    if order.source.has_messages:
        return _conversation_parts(reader, order, read, batches, ending)
    return (part.append_column("read_id", np.full(len(part), read.read_id, np.int32)) for part in batches)


def _conversation_parts(
    reader: Reader, order: ParseOrder, read: FileRead, batches: Iterable[pa.RecordBatch], ending: Ending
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


def _found_paths(rows: pa.Table, paths: list[str], order: ParseOrder) -> set[str]:
    if not order.source.has_messages:
        return {
            path for path, flags in zip(paths, rows["found"].flatten(), strict=False) if pc.any(flags).as_py()
        }
    # Adapters look paths up in their own ways, so only their results can tell.
    columns = {"subject": "subject", "episode": "episode"}
    found = {
        path
        for role, given in given_paths(order.source).items()
        if role not in columns or rows[columns[role]].null_count < len(rows)
        for path in given
    }
    return found | {
        path
        for path in order.field_paths
        if path.startswith("call.") or rows[field_column(path)].null_count < len(rows)
    }
