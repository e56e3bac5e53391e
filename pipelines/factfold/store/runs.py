"""The record of runs: who started each, and how it ended. Its texts quote no log, so it names no person."""

import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from factfold.store.status import announcing, is_announced, read_status, status_lock, write_status
from factfold.store.store import Store

Outcome = Literal["published", "unchanged", "blocked", "held", "failed", "running"]

_KILLED = "The run was killed, or its machine was lost. The next run finishes its work."
_ORDINARY_KEPT = 500
# Of each outcome, so that a stream of good interim runs leaves the failed ones on record.
_INTERIM_KEPT = 10


class RecordedWarning(BaseModel):
    code: str
    message: str
    remedy: str
    is_accepted: bool


class Run(BaseModel):
    run_id: str = Field(default_factory=lambda: str(uuid.uuid4()))
    started_at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    finished_at: datetime | None = None
    # `cli`, `dagster`, `watch` or `python`.
    started_by: str
    is_interim: bool = False
    outcome: Outcome = "running"
    # The version that was current when the run ended. A failed run has one only if it published.
    version: int | None = None
    reason: str | None = None
    warnings: list[RecordedWarning] = []
    # The numbers of the run's summary, such as `events_new` and `added`.
    figures: dict[str, int] = {}
    config_hash: str | None = None

    @property
    def is_trouble(self) -> bool:
        return self.outcome in ("blocked", "failed")


def list_runs(store: Store) -> list[Run]:
    """Gives the runs, newest first. It does not wait for one that is under way."""
    runs = _stored(store)
    dead = {run.run_id for run in runs if run.outcome == "running" and not is_announced(_sign_of(store, run))}
    if dead:
        # Such a run may have ended in order a moment ago.
        runs = _stored(store)
    for run in runs:
        if run.run_id in dead and run.outcome == "running":
            run.outcome, run.reason = "failed", _KILLED
    return runs


def last_ended_run(store: Store) -> Run | None:
    """Gives the run that ended last. It says how the store stands now."""
    ended = (run for run in list_runs(store) if run.outcome != "running")
    return max(ended, key=lambda run: run.finished_at or run.started_at, default=None)


def save_run(store: Store, run: Run) -> None:
    """Adds the run to the record, or brings its entry up to date."""
    with status_lock(store, "runs"):
        runs = [run, *(other for other in list_runs(store) if other.run_id != run.run_id)]
        kept, seen = [], Counter[str | None]()
        for each in sorted(runs, key=lambda each: each.started_at, reverse=True):
            kind = each.outcome if each.is_interim else None
            seen[kind] += 1
            if seen[kind] <= (_INTERIM_KEPT if each.is_interim else _ORDINARY_KEPT):
                kept.append(each.model_dump(mode="json"))
            if each.outcome != "running":
                _sign_of(store, each).unlink(missing_ok=True)
        write_status(store, "runs", {"runs": kept})


@contextmanager
def under_way(store: Store, run: Run) -> Iterator[None]:
    """Records the run as `running`. If this process dies before it saves an outcome, that reads as `failed`."""
    with announcing(_sign_of(store, run)):
        save_run(store, run)
        yield


def _sign_of(store: Store, run: Run) -> Path:
    return store.root / "status" / f"run-{run.run_id}.lock"


def _stored(store: Store) -> list[Run]:
    runs = []
    for entry in read_status(store, "runs").get("runs", ()):
        with suppress(ValidationError):
            runs.append(Run.model_validate(entry))
    return runs
