"""How a tool call ended, in each format, and wherever its result is logged."""

import json
import random

import pytest

from factfold.config.text import Mask
from factfold.ingest.conversations.call_fields import error_line
from tests.ingest.conversations.adapter import outcomes, rows_of
from tests.project import at
from tests.residue import places_of

REFUSAL = "The user doesn't want to proceed with this tool use. The tool use was rejected."
FULL = "error: full"


def call(name="book", call_id="c1", **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"role": "assistant", "content": None, "tool_calls": [{"id": call_id, "function": function}]}


def result(content, call_id="c1", **marks):
    return {"role": "tool", "tool_call_id": call_id, "content": content, **marks}


def parts(role, *content):
    return {"role": role, "content": list(content)}


def anthropic(content, **marks):
    return [
        parts("assistant", {"type": "tool_use", "id": "c1", "name": "book", "input": {}}),
        parts("user", {"type": "tool_result", "tool_use_id": "c1", "content": content, **marks}),
    ]


def vercel(**output):
    named = {"toolCallId": "c1", "toolName": "book"}
    return [
        parts("assistant", {"type": "tool-call", "input": {}, **named}),
        parts("tool", {"type": "tool-result", "output": output, **named}),
    ]


def vercel_ui(**state):
    return [{"role": "assistant", "parts": [{"type": "tool-book", "toolCallId": "c1", "input": {}, **state}]}]


def gemini(**response):
    return [
        {"role": "model", "parts": [{"functionCall": {"name": "book", "args": {}}}]},
        {"role": "user", "parts": [{"functionResponse": {"name": "book", "response": response}}]},
    ]


MCP = {"name": "book", "arguments": "{}"}
TALKS = {
    "no result": ([call()], [""]),
    "openai": ([call(), result("Error: full\nTry later")], [FULL]),
    "an error further on": ([call(), result("No Error: full")], ["ok"]),
    "repeated ids": ([call(), call(n=1), result("Error: full"), result("[]")], [FULL, "ok"]),
    "a call left open": ([call(), {"role": "user", "content": "Stop"}, call(n=1), result("[]")], ["", "ok"]),
    "out of order": ([call(), call("pay", "c2"), result("Error: full", "c2"), result("")], ["ok", FULL]),
    "another call's result": ([call(), result("Error: full", "c0")], [""]),
    "function_call": (
        [
            {"role": "assistant", "function_call": {"name": "book", "arguments": ""}},
            {"role": "function", "name": "book", "content": "Error: full"},
        ],
        [FULL],
    ),
    "responses": (
        [
            {"type": "function_call", "id": "fc_1", "call_id": "c1", **MCP},
            {"type": "function_call_output", "call_id": "c1", "output": "Error: full"},
        ],
        [FULL],
    ),
    "mcp refused": (
        [
            {"type": "mcp_approval_request", "id": "a1", **MCP},
            {"type": "mcp_approval_response", "approval_request_id": "a1", "approve": False},
        ],
        ["declined"],
    ),
    "mcp approved": (
        [
            {"type": "mcp_approval_request", "id": "a1", **MCP},
            {"type": "mcp_approval_response", "approval_request_id": "a1", "approve": True},
            {"type": "mcp_call", "id": "m1", "approval_request_id": "a1", "error": "full", **MCP},
        ],
        [FULL],
    ),
    "anthropic": (anthropic([{"type": "text", "text": "full"}], is_error=True), [FULL]),
    "anthropic, not marked": (anthropic("Error codes are listed below"), ["ok"]),
    "claude code": (anthropic("<tool_use_error>full</tool_use_error>", is_error=True), [FULL]),
    "claude code, refused": (anthropic(REFUSAL, is_error=True), ["declined"]),
    "langchain": (
        [call(), {"type": "tool", "tool_call_id": "c1", "content": "full", "status": "error"}],
        [FULL],
    ),
    "gemini": (gemini(error="full") + gemini(output="done"), [FULL, "ok"]),
    "gemini, no arguments": (
        [parts("model", {"functionCall": {"name": "book"}}), gemini(error="full")[1]],
        [FULL],
    ),
    "mcp as text": ([call(), result(json.dumps({"content": [{"text": "full"}], "isError": True}))], [FULL]),
    "a subagent, refused": (
        anthropic("Permission for this tool use was denied.", is_error=True),
        ["declined"],
    ),
    "bedrock": (
        [
            parts("assistant", {"toolUse": {"toolUseId": "c1", "name": "book", "input": {}}}),
            parts(
                "user", {"toolResult": {"toolUseId": "c1", "status": "error", "content": [{"text": "full"}]}}
            ),
        ],
        [FULL],
    ),
    "vercel": (vercel(type="error-text", value="full") + vercel(type="execution-denied"), [FULL, "declined"]),
    "vercel's ui": (
        vercel_ui(state="output-error", errorText="full")
        + vercel_ui(state="output-denied")
        + vercel_ui(state="output-available", output=1)
        + vercel_ui(state="input-available"),
        [FULL, "declined", "ok", ""],
    ),
    "openclaw": (
        [
            parts("assistant", {"type": "toolCall", "id": "c1", "name": "book", "arguments": {}}),
            parts("toolResult", {"type": "text", "text": "full"}) | {"toolCallId": "c1", "isError": True},
        ],
        [FULL],
    ),
    "letta": (
        [
            {"message_type": "approval_request_message", "tool_call": {"tool_call_id": "c1", **MCP}},
            {
                "message_type": "approval_response_message",
                "approvals": [{"tool_call_id": "c1", "approve": False}],
            },
            {"message_type": "tool_call_message", "tool_call": {"tool_call_id": "c2", **MCP}},
            {
                "message_type": "tool_return_message",
                "tool_call_id": "c2",
                "tool_return": "full",
                "status": "error",
            },
        ],
        ["declined", FULL],
    ),
}


@pytest.mark.parametrize("name", TALKS)
def test_a_call_has_the_outcome_of_its_result(name):
    messages, expected = TALKS[name]
    assert outcomes(rows_of({"messages": messages})) == expected


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("Exit code: 2\nWall time: 0 seconds\nOutput:\nfull", FULL),
        ("Exit code: 0\nWall time: 0 seconds\nOutput:\nError: in a log", "ok"),
        (json.dumps({"output": "full", "metadata": {"exit_code": 1}}), FULL),
        ("exec command rejected by user", "declined"),
        ("aborted by user after 2.1s", "declined"),
    ],
)
def test_codex_marks_a_failure_by_the_exit_code(output, expected):
    item = {"type": "function_call_output", "call_id": "c1", "output": output}
    assert outcomes(rows_of({"type": "response_item", "payload": item}), "result") == [expected]


@pytest.mark.parametrize(
    ("error", "line"),
    [
        ("Error: total is $1,305.50, but paid 255.\nTrace", "total is $#, but paid #."),
        ("Error:\n flight HAT030 not available on 2024-05-13", "flight # not available on #"),
        ("ValueError: no user mia_li_3668", "ValueError: no user #"),
        ("x" * 300, "x" * 200),
    ],
)
def test_an_error_loses_its_particulars(error, line):
    assert error_line(error, Mask()) == line


def test_an_error_is_masked():
    assert "hunter" not in error_line("Error: login failed with password=huntertwo", Mask())


def test_only_the_names_of_given_arguments_are_listed():
    (row,) = rows_of(call(seat="2A", cabin="first", meal=None), paths=("call.arguments",))
    assert row["fields"] == {"call.arguments": ["cabin", "seat"]}


def span(number, attributes, **more):
    times = {"start_time": f"2026-03-01T09:00:0{number}Z", "end_time": f"2026-03-01T09:00:0{number}.5Z"}
    return {"trace_id": "t1", "span_id": f"s{number}", "attributes": attributes, **times, **more}


def test_each_run_of_a_tool_gives_its_status_to_the_request_for_it():
    def asking(number):
        request = json.dumps([call(call_id=f"c{number}")])
        return span(number, {"gen_ai.operation.name": "chat", "gen_ai.output.messages": request})

    tool = {"gen_ai.tool.name": "book", "gen_ai.tool.call.arguments": "{}"}
    failed = span(2, tool, status={"code": 2, "message": "full"})
    unasked = span(5, {"gen_ai.tool.name": "pay", "error.type": "Timeout"})

    rows = rows_of(asking(1), failed, asking(3), span(4, tool), unasked, format="otlp")

    assert outcomes(rows) == [FULL, "ok", "error: Timeout"]


def test_langfuse_and_langsmith_mark_a_failed_run():
    run = {"id": "1", "name": "book", "start_time": at(1)}
    observation = run | {"type": "TOOL", "input": {}, "level": "ERROR", "status_message": "full"}
    runs = [
        run | {"run_type": "tool", "inputs": {}, "id": str(number), **ending}
        for number, ending in enumerate([{"error": "full\nTraceback"}, {"outputs": {"output": "Error"}}, {}])
    ]

    assert outcomes(rows_of(observation, format="langfuse")) == [FULL]
    assert outcomes(rows_of(*runs, format="langsmith")) == [FULL, "ok", ""]


@pytest.mark.slow
def test_a_result_finds_its_call_in_any_record_file_or_run_and_is_forgotten_with_it(project):
    def logged(user, day, message, session="s"):
        return {"user": user, "session": session, "time": at(day), **message}

    failure = result("Error: zeppelin is full\nSecond line")
    answers = [{"error": "zeppelin is full"}, {"error": "a timeout"}]
    first = [
        *(logged(user, 1, call("search", "c0")) for user in ("grown", "rotated", "same_ids")),
        *(logged(user, 2, call()) for user in ("grown", "rotated")),
        logged("same_ids", 2, call("search")),
        logged("same_ids", 3, result("[]")),
        logged("same_ids", 4, call()),
        logged("same_ids", 5, failure),
        logged("early", 3, failure),
        logged("no_session", 2, call(), None),
        logged("history", 2, {"messages": [call()]}),
        logged("only_news", 2, {"messages": [call()]}),
        logged("only_news", 3, {"messages": [failure, call("search")]}),
        logged("other_session", 2, call()),
        logged(
            "no_ids", 2, parts("model", *({"functionCall": {"name": name}} for name in ("book", "search")))
        ),
        logged("no_ids", 3, parts("user", *({"functionResponse": {"response": each}} for each in answers))),
    ]
    random.Random(1).shuffle(first)
    anything = {"values": "many", "min_episodes": 1, "min_support": 0.01, "per": "call.tool"}
    project.configure(
        sources={"chats": {"path": "logs/*", "format": "chat"}},
        predicates={
            "error": {"from": "call.error", **anything},
            "after": {"from": "call.previous", **anything},
        },
    )
    project.write("logs/a", first)
    project.run()
    project.write("logs/a", [logged("grown", 3, failure), logged("no_session", 3, failure, None)], "a")
    project.write(
        "logs/b",
        [
            logged("rotated", 3, failure),
            logged("early", 2, call()),
            logged("history", 3, {"messages": [call(), failure]}),
            logged("other_session", 3, failure, "t"),
        ],
    )
    project.run()

    facts = project.facts("subject", "predicate", "entity", "object")
    failed = ("early", "grown", "history", "no_ids", "no_session", "only_news", "rotated", "same_ids")
    assert sorted(facts) == sorted(
        [(user, "error", "book", "zeppelin is full") for user in failed]
        + [(user, "after", "book", "search") for user in ("grown", "rotated", "same_ids")]
        + [("no_ids", "error", "search", "a timeout"), ("no_ids", "after", "search", "book")]
        + [("same_ids", "after", "search", "search"), ("only_news", "after", "search", "book")]
    )
    assert places_of("Second line", project.store) == []
    # This result has no call, so it is in no fact.
    assert places_of("other_session", project.store)
    project.command("forget", "other_session", "--yes")
    assert places_of("other_session", project.store) == []
