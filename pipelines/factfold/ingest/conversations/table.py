"""Transcripts to rows: masks the text, gives each item its identity, and folds repeats."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import lru_cache
from operator import itemgetter
from typing import Any

import pyarrow as pa
from xxhash import xxh3_128_hexdigest

from factfold.config.text import Mask
from factfold.ingest.batches import EVENTS, ParseOrder
from factfold.ingest.conversations.mapping import Mapping
from factfold.ingest.conversations.memory import given_values
from factfold.ingest.conversations.records import TOO_DEEP, TOO_DEEP_PROBLEM
from factfold.ingest.conversations.transcript import BadRecordError, Transcript, Unused
from factfold.ingest.conversations.values import canonical, decoded
from factfold.text.masking import mask, masked_values
from factfold.text.speakers import is_someone_else, is_subjects_name

ROWS = pa.schema(
    [
        *(pa.field("time", pa.string()) if field.name == "occurred_at" else field for field in EVENTS),
        pa.field("problem", pa.string()),
    ]
)

# A row is held as two tuples: what it shares with its record's other rows, and the rest.
_SHARED = ("line", "record_key", "tenant", "subject", "episode", "problem")
_OWN = ("kind", "time", "event_id", "place", "message_key", "text", "fields")
_Own = tuple[str | int | None, ...]
_MARKER = (None,) * len(_OWN)

_MAX_ROWS = 50_000
_MAX_CHARACTERS = 32_000_000
# Past this the repeats are left to the warehouse, so that memory stays bounded.
_MAX_REMEMBERED = 300_000


class RowTable:
    """Collects the rows of one file, a bounded table at a time."""

    def __init__(self, order: ParseOrder, read_id: int, mapping: Mapping) -> None:
        self._order, self._read_id, self._mapping = order, read_id, mapping
        self._shared: list[tuple[Any, ...]] = []
        self._own: list[_Own] = []
        self._characters = 0
        self._derives_from_records = not order.source.record_derived_names.isdisjoint(order.field_paths)
        self._masked: dict[str, str] = {}
        self._first_times: dict[tuple[str | None, str, str], str | None] = {}

    def tables(self, results: Iterable[Transcript | Unused]) -> Iterator[pa.Table]:
        for result in results:
            try:
                self._add(result)
            except BadRecordError as error:
                self._add(Unused(result.line, str(error)))
            except TOO_DEEP:
                # What the record noted as seen has no row.
                self._first_times = {}
                self._add(Unused(result.line, TOO_DEEP_PROBLEM))
            if len(self._own) >= _MAX_ROWS or self._characters >= _MAX_CHARACTERS:
                yield self._take()
        if self._own:
            yield self._take()

    def _take(self) -> pa.Table:
        columns: dict[str, list[Any]] = {"read_id": [self._read_id] * len(self._own)}
        for names, rows in ((_SHARED, self._shared), (_OWN, self._own)):
            columns |= {name: list(map(itemgetter(index), rows)) for index, name in enumerate(names)}
        self._shared, self._own, self._characters, self._masked = [], [], 0, {}
        if len(self._first_times) > _MAX_REMEMBERED:
            self._first_times = {}
        return pa.table(columns, schema=ROWS)

    def _add(self, result: Transcript | Unused) -> None:
        tenant = episode = problem = None
        rows: list[_Own] = []
        if isinstance(result, Unused):
            subject, problem = result.subject, result.problem
        elif subject := self._mapping.subject.read(result.record):
            mapping, record = self._mapping, result.record
            tenant = mapping.tenant.read(record)
            episode = mapping.episode.read(record) or result.name or _name(mapping, record)
            rows = self._rows(result, tenant, subject, episode)
        # A record that only repeats others is still counted as read.
        self._own += rows or (_MARKER,)
        self._shared += [(*result.line, tenant, subject, episode, problem)] * (len(rows) or 1)

    def _rows(self, transcript: Transcript, tenant: str | None, subject: str, episode: str) -> list[_Own]:
        mapping, is_single = self._mapping, transcript.is_single
        record_values = mapping.record_values(transcript.record) if mapping.record_paths else {}
        record_id = mapping.id.read(transcript.record) if is_single else None
        rows: list[_Own] = []
        if record_values or self._derives_from_records:
            event = canonical(record_values)
            key = _key(episode, "event", f"{transcript.time}\0{record_id}\0{event}")
            rows.append(("event", transcript.time, record_id, 0, key, None, event))

        occurrences: dict[tuple[str, str], int] = {}
        blocks: set[str] = set()
        place = transcript.first_place - 1
        for kind, words, arguments, call_id, time, own_id, speaker in transcript.items:
            time = time or transcript.time
            if kind == "memory" and words not in blocks:
                blocks.add(words)
                rows += _memory_rows(episode, time, words, self._order)
            if kind in ("memory", "unknown"):
                continue
            place += 1
            text = fields = None
            if kind != "call":
                content = text = self._masked.get(words) or self._mask(words)
                if speaker and _is_another(speaker, subject, transcript):
                    text = f"> {speaker}: {text}".replace("\n", "\n> ")
            elif values := masked_values(
                mapping.call_values(words, arguments := decoded(arguments)), self._order.mask
            ):
                fields = canonical(record_values | values)
                content = f"{words}\0{call_id}\0{canonical(arguments)}"
            else:
                continue
            if is_single:
                # An `id` that nobody mapped may be a request's, shared by several messages.
                is_named = record_id and mapping.id.is_mapped
                content = f"{record_id}" if is_named else f"{record_id or time}\0{content}"
            occurrence = occurrences[kind, content] = occurrences.get((kind, content), 0) + 1
            key = _key(episode, kind, f"{occurrence}\0{content}")
            if is_single or not self._is_repeat((tenant, subject, key), time):
                rows.append((kind, time, record_id or own_id, place, key, text, fields))
                self._characters += len(text or fields or "")
        return rows

    def _mask(self, text: str) -> str:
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


def _is_another(speaker: str, subject: str, transcript: Transcript) -> bool:
    """Another person's message is kept as a quotation, from which no extractor takes a fact."""
    if is_subjects_name(speaker, subject):
        return False
    is_group = any(item.speaker not in (None, speaker) for item in transcript.items)
    return is_group or is_someone_else(speaker, subject)


def _key(episode: str, kind: str, content: str) -> str:
    return xxh3_128_hexdigest(f"{episode}\0{kind}\0{content}".encode())[:24]


def _name(mapping: Mapping, record: dict[str, Any]) -> str:
    return mapping.id.read(record) or xxh3_128_hexdigest(canonical(record).encode())[:16]


def _memory_rows(episode: str, time: str | None, block: str, order: ParseOrder) -> list[_Own]:
    return [
        ("memory", time, None, 0, _key(episode, "memory", line), None, line)
        for line in _memory(block, order.mask, order.predicates)
    ]


@lru_cache(maxsize=64)
def _memory(block: str, masking: Mask, predicates: frozenset[str]) -> tuple[str, ...]:
    # Masked as the tool arguments are that these are compared with.
    return tuple(
        canonical({"predicate": predicate, "object": value} | ({"entity": entity} if entity else {}))
        for predicate, entity, value in dict.fromkeys(given_values(mask(block, masking), predicates))
    )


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
