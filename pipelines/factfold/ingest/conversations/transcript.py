"""The items and transcripts that every format is read into."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

# `unknown` is a message whose role means nothing here. It gives no row.
Kind = Literal["user", "assistant", "call", "result", "memory", "unknown"]


class Outcome(NamedTuple):
    """How a tool call ended."""

    status: Literal["ok", "error", "declined"]
    error: str = ""


OK, DECLINED = Outcome("ok"), Outcome("declined")


class Item(NamedTuple):
    """One thing in a conversation."""

    kind: Kind
    # The words, the tool's name, or the inside of a memory block.
    text: str
    arguments: Any = None
    call_id: str | None = None
    # Set where a message has a time of its own.
    time: str | None = None
    id: str | None = None
    # The `name` of a user in a group chat.
    speaker: str | None = None
    # Of a result, and of a call once its result is known.
    outcome: Outcome | None = None


UNKNOWN = Item("unknown", "")

# The number of a record's line, and a hash of its text.
Line = tuple[int, int]


@dataclass(slots=True)
class Transcript:
    """A conversation, or a part of one, as one record or span shows it."""

    line: Line
    items: list[Item]
    # What mapped fields and rules read.
    record: dict[str, Any]
    time: str | None
    # The episode, if the record names none.
    name: str | None = None
    # The record is one message, so counting cannot tell a repeat from the same words said again.
    is_single: bool = False
    first_place: int = 0
    # What a copy of the record would be known by, if its fields do not say.
    id: str | None = None


class Unused(NamedTuple):
    """A record that gives no row itself. Without a problem or a subject, it is skipped."""

    line: Line
    problem: str | None = None
    subject: str | None = None


class BadRecordError(Exception):
    """A record cannot be read. The message quotes nothing from it."""


def has_speech(items: list[Item]) -> bool:
    return any(item.kind not in ("memory", "result") for item in items)
