"""Decides what `forget` must remove, and has it carried out."""

import json
import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

import pyarrow.compute as pc

from factfold.common.values import compared, trimmed
from factfold.config.serving import INBOX_SOURCES
from factfold.config.settings import Config
from factfold.engine.graph import Row
from factfold.engine.workers import Workers
from factfold.errors import FactfoldError, NoSuchSubjectError
from factfold.extract.step import extract
from factfold.inbox.files import files_in
from factfold.ingest.people import cover_other_ids
from factfold.ingest.step import ingest
from factfold.privacy.episodes import erase_episode
from factfold.privacy.erasure import finish_erasures, published_facts, published_people
from factfold.privacy.holdings import Fact, Holdings, holdings_of
from factfold.privacy.honouring import honour_requests
from factfold.privacy.inbox import clear_inbox, people_in_inbox
from factfold.privacy.keeping import add_erasures
from factfold.privacy.provenance import Fields, Selection, erasures_for, widen
from factfold.privacy.receipt import Receipt, Request
from factfold.privacy.subjects import as_id
from factfold.privacy.upkeep import follow_links
from factfold.store.decisions import AuditEntry, Decisions
from factfold.store.erased import FREE_TEXT
from factfold.store.erasures import STAND_IN, Erasure
from factfold.store.intake import Intake
from factfold.store.people import linked_ids, persons
from factfold.store.store import Store
from factfold.store.warehouse import Warehouse
from factfold.text.cutting import forms, sentences

log = logging.getLogger("factfold")

_LISTED = ("subject", "fact_id", "entity", "predicate", "object", "is_current")


@dataclass
class _Losses:
    events: int = 0
    messages: int = 0
    corrections: int = 0
    facts: list[Row] = field(default_factory=list)
    sentences: list[Row] = field(default_factory=list)

    def add_messages(self, messages: Iterable[Row]) -> None:
        """These go whole."""
        for message in messages:
            sent = {"subject": message["subject"], "time": message["occurred_at"], "role": message["kind"]}
            self.sentences += [
                sent | {"text": part.strip()} for part in sentences(message["text"]) if part.strip()
            ]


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
    if not request.is_opt_out:
        _require_known(config, warehouse, intake.decisions, tenant, {*subjects} - {*footprints})
    cutoffs = {name: max(now, footprints.get(name, {}).get("newest_at") or now) for name in subjects}

    # On a copy, so that a refusal halfway or a preview leaves no trace.
    decisions = intake.decisions.model_copy(deep=True)
    if request.scope == "subject":
        losses = _erase_subjects(warehouse, decisions, request, tenant, cutoffs, footprints)
    else:
        losses = _erase_parts(config, warehouse, decisions, request, tenant, cutoffs, footprints)
    added = decisions.erasures[len(intake.decisions.erasures) :]
    facts = sorted(
        losses.facts,
        key=lambda row: [row[name] or "" for name in ("subject", "entity", "predicate", "object")],
    )
    receipt = Receipt(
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
    )
    if confirmed:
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
    return receipt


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


def _require_known(
    config: Config, warehouse: Warehouse, decisions: Decisions, tenant: str, names: set[str]
) -> None:
    """Raise if the store has no trace at all of one of these subjects, who have no events."""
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
    if unknown:
        raise NoSuchSubjectError(tenant, sorted(unknown))


def _erase_subjects(
    warehouse: Warehouse,
    decisions: Decisions,
    request: Request,
    tenant: str,
    cutoffs: dict[str, datetime],
    footprints: dict[str, Row],
) -> _Losses:
    keys = decisions.subject_keys(tenant, list(cutoffs))
    decisions.erasures += [
        Erasure(
            subject_key=keys[name],
            cutoff=None if request.is_opt_out else cutoff,
            later_times=sorted(footprints.get(name, {}).get("later_times") or ()),
            name_key=decisions.name_key(name),
        )
        for name, cutoff in cutoffs.items()
    ]
    linked = linked_ids(warehouse).filter(
        (pc.field("tenant") == tenant) & pc.field("subject").isin([*cutoffs])
    )
    ids = {*cutoffs, *linked["alias"].to_pylist()}
    losses = _Losses(facts=published_facts(warehouse, tenant, sorted(ids)))
    for corrections in (decisions.corrections, *(each.corrections for each in decisions.requests)):
        others = [each for each in corrections if each.tenant != tenant or each.subject not in ids]
        losses.corrections += len(corrections) - len(others)
        corrections[:] = others
    gone = {decisions.subject_key(tenant, name) for name in ids}
    decisions.kept_messages = [each for each in decisions.kept_messages if each.subject_key not in gone]
    for each in decisions.requests:
        if each.subject_key in gone and not each.dismissed_at:
            each.close()
    losses.events, losses.messages = (
        sum(row[name] for row in footprints.values()) for name in ("events", "messages")
    )
    for number in warehouse.shards if losses.messages else ():
        with warehouse.open(number) as shard:
            losses.add_messages(shard.rows("footprint_messages", tenant=tenant, subjects=list(cutoffs)))
    return losses


def _erase_parts(
    config: Config,
    warehouse: Warehouse,
    decisions: Decisions,
    request: Request,
    tenant: str,
    cutoffs: dict[str, datetime],
    footprints: dict[str, Row],
) -> _Losses:
    losses, is_found = _Losses(), False
    fields = Fields(config, warehouse.setting("predicate_paths", {}))
    holdings = holdings_of(warehouse, decisions, [(tenant, name) for name in cutoffs])
    for row in published_facts(warehouse, tenant, list(cutoffs)):
        evidence = holdings[tenant, row["subject"]].add(row["predicate"], row["entity"], row["object"])
        evidence.fact_id, evidence.is_published = row["fact_id"], True
        evidence.is_current |= row["is_current"]
    for correction in (each.opened(warehouse.store.sealer()) for each in decisions.corrections):
        if (held := holdings.get((correction.tenant, correction.subject))) and correction.object:
            held.add(correction.predicate, correction.entity, correction.object)
    asked = [compared(part) for part in (request.fact_id, request.predicate, request.entity, request.value)]
    for held in holdings.values():
        before, asked_key = len(decisions.erasures), held.keys.of(json.dumps([*asked, request.episode]))
        is_found |= any(erasure.asked_key == asked_key for erasure in decisions.erasures)
        if request.episode is not None:
            events, messages, facts = erase_episode(warehouse, decisions, held, trimmed(request.episode))
            losses.events, losses.messages = losses.events + events, losses.messages + len(messages)
            losses.facts += [fact | {"subject": held.subject} for fact in facts]
            losses.add_messages(message | {"subject": held.subject} for message in messages)
        else:
            later = footprints.get(held.subject, {}).get("later_times") or ()
            selection = _named(held, request, cutoffs[held.subject], later)
            _erase_facts(warehouse, decisions, held, selection, fields, losses)
            is_found |= bool(selection.facts) or (
                request.scope == "predicate"
                and _has_fields(warehouse, held, fields.own(request.predicate or ""))
            )
        decisions.erasures[before].asked_key = asked_key
    if not (is_found or losses.events or losses.corrections):
        raise FactfoldError(f"The store holds no such {request.scope} for the subject. Nothing was erased.")
    return losses


def _named(held: Holdings, request: Request, cutoff: datetime, later_times: Sequence[datetime]) -> Selection:
    """The facts that the request names, with nothing that follows from them."""
    selection = Selection(cutoff)
    if request.fact_id is not None:
        selection.facts = {
            fact for fact, known in held.facts.items() if known.fact_id == trimmed(request.fact_id)
        }
    else:
        predicate, entity = trimmed(request.predicate), request.entity and compared(request.entity)
        inside = {
            fact for fact in held.facts if fact.predicate == predicate and entity in (None, fact.entity)
        }
        if request.value is None:
            selection.ballots, selection.facts = (predicate, entity), inside
        elif predicate in FREE_TEXT:
            selection.phrases = forms(request.value)
            selection.facts = inside & held.notes_with(selection.phrases)
        else:
            selection.facts = {fact for fact in inside if _has_value(held, fact, request.value)}
    # A stored event may be dated far ahead. It must not move the cut-off, and so goes by its own date.
    known = [held.facts[fact] for fact in selection.facts]
    said = {said["occurred_at"] for each in known for said in each.statements}
    is_voted_later = any((each.last_voted_at or cutoff) > cutoff for each in known)
    selection.later_times = sorted(at for at in later_times if is_voted_later or at in said)
    return selection


def _has_value(held: Holdings, fact: Fact, value: str) -> bool:
    is_exact = held.rule(fact.predicate)["is_case_sensitive"]
    return compared(value, is_exact) in {compared(each, is_exact) for each in held.facts[fact].wordings}


def _erase_facts(
    warehouse: Warehouse,
    decisions: Decisions,
    held: Holdings,
    selection: Selection,
    fields: Fields,
    losses: _Losses,
) -> None:
    widen(held, selection)
    loss = add_erasures(held, erasures_for(held, selection, fields), decisions, warehouse.store.sealer())
    losses.messages += loss.messages
    losses.corrections += loss.corrections
    losses.sentences += loss.sentences
    for fact in selection.facts:
        known = held.facts[fact]
        losses.events += known.votes + len(
            {said["message_key"] or said["statement_key"] for said in known.statements}
        )
        if known.is_known and not fact.value.startswith(STAND_IN):
            losses.facts.append({**vars(known), "subject": held.subject, "predicate": fact.predicate})


def _has_fields(warehouse: Warehouse, held: Holdings, paths: list[str]) -> bool:
    """Whether an event of the subject has one of these fields, whose rule may have gone."""
    query = (
        "select exists (from events where tenant = $tenant and subject = $subject and kind in ('event', 'call') "
        "and list_has_any(json_keys(fields_json(fields)), $paths::varchar[]))"
    )
    for number in warehouse.shards if paths else ():
        with warehouse.open(number) as shard:
            if shard.scalar(query, tenant=held.tenant, subject=held.subject, paths=paths):
                return True
    return False


def forget_in(pipeline: Any, request: Request, *, confirmed: bool) -> Receipt:
    from factfold.pipeline import forget as deciding

    return deciding.forget_in(pipeline, request, confirmed=confirmed)
