"""A seeded event log: daily JSON Lines files, skewed subjects, two habits, a fifth of which change."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl

START = datetime(2020, 1, 1, tzinfo=UTC)
FORMATS = ["csv", "pdf", "xlsx", "json", "html"]
LANGUAGES = ["en", "de", "fr", "es", "ja", "pt"]
LOYALTY = 0.85
CONFIG = """\
sources:
  app:
    path: logs/*.jsonl
    fields: {subject: user_id, time: timestamp, id: event_id}
predicates:
  export_format: {from: input_data.format}
  language: {from: input_data.language}
"""


@dataclass(frozen=True)
class Workload:
    events: int = 10_000_000
    days: int = 180
    subjects: int = 200_000
    files_a_day: int = 1
    hot_share: float = 0.0
    seed: int = 7

    def last_day(self, extra: int = 0) -> str:
        return (START + timedelta(days=self.days - 1 + extra)).date().isoformat()

    def write(
        self, folder: Path, days: range, reshape: Callable[[pl.DataFrame], pl.DataFrame] = pl.DataFrame
    ) -> None:
        """Write the given days, each as `reshape` gives it. A day depends on the seed and its number alone."""
        folder.mkdir(parents=True, exist_ok=True)
        people = np.random.default_rng(self.seed)
        activity = people.lognormal(0, 1.5, self.subjects)
        activity *= (1 - self.hot_share) / activity.sum()
        activity[0] += self.hot_share
        shares = np.cumsum(activity)
        changes = people.random(self.subjects) < 0.2
        change_day = np.where(changes, people.integers(0, self.days, self.subjects), np.inf)
        habits = people.integers(0, 30, (2, self.subjects))
        count = self.events // self.days
        for day in days:
            rng = np.random.default_rng([self.seed, day])
            who = np.searchsorted(shares, rng.random(count)).clip(max=self.subjects - 1)
            choices = [
                np.where(
                    rng.random(count) < LOYALTY,
                    habit[who] + (change_day[who] <= day),
                    rng.integers(0, 30, count),
                )
                for habit in habits
            ]
            seconds = pl.Series(np.sort(rng.integers(0, 86_400, count)))
            times = pl.lit(START + timedelta(days=day)) + pl.duration(seconds=seconds)
            frame = pl.select(
                event_id="e" + (pl.int_range(count) + day * count).cast(pl.String).str.zfill(11),
                user_id="user-" + pl.lit(pl.Series(who)).cast(pl.String).str.zfill(6),
                timestamp=times.dt.strftime("%Y-%m-%dT%H:%M:%SZ"),
                event_type=pl.lit("user_request"),
                input_data=pl.struct(
                    format=pl.Series(FORMATS).gather(choices[0] % len(FORMATS)),
                    language=pl.Series(LANGUAGES).gather(choices[1] % len(LANGUAGES)),
                ),
                latency_ms=pl.Series(rng.integers(20, 4000, count)),
                ok=pl.lit(True),
            )
            for part, rows in enumerate(reshape(frame).iter_slices(-(-count // self.files_a_day))):
                rows.write_ndjson(folder / f"day-{day:04}-{part:03}.jsonl")
