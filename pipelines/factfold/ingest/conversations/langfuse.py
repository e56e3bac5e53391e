"""`format: langfuse`: traces and observations, from blob exports (snake_case) or the API (camelCase)."""

from collections.abc import Iterator
from typing import Any

from factfold.ingest.conversations.calls import read_calls, with_calls
from factfold.ingest.conversations.mapping import Usual
from factfold.ingest.conversations.memory import memory_among
from factfold.ingest.conversations.otlp_attributes import tool_identity
from factfold.ingest.conversations.span import Span, SpanKind, TraceFormat
from factfold.ingest.conversations.values import as_list, as_object, as_text, first_of, objects_in

_KINDS: dict[str, SpanKind] = {
    "GENERATION": "model",
    "TOOL": "tool",
    **dict.fromkeys(("EMBEDDING", "RETRIEVER", "EVALUATOR", "GUARDRAIL", "EVENT"), "aside"),
}
_TRACE_KEYS = {"user_id", "userId", "session_id", "sessionId", "input", "observations"}


def _split(record: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    # The API's lists come as pages, under `data`.
    for top in objects_in(record if isinstance(record, list) else record.get("data") or [record]):
        trace = as_object(top.get("trace")) or top
        is_trace = "timestamp" in trace and not _TRACE_KEYS.isdisjoint(trace) and not _is_score(trace)
        if is_trace and not _is_observation(trace) and (trace_id := as_text(trace.get("id"))):
            yield trace_id, trace
        for raw in objects_in(top.get("observations") or trace.get("observations") or [top]):
            if _is_observation(raw):
                yield str(as_text(first_of(raw, "trace_id", "traceId", "id"))), raw


def _is_observation(raw: dict[str, Any]) -> bool:
    return bool(raw.get("id") and raw.get("type") and first_of(raw, "start_time", "startTime"))


def _is_score(raw: dict[str, Any]) -> bool:
    return "data_type" in raw or "dataType" in raw


def _read_span(raw: dict[str, Any]) -> Span:
    metadata = as_object(raw.get("metadata"))
    is_observation = _is_observation(raw)
    parent_id = as_text(first_of(raw, "parent_observation_id", "parentObservationId"))
    if is_observation and not parent_id and "user_id" not in raw and "userId" not in raw:
        # An older observation has its user and session from the trace's own record.
        parent_id = f"trace {as_text(first_of(raw, 'trace_id', 'traceId'))}"
    kind = str(raw.get("type")).upper()
    tool_name, call_id = tool_identity(as_object(metadata.get("attributes")))
    span = Span(
        span_id=f"{'' if is_observation else 'trace '}{as_text(raw['id'])}",
        parent_id=parent_id,
        # A tool that was traced with OpenTelemetry may arrive as a plain span.
        kind=_KINDS.get(kind, "tool" if tool_name else "app"),
        start=as_text(first_of(raw, "start_time", "startTime", "timestamp")),
        end=as_text(first_of(raw, "end_time", "endTime")),
        record=raw | {"metadata": metadata},
        name=as_text(raw.get("name")),
        is_conversing=kind in ("GENERATION", "AGENT"),
    )
    span.inputs += memory_among([metadata, first_of(raw, "model_parameters", "modelParameters")])
    span.read(raw.get("input"), raw.get("output"))
    if span.kind == "tool":
        error = first_of(raw, "status_message", "statusMessage")
        outcome = span.outcome(first_of(raw, "output"), is_failed=raw.get("level") == "ERROR", error=error)
        span.read_call(tool_name or span.name, raw.get("input"), call_id, outcome)
    elif span.kind == "model":
        span.outputs = with_calls(span.outputs, read_calls(_named_calls(raw)))
    return span


def _named_calls(raw: dict[str, Any]) -> list[dict[str, Any]]:
    """Langfuse stores a call without its name, which is at the same place in a second list."""
    names = dict(enumerate(as_list(first_of(raw, "tool_call_names", "toolCallNames"))))
    calls = as_list(first_of(raw, "tool_calls", "toolCalls"))
    return [{"name": names.get(place)} | as_object(call) for place, call in enumerate(calls)]


def _is_beside(record: dict[str, Any]) -> bool:
    """A blob export also has `scores/`, and `manifests/` that list its files."""
    return _is_score(record) or record.keys() >= {"projectId", "tables", "files"}


LANGFUSE = TraceFormat(
    Usual(subject=("user_id", "userId"), episode=("session_id", "sessionId", "metadata.thread_id")),
    _split,
    _read_span,
    if_foreign="it has no Langfuse traces or observations.",
    if_silent="its traces and observations have no messages or tool calls in `input` or `output`.",
    is_beside=_is_beside,
)
