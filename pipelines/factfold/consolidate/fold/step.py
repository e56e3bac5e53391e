"""The fold as a step of the SQL graph: tables in, tables out."""

import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from factfold.common.schema import TIMESTAMP
from factfold.consolidate.fold.arrays import (
    BALLOT,
    CARRIED,
    NEVER,
    NO_WINDOW,
    NONE,
    STATEMENT,
    Given,
    Records,
    new_work,
    read_only,
)
from factfold.consolidate.fold.compiling import MODULES, fold_for
from factfold.consolidate.ordering import numbers_in
from factfold.engine.graph import Step

_TIMES = {"as_of", "valid_from", "valid_to", "counted_from", "last_voted_at", "first_at", "last_at"}
_STREAMS = ("tally", "vote", "statement")
_VOTES_A_TASK = 1_000_000


def _fold(
    carried: pa.Table,
    votes: pa.Table,
    statements: pa.Table,
    events: pa.Table,
    names: pa.Table,
    spellings: pa.Table,
    rules: pa.Table,
) -> tuple[pa.Table, ...]:
    streams = dict(zip(_STREAMS, (carried, votes, statements), strict=True))
    ballots = _ballots({name: rows["ballot_no"].to_numpy() for name, rows in streams.items()}, rules)
    spelling_values = np.empty(spellings.num_rows, np.int32)
    spelling_values[spellings["spelling_no"].to_numpy()] = spellings["value_no"].to_numpy()
    none = np.empty(0, np.int32)
    given = Given(
        ballots,
        _records(carried.append_column("origin", [~np.arange(carried.num_rows)]), CARRIED),
        _records(statements, STATEMENT),
        _integers(votes["event_no"], np.int32),
        _integers(votes["choice_no"], np.int32),
        _integers(votes["spelling_no"], np.int32),
        read_only(_backers(votes, events, names, spelling_values) if ballots["min_subjects"].any() else none),
        _integers(events["occurred_at"].cast(pa.int64()), np.int64),
        spelling_values,
        np.zeros(votes.num_rows, bool),
    )
    fold = fold_for(sum(map(len, streams.values())))
    cuts = np.searchsorted(ballots["first_vote"], np.arange(_VOTES_A_TASK, votes.num_rows, _VOTES_A_TASK))
    with ThreadPoolExecutor(pa.cpu_count()) as threads:
        parts = list(threads.map(partial(_fold_some, fold, given), np.split(ballots, cuts)))
    intervals, standings, tallies = map(pa.concat_tables, zip(*parts, strict=True))
    episode_ids = _episode_ids(tallies["origin"].to_numpy(), events, names, carried)
    return (
        intervals,
        standings,
        tallies.drop_columns("origin").append_column("episode_id", episode_ids),
        votes.append_column("is_counted", [given.is_counted]),
    )


def _backers(
    votes: pa.Table, events: pa.Table, names: pa.Table, values: NDArray[np.int32]
) -> NDArray[np.int32]:
    """Numbers each pair of a subject and a value. Among pooled votes, an event's `place` stands for its subject."""
    subjects = names["place"].take(events["name_no"].take(votes["event_no"])).to_numpy().astype(np.int64)
    pairs = subjects * len(values) + values[votes["spelling_no"].to_numpy()]
    return np.unique(pairs, return_inverse=True)[1].astype(np.int32)


def _episode_ids(
    origins: NDArray[np.int64], events: pa.Table, names: pa.Table, carried: pa.Table
) -> pa.ChunkedArray:
    """Of each tally's last vote."""
    new, old = (
        events["name_no"].take(pa.array(origins, mask=origins < 0)),
        pa.array(~origins, mask=origins >= 0),
    )
    wanted = [(names["episode"], new), (names["event_id"], new), (carried["episode_id"], old)]
    return pc.coalesce(*(column.cast(pa.large_string()).take(places) for column, places in wanted))


FOLD = Step(
    _fold,
    inputs=(
        "ordered_tallies",
        "ordered_votes",
        "ordered_statements",
        "numbered_events",
        "event_names",
        "spellings",
        "thresholds",
    ),
    outputs=("ended_intervals", "standings", "folded_tallies", "folded_votes"),
    modules=(*MODULES, sys.modules[__name__]),
)


def _fold_some(fold: Any, given: Given, ballots: Records) -> list[pa.Table]:
    entries = sum(int((ballots[f"end_{name}"] - ballots[f"first_{name}"]).sum()) for name in _STREAMS)
    # Memory that is never written costs nothing. Only retractions and checkpoints can need more rows than this.
    room = [entries + 1] * 3
    while True:
        work = new_work(given._replace(ballots=ballots), room)
        fold(given._replace(ballots=ballots.copy()), work)
        sizes = work.sizes["rows"].tolist()
        if all(size <= rows for size, rows in zip(sizes, room, strict=True)):
            outputs = work.intervals, work.standings, work.tallies
            return [_table(rows[:size]) for rows, size in zip(outputs, sizes, strict=True)]
        room = [size + 1 for size in sizes]


def _ballots(numbers: dict[str, NDArray[np.int64]], rules: pa.Table) -> Records:
    """Every ballot that has an entry, with its rule and the range of its rows in each stream."""
    starts = (rows[np.flatnonzero(rows[1:] != rows[:-1]) + 1] for rows in numbers.values())
    found = np.sort(np.concatenate([*starts, *(rows[:1] for rows in numbers.values())]), kind="stable")
    found = found[np.diff(found, prepend=NONE) != 0]
    ballots = np.zeros(len(found), BALLOT)
    ballots["ballot_no"] = found
    for name, rows in numbers.items():
        ballots[f"first_{name}"] = np.searchsorted(rows, found)
        ballots[f"end_{name}"] = np.append(ballots[f"first_{name}"][1:], len(rows))
    own_rules = rules.sort_by("topic_no").take(found >> 32)
    for name in ("is_many", "support_billionths", "min_episodes", "min_subjects"):
        ballots[name] = own_rules[name].to_numpy()
    ballots["window_size"] = own_rules["window_size"].cast(pa.int64()).fill_null(NO_WINDOW).to_numpy()
    ballots[["oldest", "newest", "winner", "stated", "temporary"]] = NONE
    return ballots


def _integers(column: pa.ChunkedArray, dtype: type[np.integer[Any]]) -> NDArray[Any]:
    return read_only(numbers_in(column).astype(dtype, copy=False))


def _records(rows: pa.Table, dtype: np.dtype[np.void]) -> Records:
    records = np.empty(rows.num_rows, dtype)
    for name in dtype.names or ():
        records[name] = rows[name].cast(pa.int64()).fill_null(NEVER).to_numpy()
    return records


def _table(records: Records) -> pa.Table:
    columns = {}
    for name in records.dtype.names or ():
        values = np.ascontiguousarray(records[name])
        columns[name] = pa.array(values, TIMESTAMP, mask=values == NEVER) if name in _TIMES else values
    return pa.table(columns)
