from datetime import UTC, datetime, timedelta

import pytest

import factfold
from tests.killing import run_killed
from tests.project import EVENTS, at, votes
from tests.residue import places_of

pytestmark = pytest.mark.slow


def just_now(user, value):
    now = datetime.now(UTC)
    return [
        {"user": user, "time": (now + timedelta(microseconds=n)).isoformat(), "format": value}
        for n in range(3)
    ]


def test_a_forgotten_subject_leaves_no_trace_and_does_not_come_back(marked, rows_of_ben, endpoint):
    before = rows_of_ben(marked)
    readers = [factfold.FactStore(marked.store), factfold.FactStore(marked.store, version=1)]
    assert all(reader.facts("Zzqid") and reader.recall("Zzqid", "allergic") for reader in readers)
    plan = marked.json("forget", "Zzqid", status=1)
    assert (plan["erased"], plan["events"], plan["messages"], plan["corrections"]) == (False, 11, 7, 1)
    assert len(places_of("zzq", marked.store)) > 8

    assert "source logs" in marked.command("forget", "Zzqid", "--yes").out

    assert places_of("zzq", marked.store) == []
    assert not any(reader.facts("Zzqid") or reader.recall("Zzqid", "allergic") for reader in readers)
    with marked.pipeline() as pipeline:
        assert (
            pipeline.ingest((datetime(2026, 1, 1, tzinfo=UTC), datetime(2027, 1, 1, tzinfo=UTC))).erased == 11
        )
    marked.run(as_of="2026-01-04")
    assert marked.json("rebuild")["version"] == 3
    assert places_of("zzq", marked.store) == []
    assert rows_of_ben(marked) == before
    assert marked.json("verify")["ok"]
    assert endpoint.requests == []
    assert [entry["action"] for entry in marked.json("decisions", "Zzqid")] == [
        "correct: pin",
        "forget subject",
    ]


@pytest.mark.parametrize(
    "stage",
    [
        "factfold.store.decisions.Decisions:save",
        "factfold.store.table.VersionedTable:commit",
        "factfold.store.rewriting:_copy_events",
        "factfold.privacy.erasure:rewrite_warehouse",
    ],
)
def test_a_killed_erasure_is_finished_by_a_rerun(marked, rows_of_ben, stage):
    before = rows_of_ben(marked)

    run_killed(marked, stage, "forget", "Zzqid", "--yes")

    assert marked.json("verify")["ok"]
    assert "interrupted" in marked.command("export", "Zzqid", status=1).err
    marked.command("forget", "Zzqid", "--yes")
    assert places_of("zzq", marked.store) == []
    assert rows_of_ben(marked) == before


def test_forgetting_a_predicate_keeps_the_rest(marked, rows_of_ben):
    before = rows_of_ben(marked)

    for predicate in ("format", "allergic_to"):
        marked.command("forget", "Zzqid", "--predicate", predicate, "--yes")
    with marked.pipeline() as pipeline:
        pipeline.ingest((datetime(2026, 1, 1, tzinfo=UTC), datetime(2027, 1, 1, tzinfo=UTC)))
    marked.json("rebuild")

    assert places_of("zzqcsv", marked.store) == places_of("zzqnuts", marked.store) == []
    kept = {fact["predicate"] for fact in marked.json("facts", "Zzqid")}
    assert kept == {"collects", "job_title", "lang", "likes", "lives_in", "note", "works_at"}
    assert rows_of_ben(marked) == before
    assert "no such predicate" in marked.command("forget", "ben", "--predicate", "x", "--yes", status=1).err


def test_forgetting_an_episode_removes_what_rested_on_it(marked, rows_of_ben):
    before = rows_of_ben(marked)

    marked.command("forget", "Zzqid", "--episode", "zzqsession1", "--yes")

    assert places_of("zzqsession1", marked.store) == places_of("zzqOslo", marked.store) == []
    assert marked.json("facts", "Zzqid", "--predicate", "format", "--version", 1) == []
    assert len(marked.json("explain", "Zzqid", "format")["episodes"]) == 2
    assert rows_of_ben(marked) == before


def test_only_that_tenants_subject_is_forgotten_and_an_unknown_one_is_an_error(project, caplog):
    project.configure(sources={"app": {**EVENTS, "fields": {**EVENTS["fields"], "tenant": "org"}}}, shards=2)
    people = [("17", "a"), ("17", "b"), ("ben", "a"), ("cy", "a")]
    project.write("logs/a.jsonl", [e for user, org in people for e in votes(user, *["csv"] * 3, org=org)])
    project.run()

    with pytest.raises(factfold.FactfoldError, match="nothing of: nobody"):
        factfold.forget([17, "nobody"], config=project.config_path, tenant="a")
    assert len(project.facts()) == 4

    assert factfold.forget([17, "ben"], config=project.config_path, tenant="a").events == 6
    assert project.facts("subject", "tenant") == [("cy", "a"), ("17", "b")]

    project.command("opt-out", "cy", "--yes")
    assert "The tenant `default` has no event of 1 of these subjects" in caplog.text
    assert "`default`" in project.command("requests").err


def test_later_events_count_after_forget_and_after_opt_in_but_not_between(project):
    project.write("logs/a.jsonl", votes("ana", *["csv"] * 3) + votes("ben", *["csv"] * 3))
    project.run()
    project.command("forget", "ana", "--yes")
    project.command("opt-out", "ben", "--yes")
    project.write("logs/b.jsonl", just_now("ana", "pdf") + just_now("ben", "pdf"))

    assert project.json("run")["erased"] == 3
    assert project.facts("subject", "total_count") == [("ana", 3)]
    assert "opted out" in project.command("correct", "ben", "format", "csv", status=1).err

    project.command("opt-in", "ben")
    project.write("logs/c.jsonl", just_now("ben", "pdf") + just_now("cy", "pdf"))
    project.json("run")
    project.command("forget", "cy", "--yes")
    assert project.facts("subject", "total_count") == [("ana", 3), ("ben", 3)]


@pytest.mark.parametrize("is_log_kept", [True, False])
def test_a_predicate_can_be_forgotten_after_its_rule_has_gone(project, is_log_kept):
    log = project.write("logs/a.jsonl", votes("ana", *["zzqcsv"] * 3))
    project.write("logs/b.jsonl", votes("ana", *[None] * 3, lang="en"))
    project.run()
    if not is_log_kept:
        log.unlink()
    project.configure(predicates={"lang": {"from": "lang"}})
    project.run()

    project.command("forget", "ana", "--predicate", "format", "--yes")

    assert places_of("zzq", project.store) == []
    assert project.facts() == [("ana", "en")]


def test_forgetting_an_episode_says_when_the_new_counts_are_blocked(project):
    project.configure(sources={"app": {**EVENTS, "fields": {**EVENTS["fields"], "episode": "time"}}})
    project.write("logs/a.jsonl", votes("ana", *["csv"] * 4))
    project.run()
    project.write("logs/b.jsonl", ["{broken"] * 10)
    project.run(status=1)

    printed = project.command("forget", "ana", "--episode", at(1), "--yes", status=1)

    assert "Erased one episode" in printed.out
    assert "counts still include the episode" in printed.err
