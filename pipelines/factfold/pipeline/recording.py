"""Puts a run on record as it ends."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from factfold.common.quoting import impersonal
from factfold.common.warnings import REMEDIES
from factfold.errors import StoreError
from factfold.pipeline.impersonal import impersonal_error, impersonal_warning
from factfold.pipeline.steps import Pipeline
from factfold.publish.commit import config_hash
from factfold.store.backup import back_up_status
from factfold.store.runs import RecordedWarning, Run, save_run
from factfold.store.store import Store

_HELD = "Publishing is held. `factfold resume` lets runs publish again."
_PARTIAL = "The run had no step that publishes."


@contextmanager
def recording_failure(store: Store, run: Run | None) -> Iterator[None]:
    """Saves the run as failed if an error ends it, and if there is a store."""
    try:
        yield
    except BaseException as error:
        # A full disk or a lost backup must not hide the error itself.
        with suppress(OSError, StoreError):
            if run and store.exists():
                if run.outcome != "blocked":
                    # A run may publish, and then fail to back up.
                    run.version = run.version if run.outcome == "published" else None
                    run.outcome, run.reason = "failed", impersonal_error(error)
                run.finished_at = datetime.now(UTC)
                save_run(store, run)
                back_up_status(store)
        raise


def record_outcome(pipeline: Pipeline, run: Run | None) -> None:
    if run:
        fill_in(run, pipeline)
        save_run(pipeline.store, run)


def fill_in(run: Run | None, pipeline: Pipeline) -> None:
    """Notes how the steps have ended. Dagster's steps may each add to one run from a pipeline of their own."""
    if run is None:
        return
    summary, config = pipeline.summary(), pipeline.config
    if pipeline.failures:
        run.outcome, run.reason = "blocked", " ".join(map(impersonal, pipeline.failures.values()))
    elif pipeline.published:
        run.outcome, run.reason = "published", None
    elif pipeline.is_held:
        run.outcome, run.reason = "held", _HELD
    else:
        run.outcome, run.reason = "unchanged", _PARTIAL if pipeline.failures is None else None
    run.version, run.finished_at = summary.pop("version"), datetime.now(UTC)
    run.config_hash = None if run.reason else config_hash(config)
    run.figures |= {
        name: value or run.figures.get(name, 0) for name, value in summary.items() if type(value) is int
    }
    for warning in pipeline.warnings:
        recorded = RecordedWarning(
            code=warning.code,
            message=impersonal_warning(warning, config),
            remedy=REMEDIES.get(warning.code, ""),
            is_accepted=warning.code in config.accept_warnings,
        )
        if recorded not in run.warnings:
            run.warnings.append(recorded)
