"""Keeps one ballot's turns and counts, so that no vote or retraction costs more as the ballot grows."""

from factfold.consolidate.fold.arrays import (
    CHECKPOINT,
    NEVER,
    NO_WINDOW,
    NONE,
    TALLIES,
    Given,
    Record,
    Records,
    Work,
)

# `recent_votes` has a bit for each of this many last turns, the newest lowest: set where the value got a vote.
RECENT_TURNS = 10


def open_turn(ballot: Record, work: Work, weight: int) -> None:
    """Add a turn that stands for `weight` episodes, and move the window on."""
    number = ballot["next_turn"]
    turn = work.turns[number]
    turn["first"] = turn["end"] = ballot["entries"]
    turn["weight"], turn["alive"], turn["is_counted"] = weight, 0, True
    turn["before"], turn["after"] = ballot["newest"], NONE
    if ballot["newest"] != NONE:
        work.turns[ballot["newest"]]["after"] = number
    if ballot["oldest"] == NONE:
        ballot["oldest"] = number
    ballot["newest"], ballot["next_turn"] = number, number + 1
    ballot["turns"] += weight
    ballot["total"] += weight
    while ballot["total"] > ballot["window_size"]:
        _count_turn(ballot, work, ballot["oldest"], -1)
        ballot["oldest"] = work.turns[ballot["oldest"]]["after"]


def enter(ballot: Record, work: Work, number: int, spelling: int, weight: int, backer: int) -> Record:
    """Add `weight` votes for a value to the newest turn."""
    entry, turn, value = work.entries[ballot["entries"]], work.turns[ballot["newest"]], work.values[number]
    entry["value_no"], entry["spelling_no"], entry["weight"] = number, spelling, weight
    entry["turn"], entry["earlier"], entry["is_alive"] = ballot["newest"], value["entry"], True
    value["entry"], entry["backer"] = ballot["entries"], backer
    ballot["entries"] += 1
    turn["end"] += 1
    turn["alive"] += 1
    if turn["is_counted"]:
        _add(ballot, work, entry, 1)
    return entry


def discard(ballot: Record, work: Work, number: int) -> None:
    """Take a value's votes out, and with them each turn that has no other."""
    value = work.values[number]
    while value["entry"] != NONE:
        entry = work.entries[value["entry"]]
        turn = work.turns[entry["turn"]]
        value["entry"], entry["is_alive"] = entry["earlier"], False
        turn["alive"] -= 1
        if turn["is_counted"]:
            _add(ballot, work, entry, -1)
        if turn["alive"] == 0:
            _unlink(ballot, work, entry["turn"])


def refill_window(ballot: Record, work: Work) -> None:
    """Older turns return to the window, in the place of those discarded."""
    while ballot["total"] < min(ballot["window_size"], ballot["turns"]):
        oldest = ballot["oldest"]
        ballot["oldest"] = ballot["newest"] if oldest == NONE else work.turns[oldest]["before"]
        _count_turn(ballot, work, ballot["oldest"], 1)


def newest_value(ballot: Record, work: Work) -> int:
    return int(work.entries[work.turns[ballot["newest"]]["first"]]["value_no"])


def touch(ballot: Record, work: Work, number: int) -> None:
    """Have a value looked at when the instant ends."""
    if number != NONE and not work.values[number]["is_touched"]:
        work.values[number]["is_touched"] = True
        work.touched[ballot["touched"]] = number
        ballot["touched"] += 1


def touch_all_with(ballot: Record, work: Work, count: int) -> None:
    number = work.first_with_count[count]
    while number != NONE:
        touch(ballot, work, number)
        number = work.values[number]["next_peer"]


def aged(recent_votes: int, turns: int) -> int:
    return (recent_votes << turns) % (1 << RECENT_TURNS) if turns < RECENT_TURNS else 0


def append(rows: Records, size: Record) -> Record:
    """The next row of an output. Past its end this only counts, and the caller tries again with more room."""
    size["rows"] += 1
    return rows[min(size["rows"], len(rows)) - 1]


def write_tallies(ballot: Record, work: Work, given: Given) -> None:
    """Sum the entries by spelling, for the next count. Those in a window stay apart: they leave one by one."""
    has_window = ballot["window_size"] != NO_WINDOW
    summed_turns = ballot["turns"] - ballot["total"] if has_window else ballot["turns"]
    number, place = ballot["newest"], ballot["turns"]
    while number != NONE:
        turn = work.turns[number]
        turn["place"] = place
        number, place = turn["before"], place - turn["weight"]
    first_row = work.sizes[TALLIES]["rows"]
    first_vote = ballot["first_vote"] - (ballot["end_tally"] - ballot["first_tally"])
    for index in range(ballot["entries"]):
        entry = work.entries[index]
        turn = work.turns[entry["turn"]]
        is_counted = entry["is_alive"] and turn["is_counted"]
        if entry["origin"] >= 0:
            given.is_counted[first_vote + index] = is_counted
        is_apart, slot = has_window and is_counted, entry["spelling_no"] * 2 + is_counted
        if is_apart or work.tally_rows[slot] < first_row:
            work.tally_rows[slot] = work.sizes[TALLIES]["rows"]
            tally = append(work.tallies, work.sizes[TALLIES])
            tally["ballot_no"], tally["spelling_no"] = ballot["ballot_no"], entry["spelling_no"]
            tally["turn"], tally["is_counted"] = turn["place"] if is_apart else summed_turns, is_counted
            tally["first_at"], tally["weight"], tally["recent_votes"], tally["age"] = (
                entry["first_at"],
                0,
                0,
                0,
            )
        tally = work.tallies[min(work.tally_rows[slot], len(work.tallies) - 1)]
        tally["weight"] += entry["weight"]
        tally["last_at"], tally["origin"] = entry["last_at"], entry["origin"]
        if entry["is_alive"]:
            tally["age"] = tally["turn"] - turn["place"] + entry["age"]
            tally["recent_votes"] |= aged(entry["recent_votes"], tally["turn"] - turn["place"])


def clear(ballot: Record, work: Work, given: Given) -> None:
    """Leave the values as the next ballot expects them."""
    for entry in work.entries[: ballot["entries"]]:
        _clear_value(work, entry["value_no"])
        if entry["backer"] != NONE:
            work.backer_votes[entry["backer"]] = 0
    for statement in given.statements[ballot["first_statement"] : ballot["end_statement"]]:
        if statement["op"] != CHECKPOINT:
            _clear_value(work, statement["value_no"])


def _clear_value(work: Work, number: int) -> None:
    value = work.values[number]
    work.first_with_count[value["count"]] = NONE
    value["count"], value["subjects"], value["is_touched"] = 0, 0, False
    value["entry"] = value["statement"] = value["override"] = NONE
    value["since"] = value["lasting_since"] = NEVER


def _count_turn(ballot: Record, work: Work, number: int, sign: int) -> None:
    turn = work.turns[number]
    turn["is_counted"] = sign > 0
    ballot["total"] += sign * turn["weight"]
    for entry in work.entries[turn["first"] : turn["end"]]:
        if entry["is_alive"]:
            _add(ballot, work, entry, sign)


def _unlink(ballot: Record, work: Work, number: int) -> None:
    turn = work.turns[number]
    ballot["turns"] -= turn["weight"]
    if turn["is_counted"]:
        ballot["total"] -= turn["weight"]
    if ballot["oldest"] == number:
        ballot["oldest"] = turn["after"]
    if turn["before"] != NONE:
        work.turns[turn["before"]]["after"] = turn["after"]
    if turn["after"] != NONE:
        work.turns[turn["after"]]["before"] = turn["before"]
    else:
        ballot["newest"] = turn["before"]


def _add(ballot: Record, work: Work, entry: Record, sign: int) -> None:
    """Values with one count are linked as peers, so that a moved threshold finds those that it passed."""
    number, backer = entry["value_no"], entry["backer"]
    value = work.values[number]
    touch(ballot, work, number)
    if backer != NONE:
        value["subjects"] += min(work.backer_votes[backer] + sign, 1) - min(work.backer_votes[backer], 1)
        work.backer_votes[backer] += sign
    if value["count"] > 0:
        if value["next_peer"] != NONE:
            work.values[value["next_peer"]]["last_peer"] = value["last_peer"]
        if value["last_peer"] != NONE:
            work.values[value["last_peer"]]["next_peer"] = value["next_peer"]
        else:
            work.first_with_count[value["count"]] = value["next_peer"]
    value["count"] += sign * entry["weight"]
    if value["count"] > 0:
        value["last_peer"], value["next_peer"] = NONE, work.first_with_count[value["count"]]
        if value["next_peer"] != NONE:
            work.values[value["next_peer"]]["last_peer"] = number
        work.first_with_count[value["count"]] = number
