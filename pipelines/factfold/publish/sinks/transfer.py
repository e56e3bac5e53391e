"""One version on its way to one sink: whose the place is, what it holds, and how long it may stay silent."""

import re
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from threading import Thread
from typing import TYPE_CHECKING

from factfold.errors import FactfoldError, StoreError
from factfold.store.manifest import Manifest
from factfold.store.table import VersionedTable

if TYPE_CHECKING:
    import pyarrow as pa

# How long one call to a sink's database may take.
CALL_SECONDS = 30
# A place bears this text. It names the store that owns it and, unless a delivery is under way, what it holds.
MARK = re.compile(r"Written by Factfold store (\w+)(?:, version (\d+) \((\w+)\))?\.")


class SinkError(FactfoldError):
    """A sink was refused or did not answer. The message quotes no fact."""


@dataclass
class Transfer:
    table: VersionedTable
    manifest: Manifest
    facts: "pa.Table"
    store_id: str
    # This store has written to the place before.
    was_fed: bool
    # `factfold adopt` lets it take the place from another store.
    may_take_over: bool
    # Someone may have edited the sink, so its mark does not say what it holds.
    must_compare: bool
    # Called once the place is known to be this store's, and before the first write.
    on_claim: Callable[[], None]
    _deadline: float | None = field(default=None, init=False)
    _is_given_up: bool = field(default=False, init=False)

    @property
    def unfinished_mark(self) -> str:
        return f"Written by Factfold store {self.store_id}."

    @property
    def mark(self) -> str:
        version = f"version {self.manifest.version} ({_checksum(self.manifest)})"
        return f"Written by Factfold store {self.store_id}, {version}."

    def claim(self, place: str, mark: str | None, fact_ids: Callable[[], Collection[str] | None]) -> None:
        """Raises unless the place is this store's, or may become so.

        A place with no mark is judged by `fact_ids`, which gives None unless it holds nothing but facts.
        """
        if found := MARK.search(mark or ""):
            is_ours = found[1] == self.store_id
        elif (held := fact_ids()) is None:
            raise SinkError(
                f"{place} holds something that Factfold did not write. Give the sink another place"
            )
        else:
            is_ours = self.was_fed or not held or not {*held}.isdisjoint(self.facts["fact_id"].to_pylist())
        if not (is_ours or self.may_take_over):
            raise SinkError(
                f"{place} belongs to another store. Give the sink another place; or, if that store is gone, "
                "take it over with `factfold adopt`"
            )
        with self.call():
            self.on_claim()

    def facts_behind(self, mark: str | None) -> "pa.Table | None":
        """Gives the facts that a place with this mark holds, if the store still has that version as it was."""
        found = MARK.search(mark or "")
        if found and found[2] and found[1] == self.store_id and not self.must_compare:
            with suppress(StoreError, FileNotFoundError):
                held = self.table.manifest(int(found[2]))
                is_alike = (held.predicates, held.format_version) == (
                    self.manifest.predicates,
                    self.manifest.format_version,
                )
                if is_alike and _checksum(held) == found[3]:
                    return self.table.read(held, "facts")
        return None

    @contextmanager
    def call(self) -> Iterator[None]:
        """Surrounds each call to the database. A transfer that was given up makes no further one."""
        if self._is_given_up:
            raise SinkError("the delivery was given up")
        self._deadline = time.monotonic() + CALL_SECONDS
        try:
            yield
        finally:
            self._deadline = None

    def carry_out(self, write: Callable[["Transfer"], None]) -> None:
        """Writes from a thread that can be left behind, since no driver's limits cover a server that goes silent."""
        errors: list[Exception] = []

        def attempt() -> None:
            try:
                write(self)
            except Exception as error:
                errors.append(error)

        thread = Thread(target=attempt, daemon=True)
        thread.start()
        try:
            while thread.is_alive():
                thread.join(0.1)
                if (deadline := self._deadline) and time.monotonic() > deadline:
                    raise SinkError(f"it did not answer within {CALL_SECONDS} seconds")
        finally:
            self._is_given_up = True
        if errors:
            raise errors[0]


def _checksum(manifest: Manifest) -> str:
    return manifest.tables["facts"].sha256[:16]
