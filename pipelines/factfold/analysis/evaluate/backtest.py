"""Judges each vote by what the table, and three simpler rules, said at the start of its day."""

from dataclasses import dataclass
from datetime import date
from typing import Self

import polars as pl

from factfold.analysis.evaluate.alternatives import SCORING
from factfold.analysis.evaluate.replay import Evidence
from factfold.analysis.evaluate.scores import Row, ratio, scores

METHODS = ("factfold", "last_value", "most_common", "running_score")


@dataclass(frozen=True)
class Backtest:
    """Sums by predicate and day. It holds no subject and no value."""

    days: pl.DataFrame
    tallies: pl.DataFrame
    delays: pl.DataFrame

    @property
    def predicates(self) -> list[str]:
        return sorted(self.days["predicate"].unique())

    @property
    def votes(self) -> int:
        return int(self.days["votes"].sum())

    def where(self, condition: pl.Expr) -> Self:
        return type(self)(*(part.filter(condition) for part in (self.days, self.tallies, self.delays)))

    def of(self, predicate: str) -> Self:
        return self.where(pl.col("predicate") == predicate)

    def since(self, day: date) -> Self:
        return self.where(pl.col("day") >= day)

    def tallies_of(self, method: str) -> pl.DataFrame:
        return self.tallies.filter(pl.col("method") == method)

    def rows(self) -> list[Row]:
        """One for each predicate and method."""
        return [
            {"predicate": name, "method": method, **self.of(name).figures(method)}
            for name in self.predicates
            for method in METHODS
        ]

    def figures(self, method: str = "factfold") -> Row:
        delays = self.delays.filter(pl.col("method") == method)["episodes"]
        calibrated = scores(self.tallies_of("calibrated"), self.votes) if method == "factfold" else {}
        return {
            "votes": self.votes,
            "unjudged_votes": self.days["unjudged_votes"].sum(),
            **scores(self.tallies_of(method), self.votes),
            "calibrated_brier": calibrated.get("brier"),
            "calibrated_error": calibrated.get("calibration_error"),
            "changes": delays.len(),
            "changes_noticed": ratio(delays.count(), delays.len()),
            "episodes_to_notice": delays.median(),
        }


def backtest(evidence: Evidence) -> Backtest:
    parts = []
    for shard in evidence.shards():
        shard.add_steps(SCORING)
        parts.append([shard.frame(name) for name in ("daily_votes", "answer_tallies", "delays")])
    return Backtest(*(pl.concat(shards) for shards in zip(*parts, strict=True)))
