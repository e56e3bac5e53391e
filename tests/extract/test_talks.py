"""Short conversations, with what memory must and must not hold after them. Their results are model-labelled."""

import random

import pytest

from factfold import FactStore
from factfold.analysis.explain.explanation import explain
from factfold.store.table import VersionedTable
from tests.extract.talking import faults, records_of, store_after, talks_in

TALKS = talks_in("talks.jsonl", "more_talks.jsonl", "everyday_talks.jsonl")


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return store_after(tmp_path_factory.mktemp("talks"), records_of(TALKS))


def test_every_talk(store):
    wrong = {
        name: (talk["says"], found) for name, talk in TALKS.items() if (found := faults(store, name, talk))
    }
    assert wrong == {}


@pytest.mark.slow
def test_the_order_of_arrival_changes_nothing(store, tmp_path):
    records = records_of(TALKS)
    random.Random(1).shuffle(records)
    shuffled = store_after(tmp_path, records[::2], records[1::2])

    for name in ("facts", "history", "messages"):
        first, second = (
            VersionedTable(each).read(VersionedTable(each).latest(), name) for each in (store, shuffled)
        )
        columns = [column for column in first.column_names if column != "version"]
        assert first.select(columns).equals(second.select(columns)), name


def test_what_was_asked_to_be_forgotten_is_not_in_the_history(store):
    assert [each.object for each in FactStore(store, "talks-2").history("ana")] == [
        "Lyon",
        "I moved to Lyon.",
    ]


def test_other_people_and_systems_are_in_the_graph(store):
    def edges(said):
        (tenant,) = (name for name, talk in TALKS.items() if talk["says"] == [said])
        graph = FactStore(store, tenant).to_networkx()
        return {(a, data["predicate"], b) for a, b, data in graph.edges(data=True)}

    assert edges("My daughter is allergic to peanuts.") == {
        ("subject:ana", "has_family", "entity:ana:daughter"),
        ("entity:ana:daughter", "allergic_to", "value:peanuts"),
    }
    assert edges("Our invoicing service depends on the ledger database.") == {
        ("subject:ana", "works_with", "entity:ana:invoicing%20service"),
        ("entity:ana:invoicing%20service", "depends_on", "value:ledger%20database"),
    }
    assert ("subject:ana", "has_contact_named", "entity:ana:carol") in edges("Carol is my manager.")


@pytest.mark.slow
def test_explain_gives_the_reason_for_an_ending_and_for_an_exclusion(store):
    ended = explain(str(store), "talks-8", "ana", "lives_in", None)
    assert "Bern was retracted on 2026-03-03. The reason: the user said so." in ended["reason"]
    assert [row["reason"] for row in ended["statements"]] == ["said", None]

    # "I live in Bath.", "I moved to Hull.", "Forget that I moved to Hull."
    excluded = explain(str(store), "more_talks-13", "ana", "lives_in", None)
    assert [(row["object"], row["reason"]) for row in excluded["statements"]] == [
        ("Bath", "replaced"),
        ("Bath", None),
    ]
    assert [(row["reason"], row["episodes"]) for row in excluded["exclusions"]] == [("request", 1)]
    assert "Hull" not in str(excluded)
