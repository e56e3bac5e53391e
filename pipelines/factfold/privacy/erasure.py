"""Carries out the erasures that have been decided. It needs only their keyed hashes, and is safe to repeat."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from factfold.common.schema import TIMESTAMP
from factfold.consolidate.shared import short_shared_facts
from factfold.engine.graph import Row
from factfold.privacy.republishing import FACT_TABLES
from factfold.publish.rewriting import each_part, rewrite_versions
from factfold.store.decisions import Decisions
from factfold.store.erased import ErasedParts
from factfold.store.erasures import Erasure
from factfold.store.intake import Intake
from factfold.store.manifest import Manifest, Part
from factfold.store.people import linked_ids
from factfold.store.redaction import redact_ledger
from factfold.store.rewriting import rewrite_warehouse
from factfold.store.sealing import Sealer
from factfold.store.table import VersionedTable
from factfold.store.unsealing import unsealed
from factfold.store.warehouse import Warehouse

_PERSON = ["tenant", "subject"]
_FACT = ["subject", "fact_id", "entity", "predicate", "object"]
_NAMING_COLUMNS = ["tenant", *_FACT, "last_episode_id", "episode", "text"]
_CANDIDATES = pa.schema(
    {"row_no": pa.int64(), **dict.fromkeys(_NAMING_COLUMNS, pa.string()), "time": TIMESTAMP}
)
# A row that stays loses its episode's id or, if it has a `text` here, some sentences.
_EDITS = pa.schema({"row_no": pa.int64(), "is_removed": pa.bool_(), "text": pa.string()})
_PEOPLE_AT_ONCE = 1_000_000


def finish_erasures(warehouse: Warehouse, intake: Intake) -> None:
    decisions = intake.decisions
    pending = [erasure for erasure in decisions.erasures if not erasure.is_done]
    if not pending:
        return
    # Only these: someone forgotten earlier may have come back with new events.
    erase_from_versions(warehouse, decisions, pending)
    erase_from_warehouse(warehouse, intake)
    erase_short_facts(warehouse, decisions)
    for erasure in pending:
        erasure.is_done = True
    decisions.save(warehouse.store)


def erase_from_warehouse(warehouse: Warehouse, intake: Intake) -> None:
    redact_ledger(warehouse, intake.decisions)
    rewrite_warehouse(warehouse, intake, len(warehouse.shards))
    with warehouse.open() as shard, shard.transaction():
        shard.save_settings(erased=len(intake.decisions.erasures))


def erase_short_facts(warehouse: Warehouse, decisions: Decisions) -> None:
    """Take out of each version the shared facts that fall short without the erased votes."""
    table = warehouse.store.table
    manifests = table.manifests(skip_damaged=True)
    short = short_shared_facts(warehouse, decisions, manifests)
    if not any(short.values()):
        return
    previous = {later.version: earlier.version for earlier, later in pairwise(manifests)}

    def without_short(manifest: Manifest, name: str, part: Part) -> list[pa.Table] | None:
        # A version's changes also name the facts that it ended.
        versions = [manifest.version, previous.get(manifest.version, 0) * (name == "changes")]
        ids = [fact_id for version in versions for fact_id in short.get(version, ())]
        if not ids or name not in FACT_TABLES:
            return None
        rows = table.open(part).read()
        kept = rows.filter(~pc.field("fact_id").isin(ids))
        return [kept] if kept.num_rows < rows.num_rows else None

    rewrite_versions(warehouse.store, without_short)


def published_people(warehouse: Warehouse) -> pa.Table:
    """Every tenant and subject that any version names."""
    table = warehouse.store.table

    def people_in(_: Manifest, __: str, part: Part) -> pa.Table:
        return (
            table.open(part, in_ranges=True).read(_PERSON).group_by(_PERSON, use_threads=False).aggregate([])
        )

    people = distinct = pa.schema(dict.fromkeys(_PERSON, pa.string())).empty_table()
    for _, found in each_part(table, people_in, table.manifests(skip_damaged=True)):
        people = pa.concat_tables([people, found]) if found else people
        if people.num_rows > distinct.num_rows + _PEOPLE_AT_ONCE:
            people = distinct = people.group_by(_PERSON).aggregate([])
    return people.group_by(_PERSON).aggregate([])


def published_facts(warehouse: Warehouse, tenant: str, subjects: Sequence[str]) -> list[Row]:
    """Each fact that any version has of these subjects, once, and whether it `is_current` in the newest."""
    table = warehouse.store.table
    manifests = table.manifests(skip_damaged=True)
    newest = manifests[-1].tables["facts"].files if manifests else ()
    read = partial(_rows_of, table, warehouse.store.sealer(), pa.array(subjects, pa.string()))
    facts: dict[str, Row] = {}
    for part, rows in each_part(table, read, manifests):
        own = rows and rows.filter((pc.field("tenant") == tenant) & pc.field("fact_id").is_valid())
        for row in own.group_by(_FACT).aggregate([]).to_pylist() if own else ():
            if part in newest or row["fact_id"] not in facts:
                facts[row["fact_id"]] = row | {"is_current": part in newest}
    return list(facts.values())


def erase_from_versions(warehouse: Warehouse, decisions: Decisions, erasures: list[Erasure]) -> None:
    table, links = warehouse.store.table, linked_ids(warehouse)
    people = pa.concat_tables([published_people(warehouse), links.select(_PERSON)])
    with warehouse.connect() as graph:
        graph.give(published_people=people, linked_ids=links)
        Decisions(secret=decisions.secret, erasures=erasures).apply_to(graph, "published_people")
        whole_ids = graph.arrow("select subject from matching_erasures where predicate is null")["subject"]
        # A version may have a person's facts under an id that has since become their alias.
        partial_ids = graph.arrow("partly_erased_ids")["subject"]
        subjects = pa.chunked_array([*whole_ids.chunks, *partial_ids.chunks], pa.string()).unique()
        read = partial(_rows_of, table, warehouse.store.sealer(), subjects)
        found = dict(each_part(table, read, table.manifests(skip_damaged=True)))
        # One query judges the rows of every part, so they are numbered on from part to part.
        first_rows = dict(zip(found, accumulate((part.rows for part in found), initial=0), strict=False))
        candidates = pa.concat_tables(
            [_CANDIDATES.empty_table()]
            + [
                rows.set_column(0, "row_no", pc.add(rows["row_no"], first_rows[part]))
                for part, rows in found.items()
                if rows
            ]
        )
        graph.give(candidates=candidates)
        whole = graph.arrow("select *, null::varchar as text from erased_rows").cast(_EDITS)
    in_part = candidates.filter(pc.is_in(candidates["subject"], partial_ids))
    edits = pa.Table.from_pylist([*_partial_edits(ErasedParts(decisions, erasures, links), in_part)], _EDITS)
    erased = pa.concat_tables([whole, edits]).sort_by("row_no")
    row_nos = erased["row_no"].to_numpy()

    def without_erased(_: Manifest, __: str, part: Part) -> Iterator[pa.Table] | None:
        first = first_rows[part]
        start, end = np.searchsorted(row_nos, [first, first + part.rows])
        if start == end:
            return None
        file = table.open(part, in_ranges=True)
        return (
            _edited(rows, first + offset, erased[start:end])
            for offset, rows in zip(file.first_rows, file.chunks(), strict=False)
        )

    rewrite_versions(
        warehouse.store, without_erased, damaged={part for part, rows in found.items() if rows is None}
    )


def _rows_of(
    table: VersionedTable, sealer: Sealer | None, subjects: pa.Array, manifest: Manifest, _: str, part: Part
) -> pa.Table:
    """What names the part's rows of these subjects. It reads the tenants too, to find any damage there."""
    file = table.open(part, in_ranges=True)
    is_theirs = pc.is_in(file.read(_PERSON)["subject"], subjects)
    columns = [column for column in _CANDIDATES.names if column in file.schema.names]
    found = [_CANDIDATES.empty_table()]
    for group, (start, end) in enumerate(pairwise(file.first_rows)):
        if len(places := np.flatnonzero(is_theirs[start:end])):
            found.append(
                file.read(columns, [group]).take(places).append_column("row_no", pa.array(places + start))
            )
    return unsealed(manifest, pa.concat_tables(found, promote_options="default"), sealer)


def _partial_edits(parts: ErasedParts, candidates: pa.Table) -> Iterator[Row]:
    for row in candidates.to_pylist():
        if not (erased := parts.of(row["tenant"], row["subject"])):
            continue
        if row["fact_id"] is None:
            if row["text"] and (text := erased.text(row["text"], row["episode"], row["time"])) != row["text"]:
                yield {"row_no": row["row_no"], "is_removed": text is None, "text": text}
        elif erased.value(row["predicate"], row["entity"], row["object"], None) != row["object"]:
            yield {"row_no": row["row_no"], "is_removed": True}


def _edited(rows: pa.Table, first_row_no: int, edits: pa.Table) -> pa.Table:
    row_nos = pa.arange(first_row_no, first_row_no + rows.num_rows)
    places = pc.index_in(row_nos, edits["row_no"])
    texts = edits["text"].take(places)
    # A vector and a fact's id both follow from the words. The next run makes them anew.
    columns = {
        "last_episode_id": None,
        "text": texts,
        "embedding": None,
        "is_quotable": False,
        "fact_ids": None,
    }
    for name in columns.keys() & rows.column_names:
        new = (
            pc.if_else(places.is_valid(), columns[name], rows[name])
            if name != "text"
            else pc.coalesce(texts, rows[name])
        )
        rows = rows.set_column(rows.schema.get_field_index(name), name, new)
    return rows.filter(pc.invert(pc.is_in(row_nos, edits.filter(edits["is_removed"])["row_no"])))
