"""Messages in the shapes of OpenAI, Anthropic, Gemini, Bedrock, LangChain, Vercel and the GenAI conventions, as items.

Traces wrap the same shapes, so every format reads its messages here.
"""

import re
from typing import Any

from factfold.ingest.conversations.added_text import read_text
from factfold.ingest.conversations.agent_logs import is_letta, letta_message
from factfold.ingest.conversations.calls import (
    CALL_KEYS,
    CALL_PARTS,
    call_in,
    listed_calls,
    read_call,
    with_calls,
)
from factfold.ingest.conversations.memory import memory_among, memory_in
from factfold.ingest.conversations.results import RESULT_PARTS, read_result, results_in
from factfold.ingest.conversations.transcript import UNKNOWN, Item, has_speech
from factfold.ingest.conversations.values import (
    as_list,
    as_object,
    as_text,
    decoded,
    decoded_messages,
    first_of,
    objects_in,
    value_at,
)

# `context` is whatever else the model is shown. Only the memory in it matters.
_SPEAKERS = {
    **dict.fromkeys(("user", "human", "customer"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "bot", "agent"), "assistant"),
    **dict.fromkeys(("tool", "function", "toolresult"), "tool"),
    **dict.fromkeys(("system", "developer"), "context"),
    # OpenClaw's roles for what it adds.
    **dict.fromkeys(("compactionsummary", "branchsummary", "bashexecution", "custom"), "context"),
}
_TEXT_PARTS = {None, "text", "input_text", "output_text"}
_AUDIO_PARTS = {"audio", "input_audio", "output_audio"}
_KNOWN_PARTS = {*_TEXT_PARTS, *_AUDIO_PARTS, *CALL_PARTS, *RESULT_PARTS, "image", "image_url", "thinking"} - {
    None
}
# Bedrock and Gemini give a part no type: its one key tells.
_KEYED_PARTS = {
    *("text", "image", "document", "toolUse", "toolResult", "guardContent", "cachePoint"),
    *("inlineData", "inline_data", "functionCall", "function_call", "functionResponse", "function_response"),
}

_NOT_PLAIN = {*CALL_KEYS, "tool_call_id", "audio"}
# Where requests and responses keep their messages, in the order of the conversation.
_REQUEST_KEYS = (
    "messages",
    "request",
    "request_body",
    "body",
    "inputBodyJson",
    "kwargs",
    "contents",
    "input",
    "prompt",
    "message",
    "new_message",
)
_RESPONSE_KEYS = (
    "response",
    "response_body",
    "choices",
    "candidates",
    "generations",
    "outputBodyJson",
    "output",
)
_BARE_TEXT_KEYS = ("input", "response", "output")
_MESSAGE_KEYS = {"messages", "contents", *_RESPONSE_KEYS}

_LISTED_PARTS = re.compile(
    r'\[\s*\{\s*"(?:type":\s*"(?:text|input_|output_|image|tool)|tool_use_id"|toolResult"|function_?[rR]esponse")'
)


def read_messages(value: Any, speaker: str | None = None) -> list[Item]:
    """The items of a message, a list of them, or a request or response that holds some.

    Text and parts that name no role are `speaker`'s, or nobody's.
    """
    inner = value if isinstance(value, dict) else decoded_messages(value)
    if isinstance(inner, dict):
        if (plain := read_plain(inner)) is not None:
            return plain
        if role := role_of(inner):
            return _with_speaker(_read_message(inner, role), inner)
        if is_letta(inner):
            return read_messages(letta_message(inner))
        if _type_of(inner) in _KNOWN_PARTS or "toolCallId" in inner:
            return _read_content([inner], speaker or "context")
        return instructions_in(inner) + read_wrapper(inner, is_request=speaker == "user")
    if isinstance(inner, list):
        if len(inner) == 2 and isinstance(inner[0], str) and inner[0] in _SPEAKERS:
            return _read_content(inner[1], _SPEAKERS[inner[0]])
        if _are_parts(inner):
            return _read_content(inner, speaker or "context")
        return [item for element in inner for item in read_messages(element, speaker)]
    return _read_content(inner, speaker or "context")


def read_plain(message: dict[str, Any]) -> list[Item] | None:
    """A short cut for the commonest message, a role and a text. None for any other."""
    role, content = message.get("role"), message.get("content")
    if type(role) is not str or type(content) is not str or role not in _SPEAKERS or content[:1] == "[":
        return None
    speaker = _SPEAKERS[role]
    if speaker == "tool" or (speaker == "user" and "name" in message):
        return None
    return read_text(content, speaker) if speaker == "context" or _NOT_PLAIN.isdisjoint(message) else None


def _with_speaker(items: list[Item], message: dict[str, Any]) -> list[Item]:
    name = as_text(as_object(message.get("kwargs") or message.get("data") or message).get("name"))
    return [item._replace(speaker=name) if item.kind == "user" else item for item in items] if name else items


def role_of(message: dict[str, Any]) -> str | None:
    """Gives `user`, `assistant`, `tool`, `context` or `unknown`, and None for what is not a message."""
    role = message.get("role")
    if isinstance(role, str) and role:
        return _SPEAKERS.get(role) or _SPEAKERS.get(role.strip().lower(), "unknown")
    kind = _type_of(message)
    if kind == "constructor" and (path := as_list(message.get("id"))):
        # LangChain's serialised form names the class.
        kind = str(path[-1])
        if kind == "ChatMessage":
            return role_of(as_object(message.get("kwargs")))
    elif kind is None or not ("content" in message or "data" in message):
        return None
    return _SPEAKERS.get(kind.lower().removesuffix("chunk").removesuffix("message"))


def is_bare_part(record: dict[str, Any]) -> bool:
    """The Responses API lists calls and their results beside the messages, with no role."""
    kind = _type_of(record)
    return kind in CALL_PARTS or kind in RESULT_PARTS


def _type_of(part: dict[str, Any]) -> str | None:
    kind = part.get("type")
    return kind if isinstance(kind, str) else None


def _are_parts(values: list[Any]) -> bool:
    return bool(values) and all(isinstance(part, dict) and _is_part(part) for part in values)


def _is_part(part: dict[str, Any]) -> bool:
    if len(part) == 1 and not _KEYED_PARTS.isdisjoint(part):
        return True
    return "role" not in part and _type_of(part) in _KNOWN_PARTS


def instructions_in(request: dict[str, Any]) -> list[Item]:
    """The memory that stands beside the messages. Every API has its own place for a system prompt."""
    return memory_among([value for key, value in request.items() if key not in _MESSAGE_KEYS])


def read_wrapper(wrapper: dict[str, Any], has_request: bool = False, is_request: bool = False) -> list[Item]:
    """The messages of a request, a response or both. Bare text after a request is the answer."""
    items = read_messages(wrapper["chat_history"]) if "chat_history" in wrapper else []
    is_prompt = "model" in wrapper or "chat_history" in wrapper or "instructions" in wrapper
    if not has_request:
        items += _first_read(wrapper, _REQUEST_KEYS, "user" if is_prompt else None, is_request or is_prompt)
    items += _first_read(wrapper, _RESPONSE_KEYS, "assistant" if items or has_request else None)
    # A Gemini candidate.
    if isinstance(content := wrapper.get("content"), dict):
        is_unnamed = "parts" in content and not role_of(content)
        items += (
            _read_content(content, "user" if is_request else "assistant")
            if is_unnamed
            else read_messages(content)
        )
    return items


def _first_read(
    wrapper: dict[str, Any], keys: tuple[str, ...], speaker: str | None, is_request: bool = False
) -> list[Item]:
    """A record may hold the same messages under two names."""
    memory: list[Item] = []
    for key in keys:
        if value := wrapper.get(key):
            if key == "contents":
                items = _read_contents(value, is_request)
            elif key in ("request", "request_body") and (request := as_object(value)):
                items = read_messages(request, "user")
            else:
                items = read_messages(value, speaker if key in _BARE_TEXT_KEYS else None)
            if has_speech(items):
                return memory + items
            memory += items
    return memory


def _read_contents(contents: Any, is_request: bool) -> list[Item]:
    """In a Gemini request, whatever names no role is the user's. Elsewhere, `contents` may be any text."""
    contents = decoded(contents)
    items = []
    for content in contents if isinstance(contents, list) else [contents]:
        if isinstance(content, dict) and role_of(content):
            items += read_messages(content)
        else:
            items += _read_content(
                content, "user" if is_request or "parts" in as_object(content) else "context"
            )
    return items


def _read_message(message: dict[str, Any], role: str) -> list[Item]:
    if role == "unknown":
        return [UNKNOWN, *memory_in(message)]
    content = message.get("content")
    if content is None or (content == "" and "parts" in message):
        # LangChain's two stored forms nest the message.
        if nested := as_object(message.get("kwargs") or message.get("data")):
            message = nested
        content = first_of(message, "content", "parts", "contents")
    if role == "context":
        return memory_in(content)
    if role == "tool" or (role == "user" and message.get("tool_call_id")):
        return memory_in(content) + _read_results(message, content)
    if role == "user":
        is_summary = value_at(message, "additional_kwargs.lc_source") == "summarization"
        return memory_in(content) if is_summary else _read_content(content, role)
    items = _read_content(content or value_at(message, "audio.transcript"), role)
    return items if CALL_KEYS.isdisjoint(message) else with_calls(items, listed_calls(message))


def _read_results(message: dict[str, Any], content: Any) -> list[Item]:
    """A tool's message is one result, unless its parts are results."""
    is_listed = isinstance(content, list) or (isinstance(content, str) and _LISTED_PARTS.match(content))
    parts = objects_in(content) if is_listed else []
    listed = [result for part in parts for result in results_in(part, _type_of(part))]
    is_approval = any("approv" in (_type_of(part) or "") for part in parts)
    return listed if listed or is_approval else [read_result(message)]


def _read_content(content: Any, role: str) -> list[Item]:
    if isinstance(content, str):
        # Tables and span attributes hold a list of parts as JSON text, which may have been cut.
        parts = as_list(content) if content[:1] == "[" else []
        if not parts and _LISTED_PARTS.match(content):
            parts = as_list(decoded_messages(content))
        elif not _are_parts(parts):
            return read_text(content, role)
    elif isinstance(content, list):
        parts = content
    elif isinstance(content, dict):
        inner = content.get("parts")
        parts = inner if isinstance(inner, list) else [inner if isinstance(inner, dict) else content]
    else:
        return read_text(as_text(content) or "", role)

    texts: list[str] = []
    others: list[Item] = []
    calls: list[Item] = []
    for part in parts:
        if isinstance(part, str):
            texts.append(part)
        elif not isinstance(part, dict):
            continue
        elif call := call_in(part, kind := _type_of(part)):
            calls += read_call(call)
        elif kind in _TEXT_PARTS and isinstance(text := _text_of(part), str):
            texts += [] if part.get("thought") else [text]
        elif kind in _AUDIO_PARTS:
            texts += filter(None, [as_text(part.get("transcript") or value_at(part, f"{kind}.transcript"))])
        else:
            calls += results_in(part, kind)
            others += [] if role == "assistant" else memory_in(part)
    return others + read_text("\n".join(texts), role) + calls


def _text_of(part: dict[str, Any]) -> Any:
    """Bedrock wraps the words that a guardrail must check, and OpenAI's Assistants wrap them all."""
    text = first_of(part, "text", "content") or value_at(part, "guardContent.text.text")
    return text.get("value") if isinstance(text, dict) else text
