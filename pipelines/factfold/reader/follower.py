"""Keeps a reader on the right version while the writer publishes, prunes and erases."""

from collections.abc import Callable
from threading import Lock
from typing import TypeVar

from factfold.errors import StoreError
from factfold.reader.snapshot import Snapshot
from factfold.store.table import VersionedTable

Answer = TypeVar("Answer")


class Follower:
    def __init__(self, table: VersionedTable, tenant: str, pinned: int | None) -> None:
        self._table = table
        self._tenant = tenant
        self._pinned = pinned
        self._loading = Lock()
        self._snapshot = self._load()

    def answer(self, question: Callable[[Snapshot], Answer]) -> Answer:
        """Put the question to one whole version, and to its successor if that one's files vanish."""
        snapshot = self._snapshot
        if not self._is_current(snapshot):
            snapshot = self._replace(snapshot)
        while True:
            try:
                return question(snapshot)
            except FileNotFoundError as error:
                failed, snapshot = snapshot, self._replace(snapshot, even_if_current=True)
                if snapshot.manifest == failed.manifest:
                    raise StoreError(
                        f"A file of version {failed.manifest.version} is missing: {error}. "
                        "Check the store with `factfold verify`."
                    ) from None

    def _is_current(self, snapshot: Snapshot) -> bool:
        version = snapshot.manifest.version
        # In this order: pruning goes oldest first, so if it hid the successor, this version is gone too.
        if self._pinned is None and self._table.stamp(version + 1) is not None:
            return False
        return self._table.stamp(version) == snapshot.stamp

    def _replace(self, old: Snapshot, *, even_if_current: bool = False) -> Snapshot:
        with self._loading:
            if even_if_current or self._snapshot is old or not self._is_current(self._snapshot):
                loaded = self._load()
                loaded.inherit(self._snapshot)
                self._snapshot = loaded
            return self._snapshot

    def _load(self) -> Snapshot:
        while True:
            version = self._table.manifest(self._pinned).version
            # The stamp is older than the manifest, so that a rewrite between the two is noticed.
            stamp = self._table.stamp(version)
            manifest = self._table.manifest(self._pinned)
            if manifest.version == version:
                return Snapshot(self._table, manifest, stamp, self._tenant)
