"""From files to segments, with several threads and shards."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from factfold.common.threads import SharedItems
from factfold.config.source import Source
from factfold.config.text import Mask
from factfold.engine.graph import session
from factfold.ingest import loads, mapping, parse
from factfold.ingest.batches import FileRead, ParseOrder
from factfold.ingest.readers import stream
from factfold.store.inbox_lines import sealed
from factfold.store.sealing import KEY_VARIABLE, Sealer
from tests.ingest.parsing import TIME, parsed, write
from tests.project import KEY, votes


@pytest.fixture
def small_loads(monkeypatch):
    monkeypatch.setattr(stream, "CHUNK_BYTES", 1000)
    monkeypatch.setattr(loads, "LOAD_BYTES", 4000)
    monkeypatch.setattr(parse, "_THREAD_BYTES", 100)
    # A file's last load has fewer rows than this, and the others have more.
    monkeypatch.setattr(mapping, "_LEAST_HELD_ROWS", 20)


def test_threads_take_a_generator_each_and_then_share_the_last():
    both = threading.Barrier(2, timeout=30)

    def take(items):
        return [(item, both.wait())[0] for item in items]

    for lengths in (2, 2), (4,), (1, 3):
        shared = SharedItems([(f"{length}.{step}" for step in range(length)) for length in lengths])
        with ThreadPoolExecutor(2) as pool:
            first, second = pool.map(take, [shared, shared])
        assert (len(first), len(second)) == (2, 2)


def test_one_file_that_two_threads_share_gives_what_one_thread_does(tmp_path, small_loads):
    lines = [json.dumps({"subject": f"u{number}", "time": TIME, "format": "csv"}) for number in range(90)]
    path = write(tmp_path / "a.jsonl", "\n".join(["bad", *lines, "{}", "bad", ""]))
    order = ParseOrder(
        Source(path="logs"), ("format",), Mask(), (FileRead(0, str(path), path.stat().st_size),)
    )
    parsing = parse.Parsing(order, cores=2)

    def share(_):
        with session() as graph:
            return [row for _ in parsing.loads(graph) for row in graph.arrow("parsed_events").to_pylist()]

    with ThreadPoolExecutor(parsing.threads) as pool:
        first, second = pool.map(share, range(parsing.threads))

    alone = parsed(path)
    assert sorted(first + second, key=lambda row: row["line"]) == [
        row for table in alone.tables for row in table.to_pylist()
    ]
    assert (parsing.tally.rejects().to_pylist(), parsing.tally.outcomes()) == (alone.rejects, alone.outcomes)
    assert (len(alone.tables), alone.outcomes[0].records, alone.outcomes[0].skipped) == (4, 93, 1)


@pytest.mark.slow
def test_many_loads_are_stored_whole_in_each_shard(project, small_loads):
    project.configure(shards=2)
    for name in "ab":
        project.write(
            f"logs/{name}.jsonl", [vote for user in range(30) for vote in votes(f"u{user}", *["csv"] * 3)]
        )

    summary = project.run()

    assert (summary["events_new"], summary["duplicates"], summary["erased"], summary["facts"]) == (
        90,
        90,
        0,
        30,
    )


def test_the_inboxs_sealed_lines_are_read_with_the_key_and_named_without(tmp_path, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    record = {"tenant": "default", "subject": "ana", "time": TIME, "format": "csv"}
    lines = (
        json.dumps(each, separators=(",", ":"))
        for each in (record, sealed(record, Sealer.from_environment()))
    )
    path = write(tmp_path / "a.jsonl", "\n".join(lines))

    clear, opened = parsed(path, is_inbox=True).events

    assert (opened["fields"], opened["record_key"]) == ({"format": "csv"}, clear["record_key"])
    monkeypatch.delenv(KEY_VARIABLE)
    assert KEY_VARIABLE in parsed(path, is_inbox=True).outcomes[0].error
