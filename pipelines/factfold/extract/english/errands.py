"""Beside an errand, "I like comedies" and "I prefer KLM" say what to look for this time, and do not last."""

import re

from factfold.common.names import NOTE
from factfold.extract.claims import Claim
from factfold.extract.english.classifier import worth
from factfold.extract.english.words import Words

_ERRAND = re.compile(
    r"""\b(?:(?:find|book|get)\ (?:me|us|a|an|some) | looking\ (?:for|in) | search | reserve | tickets?
      | (?:be|am|'m|are)\ (?:leaving|departing) | (?:what|any|anything|something)\ (?:others?|else) | (?:what
        |how)\ about
      | (?:do\ you\ have|are\ there|is\ there)\ any\w* | can\ (?:i|you)\ (?:see|watch|play|put) | (?:that
        |it)\ (?:right\ )?now
      | i(?:'d|\ would)\ (?:really\ )?like\ (?:an?|to\ (?:watch|book|see)) | in\ my\ (?:group|party)
        | like\ to\ (?:travel|fly)\ [A-Z])\b
      | ^no[.,]+\ (?=i\ (?:like|prefer))""",
    re.IGNORECASE | re.VERBOSE,
)
_LASTING = re.compile(r"\b(?:always|never|usually|generally|in general|remember|favou?rite)\b", re.IGNORECASE)
_WORTH_KEEPING_ANYWAY = 0.85


def without_choices(claims: list[Claim], message: str) -> list[Claim]:
    if not any(claim.predicate in (NOTE, "likes", "prefers") for claim in claims) or not _ERRAND.search(
        message
    ):
        return claims
    return [claim for claim in claims if not _is_choice(claim)]


def _is_choice(claim: Claim) -> bool:
    if claim.op != "assert" or claim.entity or claim.until or _LASTING.search(claim.quote):
        return False
    if claim.predicate == NOTE:
        return worth(Words.of(claim.object)) < _WORTH_KEEPING_ANYWAY or _names_a_choice(claim.object)
    return claim.predicate == "likes" or (claim.predicate == "prefers" and not claim.object.islower())


def _names_a_choice(sentence: str) -> bool:
    return bool(re.search(r"\b(?:like|prefer(?:red)?|rather)\b.* [A-Z][a-z]", sentence))
