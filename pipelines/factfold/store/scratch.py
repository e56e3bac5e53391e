"""A throwaway copy of a store, in which a preview does the real work."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from factfold.errors import StoreError
from factfold.store.objects import Folder, Objects
from factfold.store.store import MARKER, Store
from factfold.store.table import VersionedTable

_COPIED = (MARKER, "decisions", "warehouse", "warehouse.next")


class ScratchStore(Store):
    """A store with its own evidence and decisions. It sees the real versions, and keeps its changes apart."""

    def __init__(self, root: Path, real: Store, publish_to: str | None) -> None:
        super().__init__(root)
        self._real = real
        # Versions that are about to move to S3 are still in the store's folder.
        self._location = real.table.location if real.table.versions() or not publish_to else publish_to
        self._deleted: set[str] = set()

    @property
    def table(self) -> VersionedTable:
        table = VersionedTable(self._location)
        table.objects = _Overlay(table.objects, Folder(self.root), self._deleted)
        return table

    @property
    def own_paths(self) -> tuple[str, ...]:
        return (*self._real.own_paths, str(self.root))


@contextmanager
def scratch_copy(real: Store, publish_to: str | None) -> Iterator[ScratchStore]:
    """Gives a copy in the store's `staging`, so that the next command removes what a kill leaves."""
    with ExitStack() as closing:
        if real.exists():
            closing.enter_context(real.locked())
        parent = real.staging if real.exists() else None
        root = Path(closing.enter_context(TemporaryDirectory(prefix="preview-", dir=parent)))
        for name in _COPIED:
            if (real.root / name).is_dir():
                shutil.copytree(real.root / name, root / name, copy_function=_link_or_copy)
            elif (real.root / name).is_file():
                shutil.copy(real.root / name, root)
        scratch = ScratchStore(root, real, publish_to)
        try:
            yield scratch
        except StoreError as error:
            raise StoreError(str(error).replace(str(scratch.root), str(real.root))) from None


def _link_or_copy(source: str, target: str) -> None:
    """Links a segment, which never changes once it is written, and copies any other file."""
    try:
        (os.link if source.endswith(".parquet") else shutil.copy)(source, target)
    except OSError:
        shutil.copy(source, target)


class _Overlay:
    """Reads fall through to the real files. Writes and deletions never reach them."""

    def __init__(self, real: Objects, own: Folder, deleted: set[str]) -> None:
        self._real, self._own, self._deleted = real, own, deleted

    def names(self, folder: str) -> list[str]:
        return sorted({*self._real.names(folder)} - self._deleted | {*self._own.names(folder)})

    def read(self, name: str) -> bytes:
        return self._holder(name).read(name)

    def open(self, name: str) -> pa.NativeFile:
        return self._holder(name).open(name)

    def open_in_ranges(self, name: str) -> pa.NativeFile:
        return self._holder(name).open_in_ranges(name)

    def stamp(self, name: str) -> object | None:
        return self._holder(name).stamp(name)

    def address(self, name: str) -> str:
        return self._real.address(name)

    def put(self, name: str, content: bytes, *, replace: bool = False) -> None:
        self._own.put(name, content, replace=replace)

    def move_in(self, name: str, file: Path) -> None:
        self._own.move_in(name, file)

    def delete(self, name: str) -> None:
        self._own.delete(name)
        self._deleted.add(name)

    def _holder(self, name: str) -> Objects:
        return self._own if name in self._deleted or self._own.stamp(name) else self._real
