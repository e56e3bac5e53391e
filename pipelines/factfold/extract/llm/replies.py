"""Reads a model's reply, and shares out among the turns the claims that the user's own words bear out.

What is stored for a message holds no words but that message's, so it can go when that one text goes.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel, ValidationError

from factfold.common.names import ANY_VALUE, NOTE
from factfold.extract.claims import MAX_MESSAGE_LENGTH
from factfold.extract.extractor import Message
from factfold.extract.llm.calls import Call
from factfold.text.masking import MASKS

_MAX_OBJECT_LENGTH = 200
_QUOTE_MARKS = {mark: f"[{marks}]" for marks in ("'\u2018\u2019", '"\u201c\u201d') for mark in marks}
# Only scripts that put spaces between words can be asked for whole words.
_LETTER = "[0-9A-Za-z\u00c0-\u052f]"
_THE_USER = ("", "null", "user", "the user", "i", "me", "my", "we")


class Until(BaseModel):
    words: str
    last_day: str


class Mention(BaseModel):
    """Where a name stands in an earlier message, which is known by its time and length."""

    time: datetime
    length: int
    start: int
    end: int

    def name_in(self, messages: Sequence[Message]) -> str | None:
        said = (each for each in messages if (each.time, len(each.text)) == (self.time, self.length))
        return next((each.text[self.start : self.end] for each in said if each.role == "user"), None)


class Proposal(BaseModel):
    """A claim as the model made it."""

    turn: int | None = None
    quote: str
    predicate: str
    object: str
    op: Literal["assert", "retract", "replace", "forget"] = "assert"
    entity: str | Mention | None = None
    introduces: str | None = None
    until: Until | None = None


class Reply(BaseModel):
    claims: list[Proposal]
    # Why there is no answer, and a hash of the settings under which there was none.
    refusal: str | None = None
    refused_under: str | None = None


def proposals_in(reply: str) -> tuple[Proposal, ...] | None:
    """None unless the reply has the shape asked for. Without a schema, models put thoughts or a fence around it."""
    answer = reply if reply.lstrip().startswith("{") else reply.rpartition("</think>")[2]
    try:
        return tuple(Reply.model_validate_json(answer[answer.find("{") : answer.rfind("}") + 1]).claims)
    except ValidationError:
        return None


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
    """In the user's own spelling, or None if the text does not bear it out."""
    text = text[:MAX_MESSAGE_LENGTH]
    if not (quote := _as_written(proposal.quote, text) or _as_written(proposal.quote.rstrip(".!"), text)):
        return None
    entity = proposal.entity
    if isinstance(entity, str):
        if entity.strip().lower() in _THE_USER:
            entity = None
        elif not (entity := _as_written(entity, text) or next(_mentions(entity, earlier), None)):
            return None
    if not (value := _object(proposal, quote)):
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


def _object(proposal: Proposal, quote: str) -> str | None:
    if proposal.predicate == NOTE and proposal.op in ("assert", "replace"):
        return quote
    if proposal.object == ANY_VALUE and proposal.op == "retract":
        return None if proposal.predicate == NOTE else ANY_VALUE
    value = _as_written(proposal.object, quote)
    if not value or len(value) > _MAX_OBJECT_LENGTH or not any(map(str.isalnum, value)):
        return None
    return (
        None if any(hidden in value or (hidden in quote and value in hidden) for hidden in MASKS) else value
    )


def _until(until: Until | None, quote: str) -> Until | None:
    if not until or not (words := _as_written(until.words, quote)):
        return None
    try:
        return Until(words=words, last_day=date.fromisoformat(until.last_day).isoformat())
    except ValueError:
        return None


def _mentions(name: str, earlier: Sequence[Message]) -> Iterator[Mention]:
    for message in reversed(earlier):
        if message.role == "user" and (found := _search(name, message.text)):
            mention = Mention(
                time=message.time, length=len(message.text), start=found.start(), end=found.end()
            )
            if mention.name_in(earlier) == found[0]:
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
