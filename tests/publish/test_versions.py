import json
from pathlib import Path

import duckdb
import polars as pl
import pytest

from factfold import FactfoldError, FactStore
from factfold.common.schema import FACTS
from tests.project import votes

pytestmark = pytest.mark.slow


@pytest.fixture
def changed(project):
    """Version 2 ends ana's fact, reinforces ben's, adds cy's, and only decays di's."""
    project.write(
        "logs/a.jsonl", [event for user in ("ana", "ben", "di") for event in votes(user, *["csv"] * 3)]
    )
    project.run(as_of="2026-01-03")
    later = (
        votes("ana", "pdf", "pdf", first_day=4) + votes("ben", "csv", first_day=4) + votes("cy", *["pdf"] * 3)
    )
    project.write("logs/b.jsonl", later)
    project.run(as_of="2026-12-01")
    return project


def test_changes_and_diff_ignore_decay(changed):
    expected = [("DELETE", "ana"), ("UPDATE", "ben"), ("ADD", "cy")]

    assert [(row["change"], row["subject"]) for row in changed.table("changes")] == expected
    assert [(row["change"], row["subject"]) for row in changed.json("diff", 1, 2)] == expected


def test_any_engine_reads_a_version(changed):
    files = changed.json("versions")[-1]["files"]

    assert pl.read_parquet(files).columns == FACTS.names
    assert duckdb.read_parquet(files).select("subject").fetchall() == [("ben",), ("cy",), ("di",)]


def test_rollback_is_a_new_version_that_survives_pruning(changed):
    first = changed.table(version=1)

    assert "until `factfold resume`" in changed.command("rollback", 1).out
    changed.command("prune", "--keep", 1)

    assert [version["version"] for version in changed.json("versions")] == [3]
    assert changed.table() == first
    assert changed.facts("version")[0] == (3,)
    assert changed.json("verify")["ok"]
    assert len(list((changed.store / "tables").iterdir())) == 4
    assert "no version 1" in changed.command("facts", "--version", 1, status=1).err


def test_verify_names_changed_and_missing_files(changed):
    first, second = (Path(version["files"][0]) for version in changed.json("versions"))
    first.unlink()
    second.write_bytes(second.read_bytes().replace(b"PAR1", b"PAR2", 1))

    problems = changed.json("verify", status=1)["problems"]

    assert problems == [f"Version 1: {first} is missing.", f"Version 2: {second} does not have its checksum."]


def test_a_newer_format_is_refused(changed):
    for name in ("store.json", "versions/000002.json"):
        path = changed.store / name
        path.write_text(json.dumps({**json.loads(path.read_text()), "format_version": 99}))

    for command in ("run", "facts", "verify"):
        assert "Upgrade Factfold" in changed.command(command, status=1).err
    with pytest.raises(FactfoldError, match="store format 99"):
        FactStore(changed.store)


def test_old_versions_expire_but_never_the_newest(changed):
    changed.configure(retention={"version_days": 0})
    changed.run(as_of="2026-12-01")

    assert [version["version"] for version in changed.json("versions")] == [2]
