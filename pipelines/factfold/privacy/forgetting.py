"""Decides what `forget` must remove, and has it carried out."""

import logging
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

import pyarrow.compute as pc

from factfold.common.names import COHORT_SUBJECT
from factfold.config.serving import INBOX_SOURCES
from factfold.config.settings import Config
from factfold.engine.graph import Row
from factfold.engine.workers import Workers
from factfold.errors import FactfoldError, NoSuchSubjectError
from factfold.extract.step import extract
from factfold.inbox.files import files_in
from factfold.ingest.people import cover_other_ids
from factfold.ingest.step import ingest
from factfold.privacy.choosing import choose_parts, choose_subjects
from factfold.privacy.erasure import finish_erasures, published_facts, published_people
from factfold.privacy.honouring import honour_requests
from factfold.privacy.inbox import clear_inbox, people_in_inbox
from factfold.privacy.receipt import Receipt, Request
from factfold.privacy.subjects import as_id
from factfold.privacy.upkeep import follow_links
from factfold.store.decisions import AuditEntry, Decisions
from factfold.store.intake import Intake
from factfold.store.people import persons
from factfold.store.scratch import ScratchStore
from factfold.store.store import Store
from factfold.store.warehouse import Warehouse

log = logging.getLogger("factfold")

_LISTED = ("subject", "fact_id", "entity", "predicate", "object", "is_current")
_ORDER = ("subject", "entity", "predicate", "object")


def forget(
    config: Config, warehouse: Warehouse, intake: Intake, request: Request, *, confirmed: bool
) -> Receipt:
    """Erase what the request names from the store and the inbox. Unless `confirmed`, only say what would go."""
    request.check()
    tenant, now = as_id(request.tenant), datetime.now(UTC)
    _read_unread(config, warehouse, intake, with_logs=request.scope != "subject")
    # A request in chat must be kept before its words go.
    honour_requests(config, warehouse, intake)
    subjects = list(dict.fromkeys(persons(warehouse, tenant, map(as_id, request.subjects)).values()))
    footprints = _footprints(warehouse, tenant, subjects)
    unknown = []
    if not (request.is_opt_out and confirmed):
        unknown = _unknown(config, warehouse, intake.decisions, tenant, {*subjects} - {*footprints})
    if unknown and not request.is_opt_out:
        raise NoSuchSubjectError(tenant, unknown, "Nothing was changed.")
    cutoffs = {name: max(now, footprints.get(name, {}).get("newest_at") or now) for name in subjects}

    # On a copy, so that a refusal halfway or a preview leaves no trace.
    decisions = intake.decisions.model_copy(deep=True)
    if request.scope == "subject":
        losses = choose_subjects(warehouse, decisions, request, tenant, cutoffs, footprints)
    else:
        losses = choose_parts(config, warehouse, decisions, request, tenant, cutoffs, footprints)
    added = decisions.erasures[len(intake.decisions.erasures) :]
    # Which shared facts fall short shows only once the votes are gone, so a preview erases in its scratch copy.
    shared = published_facts(warehouse, tenant, [COHORT_SUBJECT]) if _shares_facts(warehouse.store) else []
    if confirmed or (shared and isinstance(warehouse.store, ScratchStore)):
        action = "opt-out" if request.is_opt_out else f"forget {request.scope}"
        decisions.audit += [
            AuditEntry(at=now, action=action, subject_key=key, predicate=request.predicate)
            for key in decisions.subject_keys(tenant, subjects).values()
        ]
        vars(intake.decisions).update(vars(decisions))
        cover_other_ids(config, warehouse, intake.decisions)
        intake.decisions.save(warehouse.store)
        finish_erasures(warehouse, intake)
        clear_inbox(config, warehouse, intake.decisions)
        left = (
            {row["fact_id"] for row in published_facts(warehouse, tenant, [COHORT_SUBJECT])} if shared else ()
        )
        losses.facts += [row for row in shared if row["fact_id"] not in left]
    facts = sorted(losses.facts, key=lambda row: [row[name] or "" for name in _ORDER])
    return Receipt(
        erased=confirmed,
        tenant=tenant,
        subjects=len(subjects),
        scope=request.scope,
        events=losses.events,
        messages=losses.messages,
        corrections=losses.corrections,
        versions=len(warehouse.store.table.versions()),
        cutoff=max((erasure.cutoff for erasure in added if erasure.cutoff), default=None),
        facts=len(facts),
        sentences=len(losses.sentences),
        listed_facts=() if confirmed else tuple({name: row[name] for name in _LISTED} for row in facts),
        listed_sentences=() if confirmed else tuple(losses.sentences),
        listed_unknown=tuple(unknown),
    )


def may_create(config: Config, request: Request) -> bool:
    """Whether the request has something to do before the first run has made a store."""
    return request.is_opt_out or bool(config.inbox and files_in(config.inbox.path))


def opt_in(store: Store, decisions: Decisions, tenant: str, subjects: Sequence[str]) -> None:
    """Count the subjects' events from now on. Those from before stay forgotten."""
    now, tenant = datetime.now(UTC), as_id(tenant)
    for subject in map(as_id, subjects):
        keys = decisions.all_subject_keys(tenant, subject)
        opt_outs = [erasure for erasure in decisions.erasures if erasure.is_opt_out]
        people = {each.alias_of or each.subject_key for each in opt_outs if each.subject_key in keys}
        if not people:
            raise FactfoldError(f"{subject} has not opted out in the tenant `{tenant}`.")
        for erasure in opt_outs:
            if (erasure.alias_of or erasure.subject_key) in people:
                erasure.cutoff = now
        decisions.audit += [AuditEntry(at=now, action="opt-in", subject_key=key) for key in sorted(people)]
    decisions.save(store)


def _shares_facts(store: Store) -> bool:
    versions = store.table.manifests(skip_damaged=True)
    return any(info.min_subjects for version in versions for info in version.predicates.values())


def _read_unread(config: Config, warehouse: Warehouse, intake: Intake, *, with_logs: bool) -> None:
    """Read the inbox. To erase a part of a person, also the chats: an unread sentence may give a fact that stays."""
    inbox = [*INBOX_SOURCES] if config.inbox and files_in(config.inbox.path) else []
    chats = [
        name for name, source in config.sources.items() if source.has_messages and name not in INBOX_SOURCES
    ]
    if inbox:
        ingest(config, warehouse, intake, Workers(), None, only=inbox)
    for name in chats if with_logs else ():
        try:
            ingest(config, warehouse, intake, Workers(), None, only=[name])
        except FactfoldError as error:
            log.warning("`%s` could not be read now. The erasure holds for it when it is. %s", name, error)
    follow_links(config, warehouse, intake)
    if inbox or chats:
        extract(config, warehouse, may_call=False)


def _footprints(warehouse: Warehouse, tenant: str, subjects: Sequence[str]) -> dict[str, Row]:
    """By subject: how many `events` and `messages` the store holds, and the time of the newest.

    A clock or a time zone may be a day ahead. Times beyond that are listed apart, in `later_times`.
    """
    horizon = datetime.now(UTC) + timedelta(days=1)
    found: dict[str, Row] = {}
    for number in warehouse.shards:
        with warehouse.open(number) as shard:
            rows = shard.rows("footprints", horizon=horizon, tenant=tenant, subjects=subjects)
        found |= {row["subject"]: row for row in rows}
    return found


def _unknown(
    config: Config, warehouse: Warehouse, decisions: Decisions, tenant: str, names: set[str]
) -> list[str]:
    """Those of these subjects, who have no events, of whom the store has no trace at all."""
    # Forgetting someone twice is no mistake: the first attempt may have been killed.
    forgotten = {erasure.subject_key for erasure in decisions.erasures}
    unknown = {name for name in names if forgotten.isdisjoint(decisions.all_subject_keys(tenant, name))}
    unknown -= {correction.subject for correction in decisions.corrections if correction.tenant == tenant}
    if unknown:
        with warehouse.open() as shard:
            query = "select array(select subject from rejected_lines where tenant = $tenant)"
            unknown -= set(shard.scalar(query, tenant=tenant))
        unknown -= set(
            published_people(warehouse).filter(pc.field("tenant") == tenant)["subject"].to_pylist()
        )
        unknown -= {subject for owner, subject in people_in_inbox(config) if owner == tenant}
    return sorted(unknown)
