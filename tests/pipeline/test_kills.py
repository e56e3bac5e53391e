import json
import resource
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from factfold import FactStore
from factfold.common.times import parse_instant
from tests.killing import run_killed
from tests.project import CHATS, EVENTS, chat, votes

BEFORE = [("ana", "csv", 3)]
AFTER = [("ana", "csv", 4), ("ben", "pdf", 3), ("cy", "Oslo", 1)]


@pytest.fixture
def night(built_once):
    return built_once(one_version_and_waiting_logs)


def one_version_and_waiting_logs(project):
    project.configure(sources={"app": EVENTS, "chats": CHATS})
    project.write("logs/a.jsonl", votes("ana", "csv", "csv", "csv"))
    project.run()
    project.write(
        "logs/a.jsonl", votes("ana", "csv", first_day=4) + votes("ben", "pdf", "pdf", "pdf"), mode="a"
    )
    project.write("chats/a.jsonl", [chat("cy", 1, "I live in Oslo.")])


def state(project):
    assert project.json("verify")["ok"]
    return project.facts("subject", "object", "evidence_count")


def command(project):
    return [
        sys.executable,
        "-m",
        "factfold",
        "run",
        "--as-of",
        "2026-01-31",
        "--format",
        "json",
        "--config",
        project.config_path,
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("stage", "shards", "left"),
    [
        ("factfold.ingest.load:_write_events", 1, BEFORE),
        ("factfold.store.shard.Shard:replace_segments", 2, BEFORE),
        ("factfold.store.rewriting:_copy_events", 2, BEFORE),
        ("factfold.ingest.step:load", 1, BEFORE),
        ("factfold.ingest.ledger:record", 1, BEFORE),
        ("factfold.extract.step:_record", 1, BEFORE),
        ("factfold.consolidate.state:_count", 1, BEFORE),
        ("factfold.pipeline.steps.Pipeline:check", 1, BEFORE),
        ("factfold.publish.files.Writer:write_table", 1, BEFORE),
        ("factfold.store.table.VersionedTable:commit", 1, AFTER),
    ],
)
def test_a_killed_run_leaves_a_whole_version_and_the_next_finishes(night, stage, shards, left):
    night.configure(shards=shards)

    run_killed(night, stage, "run", "--as-of", "2026-01-31")

    assert state(night) == left
    assert night.run()["version"] == 2
    assert state(night) == AFTER
    assert night.json("rebuild")["published"] is False


def test_a_first_run_that_is_killed_while_it_makes_the_store_can_be_repeated(project):
    project.write("logs/a.jsonl", votes("ana", "csv", "csv", "csv"))

    run_killed(project, "factfold.store.warehouse:_create_schema", "run")

    assert project.run()["facts"] == 1


@pytest.mark.slow
def test_a_full_disk_is_a_plain_error_and_the_next_run_finishes(night):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    result = subprocess.run(command(night), preexec_fn=limit_files, capture_output=True, text=True)

    assert result.returncode == 1
    assert "File too large" in result.stderr
    assert "Traceback" not in result.stderr
    assert state(night) == BEFORE
    night.run()
    assert state(night) == AFTER


@pytest.mark.slow
def test_a_second_writer_waits_for_the_first(night):
    with night.pipeline() as first:
        second = subprocess.Popen(command(night), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        assert "Waiting for another" in second.stderr.readline()
        first.ingest()
        first.finish(parse_instant("2026-01-31"))

    summary = json.loads(second.communicate()[0])
    assert (summary["version"], summary["published"]) == (2, False)


def test_a_warehouse_that_a_user_has_open_is_named(night):
    script = "import duckdb, sys; con = duckdb.connect(sys.argv[1]); print(flush=True); input()"
    arguments = [sys.executable, "-c", script, night.store / "warehouse/shard-0.duckdb"]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as user:
        user.stdout.readline()
        error = night.command("run", status=1).err
        user.communicate(b"\n")

    assert "Another program has" in error


@pytest.mark.slow
def test_a_reader_never_fails_or_sees_a_mixture_while_versions_come_and_go(project):
    project.configure(
        predicates={"a": {"from": "format"}, "b": {"from": "format"}}, retention={"version_days": 0}
    )
    project.write("logs/a.jsonl", votes("ana", *["csv"] * 20))
    project.run(as_of="2026-01-03")
    done = threading.Event()

    def read():
        following, seen = FactStore(project.store), set()
        while not done.wait(0.001):
            for store in (following, FactStore(project.store)):
                first, second = store.facts("ana")
                assert (first.version, first.evidence_count) == (second.version, second.evidence_count)
                assert first.evidence_count == first.version + 2
                seen.add(first.version)
        return seen

    with ThreadPoolExecutor() as pool:
        reader = pool.submit(read)
        try:
            with project.pipeline() as pipeline:
                for day in range(4, 16):
                    pipeline.finish(parse_instant(f"2026-01-{day:02}"))
        finally:
            done.set()
    assert len(reader.result()) > 5
