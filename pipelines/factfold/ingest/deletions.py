"""Finds the rows that a change feed has marked as deleted. They stay stored, so dropping the mark restores them."""

import pyarrow as pa

from factfold.store.warehouse import Warehouse


def follow_deletions(warehouse: Warehouse, *, has_new_marks: bool) -> None:
    """Bring each shard's `deleted_keys` up to date. A mark that has only an id may lie in another shard."""
    if has_new_marks:
        with warehouse.open() as shard:
            shard.save_settings(has_deletions=True)
    if not warehouse.setting("has_deletions"):
        return
    marks = []
    for number in warehouse.shards:
        with warehouse.open(number) as shard:
            marks.append(shard.arrow("deletion_marks"))
    for number in warehouse.shards:
        with warehouse.open(number) as shard, shard.transaction():
            shard.give(all_marks=pa.concat_tables(marks))
            if (subjects := shard.arrow("redeleted_subjects")).num_rows:
                shard.give(changed_subjects=subjects)
                shard.insert("stale_subjects", "changed_subjects")
                shard.con.execute("delete from main.deleted_keys")
                shard.insert("deleted_keys", "marked_keys")
