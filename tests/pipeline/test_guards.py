import gzip
import os
import shutil

import pytest

from factfold import forget
from factfold.common.invisible import spelled_out, visible
from factfold.errors import ConfigError, StoreError
from factfold.store.decisions import Decisions
from factfold.store.store import Store
from tests.project import CHATS, EVENTS, STATEMENTS, at, said, votes
from tests.residue import places_of

CARD = "4111 1111 1111 1111"


@pytest.mark.slow
def test_one_predicate_that_loses_its_facts_blocks(project):
    predicates = {name: {"from": "format"} for name in ("format", "second", "third")}
    project.configure(predicates=predicates)
    project.write("logs/a", [vote for user in range(100) for vote in votes(user, "csv", "csv", "csv")])
    project.run()
    project.configure(predicates=predicates | {"third": {"from": "format", "min_episodes": 4}})

    assert "100 of the 100 facts of `third`" in project.run(status=1)["blocked"][0]


@pytest.mark.slow
def test_decisions_that_are_missing_older_or_foreign_are_refused_until_adopted(project):
    project.write("logs/a", votes("ana", "csv"))
    project.run()
    store = Store(project.store)
    file = Decisions.path_in(store)
    older = file.read_text()
    project.command("opt-out", "ana", "--yes")

    for text, fault in ((older, "is older"), ("{}", "is another store's")):
        file.write_text(text)
        with pytest.raises(StoreError, match=fault):
            Decisions.load(store)
    shutil.rmtree(file.parent)
    assert "is missing" in project.command("run", status=1).err
    project.command("adopt", status=1)
    project.command("adopt", "--yes")
    assert Decisions.load(store).erasures == []


def test_what_cannot_be_a_store_or_a_person_is_refused(project):
    assert "publish_to" in project.command("hold", "--store", "s3://bucket/memory", status=2).err
    assert "is no person" in project.command("export", "*", status=2).err
    assert "not in UTF-8" in project.command("facts", os.fsdecode(b"caf\xe9"), status=2).err
    project.configure(store="s3://bucket/memory")
    assert "publish_to" in project.command("run", status=2).err
    assert [file.name for file in project.folder.iterdir()] == ["factfold.yaml"]


def test_a_scratch_store_does_not_write_over_the_sinks(project, tmp_path):
    project.configure(sinks={"copy": {"type": "duckdb", "path": "copy.duckdb"}})
    project.write("logs/a", votes("ana", "csv"))
    project.run()
    assert "to the sink `copy`" in project.command("run", "--store", tmp_path / "scratch", status=2).err
    with pytest.raises(ConfigError, match="another store must not"):
        forget("ana", config=project.config_path, store=tmp_path / "scratch")

    (project.store / "published-to.txt").write_text("s3:")
    assert "is damaged. Delete it" in project.command("run", status=1).err


@pytest.mark.slow
def test_a_hold_keeps_a_rollback_and_an_undone_pin_gives_the_voted_fact_back(project):
    project.write("logs/a", votes("ana", "csv", "csv", "csv"))
    project.run(as_of="2026-01-05")
    project.command("correct", "ana", "format", "pdf")
    project.write("logs/b", votes("ana", *["bad"] * 12, first_day=6))
    project.run()
    project.command("rollback", 2)

    project.write("logs/c", votes("ben", "csv", "csv", "csv"))
    held = project.run()
    assert (held["published"], held["events_new"], held["warnings"][0]["code"]) == (False, 3, "held")
    with project.pipeline() as as_dagster_does:
        assert as_dagster_does.publish() is None
    project.command("correct", "ana", "format", "--undo")
    assert project.facts("subject", "object", "basis") == [("ana", "csv", "voted")]
    assert [(row["object"], row["valid_to"]) for row in project.table("history")] == [("csv", None)]

    project.command("resume")
    project.run()
    assert project.facts() == [("ana", "bad"), ("ben", "csv")]


@pytest.mark.slow
def test_a_rewritten_file_replaces_its_rows_and_a_dropped_one_stays_out_when_compressed(project):
    project.configure(sources={"app": EVENTS | {"rewrites": "replace"}})
    bad = project.write("logs/bad.log", votes("ben", "bad", "bad", "bad"))
    project.write(os.fsdecode(b"logs/caf\xe9"), [*votes("cy", "csv", "csv", "csv"), "{broken"])
    for value in ("pdf", "csv", "pdf"):
        project.write("logs/a", votes("ana", value, value, value))
        project.run()
        assert project.facts("subject", "object", "total_count")[0] == ("ana", value, 3)

    project.command("drop", "--source", "app", "--file", bad)
    bad.with_suffix(".log.1.gz").write_bytes(gzip.compress(bad.read_bytes()))
    bad.unlink()
    project.run()
    assert project.facts() == [("ana", "pdf"), ("cy", "csv")]
    assert project.json("rejects")[0]["file"].endswith(r"caf\xe9")


@pytest.mark.slow
def test_a_forgotten_id_stays_out_of_paths_reasons_and_a_restored_backup(project, tmp_path):
    misdated = {"user": "canaryx", "time": "2999-01-01", "format": "csv"}
    project.write("logs/canaryx.jsonl", [*votes("canaryx", "csv", "csv", "csv"), misdated, "{broken"])
    project.write("logs/day-12.jsonl", [*votes("ben", "csv", "csv", "csv"), *votes("12", "csv"), "{broken"])
    project.write("logs/user-12.jsonl", [*votes("12", "csv"), "{broken"])
    project.run()
    shutil.copytree(project.store, tmp_path / "backup")
    receipt = project.json("forget", "canaryx", "12", "--yes")
    assert receipt["cutoff"] < "2999"

    shutil.copytree(project.store / "decisions", tmp_path / "backup/decisions", dirs_exist_ok=True)
    shutil.rmtree(project.store)
    (tmp_path / "backup").rename(project.store)
    project.command("rollback", 1, status=1)
    (project.folder / "logs").rename(project.folder / "moved")
    project.configure(sources={"app": EVENTS | {"path": "moved/*", "timezone": "Asia/Tokyo"}})
    project.write("moved/canaryx.gz", "\x1f\x8b")
    project.write("moved/z", [{"user": "ben", "time": "canaryx"}])
    project.run()

    assert places_of("canaryx", project.store) == []
    names = {reject["file"].rpartition("/")[2] for reject in project.json("rejects")}
    assert {"[erased].jsonl", "day-12.jsonl", "user-[erased].jsonl"} <= names


@pytest.mark.slow
def test_secrets_and_invisible_text_get_no_further(project):
    project.configure(
        sources={"chats": CHATS, "told": STATEMENTS},
        predicates={
            name: {"from": f"tool.pay.{name}", "min_episodes": 1} for name in ("card", "memo", "password")
        },
    )
    arguments = {"card": int(CARD.replace(" ", "")), "memo": f"use {CARD}", "password": "hunter2x"}
    call = {"role": "assistant", "tool_calls": [{"function": {"name": "pay", "arguments": arguments}}]}
    project.write("chats/a", [{"user": "ana", "time": at(1), "session": "s", "messages": [call]}])
    objects = (CARD, f"card {CARD}", "tea\u200b\u2060\U000e0158\x1b")
    project.write("told/a", [said("ana", 2, "enjoys", value) for value in objects])

    assert project.run("--dry-run")["rejected"] == project.run()["rejected"] == 1
    assert {value for _, value in project.facts()} == {"card [CARD]", "use [CARD]", objects[2]}
    assert [places_of(secret, project.store) for secret in (CARD, "41111111", "hunter2x")] == [[]] * 3
    for command in (("context", "ana"), ("facts",), ("facts", "--format", "csv")):
        printed = project.command(*command).out
        assert "tea" in printed
        assert printed.isascii()
        assert "\x1b" not in printed


@pytest.mark.parametrize("text", ["\u0645\u06cc\u200c\u062e", "👩\u200d💻", "❤\ufe0f", "1\ufe0f\u20e3"])
def test_the_joiners_that_a_script_needs_stay(text):
    assert visible(text) == spelled_out(text) == text
    assert visible(f"a\u200d{text}\u0645\u200d\u200c") == f"a{text}\u0645"
