"""The weekly backtest, and its warning when the facts become less reliable."""

from collections.abc import Iterator

import dagster as dg

from factfold.evaluate import backtest as replay
from factfold.evaluate.drift import RECENT_DAYS, USUAL_DAYS, drifts
from factfold.evaluate.replay import Evidence
from factfold.orchestration.assets import GROUP
from factfold.orchestration.resources import Factfold

# Given as numbers, which Dagster plots from week to week.
_PLOTTED = ("coverage", "precision", "brier", "calibration_error", "calibrated_brier", "calibrated_error")
_DRIFT = dg.AssetCheckSpec(
    "drift",
    asset="backtest",
    description=f"The last {RECENT_DAYS} days are predicted about as well as the {USUAL_DAYS} before.",
)


@dg.asset(deps=["facts"], check_specs=[_DRIFT], group_name=GROUP, kinds={"duckdb"})
def backtest(context: dg.AssetExecutionContext, factfold: Factfold) -> Iterator[dg.MaterializeResult[None]]:
    """How often the table predicted the next episode, one row for each predicate and method."""
    with factfold.pipeline(context, create=False) as pipeline:
        result = replay.backtest(
            Evidence(pipeline.warehouse, pipeline.decisions, pipeline.configured_as_of())
        )
    rows, compared = result.rows(), drifts(result)
    warnings = [f"{name}: {drift}." for name, found in compared.items() for drift in found]
    plotted = {
        f"{row['predicate']}/{name}": row[name]
        for row in rows
        for name in _PLOTTED
        if row["method"] == "factfold" and row[name] is not None
    }
    yield dg.MaterializeResult(
        metadata={"votes": result.votes, **plotted, "methods": dg.MetadataValue.json(rows)},
        check_results=[
            dg.AssetCheckResult(
                check_name=_DRIFT.name,
                passed=not warnings,
                severity=dg.AssetCheckSeverity.WARN,
                description=" ".join([*warnings, "See `factfold tune`."]) if warnings else None,
                metadata={"predicates_compared": len(compared)},
            )
        ],
    )


run_backtest = dg.define_asset_job(
    "run_backtest", selection=[backtest], description="Judge the stored votes, and warn of drift."
)

weekly = dg.ScheduleDefinition(
    name="weekly",
    job=run_backtest,
    cron_schedule="0 4 * * 1",
    execution_timezone="UTC",
    default_status=dg.DefaultScheduleStatus.RUNNING,
    description="Runs the backtest on Mondays.",
)
