"""Chooses what a request to `forget` names, and adds its erasures to the decisions."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime

import pyarrow.compute as pc

from factfold.common.values import compared, trimmed
from factfold.config.settings import Config
from factfold.engine.graph import Row
from factfold.errors import FactfoldError
from factfold.privacy.episodes import erase_episode
from factfold.privacy.erasure import published_facts
from factfold.privacy.holdings import Fact, Holdings, holdings_of
from factfold.privacy.keeping import add_erasures
from factfold.privacy.provenance import Fields, Selection, erasures_for, widen
from factfold.privacy.receipt import Request
from factfold.store.decisions import Decisions
from factfold.store.erased import FREE_TEXT
from factfold.store.erasures import STAND_IN, Erasure
from factfold.store.people import linked_ids
from factfold.store.warehouse import Warehouse
from factfold.text.cutting import forms, sentences


@dataclass
class Losses:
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


def choose_subjects(
    warehouse: Warehouse,
    decisions: Decisions,
    request: Request,
    tenant: str,
    cutoffs: dict[str, datetime],
    footprints: dict[str, Row],
) -> Losses:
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
    losses = Losses(facts=published_facts(warehouse, tenant, sorted(ids)))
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


def choose_parts(
    config: Config,
    warehouse: Warehouse,
    decisions: Decisions,
    request: Request,
    tenant: str,
    cutoffs: dict[str, datetime],
    footprints: dict[str, Row],
) -> Losses:
    losses, is_found = Losses(), False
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
        decisions.erasures += held.keys.for_aliases(decisions.erasures[before:])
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
        predicate = trimmed(request.predicate)
        entity = compared(request.entity) if request.entity or request.is_one_row else None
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
    losses: Losses,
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
