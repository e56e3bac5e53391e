import dagster as dg
import pytest

from factfold.orchestration.definitions import definitions_for
from tests.analysis.evaluate.habits import habits
from tests.orchestration.launching import launch, metadata


@pytest.mark.slow
@pytest.mark.parametrize(("loyalty", "passed"), [(0.9, True), (0.6, False)])
def test_the_check_warns_when_habits_loosen(project, loyalty, passed):
    project.write("logs/a.jsonl", habits(days=90) + habits(days=28, first_day=90, loyalty=loyalty, seed=2))
    with project.pipeline() as pipeline:
        pipeline.ingest()

    result = launch(project, "run_backtest")

    [check] = result.get_asset_check_evaluations()
    assert result.success
    assert (check.passed, check.severity) == (passed, dg.AssetCheckSeverity.WARN)
    assert check.metadata["predicates_compared"].value == 1
    assert passed or ("precision fell" in check.description and "calibration error rose" in check.description)
    found = metadata(result, "backtest")
    assert found["votes"] == 30 * 118
    own = found["methods"][0]
    assert (own["method"], found["format/precision"]) == ("factfold", own["precision"])
    assert found["format/verdict"].startswith(f"Right {own['precision']:.0%} of the time")
    assert "u17" not in str(found)


@pytest.mark.slow
def test_the_check_does_not_pass_on_nothing(project):
    project.write("logs/a.jsonl", habits(days=5))
    with project.pipeline() as pipeline:
        pipeline.ingest()
    [check] = launch(project, "run_backtest").get_asset_check_evaluations()
    assert not check.passed
    assert check.description.startswith("Nothing was compared")


def test_it_runs_weekly(project):
    schedule = definitions_for(project.config_path).resolve_schedule_def("weekly")

    assert (schedule.cron_schedule, schedule.job_name) == ("0 4 * * 1", "run_backtest")
