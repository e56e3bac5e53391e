"""What the table would have said under other settings."""

import logging
import math
from dataclasses import dataclass, replace
from datetime import date
from typing import Self

import polars as pl

from factfold.analysis.evaluate.calibrator import fit_coefficients
from factfold.analysis.evaluate.replay import Evidence
from factfold.analysis.evaluate.scores import Row, scores
from factfold.config.predicate import Rule
from factfold.consolidate.rules import rule_rows
from factfold.engine.graph import Graph

log = logging.getLogger("factfold")

MIN_EXAMPLES = 200
_MAX_EVENTS = 1_000_000
# At 1, a right answer would earn nothing.
_MAX_STAKE = 0.95
_OTHER_WINDOW = """
    select * replace (if(list_contains($names, predicate), $window::integer, window_size) as window_size) from topics
"""


@dataclass(frozen=True)
class Trials:
    """One predicate's forecasts under each of some windows, and its judged votes by day."""

    graph: Graph
    forecasts: dict[int | None, pl.DataFrame]
    days: pl.DataFrame

    @property
    def votes(self) -> int:
        return int(self.days["votes"].sum())

    def split(self, day: date) -> tuple[Self, Self]:
        earlier, later = (
            replace(
                self,
                forecasts={window: rows.filter(is_in) for window, rows in self.forecasts.items()},
                days=self.days.filter(is_in),
            )
            for is_in in (pl.col("day") < day, pl.col("day") >= day)
        )
        return earlier, later

    def merits(self, rule: Rule) -> pl.DataFrame:
        self._publish(rule, self.forecasts[rule.window])
        return self.graph.frame("weekly_merits", stake=min(rule.min_support, _MAX_STAKE))

    def calibrated(self, rule: Rule) -> Rule:
        """The rule with coefficients fitted to these days, or with none if they have too few predictions."""
        voted = self.forecasts[rule.window].filter("is_voted")
        if voted["votes"].sum() < MIN_EXAMPLES:
            return replace(rule, calibration={})
        self._publish(rule, voted)
        return replace(rule, calibration=fit_coefficients(self.graph.frame("examples")))

    def figures(self, rule: Rule) -> Row:
        """Both confidences are scored on the voted facts, since no other has a calibrated one."""
        forecasts = self.forecasts[rule.window]
        whole = self._scores(rule, forecasts, "factfold")
        voted = forecasts.filter("is_voted")
        plain = whole if len(voted) == len(forecasts) else self._scores(rule, voted, "factfold")
        calibrated = self._scores(rule, voted, "calibrated")
        return {
            **{name: whole[name] for name in ("coverage", "precision")},
            **{name: plain[name] for name in ("predictions", "brier", "calibration_error")},
            "calibrated_brier": calibrated["brier"],
            "calibrated_error": calibrated["calibration_error"],
        }

    def _scores(self, rule: Rule, forecasts: pl.DataFrame, method: str) -> Row:
        self._publish(rule, forecasts)
        self.graph.give(answers="from table_answers where method = $method")
        return scores(self.graph.frame("answer_tallies", method=method), self.votes)

    def _publish(self, rule: Rule, forecasts: pl.DataFrame) -> None:
        self.graph.give(forecasts=forecasts.to_arrow(), rules=rule_rows([rule]))


def run_trials(evidence: Evidence, windows: dict[str, list[int | None]], graph: Graph) -> dict[str, Trials]:
    """Count the votes again under each predicate's windows. The trials are then judged on `graph`."""
    found: dict[int | None, list[pl.DataFrame]] = {window: [] for own in windows.values() for window in own}
    days, shards = [], len(evidence.warehouse.shards) + 1
    for number, shard in enumerate(evidence.shards(sampling_step(evidence))):
        shard.give(thresholds=_OTHER_WINDOW)
        for window, parts in found.items():
            shard.bind(window=window, names=[name for name, own in windows.items() if window in own])
            # Each shard numbers its own subjects and ballots, and so does the count of the shared ones.
            own_number = ", ".join(
                f"{name}::bigint * {shards} + {number} as {name}" for name in ("subject_no", "ballot_no")
            )
            parts.append(shard.frame(f"select * replace ({own_number}) from forecasts"))
        days.append(shard.frame("daily_votes"))
    return {
        name: Trials(
            graph,
            {window: pl.concat(found[window]).filter(predicate=name) for window in own},
            pl.concat(days).filter(predicate=name),
        )
        for name, own in windows.items()
    }


def sampling_step(evidence: Evidence) -> int:
    """Every trial is held in memory, and beyond a million events more subjects change no choice."""
    events = subjects = 0
    for number in evidence.warehouse.shards:
        with evidence.warehouse.open(number, read_only=True) as shard:
            events += shard.scalar("select count(*) from counted_events", as_of=evidence.as_of)
            subjects += shard.scalar("select count(distinct (tenant, subject)) from counted_events")
    step = max(1, min(math.ceil(events / _MAX_EVENTS), subjects // 1000))
    if step > 1:
        log.info("Trying settings on one subject in %d.", step)
    return step
