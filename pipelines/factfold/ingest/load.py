"""Parses files and puts their rows into the shards. The rows count only once the ledger has their read."""

import logging
from collections import Counter
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import pyarrow as pa

from factfold.common.invisible import path_as_text
from factfold.common.warnings import warn
from factfold.config.serving import INBOX_SOURCES
from factfold.engine.connections import literal
from factfold.engine.graph import Graph
from factfold.engine.workers import Workers
from factfold.ingest.batches import REJECTS, SPANS, FileOutcome, ParseOrder
from factfold.ingest.loads import LOAD_BYTES, split_order
from factfold.ingest.mapping import only_tenant, unmapped_columns
from factfold.ingest.parse import Parsing
from factfold.ingest.tally import UnreadAmounts
from factfold.store.intake import Intake
from factfold.store.segments import Segment, copy_to_segments, unused_columns
from factfold.store.shard import events_folder
from factfold.store.warehouse import Warehouse

log = logging.getLogger("factfold")

_TASK_BYTES = 256 << 20
_LEAST_TASKS = 8
_PROGRESS_SECONDS = 5
# A thread holds a load's records, its mapped rows, and a row group that is being written.
_THREAD_MEMORY = 2 * LOAD_BYTES

Job = tuple[str, ParseOrder]


@dataclass
class Parsed:
    """Everything that parsing gave, but the rows themselves."""

    outcomes: list[FileOutcome] = field(default_factory=list)
    rejects: list[pa.Table] = field(default_factory=lambda: [REJECTS.empty_table()])
    spans: list[pa.Table] = field(default_factory=lambda: [SPANS.empty_table()])
    found_paths: set[tuple[str, str]] = field(default_factory=set)
    counts: Counter[str] = field(default_factory=Counter)
    # By read and path: the events that have the field. The empty path counts them all.
    filled: Counter[tuple[int, str]] = field(default_factory=Counter)
    unread_amounts: list[UnreadAmounts] = field(default_factory=list)
    # The files that hold the rows, each with its shard.
    segments: list[tuple[int, Segment]] = field(default_factory=list)

    def add(self, other: "Parsed") -> None:
        self.outcomes += other.outcomes
        self.rejects += other.rejects
        self.spans += other.spans
        self.found_paths |= other.found_paths
        self.counts += other.counts
        self.filled += other.filled
        self.unread_amounts += other.unread_amounts
        self.segments += other.segments


def load(warehouse: Warehouse, intake: Intake, orders: dict[str, ParseOrder], workers: Workers) -> Parsed:
    """Store the rows of these orders, which are by source. Their reads have higher ids than any in the ledger."""
    jobs: list[Job] = []
    for name, order in orders.items():
        size = sum(read.size for read in order.reads)
        parts = split_order(order, min(_TASK_BYTES, size / _LEAST_TASKS)) if workers.client else [order]
        jobs += [(name, replace(part, is_inbox=name in INBOX_SOURCES)) for part in parts]
    parsed = Parsed()
    for part in workers.map(partial(_write_events, warehouse, intake), jobs):
        parsed.add(part)
    # Arrow would keep the memory that the lines had, while the count needs its own.
    pa.default_memory_pool().release_unused()
    _warn_of_unread_amounts(orders, parsed.unread_amounts)
    for number in warehouse.shards:
        with warehouse.open(number) as shard, shard.transaction():
            # A run that failed may have used the same ids.
            first_read_id = min(read.read_id for order in orders.values() for read in order.reads)
            unfinished = [segment for segment in shard.segments if segment.first_read_id >= first_read_id]
            shard.replace_segments(
                unfinished, [segment for owner, segment in parsed.segments if owner == number]
            )
    return parsed


def _warn_of_unread_amounts(orders: dict[str, ParseOrder], unread: list[UnreadAmounts]) -> None:
    files = {read.read_id: read.path for order in orders.values() for read in order.reads}
    for path in sorted({each.path for each in unread}):
        own = sorted(each for each in unread if each.path == path)
        warn(
            "amounts_unread",
            "In %d record(s), such as line %d of %s, `%s` has digits but is no number, and is left out. "
            "Take the number from it with `derive`, or list the text in `null_values`.",
            sum(each.records for each in own),
            own[0].line,
            path_as_text(files[own[0].read_id]),
            path,
        )


def _write_events(warehouse: Warehouse, intake: Intake, job: Job) -> Parsed:
    """Write one job's segments. Only those of an attempt that returns are listed, so Dask may repeat this."""
    source, order = job
    with warehouse.connect() as graph:
        cores, memory = graph.scalar(
            "select [current_setting('threads'), parse_formatted_bytes(current_setting('memory_limit'))::bigint]"
        )
    parsing = Parsing(order, max(1, min(cores, memory // _THREAD_MEMORY)))

    def work() -> Parsed:
        with warehouse.connect() as graph:
            # A connection for each core is faster than one connection that uses them all.
            graph.con.execute(f"set threads = {cores // parsing.threads}")
            share = _store_loads(warehouse, intake, job, parsing, graph)
            graph.con.execute(f"set threads = {cores}")
        return share

    with ThreadPoolExecutor(parsing.threads) as pool, closing(parsing):
        shares = [pool.submit(work) for _ in range(parsing.threads)]
        while wait(shares, _PROGRESS_SECONDS, FIRST_EXCEPTION).not_done and not any(map(_has_failed, shares)):
            log.info("%s: %d of %d files read.", source, parsing.tally.files_read, len(order.reads))
    parsed = Parsed()
    for share in shares:
        parsed.add(share.result())
    tally = parsing.tally
    with warehouse.connect() as graph:
        rejects = intake.admit_rejects(graph, tally.rejects())
    found_paths = {(source, path) for path in tally.found_paths}
    parsed.add(
        Parsed(
            tally.outcomes(),
            [rejects],
            tally.spans,
            found_paths,
            Counter(),
            tally.filled,
            tally.unread_amounts,
        )
    )
    return parsed


def _has_failed(share: Future[Parsed]) -> bool:
    return share.done() and share.exception() is not None


def _store_loads(warehouse: Warehouse, intake: Intake, job: Job, parsing: Parsing, graph: Graph) -> Parsed:
    """One thread's share: each load passes the intake, and becomes a segment in each shard."""
    source, order = job
    folders = [events_folder(warehouse.path(number)) for number in warehouse.shards]
    parsed = Parsed()
    for rows in filter(None, parsing.loads(graph)):
        graph.bind(source=source)
        graph.give(incoming_events="select *, $source as source from parsed_events")
        intake.decisions.apply_to(graph, "incoming_events")
        intake.admit_events(graph, order.field_paths, is_new_to_key=True)
        segments = write_segments(graph, job, folders)
        parsed.segments += segments
        parsed.counts["erased"] += rows - sum(segment.row_count for _, segment in segments)
    return parsed


def write_segments(graph: Graph, job: Job, folders: list[Path]) -> list[tuple[int, Segment]]:
    """Write the graph's `keyed_events` into the folders of their shards. Each segment comes with its shard."""
    name, order = job
    unused = unused_columns({*graph.con.table("held_rows").columns} - unmapped_columns(order.source))
    rows = ["keyed_events"]
    if len(folders) > 1:
        sharded = f"select *, shard_of(tenant, subject, {len(folders)}) as shard from keyed_events"
        graph.give(sharded_events=f"-- materialized\n{sharded}")
        rows = [f"sharded_events where shard = {number}" for number in range(len(folders))]
    # Parquet takes an enum five times as fast as text, and stores the same.
    constants = {"source": name, "tenant": only_tenant(order.source)}
    enums = (
        f"{literal(text)}::enum({literal(text)}) as {column}" for column, text in constants.items() if text
    )
    select = f"select * replace ({', '.join(enums)}) from"
    return [
        (number, segment)
        for number, own in enumerate(rows)
        for segment in copy_to_segments(graph, f"{select} {own}", folders[number], without=unused)
    ]
