"""`format: mem0` and `format: zep`: each exported memory becomes statements."""

import logging
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import pyarrow as pa
from xxhash import xxh3_64_hexdigest

from factfold.common.times import parse_instant
from factfold.config.source import Format, Source
from factfold.config.text import Mask
from factfold.config.vocabulary import bundled_vocabulary
from factfold.ingest.conversations.values import (
    as_list,
    as_text,
    canonical,
    decoded,
    first_of,
    objects_in,
    value_at,
)
from factfold.ingest.readers.records import RECORDS
from factfold.text.masking import mask

log = logging.getLogger("factfold")

_LISTS = ("results", "memories", "edges", "facts", "items", "data")
_USER_KEYS = ("user_id", "user_uuid", "userId", "group_id")
# These relations say nothing without their sentence.
_VAGUE = {"relates_to", "related_to", "mentions", "is", "has"}


class _Memory(NamedTuple):
    predicate: str
    value: str | None
    since: Any
    until: Any


def export_format(records: list[dict[str, Any]]) -> Format | None:
    items = [item for record in records for item in _items(record)]
    if any("fact" in item and not item.keys().isdisjoint(("valid_at", "source_node_uuid")) for item in items):
        return "zep"
    # A server's log may have a field `memory` too, with an amount in it.
    is_mem0 = (
        re.search(r"[^\W\d]{3}", str(item.get("memory") or "")) and item.keys() >= {"id", "created_at"}
        for item in items
    )
    return "mem0" if any(is_mem0) else None


def as_statements(
    batches: Iterable[pa.RecordBatch], source: Source, masking: Mask
) -> Iterator[pa.RecordBatch]:
    left_out = 0
    for batch in batches:
        rows = []
        for row in batch.to_pylist():
            record = decoded(row["record"])
            if not isinstance(record, dict | list):
                # The mapping says what is wrong with it.
                rows.append(row)
                continue
            for item in _items(record):
                if _is_assistants(item):
                    left_out += 1
                    continue
                texts = map(canonical, _statements(item, source, masking))
                rows += [{"line": row["line"], "record": text} for text in texts]
        yield pa.RecordBatch.from_pylist(rows, RECORDS)
    if left_out:
        log.info("Left out %d memory record(s) that the export attributes to the assistant.", left_out)


def _is_assistants(item: dict[str, Any]) -> bool:
    """mem0 also keeps what the assistant said or advised."""
    speaker = first_of(item, "attributed_to", "role") or value_at(item, "metadata.attributed_to")
    return str(speaker or value_at(item, "metadata.role")).strip().lower() in ("assistant", "agent", "system")


def user_of(item: dict[str, Any]) -> str | None:
    return as_text(first_of(item, *_USER_KEYS))


def names_users(records: list[dict[str, Any]]) -> bool:
    return any(user_of(item) for record in records for item in _items(record))


def _items(record: Any) -> Iterator[dict[str, Any]]:
    """The memories of a record. Each has what its wrapper says of it: its user, and its nodes' names."""
    if isinstance(record, list):
        yield from (item for inner in objects_in(record) for item in _items(inner))
        return
    key = next((key for key in _LISTS if isinstance(record.get(key), list)), None)
    if key is None or "memory" in record or "fact" in record:
        yield record
        return
    shared = {name: value for name, value in record.items() if not isinstance(value, list)}
    nodes = {as_text(node.get("uuid")): node for node in objects_in(record.get("nodes"))}
    items = [
        {name: shared[name] for name in shared if name not in ("id", "uuid", "name", "created_at")} | item
        for item in _items(record[key])
    ]
    for item in items:
        for end in "source", "target":
            if node := nodes.get(as_text(item.get(f"{end}_node_uuid"))):
                item.setdefault(f"{end}_node_name", node.get("name"))
                item.setdefault(f"{end}_node_labels", node.get("labels"))
    yield from items
    # mem0's graph names neither the user nor a time.
    users = set(map(user_of, items))
    for relation in objects_in(record.get("relations")):
        ends = (
            relation.get("source"),
            relation.get("relationship"),
            first_of(relation, "target", "destination"),
        )
        start, name, target = (str(part or "").replace("_", " ") for part in ends)
        yield {
            "user_id": next(iter(users))
            if len(users) == 1
            else ends[0]
            if as_text(ends[0]) in users
            else None,
            **{"source_node_name": ends[0], "name": name, "target_node_name": target},
            "fact": f"{start} {name} {target}",
        }


def _statements(item: dict[str, Any], source: Source, masking: Mask) -> Iterator[dict[str, Any]]:
    """A memory is said at its own time. It then ends, or the export says that it still holds."""
    path = source.fields.subject
    subject = (as_text(value_at(item, path)) if path else user_of(item)) or source.constants.subject
    memory = _memory(item, subject or "")
    imported_at = parse_instant(str(source.imported_at))
    own_time = value_at(item, source.fields.time) if source.fields.time else memory.since
    since = own_time or source.constants.time or imported_at.isoformat()
    name = as_text(first_of(item, "uuid", "uuid_", "id"))
    began_at, ends_at = (_instant(time, source.timezone) for time in (since, memory.until))
    # An id starts with the memory's time: statements of one instant go by it, and an erasure reads its age there.
    began = (began_at.isoformat() if began_at else since) if own_time or source.constants.time else "undated"
    wording = f"{memory.predicate} {memory.value and mask(memory.value, masking)}"
    stem = f"{began}/{name or xxh3_64_hexdigest(wording.encode(errors='replace'))}"

    def statement(part: str, time: Any, op: str = "assert") -> dict[str, Any]:
        return {key: value for key, value in item.items() if key not in ("confidence", "entity", "until")} | {
            **{"subject": subject, "time": time, "id": f"{stem}/{part}", "episode": name},
            **{
                "predicate": memory.predicate,
                "object": memory.value and mask(memory.value, masking),
                "op": op,
            },
        }

    if began_at and ends_at and ends_at < began_at:
        # It was over before anyone noted it.
        since = memory.until
    yield statement("began", since)
    is_held = not memory.until or (ends_at is not None and ends_at > imported_at)
    if is_held and began_at and began_at < imported_at and memory.value and subject:
        yield statement("held", imported_at.isoformat())
    if memory.until:
        # Of records with one id the earliest wins, so an end overrules an older export's "still holds".
        yield statement("later" if is_held else "held", memory.until, "retract")


def _memory(item: dict[str, Any], subject: str) -> _Memory:
    if "fact" not in item:
        since = first_of(item, "updated_at", "created_at")
        return _Memory("note", as_text(item.get("memory")), since, item.get("expiration_date"))
    since, until = first_of(item, "valid_at", "created_at"), first_of(item, "invalid_at", "expired_at")
    relation = re.sub(r"\W+", "_", str(item.get("name") or "")).strip("_").lower()
    target = as_text(item.get("target_node_name"))
    if not (target and relation and relation not in _VAGUE and _is_about(item, subject)):
        return _Memory("note", as_text(item["fact"]), since, until)
    bare = relation.removeprefix("is_")
    return _Memory(bare if bare in bundled_vocabulary()["terms"] else relation, target, since, until)


def _is_about(edge: dict[str, Any], subject: str) -> bool:
    """Where a daughter lives must not become where the user lives."""
    if labels := as_list(edge.get("source_node_labels")):
        return "User" in labels
    name, subject = str(edge.get("source_node_name") or "").casefold(), subject.casefold()
    # `alice_7` and `alice@example.com` are Alice.
    is_named_alike = _letters(name) and _letters(name) == _letters(subject.partition("@")[0])
    return bool(name and (is_named_alike or name in ("user", "the user", subject)))


def _letters(name: str) -> str:
    return "".join(filter(str.isalpha, name))


def _instant(time: Any, zone: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(str(time))
        return (moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(zone))).astimezone(UTC)
    except (ValueError, OverflowError):
        return None
