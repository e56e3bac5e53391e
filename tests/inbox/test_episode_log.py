import json
import subprocess
import sys
from datetime import datetime

import pytest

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
