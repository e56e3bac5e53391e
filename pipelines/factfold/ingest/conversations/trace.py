"""Decides, from the shape of one trace, which of its words are the person's."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from factfold.ingest.conversations.mapping import Mapping
from factfold.ingest.conversations.span import Span
from factfold.ingest.conversations.traced_calls import settle_calls
from factfold.ingest.conversations.transcript import Item, Line, Transcript
from factfold.ingest.conversations.values import as_object

_ID = re.compile(r"[\w./:-]+", re.ASCII)


@dataclass(slots=True)
class _Step:
    """A span, with what it has from the spans above it."""

    span: Span
    # It works for another agent: its `user` is that agent, and the person never sees its answer.
    is_delegated: bool
    parent: "_Step | None"
    # The outermost span that was given the person's message.
    entry: Span | None = None


def read_trace(
    trace_id: str, spans: list[Span], line: Line, mapping: Mapping
) -> Iterator[tuple[Span, Transcript]]:
    """What each span shows of the conversation. `spans` are in order of time."""
    results = settle_calls(spans)
    steps = list(_top_down(spans, mapping))
    _find_entries(steps)
    is_answered = any(
        item.kind == "assistant" for step in steps if not step.is_delegated for item in step.span.outputs
    )
    longest = max(len(span.inputs) + len(span.outputs) for span in spans)

    for step in sorted(steps, key=lambda step: step.span.start or ""):
        span, outputs = step.span, step.span.outputs
        if span.kind != "tool" and step.entry is span and not is_answered:
            outputs = outputs + span.answer
        if span.kind == "app" and not mapping.time.is_set:
            # What it returns was made by the steps inside it, so it cannot be older than they are.
            outputs = [item._replace(time=span.end or spans[-1].start) for item in outputs]
        # An output with the person's words in it is the whole conversation again.
        is_whole = any(item.kind == "user" for item in outputs)
        time = mapping.time.read(span.record) if mapping.time.is_set else span.start
        for items in (span.inputs, outputs) if is_whole else (span.inputs + outputs,):
            is_newest = step.entry is span and span.kind == "app" and _is_one_turn(span.inputs)
            kept = _own_words(items, step, keeps_time=mapping.time.is_set)
            first_place = longest if is_newest and items is not outputs else 0
            kept = results.pop(id(span), []) + kept
            yield span, Transcript(line, kept, span.record, time, trace_id, False, first_place, span.span_id)


def _top_down(spans: list[Span], mapping: Mapping) -> Iterator[_Step]:
    """Parents before their children. Fills in the fields that a span lacks, from above or from the trace."""
    known = {span.span_id for span in spans}
    children = defaultdict(list)
    for span in spans:
        children[span.parent_id if span.parent_id in known else None].append(span)
    agreed, handed_over = _agreed_values(spans), _handed_over(spans)
    pending: list[tuple[Span, _Step | None]] = []
    while pending or children:
        if not pending:
            # After the roots, only spans whose parents form a loop are left.
            pending = [
                (span, None) for span in children.pop(None if None in children else next(iter(children)))
            ]
        span, parent = pending.pop()
        above = parent.span.record if parent else agreed
        is_delegated = id(span) in handed_over or bool(
            parent and (parent.is_delegated or parent.span.kind == "tool")
        )
        span.record = above | span.record
        if is_delegated and mapping.episode.read(above):
            span.record |= {path: above.get(path) for path in mapping.episode.paths}
        step = _Step(span, is_delegated, parent)
        yield step
        pending += [(child, step) for child in children.pop(span.span_id, ())]


def _agreed_values(spans: list[Span]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for span in spans:
        for path, value in span.record.items():
            if values.setdefault(path, value) != value:
                values[path] = None
    return values


def _handed_over(spans: list[Span]) -> set[int]:
    """Spans whose first prompt is a sentence that a model wrote earlier as a tool's argument.

    It shows a delegation even where the tool's own span is absent, or not written yet.
    """
    heard: set[str] = set()
    written: set[str] = set()
    found = set()
    for span in spans:
        prompts = _user_texts(span.inputs)
        if prompts and prompts[0] in written:
            found.add(id(span))
        else:
            heard.update(prompts)
        for item in span.outputs if span.kind == "model" else ():
            texts = as_object(item.arguments).values()
            written |= {text.strip() for text in texts if isinstance(text, str) and " " in text} - heard
    return found


def _find_entries(steps: list[_Step]) -> None:
    prompts = {text for step in steps if not step.is_delegated for text in _user_texts(step.span.inputs)}
    unprompted = set() if prompts else _first_asked(steps)
    for step in steps:
        span = step.span
        step.entry = step.parent.entry if step.parent else None
        if step.entry or step.is_delegated:
            continue
        # Bare text is the person's message if a prompt quotes it, or if the trace shows no other.
        for question in _user_texts(span.question):
            if id(span) in unprompted or any(question in prompt for prompt in prompts):
                span.inputs = span.inputs + span.question
        if _user_texts(span.inputs):
            step.entry = span


def _first_asked(steps: list[_Step]) -> set[int]:
    """In a trace with no prompts, the spans whose bare text is the person's.

    They are the roots, the first span that has a sentence, and its later turns. Another step's text was
    written by the application, and so was a text that quotes an earlier answer.
    """
    found, first, answers = set(), None, set[str]()
    for step in sorted(steps, key=lambda step: step.span.start or ""):
        span = step.span
        for question in () if step.is_delegated else _user_texts(span.question):
            if span.parent_id is None:
                found.add(id(span))
            elif not _ID.fullmatch(question) and not any(answer in question for answer in answers):
                first = first or span
                if (span.name, span.parent_id) == (first.name, first.parent_id):
                    found.add(id(span))
        answers |= {
            item.text for item in span.outputs + span.answer if item.kind == "assistant" and " " in item.text
        }
    return found


def _own_words(items: list[Item], step: _Step, keeps_time: bool) -> list[Item]:
    """Drops the `user` messages that the application or an agent wrote around the person's."""
    if step.is_delegated:
        return [item for item in items if item.kind in ("call", "memory")]
    if step.entry is None:
        return items
    typed = set(_user_texts(step.entry.inputs))
    memory = [item for item in items if item.kind == "memory"]
    items = [item for item in items if item.kind != "memory"]
    newest = _user_texts(step.entry.inputs)[-1]
    at = max((i for i, item in enumerate(items) if item.kind == "user" and newest in item.text), default=None)

    def is_a_turn(index: int) -> bool:
        """Earlier turns were answered, and later ones answer the assistant."""
        if at is None or index == at:
            return False
        if index < at:
            return items[index + 1].kind in ("assistant", "call")
        return items[index - 1].kind == "assistant"

    # History must not seem newer than the message that came after it.
    earlier = at if at and not keeps_time and _is_one_turn(step.entry.inputs) else 0
    return memory + [
        item._replace(time=step.entry.start) if index < earlier else item
        for index, item in enumerate(items)
        if item.kind != "user" or item.text in typed or is_a_turn(index)
    ]


def _is_one_turn(items: list[Item]) -> bool:
    return all(item.kind in ("user", "memory") for item in items)


def _user_texts(items: list[Item]) -> list[str]:
    return [item.text for item in items if item.kind == "user"]
