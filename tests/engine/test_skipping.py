import duckdb
import pyarrow as pa
import pytest

from factfold.consolidate.counting import evidence_in
from factfold.engine import queries
from factfold.engine.connections import plain_errors
from factfold.engine.graph import session
from factfold.engine.queries import query_files, shortcut_of
from factfold.errors import QueryError, StoreError
from tests.project import votes

# `name_no` is the place at which a row happened to arrive.
_COMPARED = "columns(lambda name: name != 'name_no')"


def test_a_file_is_skipped_for_as_long_as_its_input_is_empty(monkeypatch, tmp_path):
    (file := tmp_path / "costly.sql").write_text(
        "-- One row.\n-- skip if empty: numbers where n > 0\n-- then: no rows (n integer,\n--   m varchar)\nfrom more"
    )
    monkeypatch.setitem(queries.query_files(), "costly", file)
    with session() as graph:
        graph.give(numbers=pa.table({"n": [0]}), copied="-- materialized\nfrom costly")
        assert graph.arrow("copied") == pa.schema({"n": pa.int32(), "m": pa.string()}).empty_table()

        graph.give(numbers=pa.table({"n": [1]}))
        with pytest.raises(QueryError, match="reads `more`"):
            graph.arrow("copied")


@pytest.mark.slow
def test_skipping_changes_no_row_and_no_column_of_a_count(project):
    project.write("logs/a", votes("ana", "csv", "csv", "csv"))
    project.run()
    # The others read what only a night, a model or a publish gives.
    folders = ("evidence", "habits", "count", "state", "statements")
    names = [
        name for name, file in query_files().items() if file.parent.name in folders and shortcut_of(file)
    ]
    found = []
    with project.pipeline() as pipeline:
        for may_skip in (True, False):
            with evidence_in(pipeline.warehouse, pipeline.decisions, 0) as shard:
                shard.may_skip = may_skip
                found.append(
                    {name: shard.arrow(f"select {_COMPARED} from {name} order by all") for name in names}
                )

    assert {"statements", "distinct_events", "weighed_votes"} <= {*names}
    short, whole = found
    assert [
        (name, field) for name in names for field in short[name].schema if field not in [*whole[name].schema]
    ] == []
    for name in names:
        assert short[name].to_pylist() == whole[name].select(short[name].column_names).to_pylist(), name


@pytest.mark.parametrize("cause", ["No space left on device", "File too large", "Disk quota exceeded"])
def test_a_full_disk_is_not_called_a_damaged_warehouse(tmp_path, cause):
    with pytest.raises(StoreError, match="no room") as raised, plain_errors(tmp_path / "shard-0.duckdb"):
        raise duckdb.IOException(f"Could not write file: {cause}")

    assert "delete" not in str(raised.value)
