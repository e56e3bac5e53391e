import sys

import pytest

from factfold import FactStore
from factfold.errors import MissingExtraError
from tests.reader.publishing import fact, publish


@pytest.fixture
def store(tmp_path):
    facts = [
        fact("alice", "has_pet", "a cat named MOCHI"),
        fact("alice", "age", "three", entity="Mochi"),
        fact("alice", "colour", "red", entity="Moch"),
        fact("alice", "reports_to", "bob"),
        fact("alice", "mentor", "carol", status="stale"),
        fact("alice", "symbol", "*"),
        fact("bob", "has_pet", "Mochi"),
        fact("bob", "age", "nine", entity="Mochi"),
        fact("bob", "manages", "alice"),
        fact("carol", "city", "Oslo"),
        fact("dan", "city", "oslo"),
        fact("*", "city", "Rome", basis="cohort"),
    ]
    return FactStore(publish(tmp_path, facts))


def test_each_hop_adds_the_facts_of_what_the_last_one_named(store):
    one, two, three, many = ([each.object for each in store.neighbors("alice", n)] for n in (1, 2, 3, 10**9))
    assert one == ["a cat named MOCHI", "bob", "*"]
    assert two == [*one, "three", "Mochi", "alice"]
    assert three == many == [*two, "nine"]
    assert "Oslo" in [each.object for each in store.neighbors("alice", status=None)]
    assert store.neighbors("*") == store.neighbors("nobody") == []


def test_values_are_shared_and_entities_are_not(store):
    graph = store.to_networkx()
    assert set(graph.predecessors("value:oslo")) == {"subject:carol", "subject:dan"}
    assert [*graph.predecessors("entity:alice:mochi")] == ["subject:alice"]
    assert [*graph.successors("entity:bob:mochi")] == ["value:nine"]
    assert graph.has_edge("subject:alice", "subject:bob")
    assert "value:rome" not in graph


def test_a_missing_extra_is_named(store, monkeypatch):
    monkeypatch.setitem(sys.modules, "networkx", None)
    with pytest.raises(MissingExtraError, match="`graph` extra"):
        store.to_networkx()
