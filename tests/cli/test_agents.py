import csv
import json

import networkx as nx
import pytest
import rdflib
import typer
from typer.testing import CliRunner

from factfold.cli import agents
from factfold.errors import ConfigError
from tests.reader.publishing import conversation, days, fact, publish

AWKWARD = 'a "b", <c> & \\u0041\r\né😀\x01'
ODD_ID = "a b:c>@example.com"


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.setenv("FACTFOLD_EMBEDDINGS", "off")
    facts = [
        fact("ana", "export_format", "csv"),
        fact("ana", "has_pet", "Mochi"),
        fact("ana", "age", "3", entity="Mochi"),
        fact("ana", "tone", "dry", status="stale"),
        fact(ODD_ID, "odd <name>", AWKWARD),
        fact("ana", "export_format", "pdf", tenant="other"),
    ]
    publish(tmp_path, facts, messages=conversation("ana", "e", "a CORS bug\x1b[2J", "Fixed."))
    app = typer.Typer()
    for function in (agents.search, agents.recall, agents.context, agents.graph, agents.mcp):
        app.command()(function)
    return lambda *given: (
        CliRunner().invoke(app, [*given, "--store", tmp_path], catch_exceptions=False).stdout
    )


def test_search_prints_rows_with_a_score(command):
    (row,) = json.loads(command("search", "ana", "export", "--format", "json"))
    assert (row["object"], row["as_of"]) == ("csv", "2026-03-01T00:00:00+00:00")
    assert row["score"] > 0
    assert "pdf" in command("search", "ana", "export", "--tenant", "other")


def test_recall_prints_messages_and_no_control_codes(command):
    (row,) = json.loads(command("recall", "ana", "cors", "--limit", "1", "--format", "json"))
    assert row.keys() == {"id", "episode", "time", "role", "text", "score"}
    assert "a CORS bug\\x1b[2J" in command("recall", "ana", "cors")
    assert json.loads(command("recall", "ana", "cors", "--since", "2026-03-01", "--format", "json")) == []


def test_context_prints_the_block(command):
    block = command("context", "ana", "export it")
    assert "\n- export_format: csv (inferred, 4 of 5 episodes, 2026-03-01)\n" in block
    assert json.loads(command("context", "ana", "export it", "--format", "json"))["context"] == block.strip()


@pytest.mark.parametrize("given", [[], ["--subject", " "], ["--subject", "ana", "--all-subjects"]])
def test_mcp_needs_exactly_one_choice_of_subjects(command, given):
    with pytest.raises(ConfigError, match="--all-subjects"):
        command("mcp", *given)


def test_networkx_reads_the_graphml(command, tmp_path):
    command("graph", "--to", "graphml", "--output", tmp_path / "facts.graphml")
    graph = nx.read_graphml(tmp_path / "facts.graphml")
    labels = nx.get_node_attributes(graph, "label")
    assert {(labels[a], data["predicate"], labels[b]) for a, b, data in graph.edges(data=True)} == {
        ("ana", "export_format", "csv"),
        ("ana", "has_pet", "Mochi"),
        ("Mochi", "age", "3"),
        (ODD_ID, "odd <name>", AWKWARD.replace("\x01", "\ufffd")),
    }
    assert graph.edges["subject:ana", "value:csv"]["confidence"] == 0.8
    assert len(nx.parse_graphml(command("graph", "--to", "graphml", "--status", "all")).edges) == 5


def test_rdflib_reads_the_ntriples(command):
    graph = rdflib.Graph().parse(data=command("graph", "--to", "ntriples"), format="nt")
    query = """
        select ?age ?count ?since where {
            ?owner rdfs:label "ana"; <urn:factfold:predicate:has_pet> ?pet .
            ?pet <urn:factfold:predicate:age> ?age .
            ?fact rdf:subject ?pet; <urn:factfold:evidence_count> ?count; <urn:factfold:valid_from> ?since
        }"""
    assert [[term.toPython() for term in row] for row in graph.query(query)] == [["3", 4, days(-10)]]
    assert {AWKWARD, ODD_ID} <= {str(term) for term in graph.objects()}


def test_the_neo4j_files_have_its_headers_and_refer_to_each_other(command, tmp_path):
    command("graph", "--to", "neo4j", "--output", tmp_path / "out")

    def read(name):
        with (tmp_path / "out" / name).open(newline="", encoding="utf-8") as file:
            return [*csv.DictReader(file)]

    nodes = {row["id:ID"]: (row[":LABEL"], row["name"]) for row in read("nodes.csv")}
    edges = {
        (nodes[row[":START_ID"]], row[":TYPE"], nodes[row[":END_ID"]]) for row in read("relationships.csv")
    }
    assert len(edges) == 4
    assert (("Subject", "ana"), "HAS_PET", ("Entity", "Mochi")) in edges
    assert (("Subject", ODD_ID), "ODD__NAME_", ("Value", AWKWARD)) in edges
    assert read("relationships.csv")[0]["confidence:double"] == "0.8"
