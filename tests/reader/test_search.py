import pytest

from factfold import FactStore
from factfold.store.manifest import PredicateInfo
from tests.reader.publishing import fact, publish


@pytest.fixture
def store(tmp_path):
    facts = [
        fact("alice", "export_format", "csv"),
        fact("alice", "employer", "Acme"),
        fact("alice", "diet", "vegetarian"),
        fact("alice", "has_pet", "a cat named Mochi"),
        fact("alice", "age", "3", entity="Mochi"),
        fact("alice", "age", "41"),
        fact("alice", "chart_format", "bar", status="stale"),
    ]
    predicates = {"employer": PredicateInfo(sentence="{subject} works at {object}")}
    return FactStore(publish(tmp_path, facts, predicates=predicates))


def found(store, query, **arguments):
    return [each.object for each in store.search("alice", query, **arguments)]


def test_words_match_predicates_values_and_sentences(store):
    assert found(store, "exporting") == found(store, "CSV") == ["csv"]
    assert found(store, "where does she work?") == ["Acme"]
    assert found(store, "zebra") == found(store, " ") == []


def test_search_takes_the_usual_filters(store):
    assert found(store, "format") == ["csv"]
    assert found(store, "chart format", status=None) == ["bar", "csv"]


def test_naming_an_entity_lifts_its_facts(store):
    assert found(store, "what age is mochi?") == ["3", "a cat named Mochi", "41"]


def test_words_alone_is_said_once_unless_it_was_asked_for(store, caplog, monkeypatch):
    found(store, "csv")
    assert caplog.records == []

    monkeypatch.delenv("FACTFOLD_EMBEDDINGS")
    monkeypatch.setattr("factfold.text.embedding._is_installed", lambda: False)
    found(store, "csv")
    found(store, "Acme")
    (record,) = caplog.records
    assert record.message.startswith("Matching by words alone. Matching by meaning")


def test_meaning_finds_what_words_miss_and_facts_are_embedded_once(store, embedded):
    assert found(store, "how to send files", limit=1) == ["csv"]
    assert found(store, "book a restaurant for dinner", limit=1) == ["vegetarian"]
    assert len(embedded) == len(set(embedded))
