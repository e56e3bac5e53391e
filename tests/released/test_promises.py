"""Every release's store opens whole, and a program written against it keeps working."""

import json
import tarfile
from pathlib import Path

import pytest

from factfold import FactStore
from factfold.store.manifest import FORMAT_VERSION
from tests.killing import run_killed
from tests.project import KEY
from tests.released.pin import QUESTIONS, SECRETS, run_next_night, versions_of
from tests.released.surface import surface
from tests.residue import places_of

RELEASES = sorted(Path(__file__).parent.glob("format-*"))
KILLED_AFTER = {"format-1": "factfold.store.rewriting:_copy_events", "format-2": "pathlib.Path:rename"}


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def release(request, project, monkeypatch):
    """The release's folder. Its store and configuration stand in `project`, without the logs."""
    monkeypatch.setenv("FACTFOLD_KEY", KEY)
    with tarfile.open(request.param / "project.tar.xz") as archive:
        archive.extractall(project.folder, filter="data")
    return request.param


@pytest.fixture
def expected(release):
    return json.loads((release / "expected.json").read_text())


def as_released(found, released):
    """`found` without the keys that a later release added."""
    if isinstance(found, dict) and isinstance(released, dict):
        return {key: as_released(found[key], released[key]) for key in released if key in found}
    if isinstance(found, list) and isinstance(released, list) and len(found) == len(released):
        return list(map(as_released, found, released))
    return found


def test_a_reader_opens_every_version_as_it_is(project, expected):
    before = {file: file.read_bytes() for file in project.store.rglob("*") if file.is_file()}
    versions = expected["versions"][:-1]

    assert as_released(versions_of(project), versions) == versions
    homes = [FactStore(project.store, version=number).get("ana", "lives_in").object for number in (1, 5)]
    assert homes == ["Oslo", "Lisbon"]
    assert [fact.object for fact in FactStore(project.store).facts("ben", "allergic_to")] == [
        "latex",
        "sesame",
    ]
    assert FactStore(project.store).recall("ana", "Lisbon")[0].text == "I moved to Lisbon."
    assert {file: file.read_bytes() for file in before} == before


@pytest.mark.slow
def test_a_store_opens_whole_although_its_migration_is_killed(project, release, expected, caplog):
    """One store goes through every step, since a migration and a night each take seconds."""
    run_killed(project, KILLED_AFTER[release.name], "explain", "ana", "lives_in")
    assert json.loads((project.store / "store.json").read_text())["format_version"] == FORMAT_VERSION

    answers = {" ".join(question): project.json(*question) for question in QUESTIONS}
    assert as_released(answers, expected["answers"]) == expected["answers"]

    summary, night = run_next_night(project), expected["next_night"]
    versions = versions_of(project)
    # The stored messages are read again, and a change is now also kept as a note.
    for name in ("facts", "history", "changes"):
        (note,) = [row for row in versions[-1][name] if row["predicate"] == "note"]
        assert note["object"] == "I moved to Lisbon."
        versions[-1][name].remove(note)
    assert as_released(versions, expected["versions"]) == expected["versions"]
    # A rule on a tool's argument now needs each call's status, which only the logs have.
    assert caplog.text.count("16 stored event(s) could not be read again") == 1
    assert summary["warnings"] == []
    # How much work a run does is no promise.
    figures = night | {key: summary[key] for key in ("subjects_voted", "texts_extracted", "warnings")}
    figures |= {"facts": night["facts"] + 1, "added": night["added"] + 1}
    assert as_released(summary, night) == {key: figures[key] for key in night}
    assert project.json("rebuild")["published"] is False
    # No caller can name `*_`.
    names = {line for line in (release / "surface.txt").read_text().splitlines() if not line.endswith("(_)")}
    assert names <= set(surface(project.config_path))

    assert places_of("Lisbon", project.store)
    project.command("forget", "ana", "--yes")
    assert places_of(("Lisbon", "sesame", "10 mg", "Riga", "Brindle"), project.store) == []
    assert project.json("verify")["ok"]


@pytest.mark.slow
def test_a_migration_applies_todays_masks_with_no_logs_and_no_call(project, caplog):
    with tarfile.open(Path(__file__).with_name("unmasked.tar.xz")) as archive:
        archive.extractall(project.folder, filter="data")
    assert all(places_of(secret, project.store / "tables") for secret in SECRETS)

    summary = project.run()

    assert (summary["blocked"], summary["llm_calls"], summary["llm_owed"]) == ([], 0, 0)
    assert places_of(SECRETS, project.folder) == []
    assert "edited records" not in caplog.text
    for version in (1, summary["version"]):
        assert "pays into [IBAN]" in {fact["object"] for fact in project.table("facts", version)}
        assert "My SSN is [SSN]. I like blues" in {
            said["text"] for said in project.table("messages", version)
        }
    assert project.json("verify")["ok"]
