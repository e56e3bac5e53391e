"""Gathers the spans of a file into traces, and fetches from other files what a trace lacks."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from weakref import finalize

from factfold.errors import UnreadableFileError
from factfold.ingest.batches import ParseOrder
from factfold.ingest.conversations.mapping import Mapping
from factfold.ingest.conversations.records import TOO_DEEP, TOO_DEEP_PROBLEM, Records, read_each
from factfold.ingest.conversations.span import Span, TraceFormat
from factfold.ingest.conversations.trace import read_trace
from factfold.ingest.conversations.transcript import Line, Transcript, Unused

# For each live order, the ids of the traces in each file, so that no file is searched twice.
_TRACE_IDS: dict[int, dict[str, set[str]]] = {}


@dataclass
class _Trace:
    # The last record of this file that adds to it, since that record may complete all the others.
    line: Line
    own: list[Span] = field(default_factory=list)
    # From other files. Those that are `waiting` were read in an earlier run.
    fetched: list[Span] = field(default_factory=list)
    waiting: list[Span] = field(default_factory=list)


def read_traces(
    adapter: TraceFormat,
    order: ParseOrder,
    read_id: int,
    mapping: Mapping,
    records: Records,
    read_other: Callable[[str], Records],
) -> Iterator[Transcript | Unused]:
    traces: dict[str, _Trace] = {}
    unknown: list[Unused] = []
    for result in read_each(records, partial(_read_spans, adapter, mapping, None)):
        if isinstance(result, Unused):
            yield result
            continue
        line, spans = result
        if not spans:
            unknown.append(Unused(line))
        for trace_id, span in spans:
            trace = traces.setdefault(trace_id, _Trace(line))
            trace.line = line
            trace.own.append(span)
    if unknown and not traces:
        raise UnreadableFileError(adapter.if_foreign)
    yield from unknown

    unfinished = {trace_id for trace_id, trace in traces.items() if _is_unfinished(trace.own, mapping)}
    being_read = {read.path for read in order.reads}
    for path, spans in _fetch(adapter, order, read_id, mapping, unfinished, read_other):
        for trace_id, span in spans:
            trace = traces[trace_id]
            (trace.fetched if path in being_read else trace.waiting).append(span)

    is_silent = bool(traces)
    for trace_id, trace in traces.items():
        spans_in_all = trace.own + trace.fetched + trace.waiting
        is_silent = is_silent and not any(map(_has_content, spans_in_all))
        try:
            yield from _transcripts(trace_id, trace, mapping)
        except TOO_DEEP:
            yield Unused(trace.line, TOO_DEEP_PROBLEM)
    if is_silent and adapter.if_silent:
        raise UnreadableFileError(adapter.if_silent)


def _read_spans(
    adapter: TraceFormat, mapping: Mapping, wanted: set[str] | None, line: Line, record: Any
) -> tuple[Line, list[tuple[str, Span]]]:
    spans = []
    for trace_id, raw in adapter.split(record):
        if wanted is None or trace_id in wanted:
            span = adapter.read_span(raw)
            span.record = mapping.flattened(span.record)
            spans.append((trace_id, span))
    return line, spans


def _transcripts(trace_id: str, trace: _Trace, mapping: Mapping) -> Iterator[Transcript | Unused]:
    given = trace.own
    if not any(mapping.subject.read(span.record) for span in trace.waiting):
        # They were skipped when their own file was read.
        given = given + trace.waiting
    given_ids = set(map(id, given))
    spans = trace.own + trace.fetched + trace.waiting
    spans.sort(key=lambda span: (span.start or "", span.span_id, span.end or ""))
    is_skipped = is_used = False
    for span, transcript in read_trace(trace_id, spans, trace.line, mapping):
        if id(span) in given_ids and (transcript.items or mapping.record_values(transcript.record)):
            if mapping.subject.read(transcript.record):
                is_used = True
                yield transcript
            else:
                is_skipped = True
    if is_skipped and not is_used:
        yield Unused(trace.line)


def _has_content(span: Span) -> bool:
    return bool(span.inputs or span.outputs or span.question)


def _is_unfinished(spans: list[Span], mapping: Mapping) -> bool:
    """The trace has a conversation or a subject, and lacks a parent, its subject or its model calls."""
    has_subject = any(mapping.subject.read(span.record) for span in spans)
    if not (has_subject or any(map(_has_content, spans))):
        return False
    known = {None, *(span.span_id for span in spans)}
    has_model = any(span.kind == "model" for span in spans)
    return not (has_subject and has_model and all(span.parent_id in known for span in spans))


def _fetch(
    adapter: TraceFormat,
    order: ParseOrder,
    read_id: int,
    mapping: Mapping,
    wanted: set[str],
    read_other: Callable[[str], Records],
) -> Iterator[tuple[str, list[tuple[str, Span]]]]:
    if not wanted:
        return
    if id(order) not in _TRACE_IDS:
        _TRACE_IDS[id(order)] = {}
        finalize(order, _TRACE_IDS.pop, id(order))
    trace_ids = _TRACE_IDS[id(order)]
    own_paths = {read.path for read in order.reads if read.read_id == read_id}

    def ids_in(_: Line, record: Any) -> list[str]:
        return [trace_id for trace_id, _ in adapter.split(record)]

    for path in sorted(set(order.all_paths) - own_paths):
        # A file that cannot be read is reported in its own turn.
        with suppress(UnreadableFileError):
            if path not in trace_ids:
                found = trace_ids[path] = set()
                for ids in read_each(read_other(path), ids_in):
                    found.update(() if isinstance(ids, Unused) else ids)
            if not wanted.isdisjoint(trace_ids[path]):
                for result in read_each(read_other(path), partial(_read_spans, adapter, mapping, wanted)):
                    if not isinstance(result, Unused):
                        yield path, result[1]
