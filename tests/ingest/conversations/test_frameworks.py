"""What each framework writes. The adapters alone are under test, so that a case costs no query."""

import json
from collections import Counter

import pytest

from factfold.config.source import Source
from factfold.config.text import Mask
from factfold.ingest.batches import ParseOrder
from factfold.ingest.conversations.detect import detect_format
from factfold.ingest.conversations.memory import given_values
from factfold.ingest.conversations.rows import read_transcripts
from factfold.ingest.conversations.transcript import Transcript
from factfold.ingest.conversations.values import decoded
from tests.ingest.conversations.loading import assistant, export, user
from tests.ingest.conversations.test_traces import ANA, span
from tests.project import CHATS

SAID, CSV = "I live in Lisbon.", {"format": "csv"}
BLOCK = "<factfold-memory>\n- format: csv\n</factfold-memory>"


def read(*records, counts=None):
    """The distinct items of each kind, under the format that `init` would choose."""
    order = ParseOrder(Source(path="logs", format=detect_format(records)), (), Mask(), ())
    mapping, results = read_transcripts(order, 0, enumerate(map(json.dumps, records)), None, counts)
    found = {}
    for result in results:
        if isinstance(result, Transcript):
            assert mapping.subject.read(result.record) == "ana"
            for item in (item for item in result.items if item.kind != "result"):
                value = (item.text, decoded(item.arguments)) if item.kind == "call" else item.text.strip()
                found[item.kind] = [*(v for v in found.get(item.kind, []) if v != value), value]
        elif result.problem:
            found["problem"] = result.problem
    return found


def tags(attributes):
    return [{"key": key, "type": "string", "value": value} for key, value in attributes.items()]


def bedrock(body, answer):
    return {
        "schemaType": "ModelInvocationLog",
        "requestMetadata": {"user_id": "ana"},
        "input": {"inputBodyJson": body},
        "output": {"outputBodyJson": answer},
    }


def attributed(attributes, *events):
    return span(1, None, "LLM") | {
        "attributes": attributes | {"user.id": "ana"},
        "events": [{"name": name, "attributes": body} for name, body in events],
    }


MODEL = span(1, None, "LLM", [{"role": "system", "content": BLOCK}, user(SAID)], export("csv"), **ANA)
GEMINI_CALL = {"candidates": [{"content": {"parts": [{"functionCall": {"name": "export", "args": CSV}}]}}]}
TOOL_USE = {"toolUse": {"toolUseId": "t", "name": "export", "input": CSV}}
VERCEL_CALL = {"toolCallId": "c", "toolName": "export", "args": json.dumps(CSV)}
SHAPES = {
    "gemini, plain text": {
        "user_id": "ana",
        "request": {"contents": SAID, "config": {"system_instruction": BLOCK}},
        "response": GEMINI_CALL,
    },
    "gemini, no role": {
        "user_id": "ana",
        "system_instruction": {"parts": [{"text": BLOCK}]},
        "contents": [{"parts": [{"text": SAID}]}],
        "response": GEMINI_CALL,
    },
    "gemini, one part": {
        "user_id": "ana",
        "request_body": {"systemInstruction": BLOCK, "contents": {"parts": {"text": SAID}}},
        "response_body": GEMINI_CALL,
    },
    "responses, plain text": {
        "user_id": "ana",
        "request": {"instructions": BLOCK, "input": SAID},
        "response": {"output": [{"type": "function_call", "name": "export", "arguments": json.dumps(CSV)}]},
    },
    "strands, parts as text": attributed(
        {"gen_ai.operation.name": "chat"},
        ("gen_ai.user.message", {"content": json.dumps([{"text": SAID}])}),
        ("gen_ai.user.message", {"content": json.dumps([{"toolResult": {"content": [{"text": BLOCK}]}}])}),
        ("gen_ai.choice", {"message": json.dumps([TOOL_USE])}),
    ),
    "logfire": attributed(
        {
            "gen_ai.operation.name": "chat",
            "events": [
                {"event.name": "gen_ai.system.message", "content": BLOCK},
                {"event.name": "gen_ai.user.message", "content": SAID},
                {"event.name": "gen_ai.choice", "message": export("csv")},
            ],
        }
    ),
    "mlflow": attributed(
        {
            "mlflow.spanType": '"CHAT_MODEL"',
            "mlflow.spanInputs": json.dumps({"system": BLOCK, "messages": [user(SAID)]}),
            "mlflow.spanOutputs": json.dumps({"choices": [{"message": export("csv")}]}),
        }
    ),
    "adk, a runner's message": attributed(
        {
            "input.value": {"state": BLOCK, "new_message": {"role": "user", "parts": [{"text": SAID}]}},
            "output.value": GEMINI_CALL,
        }
    ),
    "vercel, older UI messages": {
        "userId": "ana",
        "system": BLOCK,
        "messages": [user(SAID), assistant("") | {"toolInvocations": [VERCEL_CALL]}],
    },
    "bedrock, guarded": bedrock(
        {"system": [{"text": BLOCK}], "messages": [user([{"guardContent": {"text": {"text": SAID}}}])]},
        {"output": {"message": assistant([TOOL_USE])}},
    ),
    "bedrock, streamed": bedrock(
        {"system": BLOCK, "messages": [user(SAID)]},
        [
            {"type": "message_start"},
            {"index": 0, "content_block": {"type": "tool_use", "id": "t", "name": "export", "input": {}}},
            *({"index": 0, "delta": {"partial_json": piece}} for piece in ('{"format"', ': "csv"}')),
        ],
    ),
    "vercel, UI messages": {
        "userId": "ana",
        "context": BLOCK,
        "messages": [
            {"role": "user", "parts": [{"type": "text", "text": SAID}]},
            {"role": "assistant", "parts": [{"type": "tool-export", "toolCallId": "c", "input": CSV}]},
        ],
    },
    "vercel, outer span alone": MODEL
    | {
        "attributes": {
            "ai.operationId": "ai.streamText",
            "ai.prompt": json.dumps({"system": BLOCK, "prompt": [user(SAID)]}),
            "ai.response.toolCalls": json.dumps([VERCEL_CALL]),
            "ai.telemetry.metadata.userId": "ana",
        }
    },
    "jaeger": {
        "data": [
            {
                "processes": {"p1": {"serviceName": "app", "tags": tags({"user.id": "ana"})}},
                "spans": [
                    {"traceID": "a", "spanID": "1", "startTime": 1, "processID": "p1"},
                    {
                        "traceID": "a",
                        "spanID": "2",
                        "references": [{"refType": "CHILD_OF", "spanID": "1"}],
                        "tags": tags(MODEL["attributes"] | {"user.id": None}),
                    },
                ],
            }
        ]
    },
    "zipkin": {"traceId": "a", "id": "1", "localEndpoint": {}, "tags": MODEL["attributes"]},
    "spans in a wrapper": {"spans": [MODEL]},
}


@pytest.mark.parametrize("name", SHAPES)
def test_each_gives_the_message_the_call_and_the_memory(name):
    assert read(SHAPES[name]) == {"user": [SAID], "call": [("export", CSV)], "memory": ["- format: csv"]}


def test_what_an_envelope_says_once_holds_for_its_spans():
    envelope = {"org": "north", "resourceSpans": [{"scopeSpans": [{"spans": [MODEL]}]}]}
    order = ParseOrder(Source(path="logs", format="otlp", fields={"tenant": "org"}), (), Mask(), ())
    mapping, results = read_transcripts(order, 0, [(1, json.dumps(envelope))], None)
    assert mapping.tenant.read(next(results).record) == "north"


@pytest.mark.parametrize(
    ("name", "topic"),
    [
        ("brand for tea of India", ("brand", "tea of India")),
        ("likes of daughter", ("likes", "daughter")),
        ("cups of tea", ("cups of tea", None)),
        ("cups of tea for weekends", ("cups of tea", "weekends")),
    ],
)
def test_a_line_of_memory_is_cut_after_its_predicate(name, topic):
    assert [*given_values(f"- {name}: x\n", {"brand", "cups of tea"})] == [(*topic, "x")]


def test_a_placeholder_gives_way_to_the_next_usual_field():
    assert read({"user_id": "undefined", "user": "ana", "messages": [user(SAID)]}) == {"user": [SAID]}


def test_a_bedrock_request_that_is_stored_elsewhere_is_rejected():
    assert "100 KB" in read(bedrock(None, None) | {"input": {"inputBodyS3Path": "s3://a/b"}})["problem"]


def test_an_edited_message_of_claude_ai_counts_as_it_is_shown():
    turns = [
        ("1", None, "human", "Hi"),
        ("2", "1", "assistant", "Hello"),
        ("3", "2", "human", "I live in Oslo."),
    ]
    keys = ("uuid", "parent_message_uuid", "sender", "text")
    messages = [dict(zip(keys, turn, strict=True)) for turn in [*turns, ("4", "2", "human", SAID)]]
    assert read({"account": {"uuid": "ana"}, "chat_messages": messages})["user"] == ["Hi", SAID]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("<bash-stdout>I live in Oslo.</bash-stdout><bash-stderr></bash-stderr>", None),
        (f"<local-command-stdout>I live in Oslo.</local-command-stdout>\n{SAID}", [SAID]),
        (f"<command-name>/note</command-name><command-args>{SAID}</command-args>", [SAID]),
        ("[Request interrupted by user for tool use]", None),
        ([{"text": "For context:"}, {"text": "[planner] said: I live in Oslo."}], None),
        (f"For context:\n{SAID}", [f"For context:\n{SAID}"]),
        ("<PAST_CONVERSATIONS>\nuser: I live in Oslo.\n</PAST_CONVERSATIONS>", None),
    ],
)
def test_what_a_framework_adds_is_not_the_users(content, said):
    assert read({"user": "ana", "messages": [user(content), assistant("Done.")]}).get("user") == said


def test_beneath_an_http_span_the_first_agent_hears_the_person_and_the_next_does_not():
    found = read(
        span(1, None, "UNKNOWN", **ANA),
        span(2, 1, "CHAIN", "ticket-7") | {"name": "load"},
        span(3, 1, "AGENT", SAID, "I have noted it."),
        span(4, 1, "AGENT", "Check this: I like pdf.") | {"name": "review"},
        span(5, 1, "AGENT", "Shorten: I have noted it."),
        span(6, 1, "AGENT", "And I like tea."),
    )
    assert found["user"] == [SAID, "And I like tea."]


def test_spans_of_traces_that_show_no_message_are_counted():
    counts = Counter()
    quiet = [span(2, None, "LLM", trace="t2", **ANA), span(3, 2, "RETRIEVER", trace="t2")]
    read(MODEL, span(4, 1, "LLM"), *quiet, counts=counts)
    assert counts == {"spans": 3, "silent_spans": 1}


@pytest.mark.slow
def test_a_file_that_grows_gives_what_it_would_give_at_once(project):
    project.configure(sources={"app": {"path": "logs", "format": "otlp", "extract": CHATS["extract"]}})
    inner = span(3, 2, "LLM", [user("I live in Oslo.")], **ANA)
    project.write("logs/a.jsonl", [inner, span(9, None, "LLM", trace="quiet", **ANA)])
    printed = project.command("run", "--as-of", "2026-03-31", "--format", "json")
    assert json.loads(printed.out)["silent_spans"] == 1
    assert "1 of 2 model and agent spans" in printed.err
    assert project.facts() == [("ana", "Oslo")]

    rest = [span(2, 1, "TOOL", {"task": 1}), span(1, None, "AGENT", [user("I work at Acme.")], **ANA)]
    project.write("logs/a.jsonl", rest, mode="a")
    project.run(as_of="2026-03-31")

    assert project.facts() == [("ana", "Acme")]
