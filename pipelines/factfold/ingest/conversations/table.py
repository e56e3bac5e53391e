"""Turns transcripts into rows: masks the text, gives each item its identity, and folds repeats."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import lru_cache
from operator import itemgetter
from typing import Any, NamedTuple

import pyarrow as pa
from xxhash import xxh3_64_intdigest, xxh3_128_hexdigest

from factfold.config.text import Mask
from factfold.ingest.batches import ParseOrder
from factfold.ingest.conversations.call_fields import call_fields, outcome_fields
from factfold.ingest.conversations.mapping import Mapping
from factfold.ingest.conversations.memory import given_values
from factfold.ingest.conversations.records import TOO_DEEP, TOO_DEEP_PROBLEM
from factfold.ingest.conversations.results import with_results_joined
from factfold.ingest.conversations.transcript import BadRecordError, Item, Outcome, Transcript, Unused
from factfold.ingest.conversations.values import canonical, decoded
from factfold.text.masking import mask, masked_values
from factfold.text.speakers import is_someone_else, is_subjects_name

# One row for each message, tool call, result and line of injected memory.
ROWS = pa.schema(
    {
        "read_id": pa.int32(),
        "line": pa.int64(),
        "record_key": pa.uint64(),
        **dict.fromkeys(("tenant", "subject", "alias", "episode", "problem"), pa.string()),
        # event, user, assistant, call, result or memory.
        "kind": pa.string(),
        **dict.fromkeys(("time", "event_id"), pa.string()),
        "place": pa.int32(),
        "message_key": pa.string(),
        # A result has the key of its call, where the two are in different records.
        "call_key": pa.uint64(),
        # A hash of the record's id, which finds its copies in other sessions.
        "copy_key": pa.uint64(),
        "text": pa.string(),
        # A JSON object: each path that rules read with its value, or memory's predicate, object and entity.
        "fields": pa.string(),
    }
)

# A row is held as two tuples: what it shares with its record's other rows, and the rest.
_SHARED = ("line", "record_key", "tenant", "subject", "alias", "episode", "problem")
_OWN = ("kind", "time", "event_id", "place", "message_key", "call_key", "copy_key", "text", "fields")
_Own = tuple[str | int | None, ...]
_MARKER = (None,) * len(_OWN)

_MAX_ROWS = 50_000
_MAX_CHARACTERS = 32_000_000
# Past this the repeats are left to the warehouse, so that memory stays bounded.
_MAX_REMEMBERED = 300_000
# An API draws such an id at random. A shorter one, such as `call_0`, may come again in any conversation.
_RANDOM_ID = re.compile(r"[\w-]{20}")


class _Scope(NamedTuple):
    """Whose a record is. An episode that is not named holds this record alone."""

    tenant: str | None
    subject: str
    episode: str
    is_named: bool
    # It is one request or one trace, so others may repeat its history.
    is_turn: bool


# A message or a call of one subject. A call's copy that brings its outcome is no repeat.
_Seen = tuple[_Scope, str, Outcome | None]


class RowTable:
    """Collects the rows of one file, a bounded table at a time."""

    def __init__(self, order: ParseOrder, read_id: int, mapping: Mapping) -> None:
        self._order, self._read_id, self._mapping = order, read_id, mapping
        self._shared: list[tuple[Any, ...]] = []
        self._own: list[_Own] = []
        self._characters = 0
        self._derives_from_records = not order.source.record_derived_names.isdisjoint(order.field_paths)
        self._masked: dict[str, str] = {}
        self._first_times: dict[_Seen, str | None] = {}
        self._reads_outcomes = not mapping.call_paths.isdisjoint(
            ("call.status", "call.error", "call.declined")
        )
        self._reads_every_call = bool(mapping.call_paths - {"call.declined"})
        self._unstored_calls: set[tuple[str, int]] = set()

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
        if len(self._first_times) + len(self._unstored_calls) > _MAX_REMEMBERED:
            self._first_times, self._unstored_calls = {}, set()
        return pa.table(columns, schema=ROWS)

    def _add(self, result: Transcript | Unused) -> None:
        mapping = self._mapping
        tenant = alias = episode = problem = None
        rows: list[_Own] = []
        if isinstance(result, Unused):
            subject, problem = result.subject, result.problem
        else:
            record = result.record
            subject = mapping.subject.read(record)
            alias = mapping.alias.read(record) if mapping.alias.is_set else None
        if isinstance(result, Transcript) and (person := subject or alias):
            tenant, record_id = mapping.tenant.read(record), mapping.id.read(record)
            named = mapping.episode.read(record) or result.name
            episode = named or record_id or xxh3_128_hexdigest(canonical(record).encode())[:16]
            # The inbox names an episode after its only record.
            is_named = named is not None and named != record_id
            is_trace = self._order.source.has_traces and named == result.name
            scope = _Scope(tenant, person, episode, is_named, named is None or is_trace)
            rows = self._rows(result, scope, record_id)
            if subject and alias and not rows:
                # It still says whose the alias is.
                rows = [("event", result.time, None, 0, _key(alias, "alias", ""), None, None, None, "{}")]
        # A record that only repeats others is still counted as read.
        self._own += rows or (_MARKER,)
        self._shared += [(*result.line, tenant, subject, alias, episode, problem)] * (len(rows) or 1)

    def _rows(self, transcript: Transcript, scope: _Scope, record_id: str | None) -> list[_Own]:
        mapping, is_single, episode = self._mapping, transcript.is_single, scope.episode
        record_values = mapping.record_values(transcript.record) if mapping.record_paths else {}
        copy_id = record_id or transcript.id
        record_id = record_id if is_single else None
        # Only a record with an id and a time of its own can be told to be a copy.
        may_be_copy = mapping.time.is_mapped or not mapping.time.is_set
        rows: list[_Own] = []
        if record_values or self._derives_from_records:
            event = canonical(record_values)
            key = _key(episode, "event", f"{transcript.time}\0{record_id}\0{event}")
            copy_key = _number(copy_id) if may_be_copy and copy_id else None
            rows.append(("event", transcript.time, record_id, 0, key, None, copy_key, None, event))

        occurrences: dict[tuple[str, str], int] = {}
        blocks: set[str] = set()
        place = transcript.first_place - 1
        items, prompt = transcript.items, ""
        call_ids: set[str | None] = set()
        if self._reads_outcomes and len(items) > 1:
            items = with_results_joined(items)
            call_ids = {item.call_id for item in items if item.kind == "call"}
        for index, item in enumerate(items):
            kind, words, _, call_id, time, own_id, speaker, _ = item
            time = time or transcript.time
            text = fields = call_key = None
            within = episode
            if kind in ("user", "assistant"):
                place += 1
                content = text = self._masked.get(words) or self._mask(words)
                prompt = text if kind == "user" else prompt
                if speaker and _is_another(speaker, scope.subject, transcript):
                    text = f"> {speaker}: {text}".replace("\n", "\n> ")
            elif kind == "call":
                place += 1
                arguments = decoded(item.arguments)
                values = self._call_values(item, arguments)
                if self._reads_outcomes and not item.outcome:
                    call_key = self._open(scope, call_id, is_stored=bool(values))
                if not values:
                    continue
                fields = canonical(record_values | values)
                content = f"{words}\0{call_id}\0{canonical(arguments)}"
                if scope.is_turn and call_id and not is_single:
                    within = "" if _RANDOM_ID.search(call_id) else episode if scope.is_named else prompt
            elif kind == "result" and (fields := self._result_fields(item, scope)):
                call_key, content = _call_key(scope, call_id), f"{time}\0{call_id}\0{fields}"
            else:
                if kind == "memory" and words not in blocks:
                    blocks.add(words)
                    rows += _memory_rows(episode, time, words, self._order)
                continue
            if is_single:
                # An `id` that nobody mapped may be a request's, shared by several messages.
                is_named = record_id and mapping.id.is_mapped
                content = f"{record_id}" if is_named else f"{record_id or time}\0{content}"
            occurrence = occurrences[kind, content] = occurrences.get((kind, content), 0) + 1
            key = _key(within, kind, f"{occurrence}\0{content}")
            if is_single or not self._is_repeat((scope, key, item.outcome), time):
                copy_key = _number(own_id or copy_id or "") if may_be_copy and (own_id or copy_id) else None
                # A result that this record's call of its id did not take answers an earlier record's.
                own_place = index - len(items) * (call_id in call_ids) if kind == "result" else place
                rows.append(
                    (kind, time, record_id or own_id, own_place, key, call_key, copy_key, text, fields)
                )
                self._characters += len(text or fields or "")
        return rows

    def _call_values(self, call: Item, arguments: Any) -> dict[str, Any]:
        """Gives what rules read of a call. A call that they read nothing of is not stored."""
        paths, masking = self._mapping.call_paths, self._order.mask
        values = self._mapping.call_values(call.text, arguments) | call_fields(call.text, arguments, paths)
        values = masked_values(values, masking)
        if not (values or self._reads_every_call):
            return {}
        outcome = outcome_fields(call.outcome, paths, masking) if call.outcome else {}
        return values | outcome or {"call.status": None}

    def _open(self, scope: _Scope, call_id: str | None, *, is_stored: bool) -> int:
        """Gives the key by which a later record's result finds this call."""
        key = _call_key(scope, call_id)
        # Ids repeat, so the result of a call that is not stored must not reach an earlier one that is.
        (self._unstored_calls.discard if is_stored else self._unstored_calls.add)((scope.subject, key))
        return key

    def _result_fields(self, result: Item, scope: _Scope) -> str | None:
        """Gives the fields of a result whose call is in another record, or None if no rule needs it."""
        if not (self._reads_outcomes and result.outcome):
            return None
        values = outcome_fields(result.outcome, self._mapping.call_paths, self._order.mask)
        is_wanted = values and (scope.subject, _call_key(scope, result.call_id)) not in self._unstored_calls
        return canonical(values) if is_wanted or self._reads_every_call else None

    def _mask(self, text: str) -> str:
        masked = self._masked[text] = mask(text, self._order.mask)
        self._characters += len(text)
        return masked

    def _is_repeat(self, key: _Seen, time: str | None) -> bool:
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


def _number(text: str) -> int:
    return xxh3_64_intdigest(text.encode())


def _call_key(scope: _Scope, call_id: str | None) -> int:
    return _number(f"{scope.episode if scope.is_named else ''}\0{call_id or ''}")


def _memory_rows(episode: str, time: str | None, block: str, order: ParseOrder) -> list[_Own]:
    return [
        ("memory", time, None, 0, _key(episode, "memory", line), None, None, None, line)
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
