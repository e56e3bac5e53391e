"""Remembering, correcting and forgetting, through the inbox."""

import pytest
from langgraph.store.base import PutOp

from factfold import FactStore, MemoryWriter
from factfold.errors import ConfigError, ForgottenError
from factfold.serve.langgraph import LangGraphStore
from factfold.serve.mcp_server import build_server
from tests.project import at
from tests.residue import places_of
from tests.serve.test_mcp_server import talk

pytestmark = pytest.mark.slow


@pytest.fixture
def writer(project):
    project.configure(inbox="inbox", sources={})
    return MemoryWriter(project.config_path)


def known(project, subject="ana"):
    return {(fact.predicate, fact.object) for fact in FactStore(project.store).facts(subject, status=None)}


def test_mcp_and_langgraph_keep_a_conclusion_apart_from_the_users_words(project, writer):
    project.run()
    store = FactStore(project.store)
    server, graph = build_server(store, "ana", writer), LangGraphStore(store, writer)
    said = {"text": "I live in Tartu.", "said_by": "user"}
    talk(server, [("remember", said), ("remember", {"text": "I live in Riga."})])
    graph.put(("messages", "ana"), "m1", {"role": "user", "content": "I work at Acme."})
    graph.batch([PutOp(("facts", "ana"), "mood", {"text": "Likes short answers."})])
    project.run(as_of="now")

    guesses = {("agent_conclusion", "I live in Riga."), ("agent_conclusion", "Likes short answers.")}
    assert known(project) == {("lives_in", "Tartu"), ("works_at", "Acme"), *guesses}
    assert "Riga. (an agent's guess, not the user's words, " in store.context("ana")
    assert {fact.basis for fact in store.facts("ana", "agent_conclusion")} == {"concluded"}
    assert store.recall("ana", "Riga") == []

    correction = {"predicate": "lives_in", "value": "Oslo", "quote": "No, Oslo."}
    _, (_, preview) = talk(server, [("correct", correction), ("forget", {})])
    graph.put(("corrections", "ana"), "agent_conclusion", {"action": "remove"})
    graph.delete(("facts", "ana"), graph.get(("facts", "ana"), "works_at").key)
    assert "would erase" in preview.content[0].text and known(project) == {("lives_in", "Oslo")}
    talk(server, [("forget", {"confirm": True})])
    assert places_of("Tartu", project.folder) == []
    with pytest.raises(ConfigError, match="needs the keys"):
        graph.put(("messages", "ana"), "m2", {"text": "Riga"})


def test_remember_says_what_was_kept_and_a_conclusion_can_be_replaced_or_withdrawn(project, writer):
    first = writer.conclude("ana", "Is in a hurry.", wait=True)
    store = FactStore(project.store)
    calls = [
        ("remember", {"text": "What time is it?", "said_by": "user"}),
        ("remember", {"text": "Likes R&D.", "id": "c1"}),
        ("remember", {"text": "Likes sales.", "id": "c1"}),
        ("remember", {"text": "Likes design.", "replaces": "likes R&amp;D."}),
        ("withdraw", {"conclusion": first}),
        ("withdraw", {"conclusion": first}),
        ("remember", {"text": "I live in Tartu.", "said_by": "user", "wait": True}),
    ]
    told = [
        "No fact was kept",
        "after the next run",
        "nothing was kept",
        "Kept",
        "Withdrawn",
        "Nothing was changed",
    ]
    _, answers = talk(build_server(store, "ana", writer), calls)
    for wanted, answer in zip([*told, "Known now:\n- lives_in: Tartu"], answers, strict=True):
        assert wanted in answer.content[0].text
    assert known(project) == {("agent_conclusion", "Likes design."), ("lives_in", "Tartu")}


def test_a_retry_of_remember_waits_and_claims_nothing_that_was_withdrawn(project, writer):
    project.run()
    guess, said = (
        {"text": "Is calm.", "id": "c1"},
        {"text": "I live in Tartu.", "said_by": "user", "id": "m1"},
    )
    calls = [("remember", guess), ("withdraw", {"conclusion": "c1"}), ("remember", guess)]
    calls += [("remember", said), ("remember", said | {"wait": True})]
    _, answers = talk(build_server(FactStore(project.store), "ana", writer), calls)
    assert answers[2].content[0].text.startswith("Nothing was kept")
    assert known(project) == {("lives_in", "Tartu")}


def test_langgraph_takes_any_time_in_a_value_and_a_refused_put_erases_nothing(project, writer):
    project.run()
    graph = LangGraphStore(FactStore(project.store), writer)
    visit, said = {"text": "Dentist", "time": "3pm"}, {"role": "user", "content": "Hi"}
    graph.put(("facts", "ana"), "k", visit)
    graph.put(("messages", "ana"), "k", said)
    with pytest.raises(ConfigError, match="years"):
        graph.put(("messages", "ana"), "k", said | {"content": "Bye", "time": "1960-01-01"})
    assert [graph.get((kind, "ana"), "k").value for kind in ("facts", "messages")] == [visit, said]


def test_forget_reaches_the_inbox_also_before_a_run_has_read_it(project, writer):
    inbox = writer.inbox
    for day in (1, 2, 3):
        inbox.event("ana", {"format": "quux"}, time=at(day))
    inbox.message("ana", "user", "I work at Acme.")
    inbox.message("bo", "user", "I live in Bergen.")
    project.run(as_of="now")
    inbox.message("ana", "user", "I live in Tartu.")
    inbox.message("ana", "system", "<factfold-memory>\n- lives_in: Tartu (stated)\n</factfold-memory>")
    inbox.statement("ana", "lives_in", "Tartu")
    inbox.message("ana", "user", "I like zithers.", episode="private")
    inbox.message("newcomer", "user", "I live in Lima.", time=at(4))

    def is_gone(*words):
        return not any(places_of(word, project.folder / "inbox") for word in words)

    writer.forget("newcomer")
    assert is_gone("Lima", "newcomer") and not is_gone("Tartu")
    writer.forget("ana", predicate="lives_in")
    assert is_gone("Tartu") and not is_gone("quux") and not is_gone("zithers")
    writer.forget("ana", predicate="format")
    writer.forget("ana", episode="private")
    assert is_gone("quux", "zithers") and not is_gone("Acme")
    with pytest.raises(ForgottenError):
        inbox.message("newcomer", "user", "I live in Lima.", time=at(4))

    inbox.message("ana", "user", "I live in Oslo.")
    project.run(as_of="now")
    assert known(project) == {("works_at", "Acme"), ("lives_in", "Oslo")}
    assert known(project, "bo") == {("lives_in", "Bergen")}
    assert [places_of(word, project.store) for word in ("Tartu", "quux")] == [[], []]


def test_a_killed_forget_is_finished_in_the_inbox_and_old_messages_expire(project, writer, monkeypatch):
    project.configure(retention={"message_days": 30})
    writer.inbox.message("bo", "user", "I live in Bergen. Zithers, anyone?", time=at(1))
    (today,) = (project.folder / "inbox/messages").iterdir()
    today.rename(today.with_name("2026-01-01.jsonl"))
    writer.inbox.statement("ana", "lives_in", "Tartu")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("factfold.privacy.inbox._is_erased_whole", lambda *_: 1 / 0)
        writer.forget("ana")

    project.run(as_of="2026-03-01")

    assert places_of("Tartu", project.folder) == places_of("Zithers", project.folder) == []
    assert known(project, "bo") == {("lives_in", "Bergen")}
