"""Gathers the claims of a message's sentences. What a request to forget covers is withheld, and never stated."""

from datetime import datetime
from typing import NamedTuple

from factfold.common.names import ANY_VALUE, LAST_MESSAGE, NOTE
from factfold.extract.claims import STATED_CONFIDENCE, Claim
from factfold.extract.english.requests import Request, is_request_to_remember, named, request_in
from factfold.extract.english.sentences import SentenceReader, last_named
from factfold.extract.english.words import Words, in_order
from factfold.text.gist import topic_words

# With this, `sql/consolidate/statements/forget_requests.sql` takes a request only if the last message stated something.
_DOUBTFUL_CONFIDENCE = 0.5
_PAUSES = (",", ":", ";", "-", "\u2013", "\u2014", "but")
_CHANGEABLE = frozenset(topic_words(NOTE, " ".join(in_order("changeable"))))
# "Forget my son's allergy" mentions the son, and does not ask to forget him.
_IN_PASSING = ("has_family", "has_pet", "has_contact", "works_with", "is_a")


class _Said(NamedTuple):
    """A sentence, or a piece of one."""

    text: Words
    written: str

    def piece(self, start: int, end: int) -> "_Said":
        span = slice(self.text.spans[start][0], self.text.spans[end - 1][1])
        return _Said(Words.of(self.text.text[span]), self.written[span])


class _Asked(NamedTuple):
    request: Request
    quote: str

    def claim(self, predicate: str, words: str) -> Claim:
        """A thing that is named stays withheld. "Forget my address" must leave room for the next one."""
        topic = topic_words(NOTE, words)
        is_standing = bool(topic) and (self.request.is_standing or not _CHANGEABLE.issuperset(topic))
        is_doubtful = self.request.is_doubtful and words == LAST_MESSAGE
        confidence = _DOUBTFUL_CONFIDENCE if is_doubtful else STATED_CONFIDENCE
        return Claim(predicate, words, "withhold" if is_standing else "forget", confidence, self.quote)


class MessageClaims:
    def __init__(self, reader: SentenceReader, said_at: datetime | None) -> None:
        self.claims: list[Claim] = []
        self._reader = reader
        self._said_at = said_at
        self._stated: list[_Said] = []
        # A "don't store this" that covers the sentences to come.
        self._pending: _Asked | None = None

    def add(self, text: Words, quote: str) -> None:
        said = _Said(text, quote)
        request = request_in(text)
        if request and request.is_doubtful and self._stated and not self.claims:
            # "I made a folder. Delete that."
            return
        if request and request.about == "this":
            self._withhold_nearby(said, _Asked(request, quote))
        elif request:
            self._withhold_named(said, _Asked(request, quote))
        elif self._pending:
            self.claims = [claim for claim in self.claims if claim.object != LAST_MESSAGE]
            self.claims += self._withheld(said, self._pending) or [self._pending.claim(NOTE, LAST_MESSAGE)]
        else:
            found = self._reader.claims(text, quote, self._said_at, last_named(self.claims))
            if found and is_request_to_remember(text):
                self.claims.append(Claim(NOTE, quote, "remember", STATED_CONFIDENCE, quote))
            self.claims += found
            self._stated.append(said)

    def _withhold_named(self, said: _Said, asked: _Asked) -> None:
        if asked.request.about == "everything":
            self.claims.append(asked.claim(NOTE, ANY_VALUE))
            return
        start, end = asked.request.topic
        if said.text.at(end) in (",", ";", "-") and said.text.at(end + 1) in ("i", "we"):
            # "Forget my old address, I live in Lyon now" also states something.
            stated = self._assertions(said.piece(end + 1, len(said.text.words)), self._said_at)
            self.claims += [claim for claim in stated if claim.predicate != NOTE]
        self.claims += self._withheld(said.piece(start, end), asked)

    def _withhold_nearby(self, said: _Said, asked: _Asked) -> None:
        """ "This" is the clause beside the request, or else the sentences around it, or else the last message."""
        beside = _beside(said, asked.request)
        meant = [beside] if beside else self._stated
        quotes = {asked.quote, *(each.written for each in meant)}
        self.claims = [claim for claim in self.claims if claim.quote not in quotes]
        self.claims += [claim for each in meant for claim in self._withheld(each, asked)]
        if not meant:
            self.claims.append(asked.claim(NOTE, LAST_MESSAGE))
        if not asked.request.is_doubtful and (not meant or (not beside and "this" in said.text.words)):
            self._pending = asked

    def _withheld(self, said: _Said, asked: _Asked) -> list[Claim]:
        """A request for each fact that these words would state, or else for the words."""
        stated = self._assertions(said, None)
        typed = [
            asked.claim(claim.predicate, f"{claim.entity or ''} {claim.object}".strip())
            for claim in stated
            if not claim.predicate.startswith((*_IN_PASSING, NOTE))
        ]
        if typed and all(claim.predicate != NOTE for claim in stated):
            return typed
        words = named(Words.of(said.written).words)
        is_named = topic_words(NOTE, words) and (stated or "?" not in said.text.words)
        return [*typed, asked.claim(NOTE, words)] if is_named else typed

    def _assertions(self, said: _Said, said_at: datetime | None) -> list[Claim]:
        return [claim for claim in self._reader.claims(*said, said_at, None) if claim.op == "assert"]


def _beside(said: _Said, request: Request) -> _Said | None:
    """What "this" means in "I have asthma, but don't store this" and "Off the record, I have asthma"."""
    text = said.text
    subjects = [index for index, word in enumerate(text.words) if word in ("i", "my", "we", "our")]
    if subjects and subjects[0] < request.start - 1:
        return said.piece(0, request.start)
    later = [index for index in subjects if index > request.start and text.at(index - 1) in _PAUSES]
    return said.piece(later[0], len(text.words)) if later else None
