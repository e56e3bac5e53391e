from dataclasses import replace

import pyarrow as pa
import pytest

from factfold.common.times import parse_instant
from factfold.errors import FactfoldError
from factfold.pipeline import open_pipeline
from factfold.store.runs import Run
from tests.project import votes

pytestmark = pytest.mark.slow

GOOD = votes("ana", *["csv"] * 20)
BAD = ["{broken"] * 10


def test_rejects_block_until_repaired_and_more_logs_do_not_dilute_them(project):
    project.write("logs/a.jsonl", GOOD)
    project.run()
    project.write("logs/b.jsonl", votes("ben", "pdf", "pdf", "pdf") + BAD)

    assert "10 of 13 new records" in project.run(status=1)["blocked"][0]
    project.write("logs/c.jsonl", GOOD * 30)
    assert project.run(status=1)["version"] == 1

    project.write("logs/b.jsonl", votes("ben", "pdf", "pdf", "pdf"))
    assert project.run()["added"] == 1
    assert project.json("rejects") == []


def test_accepted_rejects_stay_listed_and_block_no_more(project):
    project.write("logs/a.jsonl", GOOD + BAD)
    project.run(status=1)

    assert project.run("--accept-rejects")["published"]
    assert project.run(as_of="2026-02-01")["published"]
    assert [reject["line"] for reject in project.json("rejects")] == list(range(21, 31))


@pytest.mark.parametrize("records", [GOOD + BAD[:9], (GOOD * 10)[:190] + BAD], ids=["nine", "five percent"])
def test_few_rejects_do_not_block(project, records):
    project.write("logs/a.jsonl", records)

    assert project.run()["published"]


def test_ending_most_of_a_large_table_needs_consent(project):
    project.write(
        "logs/a.jsonl", [event for user in range(1000) for event in votes(user, "csv", "csv", "csv")]
    )
    project.run()
    project.configure(defaults={"min_episodes": 4})

    assert "1,000 of the table's 1,000 facts" in project.run(status=1)["blocked"][0]
    assert project.run("--accept-deletes")["deleted"] == 1000


def test_contesting_most_active_facts_needs_consent_and_decay_does_not(project):
    project.configure(checks={"min_facts": 4})
    old = [
        event | {"time": f"2020{event['time'][4:]}"}
        for user in "uvwxyz"
        for event in votes(user, *["csv"] * 3)
    ]
    project.write("logs/a", old + [event for user in "abcd" for event in votes(user, *["csv"] * 9)])
    project.run(as_of="2026-01-09")
    project.write(
        "logs/b", [event for user in "abc" for event in votes(user, *["undefined"] * 3, first_day=10)]
    )

    assert "3 of the table's 4 active facts" in project.run(status=1)["blocked"][0]

    project.command("drop", "--source", "app", "--file", "logs/b")
    project.run(as_of="2036-01-01")
    assert set(project.facts("status")) == {("stale",)}


def test_interim_runs_cannot_lose_the_table_in_small_steps(project):
    project.configure(checks={"min_facts": 4}, as_of="2026-01-31")
    project.write("logs/a", [event for user in "abcd" for event in votes(user, *["csv"] * 9)])
    project.run()
    outcomes = []
    for users in ("ab", "c"):
        bad = [event for user in users for event in votes(user, *["undefined"] * 3, first_day=10)]
        project.write("logs/a", bad, mode="a")
        with open_pipeline(project.config, run=(run := Run(started_by="watch", is_interim=True))) as pipeline:
            pipeline.ingest()
            pipeline.finish()
        outcomes.append(run.outcome)

    assert outcomes == ["published", "blocked"] and "3 of the table's 4 active facts" in run.reason


def test_a_defective_candidate_is_not_published(project):
    project.write("logs/a.jsonl", GOOD)
    with project.pipeline() as pipeline:
        pipeline.ingest()
        candidate = pipeline.consolidate(parse_instant("2026-01-31"))
        (fact,) = candidate.tables["facts"].to_pylist()
        facts = pa.Table.from_pylist([fact, {**fact, "total_count": 29}], candidate.tables["facts"].schema)
        pipeline.candidate = replace(candidate, tables={**candidate.tables, "facts": facts})

        assert set(pipeline.check()) == {"unique_keys", "thresholds_hold"}
        with pytest.raises(FactfoldError, match="Nothing was published"):
            pipeline.publish()
