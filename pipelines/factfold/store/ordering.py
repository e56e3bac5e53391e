"""Puts the rows of a table's several parts into the table's own order."""

import heapq
from bisect import bisect_left
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_CHUNK_ROWS, _CHUNK_BYTES = 8192, 16 << 20
_HISTORY_ORDER = ("tenant", "subject", "predicate", "valid_from", "object", "entity")


def in_order(name: str, rows: pa.Table) -> pa.Table:
    """Messages of one conversation and one instant keep their order, which only their places record."""
    if name == "history":
        return rows.sort_by([(key, "ascending", "at_start") for key in _HISTORY_ORDER])
    if name != "messages" or not rows.num_rows:
        return rows
    keys = rows.select(["tenant", "subject", "episode", "time"])
    by_conversation = pc.sort_indices(keys, [(key, "ascending") for key in keys.column_names])
    keys = keys.take(by_conversation)
    is_first = np.ones(len(keys), bool)
    columns = [keys[key].fill_null("") for key in ("tenant", "subject", "episode")]
    is_first[1:] = np.any([np.asarray(pc.not_equal(column[1:], column[:-1])) for column in columns], axis=0)
    began_at = keys["time"].take(np.flatnonzero(is_first)[np.cumsum(is_first) - 1])
    keys = keys.select(["tenant", "subject"]).append_column("began_at", began_at)
    return rows.take(
        by_conversation.take(pc.sort_indices(keys, [(key, "ascending") for key in keys.column_names]))
    )


def by_subject(streams: Iterable[Iterable[pa.Table]]) -> Iterator[pa.Table]:
    """Merge streams that are sorted by tenant and subject, into chunks that each hold whole subjects.

    Within a chunk, the rows stand stream by stream.
    """
    sources = [(rows for rows in stream if rows.num_rows) for stream in streams]
    waiting: list[list[pa.Table]] = [[] for _ in sources]
    # For each stream that has not ended, the last key that it gave. All rows below the least have been seen.
    reached = [(("", ""), number) for number in range(len(sources))]
    fresh_rows = fresh_bytes = 0
    while reached:
        _, number = heapq.heappop(reached)
        if (rows := next(sources[number], None)) is not None:
            waiting[number].append(rows)
            heapq.heappush(reached, (_key(rows, rows.num_rows - 1), number))
            fresh_rows, fresh_bytes = fresh_rows + rows.num_rows, fresh_bytes + rows.nbytes
        if not reached or fresh_rows >= _CHUNK_ROWS or fresh_bytes >= _CHUNK_BYTES:
            limit = reached[0][0] if reached else None
            if ready := [rows for queue in waiting for rows in _take_below(queue, limit)]:
                fresh_rows = fresh_bytes = 0
                yield pa.concat_tables(ready)


def _take_below(queue: list[pa.Table], limit: tuple[str, str] | None) -> Iterator[pa.Table]:
    while queue and (limit is None or _key(queue[0], queue[0].num_rows - 1) < limit):
        yield queue.pop(0)
    if queue and limit and _key(queue[0], 0) < limit:
        rows = queue[0]
        end = bisect_left(range(rows.num_rows), limit, key=lambda at: _key(rows, at))
        queue[0] = rows.slice(end)
        yield rows.slice(0, end)


def _key(rows: pa.Table, at: int) -> tuple[str, str]:
    return rows["tenant"][at].as_py(), rows["subject"][at].as_py()
