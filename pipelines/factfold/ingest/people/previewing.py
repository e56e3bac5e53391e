"""Looks at new records before the gate does, since those that it keeps out may name a forgotten person's other ids."""

from dataclasses import replace
from itertools import pairwise

import pyarrow as pa

from factfold.config.serving import INBOX_SOURCES
from factfold.config.settings import Config
from factfold.config.source import Source
from factfold.engine.graph import Graph
from factfold.ingest.batches import ParseOrder
from factfold.ingest.missing_fields import field_names
from factfold.ingest.parse import parse
from factfold.ingest.people.covering import extension, give_decisions, keep_erased_links
from factfold.ingest.plan import Reading
from factfold.store.decisions import Decisions, Erasure
from factfold.store.links import SubjectField
from factfold.store.migrations.ledger import released_mapping
from factfold.store.segments import RECORDS
from factfold.store.warehouse import Warehouse

_COLUMNS = ("read_id", "line", "place", "tenant", "subject", "alias", "occurred_at")
_IDS = pa.schema(map(RECORDS.field, _COLUMNS))
# No record has it, so no erasure carries over from it.
_NO_FIELD = "factfold_unknown_field"
# The erasures that were made under each `SubjectField.origin`.
_Earlier = dict[tuple[str | None, str | None], list[Erasure]]


def follow_new_records(
    config: Config,
    warehouse: Warehouse,
    decisions: Decisions,
    name: str,
    order: ParseOrder | None,
    mappings: set[str],
) -> None:
    """Note in the decisions what the records that are about to be read show of forgotten people.

    `mappings` are those under which the source's files were read.
    """
    before = len(decisions.erasures), decisions.links.model_copy(deep=True)
    source, noted = config.sources[name], decisions.links.subject_fields
    if name not in noted and name not in INBOX_SOURCES and decisions.erasures:
        if mappings and Reading.of(config, name).mapping not in mappings:
            if not order:
                return
            path = _released_field(config, warehouse, order, mappings)
            noted[name] = [SubjectField(path=path, expression=source.derive.get(path or ""), since=0)]
        elif not mappings and (departed := sorted(noted.keys() - {*config.sources, *INBOX_SOURCES})):
            # It may be the same source under a new name.
            noted[name] = noted.pop(departed[0])
    earlier = _earlier_fields(decisions, name, source)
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


def _released_field(
    config: Config, warehouse: Warehouse, order: ParseOrder, mappings: set[str]
) -> str | None:
    """The subject field of an earlier release, which kept only a hash of the mapping."""
    present = order.source.fields.subject
    for path in (present, None, *field_names(order.source, order.reads)):
        if released_mapping(config, _with_subject(order, path).source) in mappings:
            return path
    # Something else has changed. If no stored subject is among the new ones, their field has too.
    ids = _ids(warehouse, order)
    for number in warehouse.shards:
        with warehouse.open(number) as shard:
            shard.give(new_ids=ids)
            if shard.scalar("select exists (from events semi join new_ids using (tenant, subject))"):
                return present
    return _NO_FIELD


def _earlier_fields(decisions: Decisions, name: str, source: Source) -> _Earlier:
    """Note the source's subject field. Returns each other field that it had, with the erasures of that time."""
    fields, count = decisions.links.subject_fields.setdefault(name, []), len(decisions.erasures)
    path = source.fields.subject
    present = SubjectField(path=path, expression=source.derive.get(path or ""), since=count)
    if fields and fields[-1].origin != present.origin and fields[-1].since == count:
        fields.pop()
    if not fields or fields[-1].origin != present.origin:
        present.since = count if fields else 0
        fields.append(present)
    earlier: _Earlier = {}
    for field, following in pairwise(fields):
        if field.origin != present.origin:
            earlier.setdefault(field.origin, []).extend(decisions.erasures[field.since : following.since])
    return earlier


def _carry(
    warehouse: Warehouse,
    graph: Graph,
    decisions: Decisions,
    order: ParseOrder,
    earlier: _Earlier,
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
    graph.give(old_ids=pa.concat_tables(_ids(warehouse, _with_subject(order, *each)) for each in earlier))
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


def _with_subject(order: ParseOrder, path: str | None, expression: str | None = None) -> ParseOrder:
    fields = order.source.fields.model_copy(update={"subject": path, "alias": None})
    derive = order.source.derive | ({path: expression} if path and expression else {})
    return replace(order, source=order.source.model_copy(update={"fields": fields, "derive": derive}))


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
