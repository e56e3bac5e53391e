"""Makes a write to the inbox visible to readers, for a caller who waits."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from factfold.config.settings import Config
from factfold.errors import FactfoldError
from factfold.serve.watch import Watcher
from factfold.store.store import Store

_LONGEST_WAIT_SECONDS = 120


class Waiting:
    """Runs the pipeline as `--watch` does. Writes that wait at the same time share a run."""

    def __init__(self, config_file: Path, config: Config, watcher: Watcher | None) -> None:
        self._config_file, self._config, self._shared_watcher = config_file, config, watcher
        self._runs = ThreadPoolExecutor(1)

    def __call__(self, time: datetime) -> str | None:
        """None once readers see all that was written, up to this time. Else, why they do not."""
        try:
            return self._runs.submit(self._catch_up, time).result(_LONGEST_WAIT_SECONDS)
        except TimeoutError:
            return (
                f"A run has not ended within {_LONGEST_WAIT_SECONDS} seconds. The write counts from the next."
            )
        except (FactfoldError, OSError) as error:
            return f"The run failed: {error}"

    @cached_property
    def _watcher(self) -> Watcher:
        return self._shared_watcher or Watcher(self._config_file, self._config)

    def _catch_up(self, time: datetime) -> str | None:
        self._watcher.catch_up()
        if self._watcher.trouble:
            return self._watcher.trouble
        as_of = Store(self._config.store).table.manifest().as_of
        # A run that changes nothing need not publish, so the version may be older than the clock.
        if time > (max(as_of, datetime.now(UTC)) if self._config.as_of in ("now", "latest") else as_of):
            return f"Its time is later than the table's `as_of`, {as_of:%Y-%m-%d %H:%M:%S} UTC."
        return None
