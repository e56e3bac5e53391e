"""Copies the warehouse into new files: to erase, to seal, to expire text, or to change the number of shards."""

import json
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from typing import Any

from factfold.store.encryption import Sealing
from factfold.store.intake import Intake
from factfold.store.kept_claims import restore_kept_claims
from factfold.store.manifest import FORMAT_VERSION
from factfold.store.segments import KEYS, copy_to_segments, no_events, read_segments
from factfold.store.shard import Shard, events_folder
from factfold.store.tables import TABLES, Table
from factfold.store.warehouse import Warehouse

# Given a new shard and the numbers of the old ones that it draws on: a select of each stored table in the
# clear, and the paths that the events have columns for.
OldTables = Callable[[Shard, Sequence[int]], tuple[dict[str, str], list[str]]]
# Given a stored table's name and the numbers of some old shards: a relation of its rows as they are stored.
RowsOf = Callable[[str, Sequence[int]], str]


def layout(warehouse: Warehouse, sealing: Sealing, shards: int) -> dict[str, Any]:
    """All that decides how rows are stored. When it differs from the warehouse's, that must be rewritten."""
    with warehouse.connect() as graph:
        probe = graph.scalar("select hash('factfold', 'a text of some length', to_timestamp(1), null)")
    return {
        "format": FORMAT_VERSION,
        "shards": shards,
        # Differs between DuckDB releases whose `hash` differs.
        "hash": probe,
        "key_id": warehouse.store.key_id if sealing.has_key else None,
        "sensitive": [list(sealing.predicates), list(sealing.paths)],
    }


def rewrite_warehouse(
    warehouse: Warehouse,
    intake: Intake,
    shards: int,
    *,
    expired_before: datetime | None = None,
    keep_derived: bool = True,
    old_tables: OldTables | None = None,
) -> None:
    """Pass every row through the intake again, and leave behind what no remaining row needs."""
    old, new = warehouse.setting("layout"), layout(warehouse, intake.sealing, shards)
    read_old = old_tables or partial(stored_tables, warehouse, Sealing.of(old))

    def fill(shard: Shard, number: int) -> None:
        if old:
            do_rows_move = old["shards"] != shards
            sources = warehouse.shards if do_rows_move else [number]
            tables, paths = read_old(shard, sources)
            belongs = f"shard_of(tenant, subject, {shards}) = {number}" if do_rows_move else "true"
            settings = {row["name"]: json.loads(row["value"]) for row in shard.rows(tables["settings"])}
            shard.save_settings(**settings | {"layout": new})
            shard.give(old_events=f"from ({tables['events']}) where {belongs}")
            shard.bind(expired_before=expired_before)
            is_new_to_key = old["key_id"] != new["key_id"]
            intake.decisions.apply_to(shard, "old_events")
            _copy_events(shard, intake, paths, is_new_to_key)
            for name, table in TABLES.items():
                if table.owner == "message":
                    rows = f"(from ({tables[name]}) where {belongs})"
                    copy_with_messages(
                        shard,
                        name,
                        table,
                        shard.sealing.blinded(name, rows) if is_new_to_key else f"from {rows}",
                    )
            if keep_derived and old == new:
                _copy_derived(shard, tables)
            else:
                shard.save_settings(last_vote=None)
            _copy_rest(shard, intake, tables, has_ledger=number == 0)
            restore_kept_claims(shard, warehouse.store, intake.decisions)
        shard.save_settings(layout=new)

    warehouse.rewrite(shards, fill)


def stored_tables(
    warehouse: Warehouse,
    sealing: Sealing,
    shard: Shard,
    sources: Sequence[int],
    rows_of: RowsOf | None = None,
) -> tuple[dict[str, str], list[str]]:
    """The `OldTables` of a warehouse whose events lie in segments."""
    files, paths = [], set()
    for source in sources:
        for name, own in shard.con.execute(f"select name, paths from old_{source}.segments").fetchall():
            files.append(events_folder(warehouse.path(source)) / name)
            paths.update(own)
    shard.give(no_events=no_events())
    stored = read_segments(files) if files else "no_events"
    events = f"(select * exclude ({', '.join(KEYS.names)}) from {stored})"
    tables = {name: sealing.opened(name, (rows_of or all_of)(name, sources)) for name in TABLES}
    return tables | {"events": sealing.opened("events", events, paths)}, sorted(paths)


def all_of(name: str, sources: Sequence[int]) -> str:
    """A table of the old shards. One that belongs to nobody is the same in each, unless it follows the events."""
    table = TABLES[name]
    is_same = table.owner == "nobody" and not table.permitted_by
    numbers = [0] if table.is_ledger else sources[:1] if is_same else sources
    return f"({' union all '.join(f'from old_{number}.{name}' for number in numbers)})"


def _copy_events(shard: Shard, intake: Intake, paths: list[str], is_new_to_key: bool) -> None:
    shard.give(incoming_events="from unexpired_events")
    intake.admit_events(shard, paths, is_new_to_key=is_new_to_key, is_stored=True)
    shard.replace_segments([], copy_to_segments(shard, "from keyed_events", shard.folder))
    shard.load()
    shard.give(new_events="from events")
    shard.bind(settled_read_id=0)
    shard.insert("repeated_keys", "select event_key from repeated_ids")


def copy_with_messages(shard: Shard, name: str, table: Table, rows: str) -> None:
    shard.give(**{f"incoming_{name}": rows})
    texts = ", ".join(
        f"case when stored_messages.has_text then kept.{column} end as {column}" for column in table.text
    )
    columns, kept = (
        f"kept.* replace ({texts})" if texts else "kept.*",
        table.permitted_by or f"incoming_{name}",
    )
    shard.insert(
        name,
        f"select {columns} from {kept} as kept join stored_messages using (tenant, subject, message_key)",
    )


def _copy_derived(shard: Shard, tables: dict[str, str]) -> None:
    """What was derived for a subject whom an erasure touches is dropped, and made again at the next run."""
    for name, table in TABLES.items():
        if table.is_derived:
            shard.insert(
                name,
                f"select old.* from ({tables[name]}) as old semi join stored_subjects using (tenant, subject) "
                "anti join matching_erasures using (tenant, subject)",
            )
    shard.insert("stale_subjects", "from stored_subjects semi join matching_erasures using (tenant, subject)")


def _copy_rest(shard: Shard, intake: Intake, tables: dict[str, str], has_ledger: bool) -> None:
    for name, table in TABLES.items():
        is_wanted = has_ledger if table.is_ledger else table.owner == "nobody"
        if is_wanted and not table.is_index and name != "settings":
            shard.give(**{f"incoming_{name}": tables[name]})
            if table.permitted_by:
                intake.decisions.apply_to(shard, f"incoming_{name}")
            shard.insert(name, table.permitted_by or f"incoming_{name}")
