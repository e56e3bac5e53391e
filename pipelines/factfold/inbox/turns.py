"""Reads a list of messages as an SDK gives it, and tells the new ones from history that is sent again."""

from collections.abc import Sequence
from typing import Any

from factfold.errors import ConfigError
from factfold.inbox.plain_values import plain
from factfold.ingest.conversations.messages import is_bare_part, read_messages, role_of

Message = dict[str, Any]

# The log gives these itself, and `messages` would make a message a whole conversation.
_TAKEN_NAMES = ("tenant", "subject", "time", "id", "episode", "messages", "sealed")
# A list goes on from the logged conversation where it has this many of its last messages.
_MATCHED = 2


def listed_messages(given: Any) -> list[Message]:
    """Each message as a dict. A model's reasoning, which the Responses API lists among them, is left out."""
    if not isinstance(given, list | tuple) or not given:
        raise ConfigError("`messages` is a list of one message or more.")
    messages = []
    for place, message in enumerate(plain(given)):
        if isinstance(message, dict) and message.get("type") == "reasoning":
            continue
        if not isinstance(message, dict) or not (role_of(message) or _is_item(message)):
            raise ConfigError(f"messages[{place}] is not a message, a tool call or a tool's result.")
        if role_of(message) == "unknown":
            raise ConfigError(
                f"messages[{place}] has no role that is known. Use user, assistant, system, developer or tool."
            )
        messages.append({name: value for name, value in message.items() if name not in _TAKEN_NAMES})
    return messages


def holds_history(messages: Sequence[Message]) -> bool:
    """Whether the user speaks more than once."""
    return sum(kind == "user" for message in messages for kind, _, _ in _said(message)) > 1


def resent_count(messages: Sequence[Message], logged: Sequence[Message], *, is_new: bool) -> int:
    """How many of the list's first messages the conversation has already. With `is_new`, never all."""
    earlier = [said for message in logged if (said := _said(message))]
    spoken = [(place, said) for place, message in enumerate(messages) if (said := _said(message))]
    last = earlier[-_MATCHED:]
    ends = [
        end
        for end in range(len(last), len(spoken) + (not is_new))
        if last and [said for _, said in spoken[end - len(last) : end]] == last
    ]
    if not ends:
        return 0
    return spoken[min(ends, key=lambda end: abs(end - len(earlier))) - 1][0] + 1


def is_instruction(message: Message) -> bool:
    """A system prompt is made anew for each turn, wherever it stands in the list."""
    return message.get("role", message.get("type")) in ("system", "developer")


def _is_item(message: Message) -> bool:
    return is_bare_part(message) or str(message.get("type")).endswith(("_call", "_output"))


def _said(message: Message) -> list[tuple[str, str, str | None]]:
    """The words and calls of a message, whatever its shape."""
    return [
        (item.kind, item.text, item.call_id)
        for item in read_messages(message)
        if item.kind in ("user", "assistant", "call")
    ]
