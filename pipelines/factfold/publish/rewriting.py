"""Changes rows in every kept version. A part is read and written once, however many versions share it."""

import logging
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TypeVar

import pyarrow as pa

from factfold.common.schema import OPTIONAL_TABLES, TABLES
from factfold.errors import DamagedFileError
from factfold.publish.files import Writer, table_counts
from factfold.store.manifest import FORMAT_VERSION, Manifest, Part, TableFile
from factfold.store.store import Store
from factfold.store.table import VersionedTable

log = logging.getLogger("factfold")

Result = TypeVar("Result")
# Each thread holds a part's rows.
_THREADS = 4


def each_part(
    table: VersionedTable, work: Callable[[Manifest, str, Part], Result], manifests: Iterable[Manifest]
) -> Iterator[tuple[Part, Result | None]]:
    """Work on each part once, with the first of these versions that has it. A damaged part gives None."""
    users: dict[Part, tuple[Manifest, str]] = {}
    for manifest in manifests:
        for name, file in manifest.tables.items():
            for part in file.files:
                users.setdefault(part, (manifest, name))

    def attempt(part: Part) -> Result | None:
        try:
            return work(*users[part], part)
        except (DamagedFileError, FileNotFoundError):
            # A sound file that could not be read this time must not be given up.
            if table.fault(part) is None:
                raise
            return None

    with ThreadPoolExecutor(_THREADS) as pool:
        yield from zip(users, pool.map(attempt, users), strict=True)


def rewrite_versions(
    store: Store,
    edit_part: Callable[[Manifest, str, Part], Iterable[pa.Table] | None],
    edit_manifest: Callable[[Manifest], Manifest] = lambda manifest: manifest,
    damaged: Collection[Part] = (),
) -> None:
    """Replace each part for which `edit_part` gives rows, and delete the old file.

    A damaged part is deleted, since no one can tell what it holds. The versions that have it then lack that table.
    """
    table = store.table
    # Newest first, since that is the one agents read.
    manifests = table.manifests(skip_damaged=True)[::-1]
    counts: dict[Part, Counter[str]] = {}

    def edit(manifest: Manifest, name: str, part: Part) -> list[Part] | None:
        if part in damaged:
            return None
        if (chunks := edit_part(manifest, name, part)) is None:
            return [part]
        counts[part] = Counter(table_counts({name: (TABLES | OPTIONAL_TABLES)[name].empty_table()}))
        writer = Writer.of(store, manifest.version)
        if name == "messages":
            return writer.merge(name, [chunks])
        return writer.write_parts(
            name, (counts[part].update(table_counts({name: rows})) or rows for rows in chunks)
        )

    edited = dict(each_part(table, edit, manifests))
    joined: dict[TableFile, TableFile | None] = {}

    def rejoined(name: str, file: TableFile, version: int) -> TableFile | None:
        """None for a table that a version has only while it has rows."""
        if all(edited[part] == [part] for part in file.files):
            return file
        parts = [
            new for part in file.files for new in (edited[part] if edited[part] is not None else [part]) or ()
        ]
        if any(edited[part] is None for part in file.files):
            # With no folder: one that lacked a part would read as a smaller table.
            return table.join(name, parts, version, is_whole=False)
        return Writer.of(store, version).table_of(name, parts) if parts or name in TABLES else None

    for manifest in manifests:
        new = manifest
        for name, file in manifest.tables.items():
            if file not in joined:
                joined[file] = rejoined(name, file, manifest.version)
            if joined[file] != file:
                changed = (
                    counts.get(file.files[0], Counter()) if edited[file.files[0]] is not None else Counter()
                )
                tables = {key: own for key, own in (new.tables | {name: joined[file]}).items() if own}
                new = replace(new, tables=tables, counts=new.counts | changed, format_version=FORMAT_VERSION)
        if (new := edit_manifest(new)) != manifest:
            table.commit(new, replace=True)
    if lost := [part for part, parts in edited.items() if parts is None]:
        log.warning("%d damaged file(s) of published versions are deleted. Run `factfold verify`.", len(lost))
    for part in lost:
        table.objects.delete(part.path)
    table.sweep(spare_next=False)
