import json
from datetime import timedelta

import pytest

from tests.analysis.evaluate.habits import START, habits
from tests.project import votes


@pytest.mark.slow
def test_a_window_for_drifting_habits_and_none_for_steady_ones(project):
    kinds = {
        "drifting": habits(change_every=25),
        "steady": habits(seed=2),
        "noisy": habits(loyalty=0.72, seed=3),
    }
    project.configure(
        predicates={
            **{name: {"from": name, "risk": "normal"} for name in kinds},
            "windowed": {"from": "noisy", "window": 5, "min_support": 0.6, "min_episodes": 4},
        },
    )
    project.write(
        "logs/a.jsonl", [{**event, name: event["format"]} for name, log in kinds.items() for event in log]
    )

    found = {row["predicate"]: row for row in project.json("tune", "--write")}

    rules = project.config.rules
    assert rules["drifting"].window in (5, 10)
    before, after = found["drifting"]["held_out"]
    assert after["coverage"] > before["coverage"] + 0.3
    assert (rules["steady"].window, rules["noisy"].window) == (None, None)
    assert "`window` stays all: no other gains more than noise." in found["steady"]["notes"]
    assert rules["windowed"].window is None
    assert (rules["windowed"].min_support, rules["windowed"].min_episodes) == (0.6, 4)
    assert [row["settings"] for row in found["windowed"]["held_out"]] == ["no window", "before", "after"]


@pytest.mark.slow
def test_as_of_hides_later_events(project, other_project):
    past = habits(days=50, change_every=20)
    project.write("logs/a.jsonl", past)
    other_project.configure(shards=2)
    other_project.write("logs/a.jsonl", past + habits(days=50, first_day=50, loyalty=0.2))
    tune = ("tune", "--keep-settings", "--as-of", (START + timedelta(days=49)).date())
    untouched = project.config_path.read_bytes()

    assert project.json(*tune) == other_project.json(*tune)
    assert project.config_path.read_bytes() == untouched


@pytest.mark.slow
def test_the_table_carries_the_calibration_until_the_ballot_changes(project):
    project.write("logs/a.jsonl", habits(loyalty=0.8))
    project.command("tune", "--keep-settings", "--write")
    project.run(as_of="2026-04-10")

    # Whatever a user's record so far, the next episode agrees 8 times in 10.
    chances = [chance for (chance,) in project.facts("calibrated_confidence")]
    assert chances == pytest.approx([0.8] * len(chances), abs=0.08)
    assert len(chances) > 25

    project.configure(
        defaults={"window": 10}, predicates=json.loads(project.config_path.read_text())["predicates"]
    )
    printed = project.command("run", "--as-of", "2026-04-10")
    assert printed.err.count("factfold tune --keep-settings --write") == 1
    assert set(project.facts("calibrated_confidence")) == {(None,)}


@pytest.mark.slow
def test_facts_that_were_never_wrong(project):
    project.write("logs/a.jsonl", habits(days=30, loyalty=1))
    project.command("tune", "--keep-settings", "--write")
    project.run()

    assert all(0.99 < chance < 1 for (chance,) in project.facts("calibrated_confidence"))


@pytest.mark.parametrize(
    ("log", "note"),
    [
        (votes("ann", *["csv"] * 20), "Too little data"),
        (votes("ann", None), "Too little data"),
        (habits(days=20, loyalty=0), "Too few facts to calibrate"),
    ],
)
def test_thin_data_keeps_the_settings(project, log, note):
    project.write("logs/a.jsonl", log)
    untouched = project.config_path.read_bytes()

    assert note in project.command("tune", "--keep-settings", "--write").out
    assert project.config_path.read_bytes() == untouched


def test_a_missing_coefficient_is_an_error(project):
    calibration = {"fitted_for": "anything", "coefficients": {"age": 1}}
    project.configure(predicates={"format": {"from": "format", "calibration": calibration}})

    assert "`age_last_vote` is missing" in project.command("run", status=2).err


@pytest.mark.slow
def test_tuned_on_the_start_of_a_real_log_it_predicts_the_rest(project, public_data):
    source = {
        "path": str(public_data / "rails_offsets.csv.gz"),
        "fields": {"subject": "author", "time": "day"},
    }
    project.configure(as_of="latest", sources={"log": source}, predicates={"offset": {"from": "utc_offset"}})
    project.command("tune", "--as-of", "2018-11-29", "--keep-settings", "--write")

    later = project.json("backtest", "--since", "2018-11-30")[0]

    assert later["calibrated_brier"] < 0.6 * later["brier"]
    assert later["calibrated_error"] < 0.04


def test_a_large_store_is_sampled_by_subject(project, monkeypatch):
    monkeypatch.setattr("factfold.analysis.evaluate.trials._MAX_EVENTS", 6000)
    project.write("logs/a.jsonl", habits(users=2000, days=6, loyalty=1))

    printed = project.command("tune", "--keep-settings", "--format", "json")

    assert "one subject in 2" in printed.err
    # Two days are held out.
    assert json.loads(printed.out)[0]["held_out"][0]["predictions"] == pytest.approx(2 * 1000, rel=0.1)
