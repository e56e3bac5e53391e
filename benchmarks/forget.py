"""Times the erasure of 1 and of 1,000 subjects from a store with many versions.

python -m benchmarks.forget [--facts 400000] [--versions 30]
"""

import argparse
import shutil
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import polars as pl

from benchmarks.timing import FACTFOLD, show, timed
from benchmarks.workload import CONFIG
from factfold.config.load import load_config
from factfold.pipeline import open_pipeline

START = datetime(2020, 1, 1, tzinfo=UTC)


def write_day(folder: Path, day: int, first: int, last: int) -> None:
    pl.select(
        user_id="user-" + pl.int_range(first, last).cast(pl.String),
        event_id=pl.lit(f"e{day}"),
        timestamp=pl.lit((START + timedelta(days=day)).isoformat()),
        input_data=pl.struct(format=pl.lit("csv"), language=pl.lit("en")),
    ).write_ndjson(folder / f"logs/{day}.jsonl")


def build(folder: Path, subjects: int, versions: int) -> None:
    """Each version adds a subject, so that no two share a file."""
    (folder / "logs").mkdir()
    (folder / "factfold.yaml").write_text(CONFIG)
    with open_pipeline(load_config(folder / "factfold.yaml")) as pipeline:
        for day in range(versions + 2):
            write_day(folder, day, 0 if day < 3 else subjects, subjects + day)
            if day >= 2:
                pipeline.ingest()
                summary = pipeline.finish(START + timedelta(days=day))
    print(f"{summary['version']} versions of {summary['facts']:,} facts")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--facts", type=int, default=400_000)
    parser.add_argument("--versions", type=int, default=30)
    given = parser.parse_args()
    subjects = given.facts // 2
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        build(folder, subjects, given.versions)
        for count in (1, 1000):
            store = shutil.copytree(folder / "factfold-store", folder / f"store-{count}")
            names = [f"user-{number}" for number in range(0, subjects, subjects // count)]
            options = ("--yes", "--config", folder / "factfold.yaml", "--store", store)
            show(f"forget {len(names):,}", timed(*FACTFOLD, "forget", *names, *options))
