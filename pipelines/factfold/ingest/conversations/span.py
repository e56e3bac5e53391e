"""One step of a trace, in the terms that OTLP, Langfuse and LangSmith have in common."""

import ast
import json
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from factfold.ingest.conversations.added_text import read_text
from factfold.ingest.conversations.mapping import Usual
from factfold.ingest.conversations.memory import memory_in
from factfold.ingest.conversations.messages import read_messages
from factfold.ingest.conversations.results import outcome_of
from factfold.ingest.conversations.transcript import Item, Outcome, has_speech
from factfold.ingest.conversations.values import as_list, as_object, decoded, decoded_messages, first_of

# An `app` span is the application's own code. An `aside` fetches or formats, and speaks for nobody.
SpanKind = Literal["model", "tool", "app", "aside"]

_QUESTION_KEYS = ("input", "question", "query", "message", "user_input", "user_message", "prompt", "text")
_ANSWER_KEYS = ("output", "answer", "response", "result", "text")
_LONGEST_REPR = 10_000


@dataclass(slots=True)
class Span:
    span_id: str
    parent_id: str | None
    kind: SpanKind
    start: str | None
    end: str | None
    # What mapped fields and rules read.
    record: dict[str, Any]
    name: str | None = None
    # It calls a model or runs an agent, so its trace should show a message.
    is_conversing: bool = False
    inputs: list[Item] = field(default_factory=list)
    outputs: list[Item] = field(default_factory=list)
    # An `app` span's bare text. Only the rest of the trace can tell whether it is a conversation.
    question: list[Item] = field(default_factory=list)
    answer: list[Item] = field(default_factory=list)

    @property
    def has_content(self) -> bool:
        """A tool's name is recorded even where content is not."""
        has_outputs = any(item.kind != "call" or item.arguments is not None for item in self.outputs)
        return bool(self.inputs or has_outputs or self.question)

    def read(self, given: Any, returned: Any) -> None:
        """Takes the span's input and output. A tool's arguments go to `read_call`."""
        if self.kind in ("tool", "aside"):
            self.inputs += memory_in(returned)
            return
        given, returned = decoded_messages(given), decoded_messages(returned)
        is_model = self.kind == "model"
        inputs = read_messages(given, "user" if is_model else None)
        outputs = read_messages(returned, "assistant" if is_model else None)
        if not has_speech(inputs):
            (inputs if is_model else self.question).extend(_bare(given, _QUESTION_KEYS, "user"))
        if not has_speech(outputs):
            (outputs if is_model else self.answer).extend(_bare(returned, _ANSWER_KEYS, "assistant"))
        self.inputs += inputs
        self.outputs += outputs

    def read_call(self, name: Any, arguments: Any, call_id: str | None, outcome: Outcome | None) -> None:
        if isinstance(name, str):
            arguments = _from_repr(decoded(arguments))
            if as_object(arguments).keys() == {"args", "kwargs"}:
                # A tracing decorator logs the function's whole call.
                arguments = arguments["kwargs"]
            self.outputs.append(Item("call", name, arguments, call_id or self.span_id, outcome=outcome))

    def outcome(self, returned: Any, *, is_failed: bool, error: Any) -> Outcome | None:
        """Tells how a tool's span ended. One that has neither an end nor a result is still running."""
        if is_failed:
            return outcome_of(error or decoded(returned), True)
        if returned is None and not self.end:
            return None
        returned = decoded(returned)
        # LangChain catches a tool's exception, and returns it in a marked message.
        message = as_object(as_object(returned).get("output")) or as_object(returned)
        message = as_object(message.get("kwargs")) or message
        if "tool_call_id" in message:
            return outcome_of(message.get("content"), message.get("status") == "error")
        return outcome_of(returned, False)


class TraceFormat(NamedTuple):
    """An adapter. `split` gives each raw span of a record with its trace's id, and is cheap."""

    usual: Usual
    split: Callable[[Any], Iterable[tuple[str, dict[str, Any]]]]
    read_span: Callable[[dict[str, Any]], Span]
    # The messages for a file with no spans, and for one whose spans hold no conversation.
    if_foreign: str
    if_silent: str
    # A record that an export puts beside its spans, and that is no evidence.
    is_beside: Callable[[dict[str, Any]], bool] = lambda _: False


def _bare(value: Any, keys: tuple[str, ...], role: str) -> list[Item]:
    if isinstance(value, dict):
        # A decorated function's call. One word alone is more likely an id than a question.
        sentences = [text for text in as_list(value.get("args")) if isinstance(text, str) and " " in text]
        named = first_of(value, *keys) or first_of(as_object(value.get("kwargs")), *keys)
        value = named or (sentences[0] if len(sentences) == 1 else None)
    return read_text(value, role) if isinstance(value, str) else []


def _from_repr(arguments: Any) -> Any:
    """LangChain logs a tool's arguments as the repr of a dict."""
    if not (isinstance(arguments, str) and arguments.startswith("{'") and len(arguments) <= _LONGEST_REPR):
        return arguments
    try:
        with warnings.catch_warnings(action="ignore"):
            return decoded(json.dumps(ast.literal_eval(arguments)))
    except (ValueError, TypeError, SyntaxError, MemoryError):
        return arguments
