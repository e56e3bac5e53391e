"""Finds the claims of one sentence: instructions, typed facts, endings, and a note of a change or of the rest."""

import re
from collections.abc import Mapping

from factfold.common.names import INSTRUCTION, NOTE
from factfold.config.text import Term
from factfold.extract.claims import Claim
from factfold.extract.english import changes, instructions, stating
from factfold.extract.english.casual import SORTS, with_subject
from factfold.extract.english.endings import add_endings
from factfold.extract.english.found import Found, Scene
from factfold.extract.english.notes import change_note, note_of
from factfold.extract.english.others import Other, is_bare, other_at, resolved
from factfold.extract.english.parts import parts_of
from factfold.extract.english.periods import period_in
from factfold.extract.english.requests import is_request_to_remember
from factfold.extract.english.typed import TypedReader
from factfold.extract.english.words import Words, listed
from factfold.text.masking import MASKS

_ASKING = listed("question_openers")
_MAY_STATE = changes.PERSONAL | {
    "always",
    "never",
    "anymore",
    "now",
    "no_longer",
    "not",
    "allergy",
    "here",
    "name",
}
_MAY_BE_NEWS = changes.CUES | SORTS | {"again", "from", "!"}
# A question states nothing, unless it has a second clause, is a polite order, or denies: "Who said I like opera?"
_MORE_THAN_ASKED = listed("joiners", "more_than_asked")
_LEADING = listed("lead_ins") - {"remember", "note", "no"} | {",", "-", ":", "and", "but", "so", "just"}
_OPENERS = listed("order_verbs", "subordinate", "order_openers")
_HEALTH_WORD = re.compile(
    r"\b(?:allerg\w+|intoleran\w+|mg|diagnosed|medication|can not (?:eat|drink|have|take)|\w+-free)\b"
)
# Without one of these, "I don't like jazz" states a taste and "I prefer tea to coffee" a rank.
_SINCE = re.compile(r"\b(?:now|anymore|no_longer|instead|not (?!like|eat|drink|enjoy|stand|a |into))")


_SECOND_THOUGHT = re.compile(
    r"\w (?:[,.-] )+(?:no (?:, )?wait|wait (?:, )?no|sorry (?:, )?i mean|scratch that|or rather)\b"
)


class SentenceReader:
    def __init__(self, terms: Mapping[str, Term]) -> None:
        self._typed = TypedReader(terms)

    def claims(self, text: Words, quote: str, scene: Scene) -> list[Claim]:
        is_correction = (scene.stated or scene.is_news) and changes.is_correction(text, scene.stated)
        if not (is_correction or self._typed.is_extended or _may_state(text, scene)):
            return []
        parts = [Found(part, quote) for part in parts_of(text, quote)]
        claims: list[Claim] = []
        for found in parts:
            self._read(found, scene)
            claims += found.claims
            scene.named = _last_named(found.claims) or scene.named
        if claims and parts[-1].is_order and "so" in text.words:
            # A fact that is the reason for an order makes that last.
            parts[0].says_more = parts[0].is_hinted = True
        if parts and is_correction:
            parts[0].is_change |= "?" not in text.words or len(parts) > 1
        if parts and _SECOND_THOUGHT.search(text.plain):
            # Which of its values is meant is for a reader to say.
            claims, parts[0].is_change = [], bool(claims)
        if any(found.is_change for found in parts):
            claims += change_note(text, parts, scene)
        elif unread := [found for found in parts if found.says_more]:
            claims += note_of(text, unread, scene, is_whole=len(unread) == len(parts))
        return [claim for claim in claims if claim.predicate == NOTE or not _is_masked(claim.object)]

    def _read(self, found: Found, scene: Scene) -> None:
        text, stated = _without_period(found, scene)
        if not text.words or _read_order(found, text, scene):
            return
        readings = self._typed.readings(text, stated)
        found.other = resolved(other_at(text, 0), scene.named)
        for reading in readings:
            if reading.is_whole:
                found.claims += stating.claims_of(reading, found, scene.named)
        found.is_hinted = any(not each.is_mention and not is_bare(each.other) for each in readings)
        found.is_hinted |= text.words[0] in ("i", "my") and bool(_HEALTH_WORD.search(text.plain))
        is_told = not _is_question(text, stated)
        found.says_more = is_told and stating.says_more(text, readings, found.claims)
        is_stated = is_told and (stated > 2 or stated == len(text.words))
        if found.until:
            # What holds for a time ends nothing.
            found.says_more |= any(claim.op != "assert" for claim in found.claims)
            found.claims = [claim for claim in found.claims if claim.op == "assert"]
        elif is_stated:
            add_endings(found, text)
            found.is_change = _is_change(
                found, text.spliced(stated, len(text.words)) if text.at(stated) else text, scene
            )


def _is_change(found: Found, text: Words, scene: Scene) -> bool:
    if (
        found.claims
        and not _SINCE.search(text.plain)
        and text.at(1) in ("prefer", "do", "can", "never", "am")
    ):
        return found.part.is_correction
    if found.part.is_denied or any(claim.op == "retract" for claim in found.claims):
        return True
    if found.part.is_correction and (found.claims or found.is_hinted):
        return True
    return not scene.is_brief and changes.is_change(text, is_news=scene.is_news)


def _last_named(claims: list[Claim]) -> Other | None:
    names = {claim.introduces for claim in claims if claim.introduces}
    return Other(names.pop(), 0) if len(names) == 1 else None


def _may_state(text: Words, scene: Scene) -> bool:
    """Returns whether the sentence is personal, news, an order, or about someone named. Most are not."""
    if text.words[0] in _ASKING and text.words[-1] == "?" and _MORE_THAN_ASKED.isdisjoint(text.words):
        return False
    if not _MAY_STATE.isdisjoint(text.words) or (scene.is_news and not _MAY_BE_NEWS.isdisjoint(text.words)):
        return True
    start = next((index for index, word in enumerate(text.words) if word not in _LEADING), 0)
    rest = text.spliced(0, start) if start else text
    return rest.at(0) in _OPENERS or with_subject(rest) is not rest or bool(other_at(text, start))


def _without_period(found: Found, scene: Scene) -> tuple[Words, int]:
    """Gives the part's words less any "until Friday", and how many of them are stated."""
    text, stated = found.part.text, found.part.stated
    if not scene.said_at or not (period := period_in(text, scene.said_at)):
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


def _read_order(found: Found, text: Words, scene: Scene) -> bool:
    """Returns whether the part is addressed to the agent, and so says nothing else."""
    if not (order := instructions.order_in(text)) or is_request_to_remember(text):
        return False
    if scene.is_scoped or (scene.is_brief and not order.is_onward):
        return True
    if order.ends and not found.until:
        found.claims.append(found.claim(INSTRUCTION, order.ends, "retract"))
    if order.is_standing or (order.is_on_manner and found.until):
        written = found.part.quote[text.spans[order.start][0] : text.spans[order.end - 1][1]]
        claim = found.claim(INSTRUCTION, " ".join(written.split()), "assert")
        found.claims.append(claim._replace(until=found.until, is_change=order.is_onward or order.is_reversal))
        return True
    # With no lasting cue, an order is at most a note.
    found.is_change = order.is_reversal and not found.until
    found.is_order = found.says_more = found.is_hinted = order.is_general
    return found.is_change or {"i", "my", "call"}.isdisjoint(text.words)
