"""Cuts a conversation's unanswered turns into calls, each with enough of what came before."""

import json
import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from factfold.extract.claims import MAX_MESSAGE_LENGTH
from factfold.extract.extractor import Conversation, Message

# With the instructions and a reply, a call of this size fits a context of 8,000 tokens.
_MAX_TURNS, _MAX_CHARACTERS = 30, 6000
_EARLIER_TURNS = 4
_CONTEXT_CHARACTERS = 300
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_QUESTION_MARKS = frozenset("?\uff1f\u061f\u037e")
_COURTESY = re.compile(
    r"""(?:[\W_]|\b(?:ok(?:ay)?|k|(?:no,?\ )?thanks?(?:\ you)?|thx|ty|(?:so|very)\ much|a\ lot|please|hi|hello|hey|there
        |good\ (?:morning|afternoon|evening|night)|(?:good)?bye|see\ you|cheers|great|cool|perfect|awesome
        |fine|sure|yes|yeah|yep|alright|got\ it|(?:sounds|looks)\ good|makes\ sense|go\ (?:on|ahead)|continue
        |that(?:['\u2019]s|\ is)\ all|lol|haha|hmm+|gracias|hola|merci|bonjour|danke|hallo|grazie|ciao|obrigad[oa]
        )\b)*+""",
    re.VERBOSE | re.IGNORECASE,
)


def is_question(message: Message) -> bool:
    return message.role == "assistant" and not _QUESTION_MARKS.isdisjoint(message.text)


def says_nothing(messages: Sequence[Message], place: int) -> bool:
    """Whether a user's message is a mere courtesy. After a question, even a "yes" may state something."""
    is_answer = place > 0 and is_question(messages[place - 1])
    return not is_answer and _COURTESY.fullmatch(messages[place].text) is not None


@dataclass(frozen=True)
class Call:
    """`asked` and `context` are places among the conversation's messages. Only `asked` ones may give claims."""

    conversation: Conversation
    asked: tuple[int, ...]
    context: tuple[int, ...] = ()
    # The predicates that the model has made up for this subject, so that it uses them again.
    coined: Sequence[str] = ()

    @property
    def turns(self) -> list[Message]:
        return [self.conversation.messages[place] for place in self.asked]

    @cached_property
    def content(self) -> str:
        """JSON, so that no message can pass for another turn or for an instruction."""
        turns: list[dict[str, object]] = []
        first_day = day = self._day(self.turns[0])
        for place in sorted({*self.asked, *self.context}):
            message = self.conversation.messages[place]
            if place not in self.asked:
                turns.append({"earlier" if message.role == "user" else "assistant": _shortened(message.text)})
                continue
            turns.append({"turn": self.asked.index(place) + 1, "user": message.text[:MAX_MESSAGE_LENGTH]})
            if self._day(message) != day:
                turns[-1]["date"] = day = self._day(message)
        coined = {"coined": self.coined} if self.coined else {}
        return json.dumps({"date": first_day, **coined, "turns": turns}, ensure_ascii=False)

    def smaller(self) -> list["Call"]:
        """What to ask after a refusal, so that only the turn that caused it is lost. Empty for that turn."""
        if len(self.asked) == 1:
            return [replace(self, context=())] if self.context else []
        middle = len(self.asked) // 2
        messages = self.conversation.messages
        questions = [place for place in self.context if messages[place].role == "assistant"]
        return [
            replace(self, asked=half, context=tuple(place for place in questions if place + 1 in half))
            for half in (self.asked[:middle], self.asked[middle:])
        ]

    def _day(self, message: Message) -> str:
        day = message.time.astimezone(self.conversation.timezone).date()
        return f"{_WEEKDAYS[day.weekday()]} {day}"


def calls_for(
    conversation: Conversation,
    answered: Container[str],
    refused: Container[str] = (),
    coined: Sequence[str] = (),
) -> Iterator[Call]:
    """`answered` and `refused` hold message keys. A refused message is never sent again, even as context."""
    messages = conversation.messages
    for asked in _batches(messages, answered):
        near = {*range(asked[0] - _EARLIER_TURNS, asked[0]), *(place - 1 for place in asked)} - {*asked}
        context = (place for place in sorted(near) if place >= 0 and messages[place].key not in refused)
        yield Call(conversation, asked, tuple(context), coined)


def _batches(messages: Sequence[Message], answered: Container[str]) -> Iterator[tuple[int, ...]]:
    batch: list[int] = []
    size = 0
    for place, message in enumerate(messages):
        if message.role != "user" or message.key in answered or says_nothing(messages, place):
            continue
        has_question = place > 0 and messages[place - 1].role == "assistant"
        length = len(message.text) + (len(_shortened(messages[place - 1].text)) if has_question else 0)
        if batch and (len(batch) == _MAX_TURNS or size + length > _MAX_CHARACTERS):
            yield tuple(batch)
            batch, size = [], 0
        batch.append(place)
        size += length
    if batch:
        yield tuple(batch)


def _shortened(text: str) -> str:
    """A question mostly stands at the end, and its topic at the start."""
    if len(text) <= _CONTEXT_CHARACTERS:
        return text
    third = _CONTEXT_CHARACTERS // 3
    return f"{text[:third]} ... {text[-2 * third :]}"
