"""Gives an older warehouse's tables the columns that they have today."""

from collections.abc import Sequence

from factfold.store.rewriting import all_of
from factfold.store.shard import Shard


def todays_rows(shard: Shard, name: str, sources: Sequence[int]) -> str:
    """A relation of an old table's rows. A table that the old format lacks is empty, and such a column is null.

    The old warehouse's first shard is attached as `old_0`.
    """
    query = "select column_name from duckdb_columns() where database_name = 'old_0' and table_name = ?"
    old = {column for (column,) in shard.con.execute(query, [name]).fetchall()}
    # Events lie in files, and not in a table.
    if not old or name == "events":
        return f"(from main.{name} where false)"
    shared = [f'"{column}"' for column in shard.con.table(f"main.{name}").columns if column in old]
    return f"(from main.{name} where false union all by name select {', '.join(shared)} from {all_of(name, sources)})"
