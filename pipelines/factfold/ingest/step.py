"""The ingest step: every source's new records, into the warehouse."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import count

import pyarrow as pa
import pyarrow.compute as pc
from rich import filesize

from factfold.common.invisible import path_as_text
from factfold.common.quoting import Quoting
from factfold.common.warnings import warn
from factfold.config.serving import INBOX_SOURCES
from factfold.config.settings import Config, fingerprint
from factfold.engine.workers import Workers
from factfold.errors import ConfigError
from factfold.ingest import ledger, missing_fields
from factfold.ingest.batches import FileRead, ParseOrder
from factfold.ingest.edits import find_edits
from factfold.ingest.files import LogFile
from factfold.ingest.load import Parsed, load
from factfold.ingest.people.previewing import follow_new_records
from factfold.ingest.plan import KnownFile, Period, PlannedRead, Reading, SourcePlan, path_key, plan_source
from factfold.ingest.reconcile import reconcile
from factfold.ingest.tables.finding import find_logs
from factfold.ingest.tables.plan import plan_table
from factfold.store.intake import Intake
from factfold.store.migrations.ledger import adopt_ledger
from factfold.store.redaction import Names
from factfold.store.status import erasure_sign
from factfold.store.store import Store
from factfold.store.warehouse import Warehouse

log = logging.getLogger("factfold")

# A few traces have no user, such as those of a scheduled job.
_MOST_SILENT_SHARE = 0.2


@dataclass(frozen=True)
class Ingested:
    """`events_read` is the sum of the next five. In a conversation, each message and call is an event."""

    events_read: int = 0
    events_new: int = 0
    duplicates: int = 0
    skipped: int = 0
    rejected: int = 0
    erased: int = 0
    conflicts: int = 0
    files_read: int = 0
    unreachable: int = 0
    silent_spans: int = 0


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
        _check_fields(config, orders, plans, by_source, parsed)
    updates = [file for plan in plans for file in plan.updates]
    replacing = [name for name, source in config.sources.items() if source.rewrites == "replace"]
    is_cut = {read_id for read_id, (reading, _) in planned.items() if reading.source in replacing}
    failed = {outcome.read_id for outcome in parsed.outcomes if outcome.error}
    compared = {key: read for key, (_, read) in planned.items() if key not in is_cut | failed}
    edits = find_edits(warehouse, compared, known, updates)
    ledger.record(warehouse, Names(intake.decisions), updates, planned, parsed, replacing, edits)
    stored = reconcile(warehouse, workers)
    return _summary(planned, parsed, stored, _count_unreachable(warehouse, plans) if only is None else 0)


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


def _check_fields(
    config: Config,
    orders: dict[str, ParseOrder],
    plans: list[SourcePlan],
    by_source: dict[str, list[KnownFile]],
    parsed: Parsed,
) -> None:
    """On a mapping's first use, name each field that no record has. Without a subject or time, stop."""
    read_well = {outcome.read_id for outcome in parsed.outcomes if outcome.records and not outcome.error}
    unseen: dict[str, str] = {}
    for plan in plans:
        name = plan.reading.source
        reads = [read for read in orders[name].reads if read.read_id in read_well] if name in orders else []
        source = config.sources[name]
        earlier = [file for file in by_source[name] if file.mapping == plan.reading.mapping and file.first_at]
        if not reads:
            continue
        used = {path for file in earlier for path in file.field_paths}
        wanted = {} if earlier else missing_fields.mapped_paths(source)
        wanted |= {
            path: "rule" for path in plan.reading.field_paths if path not in used and path not in wanted
        }
        # A feed may not have deleted anything yet.
        wanted = {path: role for path, role in wanted.items() if role != "deleted"}
        missing = {path: role for path, role in wanted.items() if (name, path) not in parsed.found_paths}
        names = missing_fields.field_names(source, reads) if missing else []
        for path, role in missing.items():
            message = missing_fields.missing_field_message(name, path, names)
            if role == "rule":
                unseen.setdefault(path, message)
            elif role == "subject" and (name, source.fields.alias) in parsed.found_paths:
                warn("field_missing", "%s Unless no one has logged in yet, correct its path.", message)
            elif role in ("subject", "time"):
                raise ConfigError(message)
            else:
                warn("field_missing", "%s Correct its path.", message)
    # A rule's field need only be in one of the sources.
    has_unread_source = any(
        name not in orders for name, source in config.sources.items() if not source.has_statements
    )
    for path, message in unseen.items():
        is_looked_up = any(source.lookup_of(path) for source in config.sources.values())
        if not (has_unread_source or is_looked_up or any(found == path for _, found in parsed.found_paths)):
            warn("field_missing", "%s Correct its path.", message)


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


def _count_silent_spans(planned: dict[int, tuple[Reading, PlannedRead]], parsed: Parsed) -> int:
    by_source: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for outcome in parsed.outcomes:
        by_source[planned[outcome.read_id][0].source].update(outcome.span_counts)
    for name, counts in by_source.items():
        if counts["silent_spans"] > _MOST_SILENT_SHARE * counts["spans"]:
            warn(
                "spans_silent",
                "%d of %d model and agent spans of the source `%s` gave no message from a user, nor did the "
                "rest of their traces. Content capture may be off, or their attributes unknown to Factfold. "
                "Turn it on where the traces are made.",
                counts["silent_spans"],
                counts["spans"],
                name,
            )
    return sum(counts["silent_spans"] for counts in by_source.values())


def _file_name(reading: Reading, read: PlannedRead) -> Quoting:
    return Quoting.either(path_as_text(read.log.path), f"a file of the source `{reading.source}`")


def _reason(reason: str) -> Quoting:
    """Our own reasons hold the record's words only in double quotes. A parser's may hold them anywhere."""
    is_own = reason.startswith(("cannot read the time", "the record ", "the time is", "an amount in `"))
    plain = re.sub(r'(?s) ".*"', "", reason) if is_own else "the reason may quote it, and is not kept"
    return Quoting.either(reason, plain)


def _summary(
    planned: dict[int, tuple[Reading, PlannedRead]], parsed: Parsed, stored: Counter[str], unreachable: int
) -> Ingested:
    failed = {outcome.read_id for outcome in parsed.outcomes if outcome.error}
    for outcome in parsed.outcomes:
        path = path_as_text(planned[outcome.read_id][1].log.path)
        if outcome.error:
            warn(
                "file_unreadable",
                "Cannot read %s: %s. Repair the file, or move it away.",
                _file_name(*planned[outcome.read_id]),
                _reason(path_as_text(outcome.error).rstrip(".")),
            )
        elif outcome.is_unfinished:
            log.warning("The last line of %s is unfinished. It will be read once the file grows.", path)
    rejects = pa.concat_tables(parsed.rejects)
    lines = rejects.filter(~pc.field("read_id").isin(pa.array(failed, pa.int32())))
    for first in lines.slice(0, 1).to_pylist():
        warn(
            "records_rejected",
            "%d record(s) rejected, such as line %d of %s: %s. `factfold rejects` lists them.",
            lines.num_rows,
            first["line"],
            _file_name(*planned[first["read_id"]]),
            _reason(first["reason"].rstrip(".")),
        )
    rejected = lines.num_rows + len(failed)
    skipped = sum(outcome.skipped for outcome in parsed.outcomes if not outcome.error)
    return Ingested(
        events_read=stored["rows"] + skipped + rejected + parsed.counts["erased"],
        events_new=stored["rows"] - stored["duplicates"],
        duplicates=stored["duplicates"],
        skipped=skipped,
        rejected=rejected,
        erased=parsed.counts["erased"],
        conflicts=stored["conflicts"],
        files_read=len(planned),
        unreachable=unreachable,
        silent_spans=_count_silent_spans(planned, parsed),
    )
