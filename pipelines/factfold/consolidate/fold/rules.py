"""The voting rules: one pass over each ballot's entries, in the order of time.

The same functions run compiled by Numba and, on small logs, as they are. So they use only integers, and the
arrays of records that `arrays` describes.
"""

from factfold.consolidate.fold.arrays import (
    ASSERT,
    CHECKPOINT,
    EXPIRE,
    INTERVALS,
    NEVER,
    NONE,
    STANDINGS,
    Given,
    Record,
    Work,
)
from factfold.consolidate.fold.ballot import (
    RECENT_TURNS,
    aged,
    append,
    clear,
    discard,
    enter,
    newest_value,
    open_turn,
    refill_window,
    touch,
    touch_all_with,
    write_tallies,
)


def fold(given: Given, work: Work) -> None:
    for ballot in given.ballots:
        for row in range(ballot["first_tally"], ballot["end_tally"]):
            _carry(ballot, work, given.tallies[row])
        vote, statement = ballot["first_vote"], ballot["first_statement"]
        while vote < ballot["end_vote"] or statement < ballot["end_statement"]:
            now = min(_vote_time(ballot, given, vote), _statement_time(ballot, given, statement))
            # At one instant votes come before statements, and only the end result shows.
            while _vote_time(ballot, given, vote) == now:
                _cast(ballot, work, given, vote, now)
                vote += 1
            while (
                _statement_time(ballot, given, statement) == now
                and given.statements[statement]["op"] != CHECKPOINT
            ):
                _tell(ballot, work, given.statements[statement])
                statement += 1
            _conclude(ballot, work, now)
            while _statement_time(ballot, given, statement) == now:
                _write_standings(ballot, work, now)
                statement += 1
        _write_final_standings(ballot, work, given)
        write_tallies(ballot, work, given)
        clear(ballot, work, given)


def _vote_time(ballot: Record, given: Given, vote: int) -> int:
    return int(given.event_times[given.vote_events[vote]]) if vote < ballot["end_vote"] else NEVER


def _statement_time(ballot: Record, given: Given, statement: int) -> int:
    return int(given.statements[statement]["time"]) if statement < ballot["end_statement"] else NEVER


def _carry(ballot: Record, work: Work, tally: Record) -> None:
    """Take up the ballot where the last count left it."""
    if tally["turn"] > ballot["turns"]:
        open_turn(ballot, work, tally["turn"] - ballot["turns"])
    entry = enter(ballot, work, tally["value_no"], tally["spelling_no"], tally["weight"], NONE)
    entry["first_at"], entry["last_at"], entry["origin"] = (
        tally["first_at"],
        tally["last_at"],
        tally["origin"],
    )
    entry["age"], entry["recent_votes"] = tally["age"], tally["recent_votes"]
    if tally["held_since"] != NEVER:
        _hold(ballot, work, tally["value_no"], tally["held_since"])


def _cast(ballot: Record, work: Work, given: Given, vote: int, now: int) -> None:
    """An episode takes one turn, however many values it votes for."""
    event, spelling = given.vote_events[vote], given.vote_spellings[vote]
    is_first = vote == ballot["first_vote"]
    if (
        is_first
        or event != given.vote_events[vote - 1]
        or given.vote_choices[vote] != given.vote_choices[vote - 1]
    ):
        open_turn(ballot, work, 1)
    backer = given.vote_backers[vote] if ballot["min_subjects"] else NONE
    entry = enter(ballot, work, given.spelling_values[spelling], spelling, 1, backer)
    entry["first_at"], entry["last_at"], entry["origin"] = now, now, event
    entry["age"], entry["recent_votes"] = 0, 1


def _tell(ballot: Record, work: Work, statement: Record) -> None:
    number = statement["value_no"]
    value = work.values[number]
    if statement["op"] == EXPIRE:
        if value["override"] == statement["statement_no"]:
            _end_override(ballot, work, number)
        return
    _end_override(ballot, work, number)
    is_choice = statement["op"] == ASSERT and not ballot["is_many"]
    if is_choice:
        _end_override(ballot, work, ballot["temporary"])
    if statement["until"] != NEVER:
        # It only covers what lasts, and so leaves the ballot alone.
        value["override"], value["is_suspended"] = statement["statement_no"], statement["op"] != ASSERT
        value["override_until"] = statement["until"]
        if is_choice:
            ballot["temporary"] = number
    elif statement["op"] == ASSERT:
        if is_choice:
            # The latest statement wins, and opens a new, empty ballot.
            _unstate(ballot, work, ballot["stated"])
            ballot["stated"] = number
            while ballot["newest"] != NONE:
                discard(ballot, work, newest_value(ballot, work))
        value["statement"] = statement["statement_no"]
    else:
        _unstate(ballot, work, number)
        discard(ballot, work, number)
        refill_window(ballot, work)


def _conclude(ballot: Record, work: Work, now: int) -> None:
    """Decide which values are facts after this instant. Only those that something has touched can differ."""
    total, before = ballot["total"], ballot["needed"]
    needed = max(
        ballot["min_episodes"], (total * ballot["support_billionths"] + 999_999_999) // 1_000_000_000
    )
    ballot["needed"] = needed
    # The threshold has moved past these counts. With one value, the loser of a tie stands just at it.
    last = max(needed, before) - ballot["is_many"]
    for count in range(min(needed, before), min(last, total) + 1):
        touch_all_with(ballot, work, count)
    if not ballot["is_many"]:
        _elect(ballot, work)
    for index in range(ballot["touched"]):
        number = work.touched[index]
        value = work.values[number]
        value["is_touched"] = False
        has_won = _has_enough(ballot, value) if ballot["is_many"] else number == ballot["winner"]
        is_lasting = has_won or value["statement"] != NONE
        value["lasting_since"] = min(value["lasting_since"], now) if is_lasting else NEVER
        holds = is_lasting and ballot["temporary"] == NONE
        if value["override"] != NONE:
            holds = not value["is_suspended"]
        if holds:
            _hold(ballot, work, number, now)
        elif value["since"] != NEVER:
            _release(ballot, work, number, now)
    ballot["touched"] = 0


def _has_enough(ballot: Record, value: Record) -> bool:
    return bool(value["count"] >= ballot["needed"] and value["subjects"] >= ballot["min_subjects"])


def _elect(ballot: Record, work: Work) -> None:
    """With one value: a tie goes to the value voted for last, and a winner replaces another's statement."""
    for number in (ballot["winner"], ballot["stated"], ballot["temporary"]):
        touch(ballot, work, number)
    ballot["winner"] = NONE
    for index in range(ballot["touched"]):
        number = work.touched[index]
        is_enough = _has_enough(ballot, work.values[number])
        if is_enough and (ballot["winner"] == NONE or number == newest_value(ballot, work)):
            ballot["winner"] = number
    if ballot["winner"] != NONE and ballot["winner"] != ballot["stated"]:
        _unstate(ballot, work, ballot["stated"])


def _unstate(ballot: Record, work: Work, number: int) -> None:
    if number != NONE:
        touch(ballot, work, number)
        work.values[number]["statement"] = NONE
        if ballot["stated"] == number:
            ballot["stated"] = NONE


def _end_override(ballot: Record, work: Work, number: int) -> None:
    if number != NONE:
        touch(ballot, work, number)
        work.values[number]["override"] = NONE
        if ballot["temporary"] == number:
            ballot["temporary"] = NONE


def _hold(ballot: Record, work: Work, number: int, since: int) -> None:
    value = work.values[number]
    if value["since"] == NEVER:
        value["since"], value["place"] = since, ballot["held"]
        work.held[ballot["held"]] = number
        ballot["held"] += 1


def _release(ballot: Record, work: Work, number: int, now: int) -> None:
    value, interval = work.values[number], append(work.intervals, work.sizes[INTERVALS])
    interval["ballot_no"], interval["value_no"] = ballot["ballot_no"], number
    interval["valid_from"], interval["valid_to"] = value["since"], now
    ballot["held"] -= 1
    last = work.held[ballot["held"]]
    work.held[value["place"]], work.values[last]["place"] = last, value["place"]
    value["since"] = NEVER


def _write_final_standings(ballot: Record, work: Work, given: Given) -> None:
    """The facts that hold, and then those that a temporary statement covers, as they will be once it ends."""
    first_covered = work.sizes[STANDINGS]["rows"] + ballot["held"]
    _uncover(ballot, work, ballot["winner"])
    for statement in given.statements[ballot["first_statement"] : ballot["end_statement"]]:
        if statement["op"] != CHECKPOINT:
            _uncover(ballot, work, statement["value_no"])
    _write_standings(ballot, work, NEVER)
    for row in work.standings[first_covered : work.sizes[STANDINGS]["rows"]]:
        row["is_covered"] = True


def _uncover(ballot: Record, work: Work, number: int) -> None:
    if number != NONE and work.values[number]["lasting_since"] != NEVER:
        value = work.values[number]
        until = value["lasting_since"] if value["override"] == NONE else value["override_until"]
        if ballot["temporary"] != NONE:
            until = max(until, work.values[ballot["temporary"]]["override_until"])
        _hold(ballot, work, number, until)


def _write_standings(ballot: Record, work: Work, now: int) -> None:
    """The facts that hold, with their evidence."""
    for index in range(ballot["held"]):
        work.values[work.held[index]]["recent_votes"] = 0
    number, age = ballot["newest"], 0
    while number != NONE and age < RECENT_TURNS:
        turn = work.turns[number]
        for entry in work.entries[turn["first"] : turn["end"]]:
            if entry["is_alive"]:
                work.values[entry["value_no"]]["recent_votes"] |= aged(entry["recent_votes"], age)
        number, age = turn["before"], age + turn["weight"]
    for index in range(ballot["held"]):
        value, row = work.values[work.held[index]], append(work.standings, work.sizes[STANDINGS])
        is_temporary = value["override"] != NONE and value["lasting_since"] == NEVER
        row["ballot_no"], row["value_no"], row["as_of"] = ballot["ballot_no"], work.held[index], now
        row["evidence_count"], row["total_count"] = value["count"], ballot["total"]
        row["turns"], row["recent_votes"] = ballot["turns"], value["recent_votes"]
        row["valid_from"], row["counted_from"] = (
            value["since"],
            min(value["since"], value["lasting_since"]),
        )
        row["is_covered"] = False
        row["statement_no"] = value["override"] if is_temporary else value["statement"]
        row["last_voted_at"] = NEVER if value["entry"] == NONE else work.entries[value["entry"]]["last_at"]
