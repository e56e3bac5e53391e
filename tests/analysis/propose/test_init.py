import gzip
import json
import re
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from factfold.analysis.propose import sample
from factfold.cli.init import init
from factfold.config.load import load_config
from factfold.errors import ConfigError, FactfoldError
from factfold.pipeline import run
from factfold.store.table import VersionedTable
from tests.analysis.propose.test_samples import proposed
from tests.ingest.parsing import write


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def events(start):
    return [
        {
            "event_id": f"{user}-{day}",
            "userId": user,
            "session_id": f"s{day}",
            "received_at": "2026-01-01T00:00:00Z",
            "timestamp": (start + timedelta(days=day)).isoformat(),
            "latency_ms": 100 + day,
            "input": {"format": habit, "tags": ["x", habit], "mood": "abcd"[day]},
        }
        for user, habit in {"ana": "csv", "bo": "pdf\n# x: y", "cy": "csv"}.items()
        for day in range(4)
    ]


def facts_of(path="factfold.yaml"):
    config = load_config(path)
    run(config)
    table = VersionedTable(config.store)
    return table.read(table.manifest(), "facts").to_pylist()


@pytest.mark.slow
def test_two_commands_give_the_facts_that_init_counted(capsys):
    write(Path("app [1].jsonl"), events(datetime.now(UTC) - timedelta(days=9)))
    init(["app [1].jsonl"], config=Path("setup/factfold.yaml"))
    config = load_config("setup/factfold.yaml")
    fields = config.sources["logs"].fields
    assert (fields.subject, fields.time, fields.id, fields.episode) == (
        "userId",
        "timestamp",
        ("event_id",),
        ("session_id",),
    )
    assert (config.as_of, set(config.predicates)) == ("now", {"format", "tags"})
    assert "../app [1].jsonl" in Path("setup/factfold.yaml").read_text()
    assert Counter(fact["predicate"] for fact in facts_of("setup/factfold.yaml")) == {"format": 3, "tags": 6}
    printed = [line.split()[:3] for line in capsys.readouterr().out.splitlines()]
    assert ["format", "input.format", "3"] in printed
    assert ["mood", "input.mood", "0"] in printed


@pytest.mark.slow
def test_a_saved_table(capsys):
    rows = [
        f"{day}/01/2020;{who};{size}"
        for day in (11, 12, 13)
        for who, size in (("a", "S"), ("b", "M"), ("NA", "M"))
    ]
    write(Path("a.csv"), "\n".join(["Orders", "When;Buyer;Size", *rows]))
    init(["a.csv"], subject="buyer")
    assert load_config("factfold.yaml").as_of == "latest"
    assert [(fact["subject"], fact["object"], fact["status"]) for fact in facts_of()] == [
        ("a", "S", "active"),
        ("b", "M", "active"),
    ]


def test_what_cannot_be_told_is_left_to_fill_in(capsys):
    write(Path("a.csv"), "plane,date,gate\n" + "".join(f"N{n % 3},0{n + 1}/02/2020,A\n" for n in range(9)))
    init(["a.csv"])
    printed = capsys.readouterr().out
    assert "perhaps `plane`" in printed
    assert "--subject and --time-format" in printed
    source = load_config("factfold.yaml").sources["logs"]
    assert (source.fields.subject, source.time_format) == ("FILL_IN", "FILL_IN")


def test_a_configuration_is_replaced_only_when_asked():
    write(Path("a.csv"), "a,b\n1,2\n")
    write(Path("factfold.yaml"), "mine")
    with pytest.raises(ConfigError, match="--force"):
        init(["a.csv"])
    assert Path("factfold.yaml").read_text() == "mine"
    init(["a.csv"], force=True)
    assert "logs" in load_config("factfold.yaml").sources


def test_wrong_arguments_write_nothing():
    write(Path("a.csv"), "user_id,time\na,2020-01-01\n")
    write(Path("b.csv"), "é,time\n".encode("cp1252"))
    with pytest.raises(ConfigError, match="nearest fields are `user_id`"):
        init(["a.csv"], subject="usr_id")
    with pytest.raises(ConfigError, match="No file matches"):
        init(["a.csv", "c.csv"])
    with pytest.raises(FactfoldError, match="`encoding`"):
        init(["b.csv"])
    assert not Path("factfold.yaml").exists()


@pytest.mark.slow
def test_statements(capsys):
    write(Path("a.csv"), "User,Date,Predicate,Object\nana,2020-01-01,pet,cat\n")
    init(["a.csv"])
    assert load_config("factfold.yaml").sources["logs"].format == "statements"
    assert ["pet", "(stated)", "1"] in [line.split() for line in capsys.readouterr().out.splitlines()]


@pytest.mark.slow
def test_a_chat_with_no_times_gets_its_tool_arguments(capsys):
    call = {"id": "1", "function": {"name": "export", "arguments": '{"format": "csv"}'}}
    messages = [{"role": "user", "content": "Export it"}, {"role": "assistant", "tool_calls": [call]}]
    write(Path("a.jsonl"), [{"user_id": "ana", "session_id": n, "messages": messages} for n in range(3)])
    init(["a.jsonl"], time="2020-01-01")
    config = load_config("factfold.yaml")
    assert (config.sources["logs"].format, config.sources["logs"].extract) == ("chat", "patterns")
    printed = capsys.readouterr().out
    assert ["format", "tool.export.format", "1", "csv"] in map(str.split, printed.splitlines())
    assert re.search(r"`extract: llm` .* about [1-9] call\(s\) and [1-9][\d,]+ input tokens", printed)
    assert config.retention.version_days == 30
    text = Path("factfold.yaml").read_text()
    settings, _, section = text.partition("# llm:")
    write(Path("factfold.yaml"), f"{settings}llm:" + section.replace("\n# ", "\n"))
    assert (config.llm.model, load_config("factfold.yaml").llm.model) == (None, "my-model")


@pytest.mark.slow
def test_init_and_run_alone_find_why_bookings_fail(public_data):
    log = public_data / "airline_chats.jsonl.gz"
    last_errors = []
    for line in gzip.decompress(log.read_bytes()).splitlines():
        results = (each for each in json.loads(line)["messages"] if each.get("name") == "book_reservation")
        last_errors += [each["content"] for each in results if each["content"].startswith("Error")][-1:]
    unpaid = [error for error in last_errors if "payment amount does not add up" in error]

    init([str(log)])

    facts = {(fact["predicate"], fact["entity"]): fact for fact in facts_of() if fact["subject"] == "*"}
    fact = facts["fails_with", "book_reservation"]
    assert fact["object"] == "payment amount does not add up, total price is #, but paid #"
    assert (fact["evidence_count"], fact["total_count"]) == (len(unpaid), len(last_errors)) == (12, 15)
    assert (fact["basis"], fact["status"]) == ("shared", "active")


@pytest.mark.parametrize(
    ("record", "fields"),
    [
        ({"userId": "ana", "anonymousId": "a1"}, (["userId"], ["anonymousId"])),
        (
            {"distinct_id": "ana", "properties": {"$anon_distinct_id": "a1", "$device_id": "d"}},
            (["distinct_id"], ["properties.$anon_distinct_id"]),
        ),
        ({"user_id": "ana", "device_id": "d", "amplitude_id": 1}, (["user_id"], ["device_id"])),
        ({"user_id": "ana", "device_id": "till 4"}, (["user_id"], None)),
    ],
)
def test_an_analytics_export_gets_its_alias(record, fields):
    proposal = proposed(write(Path("a.jsonl").resolve(), [record | {"timestamp": "2026-01-01T00:00:00Z"}]))
    assert (proposal.fields["subject"], proposal.fields.get("alias")) == fields


@pytest.mark.slow
def test_counts_for_a_sample_say_so(capsys, monkeypatch):
    monkeypatch.setattr(sample, "MAX_RECORDS", 10)
    for year in 2020, 2021:
        write(Path(f"{year}.jsonl"), events(datetime(year, 1, 1, tzinfo=UTC)))
    init(["*.jsonl"])
    assert "a sample of 12 records" in capsys.readouterr().out


@pytest.mark.slow
def test_rails_needs_no_flags(public_data, capsys):
    init([str(public_data / "rails_offsets.csv.gz")])
    assert list(load_config("factfold.yaml").predicates) == ["utc_offset"]
    assert ["utc_offset", "utc_offset", "867"] in [
        line.split()[:3] for line in capsys.readouterr().out.splitlines()
    ]


@pytest.mark.slow
def test_the_proposal_as_json(project, cli):
    log = project.write("logs/a.jsonl", events(datetime(2026, 1, 1, tzinfo=UTC)))

    proposal = json.loads(cli("init", log, "--format", "json").out)

    assert (proposal["format"], proposal["fields"]["subject"]) == ("events", ["userId"])
    assert "input.format" in {row["from"] for row in proposal["predicates"]}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("names", "paths"),
    [
        (("app/2026-01-01.jsonl", "talks/a.jsonl"), ("logs/app", "logs/talks")),
        (("app-2026-01-01.jsonl", "talks-1.jsonl"), ("logs/app-*.jsonl", "logs/talks-*.jsonl")),
        (("1.jsonl", "2.jsonl"), ("logs/1.jsonl", "logs/2.jsonl")),
    ],
)
def test_each_kind_of_log_becomes_a_source(names, paths):
    start = datetime.now(UTC) - timedelta(days=9)
    talk = {"user": "ana", "time": start.isoformat(), "role": "user", "content": "I live in Oslo."}
    for name, records in zip(names, (events(start), [talk]), strict=True):
        Path("logs", name).parent.mkdir(parents=True, exist_ok=True)
        write(Path("logs", name), records)

    init(["logs"], subject="userId")

    sources = load_config("factfold.yaml").sources
    assert {name: (each.format, *each.path) for name, each in sources.items()} == {
        kind: (kind, str(Path(path).resolve())) for kind, path in zip(("events", "chat"), paths, strict=True)
    }
    assert {"Oslo", "csv"} <= {fact["object"] for fact in facts_of()}
