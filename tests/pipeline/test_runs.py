"""The record of runs."""

import pytest

from factfold.pipeline.steps import Pipeline
from factfold.store.runs import Run, last_ended_run, list_runs, save_run, under_way
from factfold.store.store import Store
from tests.killing import run_killed
from tests.project import votes


@pytest.mark.slow
def test_every_run_is_on_record_and_names_no_one(project, monkeypatch):
    project.write("logs/a", votes("ana", *["csv"] * 3))
    project.run()
    project.run()
    project.write("logs/zzq.jsonl", [{"user": "zzq", "time": "zzq"}] * 10)
    assert "zzq" in project.run(status=1)["blocked"][0]
    project.command("forget", "ana", "--yes")
    project.command("rollback", 1)
    project.run()
    run_killed(project, "factfold.pipeline.steps:Pipeline:ingest", "run")
    monkeypatch.setattr(Pipeline, "ingest", lambda _: open("/zzq"))  # noqa: PTH123, SIM115
    project.command("run", status=1)
    project.configure(shards="many")
    project.command("run", status=2)

    runs = project.json("runs")[::-1]

    assert [(run["outcome"], run["version"]) for run in runs] == [
        *(("published", 1), ("unchanged", 1), ("blocked", 1), ("held", 2)),
        *[("failed", None)] * 3,
    ]
    causes = ["10 of 10 new records", "resume", "killed", "FileNotFoundError", "shards"]
    assert [cause in run["reason"] for cause, run in zip(causes, runs[2:], strict=True)] == [True] * 5
    assert "factfold rejects" in runs[2]["warnings"][0]["remedy"]
    assert {run["started_by"] for run in runs} == {"cli"}
    assert "zzq" not in str(runs) and "records_rejected" in project.command("runs").out


def test_the_record_says_why_a_line_was_rejected_without_its_words(project):
    project.write("logs/zzq", [*votes("ana", "csv"), {"user": "ana", "time": 'zzq" zzq'}])
    project.run()

    (warning,) = project.json("runs")[0]["warnings"]

    assert "line 2 of a file of the source `app`: cannot read the time. Use ISO" in warning["message"]


def test_interim_runs_push_out_neither_the_nights_nor_a_failure(tmp_path):
    store = Store(tmp_path)
    store.create()
    save_run(store, Run(started_by="cli", outcome="blocked"))
    for outcome in ["failed", *["published"] * 15]:
        save_run(store, Run(started_by="watch", is_interim=True, outcome=outcome))

    with under_way(store, Run(started_by="cli")):
        assert [run.outcome for run in list_runs(store)] == [
            "running",
            *["published"] * 10,
            "failed",
            "blocked",
        ]
        assert last_ended_run(store).outcome == "published"
    assert last_ended_run(store).outcome == "failed"
