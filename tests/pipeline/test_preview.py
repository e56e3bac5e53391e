from random import Random

import pytest

from tests.project import CHATS, KEY, chat, votes

pytestmark = pytest.mark.slow

COUNTS = ("facts", "added", "updated", "deleted", "events_new", "as_of", "warnings")


def content(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_a_dry_run_has_the_real_counts_and_leaves_every_byte(project, monkeypatch):
    """Each night has random votes, and another kind of change."""
    monkeypatch.setenv("FACTFOLD_KEY", KEY)
    random, seen = Random(14), set()
    changes = [
        {"sinks": {"copy": {"type": "duckdb", "path": "copy.duckdb"}}},
        {"shards": 2, "defaults": {"window": 4}},
        {"predicates": {"format": {"from": "format", "sensitive": True}}},
    ]
    for night, settings in enumerate(changes):
        project.configure(**settings)
        habits = {
            user: random.choices(["csv", "pdf"], random.choice([(9, 1), (1, 9)]), k=5) for user in range(12)
        }
        project.write(
            f"logs/{night}",
            [
                vote
                for user, values in habits.items()
                for vote in votes(user, *values, first_day=1 + 5 * night)
            ],
        )
        before = content(project.folder)

        preview = project.run("--dry-run")

        assert content(project.folder) == before
        real = project.run()
        assert [preview[name] for name in COUNTS] == [real[name] for name in COUNTS]
        (row,) = preview["predicates"]
        assert all(row[name] == real[name] for name in ("added", "updated", "deleted"))
        seen |= {example["change"] for example in row["examples"]}
    assert seen == {"ADD", "UPDATE", "DELETE"}
    assert {example["object"] for example in row["examples"]} == {None}

    project.configure(shards=1, inbox="inbox")
    project.write("inbox/events/2026-01-20.jsonl", [{"subject": "3", "time": "2026-01-20", "format": "csv"}])
    before = content(project.folder)
    assert project.json("forget", "3", status=1)["events"] == 16
    assert content(project.folder) == before


def test_a_dry_run_does_not_delete_what_the_model_has_yet_to_read(project, endpoint):
    project.configure(sources={"chats": CHATS}, predicates={})
    project.write("chats/1", [chat(f"u{number}", 1, "I live in Oslo.") for number in range(120)])
    project.run()
    project.configure(
        sources={"chats": {**CHATS, "extract": "llm"}}, llm={"base_url": endpoint.url, "model": "m"}
    )

    preview = project.run("--dry-run")

    shown = [preview[name] for name in ("facts", "undecided", "deleted", "predicates", "blocked")]
    assert shown == [120, 120, 0, [], []]


def test_messages_name_one_of_a_thing_and_an_unknown_id(project):
    project.configure(defaults={"min_episodes": 1}, as_of="2026-01-02")
    project.write("logs/1", votes("ana", "csv"))

    printed = project.command("run").out
    assert "Read 1 event from" in printed and "UTC: 1 fact (" in printed
    assert project.facts("fact_id")[0][0] in project.command("facts", "ana").out
    assert "never seen `anna`." in project.command("opt-out", "ana", "anna", status=1).out
    assert project.command("export", "anna", status=1).err.endswith("has nothing of: anna.\n")
