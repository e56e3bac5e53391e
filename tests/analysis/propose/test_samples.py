"""Real traces and made-up exports, each configured as `init` proposes. One run reads them all, a tenant each."""

import json
from collections import defaultdict

import pytest
from ruamel.yaml import YAML

from factfold.analysis.propose.document import document
from factfold.analysis.propose.proposal import propose
from factfold.analysis.propose.sample import take_sample
from factfold.config.load import load_config
from factfold.config.source import Source
from factfold.ingest.tables.finding import find_logs
from factfold.pipeline import run
from factfold.store.table import VersionedTable

REPORTS = [f"I live in Lisbon. Send report {number}." for number in (1, 2, 3, 4)]
CSV = ("tool.export.format", "csv")
# The format, how each of the user's messages begins, and one value that votes.
SAMPLES = {
    "adk_live_spans.json": ("otlp", ["What is 15 multiplied"], ("tool.calculator.expression", "15 * 37")),
    "amplitude_fivetran_events.csv": ("events", [], ("country", "United States")),
    "anthropic_http_tool_use.json": (
        "chat",
        ["What is the weather in SF"] * 2,
        ("tool.get_weather.units", "c"),
    ),
    "chatgpt_conversation_2024.json": ("chatgpt", ["I am writing a Python program"], None),
    "claude_code_session.jsonl": (
        "chat",
        ["Create a hello", "Now add a goodbye"],
        ("tool.Write.file_path", "/project/hello.py"),
    ),
    "claude_live_spans.json": (
        "otlp",
        ["Look up the weather"],
        ("tool.Agent.subagent_type", "math-specialist"),
    ),
    "google-gemini-2025-08-01.trace.json": ("langfuse", ["What is Langfuse?"], None),
    "koog-2025-08-26.trace.json": ("langfuse", ["Greet and say goodbye"], ("tool.ByeTool.name", "Bob")),
    "langfuse_langgraph.trace.json": (
        "langfuse",
        ["Search the web for"],
        ("tool.Web-Search.query", "example"),
    ),
    "langfuse_microsoft_agent.trace.json": (
        "langfuse",
        ["What's the weather in Tokyo"],
        ("tool.get_weather.location", "Tokyo, Japan"),
    ),
    "openinference_openai_agents_spans.json": (
        "otlp",
        ["What is 42 multiplied"],
        ("tool.multiply_numbers.a", "42"),
    ),
    "otel_genai_pydantic_ai_spans.json": (
        "otlp",
        ["What's the weather like"],
        ("tool.get_weather.city", "Seattle"),
    ),
    "otlp_tempo_genai_legacy.json": ("otlp", ["list all helm releases"], None),
    "amplitude": ("events", [], ("event_properties.format", "csv")),
    "bedrock_invocation_log.jsonl": ("chat", REPORTS, CSV),
    "claude_ai_export.json": ("chat", REPORTS, CSV),
    "langfuse_blob": ("langfuse", ["I live in Lisbon."] * 12, None),
    "posthog_brotli": ("events", [], ("properties.format", "csv")),
}


def proposed(path):
    source = Source(path=str(path))
    return propose(take_sample(find_logs(source), source, []), source, {})


@pytest.fixture(scope="module")
def published(public_data, tmp_path_factory):
    sources = {}
    for name in SAMPLES:
        (path,) = [*public_data.glob(f"exports/{name}"), *public_data.glob(f"formats/{name}")]
        source = YAML(typ="base").load(document(proposal := proposed(path), [str(path)]))["sources"]["logs"]
        # What `init` asks its user to fill in.
        answers = {"subject": "me", "time": "2026-01-01"}
        asked = [*proposal.open_settings, *["time"] * proposal.is_dated_today]
        source["constants"] = proposal.constants | {role: answers[role] for role in asked} | {"tenant": name}
        sources[name] = source | {
            "fields": {
                role: paths if role in ("id", "episode") else paths[0]
                for role, paths in proposal.fields.items()
            },
            "extract": "none",
        }
    predicates = {vote[0]: {"from": vote[0], "min_episodes": 1} for _, _, vote in SAMPLES.values() if vote}
    file = tmp_path_factory.mktemp("samples") / "factfold.yaml"
    file.write_text(json.dumps({"as_of": "2027-01-01", "sources": sources, "predicates": predicates}))
    summary = run(config := load_config(file))
    assert (summary["rejected"], summary["conflicts"], summary["blocked"]) == (0, 0, [])
    table, rows = VersionedTable(config.store), defaultdict(list)
    for name in "messages", "facts":
        for row in table.read(table.manifest(), name).to_pylist():
            rows[name, row["tenant"]].append(row)
    return sources, rows


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_gives_the_users_messages_and_the_calls(name, published):
    (sources, rows), (format, openings, vote) = published, SAMPLES[name]
    said = sorted(row["text"] for row in rows["messages", name] if row["role"] == "user")

    assert sources[name]["format"] == format
    assert [text[: len(start)] for text, start in zip(said, openings, strict=True)] == openings
    assert vote is None or vote in [(row["predicate"], row["object"]) for row in rows["facts", name]]


@pytest.mark.slow
def test_amplitudes_counter_is_no_id(public_data):
    assert proposed(public_data / "exports/amplitude/first.json").fields["id"] == ["uuid"]


@pytest.mark.slow
def test_logs_with_nothing_to_learn_say_why(public_data):
    assert "commands' output" in proposed(public_data / "exports/claude_code_command_output.jsonl").warning
    assert "content capture" in proposed(public_data / "formats" / "otlp_trace_envelope.json").warning
