"""Whether the newest votes are predicted worse than those before them."""

import math
from datetime import date, timedelta

import polars as pl

from factfold.analysis.evaluate.backtest import Backtest
from factfold.analysis.evaluate.scores import scores

RECENT_DAYS = 28
USUAL_DAYS = 182
_MIN_PREDICTIONS = 100
_TOLERANCE = 0.05


def drifts(result: Backtest) -> dict[str, list[str]]:
    """What has drifted, for each predicate that has enough predictions in both periods to tell."""
    found = {}
    for name in result.predicates:
        own = result.of(name)
        newest: date = max(own.days["day"])
        start = newest - timedelta(days=RECENT_DAYS - 1)
        recent = own.since(start)
        usual = own.since(start - timedelta(days=USUAL_DAYS)).where(pl.col("day") < start)
        given = min(int(period.tallies_of("factfold")["given"].sum()) for period in (usual, recent))
        if given >= _MIN_PREDICTIONS:
            found[name] = _compare(usual, recent, given)
    return found


def _compare(usual: Backtest, recent: Backtest, given: int) -> list[str]:
    # The confidence that readers can filter on, once there is one.
    method = "calibrated" if len(recent.tallies_of("calibrated")) else "factfold"
    # Three standard errors of a share, at its noisiest.
    tolerance = max(_TOLERANCE, 1.5 / math.sqrt(given))
    found = []
    before, now = (period.figures()["precision"] for period in (usual, recent))
    if before - now > tolerance:
        found.append(f"precision fell from {before:.3f} to {now:.3f}")
    before, now = (
        scores(period.tallies_of(method), period.votes)["calibration_error"] or 0
        for period in (usual, recent)
    )
    if now - before > tolerance:
        found.append(f"calibration error rose from {before:.3f} to {now:.3f}")
    return found
