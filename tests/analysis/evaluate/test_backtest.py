import json
import re
from math import exp

import pytest

from tests.analysis.evaluate.habits import habits
from tests.project import EVENTS, at, votes


def by_method(rows):
    return {row["method"]: row for row in rows}


def picked(row, *names):
    return pytest.approx([row[name] for name in names], abs=1e-6)


def test_a_change_of_habit_by_hand(project):
    project.configure(predicates={"format": {"from": "format", "window": 5}})
    project.write("logs/a.jsonl", votes("ann", *["csv"] * 6, *["pdf"] * 7))

    found = by_method(project.json("backtest"))

    # csv is a fact on days 4 to 8, and right on three. pdf is one from day 11, after four of its votes.
    names = ("coverage", "precision", "flips_per_100_votes", "episodes_to_notice")
    assert picked(found["factfold"], *names) == [8 / 13, 6 / 8, 100 / 13, 4]
    errors = [0, 0, 0, 1, 0.8 * exp(-0.01), 0.2, 0, 0]
    assert picked(found["factfold"], "brier") == [sum(error**2 for error in errors) / 8]
    gaps = [6 - 5, 0.8 * exp(-0.01), 1 - 0.8]
    assert picked(found["factfold"], "calibration_error") == [sum(gaps) / 8]
    assert picked(found["last_value"], *names) == [12 / 13, 11 / 12, 100 / 13, 1]
    assert picked(found["most_common"], *names) == [12 / 13, 6 / 12, 100 / 13, 6]
    # csv falls from 0.75 to 0.55 in two votes, as pdf rises from 0.50 to 0.55, and a tie goes to the newer.
    assert picked(found["running_score"], *names) == [12 / 13, 10 / 12, 100 / 13, 2]


def test_many_values_cover_an_episode_once(project):
    project.configure(predicates={"format": {"from": "format", "values": "many"}})
    project.write("logs/a.jsonl", votes("ann", *[["csv", "pdf"]] * 3, ["csv", "xml"]))

    found = by_method(project.json("backtest"))

    assert picked(found["factfold"], "votes", "coverage", "precision", "predictions") == [4, 1 / 4, 1 / 2, 2]
    assert picked(found["last_value"], "coverage", "precision", "flips_per_100_votes") == [3 / 4, 5 / 6, 0]
    assert re.search(r"factfold +0.250 +1 of 2 ", project.command("backtest").out)


def test_a_day_is_judged_by_its_start(project):
    project.write(
        "logs/a.jsonl",
        [
            {"user": "ann", "time": at(1).replace("09", hour), "format": "csv"}
            for hour in ("00", "01", "02", "03")
        ],
    )

    assert {(row["votes"], row["coverage"], row["brier"]) for row in project.json("backtest")} == {
        (4, 0, None)
    }


@pytest.mark.slow
def test_shards_tenants_and_periods(project, other_project, cli):
    ours, theirs = habits(users=8, days=40, change_every=15), habits(users=8, days=40, seed=2)
    project.configure(shards=2, sources={"app": {**EVENTS, "fields": {**EVENTS["fields"], "tenant": "org"}}})
    project.write("logs/a.jsonl", [{**event, "org": "us"} for event in ours] + theirs)
    other_project.write("logs/a.jsonl", ours)

    assert project.json("backtest", "--tenant", "us") == other_project.json("backtest")
    period = ("backtest", "--since", "2026-01-11", "--as-of", "2026-01-20", "--format", "json")
    rows = json.loads(cli(*period, "--store", project.store).out)
    assert rows[0]["votes"] == 2 * 8 * 10


def test_no_votes(project, cli):
    assert "factfold run" in cli("backtest", "--store", project.store, status=1).err
    project.write("logs/a.jsonl", [{"user": "ann", "time": at(1)}])

    assert "no vote to judge" in project.command("backtest").err
