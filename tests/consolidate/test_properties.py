import random
from datetime import timedelta

import pytest

from factfold.engine.queries import query_files
from tests.project import EVENTS, STATEMENTS
from tests.random_logs import DAYS, PREDICATES, START, random_logs
from tests.reference import expected_tables

FIELDS = {"subject": "user", "time": "time", "id": "id", "episode": "session"}
SOURCES = {"app": {**EVENTS, "fields": FIELDS}, "told": {**STATEMENTS, "fields": FIELDS}}


def run_and_compare(project, events, statements, day):
    as_of = START + timedelta(days=day)
    summary = project.run("--accept-deletes", as_of=as_of.isoformat())
    rules = {name: project.config.rules[name] for name in PREDICATES}
    facts, history = expected_tables(events, statements, rules, as_of)
    columns = next(iter(facts.values()))
    published = {
        (row["subject"], row["predicate"], row["object"]): {name: row[name] for name in columns}
        | {"confidence": round(row["confidence"], 9)}
        for row in project.table()
    }
    assert published == facts
    columns = ("subject", "predicate", "object", "valid_from", "valid_to")
    intervals = [tuple(row[name] for name in columns) for row in project.table("history")]
    assert set(intervals) == history
    assert len(intervals) == len(history)
    return summary


@pytest.mark.parametrize("seed", [1, 2])
def test_sql_follows_the_plain_rules_night_after_night(project, seed):
    events, statements = random_logs(random.Random(seed), users=180)
    project.configure(sources=SOURCES, predicates=PREDICATES)
    project.write("logs/a.jsonl", events)
    project.write("told/a.jsonl", statements)
    for day in (8, 9, 17, 12, DAYS + 5):
        run_and_compare(project, events, statements, day)


@pytest.mark.slow
def test_subjects_that_are_counted_in_slices_follow_the_same_rules(project, monkeypatch, tmp_path):
    (slices := tmp_path / "slices.sql").write_text("-- One row.\nselect 3 as slices")
    monkeypatch.setitem(query_files(), "slices", slices)
    events, statements = random_logs(random.Random(6), users=60)
    project.configure(sources=SOURCES, predicates=PREDICATES)
    project.write("logs/a.jsonl", events)
    project.write("told/a.jsonl", statements)
    for day in (9, DAYS + 5):
        run_and_compare(project, events, statements, day)


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "fields"), [(3, FIELDS), (4, FIELDS), (5, EVENTS["fields"])])
def test_any_delivery_gives_the_tables_of_one_clean_run(project, other_project, seed, fields):
    rng = random.Random(seed)
    logs = dict(zip(("logs", "told"), random_logs(rng, users=120), strict=True))
    for records in logs.values():
        for record in records:
            # Spellings, and records that share an id but differ, must not depend on the order either.
            if "format" in record and rng.random() < 0.3:
                record["format"] = [value.upper() for value in record["format"]]
        records += [{**record, "time": rng.choice(records)["time"]} for record in rng.sample(records, 20)]
    sources = {name: {**source, "fields": fields} for name, source in SOURCES.items()}
    for each in (project, other_project):
        each.configure(sources=sources, predicates=PREDICATES)
    for folder, records in logs.items():
        other_project.write(f"{folder}/all.jsonl", records)
    other_project.run()

    # Mostly in the order of time, as real nights are, and some records far too late or early.
    nights = 5
    arrival = {
        folder: sorted(
            records, key=lambda record: rng.choice(records)["time"] if rng.random() < 0.03 else record["time"]
        )
        for folder, records in logs.items()
    }
    names = dict.fromkeys(logs, "live.jsonl")
    for night in range(nights):
        for folder, records in arrival.items():
            end = len(records) * (night + 1) // nights
            part = records[len(records) * night // nights : end] + rng.sample(records[:end], 5)
            rng.shuffle(part)
            live = project.folder / folder / names[folder]
            fate = rng.choice(["deleted", "rotated", "continued"]) if live.exists() else "continued"
            if fate == "rotated":
                live.rename(f"{live}.{night}")
            elif fate == "deleted":
                # New content at the same path would be an edit, whose records repair the stored ones.
                live.unlink()
                names[folder] = f"live-{night}.jsonl"
            project.write(f"{folder}/{names[folder]}", part, mode="a")
        project.run("--accept-deletes", as_of=f"2026-01-{(night + 1) * 6 + 1:02}")

    assert len(other_project.table()) > 300
    for name in ("facts", "history"):
        assert project.table(name) == other_project.table(name)
