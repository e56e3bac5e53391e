"""Finds the rows that a change feed has marked as deleted. They stay stored, so dropping the mark restores them."""

import pyarrow as pa

from factfold.store.warehouse import Warehouse


def follow_deletions(warehouse: Warehouse) -> None:
    """Bring each shard's `deleted_keys` up to date. A mark that has only an id may lie in another shard."""
    marks, is_needed = [], False
    for number in warehouse.shards:
        with warehouse.open(number) as shard:
            marks.append(shard.arrow("deletion_marks"))
            is_needed |= bool(marks[-1].num_rows or shard.scalar("select exists (from deleted_keys)"))
    for number in warehouse.shards if is_needed else ():
        with warehouse.open(number) as shard, shard.transaction():
            shard.give(all_marks=pa.concat_tables(marks))
            if (subjects := shard.arrow("redeleted_subjects")).num_rows:
                shard.give(changed_subjects=subjects)
                shard.insert("stale_subjects", "changed_subjects")
                shard.con.execute("delete from main.deleted_keys")
                shard.insert("deleted_keys", "marked_keys")
