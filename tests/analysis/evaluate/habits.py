"""Simulated logs with known change points, and what the backtest predicts from a project."""

import random
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from factfold.analysis.evaluate.replay import Evidence
from factfold.pipeline import open_pipeline

START = datetime(2026, 1, 1, 9, tzinfo=UTC)
_NAMED = """
    select tenant, subject, predictions.*, value
    from predictions join subjects using (subject_no)
    join (select distinct value_no, value from spellings) using (value_no)
"""


def habits(users=30, days=100, change_every=None, loyalty=0.9, seed=1, first_day=0):
    """An event a user a day. With `change_every`, each user takes up the next value after that many days."""
    rng, events = random.Random(seed), []
    for user in range(users):
        for day in range(first_day, first_day + days):
            habit = "abcde"[(user + ((day + user) // change_every if change_every else 0)) % 5]
            value = habit if rng.random() < loyalty else rng.choice("vwxyz")
            events.append(
                {"user": f"u{user}", "time": (START + timedelta(days=day)).isoformat(), "format": value}
            )
    return events


@contextmanager
def evidence_of(project):
    with open_pipeline(project.config) as steps:
        steps.ingest()
        yield Evidence(steps.warehouse, steps.decisions, steps.configured_as_of())


def predictions(project):
    """By day, tenant, subject and predicate: every judged one, with its facts by value."""
    found = {}
    with evidence_of(project) as evidence:
        for shard in evidence.shards():
            judged = "select day, tenant, subject, predicate from mornings join subjects using (subject_no)"
            found |= {key: {} for key in shard.run("", judged).fetchall()}
            for row in shard.rows(_NAMED):
                found[row["day"], row["tenant"], row["subject"], row["predicate"]][row["value"]] = row
    return found
