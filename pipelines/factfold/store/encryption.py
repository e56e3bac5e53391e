"""Seals and opens stored columns in SQL, as `store.tables` declares them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from inspect import signature
from typing import Any, Self

import pyarrow as pa
from duckdb.func import PythonUDFType
from duckdb.sqltypes import VARCHAR

from factfold.engine.connections import identifier, literal
from factfold.engine.graph import Graph
from factfold.store.fields import field_column
from factfold.store.sealing import Sealer
from factfold.store.tables import TABLES

# One subject's values repeat often, and the cipher costs microseconds a call.
_KEPT = 200_000


@dataclass(frozen=True)
class Sealing:
    """What a warehouse seals. Each method gives a select of a relation that has a stored table's columns."""

    has_key: bool = False
    predicates: tuple[str, ...] = ()
    # The fields that a sensitive predicate reads, or once read.
    paths: tuple[str, ...] = ()

    @classmethod
    def of(cls, layout: dict[str, Any] | None) -> Self:
        return cls(layout["key_id"] is not None, *map(tuple, layout["sensitive"])) if layout else cls()

    def sealed(self, table: str, relation: str, paths: Iterable[str] = ()) -> str:
        return self._through("sealed", table, relation, paths)

    def opened(self, table: str, relation: str, paths: Iterable[str] = ()) -> str:
        return self._through("opened", table, relation, paths)

    def blinded(self, table: str, relation: str, earlier_keys: Iterable[str] = ()) -> str:
        """The rows with their hashes hashed by the key. New rows first pass the keys that stored ones have passed."""
        steps = [*(f"blinded_with({literal(key)}, {{}})" for key in earlier_keys), "blinded({})"]
        columns = {column: column for column in TABLES[table].blinded}
        record_key = "record_key"
        for step in steps:
            columns = {column: step.format(value) for column, value in columns.items()}
            record_key = f"xor({record_key}, (select md5_number_lower({step.format(literal('record'))})))"
        return self._replacing(columns | ({"record_key": record_key} if table == "events" else {}), relation)

    def _through(self, cipher: str, table: str, relation: str, paths: Iterable[str]) -> str:
        fields = (identifier(field_column(path)) for path in paths if path in self.paths)
        columns = {
            column: f"{cipher}({column}, {TABLES[table].sealed_to})"
            for column in (*TABLES[table].sealed, *fields)
        }
        is_sensitive = f"predicate in ({', '.join(map(literal, self.predicates)) or 'null'})"
        for column in TABLES[table].sensitive:
            columns[column] = f"{cipher}_if({is_sensitive}, {column}, tenant, subject)"
        return self._replacing(columns, relation)

    def _replacing(self, columns: dict[str, str], relation: str) -> str:
        replacements = ", ".join(f"{value} as {column}" for column, value in columns.items())
        return (
            f"select * replace ({replacements}) from {relation}"
            if self.has_key and columns
            else f"from {relation}"
        )


def use_key(graph: Graph, sealer: Sealer | None) -> None:
    """Replace the macros of `sql/store/macros/sealing.sql` that do nothing in a store without a key."""
    if sealer is None:
        return
    seal, unseal, blind = (
        lru_cache(_KEPT)(sealer.seal),
        lru_cache(_KEPT)(sealer.unseal),
        lru_cache(_KEPT)(sealer.blind),
    )
    _define(graph, "sealed", lambda text, tenant, subject: _over_columns(seal, text, tenant, subject))
    _define(graph, "opened", lambda text, tenant, subject: _over_columns(unseal, text, tenant, subject))
    _define(graph, "blinded", lambda text: _over_columns(blind, text))
    earlier = cache(sealer.unwrapped)
    _define(
        graph,
        "blinded_with",
        lambda wrapped, text: _over_columns(lambda key, each: earlier(key).blind(each), wrapped, text),
    )


def _define(graph: Graph, macro: str, function: Callable[..., pa.Array]) -> None:
    names = list(signature(function).parameters)
    graph.con.create_function(
        f"with_key_{macro}", function, [VARCHAR] * len(names), VARCHAR, type=PythonUDFType.ARROW
    )
    parameters = ", ".join(names)
    graph.define(macro, parameters, f"with_key_{macro}({parameters})")


def _over_columns(function: Callable[..., str], *columns: pa.ChunkedArray) -> pa.Array:
    return pa.array(map(function, *(column.to_pylist() for column in columns)), pa.string())
