"""Carries out the erasures that have been decided. It needs only their keyed hashes, and is safe to repeat."""

from collections.abc import Iterator
from functools import partial
from itertools import accumulate, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from factfold.publish.rewriting import each_part, rewrite_versions
from factfold.store.decisions import Decisions
from factfold.store.intake import Intake
from factfold.store.manifest import Manifest, Part
from factfold.store.redaction import redact_ledger
from factfold.store.rewriting import rewrite_warehouse
from factfold.store.sealing import Sealer
from factfold.store.table import VersionedTable
from factfold.store.unsealing import unsealed
from factfold.store.warehouse import Warehouse

_PERSON = ["tenant", "subject"]
_NAMING_COLUMNS = [*_PERSON, "entity", "predicate", "object", "fact_id", "last_episode_id", "episode", "text"]
_CANDIDATES = pa.schema({"row_no": pa.int64(), **dict.fromkeys(_NAMING_COLUMNS, pa.string())})
_PEOPLE_AT_ONCE = 1_000_000


def finish_erasures(warehouse: Warehouse, intake: Intake) -> None:
    decisions = intake.decisions
    pending = [erasure for erasure in decisions.erasures if not erasure.is_done]
    if not pending:
        return
    # Only these: someone forgotten earlier may have come back with new events.
    _erase_from_versions(warehouse, Decisions(secret=decisions.secret, erasures=pending))
    erase_from_warehouse(warehouse, intake)
    for erasure in pending:
        erasure.is_done = True
    decisions.save(warehouse.store)


def erase_from_warehouse(warehouse: Warehouse, intake: Intake) -> None:
    redact_ledger(warehouse, intake.decisions)
    rewrite_warehouse(warehouse, intake, len(warehouse.shards))
    with warehouse.open() as shard, shard.transaction():
        shard.save_settings(erased=len(intake.decisions.erasures))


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


def _erase_from_versions(warehouse: Warehouse, pending: Decisions) -> None:
    table = warehouse.store.table
    with warehouse.connect() as graph:
        graph.give(published_people=published_people(warehouse))
        pending.apply_to(graph, "published_people")
        erasures = graph.arrow("matching_erasures")
        subjects = erasures["subject"].combine_chunks()
        found = dict(
            each_part(
                table,
                partial(_rows_of, table, warehouse.store.sealer(), subjects),
                table.manifests(skip_damaged=True),
            )
        )
        # One query judges the rows of every part, so they are numbered on from part to part.
        first_rows = dict(zip(found, accumulate((part.rows for part in found), initial=0), strict=False))
        candidates = [_CANDIDATES.empty_table()] + [
            rows.set_column(0, "row_no", pc.add(rows["row_no"], first_rows[part]))
            for part, rows in found.items()
            if rows
        ]
        graph.give(matching_erasures=erasures, candidates=pa.concat_tables(candidates))
        erased = graph.arrow("erased_rows", secret=pending.secret).sort_by("row_no")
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


def _edited(rows: pa.Table, first_row_no: int, erased: pa.Table) -> pa.Table:
    row_nos = pa.arange(first_row_no, first_row_no + rows.num_rows)
    if "last_episode_id" in rows.column_names:
        episodes = pc.if_else(pc.is_in(row_nos, erased["row_no"]), None, rows["last_episode_id"])
        rows = rows.set_column(rows.schema.get_field_index("last_episode_id"), "last_episode_id", episodes)
    return rows.filter(pc.invert(pc.is_in(row_nos, erased.filter(erased["is_removed"])["row_no"])))
