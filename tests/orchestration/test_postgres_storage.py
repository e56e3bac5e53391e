"""The jobs, with Dagster's own storage in PostgreSQL, as a deployment has it."""

# ruff: noqa: F811

import dagster as dg
import pytest

from tests.orchestration.launching import day_counts, launch, metadata, tick, values
from tests.project import votes
from tests.servers import database, sql  # noqa: F401


@pytest.fixture
def instance(database, tmp_path):
    # With a limit on pools, each step opens the store anew.
    settings = {
        # SQLAlchemy's default driver is not the one that dagster-postgres installs.
        "storage": {"postgres": {"postgres_url": database.replace(":", "+psycopg2:", 1)}},
        "telemetry": {"enabled": False},
        "concurrency": {"pools": {"default_limit": 1}},
    }
    with dg.DagsterInstance.local_temp(str(tmp_path), overrides=settings) as opened:
        yield opened


@pytest.mark.slow
def test_the_jobs_run_and_agree_with_the_record_of_runs(project, instance, database):
    def run_job(job="publish_facts", **options):
        return launch(project, job, instance=instance, **options)

    project.configure(
        as_of="2026-01-31", dagster={"previews": True}, accept_warnings=["records_rejected"], backup_to="copy"
    )
    project.write("logs/a", [*votes("zzq", *["csv"] * 3), *votes("ben", *["pdf"] * 3), "{broken"])
    published = run_job(partition_key="2026-01-01")
    assert published.success and all(check.passed for check in published.get_asset_check_evaluations())
    assert (metadata(published, "facts")["outcome"], day_counts(published)["2026-01-02"][0]) == (
        "published",
        2,
    )

    project.write("logs/b", ["{broken"] * 10)
    blocked = run_job(partition_key="2026-01-01")
    assert not blocked.success
    project.run(status=1)
    noted = tick(project, "store_changes", instance)
    assert [values(event)["outcome"] for event in noted.asset_events] == ["blocked"]
    assert not tick(project, "store_changes", instance, noted.cursor).asset_events

    def mentions():
        return sql(database, "select count(*) from event_logs where event like '%zzq%'")[0][0]

    assert mentions()
    project.write("people.txt", "zzq\n")
    assert run_job(
        "forget", ops={"erase": {"config": {"subjects_file": "people.txt", "confirm": True}}}
    ).success
    assert run_job("update_catalogue").success
    assert (mentions(), project.facts()) == (0, [("ben", "pdf")])

    runs = project.json("runs")
    assert [(run["started_by"], run["outcome"]) for run in runs] == [
        ("cli", "blocked"),
        ("dagster", "blocked"),
        ("dagster", "published"),
    ]
    assert [run["run_id"] for run in runs[1:]] == [blocked.run_id, published.run_id]
    assert (runs[2]["figures"]["events_new"], runs[2]["warnings"][0]["is_accepted"]) == (6, True)
