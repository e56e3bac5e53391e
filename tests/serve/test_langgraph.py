import asyncio
from datetime import UTC, datetime
from typing import TypedDict

import pytest
from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime
from langgraph.store.base import GetOp, ListNamespacesOp, MatchCondition, PutOp, SearchOp
from langgraph.store.memory import InMemoryStore

from factfold import FactStore, MemoryWriter
from factfold.errors import ConfigError
from factfold.serve.langgraph import LangGraphStore
from factfold.serve.langgraph.filters import passes
from tests.reader.publishing import conversation, fact, publish

ANA = "ana.b@example.com"
FACTS = ("facts", ANA)


class State(TypedDict, total=False):
    user: str
    known: list


@pytest.fixture
def store(tmp_path):
    facts = [
        fact(ANA, "export_format", "csv"),
        fact(ANA, "city", "Oslo", basis="stated", confidence=0.9),
        fact("bob", "export_format", "pdf"),
    ]
    return LangGraphStore(FactStore(publish(tmp_path, facts, messages=conversation(ANA, "e", "a CORS bug"))))


def look_up(state: State, runtime: Runtime):
    (found,) = runtime.store.search(("facts", state["user"]), query="export this")
    (hit,) = runtime.store.search(("messages", state["user"]), query="bug")
    city = runtime.store.get(("facts", state["user"]), "city")
    return {"known": [found.value["object"], hit.value["text"], city.value["object"]]}


async def look_up_async(state: State, runtime: Runtime):
    (found,) = await runtime.store.asearch(("facts", state["user"]), query="export this")
    (hit,) = await runtime.store.asearch(("messages", state["user"]), query="bug")
    city = await runtime.store.aget(("facts", state["user"]), "city")
    return {"known": [found.value["object"], hit.value["text"], city.value["object"]]}


@pytest.mark.parametrize("node", [look_up, look_up_async])
def test_a_graph_reads_memory_under_an_email_address(store, node):
    graph = StateGraph(State).add_node("look", node).add_edge(START, "look").compile(store=store)
    result = graph.invoke({"user": ANA}) if node is look_up else asyncio.run(graph.ainvoke({"user": ANA}))
    assert result["known"] == ["csv", "a CORS bug", "Oslo"]


def test_search_filters_and_pages(store):
    def objects(**arguments):
        return [item.value["object"] for item in store.search(FACTS, **arguments)]

    assert objects() == ["Oslo", "csv"]
    assert objects(limit=1, offset=1) == objects(filter={"basis": {"$ne": "stated"}}) == ["csv"]
    assert objects(filter={"confidence": {"$gte": 0.9}}) == objects(filter={"predicate": "city"}) == ["Oslo"]
    with pytest.raises(ConfigError, match="no filter"):
        objects(filter={"basis": {"$in": []}})


@pytest.mark.parametrize(
    ("test", "operand", "passing"),
    [
        ("$lte", "2026-03-01", True),
        ("$gte", "2026-03-01", True),
        ("$eq", "2026-03-01", True),
        ("$gt", "2026-03-01", False),
        ("$lt", "2026-03-01", False),
        ("$eq", "2026-03-01T10:00:00Z", True),
        ("$gt", "2026-03-01T11:00:00+02:00", True),
        ("$lt", datetime(2026, 3, 1, 11, tzinfo=UTC), True),
    ],
)
def test_a_filter_compares_times_as_times(test, operand, passing):
    assert passes({"at": {"time": "2026-03-01T10:00:00+00:00"}}, {"at": {"time": {test: operand}}}) == passing


@pytest.mark.slow
def test_what_is_put_is_got_replaced_and_deleted_as_in_langgraphs_own_store(project):
    project.configure(inbox="inbox", sources={})
    writer = MemoryWriter(project.config_path)
    writer.inbox.statement(ANA, "likes", "jazz", wait=True)
    facts = FactStore(project.store)
    ours, theirs = LangGraphStore(facts, writer), InMemoryStore()
    steps = [
        ("mood", {"text": "Is calm."}),
        ("twin", {"text": "Is calm."}),
        ("likes", {"food": {"kind": "soup"}, "n": 3}),
        ("mood", {"text": "Is busy.", "episode": "s1"}),
        ("plan", {"text": "Will travel."}),
        ("plan", {"text": "Will stay."}),
        ("plan", {"text": "Will travel."}),
        ("likes", None),
        ("likes", None),
        ("never", None),
        ("diet", {"text": " Vegan. "}),
    ]
    for key, value in steps:
        ours.batch([PutOp(FACTS, key, value)])
        theirs.batch([PutOp(("facts", "ana"), key, value)])
        wanted = {item.key: item.value for item in theirs.search(("facts", "ana"))}
        assert {item.key: item.value for item in ours.search(FACTS) if "fact_id" not in item.value} == wanted
        assert getattr(ours.get(FACTS, key), "value", None) == value
    project.run(as_of="now")

    kept = {"jazz", "Is calm.", "Is busy.", "Will travel.", '{"text": " Vegan. "}'}
    assert {fact.object for fact in facts.facts(ANA)} == kept
    assert [item.key for item in ours.search(FACTS, query="travel")] == ["plan"]
    assert LangGraphStore(facts).get(FACTS, "twin").value == {"text": "Is calm."}
    with pytest.raises(NotImplementedError):
        ours.put(FACTS, "k", {"text": "x"}, ttl=5)

    messages = ("messages", ANA)
    for text in ("I live in Oslo.", "I live in Turin."):
        ours.put(messages, "m", {"role": "user", "content": text})
        assert ours.get(messages, "m").value == {"role": "user", "content": text}
    project.run(as_of="now")
    assert [item.value["text"] for item in ours.search(messages)] == ["I live in Turin."]


def test_batches_and_listings(store):
    first = store.search(FACTS)[0]
    listing = ListNamespacesOp((MatchCondition("suffix", (ANA,)),))
    operations = [GetOp(FACTS, first.key), GetOp(FACTS, "nothing"), SearchOp(FACTS, limit=1), listing]
    assert asyncio.run(store.abatch(operations)) == [first, None, [first], [FACTS, ("messages", ANA)]]
    assert store.list_namespaces(prefix=("facts", "*")) == [FACTS, ("facts", "bob")]
    assert store.list_namespaces(max_depth=1) == [("facts",), ("messages",)]


def test_a_prefix_searches_everyone(store):
    def found(prefix, **arguments):
        return [(item.namespace[1], item.value.get("object")) for item in store.search(prefix, **arguments)]

    assert found(("facts",)) == found(()) == [(ANA, "Oslo"), (ANA, "csv"), ("bob", "pdf")]
    assert found(("facts",), query="pdf") == [("bob", "pdf")]
    assert found(("facts",), filter={"predicate": "export_format"}, offset=1) == [("bob", "pdf")]
    assert found(("messages",), query="bug") == [(ANA, None)]


def test_writes_and_unknown_namespaces_are_refused(store):
    for write in (
        lambda: store.put(FACTS, "k", {}),
        lambda: store.delete(FACTS, "k"),
        lambda: store.batch([PutOp(FACTS, "k", {})]),
        lambda: asyncio.run(store.aput(FACTS, "k", {})),
    ):
        with pytest.raises(ConfigError, match="read-only"):
            write()
    with pytest.raises(ConfigError, match="A namespace is"):
        store.search(("memories",), query="export")
