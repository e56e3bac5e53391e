"""Decides what an erasure must remove, and has it carried out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

import pyarrow.compute as pc

from factfold.common.values import compared, trimmed
from factfold.consolidate.counting import evidence_in, shard_holding
from factfold.errors import ConfigError, FactfoldError, NoSuchSubjectError
from factfold.pipeline import Pipeline
from factfold.privacy import scope
from factfold.privacy.erasure import finish_erasures, published_people
from factfold.store.decisions import AuditEntry, Erasure
from factfold.store.listing import published_rows

OUT_OF_REACH = (
    "the source logs",
    "backups and snapshots of the store, and old object versions in a versioned bucket",
    "exports, reports and other copies that were made from it",
    "text that was sent to a language model's provider",
    "mentions of the subject in other subjects' messages and facts",
)


@dataclass(frozen=True)
class Receipt:
    """What an erasure removed, or would remove. It names no one, so that it can be kept."""

    erased: bool
    tenant: str
    subjects: int
    scope: str
    events: int
    messages: int
    corrections: int
    versions: int
    cutoff: datetime | None
    out_of_reach: tuple[str, ...] = OUT_OF_REACH
    # Why the counts without a forgotten episode could not be published.
    blocked: tuple[str, ...] = ()
    # Each sink that could not be reached, and why. It stays owed the erasure until a later command reaches it.
    owed: tuple[str, ...] = ()


@dataclass(frozen=True)
class Request:
    subjects: Sequence[object]
    tenant: str
    predicate: str | None = None
    episode: str | None = None
    is_opt_out: bool = False
    value: str | None = None

    @property
    def scope(self) -> str:
        if self.value is not None:
            return "value"
        return (
            "predicate"
            if self.predicate is not None
            else "episode"
            if self.episode is not None
            else "subject"
        )


def forget_in(pipeline: Pipeline, request: Request, *, confirmed: bool) -> Receipt:
    """Unless `confirmed`, only count what would go."""
    if (request.predicate is not None) + (request.episode is not None) + request.is_opt_out > 1:
        raise ConfigError("Choose one of a predicate, an episode and an opt-out.")
    if request.value is not None and (request.predicate is None or not trimmed(request.value)):
        raise ConfigError("A value to forget needs its predicate, and cannot be empty.")
    tenant = trimmed(request.tenant)
    subjects = list(dict.fromkeys(map(trimmed, request.subjects)))
    if not subjects or "" in subjects:
        raise ConfigError("Name at least one subject, and no empty one.")
    pipeline.outside.read_inbox()
    decisions = pipeline.decisions
    keys = decisions.subject_keys(tenant, subjects)
    footprints = scope.footprints(pipeline.warehouse, tenant, subjects)
    now = datetime.now(UTC)
    # Forgetting someone twice is no mistake: the first attempt may have been killed.
    forgotten = {erasure.subject_key for erasure in decisions.erasures}
    corrected = {correction.subject for correction in decisions.corrections if correction.tenant == tenant}
    unknown = {
        name for name in subjects if name not in footprints and keys[name] not in forgotten
    } - corrected
    if unknown and not request.is_opt_out:
        people = published_people(pipeline.warehouse)
        with pipeline.warehouse.open() as shard:
            query = "select array(select subject from rejected_lines where tenant = $tenant)"
            unknown -= set(shard.scalar(query, tenant=tenant))
        unknown -= set(people.filter(pc.field("tenant") == tenant)["subject"].to_pylist())
        if unknown:
            raise NoSuchSubjectError(tenant, sorted(unknown))

    counts: Counter[str] = Counter()
    erasures = []
    for subject in subjects:
        footprint = footprints.get(subject, {"events": 0, "messages": 0})
        cutoff = None if request.is_opt_out else max(now, footprint.get("newest_at") or now)
        erasure = Erasure(subject_key=keys[subject], cutoff=cutoff)
        if request.scope != "episode":
            erasure.later_times = sorted(footprint.get("later_times") or ())
        if request.scope == "subject":
            erasure.name_key = decisions.name_key(subject)
        else:
            footprint = _narrow(pipeline, request, tenant, subject, erasure)
        counts.update(events=footprint["events"], messages=footprint["messages"])
        erasures.append(erasure)
    corrections = [
        correction
        for correction in decisions.corrections
        if not (
            correction.tenant == tenant
            and correction.subject in keys
            and request.episode is None
            and request.predicate in (None, correction.predicate)
            and _is_meant(correction.opened(pipeline.store.sealer()).object, request)
        )
    ]
    receipt = Receipt(
        erased=confirmed,
        tenant=tenant,
        subjects=len(subjects),
        scope=request.scope,
        events=counts["events"],
        messages=counts["messages"],
        corrections=len(decisions.corrections) - len(corrections),
        versions=len(pipeline.store.table.versions()),
        cutoff=max((erasure.cutoff for erasure in erasures if erasure.cutoff), default=None),
    )
    if request.scope != "subject" and not (
        counts.total()
        or receipt.corrections
        or _was_forgotten(decisions.erasures, erasures)
        or _was_published(pipeline, tenant, subjects, request)
    ):
        raise FactfoldError(f"The store holds no such {request.scope} for the subject. Nothing was erased.")
    if confirmed:
        action = "opt-out" if request.is_opt_out else f"forget {request.scope}"
        decisions.erasures += erasures
        decisions.corrections = corrections
        decisions.audit += [
            AuditEntry(at=now, action=action, subject_key=key, predicate=request.predicate)
            for key in keys.values()
        ]
        decisions.save(pipeline.store)
        finish_erasures(pipeline.warehouse, pipeline.intake)
        pipeline.outside.follow_erasures()
        if request.scope == "episode" and (as_of := pipeline.published_as_of()):
            blocked = ["Publishing is held."] if pipeline.is_held else pipeline.finish(as_of)["blocked"]
            receipt = replace(receipt, blocked=tuple(blocked))
        return replace(receipt, owed=tuple(pipeline.outside.owed_erasures()))
    return receipt


def opt_in(pipeline: Pipeline, tenant: str, subjects: Sequence[str]) -> None:
    """Count the subjects' events from now on. Those from before stay forgotten."""
    decisions, now = pipeline.decisions, datetime.now(UTC)
    for subject, key in decisions.subject_keys(trimmed(tenant), list(map(trimmed, subjects))).items():
        opt_outs = [
            erasure for erasure in decisions.erasures if erasure.subject_key == key and erasure.is_opt_out
        ]
        if not opt_outs:
            raise FactfoldError(f"{subject} has not opted out in the tenant `{tenant}`.")
        for erasure in opt_outs:
            erasure.cutoff = now
        decisions.audit.append(AuditEntry(at=now, action="opt-in", subject_key=key))
    decisions.save(pipeline.store)


def _is_meant(value: str | None, request: Request) -> bool:
    return request.value is None or compared(value or "") == compared(request.value)


def _was_forgotten(earlier: Sequence[Erasure], erasures: Sequence[Erasure]) -> bool:
    """A value that matches nothing may be misspelt, so only its own earlier erasure excuses that."""
    return any(
        old.subject_key == new.subject_key and {*new.value_keys} <= {*old.value_keys}
        for old in earlier
        for new in erasures
    )


def _was_published(pipeline: Pipeline, tenant: str, subjects: list[str], request: Request) -> bool:
    """Old versions keep a predicate whose rule, and with it the evidence, has gone."""
    root, predicate = pipeline.store.table.location, request.predicate
    return predicate is not None and any(
        _is_meant(value, request)
        for version in pipeline.store.table.versions()
        for value in published_rows(root, version, "history", tenant=tenant, predicate=predicate)[1]
        .filter(pc.field("subject").isin(subjects))["object"]
        .to_pylist()
    )


def _narrow(
    pipeline: Pipeline, request: Request, tenant: str, subject: str, erasure: Erasure
) -> dict[str, Any]:
    """Fill in what the erasure must find again by keyed hash. Returns how many events and messages it touches."""
    warehouse, decisions = pipeline.warehouse, pipeline.decisions
    number = shard_holding(warehouse, tenant, subject)
    with evidence_in(warehouse, decisions, number, "events", tenant=tenant, subject=subject) as shard:
        if request.predicate is None:
            return scope.narrow_to_episode(shard, decisions, erasure, trimmed(request.episode))
        others = (rule for name, rule in pipeline.config.rules.items() if name != request.predicate)
        needed = {path for rule in others for path in pipeline.config.stored_paths(rule, rule.paths)}
        return scope.narrow_to_predicate(shard, erasure, request.predicate, request.value, needed)
