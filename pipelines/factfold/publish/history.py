"""Publishes `history`: closed intervals are written once, and the open ones have parts of their own."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from factfold.engine.graph import Graph
from factfold.publish.files import MIN_SHARED_ROWS, Writer
from factfold.store.manifest import Part

_Hashes = NDArray[np.uint64]


def history_parts(graph: Graph, writer: Writer, rows: pa.Table, previous: Sequence[Part]) -> list[Part]:
    """The previous version's own parts, if they hold the same rows."""
    held, closed = {}, set()
    wanted = _row_hashes(graph, rows)
    for part in previous:
        old = writer.table.open(part).read()
        held[part] = _row_hashes(graph, old)
        closed |= set() if old["valid_to"].null_count else {part}
    if previous and np.array_equal(np.sort(np.concatenate([*held.values()])), np.sort(wanted)):
        return list(previous)
    if not writer.may_split or rows.num_rows < MIN_SHARED_ROWS:
        return writer.write_parts("history", [rows])

    still_true = _within(held, wanted)
    is_open = np.asarray(rows["valid_to"].is_null())
    kept_closed = [part for part in still_true if part in closed]
    new_closed = ~is_open & ~_is_held(wanted, held, kept_closed)
    parts = writer.compacted(
        "history", kept_closed + writer.write_parts("history", [rows.filter(new_closed)])
    )
    # The open intervals are kept only as a whole, or each night would add a part of them.
    kept_open = [part for part in still_true if part not in closed]
    is_kept = _is_held(wanted, held, kept_open)
    if np.array_equal(is_kept, is_open):
        return parts + kept_open
    return parts + writer.write_parts("history", [rows.filter(is_open)])


def _row_hashes(graph: Graph, rows: pa.Table) -> _Hashes:
    """Only for comparing within this process: DuckDB's hashes change between releases."""
    graph.give(hashed_rows=rows)
    hashes: _Hashes = graph.arrow("select hash(*columns(*)) from hashed_rows")[0].to_numpy()
    return hashes


def _within(held: dict[Part, _Hashes], wanted: _Hashes) -> list[Part]:
    if not held:
        return []
    is_wanted = np.asarray(pc.is_in(np.concatenate([*held.values()]), pa.array(wanted)))
    pieces = np.split(is_wanted, np.cumsum([len(hashes) for hashes in held.values()])[:-1])
    return [part for part, piece in zip(held, pieces, strict=True) if len(piece) and piece.all()]


def _is_held(wanted: _Hashes, held: dict[Part, _Hashes], parts: list[Part]) -> NDArray[np.bool_]:
    return np.asarray(
        pc.is_in(wanted, pa.array(np.concatenate([wanted[:0], *(held[part] for part in parts)])))
    )
