import json

import duckdb
import pytest

from factfold import FactStore, MemoryWriter
from factfold.errors import ConfigError, ForgottenError
from factfold.store.decisions import Decisions
from factfold.store.erasures import Erasure
from factfold.store.sealing import KEY_VARIABLE
from factfold.store.store import Store
from tests.residue import places_of

CARD = "4111 1111 1111 1111"
RULES = {"format": {"from": "tool.export.format"}, "shop": {"from": "shop", "where": {"paid": {"gt": 5}}}}


@pytest.fixture
def inbox(project):
    project.configure(inbox="inbox", sources={}, predicates=RULES)
    return MemoryWriter(project.config_path).inbox


def call(**arguments):
    function = {"name": "export", "arguments": json.dumps(arguments)}
    return {"role": "assistant", "tool_calls": [{"id": "c1", "type": "function", "function": function}]}


def test_secrets_are_masked_wherever_they_stand(project, inbox):
    result = {"type": "tool_result", "tool_use_id": "c1", "content": f"Charged {CARD}"}
    said = {"role": "user", "content": "My password is hunter2Zx9."}
    inbox.messages(
        "ana", [said, call(password="hunter2Zx9", format="csv"), {"role": "user", "content": [result]}]
    )
    inbox.event("ana", {"payment": {"card": CARD, "kind": "visa"}})
    inbox.statement("ana", "pays_with", f"card {CARD}")

    assert places_of("hunter2Zx9", project.folder) == places_of(CARD, project.folder) == []
    arguments = inbox.records("messages")[1]["tool_calls"][0]["function"]["arguments"]
    assert json.loads(arguments) == {"password": None, "format": "csv"}
    assert inbox.records("events")[0]["payment"] == {"card": None, "kind": "visa"}


def test_a_calls_id_that_looks_like_a_card_still_finds_its_result(inbox):
    asking = {
        "role": "assistant",
        "tool_calls": [{"id": CARD, "function": {"name": "pay", "arguments": "{}"}}],
    }
    inbox.messages("ana", [asking])
    assert inbox.records("messages")[0]["tool_calls"][0]["id"] == CARD


@pytest.mark.slow
def test_a_store_with_a_key_has_a_sealed_inbox_that_its_runs_read(project, monkeypatch):
    project.configure(inbox="inbox", sources={}, predicates={"allergic_to": {"sensitive": True}})
    inbox = MemoryWriter(project.config_path).inbox
    monkeypatch.setenv(KEY_VARIABLE, "k" * 32)
    inbox.message("ana", "user", "I live in Tartu.")
    inbox.statement("ana", "allergic_to", "sesame", wait=True)

    assert {fact.object for fact in FactStore(project.store).facts("ana")} == {"Tartu", "sesame"}
    assert places_of("sesame", project.folder) == places_of("Tartu", project.folder / "inbox") == []
    for key in ("", "x" * 32):
        monkeypatch.setenv(KEY_VARIABLE, key)
        with pytest.raises(ConfigError, match=KEY_VARIABLE):
            inbox.statement("ana", "allergic_to", "latex")


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda inbox: inbox.statement("a", "pays_with", CARD), "masked"),
        (lambda inbox: inbox.statement("a", "age", "#N/A"), "missing value"),
        (lambda inbox: inbox.event("a", {"shop": "x", "paid": "1,250"}), "two readings"),
        (lambda inbox: inbox.statement("a", "p" * 1025, "x"), "1,024"),
        (lambda inbox: inbox.statement("a", "p", "x", entity="e" * 70_000), "64 KiB"),
        (lambda inbox: inbox.messages("a", [call(format="csv"), call(format=["x" * 40_000] * 2)]), "64 KiB"),
        (lambda inbox: inbox.message("a", "system", f"<factfold-memory>\n- p: {'x' * 70_000}\n"), "64 KiB"),
    ],
)
def test_what_the_pipeline_would_reject_is_refused_whole(project, inbox, write, message):
    with pytest.raises(ConfigError, match=message):
        write(inbox)
    assert not [*(project.folder / "inbox").rglob("*.jsonl")]


def test_an_opt_out_costs_a_write_no_query_and_no_reading_of_the_decisions(project, inbox, monkeypatch):
    inbox.event("ana", {})
    store, decisions = Store(project.store), Decisions()
    store.create()
    key = decisions.subject_keys("default", ["ana"])["ana"]
    decisions.erasures.append(Erasure(subject_key=key, cutoff=None))
    decisions.save(store)
    monkeypatch.delattr(duckdb, "connect")
    inbox.event("bo", {})
    monkeypatch.delattr(Decisions, "load")
    with pytest.raises(ForgottenError, match="opted out"):
        inbox.event("ana", {})
