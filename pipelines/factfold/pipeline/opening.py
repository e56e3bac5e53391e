"""Takes a store's lock and makes it ready for the steps of a run, and then does what follows every run."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from factfold.common.warnings import warnings_into
from factfold.config.settings import Config
from factfold.engine.workers import client_at
from factfold.errors import StoreError
from factfold.pipeline import recovery
from factfold.pipeline.preparing import prepare
from factfold.pipeline.recording import fill_in, record_outcome, recording_failure
from factfold.pipeline.steps import Pipeline
from factfold.privacy.sensitive import key_for
from factfold.publish.checks import Consent
from factfold.publish.sinks.delivery import deliver
from factfold.store.backup import back_up_status, catch_up, changing
from factfold.store.ownership import claim
from factfold.store.runs import Run, under_way
from factfold.store.scratch import scratch_copy
from factfold.store.status import announcing, erasure_sign
from factfold.store.store import Store


def run(config: Config, consent: Consent | None = None, *, started_by: str = "python") -> dict[str, Any]:
    """Ingests, extracts, consolidates, checks and publishes. The summary's `blocked` says what failed."""
    with open_pipeline(config, consent, run=Run(started_by=started_by)) as pipeline:
        pipeline.ingest()
        pipeline.extract()
        pipeline.finish()
    return pipeline.summary()


@contextmanager
def open_pipeline(
    config: Config,
    consent: Consent | None = None,
    *,
    run: Run | None = None,
    create: bool = True,
    is_preview: bool = False,
    is_erasure: bool = False,
) -> Iterator[Pipeline]:
    """Waits for any other writer. A missing or wrong key stops it before any evidence is written.

    With `run`, the work goes on the record of runs. A preview works in a scratch copy; its caller must not
    publish or erase. A run that waits for a database gives way to an erasure.
    """
    store = Store(config.store)
    with recording_failure(store, run):
        catch_up(store, config.backup_to)
        key_for(config)
        with ExitStack() as closing:
            if is_preview:
                store = closing.enter_context(scratch_copy(store, config.publish_to))
            recovery.recover_marker(store)
            store.create() if create else store.check_exists()
            if run:
                closing.enter_context(under_way(store, run))
            if is_erasure:
                closing.enter_context(announcing(erasure_sign(store)))
            closing.enter_context(store.locked() if is_preview else changing(store, config))
            pipeline = closing.enter_context(_prepared(config, store, consent, run))
            decided = len(pipeline.decisions.audit)
            try:
                yield pipeline
                if is_preview:
                    return
                pipeline.conclude()
            except BaseException:
                # A run that was blocked, or has published, keeps that on record beside the error.
                with suppress(StoreError, OSError):
                    fill_in(run, pipeline)
                raise
            record_outcome(pipeline, run)
        # After the backup: a store that is restored from it must not look older than its own versions.
        if len(pipeline.decisions.audit) > decided:
            claim(store, pipeline.decisions)
        # The lock is free by now, so a slow sink holds up no other command.
        if config.sinks and pipeline.owes_sinks and not is_erasure:
            with warnings_into(pipeline.warnings):
                deliver(config, store)
            record_outcome(pipeline, run)
            back_up_status(store)


@contextmanager
def _prepared(config: Config, store: Store, consent: Consent | None, run: Run | None) -> Iterator[Pipeline]:
    store.sealer()
    # Workers share the store's folder, and the scratch copy of a store that does not exist yet lies elsewhere.
    is_shared = store.root.is_relative_to(Store(config.store).root)
    with client_at(config.scheduler if is_shared else None) as client:
        pipeline = Pipeline(config, store, client, consent or Consent(), run is not None and run.is_interim)
        if (sealer := key_for(config)) and not store.sealer():
            store.adopt_key(sealer)
        with pipeline.warehouse.keeping_connections():
            with warnings_into(pipeline.warnings):
                prepare(pipeline)
            yield pipeline
