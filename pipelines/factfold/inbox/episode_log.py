"""Lets an agent log what happened, in a form that the pipeline reads with no mapping."""

import fcntl
import os
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from time import time_ns
from typing import Any, Literal, TypedDict, Unpack

import orjson

from factfold.common.names import DEFAULT_TENANT
from factfold.common.times import parse_instant
from factfold.common.values import trimmed
from factfold.errors import ConfigError

_ROLES = ("user", "assistant", "system", "developer", "tool")


class Envelope(TypedDict, total=False):
    """The keyword arguments that every record takes."""

    # The conversation or task. Without it, the record is an episode of its own.
    episode: str | int | None
    # The default is now. A time with no offset is in UTC.
    time: datetime | str | None
    # The default is a new one. Give your own if you may log the same thing twice.
    id: str | int | None


class EpisodeLog:
    """Appends JSON Lines to `events/`, `messages/` and `statements/` in a folder, one file a UTC day.

    Any number of threads and processes may share the folder. Each call returns the record's id.
    With `durable`, it returns only once the record would survive a power cut.
    """

    def __init__(
        self, folder: str | os.PathLike[str], tenant: str | int = DEFAULT_TENANT, *, durable: bool = False
    ) -> None:
        self._is_durable = durable
        self._folder = Path(folder).expanduser().resolve()
        self._tenant = _required("tenant", tenant)
        self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)

    def event(self, subject: str | int, fields: Mapping[str, Any], **envelope: Unpack[Envelope]) -> str:
        """Something that the subject did. Predicates read `fields` by their dotted paths."""
        return self._append("events", subject, fields, envelope)

    def message(
        self,
        subject: str | int,
        role: str,
        content: str | Sequence[Mapping[str, Any]],
        **envelope: Unpack[Envelope],
    ) -> str:
        """One turn of the subject's conversation: text, or a list of content blocks."""
        if role not in _ROLES:
            raise ConfigError(f"There is no role {role!r}. Choose from {', '.join(_ROLES)}.")
        return self._append("messages", subject, {"role": role, "content": content}, envelope)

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
        optional = {"confidence": confidence, "entity": entity}
        given = {name: content for name, content in optional.items() if content is not None}
        return self._append("statements", subject, fields | given, envelope)

    def _append(self, kind: str, subject: str | int, fields: Mapping[str, Any], envelope: Envelope) -> str:
        if unknown := envelope.keys() - Envelope.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        # Ids ascend, because they order the records of an episode that share a time.
        record_id = trimmed(envelope.get("id")) or f"{time_ns():x}{secrets.token_hex(8)}"
        record = {
            "tenant": self._tenant,
            "subject": _required("subject", subject),
            "time": parse_instant(envelope.get("time") or datetime.now(UTC)),
            "id": record_id,
            "episode": trimmed(envelope.get("episode")) or record_id,
        }
        if taken := record.keys() & fields.keys():
            raise ConfigError(f"An event's field cannot be named {min(taken)!r}: the log uses that name.")
        try:
            line = orjson.dumps({**record, **fields}, option=orjson.OPT_APPEND_NEWLINE)
        except TypeError as error:
            raise ConfigError(f"The record cannot be written as JSON: {error}") from None
        self._write(kind, line)
        return record_id

    def _write(self, kind: str, lines: bytes) -> None:
        path = self._folder / kind / f"{datetime.now(UTC):%Y-%m-%d}.jsonl"
        path.parent.mkdir(exist_ok=True, mode=0o700)
        with locked(self._folder):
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


def _required(name: str, value: object) -> str:
    if isinstance(value, list | tuple | set | dict):
        raise ConfigError(f"The {name} must be one value, not a {type(value).__name__}.")
    if text := trimmed(value):
        return text
    raise ConfigError(f"The {name} cannot be empty.")
