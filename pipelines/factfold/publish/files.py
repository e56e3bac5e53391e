"""Writes a version's Parquet files."""

import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Self

import pyarrow as pa
import pyarrow.parquet as pq

from factfold.common.schema import OPTIONAL_TABLES, TABLES
from factfold.store.manifest import Part, TableFile
from factfold.store.ordering import by_subject, in_order
from factfold.store.store import Store
from factfold.store.table import VersionedTable

# A message with its embedding is 1.5 kB, and a look-up reads a whole group.
_GROUP_ROWS = dict.fromkeys([*TABLES, *OPTIONAL_TABLES], 32_768) | {"messages": 1024}
# An erasure or a late event rewrites a whole part.
PART_ROWS = {"history": 65_536, "messages": 16_384}
# Under this, a second file would cost more than a copy.
MIN_SHARED_ROWS = 64
_MIN_MERGED_PARTS = 8
# A merge must make its oldest part this many times larger, so that no row is copied often.
_MIN_GROWTH = 4
# Nearly every value of these differs, so a dictionary would only cost time.
_UNIQUE = {"fact_id", "id", "text", "embedding", "last_episode_id"}
_COUNTED = {
    ("facts", "status"): {"active": "active", "contested": "contested", "stale": "stale"},
    ("changes", "change"): {"ADD": "added", "UPDATE": "updated", "DELETE": "deleted"},
}


@dataclass(frozen=True)
class Writer:
    """Adds files for one version. No reader sees them until a manifest names them."""

    table: VersionedTable
    staging: Path
    version: int
    # Whether a table may have several parts.
    may_split: bool

    @classmethod
    def of(cls, store: Store, version: int, share_on_s3: bool = False) -> Self:
        table = store.table
        return cls(table, store.staging, version, table.has_links or share_on_s3)

    def write_table(self, name: str, rows: pa.Table) -> TableFile:
        return self.table_of(name, self.write_parts(name, [rows]))

    def write_parts(self, name: str, chunks: Iterable[pa.Table]) -> list[Part]:
        """Stream rows that are in order into new files. No rows give no file."""
        groups = _regrouped(chunks, _GROUP_ROWS[name])
        more = (
            max(PART_ROWS[name] // _GROUP_ROWS[name] - 1, 0) if self.may_split and name in PART_ROWS else None
        )
        return [self._write(name, first.schema, chain([first], islice(groups, more))) for first in groups]

    def merge(self, name: str, streams: Iterable[Iterable[pa.Table]]) -> list[Part]:
        return self.write_parts(name, (in_order(name, chunk) for chunk in by_subject(streams)))

    def compacted(self, name: str, parts: list[Part]) -> list[Part]:
        """With the newest parts merged, once many are small. Only neighbours merge: their order has a meaning."""
        start = 0 if sum(part.rows for part in parts) < MIN_SHARED_ROWS else _merge_start(name, parts)
        if len(parts) - start < 2:
            return parts
        streams = (self.table.open(part, in_ranges=True).chunks() for part in parts[start:])
        return parts[:start] + self.merge(name, streams)

    def table_of(self, name: str, parts: Sequence[Part]) -> TableFile:
        filled = [part for part in parts if part.rows] or [
            self._write(name, (TABLES | OPTIONAL_TABLES)[name], [])
        ]
        return self.table.join(name, filled, self.version)

    def _write(self, name: str, schema: pa.Schema, groups: Iterable[pa.Table]) -> Part:
        draft, lacks_vectors = self.staging / f"{uuid.uuid4().hex}.parquet", False
        repetitive = [column for column in schema.names if column not in _UNIQUE]
        with pq.ParquetWriter(
            draft, schema, compression="zstd", use_dictionary=repetitive, write_page_checksum=True
        ) as file:
            for rows in groups:
                file.write_table(rows)
                lacks_vectors |= name == "messages" and rows["embedding"].null_count > 0
        return replace(self.table.add_file(name, draft, self.version), lacks_vectors=lacks_vectors)


def table_counts(tables: Mapping[str, pa.Table]) -> dict[str, int]:
    """The manifest's counts that these tables decide."""
    counts = {"facts": tables["facts"].num_rows} if "facts" in tables else {}
    for (name, column), labels in _COUNTED.items():
        if name in tables:
            found = {
                entry["values"]: entry["counts"] for entry in tables[name][column].value_counts().to_pylist()
            }
            counts |= {label: found.get(value, 0) for value, label in labels.items()}
    return counts


def _merge_start(name: str, parts: list[Part]) -> int:
    start, rows = len(parts), 0
    for count, part in enumerate(reversed(parts), 1):
        if part.rows >= PART_ROWS[name] / 2:
            break
        rows += part.rows
        if count >= _MIN_MERGED_PARTS and rows >= _MIN_GROWTH * part.rows:
            start = len(parts) - count
    return start


def _regrouped(chunks: Iterable[pa.Table], size: int) -> Iterator[pa.Table]:
    rest = None
    for chunk in chunks:
        rest = pa.concat_tables([rest, chunk]) if rest else chunk
        while rest.num_rows >= size:
            yield rest.slice(0, size)
            rest = rest.slice(size)
    if rest:
        yield rest
