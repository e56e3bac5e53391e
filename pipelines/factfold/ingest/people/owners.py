"""Finds the person of each id that is both claimed and claims others. SQL does the rest."""

import pyarrow as pa

from factfold.engine.graph import Step

_OWNERS = pa.schema(dict.fromkeys(("node", "owner"), pa.string()))


def _chained_owners(chained_claims: pa.Table) -> tuple[pa.Table]:
    """Ids that claim each other in a circle are one person, known by the least of them."""
    owners: dict[str, str] = {}
    if chained_claims.num_rows:
        import networkx as nx

        claims = nx.DiGraph(
            zip(*(chained_claims[end].to_pylist() for end in ("claimer", "node")), strict=True)
        )
        circles = nx.condensation(claims)
        persons: dict[int, str] = {}
        for circle in nx.topological_sort(circles):
            members = circles.nodes[circle]["members"]
            claimers = {persons[claimer] for claimer in circles.predecessors(circle)}
            persons[circle] = claimers.pop() if len(claimers) == 1 else min(members)
            owners |= dict.fromkeys(members, persons[circle])
    return (pa.table([list(owners), list(owners.values())], schema=_OWNERS),)


CHAINED_OWNERS = Step(_chained_owners, ("chained_claims",), ("chained_owners",))
