"""Versions that share files, through the commands."""

import json
from collections import Counter
from contextlib import suppress
from itertools import count

import duckdb
import polars as pl
import pyarrow.parquet as pq
import pytest

from factfold import FactStore
from factfold.publish.versions import verify
from factfold.store.part_file import PartFile
from factfold.store.table import VersionedTable
from tests.project import CHATS, EVENTS, chat, votes
from tests.residue import places_of
from tests.store.test_s3 import bucket  # noqa: F401

pytestmark = pytest.mark.slow

USERS = ["ana", "ben", "cy", "di", "eli", "zzq"]


@pytest.fixture
def talked(project, small_parts):
    """One version of 36 messages, in parts of 16. The last part holds zzq's last four."""
    project.configure(sources={"app": EVENTS, "chats": CHATS | {"extract": "none"}})
    project.write(
        "logs/a.jsonl", [vote for user in USERS for vote in votes(user, *["csv"] * 3, "pdf", "pdf")]
    )
    project.write("chats/1.jsonl", [chat(user, 1, *(f"{user} word{n}" for n in range(6))) for user in USERS])
    return project


def night(project, day, *users):
    project.write(f"chats/{day}.jsonl", [chat(user, day, f"{user} late{day}") for user in users])
    return project.run()


def parts(project, version=None):
    return VersionedTable(project.store).manifest(version).tables["messages"].files


def test_nights_add_small_parts_which_engines_readers_erasure_and_pruning_follow(talked, model, monkeypatch):
    talked.run()
    reader, first = FactStore(talked.store), parts(talked)
    assert reader.recall("ana", "word1")
    night(talked, 2, "ben", "zzq")
    assert parts(talked)[:3] == first
    assert len(model.texts) == 36 + 2 + 1
    assert not talked.run()["published"]

    for name, path in talked.json("versions")[-1]["tables"].items():
        subjects = sorted(row["subject"] for row in talked.table(name))
        assert sorted(duckdb.sql(f"select subject from '{path}'").pl()["subject"]) == subjects
        assert sorted(pl.read_parquet(path)["subject"]) == subjects
        assert sorted(pq.read_table(path)["subject"].to_pylist()) == subjects

    with monkeypatch.context() as patch:
        read, columns_read = PartFile.read, []
        patch.setattr(PartFile, "read", lambda *given: columns_read.append(given[1]) or read(*given))
        assert reader.recall("ana", "word1")
        assert None not in columns_read
        assert "ben late2" in [hit.text for hit in reader.recall("ben", "late2")]
        assert None in columns_read

    before = parts(talked)
    talked.command("forget", "zzq", "--yes")
    assert [part in before for part in parts(talked)] == [True, False, False]
    assert parts(talked)[:2] == parts(talked, 1)
    assert places_of("zzq", talked.store) == []
    assert not reader.recall("zzq", "word1")

    talked.command("prune", "--keep", 1)
    assert talked.json("verify")["ok"]
    files = VersionedTable(talked.store).manifest().tables.values()
    named = {each.path for file in files for each in (file, *file.files)}
    assert {f"tables/{path.name}" for path in talked.store.glob("tables/*")} == named


def test_vectors_outlast_a_night_without_the_model_and_follow_a_new_one(talked, model, monkeypatch):
    talked.run()
    with monkeypatch.context() as patch:
        patch.setenv("FACTFOLD_EMBEDDINGS", "off")
        night(talked, 2, "ben")
    assert [row["text"] for row in talked.table("messages") if row["embedding"] is None] == ["ben late2"]
    talked.run()
    assert all(row["embedding"] == model.vector(row["text"]) for row in talked.table("messages"))
    assert set(Counter(model.texts).values()) == {1}
    model.name = "another"
    talked.run()
    assert set(Counter(model.texts).values()) == {2}


def test_damage_stops_no_erasure_and_the_next_run_mends_it(talked):
    talked.run()
    night(talked, 2, "ben")
    night(talked, 3, "ben")
    kept = [row for row in talked.table("messages") if row["subject"] != "zzq"]
    table = VersionedTable(talked.store)
    for path in (
        table.manifest(1).tables["facts"].path,
        table.manifest().tables["facts"].path,
        parts(talked)[1].path,
    ):
        (talked.store / path).write_bytes(b"PAR1 zzq")
    (talked.store / "versions/000002.json").write_text("{")

    talked.command("forget", "zzq", "--yes")

    assert places_of("zzq", talked.store) == []
    assert not (talked.store / table.manifest().tables["messages"].path).exists()
    assert "`factfold prune" in talked.command("verify", status=1).out
    talked.run()
    talked.command("prune", "--keep", 1)
    assert (talked.table("messages"), verify(table)) == (kept, [])

    next((talked.store / table.manifest().tables["messages"].path).iterdir()).unlink()
    assert "does not hold exactly its parts" in verify(table)[0]


class Killed(BaseException):
    pass


@pytest.mark.parametrize("place", ["local", "s3", "s3 with shared files"])
def test_no_step_of_a_merge_an_erasure_or_a_prune_shows_a_mixture(talked, place, monkeypatch, request):
    talked.run()
    night(talked, 2, "ben", "zzq")
    if place != "local":
        address = f"s3://{request.getfixturevalue('bucket').name}/memory"
        talked.configure(publish_to=address, share_files_on_s3="shared" in place)
        with talked.pipeline():
            pass
    table, reader = VersionedTable(talked.store), FactStore(talked.store)
    assert (len(parts(talked)) == 1) == (place == "s3")

    def look():
        """A kill now would leave just this."""
        for manifest in table.manifests():
            said = Counter(table.read(manifest, "messages")["subject"].to_pylist())
            assert (said["ana"], said["ben"]) == (6, 5 + manifest.version)
            has_facts = "zzq" in table.read(manifest, "facts", ["subject"])["subject"].to_pylist()
            assert bool(said["zzq"]) == (
                has_facts or "zzq" in str(table.read(manifest, "history")["subject"])
            )
            if place == "local":
                assert pq.read_table(talked.store / manifest.tables["messages"].path).num_rows == said.total()
        assert len(reader.recall("ben", "ben word0", limit=20)) == 5 + table.versions()[-1]

    def killed_then_whole(fatal_operation, *command):
        for is_fatal in (True, False):
            with monkeypatch.context() as patch, suppress(Killed):
                for name in ("put", "move_in", "delete"):
                    watched = after_each(name, is_fatal and name == fatal_operation)
                    patch.setattr(type(table.objects), name, watched)
                talked.command(*command)
                assert not is_fatal

    def after_each(name, is_fatal):
        operation, calls = getattr(type(table.objects), name), count()

        def watched(objects, target, *arguments, **options):
            operation(objects, target, *arguments, **options)
            if target.startswith("versions/") or (target.startswith("tables/messages") and next(calls) < 1):
                look()
                if is_fatal:
                    raise Killed

        return watched

    talked.write("chats/3.jsonl", [chat(user, 3, f"{user} late3") for user in ("ben", "cy")])
    killed_then_whole("move_in", "run", "--as-of", "2026-01-31")
    assert [part.rows for part in parts(talked)] == ([40] if place == "s3" else [16, 16, 8])
    killed_then_whole("put", "forget", "zzq", "--yes")
    killed_then_whole("delete", "prune", "--keep", 1)

    assert (table.versions(), verify(table), places_of("zzq", talked.store)) == ([3], [], [])
    for name in table.objects.names("tables") if place != "local" else ():
        assert "zzq" not in json.dumps(pq.read_table(table.objects.open(name)).to_pylist(), default=str)
