from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import dagster as dg
import pytest

from factfold.orchestration.definitions import definitions_for
from factfold.pipeline import Pipeline
from factfold.publish.checks import CHECKS
from tests.orchestration.launching import day_counts, days, failure, launch, metadata, totals
from tests.project import CHATS, KEY, chat, votes

pytestmark = pytest.mark.slow

JANUARY = {"as_of": "2026-01-31"}


def only(*names):
    return [dg.AssetKey(name) for name in names]


def test_the_job_publishes_what_the_command_does(project, other_project):
    for each in (project, other_project):
        each.write("logs/a.jsonl", votes("ana", "csv", "csv", "csv") + votes("ben", "pdf"))
    result = launch(project, settings=JANUARY)
    other_project.run()
    assert project.table() == other_project.table()
    assert totals(result)["events_new"] == 4
    assert metadata(result, "facts").items() >= {"version": 1, "published": True, "added": 1}.items()
    passed = {check.check_name for check in result.get_asset_check_evaluations() if check.passed}
    assert passed == {*CHECKS, "no_warnings"}
    assert "preview" not in metadata(result, "facts")


def test_statements_show_a_models_usage_and_fail_with_the_providers_reason(project, endpoint):
    project.configure(
        sources={"chats": CHATS | {"extract": "llm"}}, llm={"base_url": endpoint.url, "model": "m"}
    )
    project.write("chats/a.jsonl", [chat("ana", 1, "I like blues")])
    with project.pipeline() as pipeline:
        pipeline.ingest()
    endpoint.answer = lambda text: (401, {}, f"Bad key for {text}")
    assert failure(launch(project, asset_selection=only("statements"))).endswith("401: Bad key for Hello.")

    endpoint.answer = lambda text: endpoint.completion(usage={"prompt_tokens": 9, "completion_tokens": 2})
    figures = metadata(launch(project, asset_selection=only("statements")), "statements")
    assert figures.items() >= {"llm_calls": 1, "llm_input_tokens": 9, "llm_output_tokens": 2}.items()


def test_each_day_shows_its_own_events_and_rejects(project):
    project.configure(shards=2)
    first, _, third, _, fifth = votes("ana", *["csv"] * 5)
    ben = votes("ben", "pdf", "pdf", first_day=3)
    project.write(
        "logs/a.jsonl", [first, "{broken", third, third, ben[0], {"user": "ana", "time": "?"}, fifth]
    )
    with dg.DagsterInstance.ephemeral() as instance:

        def load(*chosen):
            return day_counts(
                launch(project, asset_selection=only("episodes"), tags=days(*chosen), instance=instance)
            )

        assert load("2026-01-01", "2026-01-03") == {
            "2026-01-01": (1, 1),
            "2026-01-02": (0, 0),
            "2026-01-03": (2, 1),
            "2026-01-05": (1, 0),
        }
        project.write("logs/late.jsonl", votes("cy", "csv"))
        assert load("2026-01-06", "2026-01-06") == {"2026-01-01": (2, 1), "2026-01-06": (0, 0)}


def test_a_backfill_reads_its_days_again_and_keeps_as_of(project):
    project.configure(as_of="latest")
    for user, first_day in (("ana", 1), ("ben", 6), ("cy", 9)):
        project.write(f"logs/{user}.jsonl", votes(user, "csv", "csv", "csv", first_day=first_day))
    project.run()
    project.write("logs/new.jsonl", votes("di", "pdf", "pdf", "pdf", first_day=20))

    result = launch(project, tags=days("2026-01-04", "2026-01-06"))
    read = totals(result)
    assert (read["files_read"], read["events_new"]) == (2, 3)
    assert [(row["facts"], row["as_of"][:10]) for row in project.json("versions")] == [
        (3, "2026-01-31"),
        (4, "2026-01-31"),
    ]
    # A backfill from the asset graph gives the unpartitioned assets a second run, with no days.
    second = launch(project, asset_selection=only("facts"), tags={"dagster/backfill": "abc"})
    assert metadata(second, "facts")["as_of"].startswith("2026-01-31")
    explicit = launch(project, partition_key="2026-01-03", settings={"as_of": "2026-01-03"})
    assert totals(explicit)["files_read"] == 1
    assert project.facts() == [("ana", "csv")]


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
    assert totals(result)["events_read"] == 1
    assert project.facts() == [("ana", "csv")]


def test_a_failed_check_blocks_the_publish_until_consent(project):
    project.write("logs/a.jsonl", votes("ana", "csv", "csv", "csv") + ["{broken"] * 10)
    blocked = launch(project)
    [failed] = [check for check in blocked.get_asset_check_evaluations() if not check.passed]
    assert failed.check_name == "reject_rate"
    assert "facts" not in {event.step_key for event in blocked.all_events if event.is_step_start}
    alone = launch(project, asset_selection=only("facts"))
    for reason in (failed.description, failure(blocked), failure(alone)):
        assert "10 of 13 new records" in reason
        assert "a.jsonl" not in reason
        assert "set `accept_rejects` in the run's config" in reason
    assert not list(project.store.glob("versions/*"))
    assert launch(project, settings={"accept_rejects": True}).success
    assert project.facts() == [("ana", "csv")]


def test_a_cancelled_run_says_so_whatever_the_interrupt_became(project, monkeypatch):
    with dg.DagsterInstance.ephemeral() as instance:

        def interrupted(*_):
            instance.report_run_canceling(instance.get_runs()[0])
            raise RuntimeError("Query interrupted")

        monkeypatch.setattr(Pipeline, "ingest", interrupted)
        [event] = launch(project, instance=instance).get_step_failure_events()
        assert "The run was cancelled. The store is whole" in event.step_failure_data.error.message
        assert instance.get_runs()[0].status is dg.DagsterRunStatus.CANCELED


def test_runs_that_start_together_take_turns(project):
    project.write("logs/a.jsonl", votes("ana", "csv", "csv", "csv"))
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda _: launch(project, settings=JANUARY), range(2)))
    shown = [metadata(result, "facts") for result in results]
    columns = ("published", "added", "version", "dagster/row_count")
    assert sorted([each[name] for name in columns] for each in shown) == [[False, 0, 1, 1], [True, 1, 1, 1]]


def test_a_preview_is_asked_for_and_leaves_out_sensitive_facts(project, monkeypatch):
    monkeypatch.setenv("FACTFOLD_KEY", KEY)
    project.configure(predicates={"format": {"from": "format"}, "ill": {"from": "ill", "sensitive": True}})
    project.write("logs/a.jsonl", votes("ana", "csv", "csv", "csv", ill="flu"))
    project.configure(dagster={"previews": True})
    shown = metadata(launch(project), "facts")
    assert shown["dagster/row_count"] == 2
    assert [record.data["object"] for record in shown["preview"].records] == ["csv"]


def test_a_bad_setting_is_a_plain_failure(project):
    assert failure(launch(project, settings={"as_of": "soon"})).startswith("Cannot read the time 'soon'.")
