import os
import signal
import socket
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from unittest import mock

import dagster as dg
import pytest

from factfold.orchestration import server, supervision
from factfold.orchestration.definitions import definitions, definitions_for
from factfold.pipeline import open_pipeline
from factfold.store.store import Store
from tests.project import votes

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def own_environment():
    with mock.patch.dict(os.environ):
        yield


def event_days(project):
    return definitions_for(project.config_path).resolve_assets_def("episodes").partitions_def


def test_the_configuration_is_the_variable_s_then_the_folder_s_then_the_sample(
    project, tmp_path, monkeypatch
):
    def location():
        return definitions().resources["factfold"].location

    monkeypatch.delenv("FACTFOLD_CONFIG", raising=False)
    monkeypatch.setenv("FACTFOLD_STORE", "elsewhere")
    monkeypatch.chdir(tmp_path)
    assert location().config_file == tmp_path / "factfold-demo" / "factfold.yaml"
    assert location().load().store == tmp_path / "elsewhere"
    dg.Definitions.validate_loadable(definitions())
    monkeypatch.chdir(project.folder)
    assert location().config_file == project.config_path
    monkeypatch.setenv("FACTFOLD_CONFIG", "../factfold-demo/factfold.yaml")
    assert location().config_file.parent.name == "factfold-demo"


@pytest.mark.slow
def test_days_run_from_the_first_year_of_evidence_to_today(project):
    assert event_days(project).get_first_partition_key() == "2000-01-01"
    project.write("logs/a.jsonl", votes("ana", "csv", "csv", "csv", first_day=5))
    project.run()
    with open_pipeline(project.config):
        assert event_days(project).get_first_partition_key() == "2026-01-01"
    project.configure(dagster={"start_date": "2013-03-04"})
    assert event_days(project).get_first_partition_key() == "2013-03-04"
    assert event_days(project).has_partition_key(f"{datetime.now(UTC):%Y-%m-%d}")


@pytest.mark.slow
def test_a_publish_does_not_take_away_days_that_the_ui_has_offered(project, monkeypatch):
    monkeypatch.setenv("FACTFOLD_CONFIG", str(project.config_path))
    offered = definitions().resolve_assets_def("episodes").partitions_def
    project.write("logs/a.jsonl", votes("ana", "csv", "csv", "csv"))
    project.run()
    assert definitions().resolve_assets_def("episodes").partitions_def == offered != event_days(project)


@pytest.mark.parametrize(
    ("setting", "value"),
    [("schedule", "nightly"), ("start_date", "2026-13-01"), ("start_date", "2999-01-01")],
)
def test_ui_names_a_bad_setting(project, setting, value):
    project.configure(dagster={setting: value})
    assert f"dagster.{setting}" in project.command("ui", status=2).err


def test_ui_refuses_a_busy_port_and_a_second_daemon(project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "Try another --port" in project.command("ui", "--port", port, status=2).err
    with server.dagster_home(Store(project.store)):
        assert "Another `factfold ui`" in project.command("ui", "--port", port, status=1).err


@pytest.mark.slow
def test_dagster_s_home_is_private_and_quiet_and_queues_runs(project):
    with (
        server.dagster_home(Store(project.store)) as home,
        dg.DagsterInstance.from_config(str(home)) as instance,
    ):
        assert home.stat().st_mode & 0o077 == 0
        assert not instance.telemetry_enabled
        assert instance.get_concurrency_config().run_queue_config.max_concurrent_runs == 1

        job = definitions_for(project.config_path).resolve_job_def("publish_facts")
        for status in (dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.NOT_STARTED):
            instance.create_run_for_job(job, status=status)
        server.fail_abandoned_runs(instance)
        assert [run.status.name for run in instance.get_runs()] == ["NOT_STARTED", "FAILURE"]


def test_the_checkout_has_the_settings_that_ui_writes():
    assert (CHECKOUT / "dagster.yaml").read_text().endswith(server.INSTANCE_SETTINGS)
    assert (CHECKOUT / "dagster_workspace.yaml").read_text() == server.WORKSPACE


def test_ui_hands_its_store_to_dagster(project, monkeypatch):
    monkeypatch.setattr(server, "supervise", supervise := mock.Mock(return_value=0))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    project.command("ui", "--port", port, "--store", project.folder / "other")
    command, folder, environment = supervise.call_args.args
    assert command[-2:] == ["127.0.0.1", port]
    assert environment["FACTFOLD_CONFIG"] == str(project.config_path)
    assert environment["FACTFOLD_STORE"] == str(project.folder / "other")
    assert environment["DAGSTER_HOME"] == str(folder) == str(project.folder / "other" / "dagster")


# It loads the one module by its path, to spare each process the import of Dagster.
FAMILY = """
import os, runpy, signal, subprocess, sys, time
supervision = runpy.run_path(sys.argv[1])
if len(sys.argv) == 2:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.exit(supervision["supervise"]([sys.executable, __file__, sys.argv[1], "child"], ".", os.environ))
with supervision["ending_with_parent"]():
    subprocess.Popen(["sleep", "60"])
    try:
        print("started", flush=True)
        # In short steps: Python misses a signal that comes just as a sleep begins, until it ends.
        for _ in range(6000):
            time.sleep(0.01)
    finally:
        print("tidied up", flush=True)
"""


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_child_outlives_ui(tmp_path, stop):
    (tmp_path / "family.py").write_text(FAMILY)
    command = [sys.executable, tmp_path / "family.py", supervision.__file__]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as parent:
        assert parent.stdout.readline() == "started\n"
        parent.send_signal(stop)
        # The output ends only once the last process that shares it has gone.
        assert parent.communicate(timeout=30)[0] == "tidied up\n"
