"""Decides what to read of each table, by comparing it with the ledger."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from factfold.ingest.files import LogFile
from factfold.ingest.plan import KnownFile, PlannedRead, SourcePlan, path_key
from factfold.ingest.tables.table import Table


def plan_table(plan: SourcePlan, table: Table, known: Sequence[KnownFile], file_ids: Iterator[int]) -> None:
    """Adds the table's read to the plan. The ledger has its definition as `stamp`, its position as `digest`."""
    reading, key = plan.reading, path_key(table.name)
    old = next((file for file in known if file.path_key == key and not file.is_replaced), None)
    is_same = old is not None and old.stamp == table.definition
    if old and old.is_dropped and is_same:
        return
    goes_on = old is not None and is_same and not reading.is_ahead_of(old)
    change = table.change_since(old.digest if old and goes_on else None)
    edited_id = None
    if old and (change.is_refilled or not (goes_on or (is_same and change.is_whole))):
        # As with a file that was overwritten, the rows that the table no longer gives stay as they were read.
        plan.updates.append(replace(old, is_replaced=True))
        if reading.is_ahead_of(old):
            plan.unreachable.append(old)
        edited_id = None if is_same else old.file_id
        old = None
    file = old or KnownFile(
        next(file_ids),
        reading.source,
        table.name,
        key,
        table.definition,
        reading.mapping,
        reading.field_paths,
    )
    if change.rows:
        first_line = file.next_line if goes_on and not change.is_whole else 1
        log = LogFile(table.name, 0, table.definition)
        plan.reads.append(
            PlannedRead(file, log, first_line, change=change, may_repair=old is None, edited_id=edited_id)
        )
    elif change.position != file.digest:
        plan.updates.append(replace(file, digest=change.position))
