"""Turns what the phrasings read in a part into claims, each about the right person or thing."""

import re

from factfold.extract.claims import Claim
from factfold.extract.english.found import Found
from factfold.extract.english.others import Other, resolved
from factfold.extract.english.phrases.nouns import FUNCTION_WORDS
from factfold.extract.english.typed import Reading
from factfold.extract.english.words import Words, listed

_TELLING = listed("telling")
_CHATTER = (FUNCTION_WORDS | listed("fillers", "lead_ins", "chatter", "determiners")) - _TELLING
# A number in "two years ago", and the name of whoever is addressed.
_INCIDENTAL = re.compile(r"\S+(?= \S+ ago\b)|(?<=, )\w+(?= !$)")


def claims_of(reading: Reading, found: Found, named: Other | None) -> list[Claim]:
    """Gives the claims of one reading. `named` is whom "he" or "she" would mean."""
    part, match = found.part, reading.match
    other = resolved(reading.other, named)
    if (other and other.entity in ("he", "she")) or (reading.is_mention and part.is_denied):
        return []
    op = "retract" if part.is_denied else match.meaning.op
    claim = found.claim(match.meaning.predicate, reading.value(part.quote), op, other)
    # "My dog is ill" makes "dog" an entity, and "depends on the ledger" makes the ledger one.
    is_topic = reading.is_mention and not match.names and found.other and found.other.entity == claim.object
    if op == "assert" and (is_topic or claim.predicate == "depends_on"):
        claim = claim._replace(introduces=claim.object)
    if reading.is_mention:
        return _with_names(claim, reading, found)
    claims = _with_names(claim._replace(until=found.until), reading, found)
    return [*found.introduction(other), *claims] if op == "assert" else claims


def _with_names(claim: Claim, reading: Reading, found: Found) -> list[Claim]:
    if not reading.match.names:
        return [claim]
    names = (reading.written(name, found.part.quote) for name in reading.match.names)
    return [each for name in names for each in claim.named(name)]


def says_more(text: Words, readings: list[Reading], claims: list[Claim]) -> bool:
    """Returns whether a word of substance is left that neither a phrasing nor its object took."""
    if not claims or not all(each.is_whole for each in readings):
        return True
    covered = {word for each in readings for word in each.match.meaning.wording} - _TELLING
    for claim in claims:
        covered.update(Words.of(f"{claim.object} {claim.entity or ''}").words)
    covered.update(_INCIDENTAL.findall(text.plain))
    covered |= {word + ending for word in covered for ending in ("s", "es")}
    return any(word[0].isalnum() and word not in covered and word not in _CHATTER for word in text.words)
