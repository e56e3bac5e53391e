import json

import pytest

from factfold.store.segments import no_events
from factfold.store.tables import TABLES
from tests.project import votes

# Text columns that hold a name or a label, and never a value or the user's words.
SUBJECTS = {"subject", "alias", "logged_as"}
NAMES = {
    *SUBJECTS,
    "tenant",
    "predicate",
    "kind",
    "op",
    "source",
    "extractor",
    "basis",
    "prompt_key",
    "verdict",
}
IDS = {"event_id", "revision", "episode", "conversation", "episode_id", "last_episode_id", "fact_id"}


def test_every_stored_table_declares_its_owner_and_each_of_its_texts(project):
    with project.pipeline() as pipeline, pipeline.warehouse.open() as shard:
        names = shard.scalar("select list(table_name) from duckdb_tables() where not temporary")
        schemas = {name: shard.arrow(f"from main.{name} limit 0").schema for name in names}

    schemas["events"] = no_events().schema
    assert schemas.keys() == TABLES.keys()
    for name, table in TABLES.items():
        texts = {column.name for column in schemas[name] if column.type == "string"}
        # Each shard has its own part of the links, which an erasure reaches by their query.
        assert ("subject" in texts) == (table.owner != "nobody" or name == "identities"), name
        if table.owner != "nobody":
            declared = {*table.sealed, *table.sensitive, *table.blinded, *table.may_name}
            # The published tables show an entity in the clear, and one that is sensitive has no facts.
            assert texts - declared - NAMES - IDS <= ({"entity"} if table.is_derived else set()), name
            assert {*table.text} <= {*table.sealed} <= texts, name


@pytest.mark.slow
def test_many_nights_leave_few_files_and_every_event(project, monkeypatch):
    monkeypatch.setattr("factfold.store.shard._MAX_SMALL_SEGMENTS", 3)
    with project.pipeline() as pipeline:
        for day in range(1, 5):
            project.write(f"logs/{day}.jsonl", votes("ana", "csv", first_day=day))
            pipeline.ingest()

    assert len(list(project.store.glob("warehouse/events-0/*"))) == 2
    project.run()
    assert project.facts("evidence_count") == [(4,)]


@pytest.mark.slow
def test_paths_that_differ_in_case_or_hold_odd_characters_are_different_fields(project):
    paths = ["format", "Format", "^format", 'a "b" $c', "tenant"]
    project.configure(predicates={f"p{index}": {"from": path} for index, path in enumerate(paths)})
    fields = dict(zip(paths, ["a", 12345678901234567890123, "17.0", ["x", 2], True], strict=True))
    project.write("logs/a.jsonl", [event | fields for event in votes("ana", *"abc")])
    project.run()

    assert project.facts("object") == [("a",), ("12345678901234567890123",), ("17.0",), ("2",), ("true",)]
    assert project.json("export", "ana")["events"][0]["fields"] == fields


@pytest.mark.parametrize("command", [["run"], ["explain", "ana", "format"], ["forget", "ana", "--yes"]])
def test_a_store_of_a_newer_release_is_refused(project, command):
    project.store.mkdir()
    (project.store / "store.json").write_text(json.dumps({"format_version": 99}))
    (project.store / "versions").mkdir()
    (project.store / "versions/000001.json").write_text(json.dumps({"format_version": 99}))

    assert "Upgrade Factfold" in project.command(*command, status=1).err
