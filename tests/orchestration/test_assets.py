from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import dagster as dg
import pytest

from factfold.orchestration.definitions import definitions_for
from factfold.publish.checks import CHECKS
from tests.orchestration.launching import days, failure, launch, metadata
from tests.project import KEY, votes

JANUARY = {"as_of": "2026-01-31"}


def only(*names):
    return [dg.AssetKey(name) for name in names]


def test_the_job_publishes_what_the_command_does(project, other_project):
    for each in (project, other_project):
        each.write("logs/a.jsonl", votes("ana", "csv", "csv", "csv") + votes("ben", "pdf"))
    result = launch(project, settings=JANUARY)
    other_project.run()
    assert project.table() == other_project.table()
    assert metadata(result, "episodes")["events_new"] == 4
    assert metadata(result, "facts").items() >= {"version": 1, "published": True, "added": 1}.items()
    passed = {check.check_name for check in result.get_asset_check_evaluations() if check.passed}
    assert passed == set(CHECKS)

    again = metadata(launch(project, settings=JANUARY), "facts")
    assert again.items() >= {"version": 1, "published": False, "dagster/row_count": 1}.items()


def test_flights_give_the_known_answer(project, public_data):
    source = {
        "path": str(public_data / "flights.csv.gz"),
        "null_values": ["NA"],
        "fields": {"subject": "tailnum", "time": "time_hour"},
    }
    project.configure(sources={"flights": source}, predicates={"origin": {"from": "origin"}})
    result = launch(project, tags=days("2013-01-01", "2013-01-02"), settings={"as_of": "2014-01-01"})
    counts = {"dagster/row_count": 2681, "active": 2446, "stale": 186, "contested": 49}
    assert metadata(result, "facts").items() >= counts.items()
    facts = {fact["subject"]: fact for fact in project.table()}
    assert sum(fact["evidence_count"] for fact in facts.values()) == 222_407
    plane = facts["N14228"]
    assert (plane["object"], plane["evidence_count"], plane["total_count"]) == ("EWR", 102, 111)
    assert round(plane["confidence"], 6) == 0.882888


def test_a_backfill_reads_its_days_again_and_keeps_as_of(project):
    project.configure(as_of="latest")
    for user, first_day in (("ana", 1), ("ben", 6), ("cy", 9)):
        project.write(f"logs/{user}.jsonl", votes(user, "csv", "csv", "csv", first_day=first_day))
    project.run()
    project.write("logs/new.jsonl", votes("di", "pdf", "pdf", "pdf", first_day=20))

    result = launch(project, tags=days("2026-01-04", "2026-01-06"))
    read = metadata(result, "episodes")
    assert (read["files_read"], read["events_new"]) == (2, 3)
    assert [(row["facts"], row["as_of"][:10]) for row in project.json("versions")] == [
        (3, "2026-01-31"),
        (4, "2026-01-31"),
    ]
    explicit = launch(project, partition_key="2026-01-03", settings={"as_of": "2026-01-03"})
    assert metadata(explicit, "episodes")["files_read"] == 1
    assert project.facts() == [("ana", "csv")]


def test_the_second_run_of_an_asset_backfill_keeps_as_of(project):
    project.configure(as_of="latest")
    project.write("logs/a.jsonl", votes("ana", "csv", "csv", "csv"))
    project.run()
    result = launch(project, asset_selection=only("facts"), tags={"dagster/backfill": "abc"})
    assert metadata(result, "facts")["as_of"].startswith("2026-01-31")


def test_the_nightly_run_takes_late_records_and_reads_nothing_twice(project):
    project.write("logs/a.jsonl", votes("ana", "csv", "csv", first_day=20))
    project.run()
    project.write("logs/late.jsonl", votes("ana", "csv"))
    definitions = definitions_for(project.config_path)
    schedule = definitions.resolve_schedule_def("nightly")
    assert schedule.default_status is dg.DefaultScheduleStatus.RUNNING
    with dg.build_schedule_context(
        scheduled_execution_time=datetime(2026, 1, 22, 2, tzinfo=UTC),
        repository_def=definitions.get_repository_def(),
    ) as context:
        [request] = schedule.evaluate_tick(context).run_requests
    assert request.partition_key == "2026-01-21"
    result = launch(
        project, tags=request.tags, settings=request.run_config["resources"]["factfold"]["config"]
    )
    assert metadata(result, "episodes")["events_read"] == 1
    assert project.facts() == [("ana", "csv")]


@pytest.mark.parametrize("selection", [None, only("facts")])
def test_a_failed_check_blocks_the_publish_until_consent(project, selection):
    project.write("logs/a.jsonl", votes("ana", "csv", "csv", "csv") + ["{broken"] * 10)
    assert launch(project, asset_selection=only("episodes")).success
    blocked = launch(project, asset_selection=selection)
    assert not blocked.success
    assert not list(project.store.glob("versions/*"))
    if selection:
        reason = failure(blocked)
    else:
        [failed] = [check for check in blocked.get_asset_check_evaluations() if not check.passed]
        assert failed.check_name == "reject_rate"
        assert "facts" not in {event.step_key for event in blocked.all_events if event.is_step_start}
        reason = failed.description
    assert "10 of 13 new records" in reason
    assert "set `accept_rejects` in the run's config" in reason
    assert launch(project, asset_selection=selection, settings={"accept_rejects": True}).success
    assert project.facts() == [("ana", "csv")]


def test_runs_that_start_together_take_turns(project):
    project.write("logs/a.jsonl", votes("ana", "csv", "csv", "csv"))
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda _: launch(project, settings=JANUARY), range(2)))
    assert sorted(metadata(result, "facts")["published"] for result in results) == [False, True]


def test_a_preview_is_asked_for_and_leaves_out_sensitive_facts(project, monkeypatch):
    monkeypatch.setenv("FACTFOLD_KEY", KEY)
    project.configure(predicates={"format": {"from": "format"}, "ill": {"from": "ill", "sensitive": True}})
    project.write("logs/a.jsonl", votes("ana", "csv", "csv", "csv", ill="flu"))
    assert "preview" not in metadata(launch(project), "facts")
    project.configure(dagster={"previews": True})
    shown = metadata(launch(project), "facts")
    assert shown["dagster/row_count"] == 2
    assert [record.data["object"] for record in shown["preview"].records] == ["csv"]


def test_a_bad_setting_is_a_plain_failure(project):
    assert failure(launch(project, settings={"as_of": "soon"})).startswith("Cannot read the time 'soon'.")
