"""Runs the ordinary pipeline soon after the inbox grows, and keeps the sinks in step."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Lock, Thread

from factfold.config.load import load_config
from factfold.config.settings import Config
from factfold.errors import ConfigError, FactfoldError
from factfold.inbox.files import sizes
from factfold.pipeline import open_pipeline
from factfold.pipeline.recording import recording_failure
from factfold.publish.sinks.delivery import deliver
from factfold.store.decisions import Decisions
from factfold.store.runs import Run, list_runs
from factfold.store.store import Store

log = logging.getLogger("factfold")

# Also the pause between two runs, in which any other command can take the store's lock.
_POLL_SECONDS = 0.2
_LONGEST_RETRY_SECONDS = 60


class Watcher:
    def __init__(self, config_file: Path, config: Config) -> None:
        if config.inbox is None:
            raise ConfigError("`--watch` needs an inbox. Add `inbox: inbox` to the configuration.")
        if config.as_of not in ("now", "latest"):
            log.warning("`as_of` is fixed at %s, so what is written after it will not count.", config.as_of)
        self._config_file, self._config = config_file, config
        self._config_changed_at = 0
        self._inbox = config.inbox.path
        self._store = Store(config.store)
        # What the last run found. A server that starts may have been killed with records unread.
        self._read: dict[Path, int] | None = {} if self._store.table.latest() else None
        self._stopping = Event()
        self._running = Lock()
        # The store's state when the last run ended. If it changes, that run's trouble may be over.
        self._troubled_at: object = None
        self.runs = 0
        self.failures = 0
        # Why the last run's result did not reach readers.
        self.trouble: str | None = None

    @contextmanager
    def running(self) -> Iterator[None]:
        if self._read is None:
            # Readers need a first version, even an empty one.
            self.catch_up()
        # Sinks have a thread of their own, so that a slow one delays no run.
        threads = [
            Thread(target=self._repeat, args=[step], daemon=True) for step in (self.catch_up, self._feed)
        ]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            self._stopping.set()
            for thread in threads:
                thread.join()

    def catch_up(self) -> bool:
        """Runs the pipeline if the inbox has changed, or a hold or block may be over. Any thread may call it."""
        with self._running:
            found = sizes(self._inbox)
            if found == self._read and (self.trouble is None or self._state() == self._troubled_at):
                return True
            self.runs += 1
            try:
                run = self._run()
            except Exception:
                self.failures += 1
                raise
            if run.is_trouble:
                log.warning("Blocked: %s", run.reason)
            self.failures += run.is_trouble
            self.trouble, self._read = run.reason, found
            self._troubled_at = self._state()
            return True

    def _run(self) -> Run:
        run = Run(started_by="watch", is_interim=True)
        with recording_failure(self._store, run):
            config = load_config(self._config_file, self._store.root)
        with open_pipeline(config, run=run) as pipeline:
            pipeline.ingest()
            pipeline.extract()
            pipeline.finish(never_earlier=True)
        return run

    def _state(self) -> object:
        """Gives what changes when someone decides something, or another run publishes."""
        published = [run.run_id for run in list_runs(self._store) if run.outcome == "published"][:1]
        return published, Decisions.path_in(self._store).stat().st_mtime_ns

    def _feed(self) -> bool:
        """Follows the configuration as it is now, so that no copy goes to a sink's earlier address."""
        if (changed_at := self._config_file.stat().st_mtime_ns) != self._config_changed_at:
            self._config = load_config(self._config_file, self._store.root)
            self._config_changed_at = changed_at
        return not deliver(self._config, self._store)

    def _repeat(self, step: Callable[[], bool]) -> None:
        """Repeats a step, and ever more slowly while it fails."""
        pause = _POLL_SECONDS
        while not self._stopping.wait(pause):
            try:
                has_worked = step()
            except Exception as error:
                log.error("%s", error, exc_info=not isinstance(error, FactfoldError | OSError))
                has_worked = False
            pause = _POLL_SECONDS if has_worked else min(pause * 4, _LONGEST_RETRY_SECONDS)
