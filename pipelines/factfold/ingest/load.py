"""Parses files and puts their rows into the shards. The rows count only once the ledger has their read."""

import glob
import logging
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import pyarrow as pa

from factfold.bundled import sql
from factfold.ingest.batches import EVENTS, REJECTS, FileOutcome, FileRead, ParseOrder
from factfold.ingest.parse import parse
from factfold.schema import TIMESTAMP
from factfold.storage.admission import Admission
from factfold.storage.engine import Connection, arrow, literal, scalar, set_variables, transaction
from factfold.storage.warehouse import Warehouse
from factfold.workers import Workers

log = logging.getLogger("factfold")

_TASK_BYTES = 256 << 20
_LEAST_TASKS = 8
_PROGRESS_SECONDS = 5
_SPANS = pa.schema([("read_id", pa.int32()), ("first_at", TIMESTAMP), ("last_at", TIMESTAMP)])


@dataclass
class Parsed:
    """Everything that parsing gave, but the rows themselves."""

    outcomes: list[FileOutcome] = field(default_factory=list)
    rejects: list[pa.Table] = field(default_factory=lambda: [REJECTS.empty_table()])
    spans: list[pa.Table] = field(default_factory=lambda: [_SPANS.empty_table()])
    found_paths: set[tuple[str, str]] = field(default_factory=set)
    counts: Counter[str] = field(default_factory=Counter)
    spooled: list[Path] = field(default_factory=list)

    def add(self, other: "Parsed") -> None:
        self.outcomes += other.outcomes
        self.rejects += other.rejects
        self.spans += other.spans
        self.found_paths |= other.found_paths
        self.counts += other.counts
        self.spooled += other.spooled


def load(
    warehouse: Warehouse, admission: Admission, orders: dict[str, ParseOrder], workers: Workers
) -> Parsed:
    """`orders` are by source. Their reads have higher ids than any in the ledger."""
    first_read_id = min(read.read_id for order in orders.values() for read in order.reads)
    parsed = Parsed()
    if workers.client is None and len(warehouse.shards) == 1:
        with warehouse.open() as con, transaction(con):
            _discard_unfinished(con, first_read_id)
            for job in orders.items():
                parsed.add(_parse(warehouse, admission, job, con, _insert))
        return parsed
    jobs = [(name, part) for name, order in orders.items() for part in _split(order)]
    for part in workers.map(partial(_spool, warehouse, admission), jobs):
        parsed.add(part)
    workers.map(partial(_load_spooled, warehouse, parsed.spooled, first_read_id), warehouse.shards)
    return parsed


def _parse(
    warehouse: Warehouse,
    admission: Admission,
    job: tuple[str, ParseOrder],
    con: Connection,
    keep: Callable[[Connection], int],
) -> Parsed:
    """Offer each batch as the view `loaded` to `keep`, which returns how many rows it had."""
    source, order = job
    parsed = Parsed()
    reported_at = time.monotonic()
    with warehouse.connect() as parser:
        for batch in parse(parser, order):
            parsed.outcomes += batch.outcomes
            parsed.rejects.append(admission.admit_rejects(con, batch.rejects))
            parsed.found_paths |= {(source, path) for path in batch.found_paths}
            if batch.events.num_rows:
                con.register("batch", batch.events.select(EVENTS.names))
                admission.admit_batch(con, source)
                parsed.counts["erased"] += batch.events.num_rows - keep(con)
                parsed.spans.append(arrow(con, sql("load/spans")))
                con.unregister("batch")
            if time.monotonic() - reported_at > _PROGRESS_SECONDS:
                reported_at = time.monotonic()
                log.info("%s: %d of %d files read.", source, len(parsed.outcomes), len(order.reads))
    return parsed


def _insert(con: Connection) -> int:
    return int(scalar(con, f"insert into events by name {sql('load/keyed_events')}"))


def _discard_unfinished(con: Connection, first_read_id: int) -> None:
    con.execute("delete from events where read_id >= ?", [first_read_id])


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


def _spool(warehouse: Warehouse, admission: Admission, job: tuple[str, ParseOrder]) -> Parsed:
    """Write the rows to Parquet files, by shard. Only the files of an attempt that returns are loaded."""
    spooled = []

    def write(con: Connection) -> int:
        spooled.append(warehouse.store.staging / uuid.uuid4().hex)
        rows = f"select *, shard_of(tenant, subject, {len(warehouse.shards)}) as shard from loaded"
        return int(
            scalar(con, f"copy ({rows}) to {literal(spooled[-1])} (format parquet, partition_by shard)")
        )

    with warehouse.connect() as con:
        return replace(_parse(warehouse, admission, job, con, write), spooled=spooled)


def _load_spooled(warehouse: Warehouse, spooled: Sequence[Path], first_read_id: int, shard: int) -> None:
    files = [glob.escape(str(file)) for folder in spooled for file in folder.glob(f"shard={shard}/*")]
    with warehouse.open(shard) as con, transaction(con):
        _discard_unfinished(con, first_read_id)
        if files:
            set_variables(con, {"files": files})
            con.execute(
                "create temp view loaded as from read_parquet(getvariable('files'), hive_partitioning = false)"
            )
            _insert(con)
