"""Lets the line that opens a session speak for the lines after it."""

from typing import Any

from factfold.ingest.conversations.mapping import Mapping
from factfold.ingest.conversations.values import as_object, as_text

_TYPES = ("session", "session_meta", "session_start", "session_header")


def is_header(record: dict[str, Any]) -> bool:
    return record.get("type") in _TYPES and "role" not in record and "messages" not in record


class Headers:
    """The sessions that one file has opened so far. `session` is the latest."""

    def __init__(self, mapping: Mapping) -> None:
        self._mapping = mapping
        self._fields: dict[str | None, dict[str, Any]] = {}
        self._parent: str | None = None
        self.session: str | None = None

    def open(self, header: dict[str, Any]) -> None:
        mapping = self._mapping
        header = header | as_object(header.get("payload"))
        name = mapping.episode.read(header) or as_text(header.get("id"))
        if name is not None and name == self._parent:
            # A fork repeats its parent's header after its own.
            return
        fields = {
            path: value for path, value in mapping.flattened(header).items() if path not in mapping.time.paths
        }
        if "subagent" in as_object(header.get("source")):
            # Another agent wrote this session's prompts.
            fields["isSidechain"] = True
        self.session, self._parent, self._fields[name] = name, as_text(header.get("forked_from_id")), fields

    def completed(self, record: dict[str, Any]) -> dict[str, Any]:
        """Adds its header's fields to a record. In a log of many sessions, it never takes another's."""
        if not self._fields:
            return record
        fields = self._fields.get(self._mapping.episode.read(record) or self.session, {})
        subject = self._mapping.subject
        is_anothers = subject.read(record) and subject.read(fields) not in (None, subject.read(record))
        return record if is_anothers else fields | record
