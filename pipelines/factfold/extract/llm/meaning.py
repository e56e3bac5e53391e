"""Gives a model's claims the meaning that the built-in extractor gives to the same sentence.

The model decides which sentences matter. Where the built-in extractor reads one of them too, its spelling, owner,
period, endings and note are taken, so that a retraction finds its fact whichever extractor made either.
"""

import re
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime, time, timedelta

from factfold.common.names import ANY_VALUE, NOTE
from factfold.config.text import Term
from factfold.extract.claims import NAMED, STATED_CONFIDENCE, Claim
from factfold.extract.english.found import tells_of_change
from factfold.extract.english.patterns import PatternExtractor
from factfold.extract.english.periods import period_in
from factfold.extract.english.prose import Prose
from factfold.extract.english.words import Words
from factfold.extract.extractor import Message
from factfold.extract.llm.replies import Proposal
from factfold.text.gist import topic_words

_CLAUSE_BREAK = re.compile(r"[,;.] | (?:but|and) ")
# The dot of "Inc." or "U.S." stays.
_FULL_STOP = re.compile(r"(?<=\w{4})\.$")
_ARTICLES = ("a", "an", "the", "my", "our")


class Normaliser:
    def __init__(self, terms: Mapping[str, Term]) -> None:
        self._terms = terms
        self._patterns = PatternExtractor(terms)
        self.fingerprint = self._patterns.fingerprint

    def claims(self, message: Message, subject: str, proposals: Sequence[Proposal]) -> list[Claim]:
        """The proposals are grounded, and each entity is a name. A request to forget counts even if they miss it."""
        built_in = self._patterns.extract(message.text, message.time, subject)
        claims = [claim for claim in built_in if claim.is_request or claim.op == "remember"]
        prose = Prose(message.text, subject)
        for proposal in proposals:
            if not prose.is_blanked(proposal.quote):
                quote = prose.sentence_with(proposal.quote) if proposal.predicate == NOTE else proposal.quote
                alike = [claim for claim in built_in if _overlap(claim.quote, quote)]
                claims += self._meant(proposal, quote, alike, message.time)
        # Of repeats, the first ending and the last assertion stand, so that no ending undoes its own sentence.
        return [
            claim
            for index, claim in enumerate(claims)
            if claim not in (claims[index + 1 :] if claim.op == "assert" else claims[:index])
        ]

    def _meant(self, proposal: Proposal, quote: str, alike: list[Claim], said_at: datetime) -> list[Claim]:
        """`alike` are the built-in extractor's claims from the same sentence."""
        entity = _bare(proposal.entity) if isinstance(proposal.entity, str) else None
        if entity in (proposal.introduces, _bare(proposal.object)):
            # Small models give "my dog Rex" to Rex.
            entity = None
        claim = Claim(proposal.predicate, _bare(proposal.object), "assert", STATED_CONFIDENCE, quote, entity)
        is_request = any(each.is_request for each in alike)
        if proposal.op == "forget":
            return [] if is_request else [claim._replace(predicate=NOTE, op="withhold", entity=None)]
        if proposal.op == "retract":
            claim = claim._replace(op="clear" if claim.object == ANY_VALUE else "retract")
        elif claim.predicate == NOTE:
            claim = claim._replace(object=" ".join(quote.split()))
        endings = [each for each in alike if each.op in ("retract", "clear")]
        twin = next((each for each in alike if each.op == claim.op and _is_same(each, claim)), None)
        if twin:
            claim = twin._replace(quote=quote, entity=twin.entity or entity)
        elif claim.op == "assert" and (is_request or _is_denied(claim, endings)):
            return endings
        until = twin.until if twin else _until(proposal, alike, said_at)
        if claim.op != "assert":
            # What holds for a time ends nothing.
            return [] if until else [*endings, *self._named(claim, proposal.introduces)]
        if not until and self._is_successor(proposal):
            endings.append(claim._replace(object=ANY_VALUE, op="clear", introduces=None))
        named = self._named(claim._replace(until=until), claim.introduces or proposal.introduces)
        # A typed fact may lose a qualifier, which the sentence's note keeps.
        notes = [
            each
            for each in alike
            if (each.predicate, each.op) == (NOTE, "assert") and claim.predicate != NOTE
        ]
        ties = [tie for each in (claim, *notes) for tie in _introduction(each, alike)]
        return [*endings, *ties, *named, *notes]

    def _is_successor(self, proposal: Proposal) -> bool:
        """The vocabulary says which of its predicates have one value. Of a coined one, only the words can."""
        if proposal.predicate in self._terms:
            return False
        text = Words.of(proposal.quote)
        return proposal.op == "replace" or (tells_of_change(text) and {"also", "too"}.isdisjoint(text.words))

    def _named(self, claim: Claim, name: str | None) -> list[Claim]:
        """A named pet gives the same facts as it does through the phrasings."""
        if name and name != claim.object and not claim.entity and claim.predicate + NAMED in self._terms:
            return claim.named(name)
        return [claim._replace(introduces=name if claim.op == "assert" else None)]


def _introduction(claim: Claim, alike: list[Claim]) -> list[Claim]:
    """A fact about someone counts once they are the subject's own, and the model is asked for no others."""
    if not (name := claim.entity):
        return []
    ties = [
        each for each in alike if each.introduces == name or (each.entity, each.predicate) == (name, "is_a")
    ]
    return [*ties, Claim("is_a", name, "introduce", claim.confidence, claim.quote, name, name)]


def _overlap(quote: str, other: str) -> bool:
    return quote in other or other in quote


def _is_same(built_in: Claim, claim: Claim) -> bool:
    """ "Two black cats" is the pet "cat"."""
    words, others = ({*topic_words(NOTE, each.object)} for each in (built_in, claim))
    return (
        built_in.predicate == claim.predicate
        and bool(words and others)
        and (words <= others or others <= words)
    )


def _is_denied(claim: Claim, endings: list[Claim]) -> bool:
    """Small models assert what "I am not allergic to nuts" denies."""
    said = (claim.predicate, "retract", claim.object.lower())
    return claim.predicate != NOTE and any(
        (each.predicate, each.op, each.object.lower()) == said for each in endings
    )


def _bare(phrase: str) -> str:
    """Without its sentence's full stop, or an English article that is no part of a name such as "The Hague"."""
    first, _, rest = _FULL_STOP.sub("", " ".join(phrase.split())).partition(" ")
    return rest if rest and (first in _ARTICLES or first in ("My", "Our")) else f"{first} {rest}".strip()


def _until(proposal: Proposal, alike: list[Claim], said_at: datetime) -> datetime | None:
    """Models miscount days, so the model's date serves only for words that `period_in` cannot read."""
    if limits := [each.until for each in alike if each.until and _overlap(each.object, proposal.object)]:
        return limits[0]
    clause = next((each for each in _CLAUSE_BREAK.split(proposal.quote) if proposal.object in each), "")
    if period := period_in(Words.of(proposal.until.words if proposal.until else clause), said_at):
        return period.until
    if not proposal.until:
        return None
    last_day = date.fromisoformat(proposal.until.last_day)
    if not said_at.astimezone(UTC).date() <= last_day < date.max:
        return None
    return datetime.combine(last_day + timedelta(days=1), time(), UTC)
