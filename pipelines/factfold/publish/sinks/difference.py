"""Finds what a sink must change to equal the table."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

Item = TypeVar("Item")
Key = TypeVar("Key")

# These differ in every row of every version, so they alone are no reason to write a row.
_STAMPS = ("as_of", "version")


class RowDifference(NamedTuple):
    added: pa.Table
    updated: pa.Table
    # The rows that must go, as the sink holds them.
    gone: pa.Table


def row_difference(held: pa.Table, wanted: pa.Table) -> RowDifference:
    """Compares two tables of facts that have the same columns."""
    columns = [name for name in wanted.column_names if name not in _STAMPS]
    old, new = (pl.DataFrame(side.select(columns)) for side in (held, wanted))
    differing = new.with_row_index().join(old, on=columns, how="anti", nulls_equal=True)["index"].sort()
    changed = wanted.take(differing.to_arrow())
    is_held = pc.is_in(changed["fact_id"], held["fact_id"].combine_chunks())
    is_wanted = pc.is_in(held["fact_id"], wanted["fact_id"].combine_chunks())
    return RowDifference(
        changed.filter(pc.invert(is_held)), changed.filter(is_held), held.filter(pc.invert(is_wanted))
    )


def item_difference(
    held: Iterable[tuple[Key, Mapping[str, Any]]], wanted: Mapping[Key, Mapping[str, Any]]
) -> tuple[list[Key], list[Key]]:
    """Gives the keys to write, and those to delete."""
    same, gone = set(), []
    for key, item in held:
        if key not in wanted:
            gone.append(key)
        elif _unstamped(item) == _unstamped(wanted[key]):
            same.add(key)
    return [key for key in wanted if key not in same], gone


def batches(items: Sequence[Item], size: int) -> Iterator[Sequence[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def _unstamped(item: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in item.items() if name not in _STAMPS}
