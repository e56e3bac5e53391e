"""Writes a graph as GraphML, N-Triples, or the two CSV files of `neo4j-admin database import`."""

import csv
import re
from collections.abc import Iterator
from datetime import datetime
from io import BytesIO
from typing import TextIO
from urllib.parse import quote

from factfold.common.values import trimmed
from factfold.reader.follower import Follower
from factfold.reader.graph import EDGE_COLUMNS, Graph, whole_graph
from factfold.store.table import VersionedTable

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_ESCAPED_IN_N_TRIPLES = re.compile(r'["\\\x00-\x1f\x7f-\x9f\u2028\u2029]')
_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"
_XSD_TYPES = {float: "double", int: "integer", datetime: "dateTime"}
_NEO4J_TYPES = {str: "string", float: "double", int: "long", datetime: "datetime"}


def published_graph(location: str, tenant: str, version: int | None, status: str | None) -> Graph:
    follower = Follower(VersionedTable(location), trimmed(tenant), version)
    return follower.answer(lambda snapshot: whole_graph(snapshot, {"status": status}))


def graphml(graph: Graph) -> str:
    """Control characters that XML cannot hold become U+FFFD."""
    network = graph.to_networkx()
    import networkx as nx

    document = BytesIO()
    nx.write_graphml_xml(network, document, named_key_ids=True)
    # A parser would read a bare carriage return as a line feed.
    return _NOT_IN_XML.sub("\ufffd", document.getvalue().decode()).replace("\r", "&#13;")


def ntriples(graph: Graph) -> Iterator[str]:
    """Each fact is one plain triple, and an `rdf:Statement` that carries its columns."""
    base = f"urn:factfold:{quote(graph.tenant, safe='')}"
    for node in graph.nodes():
        if node.kind != "value":
            yield _line(f"<{base}:{node.id}>", f"<{_RDF}type>", f"<urn:factfold:{node.kind.title()}>")
            yield _line(f"<{base}:{node.id}>", _LABEL, _literal(node.label))
    for edge in graph.edges:
        is_value = edge.target.kind == "value"
        triple = {
            "subject": f"<{base}:{edge.source.id}>",
            "predicate": f"<urn:factfold:predicate:{quote(edge.fact.predicate, safe='')}>",
            "object": _literal(edge.fact.object) if is_value else f"<{base}:{edge.target.id}>",
        }
        yield _line(*triple.values())
        statement = f"<{base}:fact:{quote(edge.fact.fact_id)}{'' if is_value else f':{edge.target.id}'}>"
        yield _line(statement, f"<{_RDF}type>", f"<{_RDF}Statement>")
        for part, term in triple.items():
            yield _line(statement, f"<{_RDF}{part}>", term)
        for name, value in edge.properties().items():
            yield _line(
                statement, f"<urn:factfold:{name}>", _literal(value, _XSD_TYPES.get(EDGE_COLUMNS[name]))
            )


def write_neo4j_nodes(graph: Graph, output: TextIO) -> None:
    writer = csv.writer(output)
    writer.writerow(["id:ID", "name", ":LABEL"])
    writer.writerows([node.id, node.label, node.kind.title()] for node in graph.nodes())


def write_neo4j_relationships(graph: Graph, output: TextIO) -> None:
    writer = csv.writer(output)
    typed = (f"{name}:{_NEO4J_TYPES[kind]}" for name, kind in EDGE_COLUMNS.items())
    writer.writerow([":START_ID", ":END_ID", ":TYPE", *typed])
    for edge in graph.edges:
        writer.writerow(
            [edge.source.id, edge.target.id, edge.kind, *map(edge.properties().get, EDGE_COLUMNS)]
        )


def _line(*terms: str) -> str:
    return " ".join(terms) + " .\n"


def _literal(value: object, datatype: str | None = None) -> str:
    text = _ESCAPED_IN_N_TRIPLES.sub(lambda match: f"\\u{ord(match[0]):04X}", str(value))
    return f'"{text}"' + (f"^^<http://www.w3.org/2001/XMLSchema#{datatype}>" if datatype else "")
