import shutil

import pytest

from factfold import FactfoldError, FactStore, MemoryWriter
from tests.killing import run_killed
from tests.project import CHATS, EVENTS, KEY, chat, votes

NEW_KEY = KEY[::-1]
READ = ("subject", "predicate", "object", "evidence_count")


def fill(project):
    project.configure(
        as_of="2026-01-31",
        inbox="inbox",
        sources={"app": EVENTS, "chats": CHATS},
        predicates={"format": {"from": "format", "sensitive": True}, "allergic_to": {"sensitive": True}},
    )
    project.write("logs/a.jsonl", votes("ana", *["csv"] * 3))
    project.write("chats/a.jsonl", [chat("ana", 1, "I am allergic to latex and sesame.", "Noted.")])
    MemoryWriter(project.config_path).inbox.message(
        "ben", "user", "I am allergic to kiwi.", time="2026-01-02"
    )
    project.run()
    project.command("correct", "ben", "format", "pdf")
    project.command("forget", "ana", "--predicate", "allergic_to", "--value", "sesame", "--yes")


@pytest.mark.slow
def test_a_store_takes_a_new_key_although_the_command_is_killed(project, monkeypatch):
    monkeypatch.setenv("FACTFOLD_KEY", KEY)
    fill(project)
    facts, old_ids = project.facts(*READ), {row["fact_id"] for row in project.table()}
    assert "FACTFOLD_NEW_KEY" in project.command("rekey", "--yes", status=2).err
    monkeypatch.setenv("FACTFOLD_NEW_KEY", NEW_KEY)

    run_killed(project, "factfold.store.rewriting:_copy_events", "rekey", "--yes")
    run_killed(project, "factfold.store.table.VersionedTable:commit", "rekey", "--yes")
    project.command("rekey", "--yes")

    with pytest.raises(FactfoldError, match="not the key"):
        FactStore(project.store, version=1).facts("ana")
    monkeypatch.setenv("FACTFOLD_KEY", NEW_KEY)
    assert project.facts(*READ) == facts
    assert old_ids.isdisjoint(row["fact_id"] for row in project.table("facts", 1))
    assert project.json("verify")["ok"]
    # A message that is read again is known again, and a new warehouse gives the very same table.
    project.write("chats/copy.jsonl", (project.folder / "chats/a.jsonl").read_text() + "\n")
    project.run()
    assert project.table("changes") == []
    assert [event["text"] for event in project.json("export", "ana")["events"] if event["text"]] == ["Noted."]
    rekeyed = project.table()
    shutil.rmtree(project.store / "warehouse")
    project.run()
    assert project.table() == rekeyed
