import pytest

from tests.project import CHATS, chat, votes
from tests.residue import places_of

pytestmark = pytest.mark.slow


def test_a_pin_outlasts_votes_and_rebuilds_until_it_is_undone(project):
    project.write("logs/a.jsonl", votes("ana", "csv", "csv", "csv"))
    project.run()

    project.command("correct", "ana", "format", "xlsx")
    project.command("correct", "ana", "format", "pdf", "--reason", "She asked")
    project.write("logs/b.jsonl", votes("ana", *["csv"] * 5, first_day=4))
    project.run(as_of="2099-01-01")
    project.json("rebuild")

    assert project.facts("object", "basis", "status", "confidence") == [("pdf", "pinned", "active", 1.0)]
    old, pinned = project.json("history", "ana")
    assert (old["object"], old["valid_to"], pinned["valid_to"]) == ("csv", pinned["valid_from"], None)
    assert "pinned pdf: She asked" in project.json("explain", "ana", "format")["reason"]
    assert project.json("decisions")[-1]["reason"] == "She asked"

    project.command("correct", "ana", "format", "--undo")
    assert project.facts("object", "basis") == [("csv", "voted")]


def test_a_removal_ends_one_value_of_many(project):
    project.configure(predicates={"format": {"from": "format", "values": "many"}})
    project.write("logs/a.jsonl", votes("ana", *[["csv", "pdf"]] * 3))
    project.run()

    project.command("correct", "ana", "format", "PDF", "--remove")
    project.command("correct", "ana", "format", "xlsx")

    assert project.facts() == [("ana", "csv"), ("ana", "xlsx")]
    assert "nearest is `format`" in project.command("correct", "ana", "fromat", "csv", status=2).err


def test_an_export_has_everything_about_one_person_and_nothing_of_others(marked):
    printed = marked.command("export", "ben", "--format", "json").out
    held = marked.json("export", "Zzqid")

    assert "zzq" not in printed.lower()
    assert len(held["events"]) == 11
    assert held["corrections"][0]["reason"] == "zzq said so"
    assert {"I moved to zzqRome.", "I like zzqjazz"} <= {
        statement["quote"] for statement in held["statements"]
    }
    assert "Zzqid's format is zzqcsv. This was inferred from 3 of 3" in marked.command("export", "Zzqid").out
    assert "nothing of: nobody" in marked.command("export", "nobody", status=1).err


def test_retention_drops_old_text_everywhere_and_keeps_the_facts(marked, endpoint):
    facts = marked.table()
    marked.configure(retention={"message_days": 1})

    marked.run(as_of="2026-01-04")
    marked.json("rebuild")

    assert marked.table() == facts
    assert {message["time"].day for message in marked.table("messages", 2)} == {4}
    assert places_of("I live in", marked.store) == places_of("I like zzq", marked.store) == []
    assert endpoint.requests == []


def test_text_expires_although_the_model_has_not_answered(project, endpoint):
    claim = {"quote": "I like blues", "predicate": "likes", "object": "blues"}
    project.configure(
        sources={"chats": {**CHATS, "extract": "llm"}},
        predicates={},
        llm={"base_url": endpoint.url, "model": "m", "max_calls": 1},
        retention={"message_days": 1},
    )
    endpoint.answer = lambda text: endpoint.completion(claim)
    project.write("chats/a.jsonl", [chat("ana", 1, "I like blues"), chat("ben", 1, "I like blues!")])

    assert project.run("--dry-run")["warnings"] == []
    summary = project.run()

    assert ([each["code"] for each in summary["warnings"]], summary["llm_owed"]) == (["text_unread"], 0)
    assert places_of("I like blues", project.store) == []
    assert project.facts() == [("ana", "blues")]


def test_corrections_and_rollbacks_respect_each_other(project):
    project.write("logs/a.jsonl", [e for user in ("ana", "ben", "cy") for e in votes(user, *["csv"] * 3)])
    project.run()
    project.command("correct", "ana", "format", "--remove")
    project.command("correct", "ben", "format", "pdf")
    project.write("logs/bad.jsonl", votes("dee", *["junk"] * 3))
    project.run()

    project.command("rollback", 1)
    assert project.facts() == [("ben", "pdf"), ("cy", "csv")]
    project.command("correct", "cy", "format", "xls")
    assert project.facts() == [("ben", "pdf"), ("cy", "xls")]
    project.command("correct", "ben", "format", "--undo")
    assert project.facts() == [("ben", "csv"), ("cy", "xls")]
    assert [row["object"] for row in project.table("history") if not row["valid_to"]] == ["csv", "xls"]
    assert "never had a fact" in project.command("correct", "nobody", "format", "csv").err


def test_expired_text_does_not_return_when_logs_are_read_again(project):
    project.configure(sources={"chats": CHATS}, predicates={}, retention={"message_days": 1})
    project.write("chats/a.jsonl", [chat("ana", 1, "zzq is the word")])
    project.run()
    project.configure(predicates={"format": {"from": "tool.export.format"}})

    with project.pipeline() as pipeline:
        assert pipeline.ingest().files_read == 1

    assert places_of("zzq", project.store) == []


def test_export_needs_no_published_version(project):
    project.write("logs/a.jsonl", votes("ana", "csv") + ["{broken"] * 10)
    project.run(status=1)

    held = project.json("export", "ana")

    assert (held["version"], len(held["events"])) == (None, 1)


def test_a_pin_replaces_one_of_many_values_and_an_erased_pin_brings_nothing_back(project):
    project.configure(predicates={"format": {"from": "format"}, "tags": {"from": "tags", "values": "many"}})
    project.write("logs/a.jsonl", votes("ana", *["csv"] * 3, tags=["red", "blue"]))
    project.run()

    project.command(
        "correct", "ana", "tags", "green", "--replaces", "red", "--reason", "Not zzqpdf. She asked."
    )
    project.command("correct", "ana", "format", "zzqpdf")
    project.command("forget", "ana", "--predicate", "format", "--value", "zzqpdf", "--yes")
    project.run()

    assert project.facts("object") == [("blue",), ("green",)]
    assert project.json("decisions")[0]["reason"] == "She asked."
    assert places_of("zzq", project.store) == []
