"""Whose words are whose, in the logs of coding agents and assistants."""

import json

import pytest

from factfold.ingest.conversations.detect import detect_format
from tests.ingest.conversations.adapter import rows_of, texts
from tests.ingest.conversations.loading import assistant, user

SAID = "I live in Tartu."
NOTES = 'Sender (untrusted metadata):\n```json\n{"name": "Ana"}\n```\n\n'


@pytest.mark.parametrize(
    "message",
    [
        f"<timestamp>Monday</timestamp>\n<open_files>I live in Oslo.</open_files><user_query>\n{SAID}\n</user_query>",
        json.dumps({"type": "user_message", "message": SAID, "time": "2026-03-03"}),
        f"System: [2026-03-18 02:19:13 GMT+8] Exec completed\n\n{NOTES}[Sat 2026-02-14 18:49 GMT-3] {SAID}",
        f"[Telegram Ana (@ana) id:17 2026-02-14 18:49 UTC] {SAID}\n[message_id: 4]",
        f"# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\n{SAID}",
        "I live in T&#97;rtu&period;",
        [{"type": "input_audio", "transcript": SAID}],
    ],
)
def test_the_users_words_come_out_of_their_wrapper(message):
    assert texts(rows_of(user(message))) == [SAID]


@pytest.mark.parametrize(
    "message",
    [
        "Go through HEARTBEAT.md. If nothing is due, always reply HEARTBEAT_OK.",
        "Check the queue, and always answer NO_REPLY if it is empty.",
        "[cron:7f3a daily] Always summarise my inbox.",
        json.dumps({"type": "heartbeat", "reason": "I live in Oslo."}),
        "Here is a summary of the conversation to date:\n\nI live in Oslo.",
        "This session is being continued from a previous conversation that ran out of context. I live in Oslo.",
        "Another language model started to solve this problem and produced a summary. I live in Oslo.",
    ],
)
def test_a_schedulers_prompt_and_a_summary_are_not_the_users(message):
    assert texts(rows_of(user(message))) == []


@pytest.mark.parametrize(
    "message",
    [
        "Why do you keep saying HEARTBEAT_OK?",
        "Here is a summary of the conversation with my doctor: no nuts.",
        "What does <user_query>x</user_query> do?",
        "Should <b> be written &lt;b&gt;?",
        "See https://example.org/?a=1&copy=2",
        "[Mon 2026-03-02 09:00] Bo: I live in Oslo.\n[Mon 2026-03-02 09:01] Cy: Nice",
    ],
)
def test_words_that_only_look_like_those_stay(message):
    assert texts(rows_of(user(message))) == [message]


@pytest.mark.parametrize(
    ("answer", "visible"),
    [
        (assistant("<think>She may be ill.</think>\nHello."), ["Hello."]),
        (assistant("She may be ill.\n</think>\nHello."), ["Hello."]),
        (assistant("<think>She may be ill, and the limit cut"), []),
        (assistant("Models open a <think> tag first."), ["Models open a <think> tag first."]),
        ({"role": "assistant", "content": None, "audio": {"id": "a", "transcript": "Hello."}}, ["Hello."]),
    ],
)
def test_only_the_visible_answer_is_kept(answer, visible):
    assert texts(rows_of(answer), "assistant") == visible


@pytest.mark.parametrize("written", [json.dumps, lambda messages: json.dumps({"messages": messages})])
def test_of_a_cut_attribute_only_the_whole_messages_count(written):
    messages = [
        {"role": "system", "content": "You are Mia."},
        user(SAID),
        assistant("Hi"),
        user("I am not " * 99),
    ]
    attributes = {"gen_ai.operation.name": "chat", "gen_ai.input.messages": written(messages)[:300]}
    span = {"trace_id": "t", "span_id": "s", "attributes": attributes}

    assert texts(rows_of(span, format="otlp")) == [SAID]


def test_a_header_names_the_session_of_a_long_file_and_of_a_fork():
    item = {"type": "response_item", "payload": {"type": "message", **user(SAID * 100)}}
    own, parents = {"id": "fork", "forked_from_id": "parent", "cwd": "/app"}, {"id": "parent"}
    headers = [{"type": "session_meta", "payload": payload} for payload in (own, parents)]

    rows = rows_of(*headers, *[item] * 100, {"type": "session", "id": "next"}, user(SAID), paths=("cwd",))

    assert [row["episode"] for row in rows if row["kind"] == "user"] == ["fork"] * 100 + ["next"]
    assert {row["fields"]["cwd"] for row in rows if row["kind"] == "event"} == {"/app"}
    assert detect_format([*headers, item]) == "chat"


def test_another_senders_words_are_kept_as_a_quotation():
    assert texts(rows_of(user(NOTES.replace("Ana", "Rolf") + SAID))) == [f"> Rolf: {SAID}"]


def test_a_header_never_speaks_for_another_session_or_person():
    headers = [{"type": "session_start", "session_id": name, "user_id": name} for name in ("ana", "bo")]
    messages = [
        user(SAID) | named for named in ({"session_id": "ana"}, {"session_id": "x"}, {"user": "cy"}, {})
    ]

    rows = rows_of(*headers, *messages, constants={"time": "2026-03-01"})

    assert [row["subject"] for row in rows] == ["ana", "cy", "bo"]


def test_the_responses_api_names_its_user_and_its_conversation():
    request = {"model": "m", "safety_identifier": "bo", "input": SAID}
    records = {"request": request | {"conversation": {"id": "c1"}}}, request | {"conversation": "c2"}

    rows = rows_of(*records, constants={"time": "2026-03-01"})

    assert [(row["subject"], row["episode"]) for row in rows] == [("bo", "c1"), ("bo", "c2")]


def test_a_record_may_have_only_an_alias_or_only_claim_one():
    records = {"device": "d1", **user(SAID)}, {"device": "d1", "user": "ana"}

    rows = rows_of(*records, constants={"time": "2026-03-01"}, fields={"alias": "device"})

    assert [(row["kind"], row["subject"], row["alias"]) for row in rows] == [
        ("user", None, "d1"),
        ("event", "ana", "d1"),
    ]
