"""Each sink, on a real engine, through random runs, corrections, rollbacks, outages and erasures."""

import gc
import json
import random
import uuid
from contextlib import closing, contextmanager, nullcontext

import duckdb
import pytest
from adbc_driver_postgresql import dbapi
from neo4j import GraphDatabase
from qdrant_client import QdrantClient

from factfold.errors import ConfigError
from factfold.store.table import VersionedTable
from factfold.text import embedding
from tests.project import EVENTS, KEY, STATEMENTS, said, votes
from tests.residue import places_of

ODD = "o'\"`{x}$y\\"


def as_text(rows):
    """Rows that can be compared, whichever types and order a database gave them."""

    def plain(value):
        return (value.to_native() if hasattr(value, "to_native") else value).isoformat()

    # A row keeps the stamps of the version that last wrote it.
    unread = ("edge_id", "as_of", "version")
    kept = ({name: v for name, v in row.items() if v is not None and name not in unread} for row in rows)
    # Every time is in UTC, and ArcadeDB does not give the zone back.
    return sorted(json.dumps(row, sort_keys=True, default=plain).replace("+00:00", "") for row in kept)


class Sinks:
    def __init__(self, project, postgres_url, bolt):
        self.project, self.bolt, self.admin_url = project, bolt, postgres_url
        self.database = f"sink_{uuid.uuid4().hex}"
        self.admin(f"create database {self.database}")
        self.url = f"{postgres_url.rpartition('/')[0]}/{self.database}?options=-c%20timezone%3DUTC"
        self.settings = {
            "rows": {"type": "postgres", "url": self.url, "table": 'my "facts"'},
            "vectors": {"type": "qdrant", "path": "qdrant"},
            "graph": {"type": "neo4j", **bolt},
            "file": {"type": "duckdb", "path": "facts.duckdb"},
        }

    def admin(self, statement):
        with dbapi.connect(self.admin_url, autocommit=True) as con, con.cursor() as cursor:
            cursor.execute(statement)

    def qdrant(self):
        return closing(QdrantClient(path=str(self.project.folder / "qdrant")))

    def cypher(self, query):
        with GraphDatabase.driver(
            self.bolt["url"], auth=("root", self.bolt["password"]), telemetry_disabled=True
        ) as driver:
            return [record[0] for record in driver.execute_query(query, database_="facts").records]

    @contextmanager
    def down(self):
        """PostgreSQL takes no connection, Qdrant's folder is locked, and the graph refuses the login."""
        self.admin(f"alter database {self.database} allow_connections false")
        graph = self.settings["graph"] | {"password": "wrong-password"}
        self.project.configure(sinks=self.settings | {"graph": graph})
        with self.qdrant():
            yield
        # The lock file that a refused client left open is closed here, and not during another test.
        gc.collect()
        self.admin(f"alter database {self.database} allow_connections true")
        self.project.configure(sinks=self.settings)

    def assert_equal_to_table(self):
        table = VersionedTable(self.project.store)
        rows = table.read(table.manifest(), "facts").to_pylist()
        with dbapi.connect(self.url) as con, con.cursor() as cursor:
            cursor.execute('select * from "my ""facts"""')
            assert as_text(cursor.fetch_arrow_table().to_pylist()) == as_text(rows)
        with self.qdrant() as client:
            assert as_text(point.payload for point in client.scroll("facts", limit=99)[0]) == as_text(rows)
        with duckdb.connect(self.project.folder / "facts.duckdb", read_only=True) as con:
            con.execute("set TimeZone = 'UTC'")
            assert as_text(con.sql("from facts").to_arrow_table().to_pylist()) == as_text(rows)
        assert as_text(self.cypher("match (:Factfold)-[edge]->() return properties(edge)")) == as_text(rows)
        names = {name for row in rows for name in (row["subject"], row["object"])}
        assert set(self.cypher("match (node:Factfold) return node.name")) == names


# The Qdrant client leaves its lock file open when another client holds the folder.
@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:unclosed file.*qdrant:ResourceWarning")
def test_every_sink_follows_the_table(project, postgres_url, bolt, monkeypatch):
    monkeypatch.setenv("FACTFOLD_KEY", KEY)
    sinks, chance = Sinks(project, postgres_url, bolt), random.Random(3)
    predicates = {"format": {"from": "format"}, "allergic_to": {"sensitive": True}}
    project.configure(
        sinks=sinks.settings, sources={"app": EVENTS, "told": STATEMENTS}, predicates=predicates
    )
    project.write("told/a.jsonl", [said(ODD, 1, ODD, ODD), said(ODD, 1, "allergic_to", "sesame")])
    people, month = [f"person{number}" for number in range(5)], 0

    def run(_):
        nonlocal month
        month += 2
        for name in people if month == 2 else chance.sample(people, 2):
            values = [chance.choice(["csv", "pdf"])] * 3
            project.write(f"logs/{month}{name}.jsonl", votes(name, *values, first_day=month * 2))
        project.run(as_of=f"2026-{month:02}-01")

    def correct(_):
        project.command("correct", chance.choice(people), "format", "txt")

    def rollback(_):
        project.command("rollback", 1)
        project.command("resume")

    def forget(is_down):
        receipt = project.json("forget", people.pop(), "--yes", status=is_down)
        assert len(receipt["owed"]) == 3 * is_down and "factfold-test" not in str(receipt)

    steps = [(run, 1), (correct, 0), (rollback, 0), (rollback, 1), (forget, 1)]
    for step, is_down in [(run, 0), *chance.sample(steps, len(steps))]:
        with sinks.down() if is_down else nullcontext():
            step(is_down)
        if is_down:
            assert [each["state"] for each in project.json("sinks", status=1)] == ["behind"] * 3 + ["current"]
            project.run(as_of=f"2026-{month:02}-01") if step is forget else project.command("sinks", "--sync")
        sinks.assert_equal_to_table()

    assert [places_of(word, project.folder / "qdrant") for word in ("person4", "sesame")] == [[], []]
    project.run(as_of="2027-01-01")
    assert "stale" in {row["status"] for row in project.table()}
    sinks.assert_equal_to_table()

    monkeypatch.setenv(embedding.SETTING, "on")
    model = embedding.load_embedder() or pytest.skip("the embedding model is not installed or downloadable")
    project.command("sinks", "--sync")
    with sinks.qdrant() as client:
        (best,) = client.query_points("facts", model.embed(["food allergies"])[0], limit=1).points
    assert best.payload["predicate"] == "allergic_to"

    project.configure(sinks={})
    assert "left the configuration" in project.json("forget", ODD, "--yes", status=1)["owed"][0]
    assert len(project.json("sinks", "--release", "rows")) == 3


@pytest.mark.slow
def test_sql_users_get_one_path_that_other_accounts_can_read(project):
    def modes(*patterns):
        return {path.stat().st_mode & 0o777 for each in patterns for path in project.folder.glob(each)}

    with duckdb.connect(project.folder / "theirs.duckdb") as con:
        con.execute("create table orders as select 1")
    sinks = {name: {"type": "duckdb", "path": f"{name}.duckdb"} for name in ("facts", "theirs")}
    project.write("logs/a.jsonl", votes("ana", *["csv"] * 3))
    project.run()
    project.configure(file_mode="640", sinks=sinks)
    assert "holds other tables" in project.command("run", "--as-of", "2026-02-01").err
    with duckdb.connect() as con:
        con.execute(f"attach '{project.folder}/facts.duckdb' as memory_of (read_only)")
        project.command("rollback", 1)
        assert con.execute("select version from memory_of.facts").fetchall() == [(2,)]
        con.execute(f"detach memory_of; attach '{project.folder}/facts.duckdb' as memory_of (read_only)")
        assert con.execute("select version from memory_of.facts").fetchall() == [(3,)]

    assert modes("facts.duckdb", "store/versions/*", "store/tables/**/*.parquet") == {0o640}
    assert modes("store", "store/versions", "store/tables/**") == {0o750}
    assert modes("store/warehouse", "store/status", "store/store.json") == {0o700, 0o600}


@pytest.mark.parametrize(
    ("sink", "message"),
    [
        ({"type": "postgres"}, "needs one place: `url`"),
        ({"type": "qdrant", "url": "http://localhost", "path": "q"}, "`url` or `path`"),
        ({"type": "postgres", "url": "postgresql://", "collection": "x"}, "has no `collection`"),
    ],
)
def test_a_sink_is_checked_when_the_configuration_is_read(project, sink, message):
    project.configure(sinks={"copy": sink})
    with pytest.raises(ConfigError, match=message):
        _ = project.config
