"""Lets an agent log what happened, in a form that the pipeline reads with no mapping."""

import fcntl
import os
import re
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from time import time_ns
from typing import Any, Literal, TypedDict, Unpack

import orjson

from factfold.common.names import DEFAULT_TENANT
from factfold.common.times import parse_instant
from factfold.common.values import trimmed
from factfold.errors import ConfigError
from factfold.inbox import turns
from factfold.inbox.plain_values import plain
from factfold.ingest.conversations.messages import role_of

Record = dict[str, Any]

# As in a log file, a number's size tells its unit.
_EARLIEST_SECOND, _LATEST_SECOND = 10**8, 10**11


class Envelope(TypedDict, total=False):
    """The keyword arguments that every record takes."""

    # The conversation or task. Without it, the record is an episode of its own.
    episode: str | int | None
    # The default is now. A time with no offset is in UTC, and a number is seconds or milliseconds since 1970.
    time: datetime | str | float | None
    # The default is a new one. Give your own if you may log the same thing twice.
    id: str | int | None
    # For the inbox alone: return once readers see the record, or raise NotVisibleError.
    wait: bool


class EpisodeLog:
    """Appends JSON Lines to `events/`, `messages/` and `statements/` in a folder, one file a UTC day.

    Any number of threads and processes may share the folder. Each call returns the record's id.
    With `durable`, it returns only once the record would survive a power cut.
    """

    _can_wait = False

    def __init__(
        self, folder: str | os.PathLike[str], tenant: str | int = DEFAULT_TENANT, *, durable: bool = False
    ) -> None:
        self._is_durable = durable
        self._folder = Path(folder).expanduser().resolve()
        self._tenant = _required("tenant", tenant)
        self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)

    def event(self, subject: str | int, fields: Mapping[str, Any], **envelope: Unpack[Envelope]) -> str:
        """Something that the subject did. Predicates read `fields` by their dotted paths."""
        return self.append("events", subject, fields, envelope)

    def message(
        self,
        subject: str | int,
        role: str,
        content: str | Sequence[Mapping[str, Any]],
        **envelope: Unpack[Envelope],
    ) -> str:
        """One turn of the subject's conversation: text, or a list of content blocks."""
        return self.append("messages", subject, message_fields(role, content), envelope)

    def messages(self, subject: str | int, messages: Sequence[Any], **envelope: Unpack[Envelope]) -> str:
        """A turn, as a list of messages from OpenAI's or Anthropic's SDK, with tool calls and their results.

        The list may begin with messages that the episode has already. They are not logged again.
        """
        listed = [self._masked(_as_json(message)) for message in turns.listed_messages(messages)]
        turn_id = trimmed(envelope.get("id")) or self._new_id(listed, envelope)
        turn = self.record(subject, {}, {**envelope, "id": turn_id})
        days = None if turns.holds_history(listed) else 2
        earlier = self.records("messages", subject, days) if trimmed(envelope.get("episode")) else []
        logged = [record for record in earlier if record.get("episode") == turn["episode"]]
        is_retry = any(str(record.get("id")).rpartition("/")[0] == turn["id"] for record in logged)
        is_new = not is_retry and bool(envelope.get("id") or envelope.get("time"))
        start = len(listed) if is_retry else turns.resent_count(listed, logged, is_new=is_new)
        records = [
            turn | {"id": f"{turn['id']}/{place:05}"} | message
            for place, message in enumerate(listed)
            if place >= start or (turns.is_instruction(message) and not is_retry)
        ]
        self.keep("messages", records)
        return self.acknowledge(turn, envelope)

    def tool_call(
        self, subject: str | int, name: str, arguments: Mapping[str, Any], **envelope: Unpack[Envelope]
    ) -> str:
        """A call that the agent made for the subject. Unlike an event, it cannot confirm injected memory."""
        block = {"type": "tool_use", "name": _required("name", name), "input": dict(arguments)}
        return self.message(subject, "assistant", [block], **envelope)

    def statement(
        self,
        subject: str | int,
        predicate: str,
        value: str | float | bool,
        *,
        op: Literal["assert", "retract"] = "assert",
        confidence: float | None = None,
        entity: str | None = None,
        **envelope: Unpack[Envelope],
    ) -> str:
        """Something that the subject said outright, or took back, about themselves or their `entity`."""
        if op not in ("assert", "retract"):
            raise ConfigError(f"`op` is `assert` or `retract`, not {op!r}.")
        if confidence is not None and not 0 <= confidence <= 1:
            raise ConfigError(f"`confidence` is between 0 and 1, not {confidence}.")
        fields = {
            "predicate": _required("predicate", predicate),
            "object": _required("value", value),
            "op": op,
        }
        optional = {
            "confidence": confidence,
            "entity": _required("entity", entity) if trimmed(entity) else None,
        }
        given = {name: content for name, content in optional.items() if content is not None}
        return self.append("statements", subject, fields | given, envelope)

    def records(self, kind: str, subject: str | int | None = None, days: int | None = None) -> list[Record]:
        """What this tenant logged of one kind, oldest first: of one subject, and in the last files, if given."""
        owner = {"tenant": self._tenant} | ({} if subject is None else {"subject": trimmed(plain(subject))})
        line = re.compile(re.escape(orjson.dumps(owner)[:-1]) + rb",.*")
        found = []
        for file in sorted((self._folder / kind).glob("*.jsonl"))[-(days or 0) :]:
            # An erasure may have deleted the file, and a killed writer may have left a line unfinished.
            with suppress(FileNotFoundError):
                content = file.read_bytes()
                for match in line.finditer(content):
                    with suppress(orjson.JSONDecodeError):
                        found.append(orjson.loads(match[0]))
        return self._opened(found)

    def record(self, subject: str | int, fields: Mapping[str, Any], envelope: Envelope) -> Record:
        """The record as it would be logged."""
        if unknown := envelope.keys() - Envelope.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        if envelope.get("wait") and not self._can_wait:
            raise ConfigError("Only a write to the inbox can wait. Use `MemoryWriter(...).inbox`.")
        content = self._masked(_as_json(plain(fields)))
        record_id = trimmed(envelope.get("id")) or self._new_id(content, envelope)
        record: Record = plain(
            {
                "tenant": self._tenant,
                "subject": _required("subject", subject),
                "time": time_of(envelope).isoformat(),
                "id": record_id,
                "episode": trimmed(envelope.get("episode")) or record_id,
            }
        )
        if taken := record.keys() & content.keys():
            raise ConfigError(f"An event's field cannot be named {min(taken)!r}: the log uses that name.")
        return record | content

    def keep(self, kind: str, records: Sequence[Record]) -> None:
        """Append the records in one write."""
        self.check(kind, records)
        if records:
            self._write(kind, records)

    def acknowledge(self, record: Record, envelope: Envelope) -> str:
        """The id of a record that has been kept."""
        return str(record["id"])

    def append(self, kind: str, subject: str | int, fields: Mapping[str, Any], envelope: Envelope) -> str:
        """Log one record, and give its id."""
        record = self.record(subject, fields, envelope)
        self.keep(kind, [record])
        return self.acknowledge(record, envelope)

    # The inbox does more in these five.

    def check(self, kind: str, records: Sequence[Record]) -> None:
        """Raise if one of the records would not be kept."""

    def _new_id(self, content: Any, envelope: Envelope) -> str:
        # Ids ascend, because they order the records of an episode that share a time.
        return f"{time_ns():x}{secrets.token_hex(8)}"

    def _masked(self, fields: Mapping[str, Any]) -> Record:
        return dict(fields)

    def _sealed(self, records: Sequence[Record]) -> list[Record]:
        return list(records)

    def _opened(self, records: Sequence[Record]) -> list[Record]:
        return list(records)

    def _write(self, kind: str, records: Sequence[Record]) -> None:
        path = self._folder / kind / f"{datetime.now(UTC):%Y-%m-%d}.jsonl"
        path.parent.mkdir(exist_ok=True, mode=0o700)
        with locked(self._folder):
            # Under the lock, since `rekey` may change the key.
            lines = b"".join(orjson.dumps(record) + b"\n" for record in self._sealed(records))
            descriptor = os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600)
            with os.fdopen(descriptor, "ab") as file:
                size = file.seek(0, os.SEEK_END)
                # A writer that died in mid-line must not spoil this record too.
                is_torn = size > 0 and os.pread(descriptor, 1, size - 1) != b"\n"
                file.write(b"\n" + lines if is_torn else lines)
            if self._is_durable:
                from factfold.store.objects import sync

                # A new file is found again only if the names that lead to it are on disk too.
                for place in (path,) if size else (path, *path.parents[:3]):
                    sync(place)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keeps other writers out of a log's folder."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        # Closing is not enough: a process forked meanwhile shares the lock.
        fcntl.flock(descriptor, fcntl.LOCK_UN)
        os.close(descriptor)


def message_fields(role: str, content: str | Sequence[Mapping[str, Any]]) -> Record:
    if role_of({"role": role}) in (None, "unknown"):
        raise ConfigError(
            f"There is no role {role!r}. Choose from user, assistant, system, developer and tool."
        )
    return {"role": role, "content": content}


def time_of(envelope: Envelope) -> datetime:
    time = envelope.get("time")
    if not isinstance(time, int | float):
        return parse_instant(time or datetime.now(UTC))
    if not _EARLIEST_SECOND <= time < 1000 * _LATEST_SECOND:
        raise ConfigError(
            f"Cannot read the time {time}. As a number, it is seconds or milliseconds since 1970."
        )
    return datetime.fromtimestamp(time if time < _LATEST_SECOND else time / 1000, UTC)


def _as_json(fields: Record) -> Record:
    """With times and the like as the text that JSON has for them."""
    try:
        converted: Record = orjson.loads(orjson.dumps(fields))
    except TypeError as error:
        raise ConfigError(f"The record cannot be written as JSON: {error}") from None
    return converted


def _required(name: str, value: object) -> str:
    if isinstance(value, list | tuple | set | dict):
        raise ConfigError(f"The {name} must be one value, not a {type(value).__name__}.")
    if text := trimmed(value):
        return text
    raise ConfigError(f"The {name} cannot be empty.")
