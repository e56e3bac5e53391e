"""Erasure as a Python call."""

from collections.abc import Iterable
from pathlib import Path

from factfold.common.names import DEFAULT_TENANT
from factfold.pipeline import open_pipeline
from factfold.privacy.forgetting import Receipt, Request, forget_in
from factfold.store.ownership import config_for


def forget(
    subjects: str | int | Iterable[str | int],
    *,
    config: Path | str = "factfold.yaml",
    store: Path | str | None = None,
    tenant: str = DEFAULT_TENANT,
    predicate: str | None = None,
    value: str | None = None,
    episode: str | None = None,
    opt_out: bool = False,
    dry_run: bool = False,
) -> Receipt:
    """Erase subjects, or one predicate, value or episode of theirs, from the store and all its versions.

    With `opt_out`, their future events are ignored too. Raises FactfoldError if a subject matches nothing.
    """
    names = [subjects] if isinstance(subjects, str | int) else list(subjects)
    request = Request(names, tenant, predicate, episode, opt_out, value)
    with open_pipeline(config_for(config, store), create=opt_out, is_preview=dry_run) as pipeline:
        return forget_in(pipeline, request, confirmed=not dry_run)
