"""People's decisions as a run carries them out: an erasure, a correction, and the dismissal of a request."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from factfold.common.names import DEFAULT_TENANT
from factfold.config.settings import Config
from factfold.pipeline import Pipeline, open_pipeline
from factfold.privacy import forgetting
from factfold.privacy.corrections import Action, record_correction
from factfold.privacy.forgetting import may_create
from factfold.privacy.honouring import dismiss, honour_requests
from factfold.privacy.receipt import Receipt, Request
from factfold.publish.rollback import rollback
from factfold.publish.sinks.delivery import deliver, departed
from factfold.store.ownership import config_for

__all__ = [
    "Action",
    "Receipt",
    "Request",
    "correct",
    "dismiss_request",
    "forget",
    "forget_in",
    "forget_with",
    "may_create",
]


def forget(
    subjects: str | int | Iterable[str | int],
    *,
    config: Path | str = "factfold.yaml",
    store: Path | str | None = None,
    tenant: str = DEFAULT_TENANT,
    fact_id: str | None = None,
    predicate: str | None = None,
    entity: str | None = None,
    value: str | None = None,
    episode: str | None = None,
    opt_out: bool = False,
    dry_run: bool = False,
) -> Receipt:
    """Erase subjects, or one fact, predicate, value or episode of theirs, from the store and all its versions.

    With `opt_out`, their future events are ignored too. Raises FactfoldError if a subject matches nothing.
    """
    names = [subjects] if isinstance(subjects, str | int) else list(subjects)
    request = Request(names, tenant, predicate, episode, opt_out, value, entity, fact_id)
    return forget_with(config_for(config, store), request, confirmed=not dry_run)


def forget_with(config: Config, request: Request, *, confirmed: bool) -> Receipt:
    """Open the store, and erase. Unless `confirmed`, only say what would go."""
    request.check()
    create = may_create(config, request)
    with open_pipeline(config, create=create, is_preview=not confirmed, is_erasure=confirmed) as pipeline:
        return forget_in(pipeline, request, confirmed=confirmed)


def forget_in(pipeline: Pipeline, request: Request, *, confirmed: bool) -> Receipt:
    """Erase from a store that is open, and from its sinks. Unless `confirmed`, it must be open as a preview."""
    config, store = pipeline.config, pipeline.store
    receipt = forgetting.forget(config, pipeline.warehouse, pipeline.intake, request, confirmed=confirmed)
    if not confirmed:
        return receipt
    if request.scope == "episode" and (as_of := pipeline.published_as_of()):
        blocked = ["Publishing is held."] if pipeline.is_held else pipeline.finish(as_of)["blocked"]
        receipt = replace(receipt, blocked=tuple(blocked))
    return replace(receipt, owed=(*deliver(config, store), *departed(config, store)))


def correct(
    pipeline: Pipeline,
    action: Action,
    tenant: str,
    subject: str,
    predicate: str,
    value: str | None,
    entity: str | None,
    reason: str | None,
    *,
    replaces: str | None = None,
) -> dict[str, Any]:
    """Record the correction, and publish it at the last version's time. Gives that run's summary."""
    warehouse, decisions, table = pipeline.warehouse, pipeline.decisions, pipeline.store.table
    record_correction(
        pipeline.config,
        warehouse,
        decisions,
        action,
        tenant,
        subject,
        predicate,
        value,
        entity,
        reason,
        replaces,
    )
    manifest = table.manifest()
    if manifest.restored_from is None and not pipeline.is_held:
        return pipeline.finish(manifest.as_of)
    # Publishing from the evidence would undo the rollback, or break the hold, for everyone.
    kept = table.versions()
    # The version that was restored still has what a correction has overruled since.
    while manifest.restored_from in kept:
        manifest = table.manifest(manifest.restored_from)
    pipeline.published = rollback(warehouse, decisions, manifest.version)
    return pipeline.summary()


def dismiss_request(pipeline: Pipeline, request_id: str) -> dict[str, Any]:
    """Record that a request in chat was misread, and publish what it took out. Gives that run's summary."""
    if all(request.request_id != request_id for request in pipeline.decisions.requests):
        honour_requests(pipeline.config, pipeline.warehouse, pipeline.intake)
    dismiss(pipeline.warehouse, pipeline.decisions, request_id)
    return pipeline.finish(pipeline.published_as_of())
