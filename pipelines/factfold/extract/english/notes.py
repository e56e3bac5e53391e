"""Keeps as a note what a sentence says beyond its typed facts, if that is the speaker's own and will last."""

import re

from factfold.common.names import NOTE
from factfold.extract.claims import Claim
from factfold.extract.english import endings
from factfold.extract.english.classifier import WORTH_KEEPING, worth
from factfold.extract.english.found import Found
from factfold.extract.english.others import Other, is_bare
from factfold.extract.english.requests import is_request_to_remember
from factfold.extract.english.words import GAP, Words, listed

# For a sentence in which a phrasing saw a fact, or which the user asks to have remembered.
_WORTH_KEEPING_IF_HINTED = 0.3

PERSONAL = frozenset(["i", "my", "we", "our", "me", "us", "mine"])
_DEEDS = listed("deeds")
_POINTERS = listed("pointers")
_HOLLOW = listed("stops", "spoilers", "prepositions", "determiners", "fillers") | {"is", "am", "are", "do"}
# Where the speaker is, or how things stand today.
_PASSING = re.compile(
    r"^(?:i am|we are) (?:in|at) \S+(?: \S+)?(?: [.!])?$|^i think \S+ .* is (?:a )?(?:good|fine|great)\b"
    r"|^i (?:am|feel|work|have(?! \w+ed))\b.* (?:today|tonight|right now|at the moment|late)(?: [.!])?$"
)
_ON_HEALTH = re.compile(
    r"i (?:am (?:\w+ly )?allergic to|can not (?:eat|drink)|(?:take|am on|am taking) \d+ ?(?:mg|mcg|ml|units))"
    r" (?!it|that|this|any more)"
)


def note_of(sentence: Words, parts: list[Found], *, is_whole: bool) -> list[Claim]:
    """One note, from the first of these parts to the last, after the claims that it needs before it."""
    first = parts[0]
    span = slice(first.part.first, parts[-1].part.last)
    text = first.part.text if len(parts) == 1 else Words.of(sentence.text[span])
    is_asked_for = is_request_to_remember(text)
    other = _owner(parts, text, is_asked_for)
    if other and is_bare(other):
        # The classifier knows no names, so it is shown a role.
        text = text.spliced(0, other.end or 1, ["my", "sister"])
    is_own = other or is_asked_for or not PERSONAL.isdisjoint(text.words) or lacks_subject(text)
    if not is_own or _is_hollow(text) or _PASSING.search(text.plain):
        return []
    is_hinted = is_asked_for or any(each.is_hinted or each.until for each in parts)
    # A statement on one's own allergy or medicine is never left to the classifier.
    is_vital = first.part.stated > 2 and _ON_HEALTH.match(text.plain)
    if not is_vital and worth(text) < (_WORTH_KEEPING_IF_HINTED if is_hinted else WORTH_KEEPING):
        return []
    value = " ".join((first.quote if is_whole else first.quote[span]).split())
    until = first.until if all(each.until for each in parts) else None
    outdated = [
        first.claim(NOTE, words, "retract", other)
        for each in parts
        if not each.until and (words := endings.outdated(each.part.text, each.is_change))
    ]
    note = first.claim(NOTE, value, "assert", other)._replace(until=until)
    return [*first.introduction(other), *outdated, note]


def lacks_subject(text: Words) -> bool:
    """ "Just finished my degree" is about the speaker."""
    word = text.at(text.at(0) == "just")
    return word.endswith("ed") or word in _DEEDS


def _owner(parts: list[Found], text: Words, is_asked_for: bool) -> Other | None:
    """None for the speaker. A bare name may be anyone's: its note counts only if the subject has introduced it."""
    other = parts[0].other
    if not other or any(each.other != other for each in parts):
        return None
    if not is_bare(other):
        return None if text.at(0) == "the" else other
    is_about_them = other.entity[0].isupper() and not is_asked_for and PERSONAL.isdisjoint(text.words)
    return other if is_about_them else None


def _is_hollow(text: Words) -> bool:
    """Whether too little is left once masks, quotations and pointing words are set aside."""
    masks = text.words.count("[")
    told = len([word for word in text.words if word not in _HOLLOW and word[0].isalnum()]) - masks
    return told < (2 if masks or GAP in text.words or not _POINTERS.isdisjoint(text.words) else 1)
