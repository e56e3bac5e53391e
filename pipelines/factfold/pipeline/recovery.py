"""Finds what a store has lost, or has got back from an old backup, and mends it where that is safe."""

import json
import os
from contextlib import suppress
from pathlib import Path

from factfold.common.warnings import warn
from factfold.engine.connections import WAREHOUSE_REMEDY, connect, plain_errors
from factfold.errors import StoreError
from factfold.ingest import ledger
from factfold.store.decisions import Decisions
from factfold.store.manifest import FORMAT_VERSION
from factfold.store.segments import is_sound
from factfold.store.store import Store
from factfold.store.warehouse import Warehouse


def recover_marker(store: Store) -> None:
    """Writes a lost `store.json` again, if the folder is plainly a store."""
    if store.exists() or not Decisions.path_in(store).is_file():
        return
    newest = None
    with suppress(StoreError):
        newest = store.table.latest()
    key_id, first = newest.key_id if newest else None, Warehouse(store).path(0)
    if first.exists():
        with plain_errors(first), connect(first, read_only=True) as con:
            for (layout,) in con.execute("select value from settings where name = 'layout'").fetchall():
                key_id = json.loads(layout)["key_id"] or key_id
    store.note(key_id=key_id)


def mend_shards(warehouse: Warehouse) -> None:
    """Goes on without a lost or damaged file, and has the logs read again in its place."""
    warehouse.finish_rewrite()
    if not warehouse.path(0).exists():
        return
    # Before any is opened, which may write to it.
    written_at = {path: path.stat().st_mtime_ns for path in warehouse.folder.glob("shard-*.duckdb")}
    with warehouse.open_as_stored() as first:
        count, layout = first.setting("shards"), first.setting("layout")
    lost_shards = [number for number in range(count) if not warehouse.path(number).exists()]
    if layout.get("format", 1) < FORMAT_VERSION:
        if lost_shards:
            raise StoreError(f"{warehouse.path(lost_shards[0])} is missing. {WAREHOUSE_REMEDY}")
        return
    lost_segments = {}
    for number in sorted({*range(count)} - {*lost_shards}):
        with warehouse.open_as_stored(number) as shard:
            names = shard.scalar("select array(select name from segments)")
            listed_at = written_at[warehouse.path(number)]
            if broken := [name for name in names if not _is_whole(shard.folder / name, listed_at)]:
                lost_segments[number] = broken
    if not (lost_shards or lost_segments):
        return
    warn(
        "shard_lost",
        "%d file(s) of the warehouse are missing or damaged. The logs that still exist are read again. "
        "If some are gone, restore `warehouse/` from a backup.",
        len(lost_shards) + sum(map(len, lost_segments.values())),
    )
    # First, so that a kill cannot leave a mended warehouse that passes for whole.
    with warehouse.open_as_stored(read_only=False) as first, first.transaction():
        first.save_settings(lost_evidence="unread", finished_inputs=None)
        ledger.read_all_again(first)
    for number, names in lost_segments.items():
        with warehouse.open_as_stored(number, read_only=False) as shard, shard.transaction():
            shard.folder.mkdir(exist_ok=True, mode=0o700)
            shard.con.execute("delete from segments where list_contains(?, name)", [names])
            shard.save_settings(last_vote=None)
        for name in names:
            (shard.folder / name).unlink(missing_ok=True)
    for number in lost_shards:
        warehouse.add_shard(number, layout=layout, shards=count)


def note_new_warehouse(warehouse: Warehouse) -> None:
    """Notes that the evidence behind the versions is lost, since this warehouse is newer than they are."""
    warn(
        "shard_lost",
        "The warehouse is missing, so the logs that still exist are read again. If some are gone, "
        "restore `warehouse/` from a backup.",
    )
    with warehouse.open() as shard, shard.transaction():
        shard.save_settings(lost_evidence="unread")


def advance_recovery(warehouse: Warehouse, before: str, after: str | None) -> None:
    """Moves lost evidence on: it is `unread`, then `read` again, and made good once the checks have passed."""
    if warehouse.setting("lost_evidence") == before:
        with warehouse.open() as shard, shard.transaction():
            shard.save_settings(lost_evidence=after)


def _is_whole(segment: Path, listed_at: int) -> bool:
    """Says whether a segment is whole. It reads only the closing mark, unless the file is newer than its shard."""
    if not segment.is_file() or segment.stat().st_size < 12:
        return False
    if segment.stat().st_mtime_ns >= listed_at:
        return is_sound(segment)
    with segment.open("rb") as file:
        file.seek(-4, os.SEEK_END)
        return file.read() == b"PAR1"
