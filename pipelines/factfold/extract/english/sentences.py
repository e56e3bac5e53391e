"""The claims of one sentence: instructions, typed facts, endings, and a note of what those leave out."""

import re
from collections.abc import Mapping
from datetime import datetime

from factfold.common.names import INSTRUCTION, NOTE
from factfold.config.text import Term
from factfold.extract.claims import Claim
from factfold.extract.english import instructions, stating
from factfold.extract.english.classifier import WORTH_KEEPING, worth
from factfold.extract.english.found import Found
from factfold.extract.english.notes import PERSONAL, lacks_subject, note_of
from factfold.extract.english.others import Other, is_bare, other_at, resolved
from factfold.extract.english.parts import parts_of
from factfold.extract.english.periods import period_in
from factfold.extract.english.requests import is_request_to_remember
from factfold.extract.english.typed import TypedReader
from factfold.extract.english.unlearning import add_endings
from factfold.extract.english.words import Words, listed
from factfold.text.masking import MASKS

_ASKING = listed("question_openers")
_MAY_STATE = PERSONAL | {"always", "never", "again", "anymore", "now", "no_longer", "from", "allergy", "not"}
_LEADING = listed("lead_ins") - {"remember", "note", "no"} | {",", "-", ":", "and", "but", "so", "just"}
_OPENERS = listed("order_verbs", "subordinate", "order_openers")
_HEALTH_WORD = re.compile(
    r"\b(?:allerg\w+|intoleran\w+|mg|diagnosed|medication|can not (?:eat|drink|have|take)|\w+-free)\b"
)


class SentenceReader:
    def __init__(self, terms: Mapping[str, Term]) -> None:
        self._typed = TypedReader(terms)

    def claims(self, text: Words, quote: str, said_at: datetime | None, named: Other | None) -> list[Claim]:
        """`named` is whom "he" or "she" would mean."""
        if not self._typed.is_extended and not _may_state(text):
            return []
        parts = [Found(part, quote) for part in parts_of(text, quote)]
        claims: list[Claim] = []
        for found in parts:
            self._read(found, said_at, named)
            claims += found.claims
            named = last_named(found.claims) or named
            # What follows an ending in the same breath is often what has taken its place.
            found.is_hinted |= found.is_change and any(claim.op == "retract" for claim in claims)
        if unread := [found for found in parts if found.says_more]:
            claims += note_of(text, unread, is_whole=len(unread) == len(parts))
        return [claim for claim in claims if claim.predicate == NOTE or not _is_masked(claim.object)]

    def _read(self, found: Found, said_at: datetime | None, named: Other | None) -> None:
        text, stated = _without_period(found, said_at)
        if not text.words or _read_order(found, text):
            return
        readings = self._typed.readings(text, stated)
        found.other = resolved(other_at(text, 0), named)
        for reading in readings:
            if reading.is_whole:
                found.claims += stating.claims_of(reading, found, named)
        found.is_hinted = any(not each.is_mention and not is_bare(each.other) for each in readings)
        found.is_hinted |= text.words[0] in ("i", "my") and bool(_HEALTH_WORD.search(text.plain))
        is_told = not found.part.is_denied and not _is_question(text, stated)
        found.says_more = is_told and stating.says_more(text, readings, found.claims)
        if found.until:
            # What holds for a time ends nothing.
            found.says_more |= any(claim.op != "assert" for claim in found.claims)
            found.claims = [claim for claim in found.claims if claim.op == "assert"]
        elif stated > 2 or stated == len(text.words):
            add_endings(found, text)


def last_named(claims: list[Claim]) -> Other | None:
    names = {claim.introduces for claim in claims if claim.introduces}
    return Other(names.pop(), 0) if len(names) == 1 else None


def _may_state(text: Words) -> bool:
    """A quick test that most sentences fail: it is personal, an order, or about someone who is named."""
    if not _MAY_STATE.isdisjoint(text.words):
        return True
    start = next((index for index, word in enumerate(text.words) if word not in _LEADING), 0)
    return text.at(start) in _OPENERS or lacks_subject(text) or bool(other_at(text, start))


def _without_period(found: Found, said_at: datetime | None) -> tuple[Words, int]:
    """The part's words less any "until Friday", and how many of them are stated."""
    text, stated = found.part.text, found.part.stated
    if not said_at or not (period := period_in(text, said_at)):
        return text, stated
    found.until = period.until
    has_comma = period.start == 0 and text.at(period.end) == ","
    text = text.spliced(period.start, period.end + has_comma)
    return text, len(text.words) if stated >= period.start else stated


def _is_question(text: Words, stated: int) -> bool:
    is_inverted = text.words[0] == "when" and text.at(1) in _ASKING
    return "?" in text.words[-2:] or is_inverted or (text.words[0] in _ASKING and stated == 0)


def _is_masked(value: str) -> bool:
    return not value or ("[" in value and any(hidden in value for hidden in MASKS))


def _read_order(found: Found, text: Words) -> bool:
    """Whether the part is addressed to the agent, and so says nothing else."""
    if lifted := instructions.released(text):
        found.claims += [] if found.until else [found.claim(INSTRUCTION, lifted, "retract")]
        return True
    if not (order := instructions.order_in(text)) or is_request_to_remember(text):
        return False
    is_kept = order.is_standing or (
        order.is_on_manner and (bool(found.until) or worth(text) >= WORTH_KEEPING)
    )
    if not found.until and (is_kept or instructions.is_reversal(text)):
        overruled = instructions.overruled(" ".join(text.words[order.start : order.end]))
        found.claims += [found.claim(INSTRUCTION, words, "retract") for words in overruled]
    if is_kept:
        written = found.part.quote[text.spans[order.start][0] : text.spans[order.end - 1][1]]
        claim = found.claim(INSTRUCTION, " ".join(written.split()), "assert")
        found.claims.append(claim._replace(until=found.until))
    return is_kept or {"i", "my", "call"}.isdisjoint(text.words)
