import random
from datetime import datetime, timedelta

import pytest

from factfold import FactStore
from factfold.consolidate.fold import compiling, step
from tests.consolidate.test_properties import SOURCES, run_and_compare
from tests.project import STATEMENTS, at, said, votes
from tests.random_logs import PREDICATES, random_logs


@pytest.mark.parametrize("is_compiled", [False, True])
def test_statements_for_a_time_follow_the_plain_rules(project, monkeypatch, is_compiled):
    fold = compiling._compiled_fold() if is_compiled else compiling.rules.fold
    monkeypatch.setattr(step, "fold_for", lambda _: fold)
    # Many tasks, each with its own arrays.
    monkeypatch.setattr(step, "_VOTES_A_TASK", 500)
    rng = random.Random(7 + is_compiled)
    events, statements = random_logs(rng, users=36)
    for statement in rng.sample(statements, len(statements) // 2):
        hours = 12 * rng.randrange(-1, 20)
        statement["until"] = (datetime.fromisoformat(statement["time"]) + timedelta(hours=hours)).isoformat()
    project.configure(sources=SOURCES, predicates=PREDICATES)
    project.write("logs/a.jsonl", events)
    project.write("told/a.jsonl", statements)

    for day in (12, 16, 14, 30):
        run_and_compare(project, events, statements, day)

    assert any(row["expires_at"] for row in project.table())


def test_a_lasting_fact_returns_when_the_one_that_hid_it_expires(project):
    project.configure(sources={"told": STATEMENTS}, predicates={"home": {}})
    away = said("ana", 5, "home", "Paris", until=at(9))
    project.write("told/a.jsonl", [said("ana", 1, "home", "Oslo"), away, {**away, "until": "Friday"}])

    assert project.run(as_of="2026-01-08")["rejected"] == 1
    fact = FactStore(project.store).get("ana", "home", as_of="2026-01-08")
    assert (fact.object, fact.expires_at) == ("Paris", datetime.fromisoformat(at(9)))

    assert project.run(as_of="2026-01-09")["subjects_voted"] == 1
    fact = FactStore(project.store).get("ana", "home")
    assert (fact.object, fact.expires_at, fact.valid_from.day, fact.last_supported_at.day) == (
        "Oslo",
        None,
        9,
        1,
    )


def test_a_run_on_the_same_inputs_counts_nothing_and_any_change_is_seen(project, monkeypatch):
    project.write("logs/a.jsonl", votes("ana", "csv", "csv", "csv"))
    first = project.run()

    with monkeypatch.context() as patch:
        patch.delattr("factfold.pipeline.steps.build_candidate")
        second = project.run()

    assert (second["published"], second["version"], second["facts"]) == (False, 1, first["facts"])
    project.configure(defaults={"decay_rate": 0.02})
    assert project.run()["published"]
