"""Reads a format 2 warehouse. The tables and columns that it lacks start empty."""

from collections.abc import Sequence
from functools import partial

from factfold.store.encryption import Sealing
from factfold.store.migrations.added import todays_rows
from factfold.store.rewriting import stored_tables
from factfold.store.shard import Shard
from factfold.store.warehouse import Warehouse


def sealing(warehouse: Warehouse) -> Sealing:
    return Sealing.of(warehouse.setting("layout"))


def tables(
    warehouse: Warehouse, old: Sealing, shard: Shard, sources: Sequence[int]
) -> tuple[dict[str, str], list[str]]:
    """A select of each stored table in the clear, and the paths that the events have columns for."""
    return stored_tables(warehouse, old, shard, sources, partial(todays_rows, shard))
