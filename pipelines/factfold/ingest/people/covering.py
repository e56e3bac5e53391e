"""Extends the erasure of a person to their other ids, with one more erasure for each."""

import pyarrow as pa

from factfold.common.schema import TIMESTAMP
from factfold.engine.graph import Graph
from factfold.store.decisions import Decisions, Erasure
from factfold.store.links import ErasedLink

_WHOLE_ERASURES = pa.schema(
    {"erasure_no": pa.int64(), "subject_key": pa.string(), "cutoff": TIMESTAMP, "is_own": pa.bool_()}
)
_ERASED_LINKS = pa.schema(dict.fromkeys(ErasedLink.model_fields, pa.string()))


def give_decisions(graph: Graph, decisions: Decisions) -> None:
    """Give the graph `whole_erasures` and `erased_links`."""
    whole = _whole_erasures(decisions)
    graph.bind(secret=decisions.secret, has_erasures=bool(whole))
    graph.give(
        whole_erasures=whole,
        erased_links=pa.Table.from_pylist([vars(link) for link in decisions.links.erased], _ERASED_LINKS),
    )


def _whole_erasures(decisions: Decisions) -> pa.Table:
    whole = [
        vars(erasure) | {"erasure_no": number, "is_own": erasure.alias_of is None}
        for number, erasure in enumerate(decisions.erasures)
        if erasure.is_of_whole_subject
    ]
    return pa.Table.from_pylist(whole, _WHOLE_ERASURES)


def cover(graph: Graph, decisions: Decisions) -> bool:
    """Add the erasures that the graph's links call for. Returns whether the decisions changed."""
    if not any(erasure.is_of_whole_subject for erasure in decisions.erasures):
        return False
    uncovered = graph.rows("uncovered_ids")
    for row in uncovered:
        name_key = decisions.name_key(row["id"]) if row["id"] else row["name_key"]
        added = extension(decisions.erasures[row["erasure_no"]], row["id_key"], name_key)
        decisions.erasures.append(added)
        # An operator lists an id to say who a forgotten person is under a new `fields.subject`.
        for *_, present in decisions.links.subject_fields.values() if row["is_listed"] else ():
            present.settle(present.at_risk & {added.alias_of})
    # The new erasures take records with them too.
    graph.give(whole_erasures=_whole_erasures(decisions))
    return keep_erased_links(graph, decisions) or bool(uncovered)


def keep_erased_links(graph: Graph, decisions: Decisions) -> bool:
    """Keep the hashes of those `recorded_links` whose records are erased. Returns whether one was new.

    A device that the person shared then stays no one's, and one that was theirs stays covered.
    """
    found = graph.rows("newly_erased_links")
    decisions.links.erased += [
        ErasedLink(
            alias_key=row["alias_key"],
            subject_key=row["subject_key"],
            name_key=decisions.name_key(row["alias"]),
        )
        for row in found
    ]
    return bool(found)


def extension(erasure: Erasure, subject_key: str, name_key: str | None) -> Erasure:
    """The same erasure of a whole subject, for another id of theirs."""
    return Erasure(
        subject_key=subject_key,
        name_key=name_key,
        alias_of=erasure.alias_of or erasure.subject_key,
        cutoff=erasure.cutoff,
        later_times=erasure.later_times,
    )
