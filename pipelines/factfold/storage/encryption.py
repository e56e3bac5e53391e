"""Gives a connection's SQL the store's key."""

from collections.abc import Callable
from functools import lru_cache

import pyarrow as pa
from duckdb.func import PythonUDFType
from duckdb.sqltypes import VARCHAR

from factfold.sealing import Sealer
from factfold.storage.engine import Connection


def use_key(con: Connection, sealer: Sealer | None) -> None:
    """Replace the macros of `sql/macros/sealing.sql` that do nothing in a store without a key."""
    if sealer is None:
        return
    _define(con, "sealed", sealer.seal, "text, tenant, subject")
    _define(con, "opened", sealer.unseal, "text, tenant, subject")
    _define(con, "blinded", sealer.blind, "text")


def _define(con: Connection, macro: str, function: Callable[..., str], parameters: str) -> None:
    # One subject's values repeat often, and the cipher costs microseconds a call.
    cached = lru_cache(maxsize=200_000)(function)

    def over_columns(*columns: pa.ChunkedArray) -> pa.Array:
        return pa.array(map(cached, *(column.to_pylist() for column in columns)), pa.string())

    types = [VARCHAR] * len(parameters.split(","))
    con.create_function(f"with_key_{macro}", over_columns, types, VARCHAR, type=PythonUDFType.ARROW)
    con.execute(f"create or replace temp macro {macro}({parameters}) as with_key_{macro}({parameters})")
