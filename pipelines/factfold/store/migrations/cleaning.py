"""Makes an old warehouse's rows as today's ingest would, with the default masks."""

from collections.abc import Callable, Sequence
from typing import Any

import orjson
import pyarrow as pa
from duckdb.func import FunctionNullHandling, PythonUDFType
from duckdb.sqltypes import VARCHAR

from factfold.config.text import Mask
from factfold.engine.connections import identifier, literal
from factfold.store.fields import field_column
from factfold.store.shard import Shard
from factfold.text.masking import MASKS, mask, masked_values

_ANY_MASK = ", ".join(map(literal, MASKS))


def cleaned(shard: Shard, tables: dict[str, str], paths: Sequence[str]) -> dict[str, str]:
    """Each select, masked. A mask must not become a fact, so a statement or claim of nothing else goes."""
    _define(shard, "masked", 1, lambda text: mask(text, Mask()))
    _define(
        shard, "masked_reply", 1, lambda reply: orjson.dumps(_masked_within(orjson.loads(reply))).decode()
    )
    _define(shard, "masked_field", 2, _masked_field)
    fields = [
        f"case when kind = 'call' or source = 'inbox.events' then stored_field(masked_field({literal(path)}, "
        f"if(is_ordinary({column}), to_json({column})::varchar, {column}))::json) else {column} end as {column}"
        for path in paths
        if (column := identifier(field_column(path)))
    ]
    columns = {
        "events": ["masked(text) as text", "masked(object) as object", *fields],
        "claims": ["masked(object) as object", "masked(quote) as quote"],
        "llm_replies": ["masked_reply(reply) as reply"],
    }
    new = {
        name: f"select * replace ({', '.join(own)}) from ({tables[name]})" for name, own in columns.items()
    }
    stated = {
        name: f"from ({new[name]}) where object is null or object not in ({_ANY_MASK})"
        for name in ("events", "claims")
    }
    return tables | new | stated


def _define(shard: Shard, name: str, arguments: int, function: Callable[..., str]) -> None:
    def over_columns(*columns: pa.ChunkedArray) -> pa.Array:
        rows = zip(*(column.to_pylist() for column in columns), strict=True)
        return pa.array([None if None in row else function(*row) for row in rows], pa.string())

    shard.con.create_function(
        name,
        # DuckDB counts the function's parameters.
        (lambda text: over_columns(text))
        if arguments == 1
        else (lambda path, text: over_columns(path, text)),
        [VARCHAR] * arguments,
        VARCHAR,
        type=PythonUDFType.ARROW,
        null_handling=FunctionNullHandling.SPECIAL,
    )


def _masked_field(path: str, stored: str) -> str:
    """Both the field and the result are JSON. A value that is not masked keeps its spelling."""
    try:
        value = orjson.loads(stored)
    except orjson.JSONDecodeError:
        return stored
    new = masked_values({path: value}, Mask()).get(path)
    return stored if new == value else orjson.dumps(new).decode()


def _masked_within(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _masked_within(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [*map(_masked_within, value)]
    return mask(value, Mask()) if isinstance(value, str) else value
