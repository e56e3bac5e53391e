"""Whose a sink's place is, and how little a delivery writes. The versions are made without a run."""
# ruff: noqa: F811

import socket
from contextlib import closing
from datetime import UTC, datetime

import duckdb
import pyarrow as pa
import pytest
from neo4j import GraphDatabase
from qdrant_client import QdrantClient, models

from factfold.common.schema import TABLES
from factfold.config.serving import Sink
from factfold.publish.commit import commit
from factfold.publish.sinks import delivery, qdrant, transfer
from factfold.publish.sinks.addresses import address_of, without_secrets
from factfold.store.decisions import Decisions
from factfold.store.manifest import Manifest
from factfold.store.status import write_status
from factfold.store.store import Store
from tests.servers import database, sql  # noqa: F401

NOW = datetime(2026, 1, 31, tzinfo=UTC)


def publish(project, **values):
    """Publishes a fact for each subject, and gives why sinks are behind."""
    store = Store(project.store)
    if not store.exists():
        store.create()
        Decisions().save(store)
    version = len(store.table.versions()) + 1
    same = {"tenant": "default", "predicate": "likes", "basis": "voted", "status": "active", "as_of": NOW}
    rows = [
        {"fact_id": f"{subject}{value}".encode().hex()[:32].zfill(32), "subject": subject, "object": value}
        | same
        | {
            "confidence": 0.9,
            "decay_rate": 0.0,
            "last_supported_at": NOW,
            "valid_from": NOW,
            "version": version,
        }
        for subject, value in sorted(values.items())
    ]
    tables = {name: pa.Table.from_pylist(rows * (name == "facts"), shape) for name, shape in TABLES.items()}
    with store.locked():
        commit(store, Manifest(version, NOW, NOW, "", {}), tables)
    return delivery.deliver(project.config, store)


def cypher(bolt, query):
    with GraphDatabase.driver(
        bolt["url"], auth=("root", bolt["password"]), telemetry_disabled=True
    ) as driver:
        return sorted(map(tuple, driver.execute_query(query, database_="facts").records))


@pytest.mark.slow
def test_each_sink_writes_the_difference_and_belongs_to_one_store(
    project, other_project, database, bolt, tmp_path
):
    sinks = {
        "rows": {"type": "postgres", "url": database},
        "vectors": {"type": "qdrant", "path": str(tmp_path / "qdrant")},
        "graph": {"type": "neo4j", **bolt},
        "file": {"type": "duckdb", "path": str(tmp_path / "facts.duckdb")},
    }
    project.configure(sinks=sinks)
    other_project.configure(sinks=sinks)

    def held():
        """Each fact with the version that wrote it, where the sinks agree."""
        rows = sql(database, "select subject, object, version from facts order by 1")
        with closing(QdrantClient(path=sinks["vectors"]["path"])) as client:
            points = [point.payload for point in client.scroll("facts")[0]]
        assert sorted((each["subject"], each["object"], each["version"]) for each in points) == rows
        assert (
            cypher(bolt, "match (a:Factfold)-[edge]->(b:Factfold) return a.name, b.name, edge.version")
            == rows
        )
        assert {name for (name,) in cypher(bolt, "match (a:Factfold) return a.name")} == {
            name for row in rows for name in row[:2]
        }
        return rows

    long = "好" * 1000
    assert publish(project, ana="ben", cy="tea", di=long, ed="tea") == []
    assert max(len(key) for (key,) in cypher(bolt, "match (a:Factfold) return a.id")) < 8000
    sql(
        database,
        "create table reviews (fact_id text references facts on delete cascade)",
        "insert into reviews select fact_id from facts",
    )
    assert publish(project, ana="ben", ben="jazz", cy="tea") == []
    assert sql(database, "select subject, version from facts order by 1") == [
        ("ana", 1),
        ("ben", 2),
        ("cy", 1),
    ]
    assert sql(database, "select count(*) from reviews") == [(2,)]
    assert cypher(bolt, "match (a:Subject)-->(b:Subject) return a.name, b.name") == [("ana", "ben")]
    assert publish(project, ben="jazz", cy="tea") == []
    ours = [("ben", "jazz", 2), ("cy", "tea", 1)]
    assert held() == ours

    assert ["belongs to another store" in each for each in publish(other_project, cy="tea")] == [True] * 4
    assert held() == ours

    # As the release left them: with no mark, and known to their store by name.
    sql(
        database,
        "comment on table facts is 'Ours.'",
        "update facts set object = 'edited' where subject = 'ben'",
    )
    cypher(bolt, "match (owner:FactfoldStore) delete owner")
    with closing(QdrantClient(path=sinks["vectors"]["path"])) as client:
        client.update_collection("facts", metadata={"factfold": ""})
    with duckdb.connect(sinks["file"]["path"]) as con:
        con.execute("comment on table facts is 'Written by Factfold, which replaces this whole file.'")
    write_status(Store(project.store), "sinks", {name: {"version": 3, "holds": "0"} for name in sinks})
    assert len(publish(other_project, zoe="tea")) == 4
    assert publish(project, flo="jazz") == []
    assert held() == [("flo", "jazz", 4)]
    assert sql(database, "select obj_description('facts'::regclass)")[0][0].startswith("Ours. Written by")

    other_project.command("adopt", "--yes")
    other_project.command("sinks", "--sync")
    assert held() == [("zoe", "tea", 2)]


@pytest.mark.slow
def test_what_factfold_did_not_write_is_left_alone(project, database):
    sql(database, "create table facts (fact_id text, amount int)", "insert into facts values ('sale-1', 10)")
    with closing(QdrantClient(path=str(project.folder / "qdrant"))) as client:
        client.create_collection("facts", models.VectorParams(size=1, distance=models.Distance.DOT))
        client.upsert("facts", [models.PointStruct(id=1, vector=[1], payload={"fact_id": "sale-1"})])
    project.configure(
        sinks={"rows": {"type": "postgres", "url": database}, "q": {"type": "qdrant", "path": "qdrant"}}
    )
    project.command("adopt", "--yes")

    assert len(publish(project, ana="tea")) == 2

    assert sql(database, "select * from facts") == [("sale-1", 10)]
    with closing(QdrantClient(path=str(project.folder / "qdrant"))) as client:
        assert client.count("facts").count == 1


@pytest.mark.slow
def test_a_copy_at_an_earlier_address_is_owed_until_it_is_gone(project, database):
    def place(file, table, name="file"):
        rows = {"type": "postgres", "url": f"{database}?application_name={file}", "table": table}
        project.configure(sinks={name: {"type": "duckdb", "path": file}, "rows": rows})

    def states(status=0):
        return [each["state"] for each in project.json("sinks", status=status)]

    place("a.duckdb", "missing.facts")
    project.write("a.duckdb", "not a database")
    assert len(publish(project, ana="tea")) == 2
    place("b.duckdb", "first")
    assert states(1) == ["behind", "behind", "moved"]
    project.command("sinks", "--sync", "--release", "rows")
    place("b.duckdb", "first", name="renamed")
    assert states() == ["current", "current"]
    place("c.duckdb", "second", name="renamed")
    assert publish(project, ana="tea") == []

    file, rows = delivery.departed(project.config, Store(project.store))
    assert "b.duckdb" in file and "(first)" in rows and "factfold-test" not in rows
    (project.folder / "b.duckdb").unlink()
    project.command("sinks", "--release", "rows")
    assert delivery.departed(project.config, Store(project.store)) == []


def test_a_server_that_never_answers_is_given_up(project, monkeypatch):
    monkeypatch.setattr(transfer, "CALL_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        project.configure(
            sinks={"graph": {"type": "neo4j", "url": f"bolt://127.0.0.1:{silent.getsockname()[1]}"}}
        )
        (failure,) = publish(project, ana="tea")
    assert "did not answer" in failure


@pytest.mark.parametrize(
    ("url", "reached"),
    [
        ("https://q.test", "https://q.test:443"),
        ("http://q.test", "http://q.test:6333"),
        ("https://q.test:1",) * 2,
    ],
)
def test_the_port_of_qdrant_follows_its_address(url, reached):
    with closing(qdrant._client(Sink(type="qdrant", url=url))) as client:
        assert client._client.rest_uri == reached


@pytest.mark.parametrize(
    "url",
    ["postgresql://ana:se@cret@db/x?sslmode=require", "host=db password=secret dbname=x sslmode=require"],
)
def test_an_address_has_no_password_and_no_options(url):
    address = address_of(Sink(type="postgres", url=url))
    assert "db" in address and not any(word in address for word in ("cret", "ssl", "ana"))


def test_a_drivers_message_fits_into_a_sentence():
    error = OSError("Connection refused\n\tIs the server running on that host?\n")
    assert without_secrets(error, Sink(type="postgres", url="postgresql://db/x")) == "Connection refused"
