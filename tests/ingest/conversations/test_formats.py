"""Every fixture logs the same conversation, so every adapter must give the same rows."""

import json

import polars as pl
import pytest

from factfold.ingest.conversations.detect import detect_format
from tests.ingest.conversations.loading import FIXTURES, evidence, load
from tests.ingest.parsing import write

FILES = {
    "chat": [
        *("openai.jsonl", "openai_function_call.jsonl", "openai_responses.jsonl"),
        *("anthropic.jsonl", "langchain.jsonl", "one_message_a_record.jsonl"),
    ],
    "otlp": [
        "otlp_genai.jsonl",
        "otlp_genai_indexed.jsonl",
        "otlp_genai_events.jsonl",
        "openinference.jsonl",
    ],
    "langfuse": ["langfuse_enriched.jsonl", "langfuse_observations.jsonl langfuse_traces.jsonl"],
    "langsmith": ["langsmith.jsonl"],
    "chatgpt": ["chatgpt.json"],
}
each_fixture = pytest.mark.parametrize(
    ("format", "names"), [(format, names) for format, logs in FILES.items() for names in logs]
)


def records_of(path):
    text = path.read_text()
    try:
        value = json.loads(text)
    except ValueError:
        return [json.loads(line) for line in text.splitlines()]
    return value if isinstance(value, list) else [value]


def load_as(format, *files):
    return load(*files, format=format, constants={"subject": "ana"} if format == "chatgpt" else {})


@each_fixture
def test_each_format_gives_the_same_conversation(format, names):
    files = [FIXTURES / name for name in names.split()]
    loaded = load_as(format, *files)
    assert (loaded.errors, loaded.rejects, loaded.skipped) == ([], {}, 0)
    assert loaded.records == sum(len(records_of(file)) for file in files)
    assert loaded.who == {("ana", "s1")}
    assert loaded.said == ["Export the sales report, please."]
    assert loaded.answered == ["The report is ready."]
    assert loaded.formats == ["csv"]
    assert loaded.calls[0]["time"] == "2026-03-01T09:00:00"
    assert loaded.memory == {("language", "de")}


@each_fixture
def test_order_repeats_and_files_change_nothing(format, names, tmp_path):
    files = [FIXTURES / name for name in names.split()]
    records = [record for file in files for record in records_of(file)][::-1]
    scattered = [write(tmp_path / f"{index}.jsonl", [record]) for index, record in enumerate(records)]
    expected = evidence(load_as(format, *files))
    assert evidence(load_as(format, *scattered)) == expected
    assert evidence(load_as(format, write(tmp_path / "twice.jsonl", records * 2))) == expected


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize(
    ("format", "name"),
    [
        ("chat", "anthropic.jsonl"),
        ("chat", "one_message_a_record.jsonl"),
        ("otlp", "openinference.jsonl"),
        ("langfuse", "langfuse_enriched.jsonl"),
        ("langsmith", "langsmith.jsonl"),
    ],
)
def test_a_table_holds_its_objects_as_text(format, name, suffix, tmp_path):
    table = pl.DataFrame(
        {key: json.dumps(cell) if isinstance(cell, dict | list) else cell for key, cell in record.items()}
        for record in records_of(FIXTURES / name)
    )
    getattr(table, f"write_{suffix}")(path := tmp_path / f"log.{suffix}")
    assert evidence(load_as(format, path)) == evidence(load_as(format, FIXTURES / name))


@each_fixture
def test_each_format_is_recognised(format, names):
    assert {detect_format(records_of(FIXTURES / name)) for name in names.split()} == {format}


@pytest.mark.parametrize(
    "event",
    [
        {"id": 1, "user_id": "ana", "timestamp": "2026-03-01", "input": "a search", "output": "a page"},
        {"user_id": "ana", "role": "admin", "content": "a page"},
        {"user_id": "ana", "role": "user", "plan": "free"},
        {"user_id": "ana", "trace_id": "t", "span_id": "s", "message": "signed in"},
        {"userId": "ana", "messageId": "m", "type": "track", "event": "Export", "properties": {}},
        {"user_id": "ana", "type": "tool_call", "name": "export", "input": {"format": "csv"}},
    ],
)
def test_plain_events_are_no_conversation(event):
    assert detect_format([event]) is None


@pytest.mark.parametrize("format", FILES)
def test_a_file_of_another_kind_is_refused(format, tmp_path):
    loaded = load_as(format, write(tmp_path / "a.jsonl", [{"user_id": "ana", "event": "export"}]))
    assert "no " in loaded.errors[0]


def test_a_chatgpt_export_asks_for_a_subject():
    assert "constants: {subject: me}" in load(FIXTURES / "chatgpt.json", format="chatgpt").errors[0]


def test_chatgpt_branches_without_a_current_node_are_rejected(tmp_path):
    (conversation,) = records_of(FIXTURES / "chatgpt.json")
    loaded = load_as("chatgpt", write(tmp_path / "a.jsonl", [conversation | {"current_node": None}]))
    assert "several branches" in loaded.rejects[1]


@pytest.mark.slow
def test_locomo_keeps_its_own_ids(public_data):
    path = public_data / "locomo_messages.jsonl"
    loaded = load(path, fields={"subject": "conversation", "episode": "session", "id": "id"})
    assert sorted(row["event_id"] for row in loaded.rows) == sorted(turn["id"] for turn in records_of(path))
