"""Any one file of a store is lost or cut short, and then each command that writes is tried."""

import os
import shutil
import sys

import pyarrow.parquet as pq
import pytest

from factfold import FactStore
from factfold.cli.app import main
from factfold.common.schema import TABLES
from factfold.errors import DamagedFileError
from factfold.store.table import VersionedTable
from tests.project import CHATS, EVENTS, Project, chat, votes

# Files that do not depend on each other share a case.
CASES = {
    "marker": ["store.json"],
    "decisions": ["decisions/decisions.json"],
    "first shard": ["warehouse/shard-0.duckdb"],
    "other shard": ["warehouse/shard-1.duckdb"],
    "segment": ["warehouse/events-*/*.parquet"],
    "manifest": ["versions/000002.json"],
    "tables": [f"tables/{name}-*.parquet" for name in TABLES],
    "the rest": [
        "versions/000001.json",
        "warehouse/*.arrow",
        "status/*.json",
        "status/*.lock",
        "file-mode.txt",
        "store.lock",
    ],
}
# Those that mend the store come last, so that the others meet the damage.
COMMANDS = [
    ("rollback", "2"),
    ("hold",),
    ("resume",),
    ("prune", "--keep", "5"),
    ("correct", "ana", "format", "csv"),
    ("rebuild",),
    ("forget", "eve", "--yes"),
    ("drop", "--source", "app", "--undo"),
    ("run",),
]
PEOPLE = {"ana", "ben", "cy", "di"}
REMEDIES = ("restore", "`factfold run`", "`factfold verify`", "the store has 1 to")


def status_of(*arguments):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as ending:
        patch.setattr(sys, "argv", ["factfold", *map(str, arguments)])
        main()
    return ending.value.code


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("damage") / "project", lambda *given, status: status_of(*given))
    sources = {"app": EVENTS, "chats": CHATS | {"extract": "none"}}
    project.configure(shards=2, as_of="2026-01-30", file_mode="640", sources=sources)
    project.write("chats/a", [chat(user, 1, f"Hello from {user}.") for user in ("ana", "eve")])
    project.write("logs/a", [vote for user in (*PEOPLE, "eve") for vote in votes(user, "csv", "csv", "csv")])
    assert project.command("run") == project.command("opt-out", "eve", "--yes") == 0
    project.configure(as_of="2026-01-31")
    assert project.command("run") == 0
    shutil.copytree(project.store, project.folder / "sound")
    return project


@pytest.fixture
def restored(sound):
    shutil.rmtree(sound.store)
    shutil.copytree(sound.folder / "sound", sound.store)
    return sound


def assert_right(project):
    table = VersionedTable(project.store)
    found = {name: table.read(table.manifest(), name)["subject"].to_pylist() for name in TABLES}
    assert ({*found["facts"]}, {*found["history"]}, found["messages"]) == (PEOPLE, PEOPLE, ["ana"])


def newest(project, pattern):
    return max(project.store.glob(pattern))


@pytest.mark.slow
def test_the_cases_have_every_kind_of_file(restored):
    files = {path for path in restored.store.rglob("*") if path.is_file()}
    assert files <= {path for case in CASES.values() for each in case for path in restored.store.glob(each)}


@pytest.mark.slow
@pytest.mark.parametrize("is_deleted", [True, False], ids=["deleted", "cut short"])
@pytest.mark.parametrize("case", CASES)
def test_the_outcome_is_the_right_table_or_a_remedy(restored, capsys, case, is_deleted):
    for pattern in CASES[case]:
        file = newest(restored, pattern)
        if is_deleted:
            file.unlink()
        else:
            file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])

    for command in COMMANDS:
        capsys.readouterr()
        before = VersionedTable(restored.store).versions()
        status = restored.command(*command)
        said = capsys.readouterr().err
        assert status == 0 or any(remedy in said.lower() for remedy in REMEDIES), (command, said)
        if VersionedTable(restored.store).versions() != before or (status == 0 and command == ("run",)):
            assert_right(restored)


def flip_a_byte(file, column):
    """The last of that column's data, which leaves the file's size and its footer as they were."""
    group = pq.read_metadata(file).row_group(0)
    chunk = next(
        each for each in map(group.column, range(group.num_columns)) if each.path_in_schema == column
    )
    content = bytearray(file.read_bytes())
    content[(chunk.dictionary_page_offset or chunk.data_page_offset) + chunk.total_compressed_size - 1] ^= 1
    file.write_bytes(content)


@pytest.mark.slow
def test_a_night_with_no_news_finds_damage_inside_a_file_and_mends_it(restored, capsys):
    assert restored.command("run") == 0
    for name, column in (("messages", "text"), ("history", "object"), ("facts", "object")):
        flip_a_byte(newest(restored, f"tables/{name}-*"), column)
    with pytest.raises(DamagedFileError, match="checksum"):
        FactStore(restored.store).facts("ana")

    assert restored.command("run") == 0
    assert_right(restored)

    flip_a_byte(newest(restored, "warehouse/events-*/*"), "occurred_at")
    capsys.readouterr()
    assert restored.command("run", "--strict") == 1
    assert "1 file(s) of the warehouse are missing or damaged" in capsys.readouterr().err
    assert_right(restored)


def test_a_rollback_gets_away_from_a_damaged_version_and_never_goes_to_one(restored, capsys):
    newest(restored, "tables/facts-*").unlink()
    assert restored.command("rollback", 1) == 0
    assert_right(restored)
    newest(restored, "tables/messages-*").unlink()
    assert restored.command("rollback", 1) == 1
    assert "is missing. Run `factfold verify`" in capsys.readouterr().err


def test_a_segment_that_rots_is_named_and_never_copied(restored, capsys):
    for segment in restored.store.glob("warehouse/events-*/*"):
        segment.write_bytes(b"PAR1" + bytes(99) + b"PAR1")
        os.utime(segment, (1, 1))
    for command in (("export", "ana"), ("rebuild",)):
        assert restored.command(*command) == 1
        assert "is damaged. Restore `warehouse/`" in capsys.readouterr().err


@pytest.mark.slow
def test_a_lost_warehouse_does_not_shrink_the_table_when_the_logs_are_gone_too(project):
    project.write("logs/a", votes("ana", "csv", "csv", "csv"))
    gone = project.write("logs/b", votes("ben", "csv", "csv", "csv"))
    project.run()
    shutil.rmtree(project.store / "warehouse")
    (project.store / "store.json").unlink()
    gone.unlink()

    blocked = project.run(status=1)

    assert [warning["code"] for warning in blocked["warnings"]] == ["shard_lost"]
    assert "no longer show 1 published fact" in blocked["blocked"][0]
    assert project.run("--accept-deletes")["deleted"] == 1
