"""Reads a list of messages as an SDK gives it, and tells the new ones from history that is sent again."""

from collections.abc import Sequence
from typing import Any

from factfold.errors import ConfigError
from factfold.inbox.plain_values import plain
from factfold.ingest.conversations.messages import is_bare_part, read_messages, role_of

Message = dict[str, Any]
_Said = list[tuple[str, str, str | None]]

# The log gives these itself, and `messages` would make a message a whole conversation.
_TAKEN_NAMES = ("tenant", "subject", "time", "id", "episode", "messages", "sealed")
# A list goes on from the logged conversation where it has at least this many of its last messages.
_MATCHED = 2


def listed_messages(given: Any) -> list[Message]:
    """Each message as a dict. The Responses API also lists reasoning and notes of its own, which are left out."""
    if not isinstance(given, list | tuple) or not given:
        raise ConfigError("`messages` is a list of one message or more.")
    messages = []
    for place, message in enumerate(plain(given)):
        if isinstance(message, dict) and _is_aside(message):
            continue
        if not isinstance(message, dict) or not (role_of(message) or is_bare_part(message)):
            raise ConfigError(f"messages[{place}] is not a message, a tool call or a tool's result.")
        if role_of(message) == "unknown":
            raise ConfigError(
                f"messages[{place}] has no role that is known. Use user, assistant, system, developer or tool."
            )
        if "id" in message and is_bare_part(message) and (items := read_messages(message)):
            # A request for approval is known by its `id` alone.
            message["call_id"] = items[-1].call_id
        messages.append({name: value for name, value in message.items() if name not in _TAKEN_NAMES})
    return messages


def holds_history(messages: Sequence[Message]) -> bool:
    """Whether the user speaks more than once."""
    return sum(_is_users(_said(message)) for message in messages) > 1


def resent_count(messages: Sequence[Message], logged: Sequence[Message], *, is_new: bool) -> int:
    """How many of the list's first messages the conversation has already. With `is_new`, never all."""
    earlier = [said for message in logged if (said := _said(message))]
    places = [place for place, message in enumerate(messages) if _said(message)]
    spoken = [_said(messages[place]) for place in places]
    asked = [at for at, said in enumerate(earlier) if _is_users(said)]
    # Calls and answers repeat from turn to turn, so the user's words before them must match too.
    last = earlier[max(min([len(earlier) - _MATCHED, *asked[-1:]]), 0) :]
    ends = [
        end
        for end in range(min(len(last), _MATCHED), len(spoken) + (not is_new))
        if last and spoken[max(end - len(last), 0) : end] == last[-end:]
    ]
    if ends:
        return places[min(ends, key=lambda end: abs(end - len(earlier))) - 1] + 1
    # The end differs after an answer is made again, or an erasure. History still opens as the episode does.
    prompts = [place for place, said in zip(places, spoken, strict=True) if _is_users(said)]
    if len(prompts) > 1 and sum(map(_is_left_of, _opening(earlier), _opening(spoken))) == _MATCHED:
        return prompts[min(len(asked), len(prompts) - 1)]
    return 0


def is_instruction(message: Message) -> bool:
    """A system prompt is made anew for each turn, wherever it stands in the list."""
    return message.get("role", message.get("type")) in ("system", "developer")


def _is_aside(item: Message) -> bool:
    if "type" not in item or role_of(item) or is_bare_part(item):
        return False
    return item["type"] == "reasoning" or not ("content" in item or isinstance(item.get("text"), str))


def _is_users(said: _Said) -> bool:
    return any(kind == "user" for kind, _, _ in said)


def _opening(conversation: Sequence[_Said]) -> list[_Said]:
    """Its first words. An agent may drop calls and results from its history."""
    return [said for said in conversation if said[-1][0] in ("user", "assistant")][:_MATCHED]


def _is_left_of(logged: _Said, given: _Said) -> bool:
    """Whether the logged message is the given one, less any words that have since been erased or masked."""
    kept = {word for word in logged[0][1].split() if not word.startswith("[")}
    return logged[0][0] == given[0][0] and kept <= {*given[0][1].split()}


def _said(message: Message) -> _Said:
    """The words, calls and results of a message, whatever its shape."""
    return [
        (item.kind, item.text, item.call_id)
        for item in read_messages(message)
        if item.kind in ("user", "assistant", "call", "result")
    ]
