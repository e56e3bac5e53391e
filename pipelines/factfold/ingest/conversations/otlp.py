"""`format: otlp`: OpenTelemetry spans, in OTLP/JSON envelopes, from Jaeger or Zipkin, or dumped."""

from collections.abc import Iterator
from typing import Any

from factfold.ingest.conversations.mapping import Usual
from factfold.ingest.conversations.otlp_attributes import read_content, span_kind
from factfold.ingest.conversations.span import Span, TraceFormat
from factfold.ingest.conversations.values import as_list, as_object, as_text, decoded, first_of, objects_in

# Where exporters and query APIs list their spans, outermost first.
_WRAPPERS = (
    *("data", "result", "traces", "trace"),
    *("resourceSpans", "resource_spans", "batches"),
    *("scopeSpans", "scope_spans", "instrumentationLibrarySpans"),
    "spans",
)
_ERROR_CODES = ("2", "ERROR", "STATUS_CODE_ERROR", "STATUSCODE.ERROR")
# What a wrapper may say once for all its spans.
_SHARED = ("resource", "processes", "trace_id", "traceId", "session_id", "user_id")


def _split(record: Any, shared: dict[str, Any] | None = None) -> Iterator[tuple[str, dict[str, Any]]]:
    for top in objects_in(record) or [as_object(record)]:
        span = _in_otlp_terms(shared | top if shared else top)
        if trace_id := _trace_id(span):
            yield trace_id, span
        elif inner := next(filter(None, map(top.get, _WRAPPERS)), None):
            yield from _split(inner, {key: span[key] for key in _SHARED if key in span})


def _in_otlp_terms(span: dict[str, Any]) -> dict[str, Any]:
    """Jaeger and Zipkin have their own names, and call attributes tags."""
    if "spanID" in span:
        process = as_object(
            span.get("process") or as_object(span.get("processes")).get(str(span.get("processID")))
        )
        parent = next(iter(objects_in(span.get("references"))), {})
        logs = [_attributes(entry.get("fields")) for entry in objects_in(span.get("logs"))]
        return (
            span
            | _tagged(span, span.get("startTime"))
            | {
                "traceId": span.get("traceID"),
                "spanId": span["spanID"],
                "parentSpanId": parent.get("spanID") or span.get("parentSpanID"),
                "name": span.get("operationName"),
                "resource": _attributes(process.get("tags")) | {"service.name": process.get("serviceName")},
                "events": [{"name": fields.get("event"), "attributes": fields} for fields in logs],
            }
        )
    if "localEndpoint" in span:
        return (
            span
            | _tagged(span, span.get("timestamp"))
            | {"spanId": span.get("id"), "parentSpanId": span.get("parentId")}
        )
    return span


def _tagged(span: dict[str, Any], start: Any) -> dict[str, Any]:
    duration = span.get("duration")
    end = start + duration if isinstance(start, int) and isinstance(duration, int) else None
    return {"attributes": span.get("tags"), "startTime": start, "endTime": end}


def _trace_id(span: dict[str, Any]) -> str | None:
    if not _own_id(span, "spanId", "span_id"):
        return None
    return _own_id(span, "traceId", "trace_id")


def _own_id(span: dict[str, Any], camel: str, snake: str) -> str | None:
    return _hex(first_of(span, camel, snake, f"context.{snake}") or as_object(span.get("context")).get(snake))


def _hex(value: Any) -> str | None:
    """The Python SDK writes `0x` before an id, and some exporters write zeros for none."""
    text = (as_text(value) or "").removeprefix("0x")
    return text if text.strip("0") else None


def _read_span(raw: dict[str, Any]) -> Span:
    attributes = _attributes(raw.get("attributes"))
    # A table has a column for each attribute.
    attributes |= {
        key.removeprefix("attributes."): value
        for key, value in raw.items()
        if key.startswith("attributes.") and value is not None
    }
    # Phoenix moves this one out of the attributes.
    if raw.get("span_kind") in ("LLM", "TOOL", "AGENT", "RETRIEVER", "EMBEDDING", "RERANKER"):
        attributes.setdefault("openinference.span.kind", raw["span_kind"])
    resource = as_object(raw.get("resource"))
    resource = _attributes(resource.get("attributes", resource))
    nested = {"attributes": attributes, "resource": resource | {"attributes": resource}}
    span = Span(
        span_id=_own_id(raw, "spanId", "span_id") or "",
        parent_id=_hex(first_of(raw, "parentSpanId", "parent_span_id", "parent_id")),
        kind=span_kind(attributes),
        start=as_text(first_of(raw, "startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime")),
        end=as_text(first_of(raw, "endTimeUnixNano", "end_time_unix_nano", "end_time", "endTime")),
        record=resource | raw | attributes | nested,
        name=as_text(raw.get("name")),
    )
    events = [
        (str(first_of(event, "name", "event_name")), _attributes(event.get("attributes")))
        for event in objects_in(first_of(raw, "events", "span_events"))
    ]
    read_content(span, attributes, events, _error(raw, attributes, events) if span.kind == "tool" else None)
    return span


def _error(
    raw: dict[str, Any], attributes: dict[str, Any], events: list[tuple[str, dict[str, Any]]]
) -> str | None:
    """Gives the message of a failed span, which may be empty, and None for any other span."""
    status = as_object(raw.get("status"))
    code = (
        first_of(status, "code", "status_code")
        or first_of(raw, "status_code", "statusCode", "status.code", "status")
        or attributes.get("otel.status_code")
    )
    # Jaeger's tag `error` is true, and Zipkin's is the message.
    tag = attributes.get("error") if "tags" in raw else None
    tag = None if tag in (False, "false") else tag
    if not (str(code).upper() in _ERROR_CODES or tag is not None or attributes.get("error.type")):
        return None
    messages = [
        first_of(status, "message", "description"),
        first_of(raw, "status_message", "statusMessage", "status.message"),
        attributes.get("otel.status_description"),
        *(event.get("exception.message") for name, event in events if name == "exception"),
        None if tag == "true" else tag,
    ]
    return next((message for message in messages if message and isinstance(message, str)), "")


def _attributes(value: Any) -> dict[str, Any]:
    value = decoded(value)
    if isinstance(value, dict):
        return dict(value)
    return {str(pair.get("key")): _any_value(pair.get("value")) for pair in objects_in(value)}


def _any_value(value: Any) -> Any:
    """OTLP wraps each value in an object whose one key names its type."""
    if not isinstance(value, dict):
        return value
    for kind, inner in value.items():
        if inner is None:
            continue
        if kind in ("arrayValue", "array_value"):
            return [_any_value(element) for element in as_list(as_object(inner).get("values"))]
        if kind in ("kvlistValue", "kvlist_value"):
            return _attributes(as_object(inner).get("values"))
        return inner
    return None


OTLP = TraceFormat(
    Usual(
        subject=(
            "user.id",
            "enduser.id",
            "langfuse.user.id",
            "traceloop.association.properties.user_id",
            "ai.telemetry.metadata.userId",
            "ai.telemetry.metadata.user_id",
            "gen_ai.user.id",
            "user_id",
        ),
        episode=(
            *("gen_ai.conversation.id", "session.id"),
            *("langfuse.session.id", "traceloop.association.properties.session_id"),
            *("ai.telemetry.metadata.sessionId", "ai.telemetry.metadata.session_id"),
            *("gcp.vertex.agent.session_id", "session_id"),
        ),
    ),
    _split,
    _read_span,
    if_foreign="it has no OpenTelemetry spans: no `resourceSpans`, and no record with trace and span ids.",
    if_silent=(
        "its spans have no GenAI or OpenInference messages or tool calls. Most instrumentation records "
        "them only when content capture is turned on."
    ),
)
