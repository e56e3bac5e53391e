"""The Parquet files that hold a shard's events. Writing them costs a sixth of what a DuckDB table does."""

import glob
import uuid
import zlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from factfold.common.schema import TIMESTAMP
from factfold.engine.connections import identifier, literal
from factfold.engine.graph import Graph
from factfold.store.fields import field_column, field_paths
from factfold.store.objects import sync

# One row for each record of an `events` or `statements` source, and for each message, tool call and injected
# memory line of a conversation. Repeats are kept, so that dropping one file keeps another's copy. The columns
# of `store.fields` follow these.
RECORDS = pa.schema(
    [
        ("read_id", pa.int32()),
        ("line", pa.int64()),
        # event, statement, deleted, call, result, user, assistant or memory.
        ("kind", pa.string()),
        *((name, pa.string()) for name in ("tenant", "subject", "event_id", "episode")),
        # Another id that the record gives for its subject, and the subject as logged, if the row has moved.
        *((name, pa.string()) for name in ("alias", "logged_as")),
        ("occurred_at", TIMESTAMP),
        # A hash of the raw record, whatever the mapping: it recognises a record in a rotated file.
        ("record_key", pa.uint64()),
        # Of a change feed: it sorts later for a later version of the row.
        ("revision", pa.string()),
        # Of conversations.
        ("place", pa.int32()),
        ("message_key", pa.string()),
        ("call_key", pa.uint64()),
        ("copy_key", pa.uint64()),
        ("text", pa.string()),
        # Of statements, and the first two of memory lines.
        *((name, pa.string()) for name in ("predicate", "object", "op", "entity")),
        ("confidence", pa.float64()),
        ("until", TIMESTAMP),
    ]
)
# What `keyed_events` computes from a row's other columns.
KEYS = pa.schema([("event_key", pa.uint64()), ("episode_key", pa.uint64()), ("slice_key", pa.int32())])
_STORED = pa.schema([*RECORDS, ("source", pa.string()), *KEYS])
_SQL_TYPES = {
    pa.string(): "varchar",
    pa.bool_(): "boolean",
    pa.int32(): "integer",
    pa.int64(): "bigint",
    pa.uint64(): "ubigint",
    pa.float64(): "double",
    TIMESTAMP: "timestamptz",
}
# Trying a dictionary on a column of ids costs more than the rest of the writing, so it may have few entries.
# LZ4 takes a third more room than zstd. It is quicker to write, and a count reads each name several times.
_PARQUET = (
    "format parquet, parquet_version v2, compression lz4, dictionary_size_limit 2000, "
    "write_bloom_filter false, file_size_bytes '32MB', overwrite_or_ignore, return_stats"
)


@dataclass(frozen=True)
class Segment:
    name: str
    row_count: int
    first_read_id: int
    last_read_id: int
    paths: list[str]


def as_records(table: str, columns: Collection[str]) -> str:
    """A select of `RECORDS` and the fields, from a table that has these columns. What it lacks is null."""
    own = (
        f"{identifier(name) if name in columns else 'null'}::{_SQL_TYPES[kind]} as {identifier(name)}"
        for name, kind in zip(RECORDS.names, RECORDS.types, strict=True)
    )
    fields = (identifier(field_column(path)) for path in field_paths(columns))
    return f"select {', '.join([*own, *fields])} from {table}"


def unused_columns(columns: Collection[str]) -> list[str]:
    """The columns of `RECORDS` that are not among these. A segment need not hold them."""
    return [name for name in RECORDS.names if name not in columns]


@cache
def no_events() -> pa.Table:
    return _STORED.empty_table()


def read_segments(files: Iterable[Path]) -> str:
    return parquet_files(glob.escape(str(file)) for file in files)


def parquet_files(patterns: Iterable[str]) -> str:
    """A relation with every stored column, which is null where a file lacks it."""
    names = ", ".join(map(literal, patterns))
    nulls = ", ".join(f"null::{_SQL_TYPES[column.type]} as {column.name}" for column in _STORED)
    files = f"read_parquet([{names}], union_by_name = true, hive_partitioning = false)"
    return f"(select {nulls} where false union all by name from {files})"


def copy_to_segments(
    graph: Graph, query: str, folder: Path, *, without: Collection[str] = ()
) -> list[Segment]:
    """Write the query's stored columns and fields. A file counts only once its shard lists it."""
    names = ", ".join(literal(name) for name in _STORED.names if name not in without)
    columns = f"columns(lambda name: name in ({names}) or starts_with(name, '{field_column('')}'))"
    target = f"to {literal(folder)} ({_PARQUET}, filename_pattern '{uuid.uuid4().hex}_{{i}}')"
    segments = []
    for name, rows, _, _, statistics, *_ in graph.run(
        "copy", f"select {columns} from ({query})", target
    ).fetchall():
        file = Path(name)
        if not rows:
            file.unlink()
            continue
        file.chmod(0o600)
        file = file.rename(file.with_stem(f"{file.stem}-{_checksum(file)}"))
        sync(file)
        reads, paths = statistics['"read_id"'], field_paths(pq.read_schema(file).names)
        segments.append(Segment(file.name, rows, int(reads["min"]), int(reads["max"]), paths))
    sync(folder)
    return segments


def is_sound(file: Path) -> bool:
    """Whether the file is there, and its name ends with the checksum of its bytes."""
    return file.is_file() and file.stem.endswith(f"-{_checksum(file)}")


def _checksum(file: Path) -> str:
    with pa.memory_map(str(file)) as content:
        return f"{zlib.crc32(content.read_buffer()):08x}"
