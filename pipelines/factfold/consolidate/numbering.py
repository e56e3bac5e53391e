"""Orders and numbers the events, so that their votes are sorted and folded as integers."""

import sys

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from factfold.consolidate import ordering
from factfold.consolidate.ordering import (
    HIGH_HALF,
    break_ties,
    equals_last,
    in_one_piece,
    numbers_in,
    sorted_by,
    taken,
)
from factfold.engine.graph import Step

_TIME = ["subject_no", "occurred_at"]
_TIE = ["event_id", "place", "episode"]


def _numbered(events: pa.Table) -> tuple[pa.Table, pa.Table]:
    """`event_no` is the place in the order of time, id, place and episode. Equals in time share an `instant`,
    and equals in the first three a `moment`.

    Without an id or an episode, observations at one time are one event, and share an `event_no` too.
    """
    # Rows arrive nearly in the order of time, which a stable sort turns to account.
    by_time = np.argsort(numbers_in(events["occurred_at"]).view(np.int64), kind="stable").astype(np.int32)
    order = sorted_by(numbers_in(events["subject_no"]), by_time)
    times = taken(events.select(_TIME), order)
    is_tied = equals_last(times)
    instants = _numbers(is_tied)
    # Few votes are ever asked for their episode, so the texts keep their order. The copy lets the other columns go.
    names = pa.table({name: in_one_piece(events[name]) for name in _TIE})
    places, ties = break_ties(names, order, is_tied, _TIE)
    is_tied[places] &= equals_last(ties.drop_columns("episode"))
    is_unnamed = np.asarray(pc.and_(ties["event_id"].is_null(), ties["episode"].is_null()))
    is_same_event = np.zeros_like(is_tied)
    is_same_event[places] = is_tied[places] & is_unnamed & np.roll(is_unnamed, 1)
    others = taken(events.drop_columns([*_TIME, *_TIE]), order)
    numbered = {
        **{name: table[name] for table in (times, others) for name in table.column_names},
        "instant": instants,
        "moment": _numbers(is_tied),
        "event_no": _numbers(is_same_event),
        "is_first_row": ~is_same_event,
        "is_alone": _is_alone(others),
        "name_no": order,
    }
    return pa.table(numbered), names.append_column("name_no", [np.arange(len(order), dtype=np.int32)])


def _is_alone(events: pa.Table) -> pa.ChunkedArray:
    """Whether no other event shares its episode. Without an episode, an event is alone if it has an id."""
    keys = np.sort(numbers_in(events["episode_key"].drop_null()))
    shared = pc.unique(keys[1:][keys[1:] == keys[:-1]])
    is_shared = pc.is_in(events["episode_key"], shared)
    return pc.if_else(events["episode_key"].is_null(), events["has_id"], pc.invert(is_shared))


def _numbers(is_like_last: NDArray[np.bool_]) -> NDArray[np.int32]:
    """Each row's place, or that of the first of the rows that are alike."""
    numbers = np.arange(len(is_like_last), dtype=np.int32)
    numbers[is_like_last] = 0
    return np.maximum.accumulate(numbers, out=numbers)


def _ordered(votes: pa.Table) -> tuple[pa.Table]:
    """By ballot, and then by `moment`, `choice_no` and `event_no`. The votes of one episode stand together."""
    # Moments are numbered subject by subject, so a topic's moments are in the order of its ballots.
    order = sorted_by(numbers_in(votes["moment"]), np.arange(votes.num_rows, dtype=np.int32))
    order = sorted_by(numbers_in(votes["ballot_no"]).view(np.int32)[HIGH_HALF::2], order)
    turns = taken(votes.select(["ballot_no", "moment"]), order)
    break_ties(votes, order, equals_last(turns), ["choice_no", "event_no"])
    choices = taken(votes.select(["choice_no", "event_no", "spelling_no"]), order)
    return (choices.add_column(0, "ballot_no", turns["ballot_no"]),)


_MODULES = (ordering, sys.modules[__name__])
NUMBERING = (
    Step(_numbered, ("voting_events",), ("numbered_events", "event_names"), _MODULES),
    Step(_ordered, ("votes",), ("ordered_votes",), _MODULES),
)
