"""What a small night costs in disk, time and memory, and what `forget` then costs.

python -m benchmarks.versions [--messages 100000] [--nights 20] [--embeddings] [--memory-limit 1GB]

With `--embeddings`, a stand-in gives each text 384 random numbers: the files are as large as the model's, and its
time is left out.
"""

import argparse
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

from benchmarks.timing import show, timed

START = datetime(2025, 1, 1, tzinfo=UTC)
TURNS, MESSAGES_A_SUBJECT, NIGHT = 10, 50, 200
COMMAND = (sys.executable, "-m", "benchmarks.versions", "factfold")
CONFIG = """\
as_of: latest
embed_messages: {embeddings}
memory_limit: {memory_limit}
sources:
  chats: {{path: chats/*, format: chat}}
  app: {{path: app/*}}
predicates:
  format: {{from: format, window: 5}}
"""


class StandIn:
    name, dimensions = "stand-in", 384

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        seeded = (np.random.default_rng(zlib.crc32(text.encode())) for text in texts)
        return np.array([numbers.standard_normal(self.dimensions, np.float32) / 20 for numbers in seeded])


def use_stand_in() -> None:
    from factfold.text import embedding

    embedding._load = lambda _: StandIn()
    embedding._model_name = lambda _: StandIn.name
    embedding._setting = lambda: "on"


def write_day(folder: Path, day: int, messages: int, subjects: int) -> None:
    """Conversations of ten messages of 30 words, drawn by Zipf's law. Each has one vote."""
    import polars as pl

    random = np.random.default_rng(day)
    words = pl.Series(
        ["".join(word) for word in np.random.default_rng(0).choice([*"etaoinshrdlu"], (20_000, 5))]
    )
    for first in range(0, messages, 100_000):
        number = np.arange(first, min(first + 100_000, messages))
        subject = random.integers(subjects, size=len(number) // TURNS).repeat(TURNS)
        rows = pl.DataFrame({"number": number, "user": subject}).select(
            subject="user-" + pl.col("user").cast(pl.String),
            episode=f"{day}-" + (pl.col("number") // TURNS).cast(pl.String),
            time=START + timedelta(days=day) + pl.duration(milliseconds=pl.col("number") * 50),
            role=pl.Series(np.where(number % 2, "assistant", "user")),
            content=words.gather(random.zipf(1.2, len(number) * 30) % len(words))
            .reshape((-1, 30))
            .arr.join(" "),
            format=pl.Series(np.where((subject % 2 == 0) ^ (random.random(len(number)) < 0.1), "csv", "pdf")),
        )
        rows.drop("format").write_ndjson(folder / f"chats/{day}-{first}.jsonl")
        rows.gather_every(TURNS).drop("role", "content").write_ndjson(folder / f"app/{day}-{first}.jsonl")


def disk(store: Path) -> str:
    """Each file counts once, however many names it has."""
    paths = [*store.glob("tables/**/*"), *store.glob("versions/*")]
    sizes = {
        path.stat().st_ino: (path.relative_to(store).parts[1].split("-")[0], path.stat().st_blocks)
        for path in paths
    }
    tables = {
        name: sum(blocks for table, blocks in sizes.values() if table == name) * 512 / 1e6
        for name in ("messages", "facts", "history", "changes")
    }
    total = sum(blocks for _, blocks in sizes.values()) * 512 / 1e6
    return f"{total:,.1f} MB published: " + ", ".join(f"{name} {size:,.1f}" for name, size in tables.items())


def forget(config: Path) -> None:
    from factfold.store.table import VersionedTable

    table = VersionedTable(config.parent / "factfold-store")
    subjects = table.read(table.manifest(), "facts", ["subject"])["subject"].to_pylist()
    for count in (1, 100):
        with tempfile.TemporaryDirectory() as copy:
            # With `-a`, links stay links.
            subprocess.run(["cp", "-a", table.location, copy], check=True)
            store, names = Path(copy, "factfold-store"), subjects[:: len(subjects) // count][:count]
            options = ("--yes", "--config", config, "--store", store)
            show(f"  forget {count}", timed(*COMMAND, "forget", *names, *options), disk(store))


def read(store: Path, subjects: int) -> None:
    from factfold import FactStore

    reader, times = FactStore(store), []
    for ask in (lambda name: reader.recall(name, "report"),) * 2 + (reader.history,):
        ask("user-0")
        started = time.process_time()
        for subject in np.random.default_rng(0).permutation(subjects)[:200]:
            ask(f"user-{subject}")
        times.append((time.process_time() - started) * 5)
    print("  CPU ms a subject: first recall {:.2f}, next {:.2f}, history {:.2f}".format(*times), flush=True)


def main(messages: int, nights: int, embeddings: bool, memory_limit: str, folder: Path) -> None:
    from factfold.config.load import load_config
    from factfold.pipeline import run

    config, store, subjects = (
        folder / "factfold.yaml",
        folder / "factfold-store",
        messages // MESSAGES_A_SUBJECT,
    )
    config.write_text(CONFIG.format(embeddings=embeddings, memory_limit=memory_limit))
    for name in ("chats", "app"):
        (folder / name).mkdir()
    for day in range(nights + 1):
        write_day(folder, day, NIGHT if day else messages, subjects)
        if day < 4 or day in (20, nights):
            show(
                f"night {day}" if day else "first build",
                timed(*COMMAND, "run", "--config", config),
                disk(store),
            )
        else:
            run(load_config(config))
        if day in (0, 20, nights):
            forget(config)
            read(store, subjects)


if __name__ == "__main__":
    use_stand_in()
    if sys.argv[1:2] == ["factfold"]:
        from factfold.cli.app import main as factfold

        del sys.argv[1]
        factfold()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=100_000)
    parser.add_argument("--nights", type=int, default=20)
    parser.add_argument("--embeddings", action="store_true")
    parser.add_argument("--memory-limit", default="1GB")
    with tempfile.TemporaryDirectory() as scratch:
        main(**vars(parser.parse_args()), folder=Path(scratch))
