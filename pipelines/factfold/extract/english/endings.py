"""The values that a clause ends by naming them, beyond the vocabulary's `endings` and the negation of a phrasing."""

import re

from factfold.common.names import NOTE
from factfold.extract.claims import Claim
from factfold.extract.english.found import Found
from factfold.extract.english.phrases.nouns import noun, past_determiners
from factfold.extract.english.qualifiers import adds_nothing
from factfold.extract.english.words import Words

_CONTRAST = re.compile(
    r" (?:(?:[,;-]|and) not|instead of|(?<=\w) not(?= \S+(?: [.!])?$)) (?:in |at |to |for )?"
)
_OUTRANKED = re.compile(r"\bprefer (?!to ).+? (?:over|to|rather than) ")
_IT_IS = re.compile(r"(?:it is|its|i meant|i said) \S+(?: \S+)? (?:, )?not ")
# What "It's Ana, not Anna" may correct, though it names no predicate.
_PROPER = ("name", "lives_in", "works_at")
_NEGATIONS = frozenset(["not", "no_longer"])
_NO_LONGER = re.compile(r"(I|We|i|we) (?:no longer (.+?)|(?:don['\u2019]?t|do not) (.+?) any ?more)[.!]*")


def add_endings(found: Found, text: Words) -> None:
    """They go before the part's other claims, which they must not end."""
    if not found.claims and _NEGATIONS.isdisjoint(text.words):
        return
    stated = [claim for claim in found.claims if claim.op == "assert" and not claim.introduces]
    ended = _contrasted(found, text, stated)
    if found.part.rejected and stated:
        ended.append(stated[0]._replace(object=found.part.rejected, op="retract"))
    if said := _NO_LONGER.fullmatch(found.part.quote):
        note = f"{said[1]} {said[2] or said[3]}"
        ended += [found.claim(NOTE, note + stop, "retract") for stop in ("", ".")]
    # "A peanut allergy" and "allergic to peanuts" name one value.
    ended += [
        claim._replace(object=other)
        for claim in found.claims
        if (claim.op, claim.predicate) == ("retract", "allergic_to")
        and (other := _other_number(claim.object))
    ]
    found.claims[:0] = ended


def _contrasted(found: Found, text: Words, stated: list[Claim]) -> list[Claim]:
    """Ends Y in "X, not Y", "X instead of Y" and "I prefer X over Y", and my own fact in "my son is, not me"."""
    if text.plain.rstrip(" .!").endswith("not me"):
        return [claim._replace(entity=None, op="retract") for claim in stated if claim.entity]
    is_preference = bool(stated) and stated[-1].predicate == "prefers"
    contrast = _CONTRAST.search(text.plain) if stated else _IT_IS.match(text.plain)
    contrast = contrast or (_OUTRANKED.search(text.plain) if is_preference else None)
    if not contrast:
        return []
    start = text.plain.count(" ", 0, contrast.end())
    old = noun(text, past_determiners(text, start))
    if not old or not adds_nothing(text, old.end):
        return []
    value = text.written(*old)
    if stated:
        return [stated[-1]._replace(object=value, op="retract")]
    return [
        found.claim(predicate, value, "retract") for predicate in _PROPER if text.is_capitalized(old.start)
    ]


def _other_number(value: str) -> str | None:
    """Gives the singular of a plural, and the plural of a singular."""
    if not value[-1].islower() or value.endswith(("ss", "sh", "ch", "x", "in", "ing")):
        return None
    if value.endswith("ies"):
        return value[:-3] + "y"
    if value.endswith("s"):
        return value[:-1]
    return value[:-1] + "ies" if re.search("[^aeiou]y$", value) else value + "s"
