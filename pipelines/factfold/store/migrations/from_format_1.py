"""Migrates a format 1 warehouse, which kept events in a table with their fields as JSON, and claims by text."""

from collections.abc import Sequence
from dataclasses import replace

from factfold.store.decisions import Decisions
from factfold.store.encryption import Sealing
from factfold.store.fields import fields_from_json
from factfold.store.intake import Intake
from factfold.store.migrations.added import added_tables
from factfold.store.rewriting import all_of, rewrite_warehouse
from factfold.store.shard import Shard
from factfold.store.tables import TABLES
from factfold.store.warehouse import Warehouse


def migrate(warehouse: Warehouse, decisions: Decisions) -> None:
    sealing = Sealing.of(warehouse.setting("layout"))
    # Format 1 left a field sealed after its sensitive rule had gone, without noting which.
    if sealing.has_key:
        paths = warehouse.setting("predicate_paths", {})
        unread = {path for own in paths.values() for path in own} - _paths_in_use(warehouse)
        sealing = replace(sealing, paths=tuple(sorted({*sealing.paths, *unread})))
    rewrite_warehouse(
        warehouse, Intake(decisions, sealing), len(warehouse.shards), old_tables=_format_1_tables
    )


def _paths_in_use(warehouse: Warehouse) -> set[str]:
    with warehouse.open_as_stored() as shard:
        return set(shard.scalar("select array(select path from rules)"))


def _format_1_tables(shard: Shard, sources: Sequence[int]) -> tuple[dict[str, str], list[str]]:
    shard.give(
        format_1_event_rows=f"from {all_of('events', sources)}",
        format_1_claim_rows=f"from {all_of('claims', sources)}",
        format_1_reply_rows="select *, rowid as row_no from old_0.llm_replies",
    )
    paths = shard.scalar(
        "select array(select distinct unnest(json_keys(fields)) from format_1_events where kind in ('event', 'call'))"
    )
    columns = ", ".join(["* exclude (fields, said)", *fields_from_json(paths)])
    tables = {name: f"from {all_of(name, sources)}" for name in TABLES} | added_tables(shard)
    return tables | {
        "events": f"select {columns} from format_1_events",
        "claims": "from format_1_claims",
        "llm_replies": "from format_1_replies",
        "rules": "select *, 'last' as vote, if(predicate = 'standing_instruction', 'as', null) as varies_after "
        + tables["rules"],
        # Until the next run stores its rules, `explain` reads these, which may have a `where`.
        "settings": f"""{tables["settings"]} union all select 'features', '["selection"]'""",
    }, sorted(paths)
