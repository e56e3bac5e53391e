"""Finishes what a killed command left, and brings the store into line with the configuration."""

from factfold.consolidate.rules import store_rules
from factfold.engine.workers import Workers
from factfold.ingest.reconcile import reconcile
from factfold.pipeline import recovery
from factfold.pipeline.steps import Pipeline
from factfold.privacy.sensitive import sealing_for
from factfold.privacy.upkeep import keep_up
from factfold.publish.modes import set_file_mode
from factfold.publish.versions import publish_at
from factfold.store.intake import Intake
from factfold.store.migrations import migrate
from factfold.store.ownership import check_owner, claim
from factfold.store.rewriting import layout, rewrite_warehouse
from factfold.store.scratch import ScratchStore


def prepare(pipeline: Pipeline) -> None:
    warehouse, config = pipeline.warehouse, pipeline.config
    _take_place(pipeline)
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
    keep_up(config, warehouse, pipeline.intake)


def _take_place(pipeline: Pipeline) -> None:
    """Gives the store its identity, and settles where and for whom it publishes."""
    store, config = pipeline.store, pipeline.config
    check_owner(store, pipeline.decisions, config.publish_to)
    if "id" not in store.noted():
        pipeline.decisions.save(store)
    if not isinstance(store, ScratchStore):
        if not store.table.versions():
            claim(store, pipeline.decisions, config.publish_to)
        publish_at(store, config.publish_to, config.share_files_on_s3)
        claim(store, pipeline.decisions)
        set_file_mode(store, int(config.file_mode, 8))
