"""The evidence: for each shard a DuckDB file and a folder of events, with the ledger in the first."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Any, TypeVar

import duckdb

from factfold.engine.connections import WAREHOUSE_REMEDY, Connection, connect, literal, plain_errors
from factfold.engine.graph import Graph
from factfold.errors import StoreError
from factfold.store.encryption import use_key
from factfold.store.objects import sync
from factfold.store.sealing import Sealer
from factfold.store.segments import is_sound
from factfold.store.shard import Shard, events_folder
from factfold.store.store import Store

DEBUG_VARIABLE = "FACTFOLD_KEEP_TABLES"
# The rest of `memory_limit` is for Python, Arrow and the buffers of the files being parsed.
_ENGINE_SHARE = 0.55
_IDLE_SHARE = 0.1

Opened = TypeVar("Opened", bound=Graph)


class Warehouse:
    """Only the holder of the store's lock, or a worker acting for it, may open a shard."""

    def __init__(self, store: Store, memory_limit: int | None = None) -> None:
        self.store = store
        self._memory_limit = memory_limit
        # By path. None, unless connections are being kept.
        self._idle: dict[Path | None, Any] | None = None
        # A kept connection must be able to write, if a later step may.
        self._may_write = False

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker opens its own connections."""
        return Warehouse, (self.store, self._memory_limit)

    @property
    def folder(self) -> Path:
        return self.store.root / "warehouse"

    @property
    def shards(self) -> range:
        return range(len(list(self.folder.glob("shard-*.duckdb"))))

    def path(self, shard: int) -> Path:
        return self.folder / f"shard-{shard}.duckdb"

    @contextmanager
    def keeping_connections(self, *, read_only: bool = False) -> Iterator[None]:
        """Reuse the first shard's connection and one in memory: opening one takes longer than most steps."""
        self._idle, self._may_write = {}, not read_only
        try:
            yield
        finally:
            try:
                self.release()
            finally:
                idle, self._idle, self._may_write = self._idle, None, False
                for graph in idle.values():
                    graph.con.close()

    def release(self) -> None:
        """Close the kept shard, so that another process may open the files, or they may be replaced."""
        if self._idle and (graph := self._idle.pop(self.path(0), None)):
            with plain_errors(self.path(0)):
                graph.con.close()

    @contextmanager
    def connect(self) -> Iterator[Graph]:
        """A graph in memory, within the memory limit and with the store's key."""
        with self._connect(None, Graph) as graph:
            yield graph

    @contextmanager
    def open(self, shard: int = 0, *, read_only: bool = False) -> Iterator[Shard]:
        with self._open(self.path(shard), read_only=read_only) as opened:
            if shard == 0 and (expected := opened.setting("shards")) != len(self.shards):
                raise StoreError(
                    f"{self.folder} should hold {expected} shards. Run `factfold run`, or restore a backup."
                )
            opened.load()
            yield opened

    def setting(self, name: str, default: Any = None) -> Any:
        """One of the first shard's settings, in a warehouse of any format."""
        if not self.shards:
            return default
        with self.open_as_stored() as shard:
            return shard.setting(name, default)

    def open_as_stored(self, shard: int = 0, *, read_only: bool = True) -> AbstractContextManager[Shard]:
        """A shard without its events, which lets it be of any format, or lack them."""
        return self._open(self.path(shard), read_only=read_only)

    def add_shard(self, number: int, **settings: Any) -> None:
        """An empty shard in the place of a lost one."""
        path, draft = self.path(number), self.store.staging / self.path(number).name
        with self._connect(draft, lambda con: Shard(con, path)) as shard:
            _create_schema(shard, number)
            shard.save_settings(**settings)
            shard.con.execute("checkpoint")
        draft.chmod(0o600)
        events_folder(path).mkdir(exist_ok=True, mode=0o700)
        path.with_suffix(".duckdb.wal").unlink(missing_ok=True)
        draft.rename(path)

    def rewrite(self, shards: int, fill: Callable[[Shard, int], None]) -> None:
        """Replace every file at once by a new one, since DuckDB keeps deleted text in its free blocks.

        `fill` gets each new, empty shard, with the present ones attached as `old_0`, `old_1` and so on.
        """
        # A copy would give damaged rows a good checksum.
        self._check_segments()
        draft = self.store.staging / "warehouse"
        draft.mkdir(mode=0o700)
        self.release()
        for number in self.shards:
            # Only a writer may fold in the log that a killed run left.
            if self.path(number).with_suffix(".duckdb.wal").exists():
                with self._open(self.path(number)) as shard:
                    shard.con.execute("checkpoint")
        self.release()
        for number in range(shards):
            path = draft / self.path(number).name
            events_folder(path).mkdir(mode=0o700)
            with self._connect(path, lambda con: Shard(con, path)) as shard:  # noqa: B023
                for old in self.shards:
                    shard.con.execute(f"attach {literal(self.path(old))} as old_{old} (read_only)")
                with shard.transaction():
                    _create_schema(shard, number)
                    fill(shard, number)
                    shard.save_settings(shards=shards, views=None)
                shard.con.execute("checkpoint")
            path.chmod(0o600)
        sync(draft)
        draft.rename(self.folder.with_suffix(".next"))
        self.finish_rewrite()

    def finish_rewrite(self) -> None:
        """A complete new warehouse takes the old one's place, also after a kill halfway."""
        complete = self.folder.with_suffix(".next")
        if complete.exists():
            if self.folder.exists():
                shutil.rmtree(self.folder)
            complete.rename(self.folder)
            sync(self.store.root)

    @contextmanager
    def _open(self, path: Path, *, read_only: bool = False) -> Iterator[Shard]:
        if not path.exists():
            raise StoreError(f"{path} is missing. {WAREHOUSE_REMEDY}")
        with self._connect(path, lambda con: Shard(con, path), read_only=read_only) as shard:
            # They are not sealed. In the warehouse, they go with the next erasure.
            if os.environ.get(DEBUG_VARIABLE) and self.store.key_id is None:
                shard.keep_in = self.folder / "debug" / path.stem
                shard.keep_in.mkdir(parents=True, exist_ok=True)
            yield shard

    @contextmanager
    def _connect(
        self, path: Path | None, graph_on: Callable[[Connection], Opened], *, read_only: bool = False
    ) -> Iterator[Opened]:
        with plain_errors(path), self._naming_damage(), ExitStack() as closing:
            graph = self._idle.pop(path, None) if self._idle else None
            if graph:
                closing.callback(graph.con.close)
            else:
                is_read_only = read_only and not self._may_write
                sealer = working_key(self.store)
                # DuckDB would spill opened values, and cannot encrypt them securely by itself.
                spill_to = None if sealer else self.store.staging
                graph = graph_on(
                    closing.enter_context(connect(path, read_only=is_read_only, spill_to=spill_to))
                )
                use_key(graph, sealer)
            self._limit_memory(graph, _ENGINE_SHARE)
            yield graph
            if self._idle is not None and path in (None, self.path(0)):
                graph.reset()
                self._limit_memory(graph, _IDLE_SHARE)
                if self._idle.setdefault(path, graph) is graph:
                    closing.pop_all()

    @contextmanager
    def _naming_damage(self) -> Iterator[None]:
        """A damaged segment can give any of DuckDB's errors."""
        try:
            yield
        except duckdb.Error as error:
            if not isinstance(error, duckdb.InterruptException | duckdb.OutOfMemoryException):
                self._check_segments()
            raise

    def _check_segments(self) -> None:
        # A file gets the second half of its name once it is complete.
        for file in self.folder.glob("events-*/*-*.parquet"):
            if not is_sound(file):
                raise StoreError(
                    f"{file} is damaged. Restore `warehouse/` from a backup. Or delete that file, and "
                    "`factfold run` reads the logs that still exist."
                )

    def _limit_memory(self, graph: Graph, share: float) -> None:
        """Work is cut into slices that fit the limit. In a store with a key, one that does not fit takes more."""
        if self._memory_limit:
            limit = int(self._memory_limit * share)
            graph.con.execute(f"set variable memory_budget = {limit}")
            if self.store.key_id is None:
                graph.con.execute(f"set memory_limit = '{limit}B'")


def working_key(store: Store) -> Sealer | None:
    """The store's key, if it has one. Until a change of key is finished, it also opens what the old one sealed."""
    sealer = store.sealer()
    if sealer and (wrapped := store.noted().get("replaced_key")):
        sealer.replaces = sealer.unwrapped(wrapped)
    return sealer


def _create_schema(shard: Shard, number: int) -> None:
    for script in ("create_shard", "create_claims", "create_replies", "create_state", "create_people"):
        shard.run_script(script)
    if number == 0:
        shard.run_script("create_ledger")
