"""Gives an older warehouse's tables the columns that they have today."""

from collections.abc import Sequence

from factfold.engine.connections import identifier
from factfold.store.rewriting import all_of
from factfold.store.shard import Shard


def todays_rows(shard: Shard, name: str, sources: Sequence[int]) -> str:
    """A relation of an old table's rows. A table that the old format lacks is empty, and such a column is null.

    The old warehouse's first shard is attached as `old_0`.
    """
    query = (
        "select column_name from duckdb_columns() "
        "where database_name = coalesce(?, current_database()) and table_name = ?"
    )
    old, new = (
        {column for (column,) in shard.con.execute(query, [place, name]).fetchall()}
        for place in ("old_0", None)
    )
    # Events lie in files, and only the first shard has a ledger.
    if not (old and new):
        return f"(from main.{name} where false)"
    shared = ", ".join(map(identifier, sorted(old & new)))
    return f"(from main.{name} where false union all by name select {shared} from {all_of(name, sources)})"
