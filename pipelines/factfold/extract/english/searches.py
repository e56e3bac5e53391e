"""Drops tastes beside a search or a booking: there, "I like comedies" says what to look for this time."""

import re

from factfold.common.names import NOTE
from factfold.extract.claims import Claim
from factfold.extract.english.classifier import worth
from factfold.extract.english.words import Words

_SEARCH = re.compile(
    r"""\b(?:(?:find|book|get)\ (?:me|us|a|an|some) | looking\ (?:for|in) | keep\ looking | search | reserve
      | tickets? | events\ in | (?:be|am|'m|are)\ (?:leaving|departing) | other\ (?:choices|options)
      | (?:what|any|anything|some|something)\ (?:others?|else|different) | (?:what|how)\ about
      | (?:do\ you\ have|are\ there|is\ there)\ any\w* | can\ (?:i|you)\ (?:see|watch|play|put)
      | (?:that|it)\ (?:right\ )?now | want\ to\ watch | in\ my\ (?:group|party)
      | i(?:'d|\ would)\ (?:really\ )?like\ (?:an?|to\ (?:watch|book|see)) | like\ to\ (?:travel|fly)\ [A-Z])\b
      | ^no[.,]+\ (?=i\ (?:like|prefer))""",
    re.IGNORECASE | re.VERBOSE,
)
_LASTING = re.compile(r"\b(?:always|never|usually|generally|in general|remember|favou?rite)\b", re.IGNORECASE)
_CHANGED = re.compile(r"\b(?:\w{2,}ed|any ?more|no longer|quit|sold|gave|left|gone|new)\b", re.IGNORECASE)
_WORTH_KEEPING_ANYWAY = 0.85


def without_choices(claims: list[Claim], message: str) -> list[Claim]:
    if not any(claim.predicate in (NOTE, "likes", "prefers") for claim in claims) or not _SEARCH.search(
        message
    ):
        return claims
    return [claim for claim in claims if not _is_choice(claim)]


def _is_choice(claim: Claim) -> bool:
    if (
        claim.op != "assert"
        or (claim.is_change and _CHANGED.search(claim.quote))
        or claim.entity
        or claim.until
        or "\u2026" in claim.object
        or _LASTING.search(claim.quote)
    ):
        return False
    if claim.predicate == NOTE:
        return worth(Words.of(claim.object)) < _WORTH_KEEPING_ANYWAY or _names_a_choice(claim.object)
    return claim.predicate == "likes" or (claim.predicate == "prefers" and not claim.object.islower())


def _names_a_choice(sentence: str) -> bool:
    return bool(re.search(r"\b(?:like|prefer(?:red)?|rather)\b.* [A-Z][a-z]", sentence))
