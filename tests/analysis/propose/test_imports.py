"""Moving in from mem0 and Zep."""

import json
import shutil

import pyarrow as pa
import pytest

from factfold.config.source import Source
from factfold.config.text import Mask
from factfold.ingest.readers.memories import as_statements, export_format
from factfold.ingest.readers.records import records, texts_of
from tests.analysis.propose.test_samples import proposed
from tests.residue import places_of

IMPORTED = "2027-01-01T00:00:00+00:00"
EDGE = {
    "uuid": "e",
    "user_id": "alice_7",
    "name": "IS_ALLERGIC_TO",
    "fact": "A sentence",
    "valid_at": "2026-01-01",
}
ALICE = EDGE | {"source_node_name": "Alice", "target_node_name": "nuts"}


def statements(record):
    source = Source(path="logs", format=export_format([record]), imported_at=IMPORTED)
    batches = as_statements([records([1], pa.array([json.dumps(record)]))], source, Mask())
    return [json.loads(text) for _, text in texts_of(batches)]


@pytest.mark.parametrize(
    ("record", "said"),
    [
        (ALICE, ("allergic_to", "nuts")),
        (ALICE | {"source_node_name": "Mia"}, ("note", "A sentence")),
        (ALICE | {"name": "RELATES_TO"}, ("note", "A sentence")),
        (EDGE, ("note", "A sentence")),
        (
            {
                "edges": [EDGE | {"source_node_uuid": "1", "target_node_uuid": "2"}],
                "nodes": [{"uuid": "1", "name": "A. Ng", "labels": ["User"]}, {"uuid": "2", "name": "nuts"}],
            },
            ("allergic_to", "nuts"),
        ),
    ],
)
def test_an_edge_is_a_typed_fact_only_if_it_is_about_the_user(record, said):
    assert {(each["predicate"], each["object"]) for each in statements(record)} == {said}


def test_mem0s_update_expiry_and_graph():
    memory = {
        "id": "1",
        "user_id": "al",
        "created_at": "2026-01-01",
        "updated_at": "2026-02-01",
        "expiration_date": "2027-06-01",
    }
    export = {
        "results": [memory | {"memory": "Pays with 4111 1111 1111 1111"}],
        "relations": [{"source": "al", "relationship": "lives_in", "target": "new_york"}],
    }
    found = statements(export)
    assert [(each["predicate"], each["op"], each["time"]) for each in found] == [
        ("note", "assert", "2026-02-01"),
        ("note", "assert", IMPORTED),
        ("note", "retract", "2027-06-01"),
        ("lives_in", "assert", IMPORTED),
    ]
    assert "4111" not in found[0]["object"]


def test_what_mem0_attributes_to_the_assistant_is_left_out():
    memory = {"id": "1", "user_id": "al", "created_at": "2026-01-01", "memory": "Advised a rest"}
    speakers = (
        {"attributed_to": "assistant"},
        {"role": "assistant"},
        {"attributed_to": "user", "memory": "Runs"},
    )
    found = statements({"results": [memory | speaker for speaker in speakers]})
    assert {each["object"] for each in found} == {"Runs"}


def test_a_servers_memory_is_no_export():
    assert export_format([{"id": 1, "created_at": "2026-01-01", "user_id": "a", "memory": "512 MB"}]) is None


@pytest.mark.slow
def test_exports_keep_their_dates_arrive_fresh_and_can_be_forgotten(project, public_data):
    sources = {}
    for name in "mem0_export.json", "zep_edges.json":
        proposal = proposed(shutil.copy(public_data / "exports" / name, project.folder))
        assert proposal.imported_at and not proposal.open_settings
        sources[proposal.format] = {
            "path": f"{proposal.format}*",
            "format": proposal.format,
            "imported_at": "2030-01-01",
        }
    project.configure(sources=sources, predicates={})
    project.run(as_of="2030-01-01")

    facts = project.facts("predicate", "object", "status", "valid_from")
    assert (len(facts), {fact[2] for fact in facts}) == (7, {"active"})
    assert ("note", "User's daughter Mia is vegan", "active", "2026-06-01T17:00:00+00:00") in facts
    history = [row for row in project.table("history") if row["predicate"] != "note"]
    assert {
        row["object"]: (row["valid_from"].month, row["valid_to"] and row["valid_to"].month) for row in history
    } == {"Paris": (10, 11), "Lisbon": (11, None), "Acme": (10, 11)}

    lisbon = json.loads((public_data / "exports/zep_edges.json").read_text())[1]
    project.write("zep_later.json", [lisbon | {"invalid_at": "2027-01-01T00:00:00Z"}])
    project.run(as_of="2030-01-01")
    assert set(project.facts("predicate")) == {("note",)}

    project.command("forget", "alice", "--yes")
    assert places_of("peanuts", project.store) == []
