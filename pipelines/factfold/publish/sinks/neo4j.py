"""A Neo4j graph: subjects, their entities and values as nodes, and facts as relationships."""

from collections import defaultdict
from dataclasses import asdict
from datetime import UTC
from itertools import groupby
from typing import Any
from urllib.parse import quote

import pyarrow as pa

from factfold.config.serving import Sink
from factfold.errors import MissingExtraError
from factfold.publish.sinks.difference import batches, difference
from factfold.reader.graph import graph_of
from factfold.reader.records import Fact
from factfold.reader.snapshot import as_records
from factfold.store.manifest import Manifest

try:
    from neo4j import GraphDatabase, Transaction
    from neo4j.time import DateTime
except ImportError:
    raise MissingExtraError("A Neo4j sink", "neo4j") from None

Items = dict[str, dict[str, Any]]

# Every node of the sink has this label, and every relationship an `edge_id`. Nothing else is touched.
_INDEX = "create constraint factfold_id if not exists for (node:Factfold) require node.id is unique"
_EDGES = "match (:Factfold)-[edge]->(:Factfold) where edge.edge_id is not null"
_DELETE_EDGES = f"{_EDGES} and edge.edge_id in $ids delete edge"
_DELETE_NODES = "unwind $ids as id match (node:Factfold {id: id}) detach delete node"
_WRITE_NODES = "unwind $rows as row merge (node:Factfold:{kind} {{id: row.id}}) set node += row"
_WRITE_EDGES = (
    "unwind $rows as row match (source:Factfold {{id: row.source}}) match (target:Factfold {{id: row.target}}) "
    "create (source)-[edge:`{kind}`]->(target) set edge = row.properties"
)


def make_equal(sink: Sink, manifest: Manifest, facts: pa.Table) -> None:
    """In one transaction, so that a query sees one version or the next."""
    assert sink.url
    nodes, edges = _graph(manifest, facts)
    auth = sink.password and (sink.user, sink.password.get_secret_value())
    settings: dict[str, Any] = {"connection_timeout": 10, "telemetry_disabled": True}
    with (
        GraphDatabase.driver(sink.url.get_secret_value(), auth=auth or None, **settings) as driver,
        driver.session(database=sink.database, notifications_min_severity="OFF") as session,
    ):
        session.run(_INDEX).consume()
        with session.begin_transaction() as transaction:
            _write(transaction, manifest, nodes, edges)


def _write(transaction: Transaction, manifest: Manifest, nodes: Items, edges: Items) -> None:
    found = transaction.run("match (node:Factfold) return properties(node)")
    changed_nodes, gone_nodes = difference(((node["id"], node) for (node,) in found), nodes)
    found = transaction.run(f"{_EDGES} return properties(edge)")
    changed_edges, gone_edges = difference(
        ((edge["edge_id"], _plain(edge)) for (edge,) in found),
        {key: edge["properties"] for key, edge in edges.items()},
    )
    transaction.run(_DELETE_EDGES, ids=gone_edges + changed_edges).consume()
    transaction.run(_DELETE_NODES, ids=gone_nodes).consume()
    stamp = f"{_EDGES} set edge.as_of = $as_of, edge.version = $version"
    transaction.run(stamp, as_of=manifest.as_of, version=manifest.version).consume()
    for statement, items, keys in (
        (_WRITE_NODES, nodes, changed_nodes),
        (_WRITE_EDGES, edges, changed_edges),
    ):
        by_kind = defaultdict(list)
        for key in keys:
            by_kind[items[key]["kind"]].append(items[key])
        for kind, rows in by_kind.items():
            for part in batches(rows):
                # A label or a type cannot be a parameter. A kind holds only letters, digits and `_`.
                transaction.run(statement.format(kind=kind), rows=part).consume()


def _graph(manifest: Manifest, facts: pa.Table) -> tuple[Items, Items]:
    nodes: Items = {}
    edges: Items = {}
    for tenant, own in groupby(as_records(Fact, facts), lambda fact: fact.tenant):
        graph, prefix = graph_of(tenant, own, manifest, {"status": None}), quote(tenant, safe="") + ":"
        for node in graph.nodes():
            key = prefix + node.id
            nodes[key] = {"id": key, "tenant": tenant, "name": node.label, "kind": node.kind.title()}
        for edge in graph.edges:
            key = f"{edge.fact.fact_id}:{edge.target.id}"
            columns = {name: value for name, value in asdict(edge.fact).items() if value is not None}
            edges[key] = {
                "source": prefix + edge.source.id,
                "target": prefix + edge.target.id,
                "kind": edge.kind,
                "properties": columns | {"edge_id": key},
            }
    return nodes, edges


def _plain(properties: dict[str, Any]) -> dict[str, Any]:
    """Every time was written in UTC, and not every server gives the zone back."""
    return {
        name: v.to_native().replace(tzinfo=UTC) if isinstance(v, DateTime) else v
        for name, v in properties.items()
    }
