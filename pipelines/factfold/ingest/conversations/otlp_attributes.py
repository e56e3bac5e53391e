"""The messages in a span's attributes: the GenAI conventions, current and older, and OpenInference."""

from typing import Any

from factfold.ingest.conversations.memory import memory_in
from factfold.ingest.conversations.span import Span, SpanKind
from factfold.ingest.conversations.values import as_object, as_text, decoded, value_at

_KIND_KEYS = ("openinference.span.kind", "gen_ai.operation.name", "traceloop.span.kind", "llm.request.type")
_KINDS: dict[str, SpanKind] = {
    **dict.fromkeys(("llm", "chat", "generate_content", "text_completion", "completion"), "model"),
    **dict.fromkeys(("tool", "execute_tool"), "tool"),
    **dict.fromkeys(("embedding", "embeddings", "retriever", "retrieval", "reranker", "rerank"), "aside"),
    **dict.fromkeys(("guardrail", "evaluator", "prompt"), "aside"),
}
_INPUTS = ("gen_ai.input.messages", "llm.input_messages", "gen_ai.prompt")
_OUTPUTS = ("gen_ai.output.messages", "llm.output_messages", "gen_ai.completion")
_ARGUMENTS = ("gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args", "input.value")
_RESULTS = ("gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "output.value")
# OpenInference puts each element of a list under one more key.
_WRAPPERS = {"message", "message_content", "tool_call"}


def span_kind(attributes: dict[str, Any]) -> SpanKind:
    for key in _KIND_KEYS:
        if name := value_at(attributes, key):
            return _KINDS.get(str(name).lower(), "app")
    if "gen_ai.tool.name" in attributes:
        return "tool"
    return "model" if any(key.startswith(_INPUTS + _OUTPUTS) for key in attributes) else "app"


def read_content(
    span: Span, name: Any, attributes: dict[str, Any], events: list[tuple[str, dict[str, Any]]]
) -> None:
    for event_name, event in events:
        if event_name.startswith(("gen_ai.content.", "gen_ai.client.inference.")):
            attributes = event | attributes
    span.inputs += memory_in(attributes.get("gen_ai.system_instructions"))
    if span.kind == "tool":
        name = _first(attributes, ("gen_ai.tool.name", "tool.name")) or name
        call_id = as_text(_first(attributes, ("gen_ai.tool.call.id", "tool.id")))
        span.read_call(name, _first(attributes, _ARGUMENTS), call_id)
        span.read(None, _first(attributes, _RESULTS))
        return
    told, chosen = _event_messages(events)
    given = _messages(attributes, _INPUTS) or told or value_at(attributes, "input.value")
    returned = _messages(attributes, _OUTPUTS) or chosen or value_at(attributes, "output.value")
    span.read(given, returned)


def _first(attributes: dict[str, Any], paths: tuple[str, ...]) -> Any:
    return next((value for path in paths if (value := value_at(attributes, path)) is not None), None)


def _messages(attributes: dict[str, Any], names: tuple[str, ...]) -> Any:
    """A list of messages, whole under one of `names` or spread over keys such as `NAME.10.role`."""
    for name in names:
        prefix = f"{name}."
        spread = {
            key.removeprefix(prefix): value for key, value in attributes.items() if key.startswith(prefix)
        }
        spread = {key: value for key, value in spread.items() if key[:1].isdecimal()}
        if found := spread or decoded(value_at(attributes, name)):
            return _nested(found) if spread or name.startswith("llm.") else found
    return None


def _nested(value: Any) -> Any:
    if isinstance(value, list):
        return [_nested(element) for element in value]
    if not isinstance(value, dict):
        return value
    groups: dict[str, Any] = {}
    for key, inner in value.items():
        head, _, rest = key.partition(".")
        if not rest:
            groups[head] = inner
        elif isinstance(group := groups.setdefault(head, {}), dict):
            group[rest] = inner
    if groups and all(key.isdecimal() for key in groups):
        return [_nested(groups[key]) for key in sorted(groups, key=lambda key: (len(key), key))]
    if len(groups) == 1 and groups.keys() <= _WRAPPERS:
        return _nested(*groups.values())
    if name := groups.pop("function_call_name", None):
        groups["function_call"] = {
            "name": name,
            "arguments": groups.pop("function_call_arguments_json", None),
        }
    return {key: inner if key == "arguments" else _nested(inner) for key, inner in groups.items()}


def _event_messages(events: list[tuple[str, dict[str, Any]]]) -> tuple[list[Any], list[Any]]:
    """The conventions' middle period: an event for each message, and one for each choice."""
    told, chosen = [], []
    for name, event in events:
        body = as_object(event.get("gen_ai.event.content")) or event
        if name == "gen_ai.choice":
            message = decoded(body.get("message"))
            chosen.append(
                {"role": "assistant"} | (message if isinstance(message, dict) else {"content": message})
            )
        elif name.startswith("gen_ai.") and name.endswith(".message"):
            told.append(body | {"role": name.split(".")[1]})
    return told, chosen
