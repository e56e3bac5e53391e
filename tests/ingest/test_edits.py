"""Files that are overwritten, queries that are edited, and tables that are filled anew."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from factfold.ingest.undecided import missing_records
from tests.project import CHATS, EVENTS, at, chat, votes

pytestmark = pytest.mark.slow

WITH_IDS = {**EVENTS, "fields": {**EVENTS["fields"], "id": "id"}}


def event(user, day, value, id=None):
    return {"user": user, "time": at(day), "format": value, "id": id}


def ingested(project):
    """The stored (subject, day, format or text) of all shards, and how many records each file misses."""
    query = "select subject, day(occurred_at), coalesce(text, field_value(fields, 'format')) from events"
    with project.pipeline() as pipeline:
        pipeline.ingest()
        rows = []
        for number in pipeline.warehouse.shards:
            with pipeline.warehouse.open(number) as shard:
                rows += shard.run("", query).fetchall()
        missing = {
            row["file"].rpartition("/")[2]: row["records"] for row in missing_records(pipeline.warehouse)
        }
    return sorted(rows), missing


def test_each_kind_of_edit_to_a_file(project):
    # Each file's content before and after, and what must then be stored.
    files = {
        "repaired": (votes("a", "typo", "typo"), votes("a", "csv", "csv", "pdf"), "a1csv a2csv a3pdf"),
        "trimmed": (votes("b", "x", "y", "z"), votes("b", "y", "z", "w", first_day=2), "b1x b2y b3z b4w"),
        "emptied": (votes("c", "x"), votes("c", "y", first_day=2), "c1x c2y"),
        "holed": (votes("d", "x", "y", "z"), votes("d", "x", "y", "z")[::2], "d1x d2y d3z"),
        "by-id": (
            [event("wrong", 1, "x", 1), event("e", 9, "y", 2)],
            [event("e", 1, "x", 1), event("e", 2, "y", 2)],
            "e1x e2y",
        ),
        "ids-restart": ([event("f", 1, "x", 1)], [event("g", 2, "y", 1)], "f1x g2y"),
        "other-id": ([event("h", 1, "x", 1)], [event("h", 1, "y", 2)], "h1x h1y"),
        "one-instant": (
            [event("i", 1, value) for value in "xyz"],
            [event("i", 1, value) for value in "yw"],
            "i1w i1y i1z",
        ),
    }
    project.configure(sources={"app": WITH_IDS}, shards=2)
    for step in 0, 1:
        for name, contents in files.items():
            project.write(f"logs/{name}.jsonl", contents[step])
        rows, missing = ingested(project)

    assert [f"{who}{day}{value}" for who, day, value in rows] == " ".join(
        each[2] for each in files.values()
    ).split()
    assert missing == {"holed.jsonl": 1}

    for name in "repaired", "holed":
        project.write(f"logs/{name}.jsonl", files[name][0])
    rows, missing = ingested(project)
    assert [value for who, _, value in rows if who in "ad"] == ["typo", "typo", "pdf", "x", "y", "z"]
    assert missing == {}, "the earlier content is back"


def test_an_edited_message_replaces_its_own_and_a_repeated_one_asks_nothing(project):
    project.configure(sources={"chats": CHATS | {"extract": "none"}})
    project.write("chats/edited", [chat("ana", 1, "one", "two", "thre")])
    project.write("chats/emptied", [chat("ben", 1, "one"), chat("cy", 1, "one"), chat("di", 1, "one")])
    ingested(project)
    project.write("chats/edited", [chat("ana", 1, "one", "two", "three")])
    project.write("chats/emptied", [chat(user, 1, "one", "two") for user in ("ben", "di")])

    rows, missing = ingested(project)

    assert [f"{who} {text}" for who, _, text in rows] == [
        *("ana one", "ana three", "ana two", "ben one", "ben two", "cy one", "di one", "di two")
    ]
    assert missing == {}


def test_records_that_an_edit_took_out_block_the_publish_until_they_are_kept_or_dropped(project):
    for user in "ana", "ben":
        project.write(f"logs/{user}.jsonl", votes(user, *["csv"] * 5))
    ingested(project)
    for user in "ana", "ben":
        project.write(f"logs/{user}.jsonl", votes(user, *["csv"] * 5)[::2])

    (reason,) = project.run("--accept-deletes", status=1)["blocked"]
    assert "4 stored record(s)" in reason and "line 2 of" in reason
    assert [row["records"] for row in project.json("missing")] == [2, 2]
    assert project.json("missing", "--drop", "--file", "ana.jsonl") == {"dropped": 2}
    assert project.json("missing", "--keep") == {"kept": 2}

    project.run()
    assert project.facts("subject", "total_count") == [("ana", 3), ("ben", 5)]


def test_a_dropped_file_stays_dropped_under_a_new_mapping(project):
    project.write("logs/bad", votes("ana", "bad"))
    project.write("logs/good", votes("ben", "csv"))
    ingested(project)
    project.command("drop", "--source", "app", "--file", "logs/bad")
    project.configure(sources={"app": WITH_IDS | {"timezone": "Asia/Tokyo"}})

    assert ingested(project)[0] == [("ben", 1, "csv")]


@pytest.fixture
def execute(project):
    def run(script):
        with closing(sqlite3.connect(project.folder / "app.db")) as con:
            con.executescript(script)

    run("create table t (n integer primary key, user, time, format)")
    return run


def fill(*users):
    rows = (f"(null, '{user}', '{at(day)}', '{value}')" for user, day, value in users)
    return f"delete from t; insert into t values {', '.join(rows)}"


def query(project, text, **settings):
    project.configure(
        sources={"app": {"database": "app.db", "query": text, "fields": EVENTS["fields"], **settings}}
    )
    return ingested(project)


@pytest.mark.parametrize("cursor", ["n", None])
def test_an_edited_query_repairs_its_rows_and_asks_about_those_that_it_lost(project, execute, cursor):
    execute(fill(("ana", 1, "x"), ("ben", 2, "y")))
    query(project, "select * from t", cursor=cursor)

    edited = "select n, user, time, upper(format) as format from t where user = 'ben'"
    assert query(project, edited, cursor=cursor) == ([("ana", 1, "x"), ("ben", 2, "Y")], {"app.db": 1})
    assert query(project, "select * from t", cursor=cursor) == ([("ana", 1, "x"), ("ben", 2, "y")], {})


def test_a_refilled_table_is_read_again_and_its_earlier_rows_stay(project, execute):
    execute(fill(("ana", 1, "x"), ("ben", 1, "typo")))
    query(project, "select * from t", cursor="n")
    execute(fill(("ben", 1, "y"), ("cy", 2, "z")))

    assert ingested(project) == ([("ana", 1, "x"), ("ben", 1, "y"), ("cy", 2, "z")], {})


def test_a_row_that_a_change_feed_deletes_stops_counting_until_the_mark_is_dropped(project):
    project.configure(sources={"app": WITH_IDS}, shards=2)
    project.write(
        "logs/1", [event(user, day, "csv", f"{user}{day}") for user in "abc" for day in range(1, 5)]
    )
    project.run()
    marks = [
        event("a", 1, "csv", "a1") | {"_fivetran_deleted": True},
        {"id": "b1", "_ab_cdc_deleted_at": at(9)},
        {"id": "c1", "__deleted": "true"},
    ]
    project.write("logs/2", marks)
    project.run()
    assert project.facts("subject", "total_count") == [("a", 3), ("b", 3), ("c", 3)]

    project.command("drop", "--source", "app", "--file", "logs/2")
    project.run()
    assert project.facts("subject", "total_count") == [("a", 4), ("b", 4), ("c", 4)]


def test_a_row_counts_unless_its_latest_version_is_marked_as_deleted(project):
    def row(user, version, **marks):
        return event(user, 4, "csv", f"{user}4") | {"_commit_version": version, **marks}

    project.configure(sources={"app": WITH_IDS}, shards=2)
    deleted = {"_change_type": "delete"}
    project.write(
        "logs/1", [event(user, day, "csv", f"{user}{day}") for user in "abcde" for day in (1, 2, 3)]
    )
    project.write(
        "logs/2",
        [
            *(row(user, 1) for user in "abc"),
            *(row(user, 9, **deleted) for user in "ac"),
            {"id": "b4", "_commit_version": 9, **deleted},
            row("c", 9, _change_type="update_postimage"),
            row("d", 1, _fivetran_deleted=0.0),
            row("e", 1, _sdc_deleted_at="0001-01-01T00:00:00Z"),
        ],
    )
    project.run()
    assert project.facts("total_count") == [(3,), (3,), (3,), (4,), (4,)]

    project.write("logs/3", [row("a", 10), row("b", 10), row("c", 8)])
    project.run()
    assert project.facts("total_count") == [(4,), (4,), (3,), (4,), (4,)]


def test_a_dropped_file_stays_dropped_in_a_new_warehouse(project):
    project.write("logs/good", [event("a", day, "csv") for day in (1, 2, 3)])
    project.write("logs/bad", [event("b", day, "csv") for day in (1, 2, 3)])
    project.run()
    assert project.json("drop", "--source", "app", "--undo")["files"] == 0
    project.command("drop", "--source", "app", "--file", "logs/bad")
    shutil.rmtree(project.store / "warehouse")

    project.run("--accept-deletes")
    assert project.facts("subject") == [("a",)]

    assert project.json("drop", "--source", "app", "--undo")["files"] == 1
    project.run()
    assert project.facts("subject") == [("a",), ("b",)]
