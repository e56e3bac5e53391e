"""Turns facts into the nodes and relationships that a graph database holds."""

import hashlib
from dataclasses import asdict
from itertools import groupby
from typing import Any, NamedTuple
from urllib.parse import quote

import pyarrow as pa
import pyarrow.compute as pc

from factfold.publish.sinks.difference import row_difference
from factfold.reader.graph import Node, graph_of
from factfold.reader.records import Fact
from factfold.reader.snapshot import as_records
from factfold.store.manifest import Manifest

# Neo4j's index takes keys of a little over 8,000 bytes.
_LONGEST_ID = 8000


class Items(NamedTuple):
    nodes: dict[str, dict[str, Any]]
    # By the id of the source node, and the relationship's own.
    edges: dict[tuple[str, str], dict[str, Any]]


def graph_items(manifest: Manifest, facts: pa.Table, subjects: set[str] | None = None) -> Items:
    """Gives the graph of these subjects' facts, or of all."""
    items = Items({}, {})
    for tenant, own in groupby(as_records(Fact, facts), lambda fact: fact.tenant):
        for edge in graph_of(tenant, own, manifest, {"status": None}).edges:
            if subjects is not None and edge.fact.subject not in subjects:
                continue
            source, target = (_node_id(tenant, node) for node in (edge.source, edge.target))
            for key, node in ((source, edge.source), (target, edge.target)):
                items.nodes.setdefault(
                    key, {"id": key, "tenant": tenant, "name": node.label, "kind": node.kind.title()}
                )
            edge_id = f"{edge.fact.fact_id}:{edge.target.id}"
            columns = {name: value for name, value in asdict(edge.fact).items() if value is not None}
            items.edges[source, edge_id] = {
                "source": source,
                "target": target,
                "edge_id": edge_id,
                "kind": edge.kind,
                "properties": columns | {"edge_id": edge_id},
            }
    return items


def changed_parts(manifest: Manifest, held: pa.Table, wanted: pa.Table) -> tuple[Items, Items]:
    """Gives both graphs, but only of the subjects whose part may differ."""
    changed = pa.concat_tables(rows.select(["subject"]) for rows in row_difference(held, wanted))
    subjects = {*changed["subject"].to_pylist()}
    # A fact points at a subject that it names, and at a value once that subject has no facts.
    subjects |= {*_where(wanted, "object", subjects)["subject"].to_pylist()}

    def part_of(facts: pa.Table) -> Items:
        named = {*_where(facts, "subject", subjects)["object"].to_pylist()}
        return graph_items(manifest, _where(facts, "subject", subjects | named), subjects)

    return part_of(held), part_of(wanted)


def _where(facts: pa.Table, column: str, values: set[str]) -> pa.Table:
    return facts.filter(pc.is_in(facts[column], pa.array(values, pa.string())))


def _node_id(tenant: str, node: Node) -> str:
    """Gives the node's id, which is ASCII. A long one is cut, and ends in a hash of the whole."""
    whole = f"{quote(tenant, safe='')}:{node.id}"
    return (
        whole if len(whole) <= _LONGEST_ID else f"{whole[:200]}#{hashlib.sha256(whole.encode()).hexdigest()}"
    )
