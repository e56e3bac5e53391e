"""Looks after published versions: prunes, verifies and moves them."""

from dataclasses import replace
from datetime import datetime
from functools import cache

from factfold.errors import ConfigError, StoreError
from factfold.publish.files import Writer
from factfold.publish.interim import beyond_newest
from factfold.store.manifest import TableFile
from factfold.store.objects import Folder
from factfold.store.store import Store
from factfold.store.table import REMOTE_POINTER, VersionedTable

REMEDY = (
    "Restore the files from a backup. Or run `factfold rebuild`, which publishes a sound version from the evidence, "
    "and then `factfold prune --keep N` until the damaged versions are gone."
)


def prune(store: Store, keep: int = 1, published_before: datetime | None = None) -> list[int]:
    """Removes all but the newest `keep` versions, or only those of them published before a time."""
    table = store.table
    manifests = table.manifests(skip_damaged=True)
    older = (
        beyond_newest(manifests, keep)
        if published_before is None
        else [manifest for manifest in manifests[:-keep] if manifest.published_at < published_before]
    )
    # A version whose manifest is damaged goes once it is older than all that stay.
    staying = {manifest.version for manifest in manifests} - {manifest.version for manifest in older}
    pruned = [version for version in table.versions()[:-keep] if version < min(staying, default=0)]
    table.remove(pruned)
    return pruned


def verify(table: VersionedTable) -> list[str]:
    """Says what is wrong with the published files."""
    problems = []
    versions = table.versions() or [table.manifest().version]
    fault, folder_fault = cache(table.fault), cache(table.folder_fault)
    gaps: set[int] = set()
    for version in range(versions[0], versions[-1] + 1):
        if version in gaps:
            continue
        try:
            manifest = table.manifest(version)
            gaps = {*range(version + 1, manifest.next_version)}
        except StoreError as error:
            problems.append(str(error))
            continue
        for file in manifest.tables.values():
            faults = {part.path: fault(part) for part in file.files}
            if file.path and not any(faults.values()):
                faults[file.path] = folder_fault(file)
            problems += [
                f"Version {version}: {table.objects.address(path)} {found}."
                for path, found in faults.items()
                if found
            ]
    return problems


def publish_at(store: Store, address: str | None, share_files: bool = False) -> None:
    """Keeps the versions on S3 from now on. Those in the store's folder move there, where erasure will look."""
    local, current = VersionedTable(store.root, follow_pointer=False), store.table
    if current.location != local.location and current.location != (address and address.rstrip("/")):
        raise ConfigError(
            f"This store publishes to {current.location}. To move it, copy the versions yourself, "
            f"and edit or remove {store.root / REMOTE_POINTER}."
        )
    if address is None:
        return
    if current.location == local.location:
        remote = VersionedTable(address)
        moved: dict[TableFile, TableFile] = {}
        for manifest in local.manifests():
            if manifest.version in remote.versions():
                there = remote.manifest(manifest.version)
                if replace(there, tables=manifest.tables) != manifest:
                    raise ConfigError(f"{address} already holds the versions of another store.")
                moved |= {file: there.tables[name] for name, file in manifest.tables.items()}
                continue
            writer = Writer(remote, store.staging, manifest.version, share_files)
            for name, file in manifest.tables.items():
                if file not in moved:
                    moved[file] = _uploaded(local, writer, name, file)
            remote.commit(
                replace(manifest, tables={name: moved[file] for name, file in manifest.tables.items()})
            )
        Folder(store.root).put(REMOTE_POINTER, address.rstrip("/").encode())
    local.remove(local.versions())
    local.sweep(spare_next=False)


def _uploaded(local: VersionedTable, writer: Writer, name: str, file: TableFile) -> TableFile:
    if len(file.files) > 1 and not writer.may_split:
        return writer.table_of(name, writer.merge(name, [local.open(part).chunks() for part in file.files]))
    there = set(writer.table.objects.names("tables"))
    for part in file.files:
        if part.path not in there:
            writer.table.objects.put(part.path, local.objects.read(part.path), replace=True)
    return file if len(file.files) == 1 else replace(file, path=None)
