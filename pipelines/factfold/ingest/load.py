"""Parses files and puts their rows into the shards. The rows count only once the ledger has their read."""

import logging
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial

import pyarrow as pa

from factfold.common.schema import TIMESTAMP
from factfold.common.threads import one_ahead
from factfold.engine.graph import Graph
from factfold.engine.workers import Workers
from factfold.ingest.batches import REJECTS, Batch, FileOutcome, FileRead, ParseOrder
from factfold.ingest.parse import parse
from factfold.store.fields import field_column
from factfold.store.intake import Intake
from factfold.store.segments import Segment, write_segments
from factfold.store.shard import events_folder
from factfold.store.warehouse import Warehouse

log = logging.getLogger("factfold")

_TASK_BYTES = 256 << 20
_LEAST_TASKS = 8
_PROGRESS_SECONDS = 5
_SPANS = pa.schema([("read_id", pa.int32()), ("first_at", TIMESTAMP), ("last_at", TIMESTAMP)])

Job = tuple[str, ParseOrder]


@dataclass
class Parsed:
    """Everything that parsing gave, but the rows themselves."""

    outcomes: list[FileOutcome] = field(default_factory=list)
    rejects: list[pa.Table] = field(default_factory=lambda: [REJECTS.empty_table()])
    spans: list[pa.Table] = field(default_factory=lambda: [_SPANS.empty_table()])
    found_paths: set[tuple[str, str]] = field(default_factory=set)
    counts: Counter[str] = field(default_factory=Counter)
    # By read and path: the events that have the field. The empty path counts them all.
    filled: Counter[tuple[int, str]] = field(default_factory=Counter)
    # The files that hold the rows, each with its shard.
    segments: list[tuple[int, Segment]] = field(default_factory=list)

    def add(self, other: "Parsed") -> None:
        self.outcomes += other.outcomes
        self.rejects += other.rejects
        self.spans += other.spans
        self.found_paths |= other.found_paths
        self.counts += other.counts
        self.filled += other.filled
        self.segments += other.segments


def load(warehouse: Warehouse, intake: Intake, orders: dict[str, ParseOrder], workers: Workers) -> Parsed:
    """`orders` are by source. Their reads have higher ids than any in the ledger."""
    jobs = [
        (name, part)
        for name, order in orders.items()
        for part in (_split(order) if workers.client else [order])
    ]
    parsed = Parsed()
    for part in workers.map(partial(_write_events, warehouse, intake), jobs):
        parsed.add(part)
    for number in warehouse.shards:
        with warehouse.open(number) as shard, shard.transaction():
            # A run that failed may have used the same ids.
            first_read_id = min(read.read_id for order in orders.values() for read in order.reads)
            unfinished = [segment for segment in shard.segments if segment.first_read_id >= first_read_id]
            shard.replace_segments(
                unfinished, [segment for owner, segment in parsed.segments if owner == number]
            )
    return parsed


def _write_events(warehouse: Warehouse, intake: Intake, job: Job) -> Parsed:
    """Only the files of an attempt that returns are listed, so Dask may repeat this."""
    parsed = Parsed()
    folders = [events_folder(warehouse.path(number)) for number in warehouse.shards]
    with (
        warehouse.connect() as parsing,
        warehouse.connect() as admitting,
        closing(one_ahead(parse(parsing, job[1]))) as batches,
    ):
        written = write_segments(folders, _admitted(admitting, intake, job, batches, len(folders), parsed))
    parsed.segments = [(number, segment) for number, segments in enumerate(written) for segment in segments]
    return parsed


def _admitted(
    graph: Graph, intake: Intake, job: Job, batches: Iterator[Batch], shards: int, parsed: Parsed
) -> Iterator[pa.Table]:
    source, order = job
    reported_at = time.monotonic()
    for batch in batches:
        parsed.outcomes += batch.outcomes
        parsed.rejects.append(intake.admit_rejects(graph, batch.rejects))
        parsed.found_paths |= {(source, path) for path in batch.found_paths}
        if batch.events.num_rows:
            rows = intake.admit_batch(graph, batch.events, source, shards)
            parsed.spans.append(_spans(batch.events))
            parsed.counts["erased"] += batch.events.num_rows - rows.num_rows
            parsed.filled.update(_filled(batch.events, order.field_paths))
            yield rows
        if time.monotonic() - reported_at > _PROGRESS_SECONDS:
            reported_at = time.monotonic()
            log.info("%s: %d of %d files read.", source, len(parsed.outcomes), len(order.reads))


def _spans(events: pa.Table) -> pa.Table:
    """The time that each read's rows span, so that a backfill can find the files of its days."""
    spans = events.group_by("read_id", use_threads=False).aggregate(
        [("occurred_at", "min"), ("occurred_at", "max")]
    )
    return spans.rename_columns(_SPANS.names)


def _filled(events: pa.Table, paths: tuple[str, ...]) -> dict[tuple[int, str], int]:
    columns = {"": "subject"} | {path: field_column(path) for path in paths}
    # Arrow would take a dot in a column's name for a path.
    numbered = {str(place): events[column] for place, column in enumerate(columns.values())}
    reads = pa.table({"read_id": events["read_id"], **numbered}).group_by("read_id")
    return {
        (row["read_id"], path): row[f"{place}_count"]
        for row in reads.aggregate([(name, "count") for name in numbered]).to_pylist()
        for place, path in enumerate(columns)
    }


def _split(order: ParseOrder) -> Iterator[ParseOrder]:
    budget = min(_TASK_BYTES, sum(read.size for read in order.reads) / _LEAST_TASKS)
    group: list[FileRead] = []
    size = 0
    for read in order.reads:
        group.append(read)
        size += read.size
        if size >= budget or read is order.reads[-1]:
            yield replace(order, reads=tuple(group))
            group, size = [], 0
