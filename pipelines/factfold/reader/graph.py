"""Facts as edges between subjects, their own entities, and values."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote

from factfold.common.names import COHORT_SUBJECT
from factfold.common.values import compared
from factfold.errors import MissingExtraError
from factfold.reader.records import Fact
from factfold.reader.selection import Filters, select
from factfold.reader.snapshot import Snapshot, as_records, with_covered
from factfold.store.manifest import Manifest
from factfold.text.words import mentions

if TYPE_CHECKING:
    import networkx as nx

# The columns that an edge carries, with their types.
EDGE_COLUMNS: dict[str, type] = {
    **dict.fromkeys(("fact_id", "predicate", "object", "basis", "status"), str),
    **dict.fromkeys(("confidence", "calibrated_confidence"), float),
    **dict.fromkeys(("evidence_count", "total_count"), int),
    **dict.fromkeys(("valid_from", "last_supported_at"), datetime),
    "entity": str,
}


@dataclass(frozen=True)
class Node:
    kind: str
    # An entity's key begins with its owner, so that two people's Mochi never meet.
    key: tuple[str, ...]
    label: str = field(compare=False)

    @property
    def id(self) -> str:
        return ":".join([self.kind, *(quote(part, safe="") for part in self.key)])


class Edge(NamedTuple):
    source: Node
    target: Node
    fact: Fact

    @property
    def kind(self) -> str:
        """The predicate as Neo4j names a relationship's type."""
        return re.sub(r"\W", "_", self.fact.predicate).upper()

    def properties(self) -> dict[str, Any]:
        """Those that have a value, with times in ISO 8601."""
        given = {name: value for name in EDGE_COLUMNS if (value := getattr(self.fact, name)) is not None}
        return {name: v.isoformat() if isinstance(v, datetime) else v for name, v in given.items()}


@dataclass(frozen=True)
class Graph:
    tenant: str
    edges: list[Edge]

    def nodes(self) -> list[Node]:
        return [*dict.fromkeys(node for edge in self.edges for node in (edge.source, edge.target))]

    def to_networkx(self) -> "nx.MultiDiGraph":
        try:
            import networkx as nx
        except ImportError:
            raise MissingExtraError("A NetworkX or GraphML graph", "graph") from None
        graph = nx.MultiDiGraph(tenant=self.tenant)
        graph.add_nodes_from((node.id, {"kind": node.kind, "label": node.label}) for node in self.nodes())
        # GraphML wants edge ids that are unique in the whole file, and one fact may name two entities.
        for number, edge in enumerate(self.edges):
            graph.add_edge(edge.source.id, edge.target.id, f"e{number}", **edge.properties())
        return graph


def whole_graph(snapshot: Snapshot, filters: Filters) -> Graph:
    facts = with_covered(as_records(Fact, snapshot.fact_table()), snapshot.covered())
    return graph_of(snapshot.tenant, facts, snapshot.manifest, filters)


def graph_of(tenant: str, facts: Iterable[Fact], manifest: Manifest, filters: Filters) -> Graph:
    """`facts` are all of one tenant's, in order of subject."""
    facts = _personal(facts)
    subjects = {fact.subject for fact in facts}
    edges = []
    for _, owned in groupby(facts, lambda fact: fact.subject):
        edges += _edges(manifest, [*owned], subjects.__contains__, filters)
    return Graph(tenant, edges)


def neighbors(snapshot: Snapshot, subject: str, hops: int, filters: Filters) -> list[Fact]:
    """Breadth first, along facts from what they are about to what they name."""

    def facts_of(owner: str) -> list[Fact]:
        return _personal(snapshot.facts(owner))

    frontier = [Node("subject", (subject,), subject)]
    visited = set(frontier)
    reached: dict[Fact, None] = {}
    while frontier and hops:
        sources, owners = set(frontier), dict.fromkeys(node.key[0] for node in frontier)
        frontier, hops = [], hops - 1
        for owner in owners:
            for edge in _edges(
                snapshot.manifest, facts_of(owner), lambda name: bool(facts_of(name)), filters
            ):
                if edge.source in sources:
                    reached[edge.fact] = None
                    if edge.target.kind != "value" and edge.target not in visited:
                        visited.add(edge.target)
                        frontier.append(edge.target)
    return [*reached]


def _personal(facts: Iterable[Fact]) -> list[Fact]:
    return [fact for fact in facts if fact.subject != COHORT_SUBJECT]


def _edges(
    manifest: Manifest, owned: Sequence[Fact], is_subject: Callable[[str], bool], filters: Filters
) -> list[Edge]:
    """The edges of one subject's facts. Their own entities go before a subject of the same name."""
    entities = {
        fact.entity: Node("entity", (fact.subject, compared(fact.entity)), fact.entity)
        for fact in owned
        if fact.entity and not manifest.predicate(fact.predicate).per
    }
    edges = []
    for fact in select(owned, manifest, **filters):
        # A context is no thing of the subject's, so its fact is an edge from the subject.
        thing = None if manifest.predicate(fact.predicate).per else fact.entity
        source = entities[thing] if thing else Node("subject", (fact.subject,), fact.subject)
        targets = [node for name, node in entities.items() if node != source and mentions(fact.object, name)]
        if not targets and fact.object != fact.subject and is_subject(fact.object):
            targets = [Node("subject", (fact.object,), fact.object)]
        if not targets:
            value = compared(fact.object, manifest.predicate(fact.predicate).case_sensitive)
            targets = [Node("value", (value,), fact.object)]
        edges += [Edge(source, target, fact) for target in dict.fromkeys(targets)]
    return edges
