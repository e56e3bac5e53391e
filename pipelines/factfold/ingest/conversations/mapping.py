"""Reads who, when and which from a record: `fields` first, then `constants`, then the format's own."""

from collections.abc import Collection, Iterable
from itertools import accumulate
from typing import Any, NamedTuple

from factfold.config.source import Fields, Source
from factfold.ingest.conversations.call_fields import CALL_PATHS
from factfold.ingest.conversations.transcript import BadRecordError
from factfold.ingest.conversations.values import as_text, value_at
from factfold.ingest.roles import ID_ROLES


class Usual(NamedTuple):
    """Where a format keeps each field. The first path that has a value is used."""

    subject: tuple[str, ...] = ()
    episode: tuple[str, ...] = ()
    tenant: tuple[str, ...] = ()
    time: tuple[str, ...] = ()
    id: tuple[str, ...] = ()
    alias: tuple[str, ...] = ()


class Field:
    """One field of one source."""

    def __init__(self, source: Source, name: str, usual: Usual) -> None:
        mapped = getattr(source.fields, name) or ()
        self._mapped: tuple[str, ...] = (mapped,) if isinstance(mapped, str) else mapped
        self._constant: str | None = getattr(source.constants, name, None)
        self._name = name
        self._nulls = frozenset(source.null_values + source.placeholder_ids * (name in ID_ROLES))
        self.is_mapped = bool(self._mapped)
        self.is_set = self.is_mapped or self._constant is not None
        self.paths: tuple[str, ...] = self._mapped if self.is_set else getattr(usual, name)
        self._first = self.paths[0] if self.paths and len(self._mapped) < 2 else None
        # A record that has the field has one of these keys.
        self.keys = {
            key
            for path in self.paths
            for key in accumulate(path.partition("[")[0].split("."), "{}.{}".format)
        }

    def read(self, record: dict[Any, Any]) -> str | None:
        # The usual case, without a call: this runs several times for each message.
        value = record.get(self._first)
        if type(value) is str and (clean := value.strip()) and clean not in self._nulls:
            return clean
        if len(self._mapped) > 1:
            parts = [self._text(value_at(record, path)) for path in self._mapped]
            return _joined(parts) if any(parts) else self._constant
        if not record.keys().isdisjoint(self.keys):
            for path in self.paths:
                value = value_at(record, path) if "." in path or "[" in path else record.get(path)
                if value is not None and (text := self._text(value)):
                    return text
        return self._constant

    def _text(self, value: Any) -> str | None:
        if isinstance(value, (dict, list)):
            if self.is_mapped:
                raise BadRecordError(f"the {self._name} is an object or a list, not one value")
            return None
        text = as_text(value)
        return None if text in self._nulls else text


def _joined(parts: list[str | None]) -> str:
    """As `key_part` does in SQL, so that events and chats name an episode alike."""
    return "/".join((part or "").replace("\\", "\\\\").replace("/", "\\/") for part in parts)


class Mapping:
    """The fields of one source, and the paths that its rules read."""

    def __init__(self, source: Source, usual: Usual, rule_paths: Collection[str]) -> None:
        self.subject = Field(source, "subject", usual)
        self.alias = Field(source, "alias", usual)
        self.episode = Field(source, "episode", usual)
        # As for events: sources that map their fields alike must put a person in the same tenant.
        self.tenant = Field(source, "tenant", usual if source.fields == Fields() else Usual())
        self.time = Field(source, "time", usual)
        self.id = Field(source, "id", usual)
        self.tool_paths = tuple(path for path in rule_paths if path.startswith("tool."))
        self.call_paths = CALL_PATHS.intersection(rule_paths)
        self.record_paths = tuple(
            path for path in rule_paths if not (path.startswith("tool.") or path in CALL_PATHS)
        )
        self._fields = (self.subject, self.alias, self.episode, self.tenant, self.time)
        self._paths = (*(path for field in self._fields for path in field.paths), *self.record_paths)
        self._nulls = frozenset(source.null_values) | {""}

    def person(self, record: dict[str, Any]) -> str | None:
        return self.subject.read(record) or self.alias.read(record)

    def is_evidence(self, record: dict[str, Any]) -> bool:
        """Tells whether a record with no message is worth a row: a rule reads it, or it claims an alias."""
        return bool(self.record_values(record) or (self.alias.read(record) and self.subject.read(record)))

    def record_values(self, record: dict[str, Any]) -> dict[str, Any]:
        return self._present((path, value_at(record, path)) for path in self.record_paths)

    def flattened(self, record: dict[str, Any]) -> dict[str, Any]:
        """The value of each path that is ever read, under that path as its key."""
        values = self._present((path, value_at(record, path)) for path in self._paths)
        for field in self._fields:
            # Rejects a bad value now, before other spans inherit it.
            field.read(values)
        return values

    def call_values(self, name: str, arguments: Any) -> dict[str, Any]:
        prefix = f"tool.{name}."
        return self._present(
            (path, value_at(arguments, path.removeprefix(prefix)))
            for path in self.tool_paths
            if path.startswith(prefix)
        )

    def _present(self, pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
        return {
            path: value
            for path, value in pairs
            if value is not None and not (isinstance(value, str) and value.strip() in self._nulls)
        }
