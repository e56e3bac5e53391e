import json
import subprocess
import sys
from datetime import datetime

import pytest
from openai.types.chat import ChatCompletionMessage

from factfold import EpisodeLog
from factfold.errors import ConfigError


def lines(folder):
    return [line for file in sorted(folder.glob("*.jsonl")) for line in file.read_bytes().splitlines()]


def test_each_kind_goes_to_its_own_private_folder(tmp_path):
    log = EpisodeLog(tmp_path / "logs", tenant="acme")
    given = {"episode": "s1", "time": datetime.fromisoformat("2026-01-01T10:00+01:00"), "id": 0}
    assert log.event(17, {"input": {"format": "csv"}}, **given) == "0"
    log.message(17, "user", "two\nlines", **given)
    log.statement(17, "age", 3, op="retract", entity="Mochi", **given)
    shared = {
        "tenant": "acme",
        "subject": "17",
        "time": "2026-01-01T09:00:00+00:00",
        "id": "0",
        "episode": "s1",
    }
    assert [
        json.loads(*lines(tmp_path / "logs" / kind)) for kind in ("events", "messages", "statements")
    ] == [
        shared | {"input": {"format": "csv"}},
        shared | {"role": "user", "content": "two\nlines"},
        shared | {"predicate": "age", "object": "3", "op": "retract", "entity": "Mochi"},
    ]
    assert {path.stat().st_mode & 0o077 for path in tmp_path.rglob("*")} == {0}


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda log: log.event(" ", {}), "subject cannot be empty"),
        (lambda log: log.event(None, {}), "subject cannot be empty"),
        (lambda log: log.event("a", {"subject": "Re: hello"}), "cannot be named 'subject'"),
        (lambda log: log.event("a", {"x": object()}), "JSON"),
        (lambda log: log.event("a", {}, time="noon"), "Cannot read the time"),
        (lambda log: log.message("a", "usr", "hi"), "no role"),
        (lambda log: log.messages("a", [{"role": "user"}, {"role": "usr"}]), "no role"),
        (lambda log: log.messages("a", "Hello"), "a list"),
        (lambda log: log.event("a", {}, wait=True), "can wait"),
        (lambda log: log.statement("a", "p", "x", op="remove"), "retract"),
        (lambda log: log.statement("a", "p", "x", confidence=90), "between 0 and 1"),
        (lambda log: log.statement("a", "p", ["x", "y"]), "one value"),
    ],
)
def test_a_record_that_the_pipeline_could_not_use_is_refused(tmp_path, write, message):
    with pytest.raises(ConfigError, match=message):
        write(EpisodeLog(tmp_path))
    assert not [*tmp_path.rglob("*.jsonl")]


def test_a_torn_line_does_not_spoil_the_next_record(tmp_path):
    log = EpisodeLog(tmp_path)
    log.event("a", {})
    next(tmp_path.glob("events/*")).write_text('{"subject": "cut sh')
    record_id = log.event("a", {})
    assert json.loads(lines(tmp_path / "events")[1])["id"] == record_id


def test_processes_never_interleave_or_lose_records(tmp_path):
    program = """
import sys
from factfold import EpisodeLog
log = EpisodeLog(sys.argv[1])
sys.stdin.read()
for n in range(100):
    log.event("a", {"padding": "x" * 20_000})
"""
    writers = [
        subprocess.Popen([sys.executable, "-c", program, tmp_path], stdin=subprocess.PIPE) for _ in "abc"
    ]
    for writer in writers:
        writer.stdin.close()
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    ids = [json.loads(line)["id"] for line in lines(tmp_path / "events")]
    assert len(ids) == len(set(ids)) == 300


def turn(*texts):
    return [{"role": ("user", "assistant")[place % 2], "content": text} for place, text in enumerate(texts)]


def test_a_turn_is_logged_once_whether_or_not_history_comes_with_it(tmp_path):
    log, system = EpisodeLog(tmp_path), [{"role": "system", "content": "Be brief."}]
    first, second = ["Oslo", "Noted."], ["Turin", "Noted."]
    for texts in (first, first, first + second, first, first + second + first + ["Bye"]):
        log.messages("a", system + turn(*texts), episode="s")
    for record_id in ("t1", "t1", "t2"):
        log.messages("a", turn("Bye"), episode="s", id=record_id)
    logged = [record["content"] for record in log.records("messages", "a") if record["role"] != "system"]
    assert logged == first + second + first + ["Bye"] * 3


def used(name):
    call = {"id": "call_0", "function": {"name": name, "arguments": "{}"}}
    return [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": "call_0"}]


@pytest.mark.parametrize(
    ("logged", "sent", "new"),
    [
        (turn("Go") + used("find"), turn("Go") + used("find") + used("book"), 2),
        (
            turn("Go") + used("find") + turn("", "Done")[1:],
            turn("On") + used("find") + turn("", "Done")[1:],
            4,
        ),
        (turn("Oslo", "Noted", "Joke?", "One"), turn("Oslo", "Noted", "Joke?", "Two"), 2),
        (turn("Any tips?", "[erased]"), turn("Oslo. Any tips?", "Oslo is cold", "Thanks", "Bye"), 2),
        (turn("Go") + used("find") + turn("", "Done")[1:], turn("Go", "Done", "Thanks", "Bye"), 2),
        (turn("[erased]", "[erased]"), turn("Hi") + turn("Turin", "Noted"), 3),
    ],
    ids=["a result", "the same calls", "another answer", "an erasure", "dropped calls", "no history"],
)
def test_only_the_new_part_of_a_list_is_logged(tmp_path, logged, sent, new):
    log = EpisodeLog(tmp_path)
    for messages in logged, sent:
        log.messages("a", messages, episode="s")
    assert len(log.records("messages")) == len(logged) + new


def test_the_responses_apis_items_are_taken_and_an_approval_keeps_its_id(tmp_path):
    log = EpisodeLog(tmp_path)
    request = {"type": "mcp_approval_request", "id": "a1", "name": "export", "arguments": "{}"}
    answer = {"type": "mcp_approval_response", "id": "b1", "approval_request_id": "a1", "approve": False}
    log.messages("a", [{"type": "mcp_list_tools", "tools": []}, {"type": "item_reference"}, request, answer])
    assert [record["call_id"] for record in log.records("messages")] == ["a1", "a1"]
    with pytest.raises(ConfigError, match="is not a message"):
        log.messages("a", [{"type": "text", "text": "Oslo"}])


def test_an_sdks_objects_and_whatever_a_log_file_holds_are_taken(tmp_path):
    log = EpisodeLog(tmp_path)
    call = {"id": "c1", "type": "function", "function": {"name": "export", "arguments": "{}"}}
    reply = ChatCompletionMessage(role="assistant", tool_calls=[call])
    log.messages(
        "a", [{"role": "user", "content": "Glad \ud83d"}, {"type": "reasoning"}, reply], time=1767603600000
    )
    log.event("a", {"order": 10**30})
    user, assistant = log.records("messages")
    assert (user["content"], user["time"]) == ("Glad \ufffd", "2026-01-05T09:00:00+00:00")
    assert assistant["tool_calls"] == [call] and user["id"] < assistant["id"]
    assert log.records("events")[0]["order"] == str(10**30)
