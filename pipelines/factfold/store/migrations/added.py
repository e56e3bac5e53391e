"""Finds the tables that an older warehouse lacks."""

from factfold.store.shard import Shard
from factfold.store.tables import TABLES


def added_tables(shard: Shard) -> dict[str, str]:
    """A select of no rows for each such table. The old warehouse's first shard is attached as `old_0`."""
    present = shard.con.execute(
        "select table_name from duckdb_tables() where database_name = 'old_0'"
    ).fetchall()
    # Events lie in files, and not in a table.
    return {name: f"from main.{name}" for name in TABLES if (name,) not in present and name != "events"}
