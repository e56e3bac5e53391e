"""The messages in a span's attributes: the GenAI conventions, OpenInference, and frameworks' own names."""

from typing import Any

from factfold.ingest.conversations.memory import memory_among
from factfold.ingest.conversations.span import Span, SpanKind
from factfold.ingest.conversations.values import as_object, as_text, decoded, first_of, objects_in, value_at

_KIND_KEYS = (
    "openinference.span.kind",
    "gen_ai.operation.name",
    "traceloop.span.kind",
    "llm.request.type",
    "langfuse.observation.type",
    "ai.operationId",
    "mlflow.spanType",
)
_KINDS: dict[str, SpanKind] = {
    **dict.fromkeys(("llm", "chat", "generate_content", "text_completion", "completion"), "model"),
    **dict.fromkeys(("generation", "chat_model", "dogenerate", "dostream"), "model"),
    **dict.fromkeys(("tool", "execute_tool", "toolcall"), "tool"),
    **dict.fromkeys(("embedding", "embeddings", "retriever", "retrieval", "reranker", "rerank"), "aside"),
    **dict.fromkeys(
        ("guardrail", "evaluator", "prompt", "embed", "embedmany", "doembed", "dorerank"), "aside"
    ),
}
_INPUTS = ("gen_ai.input.messages", "llm.input_messages", "gen_ai.prompt", "ai.prompt.messages")
_OUTPUTS = ("gen_ai.output.messages", "llm.output_messages", "gen_ai.completion")
_ADK_REQUEST = "gcp.vertex.agent.llm_request"
# Whatever a step was given and returned: a request, a function's arguments or bare text.
_GIVEN = ("input.value", "langfuse.observation.input", "traceloop.entity.input", "mlflow.spanInputs")
_RETURNED = ("output.value", "langfuse.observation.output", "traceloop.entity.output", "mlflow.spanOutputs")
_REQUESTS = (_ADK_REQUEST, "ai.prompt", *_GIVEN, "langfuse.trace.input")
_RESPONSES = ("gcp.vertex.agent.llm_response", *_RETURNED, "langfuse.trace.output")
_ARGUMENTS = (
    "gen_ai.tool.call.arguments",
    "gcp.vertex.agent.tool_call_args",
    "ai.toolCall.args",
    "ai.toolCall.input",
    "tool_arguments",
    *_GIVEN,
)
_RESULTS = ("gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "ai.toolCall.result", *_RETURNED)
_MODEL_PREFIXES = ("gen_ai.", "llm.", "ai.")
# OpenInference puts each element of a list under one more key.
_WRAPPERS = {"message", "message_content", "tool_call"}


def span_kind(attributes: dict[str, Any]) -> SpanKind:
    for key in _KIND_KEYS:
        if name := value_at(attributes, key):
            # Vercel names an operation as in `ai.generateText.doGenerate`, and MLflow writes JSON.
            return _KINDS.get(str(decoded(name)).lower().rpartition(".")[2], "app")
    if tool_identity(attributes)[0]:
        return "tool"
    return (
        "model" if any(key.startswith((*_INPUTS, *_OUTPUTS, _ADK_REQUEST)) for key in attributes) else "app"
    )


def tool_identity(attributes: dict[str, Any]) -> tuple[Any, str | None]:
    """The tool's name and the call's id, from the attributes that only a tool's span has."""
    name = first_of(attributes, "gen_ai.tool.name", "ai.toolCall.name")
    return name, as_text(first_of(attributes, "gen_ai.tool.call.id", "ai.toolCall.id"))


def read_content(
    span: Span, attributes: dict[str, Any], events: list[tuple[str, dict[str, Any]]], error: str | None
) -> None:
    """Fills in the span's messages, or its call. `error` is None unless the span failed."""
    for event_name, event in events:
        if event_name.startswith(("gen_ai.content.", "gen_ai.client.inference.")):
            attributes = event | attributes
    span.inputs += memory_among([attributes, *(event for _, event in events)])
    # Logfire and Pydantic AI list the events in an attribute.
    listed = [(str(event.get("event.name")), event) for event in objects_in(attributes.get("events"))]
    told, chosen = _event_messages(events + listed)
    if span.kind == "tool":
        name, call_id = tool_identity(attributes)
        name = (
            name
            or _first(attributes, ("gen_ai.tool.name", "tool.name", "traceloop.entity.name"))
            or span.name
        )
        call_id = call_id or as_text(_first(attributes, ("gen_ai.tool.call.id", "tool.id")))
        # Strands gives the arguments in an event.
        arguments = _first(attributes, _ARGUMENTS) or value_at(told, "0.content")
        returned = _first(attributes, _RESULTS)
        error = error or (None if error is None else as_text(returned or attributes.get("error.type")) or "")
        outcome = span.outcome(returned, is_failed=error is not None, error=decoded(error))
        span.read_call(name, arguments, call_id, outcome)
        return
    given = _messages(attributes, _INPUTS) or told or _first(attributes, _REQUESTS)
    returned = _messages(attributes, _OUTPUTS) or chosen or _vercel_answer(attributes)
    span.read(given, returned or _first(attributes, _RESPONSES))
    span.is_conversing = span.kind == "model" or (
        span.kind == "app"
        and (
            value_at(attributes, _KIND_KEYS[0]) == "AGENT"
            or any(key.startswith(_MODEL_PREFIXES) for key in attributes)
        )
    )


def _vercel_answer(attributes: dict[str, Any]) -> dict[str, Any] | None:
    text = _first(attributes, ("ai.response.text", "ai.result.text"))
    calls = _first(attributes, ("ai.response.toolCalls", "ai.result.toolCalls"))
    return {"role": "assistant", "content": text, "tool_calls": calls} if text or calls else None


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
