"""The report's opening: how many facts agents get, how often they prove right, and what to change."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import polars as pl

from factfold.analysis.evaluate.advice import Advice, Outcome
from factfold.analysis.evaluate.backtest import Backtest
from factfold.analysis.evaluate.page import around, element, table
from factfold.analysis.evaluate.trials import MIN_EXAMPLES
from factfold.analysis.evaluate.verdict import MIN_ANSWERS
from factfold.common.names import COHORT_SUBJECT

_SHOWN = 5

Item = TypeVar("Item")


def how_many(facts: pl.DataFrame) -> str:
    own = facts.filter(pl.col("subject") != COHORT_SUBJECT)
    active = own.filter(status="active")
    people = active.select("tenant", "subject").n_unique() if len(active) else 0
    doubtful = {status: len(own.filter(status=status)) for status in ("contested", "stale")}
    held_back = " and ".join(f"{count:,} {status}" for status, count in doubtful.items() if count)
    lead = f"{_count(len(active), 'active fact')} about {people:,} {'person' if people == 1 else 'people'}"
    return _answer(
        "How many facts do agents get?", lead, element("p", f"Held back: {held_back}.") * bool(held_back)
    )


def how_right(facts: pl.DataFrame, result: Backtest) -> str:
    question = "How often do they prove right?"
    active = facts.filter(status="active")
    unjudged = len(active.filter(~pl.col("predicate").is_in(result.predicates)))
    aside = f"{_count(unjudged, 'active fact')} cannot be judged, for want of votes on the same predicate."
    if not result.predicates:
        why = (
            "A fact is judged by later votes, and there are none. Facts that people stated cannot be judged."
        )
        return _answer(question, "There is no way to tell", element("p", why))
    whole = outcome_of(result)
    if whole.given < MIN_ANSWERS:
        why = f"An active fact met a later episode {_count(whole.given, 'time')}, and it takes {MIN_ANSWERS} to tell."
        return _answer(
            question, "Too little data to tell", element("p", why), element("p", aside) * bool(unjudged)
        )
    outcomes = {name: outcome_of(result.of(name)) for name in result.predicates}
    worst_first = sorted(
        outcomes, key=lambda name: (outcomes[name].given < MIN_ANSWERS, -outcomes[name].misses)
    )
    rows = [_predicate_row(name, result.of(name), active) for name in worst_first]
    return _answer(
        question,
        f"{_share(whole.hits, whole.given)} of the time",
        element(
            "p",
            f"A person's next episode agreed with their active fact in {whole.hits:,} of {whole.given:,} cases.",
        ),
        element("p", aside) * bool(unjudged),
        _folded(rows, lambda some: table(some, list(rows[0])), "with fewer wrong answers"),
    )


def what_to_change(result: Backtest, advice: dict[str, Advice | None]) -> str:
    question = "Which threshold should change?"
    if not result.predicates:
        return ""
    if not advice:
        why = f"It takes {MIN_EXAMPLES} judged votes on a predicate to compare thresholds."
        return _answer(question, "Too little data to tell", element("p", why))
    changes = {name: found for name, found in sorted(advice.items()) if found}
    items = [_change(name, changes[name]) for name in sorted(changes, key=lambda name: -changes[name].gain)]
    tried = "Other values of min_support, min_episodes and window were replayed, on up to a million events."
    return _answer(
        question,
        f"{_count(len(changes), 'change')} would help" if changes else "None: no other value gains enough",
        _folded(items, lambda some: around("ul", *some), "with smaller gains") * bool(items),
        element("p", tried + " The gains are those of the past, one change at a time." * bool(changes)),
        *_others("Keep the thresholds of", [name for name, found in advice.items() if changes and not found]),
        *_others("Too little data for", [name for name in result.predicates if name not in advice]),
    )


def outcome_of(result: Backtest) -> Outcome:
    tallies = result.tallies_of("factfold")
    return Outcome(int(tallies["given"].sum()), int(tallies["given_hits"].sum()))


def _predicate_row(name: str, own: Backtest, active: pl.DataFrame) -> dict[str, object]:
    outcome, covered = outcome_of(own), int(own.tallies_of("factfold")["covered"].sum())
    return {
        "predicate": name,
        "active facts": len(active.filter(predicate=name)),
        "right": _share(outcome.hits, outcome.given) if outcome.given >= MIN_ANSWERS else "too few",
        "episodes with a fact": _share(covered, own.votes),
    }


def _change(predicate: str, advice: Advice) -> str:
    before, after = advice.before, advice.after
    present, proposed = (
        "all" if value is None else f"{value:g}" for value in (advice.present, advice.proposed)
    )
    right, wrong = (
        _difference(after.hits, before.hits, "right"),
        _difference(after.misses, before.misses, "wrong"),
    )
    gain = f"Agents would have had {right} and {wrong}"
    if before.given and after.given:
        gain += f": {_share(after.hits, after.given)} right, against {_share(before.hits, before.given)}"
    return around(
        "li",
        around("strong", element("bdi", predicate)),
        ": set ",
        element("code", f"{advice.setting}: {proposed}"),
        element("span", f" in place of {present}. {gain}."),
    )


def _others(opening: str, names: list[str]) -> Iterator[str]:
    if names:
        yield around("p", f"{opening} ", ", ".join(element("bdi", name) for name in sorted(names)), ".")


def _answer(question: str, lead: str, *markup: str) -> str:
    return around("section.answer", element("h2", question), element("p.lead", lead), *markup)


def _folded(items: list[Item], show: Callable[[list[Item]], str], what: str) -> str:
    """The first few, and the others a click away, so that all three answers stay near the top."""
    first, rest = items[:_SHOWN], items[_SHOWN:]
    return show(first) + (
        around("details", element("summary", f"{len(rest):,} more, {what}"), show(rest)) if rest else ""
    )


def _difference(after: int, before: int, kind: str) -> str:
    if after == before:
        return f"as many {kind} answers"
    return _count(abs(after - before), f"{'more' if after > before else 'fewer'} {kind} answer")


def _share(part: int, whole: int) -> str:
    """Never rounded up to 100%."""
    return f"{min(part / whole, 0.999 if part < whole else 1):.1%}" if whole else ""


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
