"""Two months of ordinary mishaps. After each night the table is the reference's, or the run said why it is not."""

import gzip
import pkgutil
import random
import shutil
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from factfold import pipeline
from factfold.store.runs import list_runs
from factfold.store.store import Store
from tests.project import EVENTS
from tests.random_logs import PREDICATES
from tests.reference import expected_tables

NIGHTS = 60
START = datetime(2026, 1, 1, tzinfo=UTC)
LIVE = "logs/live.jsonl"
RULES = {name: PREDICATES[name] for name in ("windowed", "many")}
# A run is killed as soon as one of these has returned.
STAGES = (
    "factfold.pipeline.steps:Pipeline:ingest",
    "factfold.pipeline.steps:Pipeline:consolidate",
    "factfold.store.table:VersionedTable:commit",
    "factfold.pipeline.steps:Pipeline:conclude",
)


class Killed(BaseException):
    pass


class Simulation:
    def __init__(self, project, seed):
        self.project, self.chance = project, random.Random(seed)
        self.nights, self.zone = 0, "UTC"
        self.habits = {f"u{number}": self.chance.choice("abc") for number in range(10)}
        # The records of each file that exists and counts, and what has been read of them, by id.
        self.files, self.evidence = {LIVE: []}, {}
        self.forgotten, self.outcomes = set(), []
        self.stages = self.chance.sample(STAGES, len(STAGES))
        self.configure()

    def configure(self):
        source = EVENTS | {"fields": {"subject": "user", "time": "time", "id": "id"}, "timezone": self.zone}
        self.project.configure(sources={"app": source}, predicates=RULES, backup_to="copy")

    def records(self, count, value=None):
        """Gives events of the coming day. Their times have no zone, so the mapping decides what they mean."""
        found = []
        for second in sorted(self.chance.sample(range(86_400), count)):
            user = self.chance.choice(list(self.habits))
            if self.chance.random() < 0.1:
                self.habits[user] = self.chance.choice("abc")
            time = f"{START + timedelta(days=self.nights, seconds=second):%Y-%m-%dT%H:%M:%S}"
            shown = value or self.habits[user]
            found.append({"user": user, "time": time, "id": f"e{self.chance.random()}", "format": [shown]})
        return found

    def save(self, path):
        self.project.write(path, self.files[path])

    def run(self):
        self.files[LIVE] += self.records(12)
        self.save(LIVE)
        self.nights += 1
        return pipeline.run(self.project.config.at(self.as_of.isoformat()))

    @property
    def as_of(self):
        return START + timedelta(days=self.nights)

    def tables(self):
        return self.project.table(), self.project.table("history")

    def night(self, outcome="published"):
        before = outcome != "published" and self.tables()
        summary = self.run()
        for record in (record for records in self.files.values() for record in records):
            time = datetime.fromisoformat(record["time"]).replace(tzinfo=ZoneInfo(self.zone))
            self.evidence[record["id"]] = record | {"time": time.astimezone(UTC).isoformat()}
        self.outcomes.append(outcome)
        assert (summary["published"], bool(summary["blocked"])) == (
            outcome == "published",
            outcome == "blocked",
        )
        if before:
            assert self.tables() == before
        else:
            self.assert_right()

    def assert_right(self):
        events = [record for record in self.evidence.values() if record["user"] not in self.forgotten]
        rules = {name: rule for name, rule in self.project.config.rules.items() if name in RULES}
        facts, history = expected_tables(events, [], rules, self.as_of)
        published, intervals = self.tables()
        columns = next(iter(facts.values()), ())
        assert facts == {
            (row["subject"], row["predicate"], row["object"]): {name: row[name] for name in columns}
            | {"confidence": round(row["confidence"], 9)}
            for row in published
        }, f"night {self.nights}"
        columns = ("subject", "predicate", "object", "valid_from", "valid_to")
        assert history == {tuple(row[name] for name in columns) for row in intervals}, f"night {self.nights}"

    def rotate(self):
        path = f"logs/{self.nights:02}.jsonl"
        self.files[path], self.files[LIVE] = self.files[LIVE], []
        rotated = (self.project.folder / LIVE).rename(self.project.folder / path)
        if self.chance.random() < 0.3:
            rotated.with_suffix(".jsonl.gz").write_bytes(gzip.compress(rotated.read_bytes()))
            rotated.unlink()
            self.files[f"{path}.gz"] = self.files.pop(path)
        self.night()

    def delete_old_log(self):
        if path := min(self.files.keys() - {LIVE}, default=None):
            (self.project.folder / path).unlink()
            del self.files[path]
        self.night()

    def trim(self):
        del self.files[LIVE][: self.chance.randint(1, len(self.files[LIVE]))]
        self.night()

    def repair(self):
        path = self.chance.choice([path for path in self.files if path.endswith(".jsonl")])
        for record in self.chance.sample(self.files[path], 4):
            record["format"] = [self.chance.choice("abc")]
        self.save(path)
        self.night()

    def cut_out(self):
        gone = self.files[LIVE].pop(len(self.files[LIVE]) // 2)
        if gone["user"] in self.forgotten:
            return self.night()
        self.night("blocked")
        choice = self.chance.choice(["--keep", "--drop"])
        self.project.command("missing", choice)
        if choice == "--drop":
            del self.evidence[gone["id"]]
        return self.night()

    def change_mapping(self):
        self.zone = "Asia/Tokyo" if self.zone == "UTC" else "UTC"
        self.configure()
        self.night()

    def roll_back_bad_file(self):
        good, version = self.tables(), Store(self.project.store).table.manifest().version
        path = f"logs/bad-{self.nights}.jsonl"
        self.files[path] = self.records(40, "undefined")
        self.save(path)
        self.night()
        self.project.command("rollback", version)
        assert self.tables() == good
        if self.chance.random() < 0.5:
            shutil.rmtree(self.project.store)
            self.project.command("versions")
        self.night("held")
        self.project.command("drop", "--source", "app", "--file", path)
        self.project.command("resume")
        for record in self.files.pop(path):
            del self.evidence[record["id"]]
        self.night()

    def forget(self):
        user = self.chance.choice(sorted({each["user"] for each in self.evidence.values()} - self.forgotten))
        self.project.command("forget", user, "--yes")
        self.forgotten.add(user)
        self.assert_right()
        self.night()

    def lose_disk(self):
        shutil.rmtree(self.project.store)
        self.night()

    def kill(self):
        """Leaves the files as they were at one moment of a run, as a kill would. Half the time the disk goes too."""
        owner_name, _, name = self.stages.pop().rpartition(":")
        owner = pkgutil.resolve_name(owner_name)
        function, folders = getattr(owner, name), (self.project.store, self.project.folder / "copy")

        def fatal(*arguments, **options):
            function(*arguments, **options)
            for folder in folders:
                shutil.copytree(folder, folder.with_suffix(".killed"))
            raise Killed

        with pytest.MonkeyPatch.context() as patch, pytest.raises(Killed):
            patch.setattr(owner, name, fatal)
            self.run()
        for folder in folders:
            shutil.rmtree(folder)
            folder.with_suffix(".killed").rename(folder)
        self.outcomes.append("failed")
        self.lose_disk() if len(self.stages) % 2 else self.night()


@pytest.mark.slow
def test_sixty_nights_lose_nothing(project):
    simulation = Simulation(project, seed=1)
    mishaps = [
        *[simulation.rotate] * 10,
        *[simulation.repair] * 6,
        *[simulation.delete_old_log, simulation.trim, simulation.change_mapping, simulation.kill] * 4,
        *[simulation.cut_out, simulation.roll_back_bad_file, simulation.forget, simulation.lose_disk] * 3,
    ]
    simulation.chance.shuffle(mishaps)

    for mishap in [*[simulation.night] * 3, *mishaps]:
        mishap()

    assert simulation.nights == NIGHTS
    assert len(project.table()) > 10
    assert [run.outcome for run in list_runs(Store(project.store))][::-1] == simulation.outcomes
