"""Gathers the spans of a file into traces, and fetches from other files what a trace lacks."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from factfold.errors import UnreadableFileError
from factfold.ingest.batches import ParseOrder
from factfold.ingest.conversations.mapping import Mapping
from factfold.ingest.conversations.other_files import OtherFiles
from factfold.ingest.conversations.records import TOO_DEEP, TOO_DEEP_PROBLEM, Records, read_each
from factfold.ingest.conversations.span import Span, TraceFormat
from factfold.ingest.conversations.trace import read_trace
from factfold.ingest.conversations.transcript import Line, Transcript, Unused
from factfold.ingest.conversations.values import as_object


@dataclass
class _Trace:
    # The last record of this file that adds to it, since that record may complete all the others.
    line: Line
    own: list[Span] = field(default_factory=list)
    # From other files. Those that are `waiting` were read in an earlier run.
    fetched: list[Span] = field(default_factory=list)
    waiting: list[Span] = field(default_factory=list)

    @property
    def spans(self) -> list[Span]:
        return self.own + self.fetched + self.waiting


def read_traces(
    adapter: TraceFormat,
    order: ParseOrder,
    read_id: int,
    mapping: Mapping,
    records: Records,
    read_other: Callable[[str], Records],
    counts: Counter[str],
) -> Iterator[Transcript | Unused]:
    """`counts` gains the `spans` that should show a message, and the `silent_spans` whose trace has none."""
    beside: set[Line] = set()

    def read_span(raw: dict[str, Any], around: dict[str, Any] | None = None) -> Span:
        span = adapter.read_span(raw)
        span.record = mapping.flattened(around | span.record if around else span.record)
        return span

    def read(line: Line, record: Any) -> tuple[Line, list[tuple[str, Span]]]:
        # What an envelope says once holds for all its spans. Its `key=value` folders stand there too.
        around = {key: value for key, value in as_object(record).items() if isinstance(value, str)}
        spans = [(trace_id, read_span(raw, around)) for trace_id, raw in adapter.split(record)]
        if not spans and adapter.is_beside(as_object(record)):
            beside.add(line)
        return line, spans

    traces: dict[str, _Trace] = {}
    lines: dict[Line, list[Span]] = {}
    for result in read_each(records, read):
        if isinstance(result, Unused):
            yield result
            continue
        line, spans = result
        lines[line] = [span for _, span in spans]
        for trace_id, span in spans:
            trace = traces.setdefault(trace_id, _Trace(line))
            trace.line = line
            trace.own.append(span)
    others = OtherFiles(adapter, order, read_id, read_other)
    if lines and not traces:
        if beside == lines.keys() and others.have_content():
            return
        raise UnreadableFileError(adapter.if_foreign)

    unfinished = {trace_id for trace_id, trace in traces.items() if _is_unfinished(trace.own, mapping)}
    being_read = {file.path for file in order.reads}
    for path, trace_id, span in others.spans_of(unfinished, read_span):
        trace = traces[trace_id]
        (trace.fetched if path in being_read else trace.waiting).append(span)

    # Among files with conversations, one without is a quiet hour and no mistake.
    has_content = any(span.has_content for trace in traces.values() for span in trace.own)
    if traces and not has_content and not others.have_content():
        raise UnreadableFileError(adapter.if_silent)
    for trace_id, trace in traces.items():
        try:
            yield from _transcripts(trace_id, trace, mapping, counts)
        except TOO_DEEP:
            yield Unused(trace.line, TOO_DEEP_PROBLEM)
    for line, own in lines.items():
        yield Unused(line, subject=_subject(own, mapping))


def _transcripts(
    trace_id: str, trace: _Trace, mapping: Mapping, counts: Counter[str]
) -> Iterator[Transcript]:
    # Waiting spans with no subject were skipped when their own file was read.
    given = set(map(id, trace.own if _subject(trace.waiting, mapping) else trace.own + trace.waiting))
    spans = sorted(trace.spans, key=lambda span: (span.start or "", span.span_id, span.end or ""))
    is_silent = True
    for span, transcript in read_trace(trace_id, spans, trace.line, mapping):
        is_silent = is_silent and not any(item.kind == "user" for item in transcript.items)
        has_rows = transcript.items or mapping.is_evidence(transcript.record)
        if has_rows and id(span) in given and mapping.person(transcript.record):
            yield transcript
    conversing = sum(span.is_conversing for span in trace.own)
    counts.update(spans=conversing, silent_spans=conversing * is_silent)


def _subject(spans: list[Span], mapping: Mapping) -> str | None:
    return next(filter(None, (mapping.person(span.record) for span in spans)), None)


def _is_unfinished(spans: list[Span], mapping: Mapping) -> bool:
    """The trace has a conversation or a subject, and lacks a parent, its subject or its model calls."""
    has_subject = _subject(spans, mapping) is not None
    if not (has_subject or any(span.has_content for span in spans)):
        return False
    known = {None, *(span.span_id for span in spans)}
    has_model = any(span.kind == "model" for span in spans)
    return not (has_subject and has_model and all(span.parent_id in known for span in spans))
