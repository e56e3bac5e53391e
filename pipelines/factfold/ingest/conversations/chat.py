"""`format: chat`: a record holds a list of messages, or is one message."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

from factfold.config.source import Source
from factfold.errors import UnreadableFileError
from factfold.ingest.conversations.agent_logs import is_letta
from factfold.ingest.conversations.envelopes import WRAPPING_KEYS, unwrapped
from factfold.ingest.conversations.headers import Headers, is_header
from factfold.ingest.conversations.mapping import Mapping, Usual
from factfold.ingest.conversations.messages import (
    instructions_in,
    is_bare_part,
    read_messages,
    read_plain,
    read_wrapper,
    role_of,
)
from factfold.ingest.conversations.records import Records, read_each
from factfold.ingest.conversations.transcript import (
    UNKNOWN,
    BadRecordError,
    Item,
    Line,
    Transcript,
    Unused,
    has_speech,
)
from factfold.ingest.conversations.values import as_object, as_text, decoded, value_at

USUAL = Usual(
    subject=(
        *("subject", "user_id", "userId", "user", "user.id", "metadata.user_id"),
        *("request.user", "request.metadata.user_id", "request.body.user", "request.body.metadata.user_id"),
        *("requestMetadata.user_id", "requestMetadata.userId", "input.inputBodyJson.metadata.user_id"),
        "account.uuid",
        *("safety_identifier", "request.safety_identifier"),
        *("request.body.safety_identifier", "response.safety_identifier"),
    ),
    episode=(
        *("episode", "conversation_id", "conversationId", "thread_id", "session_id", "sessionId", "session"),
        *("metadata.conversation_id", "metadata.thread_id", "metadata.session_id"),
        *("requestMetadata.conversation_id", "requestMetadata.session_id", "requestMetadata.sessionId"),
        *("request.conversation.id", "request.conversation", "response.conversation.id"),
        *("request.body.conversation.id", "request.body.conversation"),
    ),
    tenant=("tenant",),
    time=("time", "timestamp", "created_at", "createdAt", "created", "date"),
    id=("id", "uuid", "message_id"),
)
# How Claude Code marks a turn that the user did not type.
_NOT_TYPED = {"isMeta", "isSidechain", "isCompactSummary"}
_ID = re.compile(r"[\w.:-]{1,200}")


class _ChatFile:
    """Reads one file's records in order, since a header speaks for the lines after it."""

    def __init__(self, source: Source, mapping: Mapping) -> None:
        self._source, self._mapping = source, mapping
        fields = source.fields
        self._is_usual = not (fields.messages or fields.role or fields.content or source.constants.role)
        self._is_first = True
        self._headers = Headers(mapping)

    def read(self, line: Line, record: Any) -> Transcript:
        record = record if isinstance(record, dict) else {"messages": record}
        respelled, is_bare = _shape(tuple(record))
        for key, usual in respelled:
            record.setdefault(usual, record[key])
        is_first, self._is_first = self._is_first, False
        headers = self._headers
        if is_bare and self._is_usual and not headers.session and (items := read_plain(record)) is not None:
            return Transcript(line, items, record, self._mapping.time.read(record), None, True)
        if is_header(record):
            headers.open(record)
        transcript = self._transcript(line, headers.completed(record))
        if is_first and not (headers.session or _is_chat(self._source, transcript)):
            # A first line that names a session, and no one in it, gives the other lines that name.
            is_someones = not self._mapping.subject.keys.isdisjoint(record)
            headers.session = None if is_someones else self._mapping.episode.read(record)
        return transcript

    def _transcript(self, line: Line, record: dict[str, Any]) -> Transcript:
        source, mapping = self._source, self._mapping
        is_rollout = record.get("type") == "response_item"
        record = unwrapped(record) if self._is_usual else record
        message = None if source.fields.messages else _single_message(source, record)
        if message is None:
            items = _read_list(source, mapping, record)
        else:
            items = read_messages(message)
            if any(map(record.get, _NOT_TYPED)):
                items = [item for item in items if item.kind not in ("user", "assistant", "unknown")]
        if UNKNOWN in items and not any(item.kind == "user" for item in items):
            raise BadRecordError("a message's role is not user, assistant, system, developer or tool")
        time, name = mapping.time.read(record), _conversation_name(record) or self._headers.session
        transcript = Transcript(line, items, record, time, name, is_single=message is not None)
        if is_rollout:
            # Codex gives few items an id, and writes several in one millisecond.
            transcript.id, transcript.first_place = time, line[0]
        return transcript


def _conversation_name(record: dict[str, Any]) -> str | None:
    """Gives the Responses API's `conversation`, or Letta's run. Other logs use these keys for other things."""
    name = record.get("run_id") if is_letta(record) else record.get("conversation")
    name = as_text(name.get("id") if isinstance(name, dict) else name if isinstance(name, str) else None)
    return name if name and _ID.fullmatch(name) else None


def read_chat(source: Source, mapping: Mapping, records: Records) -> Iterator[Transcript | Unused]:
    file = _ChatFile(source, mapping)
    is_chat = is_other = False
    for result in read_each(records, file.read):
        if isinstance(result, Unused):
            yield result
        elif _is_chat(source, result):
            is_chat = True
            yield result
        else:
            is_other = True
            # A session that has just begun has no message yet.
            is_chat = is_chat or is_header(result.record)
            is_evidence = mapping.is_evidence(result.record)
            yield result if is_evidence else Unused(result.line, subject=mapping.subject.read(result.record))
    if is_other and not is_chat:
        raise UnreadableFileError(
            "no record has a list of messages, or a role and content. Name the list in `fields.messages`, "
            "or `fields.role` and `fields.content`, or choose another `format`."
        )


@lru_cache(maxsize=256)
def _shape(keys: tuple[str, ...]) -> tuple[list[tuple[str, str]], bool]:
    """Gives the usual names that a header spells in another case, and whether `role` alone tells who speaks."""
    usual = {name.lower(): name for name in ("messages", "role", "content", *chain(*USUAL))}
    pairs = ((key, usual.get(key.strip().lower(), key)) for key in keys)
    respelled = [(key, name) for key, name in pairs if key != name]
    return respelled, {"messages", "conversation", *_NOT_TYPED, *WRAPPING_KEYS}.isdisjoint(keys)


def _is_chat(source: Source, transcript: Transcript) -> bool:
    """Tells whether the record is a message or lists some, even if they gave nothing."""
    lists = (value_at(transcript.record, path) for path in source.fields.messages or ("messages",))
    return bool(transcript.items) or transcript.is_single or any(each is not None for each in lists)


def _single_message(source: Source, record: dict[str, Any]) -> dict[str, Any] | None:
    if record.get("messages"):
        return None
    fields, constants = source.fields, source.constants
    if fields.role or fields.content or constants.role:
        role = value_at(record, fields.role) if fields.role else None
        role = role or constants.role or (None if fields.role else record.get("role"))
        content = value_at(record, fields.content or "content")
        if role is None:
            if content is None:
                return None
            raise BadRecordError("the message has no role")
        return {**record, "role": str(role), "content": content}
    if role_of(record):
        if "content" in record or "parts" in record:
            return record
        if isinstance(text := record.get("text") or record.get("message"), str):
            return {**record, "content": text}
        if any(key in record for key in ("tool_calls", "function_call", "audio", "kwargs", "data")):
            return record
    if is_bare_part(record):
        return record
    inner = as_object(record.get("message"))
    return inner if role_of(inner) else None


def _read_list(source: Source, mapping: Mapping, record: dict[str, Any]) -> list[Item]:
    """Reads a request, with its response if the record has one."""
    paths = source.fields.messages
    lists = [decoded(value_at(record, path)) for path in paths or ("messages",)]
    if not paths and lists[0] and not isinstance(lists[0], list | dict):
        raise BadRecordError("`messages` is not a list")
    items = instructions_in(record)
    for index, messages in enumerate(lists):
        listed = _read_listed(source, mapping, messages, "assistant" if index else "user")
        if not listed and isinstance(messages, list) and messages and not any(map(_is_message, messages)):
            raise BadRecordError("the messages have no role")
        items += listed
    if not paths:
        items += read_wrapper({**record, "messages": None}, has_request=has_speech(items), is_request=True)
    return items


def _is_message(value: Any) -> bool:
    return not isinstance(value, dict) or bool(role_of(value)) or is_bare_part(value) or is_letta(value)


def _read_listed(source: Source, mapping: Mapping, messages: Any, speaker: str) -> list[Item]:
    """A message that has the `time` field itself keeps that time, and so do those after it."""
    if not isinstance(messages, list):
        return read_messages(messages, speaker)
    time_keys, is_renamed = mapping.time.keys, source.fields.role or source.fields.content
    items: list[Item] = []
    time = None
    for message in messages:
        message_id = None
        if isinstance(message, dict):
            if not time_keys.isdisjoint(message):
                time, message_id = mapping.time.read(message) or time, mapping.id.read(message)
            if is_renamed:
                message = _single_message(source, message)
        found = read_messages(message)
        items += (
            [item if item is UNKNOWN else item._replace(time=time, id=message_id) for item in found]
            if time
            else found
        )
    return items
