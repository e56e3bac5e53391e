"""Publishes `history`: closed intervals are written once, and the open ones have parts of their own."""

from collections.abc import Sequence

import numpy as np
import polars as pl
import pyarrow as pa

from factfold.publish.files import MIN_SHARED_ROWS, Writer
from factfold.store.manifest import Part


def history_parts(writer: Writer, rows: pa.Table, previous: Sequence[Part]) -> list[Part]:
    """The previous version's own parts, if they hold the same rows."""
    wanted = _row_hashes(rows)
    held, closed = {}, set()
    for part in previous:
        old = writer.table.open(part).read()
        held[part] = _row_hashes(old)
        closed |= set() if old["valid_to"].null_count else {part}
    if previous and pl.concat(held.values()).sort().equals(wanted.sort()):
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


def _row_hashes(rows: pa.Table) -> pl.Series:
    """Only for comparing within this process: Polars' hashes change between releases."""
    return pl.DataFrame(rows).hash_rows()


def _within(held: dict[Part, pl.Series], wanted: pl.Series) -> list[Part]:
    if not held:
        return []
    is_wanted = pl.concat(held.values()).is_in(wanted.implode()).to_numpy()
    pieces = np.split(is_wanted, np.cumsum([len(hashes) for hashes in held.values()])[:-1])
    return [part for part, piece in zip(held, pieces, strict=True) if len(piece) and piece.all()]


def _is_held(wanted: pl.Series, held: dict[Part, pl.Series], parts: list[Part]) -> np.ndarray:
    return wanted.is_in(pl.concat([wanted.clear(), *(held[part] for part in parts)]).implode()).to_numpy()
