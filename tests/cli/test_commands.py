import csv
import io
import json
import os
import subprocess
import sys

import pytest

from tests.project import EVENTS, votes


@pytest.mark.slow
def test_the_demo_shows_each_kind_of_fact_and_its_next_steps_work(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("UV_RUN_RECURSION_DEPTH", raising=False)

    screen = cli("demo").out

    for lesson in ("simulated", "steady habit", "replaced pdf", "replaced Paris", "faded", "and needs 3"):
        assert lesson in screen
    steps = [line.split()[1:] for line in screen.splitlines() if line.startswith("  factfold ")]
    printed = "".join(cli(*step).out for step in steps if step[0] != "ui")
    assert "I moved to Lisbon last week." in printed
    assert "Nothing has changed" in cli("demo").out


@pytest.mark.slow
def test_explain_says_why_and_why_not(project, cli):
    project.configure(sources={"app": {**EVENTS, "fields": {**EVENTS["fields"], "tenant": "org"}}})
    project.write(
        "logs/a.jsonl",
        votes("ana", "csv", "csv", "pdf", "csv")
        + votes("ben", "csv", "csv", "pdf", "pdf", "csv", "csv")
        + votes("cy", "csv", org="acme"),
    )
    project.run(as_of="2026-01-05")

    def explain(*arguments):
        return json.loads(cli("explain", *arguments, "--store", project.store, "--format", "json").out)

    found = explain("ana", "format")
    assert found["is_fact"]
    assert [(vote["object"], vote["line"]) for vote in found["episodes"]] == [
        ("csv", 4),
        ("pdf", 3),
        ("csv", 2),
        ("csv", 1),
    ]
    assert "3 of 5 episodes (60%), and needs 70% support. 1 event(s)" in explain("ben", "format")["reason"]
    assert "evidence for: format" in explain("ana", "fromat")["reason"]
    assert "Try --tenant acme" in explain("cy", "format")["reason"]


@pytest.mark.slow
def test_facts_can_be_filtered(project):
    project.write("logs/a.jsonl", votes("007", *["CSV"] * 3) + votes("ben", *["pdf"] * 3, first_day=20))
    project.run(as_of="2026-05-10")

    def subjects(*arguments):
        return [fact["subject"] for fact in project.json("facts", *arguments)]

    assert subjects("007") == subjects("--object", " csv") == subjects("--status", "stale") == ["007"]
    assert subjects("--min-confidence", 0.3) == ["ben"]
    assert subjects("7") == subjects("--tenant", "other") == subjects("--predicate", "x") == []


@pytest.mark.slow
def test_users_text_stays_text(project):
    value = "=1+1 [red]'; drop table events; --\x1b[2J"
    project.write("logs/it's [a].jsonl", votes("@ana", value, value, value))
    project.run()

    (row,) = csv.DictReader(io.StringIO(project.command("facts", "--format", "csv").out))
    assert (row["subject"], row["object"]) == ("'@ana", f"'{value}".replace("\x1b", "\\x1b"))
    assert project.facts() == [("@ana", value)]
    for command in (["facts"], ["explain", "@ana", "format"], ["export", "@ana"]):
        assert "[red]'; drop table events; --\\x1b[2J" in project.command(*command).out


def test_mistakes_have_a_message_and_a_status(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    assert "factfold init" in cli("run", status=2).err
    assert "factfold run" in cli("facts", "--store", "nowhere", status=1).err
    assert "2026-01-31" in cli("history", "ana", "--at", "tuesday", status=2).err
    assert list(tmp_path.iterdir()) == []


def test_a_folder_of_the_users_is_not_taken_for_a_store(project):
    project.write("store/staging/precious.txt", "text")

    assert "is not a store" in project.command("run", status=2).err


@pytest.mark.slow
def test_the_machines_zone_and_locale_change_nothing(project):
    project.write("logs/a.jsonl", votes("zoë", *["café"] * 3))
    project.run()
    expected = project.command("facts", "--format", "csv").out.replace("\r\n", "\n")
    options = ["--config", project.config_path, "--store", project.folder / "elsewhere"]
    environment = {
        **os.environ,
        "TZ": "Pacific/Kiritimati",
        "LC_ALL": "C",
        "PYTHONUTF8": "0",
        "PYTHONCOERCECLOCALE": "0",
    }

    for command in (["run", "--as-of", "2026-01-31"], ["facts", "--format", "csv"]):
        printed = subprocess.check_output(
            [sys.executable, "-m", "factfold", *command, *options], env=environment, encoding="utf-8"
        )

    assert printed == expected


def test_a_time_that_utc_cannot_hold_is_a_usage_error(project):
    assert "out of range" in project.command("run", "--as-of", "0001-01-01T00:00+05:00", status=2).err
