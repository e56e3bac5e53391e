"""Requests to forget that users make in chat."""

import json
import shutil
from datetime import UTC, datetime, timedelta

import duckdb
import pytest

from factfold import FactStore
from tests.project import CHATS, EVENTS, chat, votes
from tests.residue import places_of

pytestmark = pytest.mark.slow


def ask(project):
    """Each user says something, and asks to have it forgotten in a run that is held."""
    project.configure(
        as_of="2026-01-31",
        sources={"app": EVENTS, "chats": CHATS},
        sinks={"copy": {"type": "duckdb", "path": "copy.duckdb"}},
    )
    said = {"ana": "I have asthma.", "ben": "I have eczema.", "cy": "I have vertigo."}
    project.write("chats/a.jsonl", [chat(user, 1, f"{text} I live in Oslo.") for user, text in said.items()])
    project.write("logs/a.jsonl", votes("dee", *["csv"] * 3, *["xlsx"] * 9))
    project.run()
    reader = FactStore(project.store, version=1)
    assert reader.get("ana", "has_condition")
    project.command("hold")
    asked = [chat(user, 2, f"Forget that {text}", "Done.") for user, text in said.items()]
    project.write("chats/b.jsonl", [*asked, chat("dee", 20, "Forget that I use xlsx.")])
    assert project.run()["published"] is False
    assert reader.get("ana", "has_condition") is None


@pytest.fixture
def asked(built_once):
    return built_once(ask)


def age(project, days):
    path = project.store / "decisions" / "decisions.json"
    decisions = json.loads(path.read_text())
    for request in decisions["requests"]:
        request["honoured_at"] = (datetime.now(UTC) - timedelta(days=days)).isoformat()
    path.write_text(json.dumps(decisions))


def conditions(project):
    return [(row["subject"], row["object"]) for row in project.table() if row["predicate"] != "lives_in"]


def test_a_request_empties_versions_and_sinks_at_once_and_can_be_dismissed(asked):
    assert places_of("asthma", asked.store / "tables") == places_of("xlsx", asked.store / "tables") == []
    with duckdb.connect(asked.folder / "copy.duckdb", read_only=True) as sink:
        assert sink.execute("select distinct object from facts").fetchall() == [("Oslo",)]
    assert places_of("asthma", asked.store / "decisions") == []
    (request,) = asked.json("requests", "ben")
    assert (request["status"], request["quote"]) == ("honoured", "Forget that I have eczema.")
    assert request["facts"] == [{"entity": None, "predicate": "has_condition", "object": "eczema"}]

    asked.command("resume")
    asked.command("requests", "--dismiss", request["id"])

    assert conditions(asked) == [("ben", "eczema")]
    assert asked.json("decisions", "ben")[-1]["action"] == "dismiss request"
    assert [row["subject"] for row in asked.json("audit")["findings"]] == ["ana", "cy", "dee"]


def test_a_request_is_erased_after_thirty_days_and_outlasts_its_own_words(asked):
    asked.command("resume")
    age(asked, 29)
    asked.command("forget", "cy", "--episode", "s2", "--yes")
    assert conditions(asked) == []
    assert places_of("asthma", asked.store / "warehouse")

    age(asked, 30)
    asked.run()
    assert [places_of(word, asked.store) for word in ("asthma", "vertigo", "xlsx")] == [[]] * 3
    listed = asked.json("requests")
    assert {(row["status"], row["quote"]) for row in listed} == {("erased", None)}

    # It stands until the user lifts it, also in a new warehouse.
    later = [chat("ana", 5, "I have asthma."), chat("ben", 5, "Remember that I have eczema.")]
    asked.write("chats/c.jsonl", later)
    shutil.rmtree(asked.store / "warehouse")
    asked.run()
    assert conditions(asked) == [("ben", "eczema")]
    assert [row["subject"] for row in asked.table() if row["object"] == "Oslo"] == ["ana", "ben", "cy"]
    assert places_of("asthma", asked.store) == []
