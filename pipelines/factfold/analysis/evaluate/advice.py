"""Which threshold to change: each is tried by replaying the votes under it."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from factfold.analysis.evaluate.replay import Evidence
from factfold.analysis.evaluate.trials import MIN_EXAMPLES, sampling_step
from factfold.analysis.evaluate.tuning import STANDARD_ERRORS
from factfold.engine.graph import Row

# Each setting's column in `thresholds`, and the values that are tried. A window of None is all episodes.
_CANDIDATES: dict[str, tuple[str, tuple[float | None, ...]]] = {
    "min_support": ("support_billionths", (0.5, 0.6, 0.8, 0.9)),
    "min_episodes": ("min_episodes", (2, 5)),
    "window": ("window_size", (None, 5, 10, 20)),
}
_RULES = """
    select predicate, support_billionths / 1e9 as min_support, min_episodes, window_size as window
    from main.rules where path is not null
"""
_WEEKS = """
    select
        predicate, subject_no, date_trunc('week', day) as week,
        sum(votes)::bigint as given, sum(agreed)::bigint as hits
    from predictions where status = 'active' group by all
"""
# A change is worth naming once it gains as much as one more right answer in this many votes.
_VOTES_A_GAIN = 20


@dataclass(frozen=True)
class Outcome:
    """How many answers active facts gave, and how many of them the episode then agreed with."""

    given: int
    hits: int

    @property
    def misses(self) -> int:
        return self.given - self.hits


@dataclass(frozen=True)
class Advice:
    setting: str
    present: float | None
    proposed: float | None
    before: Outcome
    after: Outcome
    gain: float


def advise(evidence: Evidence) -> dict[str, Advice | None]:
    """The best change for each predicate that has enough votes to tell; None where none gains more than noise."""
    rules: dict[str, Row] = {}
    weeks: dict[tuple[str, float | None] | None, list[pl.DataFrame]] = {}
    days = []
    for number, shard in enumerate(evidence.shards(sampling_step(evidence))):
        rules = {rule["predicate"]: rule for rule in shard.rows(_RULES)}
        days.append(shard.frame("daily_votes"))
        for trial, thresholds in [(None, "from topics"), *_trials()]:
            shard.give(thresholds=thresholds)
            weeks.setdefault(trial, []).append(shard.frame(_WEEKS).with_columns(shard=number))
    results = {trial: pl.concat(parts) for trial, parts in weeks.items()}
    votes = dict(pl.concat(days).group_by("predicate").agg(pl.col("votes").sum()).rows())
    return {
        name: _best(rules[name], count, {key: rows.filter(predicate=name) for key, rows in results.items()})
        for name, count in votes.items()
        if count >= MIN_EXAMPLES
    }


def _trials() -> Iterator[tuple[tuple[str, float | None], str]]:
    for setting, (column, values) in _CANDIDATES.items():
        for value in values:
            stored = "null" if value is None else round(value * 1e9) if setting == "min_support" else value
            yield (setting, value), f"select * replace ({stored}::integer as {column}) from topics"


def _best(
    rule: Row, votes: int, results: dict[tuple[str, float | None] | None, pl.DataFrame]
) -> Advice | None:
    """As in `tune`, a fact pays where it is right more often than the present `min_support`, and a subject's
    week is one observation."""
    stake = min(rule["min_support"], 0.95)
    earnings, present = pl.col("hits") - stake * pl.col("given"), results[None]
    best, best_gain = None, (1 - stake) * votes / _VOTES_A_GAIN
    for trial, rows in results.items():
        if trial is None or not _is_allowed(rule | dict([trial])):
            continue
        pairs = pl.concat([rows.with_columns(gain=earnings), present.with_columns(gain=-earnings)])
        gains = pairs.group_by("shard", "subject_no", "week").agg(pl.col("gain").sum())["gain"]
        if (gain := float(gains.sum())) > max(best_gain, STANDARD_ERRORS * float((gains**2).sum()) ** 0.5):
            setting, value = trial
            best, best_gain = (
                Advice(setting, rule[setting], value, _outcome(present), _outcome(rows), gain),
                gain,
            )
    return best


def _is_allowed(rule: Row) -> bool:
    return rule["window"] is None or bool(rule["window"] >= rule["min_episodes"])


def _outcome(weeks: pl.DataFrame) -> Outcome:
    return Outcome(int(weeks["given"].sum()), int(weeks["hits"].sum()))
