"""The arrays that the fold reads, works in and writes. Times are microseconds, and names are numbers."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Record = Any
Records = NDArray[np.void]

NONE = -1
NEVER = NO_WINDOW = 2**63 - 1
# A statement's `op`, as `sql/consolidate/count/ordered_statements.sql` numbers it. A checkpoint
# asks what holds at its time.
EXPIRE, ASSERT, RETRACT, CHECKPOINT = range(4)
# The outputs, as `Work.sizes` numbers them.
INTERVALS, STANDINGS, TALLIES = range(3)


def _record(*names: str) -> np.dtype[np.void]:
    fields = [name for line in names for name in line.split()]
    return np.dtype([(name, bool if name.startswith("is_") else np.int64) for name in fields], align=True)


BALLOT = _record(
    "ballot_no is_many support_billionths min_episodes min_subjects window_size",
    # Where its rows stand in `Given`.
    "first_tally end_tally first_vote end_vote first_statement end_statement",
    # How many turns it has, how many of them its window keeps, and how many votes a fact needs.
    "turns total needed",
    # The window's first and last turn.
    "oldest newest",
    # With one value: the value that leads the vote, the one stated, and the one stated for a time.
    "winner stated temporary",
    # How much of each array in `Work` it uses.
    "next_turn entries touched held",
)
STATEMENT = _record("time op value_no statement_no until")
# An episode's place in the ballot. `first` to `end` are its entries, of which `alive` are not discarded.
TURN = _record("weight first end alive before after place is_counted")
# Votes for one value in one turn. `origin` is the event of the last, or below zero a carried tally.
ENTRY = _record(
    "value_no spelling_no weight turn first_at last_at origin recent_votes",
    # The value's entry before this one, and how many turns ago the last vote was at the end of its turn.
    "earlier age is_alive",
    # In a shared ballot, the number of its pair of subject and value.
    "backer",
)
VALUE = _record(
    "count subjects next_peer last_peer recent_votes is_touched",
    # Its newest entry, the statement that upholds it, and the one that upholds or suspends it for a time.
    "entry statement override override_until is_suspended",
    # Since when it is a fact, since when it would be one without overrides, and its place in `Work.held`.
    "since lasting_since place",
)
CARRIED = _record("value_no spelling_no weight turn age recent_votes first_at last_at origin held_since")
TALLY = _record("ballot_no spelling_no weight turn age recent_votes first_at last_at origin is_counted")
INTERVAL = _record("ballot_no value_no valid_from valid_to")
STANDING = _record(
    "ballot_no value_no as_of evidence_count total_count turns recent_votes",
    "valid_from counted_from statement_no last_voted_at is_covered",
)


class Given(NamedTuple):
    """Tallies, votes and statements are each in the order of their ballots, and then of time."""

    ballots: Records
    tallies: Records
    statements: Records
    vote_events: NDArray[np.int32]
    vote_choices: NDArray[np.int32]
    vote_spellings: NDArray[np.int32]
    # For each vote, the number of its pair of subject and value. It is empty unless a ballot is shared.
    vote_backers: NDArray[np.int32]
    event_times: NDArray[np.int64]
    spelling_values: NDArray[np.int32]
    # The fold sets this for each vote that is in its ballot's window at the end.
    is_counted: NDArray[np.bool_]


class Work(NamedTuple):
    turns: Records
    entries: Records
    values: Records
    first_with_count: NDArray[np.int64]
    backer_votes: NDArray[np.int64]
    touched: NDArray[np.int64]
    held: NDArray[np.int64]
    tally_rows: NDArray[np.int64]
    sizes: Records
    intervals: Records
    standings: Records
    tallies: Records


def no_entries() -> Given:
    records = (np.empty(0, kind) for kind in (BALLOT, CARRIED, STATEMENT))
    columns = (read_only(np.empty(0, kind)) for kind in (*[np.int32] * 4, np.int64))
    return Given._make([*records, *columns, np.empty(0, np.int32), np.empty(0, bool)])


def read_only(numbers: NDArray[Any]) -> NDArray[Any]:
    """Arrow's memory is, and Numba compiles anew for an array that differs in any way."""
    numbers.flags.writeable = False
    return numbers


def new_work(given: Given, room: list[int]) -> Work:
    """Enough for the largest of the ballots, and `room` rows for each output."""
    ballots, spellings = given.ballots, len(given.spelling_values)
    lengths = ballots["end_vote"] - ballots["first_vote"] + ballots["end_tally"] - ballots["first_tally"]
    longest = int(lengths.max(initial=0))
    values = np.zeros(spellings, VALUE)
    values[["entry", "statement", "override"]] = NONE
    values[["since", "lasting_since"]] = NEVER
    return Work(
        turns=np.empty(longest, TURN),
        entries=np.empty(longest, ENTRY),
        values=values,
        first_with_count=np.full(longest + int(given.tallies["turn"].max(initial=0)) + 1, NONE),
        backer_votes=np.zeros(len(given.vote_backers), np.int64),
        touched=np.empty(spellings, np.int64),
        held=np.empty(spellings, np.int64),
        tally_rows=np.full(spellings * 2, NONE),
        sizes=np.zeros(3, _record("rows")),
        intervals=np.empty(room[INTERVALS], INTERVAL),
        standings=np.empty(room[STANDINGS], STANDING),
        tallies=np.empty(room[TALLIES], TALLY),
    )
