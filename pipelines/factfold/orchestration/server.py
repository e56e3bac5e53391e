"""Runs Dagster's UI and daemon for one store."""

import os
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dagster as dg
from filelock import FileLock, Timeout

from factfold.errors import ConfigError, FactfoldError, StoreError
from factfold.orchestration.definitions import definitions_for
from factfold.orchestration.supervision import ending_with_parent, supervise
from factfold.store.store import Store

INSTANCE_SETTINGS = """\
telemetry:
  enabled: false
nux:
  enabled: false
# A store has one writer, so runs wait in the queue.
concurrency:
  runs:
    max_concurrent_runs: 1
"""
WORKSPACE = """\
load_from:
  - python_module:
      module_name: factfold.orchestration.definitions
      location_name: factfold
"""
_SECONDS_TO_CANCEL = 10
_UNFINISHED = [dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING]


def serve(config_file: Path, store: Path, host: str, port: int) -> None:
    """Returns once it is interrupted."""
    # A mistake in the configuration is plainer here than in the UI.
    definitions_for(config_file, store)
    _check_free(host, port)
    with dagster_home(Store(store)) as home:
        environment = os.environ | {
            "DAGSTER_HOME": str(home),
            "DAGSTER_DISABLE_TELEMETRY": "1",
            "FACTFOLD_CONFIG": str(config_file.resolve()),
            # The run history belongs to this store, even if the configuration comes to name another.
            "FACTFOLD_STORE": str(store),
        }
        # In its home, since Dagster would take settings from a `.env` file in the user's folder.
        command = [sys.executable, "-m", "factfold.orchestration.server", host, str(port)]
        if status := supervise(command, home, environment):
            raise FactfoldError(f"Dagster stopped with status {status}.")


def _run_dagster(host: str, port: str) -> None:
    from dagster_dg_cli.cli import cli as dg_command

    with ending_with_parent(), dg.DagsterInstance.get() as instance:
        fail_abandoned_runs(instance)
        try:
            dg_command(["dev", "-w", "workspace.yaml", "--host", host, "--port", port], standalone_mode=False)
        finally:
            for run in instance.get_runs(dg.RunsFilter(statuses=_UNFINISHED)):
                instance.run_launcher.terminate(run.run_id)
            deadline = time.monotonic() + _SECONDS_TO_CANCEL
            while instance.get_runs(dg.RunsFilter(statuses=_UNFINISHED)) and time.monotonic() < deadline:
                time.sleep(0.2)


@contextmanager
def dagster_home(store: Store) -> Iterator[Path]:
    """Locked, since two daemons would each launch every schedule. A user's edits to `dagster.yaml` stay."""
    store.create()
    home = store.root / "dagster"
    home.mkdir(mode=0o700, exist_ok=True)
    lock = FileLock(home / "ui.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise StoreError(f"Another `factfold ui` is serving {store.root}.") from None
    try:
        (home / "workspace.yaml").write_text(WORKSPACE)
        if not (home / "dagster.yaml").exists():
            (home / "dagster.yaml").write_text(INSTANCE_SETTINGS)
        yield home
    finally:
        lock.release()


def fail_abandoned_runs(instance: dg.DagsterInstance) -> None:
    """A run that died with the machine would hold the queue's only place for ever."""
    for run in instance.get_runs(dg.RunsFilter(statuses=_UNFINISHED)):
        instance.report_run_failed(run, "`factfold ui` stopped while this run was in progress.")


def _check_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise ConfigError(f"Cannot listen on {host}:{port}: {error.strerror}. Try another --port.") from None


if __name__ == "__main__":
    _run_dagster(*sys.argv[1:])
