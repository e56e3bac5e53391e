"""Chooses each predicate's window and decay on the earlier votes, and measures the result on the later ones."""

from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

import polars as pl

from factfold.config.predicate import Rule
from factfold.evaluate.replay import Evidence
from factfold.evaluate.scores import Row
from factfold.evaluate.trials import MIN_EXAMPLES, Trials, run_trials

_WINDOWS = (None, 50, 20, 10, 5)
# None is 0, under which no fact would ever go stale.
_DECAY_RATES = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1)
_EARLIER_SHARE = 0.7
# A gain must be this many standard errors, which allows for several candidates, and large enough to matter.
_STANDARD_ERRORS = 2.5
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
    with evidence.warehouse.connect() as con:
        trials = run_trials(evidence, windows, con)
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
    stages = {"before": before, "after": chosen}
    if before.window:
        stages = {"no window": replace(before, window=None), **stages}
    figures = [
        {
            "settings": stage,
            "window": rule.window or "all",
            "decay_rate": rule.decay_rate,
            **held_out.figures(earlier.calibrated(rule)),
        }
        for stage, rule in stages.items()
    ]
    if figures[-1]["calibrated_brier"] is None:
        notes.append(
            f"Too few facts to calibrate: it takes {MIN_EXAMPLES} predictions, and later ones to test on."
        )
        return Tuning(before, chosen, notes, first_held_out, figures)
    notes += [
        _calibration_gain(row) for row in figures if row["settings"] != "after" and row["calibrated_brier"]
    ]
    # The stored coefficients also learn from the held-out days, which are the most like those to come.
    return Tuning(before, trials.calibrated(chosen), notes, first_held_out, figures)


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
    """The candidate with the largest gain that is beyond noise. A subject's week is one observation."""
    baseline = trials.merits(current).select("subject_no", "week", gain=-merit)
    best = current
    for candidate in candidates:
        if candidate == current:
            continue
        own = trials.merits(candidate).select("subject_no", "week", gain=merit)
        gains = pl.concat([own, baseline]).group_by("subject_no", "week").sum()["gain"].to_numpy()
        gain = round(gains.sum(), 6)
        if gain > max(least_gain, _STANDARD_ERRORS * (gains @ gains) ** 0.5):
            best, least_gain = candidate, gain
    return best


def _verdict(name: str, before: object, after: object) -> str:
    if before == after:
        return f"`{name}` stays {before}: no other gains more than noise."
    return f"`{name}` goes from {before} to {after}."


def _calibration_gain(row: Row) -> str:
    change = row["calibrated_brier"] / max(row["brier"], 1e-6) - 1
    return (
        f"At window {row['window']}, `calibrated_confidence` has a Brier score {abs(change):.1%} "
        f"{'above' if change > 0 else 'below'} that of `confidence` at decay {row['decay_rate']:g}, on the same facts."
    )
