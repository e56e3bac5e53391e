"""No call gives away another tenant's data, another subject's messages, or a sealed value."""

import pytest

from factfold import FactStore
from factfold.errors import ConfigError
from factfold.store.manifest import PredicateInfo
from factfold.store.sealing import KEY_VARIABLE, Sealer
from tests.reader.publishing import conversation, fact, publish

KEY = "k" * 32
CALLS = {
    "get": lambda store: store.get("ana", "note", fallback=True),
    "facts": lambda store: store.facts("ana", status=None),
    "history": lambda store: store.history("ana"),
    "neighbors": lambda store: store.neighbors("ana", hops=5),
    "search": lambda store: store.search("ana", "note", limit=99),
    "context": lambda store: store.context("ana", "note"),
    "to_arrow": lambda store: store.to_arrow().to_pylist(),
    "to_polars": lambda store: store.to_polars().rows(),
    "to_networkx": lambda store: [*store.to_networkx().edges(data=True)],
    "recall": lambda store: store.recall("ana", "note", limit=99),
    "messages": lambda store: store.messages("ana"),
    "ids": lambda store: store.ids("ana"),
    "subjects": lambda store: store.subjects(),
    "subjects_with": lambda store: store.subjects_with("kind", "person"),
}
VALUE_CALLS = [
    name for name in CALLS if name not in ("recall", "messages", "ids", "subjects", "subjects_with")
]


def test_every_public_call_is_covered():
    assert {name for name in vars(FactStore) if not name.startswith("_")} == {*CALLS, "version"}


@pytest.mark.parametrize("group_rows", [1, 100])
@pytest.mark.parametrize("call", CALLS)
def test_a_reader_sees_one_tenant_and_recalls_one_subject(tmp_path, call, group_rows):
    facts, messages, links = [], [], []
    for tenant, marker in [("acm", "FOREIGN"), ("acme", "OWN"), ("acme2", "FOREIGN")]:
        facts += [
            fact("ana", "note", marker, tenant=tenant),
            fact("ana", "knows", "bob", tenant=tenant),
            fact("bob", "note", marker, tenant=tenant),
            fact("*", "note", marker, tenant=tenant, basis="cohort"),
            fact(marker, "kind", "person", tenant=tenant),
        ]
        links.append({"tenant": tenant, "alias": marker, "subject": "ana"})
        messages += conversation("ana", "shared", f"note {marker}", tenant=tenant)
        for other in ("an", "ana2", "Ana"):
            messages += conversation(other, "shared", "another note FOREIGN", tenant=tenant)
    publish(tmp_path, facts, messages=messages, more={"identities": links}, group_rows=group_rows)
    answer = repr(CALLS[call](FactStore(tmp_path, "acme")))
    assert "OWN" in answer
    assert "FOREIGN" not in answer


@pytest.fixture
def sealed(tmp_path):
    sealer = Sealer(KEY)
    facts = [fact("ana", "note", sealer.seal("asthma", "default", "ana")), fact("ana", "likes", "tea")]
    return publish(tmp_path, facts, predicates={"note": PredicateInfo(sensitive=True)}, key_id=sealer.key_id)


@pytest.mark.parametrize("call", VALUE_CALLS)
def test_sensitive_facts_appear_with_the_key_and_not_at_all_without(sealed, monkeypatch, call):
    assert "note" not in repr(CALLS[call](FactStore(sealed)))
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    answer = repr(CALLS[call](FactStore(sealed)))
    assert "asthma" in answer
    assert "sealed:" not in answer


def test_a_reverse_look_up_of_a_sensitive_value_needs_the_key(sealed, monkeypatch):
    assert FactStore(sealed).subjects_with("note", "asthma") == []
    assert FactStore(sealed).subjects_with("likes", "tea") == ["ana"]
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    assert FactStore(sealed).subjects_with("note", "Asthma") == ["ana"]
    assert FactStore(sealed).subjects_with("likes", "tea") == ["ana"]


def test_a_wrong_key_is_an_error(sealed, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "w" * 32)
    with pytest.raises(ConfigError, match="not the key of version 1"):
        FactStore(sealed)


def test_a_sensitive_value_is_never_embedded(sealed, embedded, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    assert len(FactStore(sealed).search("ana", "health")) == 2
    assert sorted(embedded) == ["health", "likes: tea", "note"]
