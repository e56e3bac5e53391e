"""Shards, in this process and on a real Dask cluster."""

import importlib
import os
import random
import signal
from contextlib import suppress

import pytest
from distributed import Client, LocalCluster, WorkerPlugin, get_task_stream

from tests.orchestration.launching import launch
from tests.project import CHATS, EVENTS, STATEMENTS, chat, votes
from tests.random_logs import PREDICATES, random_logs
from tests.residue import places_of

pytestmark = pytest.mark.slow

FIELDS = {"subject": "user", "time": "time", "id": "id", "episode": "session"}
TABLES = ("facts", "history", "messages")


def fill(project):
    events, statements = random_logs(random.Random(7), users=40)
    sources = {"app": {**EVENTS, "fields": FIELDS}, "told": {**STATEMENTS, "fields": FIELDS}, "chats": CHATS}
    project.configure(sources=sources, predicates={**PREDICATES, "all": {"from": "lang", "cohort": True}})
    for part in range(3):
        project.write(f"logs/{part}.jsonl", [{**event, "lang": "en"} for event in events[part::3]])
    project.write("logs/marked.jsonl", votes("zzq", "a", "a", "a"))
    project.write("told/a.jsonl", statements)
    project.write("chats/a.jsonl", [chat(f"u{user}", 1, "I live in Oslo.", "Noted.") for user in range(9)])
    return project


def tables(project):
    return [project.table(name) for name in TABLES]


@pytest.fixture
def expected(built_once):
    return tables(built_once(run_in_one_process))


def run_in_one_process(project):
    fill(project).run()
    assert project.json("facts", "*")


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "processes": True}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster) as client:
        yield client


class KillOnce(WorkerPlugin):
    """Kills the first worker that has done a function's work, before it can report that."""

    def __init__(self, module, function, flag):
        self.target = module, function, flag

    def setup(self, worker):
        name, function, flag = self.target
        module = importlib.import_module(name)
        original = getattr(module, function)

        def fatal(*arguments, **options):
            result = original(*arguments, **options)
            with suppress(FileExistsError):
                flag.touch(exist_ok=False)
                os.kill(os.getpid(), signal.SIGKILL)
            return result

        setattr(module, function, fatal)


@pytest.mark.parametrize(
    ("shards", "module", "function"),
    [
        (1, "factfold.ingest.load", "write_segments"),
        (4, "factfold.ingest.reconcile", "_follow_ledger"),
        (7, "factfold.consolidate.state", "_count"),
    ],
)
def test_a_cluster_that_loses_a_worker_gives_the_single_process_table(
    project, expected, cluster, tmp_path, shards, module, function
):
    killed = tmp_path / "killed"
    cluster.wait_for_workers(2)
    cluster.register_plugin(KillOnce(module, function, killed), name="killer")
    fill(project).configure(shards=shards)

    summary = project.run("--scheduler", cluster.scheduler.address)

    cluster.unregister_worker_plugin("killer")
    assert killed.exists()
    assert summary["version"] == 1
    assert tables(project) == expected


def test_a_dagster_job_counts_on_the_configured_cluster(project, expected, cluster):
    cluster.wait_for_workers(2)
    fill(project).configure(shards=2, scheduler=cluster.scheduler.address)

    with get_task_stream(cluster) as stream:
        assert launch(project, settings={"as_of": "2026-01-31"}).success

    assert stream.data
    assert tables(project) == expected


def test_changing_the_number_of_shards_keeps_all_evidence(project):
    fill(project).run()
    before, explained = tables(project), project.json("explain", "u1", "plain")
    for log in project.folder.glob("*/*.jsonl"):
        log.unlink()

    for shards in (3, 2):
        project.configure(shards=shards)
        assert project.run()["published"] is False

    assert len(list(project.store.glob("warehouse/*.duckdb"))) == 2
    assert tables(project) == before
    assert project.json("explain", "u1", "plain") == explained
    project.command("forget", "zzq", "--yes")
    assert places_of("zzq", project.store) == []


def test_a_missing_shard_is_not_taken_for_fewer_shards(project):
    project.configure(shards=2)
    project.write("logs/a.jsonl", votes("ana", "csv"))
    project.run()
    (project.store / "warehouse/shard-1.duckdb").unlink()

    assert "should hold 2 shards" in project.command("explain", "ana", "format", status=1).err
    assert project.run()["warnings"][0]["code"] == "shard_lost"
