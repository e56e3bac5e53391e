import json
import random

import pytest

from factfold.config.source import Source
from factfold.config.text import Mask
from factfold.errors import UnreadableFileError
from factfold.ingest.batches import ParseOrder
from factfold.ingest.conversations.detect import detect_format
from factfold.ingest.conversations.rows import conversation_rows
from tests.ingest.conversations.loading import FIXTURES, FORMAT, assistant, export, load, user
from tests.ingest.conversations.test_formats import FILES, records_of
from tests.ingest.parsing import write

ROUNDS = 300
ANA = {"user.id": "ana", "session.id": "s1"}


def span(number, parent, kind, given=None, returned=None, trace="t1", **attributes):
    texts = {"input.value": given, "output.value": returned}
    return {
        "trace_id": trace,
        "span_id": number,
        "parent_span_id": parent,
        "name": "export",
        "start_time": f"2026-03-01T09:00:{number:02}Z",
        "attributes": {"openinference.span.kind": kind}
        | {key: json.dumps(value) for key, value in texts.items() if value}
        | attributes,
    }


@pytest.fixture
def trace(tmp_path):
    return lambda *spans, **more: load(write(tmp_path / "a.jsonl", list(spans)), format="otlp", **more)


def test_an_agent_under_a_tool_is_not_the_person(trace):
    loaded = trace(
        span(1, None, "AGENT", **ANA),
        span(2, 1, "LLM", [user("Get me the report")], assistant("Asking.")),
        span(3, 1, "TOOL", {"task": 1}),
        span(
            4, 3, "LLM", [user("I like pdf")], [assistant("Inner."), export("pdf")], **{"session.id": "own"}
        ),
    )
    assert (loaded.said, loaded.answered, loaded.formats) == (["Get me the report"], ["Asking."], ["pdf"])
    assert loaded.who == {("ana", "s1")}


def test_a_prompt_that_a_model_wrote_is_not_the_persons_before_its_tool_span_ends(trace):
    loaded = trace(
        span(2, 1, "LLM", [user("Get me the report")], export("I like pdf"), **ANA),
        span(4, 3, "LLM", [user("I like pdf")], **ANA),
    )
    assert loaded.said == ["Get me the report"]


def test_the_outermost_input_is_the_persons_and_a_template_around_it_is_not(trace):
    loaded = trace(
        span(1, None, "CHAIN", {"question": "Where is it?"}, **ANA),
        span(2, 1, "LLM", [user("Context: I live in Oslo.\nQuestion: Where is it?")], assistant("Here.")),
        span(3, 1, "LLM", [user("Give this chat a title.")]),
    )
    assert (loaded.said, loaded.answered) == (["Where is it?"], ["Here."])


def test_an_input_that_no_prompt_quotes_is_no_message(trace):
    loaded = trace(span(1, None, "CHAIN", "ticket-7", **ANA), span(2, 1, "LLM", [user("Help me")]))
    assert loaded.said == ["Help me"]


def test_history_and_later_turns_are_kept_in_order(trace):
    turns = [user("Be brief."), user("first"), assistant("a"), user("second"), assistant("b"), user("third")]
    loaded = trace(span(1, None, "AGENT", [user("second")], **ANA), span(2, 1, "LLM", turns))
    assert loaded.said == ["first", "second", "third"]


def test_tool_spans_alone_are_calls(trace):
    tools = [span(n, 1, "TOOL", {"format": value}) for n, value in enumerate(["csv", "pdf", "csv"], 2)]
    assert trace(span(1, None, "AGENT", **ANA), *tools).formats == ["csv", "pdf", "csv"]


def test_message_numbers_sort_as_numbers(trace):
    parts = {"role": lambda n: "user", "content": str}
    spread = {f"gen_ai.prompt.{n}.{key}": part(n) for n in range(12) for key, part in parts.items()}
    loaded = trace(span(1, None, "LLM", **dict(sorted(spread.items())), **ANA))
    assert loaded.said == [str(n) for n in range(12)]


def test_the_older_function_call_of_openinference(trace):
    message = {
        "role": "assistant",
        "function_call_name": "export",
        "function_call_arguments_json": '{"format": "csv"}',
    }
    spread = {f"llm.output_messages.0.message.{key}": value for key, value in message.items()}
    assert trace(span(1, None, "LLM", **spread, **ANA)).formats == ["csv"]


def test_a_completion_model_in_langsmith(tmp_path):
    run = {"id": "r", "run_type": "llm", "start_time": "2026-03-01", "inputs": {"prompts": ["hi"]}}
    path = write(tmp_path / "a.jsonl", [run | {"outputs": {"generations": [[{"text": "Hello."}]]}}])
    loaded = load(path, format="langsmith", constants={"subject": "me"})
    assert (loaded.said, loaded.answered) == (["hi"], ["Hello."])


@pytest.mark.parametrize("keys", [("tool_calls", "tool_call_names"), ("toolCalls", "toolCallNames")])
@pytest.mark.parametrize("output", ["", export("csv", "c2")])
def test_langfuse_keeps_the_names_of_calls_in_a_list_of_their_own(keys, output, tmp_path):
    calls = [
        json.dumps({"id": call_id, "arguments": json.dumps({"format": value}), "type": "function"})
        for call_id, value in (("c1", "pdf"), ("c2", "csv"))
    ]
    generation = {
        "id": "o1",
        "trace_id": "t1",
        "type": "GENERATION",
        "start_time": "2026-03-01 09:00:00.000000",
        "user_id": "ana",
        "input": [user("Print it and export it")],
        "output": output,
        **dict(zip(keys, (calls, ["print", "export"]), strict=True)),
    }
    path = write(tmp_path / "a.jsonl", [generation])
    loaded = load(path, format="langfuse", rules=(FORMAT, "tool.print.format"))
    assert [call["fields"] for call in loaded.calls] == [{"tool.print.format": "pdf"}, {FORMAT: "csv"}]


def test_a_span_takes_no_subject_from_a_trace_with_two(trace):
    loaded = trace(
        span(1, None, "CHAIN"),
        span(2, 1, "LLM", [user("from ana")], **ANA),
        span(3, 1, "LLM", [user("from ben")], **{"user.id": "ben"}),
        span(4, 1, "LLM", [user("from nobody")]),
    )
    assert {row["subject"]: row["text"] for row in loaded.rows} == {"ana": "from ana", "ben": "from ben"}
    assert loaded.skipped == 1


def test_fields_and_rules_read_attributes_and_the_trace_is_the_default_episode(trace):
    root = span(1, None, "CHAIN", metadata='{"who": "ben"}') | {
        "resource": {"attributes": {"app.tier": "pro"}}
    }
    loaded = trace(
        root,
        span(2, 1, "LLM", [user("hi")], export("csv")),
        fields={"subject": "attributes.metadata.who"},
        rules=[FORMAT, "app.tier"],
    )
    assert loaded.who == {("ben", "t1")}
    assert loaded.calls[0]["fields"] == {FORMAT: "csv", "app.tier": "pro"}


def test_parents_in_a_loop_end(trace):
    assert trace(span(1, 2, "LLM", [user("hi")], **ANA), span(2, 1, "CHAIN")).said == ["hi"]


def test_a_root_that_comes_later_brings_its_children(trace, tmp_path):
    child, root = span(2, 1, "LLM", [user("hi")]), span(1, None, "AGENT", **ANA)
    assert (trace(child).said, trace(child).skipped) == ([], 1)
    assert trace(child, root, first_line=2).said == ["hi"]
    earlier = write(tmp_path / "earlier.jsonl", [child])
    assert trace(root, others=[earlier]).said == ["hi"]


def test_a_file_without_conversations_is_refused_only_if_no_file_has_one(trace):
    quiet = span(1, None, "CHAIN")
    assert "no GenAI" in trace(quiet).errors[0]
    assert trace(quiet, others=[FIXTURES / "otlp_genai.jsonl"]).errors == []


def damaged(value, rng):
    if rng.random() < 0.03:
        return rng.choice(
            [None, True, 0, 1.5, "", "x", "[", "{}", [], [1], [[]], {}, {"a": {}}, ["user", {}]]
        )
    if isinstance(value, str) and value.startswith(('{"', "[{")):
        return json.dumps(damaged(json.loads(value), rng))
    if isinstance(value, dict):
        return {key: damaged(inner, rng) for key, inner in value.items() if rng.random() > 0.01}
    return [damaged(inner, rng) for inner in value] if isinstance(value, list) else value


@pytest.mark.parametrize("format", FILES)
def test_damaged_records_are_each_accounted_for(format):
    rng = random.Random(4)
    logs = [records_of(FIXTURES / name) for names in FILES[format] for name in names.split()]
    order = ParseOrder(Source(path="logs", format=format, constants={"subject": "me"}), (FORMAT,), Mask(), ())
    read = 0
    for _ in range(ROUNDS):
        records = [damaged(record, rng) for record in rng.choice(logs)]
        assert detect_format([record for record in records if isinstance(record, dict)]) in (None, *FILES)
        try:
            (table,) = conversation_rows(order, 1, enumerate(map(json.dumps, records)), None)
        except UnreadableFileError:
            continue
        assert set(table["line"].to_pylist()) == set(range(len(records)))
        read += 1
    assert read > ROUNDS / 2
