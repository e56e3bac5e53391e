"""Takes a store's lock, and makes the store ready for the steps of a run."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from factfold.common.warnings import warnings_into
from factfold.config.settings import Config
from factfold.consolidate.rules import store_rules
from factfold.engine.workers import Workers, client_at
from factfold.ingest.reconcile import reconcile
from factfold.pipeline import recovery
from factfold.pipeline.steps import Pipeline
from factfold.privacy.erasure import finish_erasures
from factfold.privacy.sensitive import key_for, seal_the_past, sealing_for
from factfold.publish.checks import Consent
from factfold.publish.modes import set_file_mode
from factfold.publish.versions import publish_at
from factfold.store.intake import Intake
from factfold.store.migrations import migrate
from factfold.store.ownership import check_owner, claim
from factfold.store.rewriting import layout, rewrite_warehouse
from factfold.store.scratch import ScratchStore, scratch_copy
from factfold.store.store import Store


@contextmanager
def open_pipeline(
    config: Config,
    consent: Consent | None = None,
    *,
    create: bool = True,
    is_interim: bool = False,
    is_preview: bool = False,
) -> Iterator[Pipeline]:
    """Waits for any other writer. A missing or wrong key stops it before anything is written.

    A preview works in a scratch copy. Its caller must not publish or erase, which would reach the sinks.
    """
    store = Store(config.store)
    sealer = key_for(config)
    with ExitStack() as closing:
        if is_preview:
            store = closing.enter_context(scratch_copy(store, config.publish_to))
        recovery.recover_marker(store)
        if create:
            store.create()
        store.sealer()
        # Workers share the store's folder, and the copy of a store that does not exist yet lies elsewhere.
        is_shared = store.root.is_relative_to(Store(config.store).root)
        client = closing.enter_context(client_at(config.scheduler if is_shared else None))
        closing.enter_context(store.locked())
        pipeline = Pipeline(config, store, client, consent or Consent(), is_interim)
        if sealer and not store.sealer():
            store.adopt_key(sealer)
        closing.enter_context(pipeline.warehouse.keeping_connections())
        with warnings_into(pipeline.warnings):
            _prepare(pipeline)
        decided = len(pipeline.decisions.audit)
        yield pipeline
        if not is_preview:
            if len(pipeline.decisions.audit) > decided:
                claim(store, pipeline.decisions)
            pipeline.conclude()
            pipeline.outside.conclude(with_sinks=not is_interim)


def run(config: Config, consent: Consent | None = None) -> dict[str, Any]:
    """The main job: ingest, extract, consolidate, check, publish. The summary's `blocked` says what failed."""
    with open_pipeline(config, consent) as pipeline:
        pipeline.ingest()
        pipeline.extract()
        return pipeline.finish()


def _prepare(pipeline: Pipeline) -> None:
    """Finish what a killed command left, and bring the store into line with the configuration."""
    warehouse, config = pipeline.warehouse, pipeline.config
    is_real = not isinstance(pipeline.store, ScratchStore)
    _take_place(pipeline, is_real)
    newest = pipeline.store.table.latest()
    recovery.mend_shards(warehouse)
    is_new = not warehouse.shards
    migrate(warehouse, pipeline.decisions)
    pipeline.intake = Intake(pipeline.decisions, sealing_for(config, warehouse))
    if warehouse.shards:
        reconcile(warehouse, Workers())
    if warehouse.setting("layout") != layout(warehouse, pipeline.intake.sealing, config.shards):
        rewrite_warehouse(warehouse, pipeline.intake, config.shards)
    if is_new and newest:
        recovery.note_new_warehouse(warehouse)
    for number in warehouse.shards:
        with warehouse.open(number) as shard, shard.transaction():
            store_rules(shard, config)
    seal_the_past(warehouse, pipeline.decisions, config.sensitive_predicates)
    recovery.repeat_missed_erasures(warehouse, pipeline.intake)
    finish_erasures(warehouse, pipeline.intake)
    if is_real:
        pipeline.outside.follow_erasures()


def _take_place(pipeline: Pipeline, is_real: bool) -> None:
    """Give the store its identity, and settle where and for whom it publishes."""
    store, config = pipeline.store, pipeline.config
    check_owner(store, pipeline.decisions, config.publish_to)
    if "id" not in store.noted():
        pipeline.decisions.save(store)
    if is_real:
        if not store.table.versions():
            claim(store, pipeline.decisions, config.publish_to)
        publish_at(store, config.publish_to, config.share_files_on_s3)
        claim(store, pipeline.decisions)
        set_file_mode(store, int(config.file_mode, 8))
