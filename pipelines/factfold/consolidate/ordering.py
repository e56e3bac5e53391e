"""Sorts many rows by small integers, several times faster than a general sort does."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from factfold.consolidate.fold.arrays import read_only
from factfold.consolidate.fold.compiling import COMPILED_FROM, compiled

Order = NDArray[np.int32]
# Where the high half of a 64-bit number stands, when it is seen as two of 32 bits.
HIGH_HALF = 1 if np.little_endian else 0
# Below this, importing Polars takes longer than Arrow's slower sort.
_MANY_ROWS = 200_000


def sorted_by(keys: NDArray[np.int32], order: Order) -> Order:
    """The rows of `order` by their keys, which are small and not negative. Equal ones stay as they were."""
    if len(order) < COMPILED_FROM:
        return order[np.argsort(keys[order], kind="stable")]
    starts, result = np.zeros(keys.max() + 2, np.int32), np.empty_like(order)
    compiled(_counting_sort)(read_only(np.ascontiguousarray(keys)), order, starts, result)
    return result


def _counting_sort(keys: NDArray[np.int32], order: Order, starts: Order, result: Order) -> None:
    for key in keys:
        starts[key + 1] += 1
    for key in range(1, len(starts)):
        starts[key] += starts[key - 1]
    for row in order:
        result[starts[keys[row]]] = row
        starts[keys[row]] += 1


def numbers_in(column: pa.ChunkedArray) -> NDArray[Any]:
    """NumPy asks for large pages, which makes its copy several times cheaper than Arrow's."""
    parts = [chunk.to_numpy(zero_copy_only=False) for chunk in column.chunks or [pa.array([], column.type)]]
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def break_ties(
    rows: pa.Table, order: Order, is_tied: NDArray[np.bool_], keys: Sequence[str]
) -> tuple[NDArray[np.intp], pa.Table]:
    """Sort by `keys`, within `order`, each run of rows that `is_tied` with the one before.

    Returns where those rows stand, and their keys.
    """
    places = np.flatnonzero(is_tied | np.roll(is_tied, -1))
    ties = taken(rows.select(keys), order[places]).add_column(0, "run", [np.cumsum(~is_tied[places])])
    is_by_id = "event_id" in keys
    tie_order = _general_order(
        ties.set_column(1, "event_id", _id_order(ties["event_id"])) if is_by_id else ties
    )
    order[places] = order[places][tie_order]
    return places, ties.take(tie_order)


def taken(rows: pa.Table, order: Order) -> pa.Table:
    with ThreadPoolExecutor(pa.cpu_count()) as threads:
        columns = threads.map(partial(column_taken, places=pa.array(order)), rows.columns)
        return pa.table(list(columns), rows.column_names)


def column_taken(column: pa.ChunkedArray, places: pa.Array) -> pa.Array:
    if column.null_count == len(column) or places.null_count == len(places):
        return pa.nulls(len(places), _roomy(column.type))
    return pc.take(in_one_piece(column), places, boundscheck=False)


def in_one_piece(column: pa.ChunkedArray) -> pa.Array:
    if column.null_count == len(column):
        return pa.nulls(len(column), column.type)
    column = column.cast(_roomy(column.type))
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def _roomy(kind: pa.DataType) -> pa.DataType:
    """The texts of all events together may pass the 2 GB that one plain column holds."""
    return pa.large_string() if kind == pa.string() else kind


def equals_last(rows: pa.Table) -> NDArray[np.bool_]:
    is_equal = np.ones(rows.num_rows, bool)
    is_equal[:1] = False
    for column in rows.columns:
        later, earlier = column[1:], column[: max(len(column) - 1, 0)]
        equal = pc.equal(later, earlier)
        if column.null_count:
            equal = pc.coalesce(equal, pc.and_(later.is_null(), earlier.is_null()))
        is_equal[1:] &= np.asarray(equal, bool)
    return is_equal


def _id_order(ids: pa.ChunkedArray) -> pa.ChunkedArray:
    """Texts that sort as the ids should. The macro `id_order` says how."""
    parts = pc.extract_regex(ids, r"(?s)^(?P<head>(?:.*[^[:alnum:]])?[[:alpha:]]*)0*(?P<counter>\d+)$")
    head, counter = (pc.struct_field(parts, name) for name in ("head", "counter"))
    length = pc.utf8_lpad(pc.binary_length(counter).cast(ids.type), 4, "0")
    space, nothing = pa.scalar(" ", ids.type), pa.scalar("", ids.type)
    return pc.coalesce(pc.binary_join_element_wise(head, length, counter, space, ids, nothing), ids)


def _general_order(rows: pa.Table) -> NDArray[Any]:
    if rows.num_rows < _MANY_ROWS:
        return np.asarray(pc.sort_indices(rows, [(key, "ascending") for key in rows.column_names]))
    import polars as pl

    return (
        pl.DataFrame(rows).select(pl.arg_sort_by(rows.column_names, nulls_last=True)).to_series().to_numpy()
    )
