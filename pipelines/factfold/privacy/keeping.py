"""Keeps what an erasure must not change: the other claims of a cut conversation, endings, and corrections."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime

from factfold.common.values import compared
from factfold.engine.graph import Row
from factfold.privacy.holdings import Fact, Holdings
from factfold.store.decisions import Correction, Decisions
from factfold.store.erased import FREE_TEXT, Erased
from factfold.store.erasures import STAND_IN, Ending, Erasure, KeptMessage
from factfold.store.kept_claims import as_kept
from factfold.store.sealing import Sealer
from factfold.text.cutting import sentences

_REQUESTS = ("forget", "withhold")


@dataclass(frozen=True)
class Loss:
    """What one subject loses, beside facts."""

    # Each with `subject`, `time`, `role` and `text`.
    sentences: list[Row]
    messages: int
    corrections: int


def add_erasures(
    held: Holdings,
    erasures: list[Erasure],
    decisions: Decisions,
    sealer: Sealer | None,
    gone: Collection[str] = (),
) -> Loss:
    """Add these erasures of a part of one subject to the decisions, with all that must stay as it is.

    The requests of the messages whose keys are `gone` go too, even if their text has expired.
    """
    erased = Erased(held.keys, erasures)
    lost: list[Row] = []
    texts: dict[str, str | None] = {}
    touched = {
        key for key, own in held.said_in.items() if any(_is_changed(held, erased, said) for said in own)
    }
    touched.update(gone)
    for key, (first, *_) in held.messages.items():
        texts[key] = first["text"] and erased.text(first["text"], first["episode"], first["occurred_at"])
        if texts[key] != first["text"]:
            touched.add(key)
            lost += _lost(held, erased, first["text"], first["episode"], first["occurred_at"], first["kind"])
    for key in gone:
        held.claims[key] = [claim for claim in held.claims[key] if claim["op"] not in _REQUESTS]
    kept = _kept_messages(held, erased, touched, texts, sealer)
    erasures[0].endings = sorted({*_endings(held, erased, {*touched, *kept})}, key=lambda each: each.ended_at)
    decisions.kept_messages = [*_earlier_messages(held, erased, decisions, kept, sealer), *kept.values()]
    messages, corrections = len(touched), 0
    for standing in (decisions.corrections, *(request.corrections for request in decisions.requests)):
        before = [each.opened(sealer) for each in standing if (each.tenant, each.subject) == _whose(held)]
        after = [new.sealed(sealer) for each in before for new in _corrected(held, erased, each)]
        standing[:] = [*(each for each in standing if (each.tenant, each.subject) != _whose(held)), *after]
        for each in before:
            if _is_erased(erased, each):
                corrections += 1
            elif each.reason:
                lost += _lost(held, erased, each.reason, None, each.decided_at, "correction")
    decisions.erasures += erasures
    return Loss(lost, messages, corrections)


def kept_message(held: Holdings, key: str, claims: list[Row], sealer: Sealer | None) -> KeptMessage:
    episode_key = held.keys.of(held.messages[key][0]["episode"] or "")
    message = KeptMessage(subject_key=held.subject_key, episode_key=episode_key, message_key=key, claims="")
    return message.with_claims(claims, sealer)


def ending_of(held: Holdings, fact: Fact, at: datetime, until: datetime | None = None) -> Ending:
    key = held.keys.of(f"{fact.entity}\n{fact.value}")
    return Ending(predicate=fact.predicate, fact_key=key, ended_at=at, until=until)


def _whose(held: Holdings) -> tuple[str, str]:
    return held.tenant, held.subject


def _lost(
    held: Holdings, erased: Erased, text: str, episode: str | None, at: datetime, role: str
) -> list[Row]:
    parts = sentences(text)
    gone = (parts[number].strip() for number in sorted(erased.gone(parts, episode, at)))
    return [{"subject": held.subject, "time": at, "role": role, "text": part} for part in gone if part]


def _is_changed(held: Holdings, erased: Erased, said: Row) -> bool:
    value = erased.value(said["predicate"], said["entity"], said["object"], said["occurred_at"])
    return value != said["object"] or _is_idle_mention(held, erased, said)


def _is_idle_mention(held: Holdings, erased: Erased, said: Row) -> bool:
    """Whether the claim holds an erased phrase, and no fact needs it."""
    evidence = held.facts.get(said["fact"]) if "fact" in said else None
    is_needed = evidence and (evidence.is_known or evidence.votes)
    return not is_needed and _has_phrase(erased, said["object"], said["occurred_at"])


def _kept_messages(
    held: Holdings, erased: Erased, touched: set[str], texts: dict[str, str | None], sealer: Sealer | None
) -> dict[str, KeptMessage]:
    """Of each conversation, from its first touched message on: a later one may rest on what is cut."""
    kept, cut_episodes = {}, set()
    for key, (first, *_) in held.messages.items():
        if key in touched:
            cut_episodes.add(first["episode"])
        if first["episode"] in cut_episodes and (first["is_read"] or held.claims[key]):
            statements = {said["claim_no"]: said for said in held.said_in[key]}
            claims = (
                _kept_claim(held, erased, claim, statements.get(claim["claim_no"], first | claim), texts[key])
                for claim in held.claims[key]
            )
            kept[key] = kept_message(held, key, [claim for claim in claims if claim], sealer)
    return kept


def _kept_claim(held: Holdings, erased: Erased, claim: Row, said: Row, text: str | None) -> Row | None:
    """`said` is the claim as a statement, whose entity is the fact's."""
    at, kept = said["occurred_at"], as_kept(claim, text)
    if not claim["object"]:
        return kept
    if claim["op"] in _REQUESTS and claim["quote"] and "quote" not in kept:
        # The request itself is kept, by keyed hash.
        return None
    value = erased.value(claim["predicate"], said["entity"], claim["object"], at)
    if value != claim["object"]:
        stand_in = claim | {"object": value, **dict.fromkeys(("quote", "introduces", "words", "topics"))}
        return as_kept(stand_in, None) if value and claim["op"] in ("assert", "retract") else None
    if _is_idle_mention(held, erased, said):
        return None
    if claim["introduces"] and erased.is_thing(claim["introduces"], at):
        del kept["introduces"]
    return kept


def _has_phrase(erased: Erased, text: str, at: datetime) -> bool:
    return erased.text(text, None, at) != text


def _earlier_messages(
    held: Holdings, erased: Erased, decisions: Decisions, anew: dict[str, KeptMessage], sealer: Sealer | None
) -> Iterator[KeptMessage]:
    """Those that were kept before and still are. One that the warehouse has lost may hold what is now erased."""
    at = min(each.cutoff for each in erased.erasures if each.cutoff)
    for message in decisions.kept_messages:
        if message.subject_key != held.subject_key:
            yield message
        elif message.message_key not in held.messages:
            claims = [
                claim
                for claim in message.opened_claims(sealer)
                if not (text := claim.get("object"))
                or (
                    erased.value(claim["predicate"], claim.get("entity"), text, None) == text
                    and not erased.is_thing(claim.get("introduces", ""), None)
                    and not (claim["predicate"] in FREE_TEXT and _has_phrase(erased, text, at))
                )
            ]
            yield message.with_claims(claims, sealer)
        elif message.message_key not in anew:
            yield message


def _endings(held: Holdings, erased: Erased, touched: set[str]) -> Iterator[Ending]:
    """Each retraction that was derived from something which the erasure changes, on either side."""
    for ending in held.endings:
        at, fact = (
            ending["occurred_at"],
            held.fact_of(ending["predicate"], ending["entity"], ending["object"]),
        )
        said = held.facts[fact].assertions if fact in held.facts else []
        cause = held.statements.get(ending["statement_key"])
        is_touched = ending["message_key"] in touched or any(each["message_key"] in touched for each in said)
        value = erased.value(fact.predicate, ending["entity"], ending["object"], at)
        is_changed = value != ending["object"] or (cause and _is_changed(held, erased, cause))
        # A kept ending comes last in its instant, and must not end what was then said again.
        is_undone = any(each["occurred_at"] == at and _order(each) > _order(ending) for each in said)
        if value and (is_touched or is_changed) and not is_undone:
            ended = fact._replace(value=value) if value.startswith(STAND_IN) else fact
            yield ending_of(held, ended, at, ending["until"])


def _order(said: Row) -> tuple[str, int, int]:
    return said["event_id"] or "", said["place"] or 0, said["claim_no"] or 0


def _is_erased(erased: Erased, correction: Correction) -> bool:
    value = correction.object or ""
    return erased.value(correction.predicate, correction.entity, value, None) != value


def _corrected(held: Holdings, erased: Erased, correction: Correction) -> Iterator[Correction]:
    """What remains of a correction. An erased pin leaves a removal of each value that it overruled."""
    if not _is_erased(erased, correction):
        reason = correction.reason and erased.text(correction.reason, None, correction.decided_at)
        yield correction.model_copy(update={"reason": reason})
    elif correction.is_pin and not held.rule(correction.predicate)["is_many"]:
        for fact in held.ballots[correction.predicate, compared(correction.entity)]:
            update = {"object": held.facts[fact].object, "is_pin": False, "reason": None}
            removal = correction.model_copy(update=update)
            if not fact.value.startswith(STAND_IN) and not _is_erased(erased, removal):
                yield removal
