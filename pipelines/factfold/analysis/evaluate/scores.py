"""From the sums of `sql/analysis/evaluate/answer_tallies.sql` to the figures that people read."""

from typing import Any

import polars as pl

Row = dict[str, Any]


def ratio(part: float, whole: float) -> float | None:
    # Rounded, since the order of a sum of floats differs with the number of shards.
    return round(part / whole, 6) if whole else None


def scores(tallies: pl.DataFrame, votes: int) -> Row:
    """One method on one predicate, over days that had this many judged votes."""
    total = tallies.drop("predicate", "method", "day").sum().row(0, named=True)
    gap = reliability(tallies).select((pl.col("hits") - pl.col("expected_hits")).abs().sum()).item()
    return {
        "coverage": ratio(total["covered"], votes),
        "answers": total["given"],
        "precision": ratio(total["given_hits"], total["given"]),
        "flips_per_100_votes": ratio(100 * total["flips"], votes),
        "predictions": total["predictions"],
        "brier": ratio(total["squared_error"], total["predictions"]),
        "calibration_error": ratio(gap, total["predictions"]),
    }


def reliability(tallies: pl.DataFrame) -> pl.DataFrame:
    """Predictions, hits and expected hits in ten equal bins of confidence."""
    sums = pl.col("predictions", "hits", "expected_hits").sum()
    return tallies.group_by(tenth=pl.col("twentieth") // 2).agg(sums).sort("tenth")


def trade_off(tallies: pl.DataFrame, votes: int) -> pl.DataFrame:
    """Coverage and precision for a reader who asks for less and less confidence."""
    bins = tallies.group_by("twentieth").agg(pl.col("covered", "given", "given_hits").sum())
    return (
        bins.filter(pl.col("given") > 0)
        .sort("twentieth", descending=True)
        .select(
            coverage=pl.col("covered").cum_sum() / votes,
            precision=pl.col("given_hits").cum_sum() / pl.col("given").cum_sum(),
        )
    )
