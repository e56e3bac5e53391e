import random
from datetime import date, timedelta

import pytest

from factfold.config.calibration import FEATURES
from tests.analysis.evaluate.habits import predictions
from tests.project import EVENTS, STATEMENTS, votes
from tests.random_logs import PREDICATES, random_logs

pytestmark = pytest.mark.slow

FIELDS = {"subject": "user", "time": "time", "id": "id", "episode": "session"}
COMPARED = ("status", "confidence", "calibrated_confidence")


def configure(project, events, statements, **settings):
    sources = {"app": {**EVENTS, "fields": FIELDS}, "told": {**STATEMENTS, "fields": FIELDS}}
    project.configure(sources=sources, predicates=PREDICATES, as_of="2026-03-01", **settings)
    coefficients = {name: (-1) ** index * (index + 1) / 40 for index, name in enumerate(reversed(FEATURES))}
    rules = project.config.rules
    project.configure(
        predicates={
            name: {**own, "calibration": {"fitted_for": rules[name].ballot, "coefficients": coefficients}}
            for name, own in PREDICATES.items()
        }
    )
    project.write("logs/a.jsonl", events)
    project.write("told/a.jsonl", statements)


def said(fact, is_voted):
    counts = (fact["evidence_count"], fact["total_count"]) if is_voted else ()
    return (is_voted, *counts, *(fact[name] for name in COMPARED))


def test_a_prediction_is_what_a_run_at_that_time_publishes(project):
    configure(project, *random_logs(random.Random(5), 150))
    predicted, kinds = predictions(project), set()

    for day in (date(2026, 1, 9), date(2026, 1, 18), date(2026, 1, 28)):
        project.run("--accept-deletes", as_of=str(day - timedelta(days=1)))
        mornings = {key[2:]: facts for key, facts in predicted.items() if key[0] == day}
        published = {
            (fact["subject"], fact["predicate"], fact["object"]): said(fact, fact["basis"] == "voted")
            for fact in project.table()
            if (fact["subject"], fact["predicate"]) in mornings
        }
        replayed = {
            (*key, value): pytest.approx(said(fact, fact["is_voted"]))
            for key, facts in mornings.items()
            for value, fact in facts.items()
        }
        assert published == replayed
        kinds |= {(key[1], fact[0]) for key, fact in published.items()} | {
            fact[-3] for fact in published.values()
        }

    assert kinds >= {
        "active",
        "contested",
        *((name, True) for name in PREDICATES),
        ("windowed", False),
        ("many", False),
    }


def test_later_events_never_change_an_earlier_prediction(project, other_project):
    def until_mid_january(logs):
        return [[record for record in log if record["time"] < "2026-01-16"] for log in logs]

    past, future = random_logs(random.Random(1), 45), random_logs(random.Random(2), 45)
    # The other future also goes on with some of the past's sessions.
    later = [[record for record in log if record["time"] >= "2026-01-16"] for log in future]
    configure(project, *past)
    configure(
        other_project, *(old + new for old, new in zip(until_mid_january(past), later, strict=True)), shards=2
    )

    first, second = (
        {
            key: {value: pytest.approx(said(fact, fact["is_voted"])) for value, fact in facts.items()}
            for key, facts in predictions(one).items()
        }
        for one in (project, other_project)
    )

    shared = first.keys() & second.keys()
    early = [key for key in shared if key[0] <= date(2026, 1, 16)]
    assert len(early) > 1000
    assert all(first[key] == {value: fact.expected for value, fact in second[key].items()} for key in early)
    assert any(first[key].keys() != second[key].keys() for key in shared - {*early})


def test_an_episode_over_midnight_is_judged_on_its_first_day_and_shields_its_last(project):
    project.configure(sources={"app": {**EVENTS, "fields": FIELDS}})
    late = [
        {"user": "ann", "time": "2026-01-04T23:59:00Z", "format": "csv", "session": "late"},
        {"user": "ann", "time": "2026-01-05T00:01:00Z", "format": "pdf", "session": "late"},
    ]
    project.write(
        "logs/a.jsonl", [*votes("ann", *["csv"] * 3), *late, *votes("ann", "csv", "csv", first_day=5)]
    )

    judged = {key[0].day: facts for key, facts in predictions(project).items()}

    assert sorted(judged) == [1, 2, 3, 4, 6]
    assert [judged[4]["csv"][name] for name in ("total_count", "votes", "agreed")] == [3, 1, 0]
    assert [judged[6]["csv"][name] for name in ("evidence_count", "total_count")] == [4, 5]
    assert project.json("backtest")[0]["unjudged_votes"] == 1
