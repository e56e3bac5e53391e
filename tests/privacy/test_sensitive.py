import stat

import pytest

from factfold import FactStore
from tests.killing import run_killed
from tests.project import EVENTS, KEY, STATEMENTS, said, votes
from tests.residue import places_of

pytestmark = pytest.mark.slow

SENSITIVE = {
    "format": {"from": "format", "sensitive": True},
    "lang": {"from": "lang"},
    **{name: {"sensitive": True} for name in ("allergic_to", "likes", "job_title")},
    "collects": {"sensitive": True, "values": "many"},
}
SECRETS = ("zzqcsv", "zzqnuts", "zzqjazz", "zzqpilot", "zzqstamps")


def test_turning_sensitive_on_seals_the_past_and_voting_goes_on(marked, monkeypatch, endpoint):
    columns = ("subject", "predicate", "object", "evidence_count")
    facts, plain_ids = (
        marked.facts(*columns),
        {row["fact_id"] for row in marked.json("facts", "--predicate", "format")},
    )
    monkeypatch.setenv("FACTFOLD_KEY", KEY)
    marked.configure(predicates=SENSITIVE)

    run_killed(marked, "factfold.store.table.VersionedTable:commit", "run", "--as-of", "2026-01-04")
    marked.run(as_of="2026-01-04")
    assert marked.json("diff", 3, 4) == []
    assert marked.table("history", 3) == marked.table("history", 4)

    assert marked.facts(*columns) == facts
    marked.write("logs/later.jsonl", votes("Zzqid", "zzqcsv", first_day=5, session="s5"))
    assert marked.run()["updated"] == 1
    assert FactStore(marked.store).get("Zzqid", "format").evidence_count == 4
    assert "zzqnuts" in marked.json("explain", "Zzqid", "allergic_to")["statements"][0]["quote"]
    assert marked.json("rebuild")["published"] is False
    assert endpoint.requests == []
    for secret in (*SECRETS, *plain_ids):
        assert places_of(secret, marked.store) == []
    assert marked.json("verify")["ok"]

    monkeypatch.delenv("FACTFOLD_KEY")
    reader = FactStore(marked.store)
    assert {fact.predicate for fact in reader.facts("Zzqid")} == {"lang", "lives_in", "note", "works_at"}
    assert [note.object for note in reader.facts("Zzqid", "note")] == ["I moved to zzqRome."]
    assert "Rome" in reader.recall("Zzqid", "moved")[0].text
    assert "sensitive row(s) are left out" in marked.command("facts").err

    monkeypatch.setenv("FACTFOLD_KEY", KEY)
    marked.command("forget", "Zzqid", "--yes")
    assert places_of("zzq", marked.store) == []


@pytest.mark.parametrize("key", ["", "short", KEY[::-1]])
def test_a_missing_or_wrong_key_stops_a_run_before_it_writes(project, monkeypatch, key):
    project.configure(predicates={"format": SENSITIVE["format"]})
    project.write("logs/a.jsonl", votes("ana", *["zzqcsv"] * 3))
    monkeypatch.setenv("FACTFOLD_KEY", KEY)
    project.run()
    assert places_of("zzqcsv", project.store) == []

    def contents():
        """All but the record of runs, which notes the failure."""
        files = (path for path in project.store.rglob("*") if path.is_file() and path.parent.name != "status")
        return {path: path.read_bytes() for path in files}

    files = contents()
    monkeypatch.setenv("FACTFOLD_KEY", key)

    assert "FACTFOLD_KEY" in project.command("run", status=2).err

    assert contents() == files


def test_the_stores_files_are_private(marked):
    modes = {stat.S_IMODE(path.stat().st_mode) for path in (marked.store, *marked.store.rglob("*"))}

    assert modes == {0o600, 0o700}


def test_a_sensitive_statements_entity_and_an_earlier_field_are_sealed_too(project, monkeypatch):
    monkeypatch.setenv("FACTFOLD_KEY", KEY)
    project.configure(sources={"app": EVENTS, "told": STATEMENTS})
    log = project.write("logs/a", votes("ana", *["zzqcsv"] * 3))
    project.write(
        "told/a", [said("ana", 2, "takes", "zzqpills", entity=name) for name in ("Zzqleo", "Zzqmia")]
    )
    project.run()
    log.unlink()

    project.configure(predicates={"format": {"from": "fmt", "sensitive": True}, "takes": {"sensitive": True}})
    project.run()
    project.command("correct", "ana", "takes", "--remove", "--entity", "zzqleo")
    project.command("correct", "ana", "takes", "zzqtea", "--entity", "Zzqmia")

    assert places_of("zzq", project.store) == []
    found = sorted((fact.entity, fact.object) for fact in FactStore(project.store).facts("ana"))
    assert found == [("Zzqmia", "zzqtea")]
    project.command("correct", "ana", "takes", "--undo", "--entity", "Zzqleo")
    assert ("Zzqleo", "zzqpills") in project.facts("entity", "object")
