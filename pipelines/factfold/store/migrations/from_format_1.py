"""Reads a format 1 warehouse, which kept events in a table with their fields as JSON, and claims by text."""

from collections.abc import Sequence
from dataclasses import replace

from factfold.store.encryption import Sealing
from factfold.store.fields import fields_from_json
from factfold.store.migrations.added import todays_rows
from factfold.store.rewriting import all_of
from factfold.store.segments import KEYS, no_events
from factfold.store.shard import Shard
from factfold.store.tables import TABLES
from factfold.store.warehouse import Warehouse


def sealing(warehouse: Warehouse) -> Sealing:
    noted = Sealing.of(warehouse.setting("layout"))
    # Format 1 left a field sealed after its sensitive rule had gone, without noting which.
    if not noted.has_key:
        return noted
    paths = warehouse.setting("predicate_paths", {})
    unread = {path for own in paths.values() for path in own} - _paths_in_use(warehouse)
    return replace(noted, paths=tuple(sorted({*noted.paths, *unread})))


def _paths_in_use(warehouse: Warehouse) -> set[str]:
    with warehouse.open_as_stored() as shard:
        return set(shard.scalar("select array(select path from rules)"))


def tables(
    _: Warehouse, __: Sealing, shard: Shard, sources: Sequence[int]
) -> tuple[dict[str, str], list[str]]:
    """A select of each stored table in the clear, and the paths that the events have columns for."""
    shard.give(
        no_events=no_events().drop_columns(KEYS.names),
        format_1_event_rows=f"from {all_of('events', sources)}",
        format_1_claim_rows=f"from {all_of('claims', sources)}",
        format_1_reply_rows="select *, rowid as row_no from old_0.llm_replies",
    )
    paths = shard.scalar(
        "select array(select distinct unnest(json_keys(fields)) from format_1_events where kind in ('event', 'call'))"
    )
    columns = ", ".join(["* exclude (fields, said)", *fields_from_json(paths)])
    stored = {name: f"from {todays_rows(shard, name, sources)}" for name in TABLES}
    return stored | {
        "events": f"from no_events where false union all by name select {columns} from format_1_events",
        "claims": "from main.claims where false union all by name from format_1_claims",
        "llm_replies": "from main.llm_replies where false union all by name from format_1_replies",
        "rules": f"select * replace ('last' as vote) {stored['rules']}",
    }, sorted(paths)
