"""The Parquet files that hold a shard's events. Writing them costs a sixth of what a DuckDB table does."""

import glob
import uuid
import zlib
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from factfold.common.schema import TIMESTAMP
from factfold.engine.connections import literal
from factfold.store.fields import field_column, field_paths
from factfold.store.objects import sync

# One row for each record of an `events` or `statements` source, and for each message, tool call and injected
# memory line of a conversation. Repeats are kept, so that dropping one file keeps another's copy. The columns
# of `storage.fields` follow these.
RECORDS = pa.schema(
    [
        ("read_id", pa.int32()),
        ("line", pa.int64()),
        # event, statement, call, result, user, assistant or memory.
        ("kind", pa.string()),
        *((name, pa.string()) for name in ("tenant", "subject", "event_id", "episode")),
        ("occurred_at", TIMESTAMP),
        # A hash of the raw record, whatever the mapping: it recognises a record in a rotated file.
        ("record_key", pa.uint64()),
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
_STORED = pa.schema(
    [*RECORDS, ("source", pa.string()), ("event_key", pa.uint64()), ("episode_key", pa.uint64())]
)
_SQL_TYPES = {
    pa.string(): "varchar",
    pa.bool_(): "boolean",
    pa.int32(): "integer",
    pa.int64(): "bigint",
    pa.uint64(): "ubigint",
    pa.float64(): "double",
    TIMESTAMP: "timestamptz",
}
_SEGMENT_BYTES = 64 << 20
_ROW_GROUP = 122_880
# Hashes do not compress, and every count reads the subjects three times.
_QUICK_CODECS = {"record_key": "none", "event_key": "none", "subject": "lz4"}


@dataclass(frozen=True)
class Segment:
    name: str
    row_count: int
    first_read_id: int
    last_read_id: int
    paths: list[str]


def record_schema(paths: Iterable[str]) -> pa.Schema:
    return pa.schema([*RECORDS, *((field_column(path), pa.string()) for path in paths)])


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


def write_segments(folders: Sequence[Path], batches: Iterable[pa.Table]) -> list[list[Segment]]:
    """Write the rows, each to the folder that its column `shard` numbers, while the next ones are made."""
    written: list[list[Segment]] = [[] for _ in folders]

    def write(parts: list[pa.Table]) -> None:
        rows = pa.concat_tables(parts, promote_options="default")
        for shard, folder in enumerate(folders):
            own = rows.filter(pc.field("shard") == shard) if len(folders) > 1 else rows
            if own.num_rows:
                written[shard].append(write_segment(folder, own))

    waiting: list[pa.Table] = []
    writing: Future[None] | None = None
    with ThreadPoolExecutor(1) as thread:
        for batch in batches:
            waiting.append(batch)
            if sum(part.get_total_buffer_size() for part in waiting) >= _SEGMENT_BYTES:
                if writing:
                    writing.result()
                writing, waiting = thread.submit(write, waiting), []
    if writing:
        writing.result()
    if waiting:
        write(waiting)
    return written


def is_sound(file: Path) -> bool:
    """A segment's name ends with the checksum of its bytes."""
    return file.is_file() and file.stem.endswith(f"-{_checksum(file)}")


def _checksum(file: Path) -> str:
    with pa.memory_map(str(file)) as content:
        return f"{zlib.crc32(content.read_buffer()):08x}"


def write_segment(folder: Path, rows: pa.Table) -> Segment:
    """The file counts only once its shard lists it."""
    paths = field_paths(rows.column_names)
    fields = list(map(field_column, paths))
    schema = pa.schema([*_STORED, *((column, pa.string()) for column in fields)])
    file = folder / f"{uuid.uuid4().hex}.parquet"
    file.touch(0o600)
    pq.write_table(
        rows.select(schema.names).cast(schema),
        file,
        row_group_size=_ROW_GROUP,
        compression=dict.fromkeys(schema.names, "zstd") | _QUICK_CODECS,
        use_dictionary=["read_id", "kind", "tenant", "source", "predicate", "op", *fields],
        column_encoding=dict.fromkeys(("line", "occurred_at"), "DELTA_BINARY_PACKED"),
        # These let a night pass over the files that it does not need.
        write_statistics=["read_id", "occurred_at", "kind", "episode_key"],
    )
    file = file.rename(file.with_stem(f"{file.stem}-{_checksum(file)}"))
    sync(file)
    sync(folder)
    reads = pc.min_max(rows["read_id"]).as_py()
    return Segment(file.name, rows.num_rows, reads["min"], reads["max"], paths)
