"""Looks at new records before the gate does, since those that it keeps out may name a forgotten person's other ids."""

from dataclasses import replace
from itertools import pairwise

import pyarrow as pa

from factfold.config.source import Source
from factfold.engine.graph import Graph
from factfold.ingest.batches import ParseOrder
from factfold.ingest.parse import parse
from factfold.ingest.people.covering import extension, give_decisions, keep_erased_links
from factfold.store.decisions import Decisions, Erasure
from factfold.store.links import SubjectField
from factfold.store.segments import RECORDS
from factfold.store.warehouse import Warehouse

_COLUMNS = ("read_id", "line", "place", "tenant", "subject", "alias", "occurred_at")
_IDS = pa.schema(map(RECORDS.field, _COLUMNS))


def follow_new_records(
    warehouse: Warehouse, decisions: Decisions, name: str, source: Source, order: ParseOrder | None
) -> None:
    """Note in the decisions what the records that are about to be read show of forgotten people."""
    before = len(decisions.erasures), decisions.links.model_copy(deep=True)
    earlier = _earlier_fields(decisions, name, source.fields.subject)
    has_aliases = source.fields.alias and any(each.is_of_whole_subject for each in decisions.erasures)
    if order and (earlier or has_aliases):
        with warehouse.connect() as graph:
            graph.give(new_ids=_ids(warehouse, order))
            if earlier:
                _carry(warehouse, graph, decisions, order, earlier, decisions.links.subject_fields[name][-1])
            if has_aliases:
                give_decisions(graph, decisions)
                graph.give(recorded_links="from new_links")
                keep_erased_links(graph, decisions)
    if (len(decisions.erasures), decisions.links) != before:
        decisions.save(warehouse.store)


def _earlier_fields(decisions: Decisions, name: str, path: str | None) -> dict[str | None, list[Erasure]]:
    """Note the source's subject field. Returns each other field that it had, with the erasures of that time."""
    fields, count = decisions.links.subject_fields.setdefault(name, []), len(decisions.erasures)
    if not fields or fields[-1].path != path:
        if fields and fields[-1].since == count:
            fields.pop()
        if not fields or fields[-1].path != path:
            fields.append(SubjectField(path=path, since=count if fields else 0))
    earlier: dict[str | None, list[Erasure]] = {}
    for field, following in pairwise(fields):
        if field.path != path:
            earlier.setdefault(field.path, []).extend(decisions.erasures[field.since : following.since])
    return earlier


def _carry(
    warehouse: Warehouse,
    graph: Graph,
    decisions: Decisions,
    order: ParseOrder,
    earlier: dict[str | None, list[Erasure]],
    present: SubjectField,
) -> None:
    """Extend the erasures that were made under earlier subject fields to the ids that the same records now give."""
    erasures = [erasure for own in earlier.values() for erasure in own]
    by_key: dict[str, list[Erasure]] = {}
    for erasure in erasures:
        by_key.setdefault(erasure.subject_key, []).append(erasure)
    covered = {
        (each.subject_key, each.cutoff): each for each in decisions.erasures if each.is_of_whole_subject
    }
    graph.give(old_ids=pa.concat_tables(_ids(warehouse, _with_subject(order, path)) for path in earlier))
    graph.bind(secret=decisions.secret, erased_keys=[*by_key, *(key for key, _ in covered)])
    changes = graph.rows("changed_ids")
    for row in changes:
        for erasure in by_key.get(row["old_key"], ()):
            if not erasure.is_of_whole_subject:
                # What it keeps out is hashed with the old id, so it holds for no other.
                if row["old_key"] != row["new_key"]:
                    present.at_risk |= {erasure.subject_key} - present.followed
            elif (row["new_key"], erasure.cutoff) not in covered:
                added = extension(erasure, row["new_key"], decisions.name_key(row["subject"]))
                decisions.erasures.append(covered.setdefault((added.subject_key, added.cutoff), added))
    seen = {row["new_key"] for row in changes}
    unchanged = {row["new_key"] for row in changes if row["new_key"] == row["old_key"]}
    # An erasure of a whole person makes up for their erasures of parts.
    present.settle(unchanged | {each.alias_of or key for (key, _), each in covered.items() if key in seen})
    if graph.scalar("has_unmatched_ids"):
        present.at_risk |= {each.subject_key for each in erasures if not each.alias_of} - present.followed


def _with_subject(order: ParseOrder, path: str | None) -> ParseOrder:
    fields = order.source.fields.model_copy(update={"subject": path, "alias": None})
    return replace(order, source=order.source.model_copy(update={"fields": fields}))


def _ids(warehouse: Warehouse, order: ParseOrder) -> pa.Table:
    """The ids of each row that the order gives, in NFC."""
    with warehouse.connect() as graph:
        graph.give(
            parsed_ids=pa.concat_tables(
                batch.events.select(_COLUMNS).cast(_IDS) for batch in parse(graph, order)
            )
        )
        return graph.arrow(
            "select * replace (nfc_normalize(subject) as subject, nfc_normalize(alias) as alias) from parsed_ids"
        )
