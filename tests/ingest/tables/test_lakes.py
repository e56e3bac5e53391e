import shutil
import sys
import uuid
from datetime import UTC, datetime
from pathlib import Path

import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake

from factfold.config.source import Source
from factfold.errors import ConfigError, MissingExtraError, UnreadableFileError, UnreadableTableError
from factfold.ingest.readers.reader import Reader
from factfold.store import s3
from tests.ingest.tables.reading import Follower, iceberg_table
from tests.store.test_s3 import bucket  # noqa: F401

pytestmark = pytest.mark.filterwarnings("ignore:Delete operation did not match")


def rows(*ids):
    return pa.table({"id": ids, "org": ["a b"] * len(ids)})


class DeltaWriter:
    def __init__(self, location):
        self._location = str(location)
        self._options = {"allow_http": "true"} if self._location.startswith("s3://") else None

    def append(self, table, **settings):
        write_deltalake(
            self._location,
            table,
            mode="append",
            partition_by=["org"],
            storage_options=self._options,
            **settings,
        )

    def delete(self, condition):
        DeltaTable(self._location, storage_options=self._options).delete(condition)


@pytest.fixture
def writer():
    catalogs = []

    def create(kind, location, schema=rows(1).schema):  # noqa: B008
        if kind == "delta":
            return DeltaWriter(location)
        settings = {}
        if str(location).startswith("s3://"):
            access = s3.access(location)
            settings = {"s3.endpoint": access.endpoint, "s3.region": access.region}
        catalog, table = iceberg_table(location, schema, **settings)
        catalogs.append(catalog)
        return table

    yield create
    for catalog in catalogs:
        catalog.close()


each_kind = pytest.mark.parametrize("kind", ["delta", "iceberg"])


@each_kind
@pytest.mark.parametrize("is_on_s3", [False, True])
def test_added_rows_are_read_alone_and_any_other_change_replaces_all(
    kind, is_on_s3, writer, tmp_path, request
):
    lake = f"s3://{request.getfixturevalue('bucket').name}/lake" if is_on_s3 else str(tmp_path)
    table, follower = writer(kind, f"{lake}/events"), Follower(path=f"{lake}/**/*.parquet")
    table.append(rows(1, 2))
    assert (follower.ids(), follower.ids()) == ([1, 2], [])
    table.append(rows(3))
    assert (follower.read(), follower.is_whole) == ([{"id": 3, "org": "a b"}], False)
    table.delete("id = 1")
    assert (follower.ids(), follower.is_whole) == ([2, 3], True)


def test_a_delta_table_with_deletion_vectors_is_read_whole(tmp_path):
    table, follower = DeltaWriter(tmp_path), Follower(path=str(tmp_path))
    table.append(rows(1), configuration={"delta.enableDeletionVectors": "true"})
    follower.read()
    table.append(rows(2))
    assert (follower.ids(), follower.is_whole) == ([1, 2], True)


@each_kind
def test_a_moved_table_is_read_where_it_is_and_what_is_wrong_is_named(kind, writer, tmp_path, monkeypatch):
    writer(kind, tmp_path / "first").append(rows(1))
    folder = shutil.move(tmp_path / "first", tmp_path / "moved")
    assert Follower(path=str(folder)).ids() == [1]

    (file,) = folder.rglob("*.parquet")
    with pytest.raises(ConfigError, match="Name the table's folder"):
        Follower(path=str(file.parent)).read()
    file.unlink()
    with pytest.raises(UnreadableTableError, match=f"(?i){kind} table"):
        Follower(path=str(folder)).read()
    monkeypatch.setitem(
        sys.modules, {"delta": "deltalake", "iceberg": "pyiceberg"}[kind] + ".exceptions", None
    )
    with pytest.raises(MissingExtraError, match=f"`{kind}` extra"):
        Follower(path=str(folder)).read()


def test_iceberg_is_read_at_its_newest_version(writer, tmp_path):
    table, follower = writer("iceberg", tmp_path), Follower(path=str(tmp_path))
    table.append(rows(1))
    current = Path(table.metadata_location)
    shutil.copy(current, current.with_name("00001-lost-the-race.metadata.json"))
    with pytest.raises(ConfigError, match="Two commits"):
        follower.read()
    current.with_name("version-hint.text").write_text(current.name)
    assert follower.ids() == [1]

    table.append(rows(2))
    assert follower.ids() == [2], "the hint lags"
    writer("iceberg", tmp_path).append(rows(7))
    assert (follower.ids(), follower.is_whole) == ([7], True), "the table was dropped and made again"


def test_a_database_in_path_is_told_where_it_belongs(duck):
    duck.execute("create table events (id int)")
    with pytest.raises(UnreadableFileError, match="DuckDB database. Name it in `database`"):  # noqa: RUF043
        list(Reader(Source(path="logs")).texts(duck.address))


@pytest.mark.slow
def test_one_set_of_events_gives_one_table_from_every_place(project, writer, postgres, sqlite, duck):
    """Each place is a tenant of one run. A row that was deleted from a table counts nowhere."""
    events = [
        {
            "id": str(uuid.UUID(int=day * 9 + who)),
            "who": who,
            "seen": datetime(2026, 1, day, 9, tzinfo=UTC),
            "org": value,
        }
        for who, values in ((7, ["csv", "csv", "pdf", "CSV", "gone"]), (8, ["é", "é", "é", None]))
        for day, value in enumerate(values, 1)
    ]
    places = {"file": {"path": "logs"}}
    project.write(
        "logs/a.jsonl", [row | {"seen": row["seen"].isoformat()} for row in events if row["org"] != "gone"]
    )
    for name, database in {"postgres": postgres, "sqlite": sqlite, "duck": duck}.items():
        database.execute(
            f"create table events (id {'text' if database is sqlite else 'uuid'}, who int, seen timestamptz, org text)"
        )
        values = (str(tuple(map(str, row.values()))).replace("'None'", "null") for row in events)
        database.execute(f"insert into events values {', '.join(values)}")
        places[name] = {"database": database.address, "query": "select * from events"}
    table = pa.Table.from_pylist(events)
    lakes = [writer(kind, project.folder / kind, table.schema) for kind in ("delta", "iceberg")]
    for lake in lakes:
        lake.append(table)
    places |= {kind: {"path": kind} for kind in ("delta", "iceberg")}
    fields = {"subject": "who", "time": "seen", "id": "id"}
    project.configure(
        sources={
            name: place | {"fields": fields, "constants": {"tenant": name}} for name, place in places.items()
        },
        predicates={"format": {"from": "org"}},
    )
    # Without its log, the Delta table is read as loose files, as the first release read it.
    log = (project.folder / "delta" / "_delta_log").rename(project.folder / "hidden")
    with project.pipeline() as pipeline:
        pipeline.ingest()
        with pipeline.warehouse.open() as shard:
            shard.save_settings(is_ledger_current=False)
    log.rename(project.folder / "delta" / "_delta_log")
    for lake in lakes:
        lake.delete("org = 'gone'")
    for database in postgres, sqlite, duck:
        database.execute("delete from events where org = 'gone'")
    project.run()

    tables = {name: [] for name in places}
    for row in project.table():
        tables[row.pop("tenant")].append(row | {"fact_id": None, "sources": None})
    assert [(row["object"], row["evidence_count"], row["total_count"]) for row in tables["file"]] == [
        ("csv", 3, 4),
        ("é", 3, 3),
    ]
    assert tables == dict.fromkeys(places, tables["file"])
