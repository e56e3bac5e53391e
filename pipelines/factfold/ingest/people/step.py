"""Brings the warehouse and the erasures into line with the links between ids. It is safe to repeat."""

from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa

from factfold.common.names import DEFAULT_TENANT
from factfold.common.warnings import warn
from factfold.config.settings import Config, fingerprint
from factfold.engine.graph import Graph
from factfold.ingest.deletions import follow_deletions
from factfold.ingest.people.covering import cover, give_decisions
from factfold.ingest.people.identities import read_identities
from factfold.ingest.people.moving import move_to_persons
from factfold.ingest.people.owners import CHAINED_OWNERS
from factfold.store.decisions import Decisions
from factfold.store.intake import Intake
from factfold.store.people import LINKS_SETTING
from factfold.store.warehouse import Warehouse


def follow_people(config: Config, warehouse: Warehouse, intake: Intake) -> None:
    """Put each row under its person, and note which rows a change feed has deleted.

    An id that is newly linked to someone who was forgotten gets an erasure, which the caller must carry out.
    """
    found = []
    for number in warehouse.shards:
        with warehouse.open(number) as shard:
            counted = shard.setting("last_vote") or {"read_id": 0}
            found += shard.rows("uncounted_kinds", counted_read_id=counted["read_id"])
    # Two spellings of one id are brought together as an alias is.
    if _has_links(config, warehouse) or any(row["has_unnormalized_ids"] for row in found):
        _follow_links(config, warehouse, intake)
    # After the move, which gives rows new keys.
    follow_deletions(warehouse, has_new_marks=any(row["has_deletions"] for row in found))


def cover_other_ids(config: Config, warehouse: Warehouse, decisions: Decisions) -> None:
    """Extend each erasure of a whole subject to their other ids. The caller saves the decisions."""
    if _has_links(config, warehouse):
        with _links(warehouse, decisions, read_identities(config.identities)) as graph:
            cover(graph, decisions)


def _has_links(config: Config, warehouse: Warehouse) -> bool:
    return _is_configured(config) or bool(warehouse.setting(LINKS_SETTING))


def _is_configured(config: Config) -> bool:
    return bool(config.identities or any(source.fields.alias for source in config.sources.values()))


def _follow_links(config: Config, warehouse: Warehouse, intake: Intake) -> None:
    decisions = intake.decisions
    listed = read_identities(config.identities)
    if listed.num_rows:
        _warn_of_missing_tenants(warehouse, listed)
    if warehouse.setting(LINKS_SETTING) == _inputs(config, warehouse, decisions, listed):
        return
    _note(warehouse, "unfinished")
    with _links(warehouse, decisions, listed) as graph:
        if cover(graph, decisions):
            decisions.save(warehouse.store)
        linked = graph.arrow("linked_ids")
    move_to_persons(warehouse, intake, linked)
    for number in warehouse.shards:
        with warehouse.open(number) as shard, shard.transaction():
            shard.give(incoming_identities=linked)
            shard.con.execute("delete from main.identities")
            shard.insert("identities", "permitted_identities")
    is_in_use = _is_configured(config) or linked.num_rows
    _note(warehouse, _inputs(config, warehouse, decisions, listed) if is_in_use else None)


@contextmanager
def _links(warehouse: Warehouse, decisions: Decisions, listed: pa.Table) -> Iterator[Graph]:
    """A graph that has every link: those of stored records, of erased ones and of `identities`."""
    recorded = []
    for number in warehouse.shards:
        with warehouse.open(number) as shard:
            recorded.append(shard.arrow("stored_links"))
    with warehouse.connect() as graph:
        graph.give(recorded_links=pa.concat_tables(recorded), listed_links=listed)
        graph.add_steps(CHAINED_OWNERS)
        give_decisions(graph, decisions)
        yield graph


def _inputs(config: Config, warehouse: Warehouse, decisions: Decisions, listed: pa.Table) -> str:
    """A hash of all that decides whose each row is."""
    inputs: list[object] = [sorted(config.sources), len(decisions.erasures), len(decisions.links.erased)]
    with warehouse.connect() as graph:
        graph.give(listed_links=listed)
        inputs.append(graph.scalar("select sum(hash(tenant, alias, subject)) from listed_links"))
    for number in warehouse.shards:
        with warehouse.open(number) as shard:
            inputs.append(shard.segments)
    return fingerprint(inputs)


def _note(warehouse: Warehouse, state: str | None) -> None:
    with warehouse.open() as shard, shard.transaction():
        shard.save_settings(**{LINKS_SETTING: state})


def _warn_of_missing_tenants(warehouse: Warehouse, listed: pa.Table) -> None:
    if listed["tenant"].unique().to_pylist() != [DEFAULT_TENANT]:
        return
    has_events = False
    for number in warehouse.shards:
        with warehouse.open(number) as shard:
            if shard.scalar("select exists (from events where tenant = $tenant)", tenant=DEFAULT_TENANT):
                return
            has_events |= bool(shard.segments)
    if has_events:
        warn(
            "identities_unmatched",
            "`identities` links no one, since it names no tenant and every event has one. Give it a column "
            "`tenant`.",
        )
