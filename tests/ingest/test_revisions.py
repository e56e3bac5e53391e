"""A later version of a record replaces the earlier, and a repeat counts once."""

import sqlite3
from contextlib import closing

import pytest

from tests.project import EVENTS, STATEMENTS, at, said, votes
from tests.residue import places_of

pytestmark = pytest.mark.slow

KEYED = {**EVENTS, "fields": {**EVENTS["fields"], "id": "id"}}
# By subject: the marks of a row, and of its update.
FEEDS = {
    "marked": ({"_change_type": "insert"}, {"_change_type": "update_postimage"}),
    "delta": (
        {"_change_type": "update_postimage", "_commit_version": 9},
        {"_change_type": "update_postimage", "_commit_version": 10},
    ),
    "preimage": (
        {"_change_type": "update_preimage", "_commit_version": 2},
        {"_change_type": "update_postimage", "_commit_version": 2},
    ),
    "airbyte": (
        {"_ab_cdc_updated_at": at(9), "_ab_cdc_cursor": 170000000000000001},
        {"_ab_cdc_updated_at": at(9), "_ab_cdc_cursor": 170000000000000002},
    ),
    "fivetran": ({"_FIVETRAN_SYNCED": "2026-01-09T12:00:00+05:00"}, {"_FIVETRAN_SYNCED": at(9)}),
    "debezium": ({}, {"__op": "u"}),
}


def rows(user, value, **marks):
    return [row | {"id": number} for number, row in enumerate(votes(user, *[value] * 3, **marks))]


def test_an_update_replaces_its_row_in_any_order(project, other_project):
    feeds = FEEDS | {"plain": ({"_id": 1}, {"_id": 2})}
    nights = [
        [row for user, marks in feeds.items() for row in rows(user, value, **marks[night])]
        for night, value in enumerate(("csv", "pdf"))
    ]
    for each, ordered in (project, nights), (other_project, nights[::-1]):
        each.configure(sources={"app": KEYED})
        for night, records in enumerate(ordered):
            each.write(f"logs/{night}", records)
            summary = each.run("--accept-deletes")

        assert dict(each.facts()) == dict.fromkeys(FEEDS, "pdf") | {"plain": "csv"}
        assert summary["conflicts"] == 3


def test_a_row_that_moves_its_cursor_is_replaced(project):
    def execute(statement):
        with closing(sqlite3.connect(project.folder / "app.db")) as con:
            con.executescript(statement)

    values = ", ".join(f"({n}, '{'ana' if n < 4 else n}', '{at(n)}', 'csv', '{at(n)}')" for n in range(1, 29))
    execute(f"create table e (id, subject, time, format, updated_at); insert into e values {values}")
    project.configure(
        sources={"app": {"database": "app.db", "query": "select * from e", "cursor": "updated_at"}}
    )
    project.run()
    execute(f"update e set format = 'pdf', updated_at = '{at(30)}' where subject = 'ana'")
    project.run()

    assert project.facts("object", "total_count") == [("pdf", 3)]


def memory(name, text, day=None, user="ana"):
    return {"id": name, "user_id": user, "memory": text, "created_at": at(1), "updated_at": day and at(day)}


def test_a_new_wording_ends_the_old_and_erasing_it_brings_nothing_back(project):
    told = {**STATEMENTS, "fields": KEYED["fields"]}
    imported = {"path": "mem0/*", "format": "mem0", "imported_at": at(10)}
    project.configure(sources={"told": told, "mem0": imported}, predicates={}, as_of="2026-01-31")
    project.write(
        "told/1",
        [
            said("di", 1, "collects", "stamps", id=1),
            said("di", 1, "collects", "zzqcoins", id=1, __op="u"),
        ],
    )
    first = [memory(1, "Lives in Oslo", user=user) for user in ("ana", "ben", "cy")]
    project.write("mem0/1", [{"results": [*first, memory(2, "Lives in Oslo", user="cy")]}])
    later = [memory(1, "Lives in Zzqville", 5), memory(1, "Runs", 20, "ben"), memory(1, "Swims", 5, "cy")]
    project.write("mem0/2", [{"results": later}])
    project.run()

    others = [("ben", "Runs"), ("cy", "Lives in Oslo"), ("cy", "Swims")]
    assert sorted(project.facts()) == [("ana", "Lives in Zzqville"), *others, ("di", "zzqcoins")]
    ended = [(row["subject"], row["valid_to"].day) for row in project.table("history") if row["valid_to"]]
    assert ended == [("ana", 5), ("ben", 20)]

    project.command("forget", "ana", "--predicate", "note", "--value", "Zzqville", "--yes")
    project.command("forget", "di", "--predicate", "collects", "--value", "zzqcoins", "--yes")
    project.run()
    assert sorted(project.facts()) == others
    assert places_of("zzq", project.store) == []


def request(user, day, *calls):
    messages = []
    for prompt, call_id, tool in calls:
        call = {"id": call_id, "function": {"name": tool, "arguments": {"format": "csv"}}}
        messages += [
            {"role": "user", "content": prompt},
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": call_id, "content": "done"},
        ]
    return {"user": user, "time": at(day), "messages": messages}


def test_a_call_that_requests_without_an_episode_repeat_counts_once(project):
    rule = {"where": {"call.status": "ok"}, "min_episodes": 1}
    project.configure(
        sources={"chats": {"path": "chats/*", "format": "chat"}},
        predicates={
            "format": {"from": "tool.export.format", **rule},
            "after": {"from": "call.previous", **rule},
        },
    )
    history = [("Export it", "c1", "export"), ("Send it", "c2", "send")]
    dated = [
        message | {"id": f"m{number}", "time": at(1)}
        for number, message in enumerate(request("di", 1, history[0])["messages"])
    ]
    for day in 1, 2, 3:
        project.write(
            f"chats/{day // 2}",
            [
                request("ana", day, *history[: min(day, 2)]),
                request(
                    "ben", day, (f"Today is day {day}. Export it", "call_Ab3dEf6hIj9kLm2nOp5q", "export")
                ),
                request("cy", day, (f"Export report {day}", "call_0", "export")),
                {"user": "di", "time": at(day), "messages": dated},
            ],
            mode="a",
        )
        project.run()

    assert sorted(project.facts("subject", "object", "total_count")) == [
        ("ana", "csv", 1),
        ("ana", "export", 1),
        ("ben", "csv", 1),
        ("cy", "csv", 3),
        ("di", "csv", 1),
    ]
