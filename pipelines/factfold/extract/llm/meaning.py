"""Turns a model's grounded proposals into claims. The model decides what a sentence means."""

import re
from collections.abc import Container, Sequence
from datetime import date, datetime, time, timedelta, tzinfo

from factfold.common.names import ANY_VALUE, NOTE
from factfold.extract.claims import NAMED, STATED_CONFIDENCE, Claim
from factfold.extract.extractor import Conversation, Message
from factfold.extract.llm.replies import Mention, Proposal

# The dot of "Inc." or "U.S." stays.
_FULL_STOP = re.compile(r"(?<=\w{4})\.$")
_ARTICLES = ("a", "an", "the", "my", "our", "My", "Our")


def claims_of(
    proposals: Sequence[Proposal], message: Message, conversation: Conversation, known: Container[str]
) -> list[Claim] | None:
    """None if a proposal points to the words of a message that has gone. `known` are the vocabulary's predicates."""
    claims: list[Claim] = []
    for proposal in proposals:
        value, entity = (
            words.words_in(conversation.messages) if isinstance(words, Mention) else words
            for words in (proposal.object, proposal.entity)
        )
        if value is None or (proposal.entity and entity is None):
            return None
        until = _until(proposal, message.time, conversation.timezone)
        claims += _meant(proposal, value, entity and _bare(entity), until, known)
    # Of repeats, the first ending and the last assertion stand, so that no ending undoes its own sentence.
    return [
        claim
        for index, claim in enumerate(claims)
        if claim not in (claims[index + 1 :] if claim.op == "assert" else claims[:index])
    ]


def _meant(
    proposal: Proposal, value: str, entity: str | None, until: datetime | None, known: Container[str]
) -> list[Claim]:
    if entity in (proposal.introduces, _bare(value)):
        # Small models give "my dog Rex" to Rex.
        entity = None
    claim = Claim(proposal.predicate, _bare(value), "assert", STATED_CONFIDENCE, proposal.quote, entity)
    if proposal.op == "forget_all":
        return [claim._replace(predicate=NOTE, op="forget", entity=None)]
    if proposal.op == "forget":
        return [claim._replace(op="forget" if value == ANY_VALUE else "withhold")]
    claim = claim._replace(until=until, is_change=proposal.op != "assert")
    note = claim._replace(predicate=NOTE, object=_note(proposal.quote, value))
    # A fact about someone counts once they are the subject's own, and the model is asked for no others.
    ties = (
        [Claim("is_a", entity, "introduce", claim.confidence, claim.quote, entity, entity)] if entity else []
    )
    if proposal.op == "retract":
        # What holds for a time ends nothing.
        endings = [] if until else _named(claim._replace(op="retract"), proposal.introduces, known)
        return [*ties, *endings, note._replace(topics=None if claim.predicate == NOTE else claim.predicate)]
    return [*ties, *_named(note if claim.predicate == NOTE else claim, proposal.introduces, known)]


def _note(quote: str, value: str) -> str:
    """The user's words, and what they point to in an earlier turn: "she took me off it (metformin)"."""
    note = " ".join(quote.split())
    return note if value in quote or value == ANY_VALUE else f"{note} ({value})"


def _named(claim: Claim, name: str | None, known: Container[str]) -> list[Claim]:
    """A named pet gives the same facts as it does through the phrasings."""
    if name and name != claim.object and not claim.entity and claim.predicate + NAMED in known:
        return claim.named(name)
    return [claim._replace(introduces=name if claim.op == "assert" else None)]


def _bare(phrase: str) -> str:
    """Without its sentence's full stop, or an English article that is no part of a name such as "The Hague"."""
    first, _, rest = _FULL_STOP.sub("", " ".join(phrase.split())).partition(" ")
    return rest if rest and first in _ARTICLES else f"{first} {rest}".strip()


def _until(proposal: Proposal, said_at: datetime, timezone: tzinfo) -> datetime | None:
    """The end of the last day that the model gives, unless that was already past."""
    if not proposal.until:
        return None
    last_day = date.fromisoformat(proposal.until.last_day)
    if not said_at.astimezone(timezone).date() <= last_day < date.max - timedelta(days=1):
        return None
    return datetime.combine(last_day + timedelta(days=1), time(), timezone)
