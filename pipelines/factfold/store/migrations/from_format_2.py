"""Migrates a format 2 warehouse. The tables and columns that it lacks start empty."""

from collections.abc import Sequence

from factfold.store.decisions import Decisions
from factfold.store.encryption import Sealing
from factfold.store.intake import Intake
from factfold.store.migrations.added import added_tables
from factfold.store.rewriting import rewrite_warehouse, stored_tables
from factfold.store.shard import Shard
from factfold.store.warehouse import Warehouse


def migrate(warehouse: Warehouse, decisions: Decisions) -> None:
    sealing = Sealing.of(warehouse.setting("layout"))

    def old_tables(shard: Shard, sources: Sequence[int]) -> tuple[dict[str, str], list[str]]:
        tables, paths = stored_tables(warehouse, sealing, shard, sources)
        return tables | added_tables(shard), paths

    rewrite_warehouse(warehouse, Intake(decisions, sealing), len(warehouse.shards), old_tables=old_tables)
