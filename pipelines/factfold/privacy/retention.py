"""Drops message text and versions that have reached their age. Statements outlive their text."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pyarrow.compute as pc

from factfold.consolidate.counting import choose_events
from factfold.publish.rewriting import rewrite_versions
from factfold.publish.versions import prune
from factfold.store.intake import Intake
from factfold.store.manifest import Manifest, Part
from factfold.store.rewriting import rewrite_warehouse
from factfold.store.store import Store
from factfold.store.warehouse import Warehouse


def expire_messages(warehouse: Warehouse, intake: Intake, days: int, as_of: datetime) -> bool:
    """Returns whether any text was due."""
    # An `as_of` in the future must not destroy text early.
    before = min(as_of, datetime.now(UTC)) - timedelta(days=days)
    is_due = False
    for number in warehouse.shards:
        with warehouse.open(number) as shard, shard.transaction():
            has_words = "text is not null or (kind = 'memory' and predicate = 'quotation')"
            query = f"select exists (from events where occurred_at < $before and ({has_words}))"
            if shard.scalar(query, before=before):
                is_due = True
                choose_events(shard, intake.decisions, "from events where kind in ('user', 'memory')")
                # Without the user's words, a value that they did say would pass for an echo of memory.
                shard.remove_events(shard.arrow("said_memory_lines"))
    if not is_due:
        return False

    def recent_messages(_: Manifest, name: str, part: Part) -> Iterator[pa.Table] | None:
        if name != "messages":
            return None
        file, is_recent = warehouse.store.table.open(part, in_ranges=True), pc.field("time") >= before
        has_old = file.read(["time"]).filter(~is_recent).num_rows
        return (rows.filter(is_recent) for rows in file.chunks()) if has_old else None

    # The warehouse comes last: while it has old text, the next run does all this again.
    rewrite_versions(warehouse.store, recent_messages)
    rewrite_warehouse(warehouse, intake, len(warehouse.shards), expired_before=before)
    return True


def expire_versions(store: Store, days: int) -> None:
    prune(store, published_before=datetime.now(UTC) - timedelta(days=days))
