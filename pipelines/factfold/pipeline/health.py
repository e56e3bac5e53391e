"""Warns of evidence that is not what it should be. It asks the ledger first, so a night scans no history."""

from collections.abc import Collection
from datetime import datetime

from factfold.common.warnings import REMEDIES, warn
from factfold.config.serving import INBOX_SOURCES
from factfold.config.settings import Config
from factfold.consolidate.counting import evidence_in
from factfold.engine.graph import Row
from factfold.ingest.plan import Reading
from factfold.store.decisions import Decisions
from factfold.store.warehouse import Warehouse

_DAY = 86_400
_IN_READS = "read_id in (from unnest($read_ids))"


def warn_of_evidence(
    config: Config, warehouse: Warehouse, decisions: Decisions, as_of: datetime, told: Collection[str]
) -> None:
    """Gives each warning again at every run, for as long as its cause lasts. `told` are the run's codes so far."""
    with warehouse.open() as shard:
        mappings = shard.rows("counted_mappings")
    _silent_sources(config, warehouse, as_of)
    _lost_fields(config, warehouse)
    _old_mappings(config, warehouse, mappings)
    # Agents write what they please to the inbox.
    read = {row["source"] for row in mappings} & config.sources.keys() - INBOX_SOURCES.keys()
    for name in _never_observed(config, warehouse, decisions):
        rule = config.rules[name]
        if rule.path in ("call.error", "call.previous"):
            # Tools that never fail, or are called alone, are no mistake.
            continue
        sources = (config.sources[source] for source in read & {*(rule.source or read)})
        if rule.where:
            warn("where_unmatched", "No event meets the `where` of `%s`. Check its fields and values.", name)
        elif "field_missing" not in told and not all(source.has_statements for source in sources):
            warn("field_missing", "No event has a value for `%s`. Check its `from`.", name)


def _silent_sources(config: Config, warehouse: Warehouse, as_of: datetime) -> None:
    for name, source in config.sources.items():
        if source.expect_every is None:
            continue
        with warehouse.open() as shard:
            (found,) = shard.rows("source_freshness", source=name, as_of=as_of)
        newest = found["newest_at"]
        # An event with a wrong clock must not hide the silence, so such a file's own events are asked.
        if found["open_reads"] and (newest is None or as_of - newest > source.expect_every):
            query = "select max(occurred_at) from events where occurred_at <= $as_of and " + _IN_READS
            for number in warehouse.shards:
                with warehouse.open(number) as shard:
                    own = shard.scalar(query, as_of=as_of, read_ids=found["open_reads"])
                newest = max(filter(None, (newest, own)), default=None)
        if newest is None:
            warn("source_silent", "The source `%s` has no event yet. Check what writes its logs.", name)
        elif as_of - newest > source.expect_every:
            warn(
                "source_silent",
                "The source `%s` has been silent for %.1f days, and `expect_every` allows %.3g. "
                "Check what writes its logs, and its `path`.",
                name,
                (as_of - newest).total_seconds() / _DAY,
                source.expect_every.total_seconds() / _DAY,
            )


def _lost_fields(config: Config, warehouse: Warehouse) -> None:
    with warehouse.open() as shard:
        lost = shard.rows("lost_fields")
    # Agents write what they please to the inbox.
    for row in (row for row in lost if row["source"] in config.sources.keys() - INBOX_SOURCES.keys()):
        figures = row["filled"], row["records"], row["source"]
        usual = round(100 * row["usual_share"])
        if row["path"] is None:
            warn(
                "subject_lost",
                "Only %d of the %d newest records of the source `%s` have a subject, where %d%% used to. "
                "If the field was renamed, change `fields.subject`.",
                *figures,
                usual,
            )
        elif row["path"] in config.field_paths(config.sources[row["source"]]):
            warn(
                "field_lost",
                "Only %d of the %d newest events of the source `%s` have `%s`, where %d%% used to. "
                "If the field was renamed, change the predicate that reads it.",
                *figures,
                row["path"],
                usual,
            )


def _old_mappings(config: Config, warehouse: Warehouse, mappings: list[Row]) -> None:
    for row in mappings:
        name = row["source"]
        if name not in config.sources or row["mapping"] == Reading.of(config, name).mapping:
            continue
        events = 0
        for number in warehouse.shards:
            with warehouse.open(number) as shard:
                events += shard.scalar(
                    "select count(*) from events where " + _IN_READS, read_ids=row["read_ids"]
                )
        if events:
            warn(
                "old_mapping",
                "%d stored event(s) of the source `%s` still count as an earlier mapping read them, because their "
                "files, such as %s, could not be read again. " + REMEDIES["old_mapping"],
                events,
                name,
                row["path"],
            )


def _never_observed(config: Config, warehouse: Warehouse, decisions: Decisions) -> list[str]:
    """Gives the predicates that read a field, and that no event has shown."""
    unmatched = {name for name, rule in config.rules.items() if rule.path}
    if not unmatched:
        return []
    with warehouse.open() as shard:
        rules, last_read_id = shard.setting("voting_rules"), shard.setting("settled_read_id", 0)
        known = shard.setting("unmatched")
    # What was searched in vain under the same rules need not be searched again.
    searched_to = known["read_id"] if known and known["rules"] == rules else 0
    if searched_to:
        unmatched &= {*known["predicates"]}
    if any(source.lookups for source in config.sources.values()):
        # A new table gives old events new values.
        searched_to = 0
    for query in ("tallies", "observations") if last_read_id > searched_to else ():
        for number in warehouse.shards:
            if unmatched:
                events = f"(from counted_events where read_id > {int(searched_to)})"
                with evidence_in(warehouse, decisions, number, events) as shard:
                    unmatched -= {*shard.scalar(f"select array(select distinct predicate from {query})")}
    found = {"rules": rules, "read_id": last_read_id, "predicates": sorted(unmatched)}
    if found != known:
        with warehouse.open() as shard, shard.transaction():
            shard.save_settings(unmatched=found)
    return sorted(unmatched) if last_read_id else []
