"""Shares a model's reply out among the turns, keeping the claims that the conversation's own words bear out.

What is stored for a message holds no words but that message's, so it can go when that one text goes.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel

from factfold.common.names import ANY_VALUE, NOTE
from factfold.extract.claims import MAX_MESSAGE_LENGTH
from factfold.extract.extractor import Message
from factfold.extract.llm.calls import Call, is_question
from factfold.text.masking import MASKS

_MAX_OBJECT_LENGTH = 200
_QUOTE_MARKS = {mark: f"[{marks}]" for marks in ("'\u2018\u2019", '"\u201c\u201d') for mark in marks}
# Only scripts that put spaces between words can be asked for whole words.
_LETTER = "[0-9A-Za-z\u00c0-\u052f]"
_THE_USER = ("", "null", "user", "the user", "i", "me", "my", "we")

ProposedOp = Literal["assert", "replace", "retract", "forget", "forget_all"]


class Until(BaseModel):
    words: str
    last_day: str


class Mention(BaseModel):
    """Where some words stand in an earlier message, which is known by its sender, time and length."""

    time: datetime
    length: int
    start: int
    end: int
    role: str = "user"

    def words_in(self, messages: Sequence[Message]) -> str | None:
        wanted = self.role, self.time, self.length
        said = (each for each in messages if (each.role, each.time, len(each.text)) == wanted)
        return next((each.text[self.start : self.end] for each in said), None)


class Proposal(BaseModel):
    """A claim as the model made it."""

    turn: int | None = None
    quote: str
    predicate: str
    object: str | Mention
    op: ProposedOp = "assert"
    entity: str | Mention | None = None
    introduces: str | None = None
    until: Until | None = None


class Reply(BaseModel):
    claims: list[Proposal]
    # Why there is no answer, and a hash of the settings under which there was none.
    refusal: str | None = None
    refused_under: str | None = None


def shared_out(call: Call, proposals: Sequence[Proposal], is_allowed: Callable[[str], bool]) -> list[Reply]:
    """A reply for each turn of the call. A claim goes to the turn that has its quote, even if it names another."""
    replies = [Reply(claims=[]) for _ in call.asked]
    messages = call.conversation.messages
    for proposal in (each for each in proposals if is_allowed(each.predicate)):
        for number in sorted(range(len(replies)), key=lambda number: number + 1 != proposal.turn):
            place = call.asked[number]
            if found := grounded(proposal, messages[place].text, messages[:place]):
                replies[number].claims.append(found)
                break
    return replies


def grounded(proposal: Proposal, text: str, earlier: Sequence[Message] = ()) -> Proposal | None:
    """In the conversation's own spelling, or None if the text and the `earlier` messages do not bear it out."""
    text = text[:MAX_MESSAGE_LENGTH]
    if not (quote := _as_written(proposal.quote, text) or _as_written(proposal.quote.rstrip(".!"), text)):
        return None
    entity, own = proposal.entity, [message for message in earlier if message.role == "user"]
    if isinstance(entity, str):
        if entity.strip().lower() in _THE_USER:
            entity = None
        elif not (entity := _as_written(entity, text) or next(_mentions(entity, own), None)):
            return None
    if not (value := _object(proposal, quote, text, earlier)):
        return None
    return Proposal(
        quote=quote,
        predicate=proposal.predicate,
        object=value,
        op=proposal.op,
        entity=entity,
        introduces=_as_written(proposal.introduces or "", quote),
        until=_until(proposal.until, quote),
    )


def _object(proposal: Proposal, quote: str, text: str, earlier: Sequence[Message]) -> str | Mention | None:
    """A note that points to no earlier words has its quote as its object."""
    wanted, is_note = proposal.object, proposal.predicate == NOTE and proposal.op != "forget"
    if isinstance(wanted, Mention):
        return wanted
    if proposal.op == "forget_all":
        return ANY_VALUE
    if wanted == ANY_VALUE and proposal.op in ("retract", "forget") and proposal.predicate != NOTE:
        return ANY_VALUE
    if _is_value(value := _as_written(wanted, quote), quote):
        return quote if is_note else value
    if _is_value(value := _as_written(wanted, text[: text.index(quote)]), text):
        return value
    for mention in _mentions(wanted, earlier):
        if _is_value(mention.words_in(earlier), " ".join(message.text for message in earlier)):
            return mention
    return quote if is_note else None


def _is_value(words: str | None, source: str) -> bool:
    """A mask, or a part of one, is none."""
    if not words or len(words) > _MAX_OBJECT_LENGTH or not any(map(str.isalnum, words)):
        return False
    return not any(hidden in words or (hidden in source and words in hidden) for hidden in MASKS)


def _until(until: Until | None, quote: str) -> Until | None:
    if not until or not (words := _as_written(until.words, quote)):
        return None
    try:
        return Until(words=words, last_day=date.fromisoformat(until.last_day).isoformat())
    except ValueError:
        return None


def _mentions(words: str, earlier: Sequence[Message]) -> Iterator[Mention]:
    """In the user's own messages, the latest first, and in a question that the assistant has just asked."""
    for message in reversed(earlier):
        is_open = message.role == "user" or (message is earlier[-1] and is_question(message))
        if is_open and (found := _search(words, message.text)):
            mention = Mention(
                time=message.time,
                length=len(message.text),
                start=found.start(),
                end=found.end(),
                role=message.role,
            )
            if mention.words_in(earlier) == found[0]:
                yield mention


def _as_written(part: str, whole: str) -> str | None:
    found = _search(part, whole)
    return found[0] if found else None


def _search(part: str, whole: str) -> re.Match[str] | None:
    """Models tidy case, spaces and quotation marks when they copy."""
    words = [
        "".join(_QUOTE_MARKS.get(letter) or re.escape(letter) for letter in word) for word in part.split()
    ]
    edge = f"(?:(?<!{_LETTER})|(?!{_LETTER}))"
    return re.search(edge + r"\s+".join(words) + edge, whole, re.IGNORECASE) if words else None
