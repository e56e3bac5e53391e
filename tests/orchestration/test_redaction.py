"""Dagster's home, as `factfold ui` sets it up, never holds a personal value."""

import logging

import dagster as dg
import pytest

from factfold.orchestration.server import dagster_home
from factfold.pipeline import Pipeline
from factfold.store.store import Store
from tests.orchestration.launching import day_counts, failure, launch, tick, values
from tests.project import CHATS, EVENTS, chat, votes

pytestmark = pytest.mark.slow

# Split, because a traceback quotes source lines.
MARK = "zq" + "marker"


@pytest.fixture
def instance(project):
    with dagster_home(Store(project.store)) as home, dg.DagsterInstance.from_config(str(home)) as instance:
        yield instance


def holds(folder, text):
    return any(text.encode() in file.read_bytes() for file in folder.rglob("*") if file.is_file())


def forget(project, instance, *subjects, **settings):
    project.write("requests.txt", "\ufeff" + "\r\n".join([*subjects, ""]))
    config = {"subjects_file": "requests.txt", **settings}
    return launch(project, "forget", ops={"erase": {"config": config}}, instance=instance)


def shown(instance):
    return values(instance.get_latest_materialization_event(dg.AssetKey("facts")).asset_materialization)


def receipt(result):
    [output] = [event for event in result.all_events if event.is_successful_output]
    return {name: value.value for name, value in output.step_output_data.metadata.items()}


def test_runs_and_erasures_leave_no_marker(project, instance):
    user = f"{MARK}-user"
    project.configure(
        sources={"app": EVENTS, "chats": CHATS}, checks={"min_rejects": 1}, dagster={"previews": True}
    )
    project.write("logs/others.jsonl", votes("ben", "pdf", "pdf", "pdf"))
    project.write(
        f"logs/{user}.jsonl", [*votes(user, *[MARK] * 3), {"user": user, "time": MARK}, f"{{{user}"]
    )
    project.write("chats/a.jsonl", [chat(user, 4, f"I live in {MARK.title()}.")])

    assert not launch(project, instance=instance).success
    assert launch(project, instance=instance, settings={"accept_rejects": True}).success
    assert project.facts("subject") == [("ben",), (user,), (user,)]

    refused = forget(project, None, user, f"{MARK}-typo", confirm=True)
    assert MARK not in str(refused.all_events)
    assert "nothing of 1 of the subjects" in failure(refused)
    unconfirmed = forget(project, instance, user)
    assert failure(unconfirmed).startswith("Nothing was erased. To erase 4 event(s) of 1 subject(s)")
    assert receipt(unconfirmed).items() >= {"erased": False, "events": 4}.items()
    assert holds(project.store / "dagster", user)
    assert len(project.facts()) == 3
    assert receipt(forget(project, instance, user, confirm=True)).items() >= {"erased": True}.items()
    assert shown(instance)["dagster/row_count"] == 1
    assert project.facts() == [("ben", "pdf")]

    assert holds(project.store / "dagster", "2 record(s) rejected, such as line")
    assert not holds(project.store / "dagster", MARK[1:])


def test_the_catalogue_follows_commands_and_drops_its_previews(project, instance):
    def catch_up():
        [request] = tick(project, "store_changes", instance).run_requests
        result = launch(project, "update_catalogue", tags=request.tags, instance=instance)
        assert not tick(project, "store_changes", instance).run_requests
        return day_counts(result), shown(instance)["version"], shown(instance)["dagster/row_count"]

    project.configure(dagster={"previews": True})
    assert not tick(project, "store_changes", instance).run_requests
    project.write("logs/a.jsonl", votes(MARK, "csv", "csv", "csv"))
    launch(project, instance=instance, partition_key="2026-01-01")
    assert not tick(project, "store_changes", instance).run_requests

    project.write("logs/b.jsonl", votes("ben", "pdf", "pdf", "pdf", first_day=3))
    project.run()
    assert catch_up() == ({"2026-01-03": (2, 0), "2026-01-04": (1, 0), "2026-01-05": (1, 0)}, 2, 2)
    assert holds(project.store / "dagster", MARK)
    project.command("forget", MARK, "--yes")
    assert catch_up() == ({"2026-01-01": (0, 0), "2026-01-02": (0, 0), "2026-01-03": (1, 0)}, 2, 1)
    assert not holds(project.store / "dagster", MARK)


def test_a_failure_quotes_nothing_of_the_logs(project, monkeypatch, capsys, request):
    instance = dg.DagsterInstance.ephemeral()
    request.addfinalizer(instance.dispose)
    project.write("logs/a.jsonl", [{MARK: 1, "time": "2026-01-01"}])
    assert "has a value for `user`" in failure(launch(project, instance=instance))

    lookups = {"people": {"path": "people.csv", "key": "id", "field": "user"}}
    project.configure(sources={"app": EVENTS | {"lookups": lookups}})
    project.write("people.csv", f"id,plan\n{MARK},free\n{MARK},paid\n")
    assert failure(launch(project, instance=instance)).startswith("Cannot use the lookup `people`")

    def crash(*_):
        log = logging.getLogger("factfold")
        log.warning(f"Any new wording, {MARK}.")
        log.warning("%s", MARK)
        log.warning("The source `%s` has %d of %s.", "app", 7, MARK)
        raise ValueError(MARK)

    monkeypatch.setattr(Pipeline, "ingest", crash)
    assert failure(launch(project, instance=instance)).startswith("ValueError. Its message is withheld")
    kept = str([instance.all_logs(run.run_id) for run in instance.get_runs()]) + capsys.readouterr().err
    assert "The source `app` has 7 of [withheld]." in kept
    assert MARK not in kept


def test_the_forget_job_opts_out_and_names_a_missing_file(project):
    assert forget(project, None, "ana", opt_out=True, confirm=True).success
    project.write("logs/a.jsonl", votes("ana", "csv", "csv", "csv") + votes("ben", "pdf", "pdf", "pdf"))
    project.run()
    assert project.facts() == [("ben", "pdf")]
    project.write("value.txt", "pdf\n")
    assert forget(project, None, "ben", predicate="format", value_file="value.txt", confirm=True).success
    assert project.facts() == []
    missing = forget(project, None, subjects_file="absent.txt")
    assert failure(missing) == "Cannot read `subjects_file`: No such file or directory."
