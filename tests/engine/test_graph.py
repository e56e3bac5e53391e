import re
import weakref

import numpy as np
import pyarrow as pa
import pytest

from factfold.common.bundled import SQL
from factfold.consolidate.fold.step import FOLD
from factfold.engine import queries
from factfold.engine.graph import Step, session
from factfold.engine.queries import query_files, read_query
from factfold.errors import QueryError
from factfold.store.tables import TABLES
from factfold.store.warehouse import DEBUG_VARIABLE
from tests.project import votes
from tests.residue import places_of


@pytest.fixture
def graph():
    with session() as graph:
        yield graph


def test_every_file_opens_with_its_grain_and_its_variables_and_has_a_name_of_its_own(graph):
    files = [file for file in SQL.rglob("*.sql") if file.parent.name not in ("macros", "scripts")]

    assert len(files) == len(query_files())
    assert not query_files().keys() & {*TABLES, *FOLD.outputs}
    assert [
        file.name for file in files if not read_query(graph.con, file).text.startswith("-- One row")
    ] == []
    assert [file.name for file in SQL.rglob("*.sql") if "getvariable" in file.read_text()] == []


def test_a_missing_input_or_variable_names_the_file(graph):
    with pytest.raises(
        QueryError, match=re.escape("sql/consolidate/evidence/counted_events.sql reads `deleted_keys`")
    ):
        graph.rows("counted_events")

    graph.give(events="select 'app' as source, now() as occurred_at", sources="select 'app' as source")
    graph.give(deleted_keys="select 1 as event_key")
    with pytest.raises(QueryError, match=re.escape("counted_events.sql needs the variable `as_of`")):
        graph.rows("counted_events")


def test_a_variable_that_a_file_does_not_declare_is_refused(graph, tmp_path):
    (file := tmp_path / "sly.sql").write_text("-- One row.\nselect $secret as x")

    with pytest.raises(QueryError, match="declares"):
        read_query(graph.con, file)


def test_a_table_is_built_once_and_again_only_when_what_it_is_made_from_changes(graph):
    calls = []
    graph.add_steps(Step(lambda rows: (calls.append(rows.to_pylist()) or rows,), ("scaled",), ("copied",)))
    graph.give(numbers=pa.table({"n": [1]}), scaled="select n * $factor as n from numbers")
    graph.bind(factor=2, other=1)

    assert [graph.scalar("copied"), graph.scalar("copied", other=2, factor=2)] == [2, 2]
    assert graph.scalar("copied", factor=3) == 3
    graph.give(numbers=pa.table({"n": [5]}))
    assert graph.scalar("copied") == 15
    assert len(calls) == 3


def test_rows_that_are_replaced_are_freed_before_the_transaction_ends(graph):
    numbers = np.arange(10)
    held = weakref.ref(numbers)

    with graph.transaction():
        graph.give(numbers=pa.table({"n": numbers}))
        del numbers
        assert graph.scalar("select sum(n) from numbers") == 45
        assert held() is not None
        graph.give(numbers=pa.table({"n": [1]}))
        assert graph.scalar("select sum(n) from numbers") == 1
        assert held() is None


def test_the_planner_knows_how_many_rows_a_given_table_has(graph):
    graph.give(numbers=pa.table({"n": np.arange(4321)}))

    ((_, plan),) = graph.run("explain (format json)", "numbers").fetchall()

    assert '"4321"' in plan


@pytest.mark.slow
@pytest.mark.parametrize(("name", "counts_again"), [("replayed_subjects", True), ("daily_votes", False)])
def test_everyone_is_counted_again_when_a_file_that_the_state_comes_from_changes(
    project, monkeypatch, tmp_path, name, counts_again
):
    project.write("logs/a.jsonl", votes("ana", "csv", "csv", "csv"))
    project.run()
    (changed := tmp_path / f"{name}.sql").write_text(query_files()[name].read_text() + "-- Changed.\n")
    monkeypatch.setitem(queries.query_files(), name, changed)

    assert project.run()["subjects_voted"] == counts_again


@pytest.mark.slow
def test_the_debug_switch_keeps_each_table_until_an_erasure(project, monkeypatch):
    monkeypatch.setenv(DEBUG_VARIABLE, "1")
    project.write("logs/a.jsonl", votes("anastasia", "csv", "csv", "csv"))
    project.run()

    kept = {file.stem for file in project.store.glob("warehouse/debug/shard-0/*.parquet")}
    assert kept >= {"eligible_observations", "votes", "standings", "round_intervals"}
    assert project.facts() == [("anastasia", "csv")]
    project.command("forget", "anastasia", "--yes")
    assert places_of("anastasia", project.store) == []
