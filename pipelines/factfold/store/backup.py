"""Keeps a store and its copy at `backup_to` equal.

A command reports success only once the copy has its work. So where the two differ, the copy is right.
"""

import logging
import os
import shutil
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from pathlib import Path

from pydantic import BaseModel, ValidationError

from factfold.config.settings import Config
from factfold.errors import ConfigError, StoreError
from factfold.store.backup_copy import BackupCopy, CopiedFile, Index, OvertakenError
from factfold.store.objects import Folder, folder_mode, sync
from factfold.store.store import BACKUP_NOTE, LASTING_NAMES, MARKER, Store
from factfold.store.table import published_mode

log = logging.getLogger("factfold")

_STATUS = "status"
_AT_ONCE = 8


class _Note(BaseModel):
    """What a store knows of its copy."""

    address: str
    index: Index
    # The store's folder when this was written.
    root: Path | None = None
    # A command has begun to change the store, and the copy does not have its work yet.
    is_ahead: bool = False
    is_restoring: bool = False


def catch_up(store: Store, address: str | None) -> None:
    """Restores the store from its copy if it is absent or has lost a file, or if another job has gone on."""
    if address and _index_to_restore(store, address):
        store.root.mkdir(parents=True, exist_ok=True, mode=0o700)
        with store.lock():
            _restore_if_due(store, address)


@contextmanager
def changing(store: Store, config: Config | None = None) -> Iterator[None]:
    """Holds the store's lock, and backs up at the end. Every command that changes a store does so in here.

    Without a configuration, the copy is the one that the store last had.
    """
    with store.locked():
        if config:
            _follow_address(store, config.backup_to)
        elif (note := _note(store)) and note.root != store.root:
            raise ConfigError(
                f"{store.root} was copied or moved from {note.root}, whose backup is {note.address}. Pass its "
                f"--config; or delete its {BACKUP_NOTE} to make it a store with no backup."
            )
        address = config.backup_to if config else backup_address(store)
        with BackupCopy(address).taking_turns() if address else nullcontext():
            if address:
                _take_over(store, address)
            yield
            back_up(store)


def back_up(store: Store, *, is_finished: bool = True) -> None:
    """Brings the copy up to date, inside `changing`. No connection to the warehouse may be open."""
    if note := _note(store):
        _save(store, note, LASTING_NAMES, is_ahead=not is_finished)


def back_up_status(store: Store) -> None:
    """Adds to the copy what was noted after `changing`: how a run ended, and what the sinks hold."""
    if address := backup_address(store):
        with store.lock(), BackupCopy(address).taking_turns():
            if (note := _note(store)) and not note.is_restoring and _is_newest(note):
                _save(store, note, (_STATUS,), is_ahead=note.is_ahead)


def check_not_overtaken(store: Store) -> None:
    """Raises if another job has taken the copy over. It may have erased someone, so this one must not publish."""
    if (note := _note(store)) and not _is_newest(note):
        raise OvertakenError(note.address)


def backup_address(store: Store) -> str | None:
    note = _note(store)
    return note.address if note else None


def earlier_backups(store: Store) -> list[str]:
    """Gives each address that was once `backup_to` and may still hold a copy, which no erasure reaches."""

    lineages = store.noted().get("earlier_backups", {})

    def may_hold_copy(address: str) -> bool:
        try:
            newest = BackupCopy(address).newest()
        except (StoreError, OSError):
            return True
        return newest is not None and newest.lineage == lineages[address]

    return [address for address in lineages if address != backup_address(store) and may_hold_copy(address)]


def _follow_address(store: Store, address: str | None) -> None:
    """Remembers the earlier address, if `backup_to` has changed. The copy may have been moved to the new one."""
    if (note := _note(store)) and note.address != address:
        log.warning("A backup at %s is no longer kept up to date, and no erasure reaches it.", note.address)
        store.note(
            earlier_backups=store.noted().get("earlier_backups", {}) | {note.address: note.index.lineage}
        )
        if address:
            _write_note(store, note.model_copy(update={"address": address}))
        else:
            (store.root / BACKUP_NOTE).unlink()


def _take_over(store: Store, address: str) -> None:
    """Writes a new index before any work, which stops every job that began earlier from writing another."""
    _restore_if_due(store, address)
    note, newest = _note(store), BackupCopy(address).newest()
    if newest and (note is None or note.index.lineage != newest.lineage):
        raise ConfigError(
            f"{address} holds the backup of a store that is not {store.root}, or that has gone its own way. "
            "Delete that folder to go on from the backup; or delete the backup, or set another `backup_to`."
        )
    if note and newest and newest.token == note.index.token:
        _save(store, note, (_STATUS,), is_ahead=True)
        return
    # There is no copy yet, or it was deleted or set back. First the note, so that a kill leaves it this store's.
    index = Index(lineage=note.index.lineage, number=note.index.number) if note else Index()
    note = _Note(address=address, index=index, is_ahead=True)
    _write_note(store, note)
    _save(store, note, LASTING_NAMES, is_ahead=True)


def _save(store: Store, note: _Note, names: tuple[str, ...], *, is_ahead: bool) -> None:
    """Commits an index in which these parts of the store are as they are now."""
    copy, old = BackupCopy(note.address), note.index
    index = Index(lineage=old.lineage, number=old.number + 1, token=uuid.uuid4().hex)
    index.folders = {path: mode for path, mode in old.folders.items() if path.split("/")[0] not in names}
    index.files = {path: file for path, file in old.files.items() if path.split("/")[0] not in names}
    links: dict[int, list[str]] = {}
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        for path in _contents(store, names):
            name, status = path.relative_to(store.root).as_posix(), path.stat()
            if path.is_dir():
                index.folders[name] = status.st_mode & 0o777
            else:
                links.setdefault(status.st_ino, []).append(name)

        def copied(paths: list[str]) -> CopiedFile:
            file = store.root / paths[0]
            for known in filter(None, map(old.files.get, paths)):
                if _is_same(file, known):
                    return known.model_copy(update={"mode": file.stat().st_mode & 0o777})
            return copy.add(file, index.number)

        for paths, file in zip(links.values(), pool.map(copied, links.values()), strict=True):
            index.files |= dict.fromkeys(paths, file)
    copy.commit(index)
    _write_note(store, _Note(address=note.address, index=index, is_ahead=is_ahead))
    copy.sweep(index)


def _contents(store: Store, names: tuple[str, ...]) -> Iterator[Path]:
    for name in names:
        top = store.root / name
        for path in (top, *top.rglob("*")) if top.exists() else ():
            is_draft = any(part.startswith(".") for part in path.relative_to(store.root).parts)
            if not is_draft and path.suffix != ".lock":
                yield path


def _index_to_restore(store: Store, address: str) -> Index | None:
    note = _note(store)
    if note is None or note.address != address:
        is_blank = not any(
            (store.root / name).exists() for name in ("decisions", "warehouse", "versions", "tables")
        )
        return BackupCopy(address).newest() if is_blank else None
    newest = BackupCopy(address).newest()
    if newest is None or newest.lineage != note.index.lineage or newest.number < note.index.number:
        return None
    return newest if note.is_restoring or newest.token != note.index.token or _has_lost(store, note) else None


def _has_lost(store: Store, note: _Note) -> bool:
    """Says whether a file is gone or damaged. A backup of that would spoil the only good copy."""
    if note.is_ahead:
        # The command that did not finish may have deleted files, but never these.
        lasting = {MARKER, "decisions/decisions.json", "warehouse/shard-0.duckdb"} & note.index.files.keys()
        is_rewriting = (store.root / "warehouse.next").exists()
        return not is_rewriting and not all((store.root / path).exists() for path in lasting)
    return not all(
        _is_same(store.root / path, file) if path.endswith(".parquet") else (store.root / path).exists()
        for path, file in note.index.files.items()
        if not path.startswith(_STATUS) and not path.endswith(".wal")
    )


def _restore_if_due(store: Store, address: str) -> None:
    while index := _index_to_restore(store, address):
        log.info("Restoring the store from its backup at %s.", address)
        try:
            _restore(store, BackupCopy(address), index)
            return
        except StoreError:
            # A job that finished meanwhile has swept the older files away.
            if BackupCopy(address).newest() == index:
                raise


def _restore(store: Store, copy: BackupCopy, index: Index) -> None:
    """Makes the folder equal to the copy. It has no `store.json`, and so is no store, until it is whole."""
    _write_note(store, _Note(address=copy.address, index=index, is_restoring=True))
    for name in LASTING_NAMES:
        top = store.root / name
        # Waiting commands hold locks in `status/`.
        for path in top.glob("*.json") if name == _STATUS else [top]:
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    for name, mode in sorted(index.folders.items()):
        (store.root / name).mkdir(exist_ok=True, mode=0o700)
        (store.root / name).chmod(mode)
    links: dict[str, list[Path]] = {}
    for name, file in index.files.items():
        links.setdefault(file.name, []).append(store.root / (f".{name}.tmp" if name == MARKER else name))

    def fetch(file: CopiedFile) -> None:
        first, *others = links[file.name]
        copy.fetch(file, first)
        first.chmod(file.mode)
        os.utime(first, ns=(file.mtime_ns, file.mtime_ns))
        sync(first)
        # This disk may keep times less finely.
        times[file.name] = first.stat().st_mtime_ns
        for other in others:
            other.hardlink_to(first)

    times: dict[str, int] = {}
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        list(pool.map(fetch, {file.name: file for file in index.files.values()}.values()))
    for file in index.files.values():
        file.mtime_ns = times[file.name]
    store.root.chmod(folder_mode(published_mode(store.root)))
    (store.root / f".{MARKER}.tmp").rename(store.root / MARKER)
    _write_note(store, _Note(address=copy.address, index=index))


def _is_same(path: Path, file: CopiedFile) -> bool:
    return path.exists() and (path.stat().st_size, path.stat().st_mtime_ns) == (file.size, file.mtime_ns)


def _is_newest(note: _Note) -> bool:
    newest = BackupCopy(note.address).newest()
    return newest is not None and newest.token == note.index.token


def _note(store: Store) -> _Note | None:
    path = store.root / BACKUP_NOTE
    try:
        return _Note.model_validate_json(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except ValidationError:
        raise StoreError(f"{path} is damaged. Delete {store.root} to go on from the backup.") from None


def _write_note(store: Store, note: _Note) -> None:
    note.root = store.root
    Folder(store.root).put(BACKUP_NOTE, note.model_dump_json().encode(), replace=True)
