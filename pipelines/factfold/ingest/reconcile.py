"""Brings a shard into line with the ledger. Safe to repeat, so it also finishes what a killed run left."""

from collections import Counter
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from factfold.engine.workers import Workers
from factfold.store.shard import Shard
from factfold.store.warehouse import Warehouse


def reconcile(warehouse: Warehouse, workers: Workers) -> Counter[str]:
    """Follows the ledger in every shard. Returns the newly read `rows`, and their `duplicates` and `conflicts`."""
    with warehouse.open() as shard:
        reads = shard.arrow("ledger_reads")
        removed = shard.arrow("select * exclude (is_removed) from edited_rows where is_removed")
    counts = workers.map(partial(_reconcile_shard, warehouse, reads, removed), warehouse.shards)
    if removed.num_rows:
        with warehouse.open() as shard:
            shard.con.execute("delete from edited_rows where is_removed")
    return sum(counts, Counter())


def _reconcile_shard(warehouse: Warehouse, reads: pa.Table, removed: pa.Table, number: int) -> Counter[str]:
    with warehouse.open(number) as shard:
        with shard.transaction():
            counts = _follow_ledger(shard, reads, removed)
        shard.sweep()
    return counts


def _follow_ledger(shard: Shard, reads: pa.Table, removed: pa.Table) -> Counter[str]:
    settled, last_read_id = shard.setting("settled_read_id", 0), pc.max(reads["read_id"]).as_py() or 0
    shard.replace_segments(
        [segment for segment in shard.segments if segment.first_read_id > last_read_id], []
    )
    shard.give(ledger_reads=reads, removed_rows=removed)
    shard.bind(settled_read_id=settled)
    has_cuts = removed.num_rows or shard.scalar("select exists (from new_cuts)")
    if settled == last_read_id and not has_cuts:
        return Counter()
    rows, repeats = shard.scalar("select count(*) from new_events"), shard.arrow("repeats")
    if has_cuts or pc.any(reads["is_outdated"]).as_py():
        shard.give(obsolete=(obsolete := shard.arrow("obsolete_rows")))
        shard.insert("stale_subjects", "select distinct tenant, subject from obsolete")
        shard.insert("cuts", "new_cuts")
        shard.remove_events(obsolete)
    conflicts = 0
    if repeats.num_rows:
        shard.give(repeats=repeats)
        shard.insert("repeated_keys", "select event_key from repeated_ids except from repeated_keys")
        conflicts = shard.scalar("select count(*) from repeated_ids where is_conflict")
    shard.save_settings(settled_read_id=last_read_id)
    shard.compact()
    return Counter(rows=rows, duplicates=pc.sum(repeats["duplicates"]).as_py() or 0, conflicts=conflicts)
