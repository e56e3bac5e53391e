"""Compares an overwritten file, or a table that is read anew, with the rows that it gave before."""

import logging
from collections.abc import Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from factfold.config.serving import INBOX_SOURCES
from factfold.ingest.plan import KnownFile, PlannedRead
from factfold.store.warehouse import Warehouse

log = logging.getLogger("factfold")

_COMPARED_READS = pa.schema(
    {
        "read_id": pa.int32(),
        "file_id": pa.int32(),
        "path_key": pa.string(),
        "may_repair": pa.bool_(),
        # Which of a stored read's rows an operator must decide on, if they are gone: all, between or none.
        "asks": pa.string(),
    }
)


def find_edits(
    warehouse: Warehouse,
    new_reads: Mapping[int, PlannedRead],
    known: Sequence[KnownFile],
    updates: Sequence[KnownFile],
) -> pa.Table | None:
    """The rows for the ledger's `edited_rows`. The new reads, by id, are in the shards but not yet recorded."""
    files = {file.file_id: file for file in (*known, *updates, *(read.file for read in new_reads.values()))}
    at_place = {_place(read.file): read for read in new_reads.values()}
    earlier = [file for file in files.values() if file.is_replaced and _place(file) in at_place]
    if not earlier:
        return None
    with warehouse.open() as shard:
        query = "select read_id, file_id from reads where kept_below is distinct from 0"
        stored_reads = shard.con.execute(query).fetchall()
    asks = {file.file_id: _asks(file, at_place[_place(file)]) for file in earlier}
    places = set(map(_place, earlier))
    old = [
        {"read_id": read_id, "file_id": file_id, "path_key": _place(files[file_id]), "asks": asks[file_id]}
        for read_id, file_id in stored_reads
        if file_id in asks
    ]
    new = [
        {"read_id": read_id, "path_key": _place(read.file), "may_repair": read.may_repair}
        for read_id, read in new_reads.items()
        if _place(read.file) in places
    ]
    fresh = _from_shards(warehouse, "compared_rows", new)
    # A log that is emptied every day has many earlier contents, and nearly none has a record of today's.
    touched = set(_from_shards(warehouse, "touched_files", old, fresh_rows=fresh)["file_id"].to_pylist())
    old = [read for read in old if read["file_id"] in touched or read["asks"] == "all"]
    if not old:
        return None
    with warehouse.connect() as graph:
        graph.give(fresh_rows=fresh, earlier_rows=_from_shards(warehouse, "compared_rows", old))
        edits = graph.arrow("edits")
    # Only masking and erasure edit the inbox.
    own = [read_id for read_id, file_id in stored_reads if files[file_id].source in INBOX_SOURCES]
    of_logs = edits.filter(~pc.field("read_id").isin(pa.array(own, pa.int32())))
    if repaired := pc.sum(of_logs["is_repaired"]).as_py():
        log.info("%d stored event(s) were replaced by their edited records.", repaired)
    return edits.drop_columns("is_repaired")


def _place(file: KnownFile) -> str:
    return f"{file.path_key} {file.source}"


def _asks(earlier: KnownFile, read: PlannedRead) -> str:
    """A table's rows have no order, and its application may delete any of them."""
    return "all" if earlier.file_id == read.edited_id else "none" if read.change else "between"


def _from_shards(
    warehouse: Warehouse, query: str, reads: Sequence[Mapping[str, object]], **tables: pa.Table
) -> pa.Table:
    parts = []
    for number in warehouse.shards:
        with warehouse.open(number) as shard:
            shard.give(compared_reads=pa.Table.from_pylist(reads, _COMPARED_READS), **tables)
            parts.append(shard.arrow(query))
    return pa.concat_tables(parts)
