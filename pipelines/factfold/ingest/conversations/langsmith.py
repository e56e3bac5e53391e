"""`format: langsmith`: runs, one a record or nested under `child_runs`."""

from collections.abc import Iterator
from typing import Any

from factfold.ingest.conversations.mapping import Usual
from factfold.ingest.conversations.memory import memory_among
from factfold.ingest.conversations.span import Span, SpanKind, TraceFormat
from factfold.ingest.conversations.transcript import has_speech
from factfold.ingest.conversations.values import as_list, as_object, as_text, objects_in, value_at

_KINDS: dict[str, SpanKind] = {"llm": "model", "tool": "tool", "chain": "app"}


def _split(record: Any, trace_id: str | None = None) -> Iterator[tuple[str, dict[str, Any]]]:
    # The API's query returns a page of `runs`.
    for run in objects_in(record if isinstance(record, list) else record.get("runs") or [record]):
        if run.get("run_type") and (run_id := as_text(run.get("id"))):
            own_trace_id = (
                as_text(run.get("trace_id")) or trace_id or as_text(run.get("parent_run_id")) or run_id
            )
            yield own_trace_id, run
            children = [{"parent_run_id": run_id} | child for child in objects_in(run.get("child_runs"))]
            yield from _split(children, own_trace_id)


def _read_span(run: dict[str, Any]) -> Span:
    extra, inputs = as_object(run.get("extra")), as_object(run.get("inputs"))
    metadata = as_object(extra.get("metadata") or run.get("metadata"))
    span = Span(
        span_id=as_text(run["id"]) or "",
        parent_id=as_text(run.get("parent_run_id")),
        kind=_KINDS.get(str(run["run_type"]).lower(), "aside"),
        start=as_text(run.get("start_time")),
        end=as_text(run.get("end_time")),
        record=run | {"extra": extra, "metadata": metadata},
        name=as_text(run.get("name")),
        is_conversing=str(run["run_type"]).lower() == "llm",
    )
    span.inputs += memory_among([extra])
    # A completion model's run has a list of `prompts`.
    span.read(as_list(inputs.get("prompts")) or inputs, run.get("outputs"))
    if span.kind == "model" and not has_speech(span.outputs):
        text = value_at(run.get("outputs"), "generations.0.0.text")
        span.read(None, text)
    if span.kind == "tool":
        # LangChain may log all the arguments as one text, under `input`.
        is_packed = inputs.keys() == {"input"} and str(inputs["input"]).startswith("{")
        is_failed = bool(run.get("error")) or run.get("status") == "error"
        outcome = span.outcome(run.get("outputs") or None, is_failed=is_failed, error=run.get("error"))
        span.read_call(run.get("name"), inputs["input"] if is_packed else inputs, None, outcome)
    return span


LANGSMITH = TraceFormat(
    # A run's own `session_id` is its project.
    Usual(
        subject=("metadata.user_id", "metadata.userId"),
        episode=("metadata.session_id", "metadata.thread_id", "metadata.conversation_id"),
    ),
    _split,
    _read_span,
    if_foreign="it has no LangSmith runs: no record has both `id` and `run_type`.",
    if_silent="its runs have no messages or tool calls in `inputs` or `outputs`.",
)
