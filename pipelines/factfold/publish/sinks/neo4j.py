"""A Neo4j graph: subjects, their entities and values as nodes, and facts as relationships."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC
from itertools import islice
from typing import Any

from factfold.config.serving import Sink
from factfold.errors import MissingExtraError
from factfold.publish.sinks.difference import batches, item_difference
from factfold.publish.sinks.graph_items import Items, changed_parts, graph_items
from factfold.publish.sinks.transfer import Transfer

try:
    from neo4j import GraphDatabase, Session, Transaction
    from neo4j.time import DateTime
except ImportError:
    raise MissingExtraError("A Neo4j sink", "neo4j") from None

_BATCH = 1000
# Neo4j keeps a whole transaction in memory.
_BATCHES_IN_TRANSACTION = 50

# Every node of the sink has the label `Factfold`, and every relationship an `edge_id`. Nothing else is touched.
# The one node with the label `FactfoldStore` bears the mark.
_CONSTRAINTS = (
    "create constraint factfold_id if not exists for (node:Factfold) require node.id is unique",
    "create constraint factfold_store if not exists for (node:FactfoldStore) require node.id is unique",
)
_READ_MARK = "match (owner:FactfoldStore) return owner.mark, owner.node_count"
_SET_MARK = "merge (owner:FactfoldStore {id: 'owner'}) set owner.mark = $mark, owner.node_count = $count"
_COUNT_NODES = "match (node:Factfold) return count(node)"
_READ_NODES = "match (node:Factfold) return properties(node)"
_EDGES = "match (source:Factfold)-[edge]->(:Factfold) where edge.edge_id is not null"
_READ_EDGES = f"{_EDGES} return source.id, properties(edge)"
_EDGE = "unwind $rows as row match (:Factfold {id: row.source})-[edge]->(:Factfold) where edge.edge_id = row.edge_id"
_DELETE_EDGES = f"{_EDGE} delete edge"
_UPDATE_EDGES = f"{_EDGE} set edge = row.properties"
_DELETE_UNUSED_NODES = (
    "unwind $rows as id match (node:Factfold {id: id}) optional match (node)-[edge]-(:Factfold) "
    "with node, count(edge.edge_id) as edges where edges = 0 detach delete node"
)
_WRITE_NODES = "unwind $rows as row merge (node:Factfold:{kind} {{id: row.id}}) set node += row"
_ADD_EDGES = (
    "unwind $rows as row match (source:Factfold {{id: row.source}}) match (target:Factfold {{id: row.target}}) "
    "create (source)-[edge:`{kind}`]->(target) set edge = row.properties"
)


def make_equal(sink: Sink, transfer: Transfer) -> None:
    """A small difference is one transaction, so that a query sees one version or the next."""
    assert sink.url
    auth = sink.password and (sink.user, sink.password.get_secret_value())
    settings: dict[str, Any] = {"connection_timeout": 10, "telemetry_disabled": True}
    with (
        GraphDatabase.driver(sink.url.get_secret_value(), auth=auth or None, **settings) as driver,
        driver.session(database=sink.database, notifications_min_severity="OFF") as session,
    ):
        graph = _Graph(session, transfer)
        held = transfer.facts_behind(graph.claim())
        if held is None:
            graph.write(graph.read(), graph_items(transfer.manifest, transfer.facts))
        else:
            graph.write(*changed_parts(transfer.manifest, held, transfer.facts))


class _Graph:
    def __init__(self, session: Session, transfer: Transfer) -> None:
        self._session, self._transfer = session, transfer

    def claim(self) -> str | None:
        """Makes sure that the graph is this store's. Gives its mark, unless someone has added or deleted nodes."""
        mark, count = next(iter(self._ask(_READ_MARK)), (None, None))

        def fact_ids() -> list[str] | None:
            if not all({"id", "tenant", "kind"} <= node.keys() for (node,) in self._ask(_READ_NODES)):
                return None
            return [edge.get("fact_id") for _, edge in self._ask(_READ_EDGES)]

        self._transfer.claim("the graph", mark, fact_ids)
        for constraint in _CONSTRAINTS:
            self._ask(constraint)
        return mark if self._ask(_COUNT_NODES) == [(count,)] else None

    def read(self) -> Items:
        edges = {
            (source, edge["edge_id"]): {"properties": _plain(edge)} for source, edge in self._ask(_READ_EDGES)
        }
        return Items({node["id"]: node for (node,) in self._ask(_READ_NODES)}, edges)

    def write(self, held: Items, wanted: Items) -> None:
        steps = _statements(held, wanted)
        while True:
            with self._transfer.call():
                transaction = self._session.begin_transaction()
            part = [*islice(steps, _BATCHES_IN_TRANSACTION)]
            self._ask(_SET_MARK, transaction, mark=self._transfer.unfinished_mark, count=-1)
            for statement, rows in part:
                self._ask(statement, transaction, rows=rows)
            if is_last := len(part) < _BATCHES_IN_TRANSACTION:
                [(count,)] = self._ask(_COUNT_NODES, transaction)
                self._ask(_SET_MARK, transaction, mark=self._transfer.mark, count=count)
            with self._transfer.call():
                transaction.commit()
            if is_last:
                return

    def _ask(self, statement: str, within: Transaction | None = None, **values: Any) -> list[tuple[Any, ...]]:
        with self._transfer.call():
            records = iter((within or self._session).run(statement, values))
        found: list[tuple[Any, ...]] = []
        while True:
            with self._transfer.call():
                found += (part := [*map(tuple, islice(records, _BATCH))])
            if not part:
                return found


def _statements(held: Items, wanted: Items) -> Iterator[tuple[str, Sequence[Any]]]:
    """Gives each statement that turns the one graph into the other, with a batch of rows."""
    changed_nodes, gone_nodes = item_difference(held.nodes.items(), wanted.nodes)
    changed_edges, gone_edges = item_difference(
        ((key, edge["properties"]) for key, edge in held.edges.items()),
        {key: edge["properties"] for key, edge in wanted.edges.items()},
    )
    work: dict[str, list[Any]] = defaultdict(list)
    work[_DELETE_EDGES] = [{"source": source, "edge_id": edge_id} for source, edge_id in gone_edges]
    # A label or a type cannot be a parameter. A kind holds only letters, digits and `_`.
    for node in map(wanted.nodes.__getitem__, changed_nodes):
        work[_WRITE_NODES.format(kind=node["kind"])].append(node)
    for key in changed_edges:
        edge = wanted.edges[key]
        work[_UPDATE_EDGES if key in held.edges else _ADD_EDGES.format(kind=edge["kind"])].append(edge)
    work[_DELETE_UNUSED_NODES] = gone_nodes
    return ((statement, part) for statement, rows in work.items() for part in batches(rows, _BATCH))


def _plain(properties: dict[str, Any]) -> dict[str, Any]:
    """Gives times in UTC, as they were written, since not every server gives the zone back."""
    return {
        name: v.to_native().replace(tzinfo=UTC) if isinstance(v, DateTime) else v
        for name, v in properties.items()
    }
