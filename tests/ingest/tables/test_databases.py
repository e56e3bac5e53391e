import json
import sys
import uuid
from datetime import timedelta
from threading import Event

import pytest
from adbc_driver_postgresql import dbapi
from pydantic import SecretStr

from factfold.config.load import load_config
from factfold.errors import MissingExtraError, UnreadableTableError
from factfold.ingest.tables import limited
from factfold.ingest.tables.drivers import public_name, session, without_password
from factfold.store.status import announcing
from tests.ingest.tables.reading import Follower
from tests.project import at
from tests.residue import places_of

pytestmark = pytest.mark.slow

ALL = "select * from events -- every row"
FIELDS = {"subject": "who", "time": "seen", "id": "id"}


def insert(database, *rows):
    database.execute(f"insert into events values {', '.join(map(str, rows))}".replace("None", "null"))


def ingested(project):
    with project.pipeline() as pipeline:
        return pipeline.ingest()


def test_a_cursor_loses_no_row_and_reads_few_twice(database):
    database.execute("create table events (id int, place int)")
    follower = Follower(database=database.address, query=ALL, cursor="place")
    assert follower.ids() == []
    insert(database, *((number, 10 * number) for number in range(1, 1501)))
    assert (len(follower.ids()), follower.ids()) == (1500, [])

    insert(database, (2001, 15010))
    assert follower.ids() == [2001]
    insert(database, (2002, 15010))
    assert follower.ids() == [2001, 2002], "it shares the last value"
    insert(database, (2003, 14995))
    database.execute("delete from events where id = 1498")
    assert {2003} < set(found := follower.ids()) and len(found) < 12, "it is late, and a deletion hides it"
    insert(database, (2004, 5), (2005, None))
    assert {2004, 2005} < set(follower.ids()), "they are far back, or have no cursor"
    database.execute("delete from events where id < 100")
    assert follower.ids() == [], "old rows were purged"
    database.execute("delete from events")
    insert(database, (2006, 1))
    assert follower.ids() == [2006], "the numbers began again"


def test_a_table_that_is_filled_anew_is_read_again_and_an_update_is_no_refill(database):
    database.execute("create table events (id int, subject text, state text)")
    follower = Follower(database=database.address, query=ALL, cursor="id")
    insert(database, *((number, "ana", "new") for number in range(20)))
    follower.read()

    database.execute("update events set state = 'sent' where id > 15")
    assert follower.ids() == []
    for subject, state in ("ben", "new"), ("ben", "repaired"):
        database.execute("delete from events")
        insert(database, *((number, subject, state) for number in range(20)))
        assert (len(follower.ids()), follower.ids()) == (20, [])


@pytest.mark.parametrize(
    ("kind", "endless"),
    [
        ("postgres", "select pg_sleep(600)::text"),
        ("sqlite", "with recursive t (n) as (select 1 union all select n from t) select count(*) from t"),
    ],
)
def test_a_database_that_gives_no_answer_ends_the_read(kind, endless, request):
    database = request.getfixturevalue(kind)
    database.execute("create table events (id int)")
    with pytest.raises(UnreadableTableError, match=r"no answer for 1 s.*`timeout`"):
        Follower(database=database.address, query=endless, timeout="1s").read()


def test_a_silent_database_gives_way_to_an_erasure(tmp_path, monkeypatch):
    monkeypatch.setattr(limited, "_PATIENCE_SECONDS", 0.01)
    sign, answered = tmp_path / "sign", Event()
    with announcing(sign), pytest.raises(TimeoutError, match="erasure waited"):
        limited.Limit(timedelta(minutes=1), sign).call(answered.wait)
    answered.set()


@pytest.mark.parametrize(
    ("encoding", "cells", "expected"),
    [
        ("LATIN1", ["e9"], ["é"]),
        ("WIN1252", ["80", "81", "e9"], ["€", None, "é"]),
        ("SQL_ASCII", ["c3a9", "e9", "61"], ["é", None, "a"]),
    ],
)
def test_postgresql_in_any_encoding_loses_only_the_row_with_a_bad_cell(postgres, encoding, cells, expected):
    name = f"d{uuid.uuid4().hex}"
    postgres.execute(f"create database {name} encoding '{encoding}' locale 'C' template template0")
    address = f"{postgres.address.partition('?')[0].rpartition('/')[0]}/{name}"
    query = " union all ".join(f"select convert_from('\\x{cell}', '{encoding}') as a" for cell in cells)

    assert cells_of(address, query) == expected


def test_sqlite_loses_only_the_row_with_a_bad_cell(sqlite):
    sqlite.execute(
        "create table t as select cast(column1 as text) as a from (values (x'e9'), (x'c3a9'), (''))"
    )
    assert cells_of(sqlite.address, "select * from t") == [None, "é", ""]


def cells_of(address, query):
    """Each row's `a`, or None for a row that is to be rejected."""
    with session(SecretStr(address)) as opened:
        return [text and json.loads(text)["a"] for rows in opened.stream(query) for text in rows.to_pylist()]


def test_a_long_numeric_id_arrives_whole(postgres):
    long = "123456789012345678901234567"
    query = f"select {long} as a, {long}.00 as b, 'x:{long}' as c, 0.{long} as d, 12.50 as e"
    assert Follower(database=postgres.address, query=query).read() == [
        {"a": long, "b": long, "c": f"x:{long}", "d": float(f"0.{long}"), "e": 12.5}
    ]


def test_a_time_or_a_text_may_be_the_cursor(database):
    database.execute("""create table events (id int, "Seen" timestamptz, name text)""")
    followers = [
        Follower(database=database.address, query="select * from events;\n", cursor=name)
        for name in ("Seen", "name")
    ]
    database.execute("insert into events values (1, '2026-01-01 09:00:00.000001+00:00', 'o''\\')")
    assert [follower.ids() for follower in followers] == [[1], [1]]
    insert(database, (2, "2026-01-01 09:00:00.000002+00:00", "p"))
    assert [follower.ids() + follower.ids() for follower in followers] == [[2], [2]]


def test_a_transaction_that_commits_after_a_later_one(postgres):
    postgres.execute("create table events (id serial)")
    follower = Follower(database=postgres.address, query=ALL, cursor="id")
    with dbapi.connect(postgres.address) as slow, slow.cursor() as cursor:
        cursor.execute("insert into events default values")
        postgres.execute("insert into events default values")
        assert follower.ids() == [2]
        slow.commit()
    assert follower.ids() == [1]


def test_every_type_of_postgresql_is_readable(postgres):
    postgres.execute("create type format as enum ('csv')")
    query = """select 'csv'::format as a, '{"b": [1]}'::jsonb as b, 17::numeric as c, '10.0.0.1'::inet as d"""
    assert Follower(database=postgres.address, query=query).read() == [
        {"a": "csv", "b": {"b": [1]}, "c": 17, "d": "10.0.0.1"}
    ]


def test_a_wrong_name_is_an_error_that_names_it(database):
    database.execute("create table events (id int)")
    for settings in {"query": "select * from evnts"}, {"query": ALL, "cursor": "evnts"}:
        with pytest.raises(UnreadableTableError, match="evnts"):
            Follower(database=database.address, **settings).read()


def test_a_query_cannot_write(postgres):
    postgres.execute("create sequence numbers")
    with pytest.raises(UnreadableTableError, match="read-only"):
        Follower(database=postgres.address, query="select nextval('numbers')").read()


@pytest.mark.parametrize("password", ["hunter2", "hunter2%zz", "x@hunter2", "hunter2/x", "hunter2?x"])
def test_no_message_shows_a_password(postgres, password):
    with pytest.raises(UnreadableTableError, match=r"postgresql://127\.0\.0\.1") as raised:
        Follower(database=postgres.address.replace("factfold-test", password), query=ALL).read()
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("address", "kept"),
    [
        ("postgresql://me:hunter2@db:5/app", "postgresql://me@db:5/app"),
        ("postgres://db:5/app?password=hunter2@&sslmode=require", "postgres://db:5/app?sslmode=require"),
        ("postgresql+psycopg://me@db:5/app", "postgresql+psycopg://me@db:5/app"),
    ],
)
def test_an_address_without_its_password(address, kept):
    assert (public_name(SecretStr(address)), without_password(SecretStr(address))) == (
        "postgresql://db:5/app",
        kept,
    )


def test_a_missing_driver_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "adbc_driver_postgresql.dbapi", None)
    with pytest.raises(MissingExtraError, match="`postgres` extra"):
        Follower(database="postgresql://127.0.0.1/app", query=ALL).read()


def test_nights_with_a_failure_a_purge_a_new_rule_and_an_erasure(project, postgres):
    postgres.execute("create table events (id int, who text, seen text, format text, size int)")
    query = "select *, 1 / size as share from events"
    source = {"database": postgres.address, "query": query, "cursor": "id", "fields": FIELDS}
    project.configure(sources={"app": source})
    insert(postgres, *((day, "zzq", at(day), "csv", 1) for day in (1, 2, 3)))
    ingested(project)

    insert(postgres, (4, "zzq", at(4), "csv", 1), (5, "zzq", at(5), "csv", 0))
    assert "division by zero" in project.command("run", status=1).err
    postgres.execute("update events set size = 1")
    assert ingested(project).events_read == 2

    postgres.execute("delete from events where id = 1")
    project.configure(predicates={"format": {"from": "format"}, "size": {"from": "size"}})
    assert project.run()["unreachable"] == 1
    assert project.facts("predicate", "evidence_count") == [("format", 5), ("size", 4)]

    project.command("forget", "zzq", "--yes")
    insert(postgres, (0, "zzq", at(6), "csv", 1))
    assert ingested(project).erased
    assert places_of("zzq", project.store) == places_of("factfold-test", project.store) == []


def test_init_proposes_a_databases_only_table(cli, postgres, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    postgres.execute("create table events (user_id text, created_at timestamptz, format text)")
    insert(postgres, *(("ana", at(day), "csv") for day in (1, 2, 3)))

    assert "PGPASSWORD" in cli("init", postgres.address, "--cursor", "created_at").err
    assert "factfold-test" not in (tmp_path / "factfold.yaml").read_text()
    monkeypatch.setenv("PGPASSWORD", "factfold-test")
    source = load_config("factfold.yaml").sources["logs"]
    assert len(Follower(database=source.database, query=source.query, cursor=source.cursor).read()) == 3
