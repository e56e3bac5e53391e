"""The weekly backtest, and its warning when the facts become less reliable."""

from collections.abc import Iterator
from typing import Any

import dagster as dg

from factfold.analysis.evaluate import backtest as replay
from factfold.analysis.evaluate.drift import RECENT_DAYS, USUAL_DAYS, drifts
from factfold.analysis.evaluate.replay import Evidence
from factfold.analysis.evaluate.verdict import verdict
from factfold.orchestration.assets import store_asset
from factfold.orchestration.names import Names
from factfold.orchestration.resources import factfold_of

# Given as numbers, which Dagster plots from week to week.
_PLOTTED = ("coverage", "precision", "brier", "calibration_error", "calibrated_brier", "calibrated_error")
_DESCRIPTION = """\
How often the table predicted the next episode, one row for each predicate and method.

| score | is | good |
| --- | --- | --- |
| `coverage` | the share of episodes that had an active fact | higher; stricter thresholds trade it for precision |
| `precision` | the share of those facts that the episode agreed with | above `min_support` and the simple rules |
| `brier` | the mean squared gap between confidence and outcome | lower; always saying 0.5 scores 0.25 |
| `calibration_error` | how far confidence is from the share that agreed | under 0.05; else run `factfold tune` |

`calibrated_brier` and `calibrated_error` are the last two for `calibrated_confidence`.
"""


def backtest(names: Names) -> dg.AssetsDefinition:
    rule = f"The last {RECENT_DAYS} days are predicted about as well as the {USUAL_DAYS} before."

    @store_asset(
        names,
        "backtest",
        "duckdb",
        description=_DESCRIPTION,
        deps=[names.key("facts")],
        check_specs=[dg.AssetCheckSpec("drift", asset=names.key("backtest"), description=rule)],
    )
    def judge(context: dg.AssetExecutionContext) -> Iterator[dg.MaterializeResult[None]]:
        with factfold_of(context, names).pipeline(context, create=False) as pipeline:
            result = replay.backtest(
                Evidence(pipeline.warehouse, pipeline.decisions, pipeline.configured_as_of())
            )
        rows = result.rows()
        scores: dict[str, Any] = {}
        for own in (row for row in rows if row["method"] == "factfold"):
            scores[f"{own['predicate']}/verdict"] = verdict(own, rows)
            scores |= {f"{own['predicate']}/{name}": own[name] for name in _PLOTTED if own[name] is not None}
        yield dg.MaterializeResult(
            metadata={"votes": result.votes, **scores, "methods": dg.MetadataValue.json(rows)},
            check_results=[_drift(drifts(result))],
        )

    return judge


def backtest_job(names: Names) -> Any:
    return dg.define_asset_job(
        names.of("run_backtest"),
        selection=[names.key("backtest")],
        description="Judge the stored votes, and warn of drift.",
        executor_def=dg.in_process_executor,
    )


def weekly(names: Names, job: Any) -> dg.ScheduleDefinition:
    return dg.ScheduleDefinition(
        name=names.of("weekly"),
        job=job,
        cron_schedule="0 4 * * 1",
        execution_timezone="UTC",
        default_status=dg.DefaultScheduleStatus.RUNNING,
        description="Runs the backtest on Mondays.",
    )


def _drift(compared: dict[str, list[str]]) -> dg.AssetCheckResult:
    warnings = [f"{name}: {drift}." for name, found in compared.items() for drift in found]
    description = None
    if not compared:
        description = (
            f"Nothing was compared: no predicate has enough predictions both in the last {RECENT_DAYS} days "
            "and before them."
        )
    elif warnings:
        description = " ".join([*warnings, "See `factfold tune`."])
    return dg.AssetCheckResult(
        check_name="drift",
        passed=description is None,
        severity=dg.AssetCheckSeverity.WARN,
        description=description,
        metadata={"predicates_compared": len(compared)},
    )
