"""Transcripts to rows: masks the text, gives each item its identity, and folds repeats."""

from datetime import datetime
from functools import lru_cache
from typing import Any

import pyarrow as pa
from xxhash import xxh3_128_hexdigest

from factfold.config.text import Mask
from factfold.extract.masking import mask
from factfold.ingest.batches import EVENTS, ParseOrder
from factfold.ingest.conversations.mapping import Mapping
from factfold.ingest.conversations.memory import given_values
from factfold.ingest.conversations.records import TOO_DEEP, TOO_DEEP_PROBLEM
from factfold.ingest.conversations.transcript import BadRecordError, Item, Transcript, Unused
from factfold.ingest.conversations.values import canonical, decoded

ROWS = pa.schema(
    [
        *(pa.field("time", pa.string()) if field.name == "occurred_at" else field for field in EVENTS),
        pa.field("problem", pa.string()),
    ]
)

_MAX_ROWS = 50_000
_MAX_CHARACTERS = 32_000_000
# Past this the repeats are left to the warehouse, so that memory stays bounded.
_MAX_REMEMBERED = 300_000


class RowTable:
    """Collects the rows of one file, a bounded table at a time."""

    def __init__(self, order: ParseOrder, read_id: int, mapping: Mapping) -> None:
        self._order, self._read_id, self._mapping = order, read_id, mapping
        self._rows: list[dict[str, Any]] = []
        self._characters = 0
        self._masked: dict[str, str] = {}
        self._first_times: dict[tuple[str | None, str, str], str | None] = {}

    @property
    def is_full(self) -> bool:
        return len(self._rows) >= _MAX_ROWS or self._characters >= _MAX_CHARACTERS

    def take(self) -> pa.Table:
        table = pa.Table.from_struct_array(pa.array(self._rows, pa.struct(ROWS)))
        self._rows, self._characters, self._masked = [], 0, {}
        if len(self._first_times) > _MAX_REMEMBERED:
            self._first_times = {}
        return table

    def add(self, result: Transcript | Unused) -> None:
        row = {"read_id": self._read_id, "line": result.line.number, "record_key": result.line.record_key}
        if isinstance(result, Unused):
            self._rows.append(row | {"problem": result.problem, "subject": result.subject})
            return
        try:
            subject = self._mapping.subject.read(result.record)
            # A record that repeats the others is still counted as read.
            self._rows += (subject and self._rows_of(result, subject, row)) or [row | {"subject": subject}]
        except BadRecordError as error:
            self.add(Unused(result.line, str(error)))
        except TOO_DEEP:
            # What the record noted as seen has no row.
            self._first_times = {}
            self.add(Unused(result.line, TOO_DEEP_PROBLEM))

    def _rows_of(self, transcript: Transcript, subject: str, shared: dict[str, Any]) -> list[dict[str, Any]]:
        mapping, record = self._mapping, transcript.record
        tenant = mapping.tenant.read(record)
        episode = mapping.episode.read(record) or transcript.name or _name(mapping, record)
        shared = shared | {"tenant": tenant, "subject": subject, "episode": episode}
        record_values = mapping.record_values(record) if mapping.record_paths else {}
        record_id = mapping.id.read(record) if transcript.is_single else None

        rows: list[dict[str, Any]] = []
        if record_values:
            fields = canonical(record_values)
            key = _key(episode, "event", f"{transcript.time}\0{record_id}\0{fields}")
            row = {"kind": "event", "time": transcript.time, "event_id": record_id, "place": 0}
            rows.append(shared | row | {"fields": fields, "message_key": key})

        occurrences: dict[tuple[str, str], int] = {}
        place = transcript.first_place - 1
        for item in transcript.items:
            kind, time = item.kind, item.time or transcript.time
            if kind == "unknown":
                continue
            if kind == "memory":
                rows += [shared | row | {"time": time} for row in _memory_rows(episode, item)]
                continue
            place += 1
            if kind == "call":
                if not (values := mapping.call_values(item.text, item.arguments)):
                    continue
                text, call_fields = None, canonical(record_values | values)
                content = f"{item.text}\0{item.call_id}\0{canonical(decoded(item.arguments))}"
            else:
                content = text = self._mask(item.text)
                call_fields = None
            if transcript.is_single:
                # An `id` that nobody mapped may be a request's, shared by several messages.
                is_named = record_id is not None and mapping.id.is_mapped
                content = f"{record_id}" if is_named else f"{record_id or time}\0{content}"
            occurrence = occurrences[kind, content] = occurrences.get((kind, content), 0) + 1
            key = _key(episode, kind, f"{occurrence}\0{content}")
            if not self._is_repeat((tenant, subject, key), time):
                row = {"kind": kind, "time": time, "event_id": record_id or item.id, "place": place}
                rows.append(shared | row | {"fields": call_fields, "message_key": key, "text": text})
                self._characters += len(text or call_fields or "")
        return rows

    def _mask(self, text: str) -> str:
        if (masked := self._masked.get(text)) is None:
            masked = self._masked[text] = mask(text, self._order.mask)
            self._characters += len(text)
        return masked

    def _is_repeat(self, key: tuple[str | None, str, str], time: str | None) -> bool:
        """Only what is surely later than its first row is left out. The warehouse decides the rest."""
        first = self._first_times.get(key)
        if first and time and first != time and not self._order.source.time_format:
            (first_scale, first_moment), (scale, moment) = _moment(first), _moment(time)
            if scale is not None and scale == first_scale and moment > first_moment:
                return True
        self._first_times[key] = time
        return False


def _key(episode: str, kind: str, content: str) -> str:
    return xxh3_128_hexdigest(f"{episode}\0{kind}\0{content}".encode())[:24]


def _name(mapping: Mapping, record: dict[str, Any]) -> str:
    return mapping.id.read(record) or xxh3_128_hexdigest(canonical(record).encode())[:16]


def _memory_rows(episode: str, block: Item) -> list[dict[str, Any]]:
    return [
        {"kind": "memory", "place": 0, "fields": fields, "message_key": _key(episode, "memory", fields)}
        for fields in _memory_fields(block.text)
    ]


@lru_cache(maxsize=64)
def _memory_fields(block: str) -> tuple[str, ...]:
    # Addresses and numbers stay, as they do in the tool arguments that these are compared with.
    pairs = dict.fromkeys(given_values(mask(block, Mask())))
    return tuple(canonical({"predicate": predicate, "object": value}) for predicate, value in pairs)


@lru_cache(maxsize=4096)
def _moment(time: str) -> tuple[int | None, Any]:
    """A scale and a value. Times of one scale compare truly, whatever the source's time zone."""
    whole = time.partition(".")[0]
    try:
        if whole.isdigit():
            return len(whole), float(time)
        moment = datetime.fromisoformat(time)
    except ValueError:
        return None, None
    return -1 if moment.tzinfo else 0, moment
