"""The fold as a step of the SQL graph: tables in, tables out."""

import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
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
    Work,
    new_work,
    read_only,
)
from factfold.consolidate.fold.compiling import MODULES, fold_for
from factfold.consolidate.ordering import column_taken, numbers_in
from factfold.engine.graph import Step

_TIMES = {"as_of", "valid_from", "valid_to", "counted_from", "last_voted_at", "first_at", "last_at"}
_STREAMS = ("tally", "vote", "statement")
_VOTES_A_TASK = 200_000


def _fold(
    carried: pa.Table,
    votes: pa.Table,
    statements: pa.Table,
    events: pa.Table,
    names: pa.Table,
    spellings: pa.Table,
    rules: pa.Table,
) -> tuple[pa.Table, ...]:
    streams = carried.append_column("origin", [~np.arange(carried.num_rows)]), votes, statements
    spelling_values = np.empty(spellings.num_rows, np.int32)
    spelling_values[spellings["spelling_no"].to_numpy()] = spellings["value_no"].to_numpy()
    rules, times = rules.sort_by("topic_no"), _integers(events["occurred_at"].cast(pa.int64()), np.int64)
    fold = fold_for(sum(map(len, streams)))

    def fold_some(part: list[pa.Table]) -> list[pa.Table]:
        own_tallies, own_votes, own_statements = part
        ballots, backers = _ballots(part, rules), np.empty(0, np.int32)
        if ballots["min_subjects"].any():
            backers = _backers(own_votes, events, names, spelling_values)
        given = Given(
            ballots,
            _records(own_tallies, CARRIED),
            _records(own_statements, STATEMENT),
            _integers(own_votes["event_no"], np.int32),
            _integers(own_votes["choice_no"], np.int32),
            _integers(own_votes["spelling_no"], np.int32),
            read_only(backers),
            times,
            spelling_values,
            np.zeros(own_votes.num_rows, bool),
        )
        outputs = _outputs(fold, given, sum(map(len, part)))
        return [*outputs, own_votes.append_column("is_counted", [given.is_counted])]

    # Each task needs working space for every spelling.
    parts = _parts(streams, max(_VOTES_A_TASK, spellings.num_rows))
    with ThreadPoolExecutor(pa.cpu_count()) as threads:
        intervals, standings, tallies, votes = map(
            pa.concat_tables, zip(*threads.map(fold_some, parts), strict=True)
        )
    episode_ids = _episode_ids(numbers_in(tallies["origin"]), events, names, carried)
    return (
        intervals,
        standings,
        tallies.drop_columns("origin").append_column("episode_id", episode_ids),
        votes,
    )


def _parts(streams: Sequence[pa.Table], size: int) -> Iterator[list[pa.Table]]:
    """The streams, cut between the same ballots into parts of about `size` rows at most."""
    numbers = [numbers_in(rows["ballot_no"]) for rows in streams]
    cuts = np.unique(np.concatenate([each[size::size] for each in numbers]))
    bounds = (pairwise([0, *np.searchsorted(each, cuts), len(each)]) for each in numbers)
    for ranges in zip(*bounds, strict=True):
        yield [rows[start:stop] for rows, (start, stop) in zip(streams, ranges, strict=True)]


def _backers(
    votes: pa.Table, events: pa.Table, names: pa.Table, values: NDArray[np.int32]
) -> NDArray[np.int32]:
    """Numbers each pair of a subject and a value. Among pooled votes, an event's `place` stands for its subject."""
    subjects = names["place"].take(events["name_no"].take(votes["event_no"])).to_numpy().astype(np.int64)
    pairs = subjects * len(values) + values[votes["spelling_no"].to_numpy()]
    return np.unique(pairs, return_inverse=True)[1].astype(np.int32)


def _episode_ids(
    origins: NDArray[np.int64], events: pa.Table, names: pa.Table, carried: pa.Table
) -> pa.Array:
    """Of each tally's last vote."""
    new, old = (
        column_taken(events["name_no"], pa.array(origins, mask=origins < 0)),
        pa.array(~origins, mask=origins >= 0),
    )
    wanted = [(names["episode"], new), (names["event_id"], new), (carried["episode_id"], old)]
    return pc.coalesce(*(column_taken(column, places) for column, places in wanted))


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


def _outputs(fold: Callable[[Given, Work], None], given: Given, entries: int) -> list[pa.Table]:
    # Memory that is never written costs nothing. Only retractions and checkpoints can need more rows than this.
    room = [entries + 1] * 3
    while True:
        work = new_work(given, room)
        fold(given._replace(ballots=given.ballots.copy()), work)
        sizes = work.sizes["rows"].tolist()
        if all(size <= rows for size, rows in zip(sizes, room, strict=True)):
            outputs = work.intervals, work.standings, work.tallies
            return [_table(rows[:size]) for rows, size in zip(outputs, sizes, strict=True)]
        room = [size + 1 for size in sizes]


def _ballots(streams: Sequence[pa.Table], rules: pa.Table) -> Records:
    """Every ballot that has an entry, with its rule and the range of its rows in each stream."""
    numbers = {name: numbers_in(rows["ballot_no"]) for name, rows in zip(_STREAMS, streams, strict=True)}
    starts = (rows[np.flatnonzero(rows[1:] != rows[:-1]) + 1] for rows in numbers.values())
    found = np.sort(np.concatenate([*starts, *(rows[:1] for rows in numbers.values())]), kind="stable")
    found = found[np.diff(found, prepend=NONE) != 0]
    ballots = np.zeros(len(found), BALLOT)
    ballots["ballot_no"] = found
    for name, rows in numbers.items():
        ballots[f"first_{name}"] = np.searchsorted(rows, found)
        ballots[f"end_{name}"] = np.append(ballots[f"first_{name}"][1:], len(rows))
    own_rules = rules.take(found >> 32)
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
