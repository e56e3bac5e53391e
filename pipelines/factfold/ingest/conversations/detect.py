"""Recognises a conversation format from a file's first records."""

from typing import Any

from factfold.config.source import Format
from factfold.ingest.conversations.agent_logs import is_personal_log
from factfold.ingest.conversations.envelopes import is_bedrock, unwrapped
from factfold.ingest.conversations.langfuse import LANGFUSE
from factfold.ingest.conversations.langsmith import LANGSMITH
from factfold.ingest.conversations.messages import read_messages
from factfold.ingest.conversations.otlp import OTLP
from factfold.ingest.conversations.transcript import BadRecordError, Item
from factfold.ingest.conversations.values import as_object


def detect_format(records: list[dict[str, Any]]) -> Format | None:
    """None for records that are no conversation, such as plain events."""
    if any("current_node" in record and as_object(record.get("mapping")) for record in records):
        return "chatgpt"
    if any(any(LANGSMITH.split(record)) for record in records):
        return "langsmith"
    # Plain events may have a `trace_id`, or an `id`, a `timestamp` and a `user_id`, as traces do.
    if any("attributes" in key for record in records for _, span in OTLP.split(record) for key in span):
        return "otlp"
    if any(_is_langfuse(raw) for record in records for _, raw in LANGFUSE.split(record)):
        return "langfuse"
    if any(map(is_bedrock, records)) or is_personal_log(records):
        return "chat"
    # A few events may quote a message. An agent's log has speech in many records, beside its tool calls.
    spoken = sum(any(item.kind in ("user", "assistant") for item in _items(record)) for record in records)
    return "chat" if spoken and spoken * 10 >= len(records) else None


def _items(record: dict[str, Any]) -> list[Item]:
    """A table's header may be in any case."""
    try:
        return read_messages({key.strip().lower(): value for key, value in unwrapped(record).items()})
    except BadRecordError:
        return []


def _is_langfuse(raw: dict[str, Any]) -> bool:
    if "trace_id" in raw or "traceId" in raw:
        return "input" in raw or "parent_observation_id" in raw or "parentObservationId" in raw
    return "bookmarked" in raw or "htmlPath" in raw
