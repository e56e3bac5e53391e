"""Times a full build, a night and their variants beside a baseline, and says which targets are met.

python -m benchmarks.build [--baseline SCRIPT] [--release PROGRAM] [--events 10000000] [--only PART...]
"""

import argparse
import json
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import polars as pl

from benchmarks import chat_ingest
from benchmarks.timing import FACTFOLD, Timing, median, show, timed
from benchmarks.workload import Workload

CONTENDERS = Path(__file__).parent / "contenders"
COLUMNS = ["subject", "predicate", "object", "evidence_count", "total_count"]
PARTS = ("nights", "rules", "one-file", "growth", "dask", "chats")
REPEATS = 3
CONFIG = """\
sources:
  app:
    path: logs/*.jsonl
    fields: {subject: user, time: time, id: id}
predicates:
  export_format: {from: input_data.format}
  channel: {from: input_data.channel}
"""
RULES = {
    "per, 100 contexts": CONFIG.replace("input_data.format}", "input_data.format, per: context}"),
    "episode_gap": CONFIG.replace("    fields:", "    episode_gap: 30m\n    fields:"),
}
FLIGHTS = """\
sources:
  flights: {{path: {path}, null_values: [NA], fields: {{subject: tailnum, time: time_hour}}}}
predicates:
  origin: {{from: origin}}
"""


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in vars(Workload()).items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=type(default), default=default)
    parser.add_argument(
        "--baseline",
        type=Path,
        help="a plain vote with history: `python SCRIPT LOGS OUT` prints JSON with the number of `facts`",
    )
    parser.add_argument(
        "--release", type=Path, help="the `factfold` command whose chat ingest is to be doubled"
    )
    parser.add_argument("--only", nargs="*", choices=PARTS, default=PARTS, help="what follows the full build")
    parser.add_argument("--messages", type=int, default=50_000, help="in the chat log")
    parser.add_argument("--memory-limit", help="such as 2GB")
    parser.add_argument("--shards", type=int, default=1)
    parser.add_argument("--loop", action="store_true", help="also time a vote in a Python loop")
    parser.add_argument("--data", type=Path, help="a folder with nycflights13's flights.csv.gz")
    parser.add_argument("--mem0", action="store_true", help="also time mem0, which uv installs apart")
    return parser.parse_args()


def reshape(day: pl.DataFrame) -> pl.DataFrame:
    """The names that the baseline reads. A subject's events scatter over all the contexts: the worst case."""
    return day.rename({"event_id": "id", "user_id": "user", "timestamp": "time"}).with_columns(
        pl.col("input_data").struct.rename_fields(["format", "channel"]),
        context=pl.format("c{}", pl.col("latency_ms") % 100),
    )


class Project:
    """A folder with a workload's logs."""

    def __init__(self, folder: Path, workload: Workload, given: argparse.Namespace) -> None:
        self.folder, self.workload, self.logs = folder, workload, folder / "logs"
        self._settings = f"shards: {given.shards}\nmemory_limit: {given.memory_limit or ''}\n"
        self._baseline = given.baseline
        workload.write(self.logs, range(workload.days), reshape)

    def command(self, *arguments: object) -> Timing:
        return timed(*FACTFOLD, *arguments, "--config", self.folder / "factfold.yaml", "--format", "json")

    def build(self, config: str = CONFIG, *arguments: str) -> Timing:
        shutil.rmtree(self.folder / "factfold-store", ignore_errors=True)
        (self.folder / "factfold.yaml").write_text(config + self._settings)
        return self.command("run", "--as-of", self.workload.last_day(), *arguments)

    def facts(self) -> pl.DataFrame:
        (version,) = json.loads(self.command("versions").output)
        return pl.read_parquet(version["files"]).sort(COLUMNS)

    def contender(self, name: str) -> Timing:
        return timed(sys.executable, CONTENDERS / f"{name}.py", self.logs, self.folder / f"{name}.csv")

    def baseline(self) -> Timing | None:
        if not self._baseline:
            return None
        with tempfile.TemporaryDirectory(dir=self.folder) as out:
            return timed(sys.executable, self._baseline, self.logs, out)


class Benchmark:
    def __init__(self, folder: Path, given: argparse.Namespace) -> None:
        self._folder, self._given = folder, given
        self._workload = Workload(**{name: getattr(given, name) for name in vars(Workload())})
        self.verdicts: list[str] = []

    def _judge(self, name: str, figure: float, bar: float, *, is_least: bool = False) -> None:
        is_met = figure >= bar if is_least else figure <= bar
        bound = f"at {'least' if is_least else 'most'} {bar:.2f}"
        self.verdicts.append(f"{name:<58}{figure:6.2f}  {bound:<15}{'met' if is_met else 'MISSED'}")

    def run(self) -> None:
        given, workload = self._given, self._workload
        # Numba compiles once after an installation, which is no part of a build's cost.
        small = Project(self._folder / "warm", Workload(events=20_000, subjects=400, days=1), given)
        small.baseline()
        show("20,000 events; may compile", small.build())

        project = Project(self._folder / "full", workload, given)
        files = list(project.logs.iterdir())
        print(f"{workload}: {len(files):,} files, {sum(file.stat().st_size for file in files) / 1e9:.2f} GB")
        baseline, full = self._full_build(project)
        if "nights" in given.only:
            self._nights(project, baseline)
        for name, config in RULES.items() if "rules" in given.only else ():
            self._judge(
                f"{name}, in plain builds", show(name, project.build(config)).seconds / full.seconds, 1.5
            )
        if {"growth", "dask"} & {*given.only}:
            tenth = replace(workload, events=workload.events // 10, subjects=workload.subjects // 10)
            self._smaller(Project(self._folder / "tenth", tenth, given), project, full)
        if given.mem0:
            python = (
                "uv",
                "run",
                "--quiet",
                "--no-project",
                "--isolated",
                "--with",
                "mem0ai==2.2.1",
                "python",
            )
            rate = timed(
                *python, CONTENDERS / "mem0_add.py", project.logs, self._folder / "mem0", 2000
            ).output
            print(
                f"mem0: {float(rate):,.0f} events a second; Factfold: {workload.events / full.seconds:,.0f}"
            )
        if "one-file" in given.only:
            _join(sorted(files), project.logs / "all.jsonl")
            self._judge(
                "one file, in builds from many", show("one file", project.build()).seconds / full.seconds, 1.5
            )
        if "chats" in given.only:
            self._chats()
        if given.data:
            self._flights(given.data)

    def _full_build(self, project: Project) -> tuple[Timing | None, Timing]:
        floor = show("bare parse", median([project.contender("bare_parse") for _ in range(REPEATS)]))
        rivals = ["one_query", "python_loop"][: 1 + self._given.loop]
        for name in rivals:
            show(name, project.contender(name))
        if baseline := project.baseline():
            show("baseline", baseline)
        full = show("factfold run, full", project.build())
        facts = project.facts().select(COLUMNS)
        for name in rivals:
            if not pl.read_csv(project.folder / f"{name}.csv").select(COLUMNS).sort(COLUMNS).equals(facts):
                sys.exit(f"The facts of {name} differ.")
        stored = sum(file.stat().st_size for file in (project.folder / "factfold-store").rglob("*"))
        print(
            f"  {len(facts):,} facts, as {' and '.join(rivals)} found; the store takes {stored / 1e6:,.0f} MB"
        )
        if baseline:
            if json.loads(baseline.output)["facts"] != len(facts):
                sys.exit(f"The baseline found another number of facts: {baseline.output}")
            self._judge("a full build, in baselines", full.seconds / baseline.seconds, 1.75)
        self._judge("its peak, in GB", full.peak_mb * 2**20 / 1e9, 1.5)
        self._judge("the further goal: a full build, in bare parses", full.seconds / floor.seconds, 4)
        return baseline, full

    def _nights(self, project: Project, baseline: Timing | None) -> None:
        workload, nights, before = self._workload, [], {*project.logs.iterdir()}
        for extra in range(1, REPEATS + 1):
            workload.write(project.logs, range(workload.days + extra - 1, workload.days + extra), reshape)
            nights.append(project.command("run", "--as-of", workload.last_day(extra)))
        night = show("one more day", median(nights), f"the slowest of {REPEATS}: {max(nights).seconds:.2f} s")
        show("nothing new", project.command("run", "--as-of", workload.last_day(REPEATS)))
        show("factfold facts SUBJECT", project.command("facts", "user-000001"))
        show("factfold --help", timed(*FACTFOLD, "--help"))
        for file in {*project.logs.iterdir()} - before:
            file.unlink()
        if baseline:
            self._judge("one more day, in baselines", night.seconds / baseline.seconds, 0.4)

    def _smaller(self, tenth: Project, whole: Project, full: Timing) -> None:
        """Growth and Dask, on a tenth of the events."""
        small = show("a tenth of the events", tenth.build())
        if "growth" in self._given.only:
            sorts = [
                show(f"sort of {each.workload.events:,}", each.contender("sort")) for each in (tenth, whole)
            ]
            growth = sorts[1].seconds / sorts[0].seconds
            self._judge(
                "growth from a tenth of the events, against a sort's", full.seconds / small.seconds, growth
            )
        if "dask" in self._given.only:
            from distributed import LocalCluster

            alone = tenth.facts()
            with LocalCluster(
                n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
            ) as cluster:
                show("the same on Dask", tenth.build(CONFIG, "--scheduler", cluster.scheduler_address))
            if not tenth.facts().equals(alone):
                sys.exit("Dask gave another table.")
            self.verdicts.append(f"{'Dask gives the same table':<81}met")

    def _chats(self) -> None:
        folder, seconds = self._folder / "chats", {}
        folder.mkdir()
        count = chat_ingest.write_log(folder / "chats.jsonl", "conversations", self._given.messages, seed=7)
        (config := folder / "factfold.yaml").write_text(chat_ingest.CONFIG.replace("EXTRACTOR", "patterns"))
        programs = {"now": FACTFOLD} | ({"release": [self._given.release]} if self._given.release else {})
        for name, program in programs.items():
            # The release, too, may have to compile.
            warm = self._folder / "warm" / "factfold.yaml"
            timed(*program, "run", "--config", warm, "--store", folder / f"warm-{name}", "--format", "json")
            run = timed(*program, "run", "--config", config, "--store", folder / name, "--format", "json")
            seconds[name] = show(
                f"chats, {name}", run, f"{count / run.seconds:,.0f} messages a second"
            ).seconds
        if self._given.release:
            gain = seconds["release"] / seconds["now"]
            self._judge("chat ingest with extraction, in the release's speed", gain, 2, is_least=True)

    def _flights(self, data: Path) -> None:
        config = self._folder / "flights.yaml"
        config.write_text(FLIGHTS.format(path=json.dumps(str(data.resolve() / "flights.csv.gz"))))
        run = timed(*FACTFOLD, "run", "--config", config, "--as-of", "2014-01-01", "--format", "json")
        show("factfold run, flights", run, f"{json.loads(run.output)['facts']:,} facts")


def _join(files: list[Path], target: Path) -> None:
    with target.open("wb") as joined:
        for file in files:
            joined.write(file.read_bytes())
            file.unlink()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(Path(scratch), options())
        try:
            benchmark.run()
        finally:
            print("", *benchmark.verdicts, sep="\n")
