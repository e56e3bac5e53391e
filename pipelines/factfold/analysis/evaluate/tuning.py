"""Chooses each predicate's window and decay on earlier votes, and measures the result on later ones."""

from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache
from typing import Any

import polars as pl

from factfold.analysis.evaluate.replay import Evidence
from factfold.analysis.evaluate.scores import Row
from factfold.analysis.evaluate.trials import MIN_EXAMPLES, Trials, run_trials
from factfold.config.predicate import Rule

# Longest first, so that a shorter one has to prove itself.
_WINDOWS = (None, 50, 20, 10, 5)
# 0 is left out, since under it no fact would ever go stale.
_DECAY_RATES = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1)
_EARLIER_SHARE = 0.7
# A gain must be this many standard errors, which allows for several candidates, and large enough to matter.
STANDARD_ERRORS = 2.5
_MIN_EARNINGS_A_VOTE = 0.002
_MIN_SHARE_OF_ERROR = 0.01


@dataclass(frozen=True)
class Tuning:
    before: Rule
    after: Rule
    notes: list[str]
    held_out_from: date | None = None
    # The held-out period's figures under each set of settings.
    figures: list[Row] = field(default_factory=list)

    @property
    def changes(self) -> dict[str, Any]:
        """What to set in the predicate's configuration."""
        after = self.after
        settings = {
            "window": after.window or "all",
            "decay_rate": after.decay_rate,
            "calibration": {"fitted_for": after.ballot, "coefficients": after.calibration},
        }
        if not after.calibration:
            del settings["calibration"]
        return {
            key: value for key, value in settings.items() if getattr(after, key) != getattr(self.before, key)
        }


def tune(evidence: Evidence, rules: list[Rule], *, keep_settings: bool = False) -> list[Tuning]:
    others = (None,) if keep_settings else _WINDOWS
    windows = {
        rule.predicate: [
            window
            for window in dict.fromkeys([rule.window, *others])
            if not window or window >= rule.min_episodes
        ]
        for rule in rules
    }
    with evidence.warehouse.connect() as graph:
        trials = run_trials(evidence, windows, graph)
        return [_tune_one(rule, trials[rule.predicate], keep_settings) for rule in rules]


def _tune_one(before: Rule, trials: Trials, keep_settings: bool) -> Tuning:
    first_held_out = _first_held_out_day(trials.days)
    earlier, held_out = trials.split(first_held_out or date.max)
    if earlier.votes < MIN_EXAMPLES or not held_out.votes:
        note = (
            f"Too little data, so the settings are kept: {trials.votes:,} judged vote(s) on "
            f"{trials.days['day'].n_unique():,} day(s). It takes {MIN_EXAMPLES}, and later days to test on."
        )
        return Tuning(before, before, [note])
    chosen, notes = replace(before, calibration={}), []
    if not keep_settings:
        chosen = _with_best_decay(_with_best_window(chosen, earlier), earlier)
        notes = [
            _verdict("window", before.window or "all", chosen.window or "all"),
            _verdict("decay_rate", before.decay_rate, chosen.decay_rate),
        ]
    figures = _compare(replace(before, calibration={}), chosen, earlier, held_out)
    if figures[-1]["calibrated_brier"] is None:
        notes.append(
            f"Too few facts to calibrate: it takes {MIN_EXAMPLES} predictions, and later ones to test on."
        )
        return Tuning(before, chosen, notes, first_held_out, figures)
    notes += [
        _calibration_gain(row)
        for row in figures
        if row["settings"] != "after" and row["calibrated_brier"] is not None
    ]
    # The stored coefficients also learn from the held-out days, which are the most like those to come.
    return Tuning(before, trials.calibrated(chosen), notes, first_held_out, figures)


def _compare(before: Rule, after: Rule, earlier: Trials, held_out: Trials) -> list[Row]:
    """Each row's calibrator is fitted to the earlier days alone."""

    @cache
    def figures(window: int | None, decay_rate: float) -> Row:
        rule = earlier.calibrated(replace(before, window=window, decay_rate=decay_rate))
        return {"window": window or "all", "decay_rate": decay_rate, **held_out.figures(rule)}

    stages = {"no window": replace(before, window=None)} if before.window else {}
    stages |= {"before": before, "after": after}
    return [{"settings": stage, **figures(rule.window, rule.decay_rate)} for stage, rule in stages.items()]


def _first_held_out_day(days: pl.DataFrame) -> date | None:
    daily = days.group_by("day").agg(pl.col("votes").sum()).filter(pl.col("votes") > 0).sort("day")
    later = daily.filter(pl.col("votes").cum_sum() > _EARLIER_SHARE * pl.col("votes").sum())
    first: date | None = later["day"].to_list()[0] if len(later) else None
    return first


def _with_best_window(rule: Rule, trials: Trials) -> Rule:
    """Windows give different facts, so they are compared by what their active facts earn."""
    candidates = [replace(rule, window=window) for window in trials.forecasts]
    return _best(rule, candidates, trials, pl.col("earnings"), _MIN_EARNINGS_A_VOTE * trials.votes)


def _with_best_decay(rule: Rule, trials: Trials) -> Rule:
    """Decay rates give the same facts, so they are compared by the Brier score of `confidence`."""
    candidates = [replace(rule, decay_rate=rate) for rate in _DECAY_RATES]
    least = _MIN_SHARE_OF_ERROR * float(trials.merits(rule)["squared_error"].sum())
    return _best(rule, candidates, trials, -pl.col("squared_error"), least)


def _best(current: Rule, candidates: list[Rule], trials: Trials, merit: pl.Expr, least_gain: float) -> Rule:
    """Each candidate must beat the best so far by more than noise. A subject's week is one observation."""
    best, best_merits = current, trials.merits(current)
    for candidate in candidates:
        if candidate == current:
            continue
        merits = trials.merits(candidate)
        pairs = pl.concat([merits.with_columns(gain=merit), best_merits.with_columns(gain=-merit)])
        gains = pairs.group_by("subject_no", "week").agg(pl.col("gain").sum())["gain"]
        if gains.sum() > max(least_gain, STANDARD_ERRORS * float((gains**2).sum()) ** 0.5):
            best, best_merits = candidate, merits
    return best


def _verdict(name: str, before: object, after: object) -> str:
    if before == after:
        return f"`{name}` stays {before}: no other gains more than noise."
    return f"`{name}` goes from {before} to {after}."


def _calibration_gain(row: Row) -> str:
    change = row["calibrated_brier"] / max(row["brier"], 1e-6) - 1
    return (
        f"At window {row['window']}, `calibrated_confidence` has a Brier score {abs(change):.1%} "
        f"{'above' if change > 0 else 'below'} that of `confidence` at decay {row['decay_rate']:g}, "
        "on the same facts."
    )
