"""DuckDB connections, set up the same way everywhere."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from factfold.bundled import SQL, sql

Connection = duckdb.DuckDBPyConnection


def connect(path: Path | None = None, *, read_only: bool = False) -> Connection:
    """A connection in UTC that downloads nothing and knows the macros in `sql/macros/`."""
    con = duckdb.connect(
        path or ":memory:",
        read_only=read_only,
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "storage_compatibility_version": "v2.0.0",
        },
    )
    con.execute("set TimeZone = 'UTC'; set enable_progress_bar = false")
    if path is None:
        # Otherwise an in-memory database spills into the working directory.
        con.execute("set temp_directory = ''")
    for file in sorted((SQL / "macros").glob("*.sql")):
        con.execute(sql(f"macros/{file.stem}"))
    return con


def set_variables(con: Connection, variables: Mapping[str, Any]) -> None:
    """Values that the queries read with `getvariable`."""
    for name, value in variables.items():
        con.execute(f"set variable {name} = ?", [value])


def materialize(con: Connection, *names: str) -> None:
    """Keep each query's result as a temporary table, named after its file."""
    for name in names:
        con.execute(f"create or replace temp table {Path(name).name} as {sql(name)}")


def define(con: Connection, *names: str) -> None:
    """Offer each query as a temporary view, named after its file."""
    for name in names:
        con.execute(f"create or replace temp view {Path(name).name} as {sql(name)}")


def scalar(con: Connection, query: str, parameters: Any = None) -> Any:
    ((value,),) = con.execute(query, parameters).fetchall()
    return value


def rows(con: Connection, query: str, parameters: Any = None) -> list[dict[str, Any]]:
    found: list[dict[str, Any]] = arrow(con, query, parameters).to_pylist()
    return found


def arrow(con: Connection, query: str, parameters: Any = None) -> pa.Table:
    return con.execute(query, parameters).to_arrow_table()


def literal(text: object) -> str:
    """Text as an SQL string, for the few places that take no parameter."""
    return "'" + str(text).replace("'", "''") + "'"
