"""The ingest step: every source's new records, into the warehouse."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import count

from rich import filesize

from factfold.common.warnings import warn
from factfold.config.serving import INBOX_SOURCES
from factfold.config.settings import Config, fingerprint
from factfold.engine.workers import Workers
from factfold.ingest import ledger
from factfold.ingest.batches import FileRead, ParseOrder
from factfold.ingest.edits import find_edits
from factfold.ingest.files import LogFile
from factfold.ingest.load import Parsed, load
from factfold.ingest.missing_fields import check_fields
from factfold.ingest.people.previewing import follow_new_records
from factfold.ingest.plan import KnownFile, Period, PlannedRead, Reading, SourcePlan, path_key, plan_source
from factfold.ingest.reconcile import reconcile
from factfold.ingest.summary import Ingested, summary_of
from factfold.ingest.tables.finding import find_logs
from factfold.ingest.tables.plan import plan_table
from factfold.store.intake import Intake
from factfold.store.migrations.ledger import adopt_ledger
from factfold.store.redaction import Names
from factfold.store.status import erasure_sign
from factfold.store.store import Store
from factfold.store.warehouse import Warehouse

log = logging.getLogger("factfold")


def ingest(
    config: Config,
    warehouse: Warehouse,
    intake: Intake,
    workers: Workers,
    again: Period | None,
    *,
    only: Collection[str] | None = None,
) -> Ingested:
    """Read what is new in every source, or `only` in these."""
    _adopt_released_ledger(config, warehouse)
    with warehouse.open() as shard:
        known = ledger.known_files(shard)
        read_ids = count(ledger.next_read_id(shard))
    file_ids = count(max((file.file_id for file in known), default=0) + 1)
    by_source = defaultdict(list)
    for file in known:
        by_source[file.source].append(file)
    _warn_of_departed(config, by_source)

    plans, orders = [], {}
    planned: dict[int, tuple[Reading, PlannedRead]] = {}
    for name, source in config.sources.items():
        if only is not None and name not in only:
            continue
        own = by_source[name] or ledger.dropped_earlier(intake.decisions, name, file_ids)
        plan, found = _plan(config, name, warehouse.store, own, file_ids, again)
        plans.append(plan)
        numbered = {next(read_ids): read for read in plan.reads}
        planned |= {read_id: (plan.reading, read) for read_id, read in numbered.items()}
        if numbered:
            reads = (
                FileRead(key, read.log.path, read.log.size, read.first_line, read.change)
                for key, read in numbered.items()
            )
            paths = tuple(file.path for file in found) if source.has_messages else ()
            orders[name] = ParseOrder(
                source,
                config.field_paths(source),
                config.mask,
                tuple(reads),
                paths,
                frozenset(config.rules),
                amount_paths=tuple(plan.reading.amount_paths),
            )
        mappings = {file.mapping for file in by_source[name]}
        follow_new_records(config, warehouse, intake.decisions, name, orders.get(name), mappings)

    parsed = Parsed()
    if orders:
        _say_what_is_read([read for _, read in planned.values()])
        parsed = load(warehouse, intake, orders, workers)
        check_fields(config, orders, plans, by_source, parsed)
    updates = [file for plan in plans for file in plan.updates]
    replacing = [name for name, source in config.sources.items() if source.rewrites == "replace"]
    is_cut = {read_id for read_id, (reading, _) in planned.items() if reading.source in replacing}
    failed = {outcome.read_id for outcome in parsed.outcomes if outcome.error}
    compared = {key: read for key, (_, read) in planned.items() if key not in is_cut | failed}
    edits = find_edits(warehouse, compared, known, updates)
    ledger.record(warehouse, Names(intake.decisions), updates, planned, parsed, replacing, edits)
    stored = reconcile(warehouse, workers)
    return summary_of(planned, parsed, stored, _count_unreachable(warehouse, plans) if only is None else 0)


def _adopt_released_ledger(config: Config, warehouse: Warehouse) -> None:
    def tables_of(name: str) -> list[str]:
        source = config.sources[name]
        return [] if source.database else [table.name for table in find_logs(source).tables]

    adopt_ledger(warehouse, config, lambda name: Reading.of(config, name).mapping, tables_of)


def _plan(
    config: Config,
    name: str,
    store: Store,
    known: list[KnownFile],
    file_ids: Iterator[int],
    again: Period | None,
) -> tuple[SourcePlan, list[LogFile]]:
    """What to read of a source, and its files that can be read."""
    source = config.sources[name]
    files, tables = find_logs(source, store.own_paths, erasure_sign(store))
    if not (files or tables or known or name in INBOX_SOURCES):
        warn(
            "no_files",
            "The source `%s` matches no file: %s. Correct its `path`.",
            name,
            ", ".join(source.path),
        )
    _warn_of_archived(name, files, known)
    files = [file for file in files if not file.is_archived]
    table_keys = {path_key(table.name) for table in tables}
    loose = [file for file in known if file.path_key not in table_keys]
    plan = plan_source(Reading.of(config, name), files, loose, file_ids, again)
    for table in tables:
        plan_table(plan, table, known, file_ids)
    return plan, files


def _say_what_is_read(reads: list[PlannedRead]) -> None:
    if sizes := [read.log.size for read in reads if not read.change]:
        log.info("Reading %d file(s), %s.", len(sizes), filesize.decimal(sum(sizes)))
    for read in reads:
        if read.change:
            log.info("Reading %s.", read.log.path)


def _warn_of_departed(config: Config, by_source: dict[str, list[KnownFile]]) -> None:
    for name, files in by_source.items():
        if name not in config.sources and not all(file.is_dropped for file in files):
            warn(
                "source_departed",
                "The source `%s` has left the configuration, so its evidence no longer counts. "
                "`factfold drop --source %s` removes it.",
                name,
                name,
            )


def _warn_of_archived(name: str, found: list[LogFile], known: list[KnownFile]) -> None:
    read = {file.path_key for file in known if file.size}
    if unread := [file.path for file in found if file.is_archived and path_key(file.path) not in read]:
        warn(
            "files_archived",
            "%d file(s) of the source `%s`, such as %s, are archived. They will be read once restored.",
            len(unread),
            name,
            unread[0],
        )


def _count_unreachable(warehouse: Warehouse, plans: list[SourcePlan]) -> int:
    """The events that a changed mapping or a new field cannot reach. Said once for each such change."""
    readings = fingerprint([vars(plan.reading) for plan in plans])
    file_ids = [file.file_id for plan in plans for file in plan.unreachable]
    with warehouse.open() as shard:
        if shard.setting("readings") == readings:
            return 0
        shard.save_settings(readings=readings)
        query = "select list(read_id) from reads where file_id in (from unnest($file_ids))"
        read_ids = shard.scalar(query, file_ids=file_ids)
    events = 0
    for number in warehouse.shards if read_ids else ():
        with warehouse.open(number) as shard:
            query = "select count(distinct event_key) from events where read_id in (from unnest($read_ids))"
            events += shard.scalar(query, read_ids=read_ids)
    if events:
        warn(
            "files_gone",
            "%d stored event(s) could not be read again with the new fields or mapping, because their "
            "files are gone. They count as they were first read. Put the files back, if you have them.",
            events,
        )
    return events
