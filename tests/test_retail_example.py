"""The example in docs/examples/retail, against a query that shares nothing with the pipeline."""

import shutil
from pathlib import Path

import duckdb
import pytest

EXAMPLE = Path(__file__).parents[1] / "docs/examples/retail"


@pytest.mark.slow
def test_the_retail_example_equals_a_query(project, public_data, monkeypatch):
    monkeypatch.chdir(project.folder)
    shutil.copy(EXAMPLE / "factfold.yaml", project.config_path)
    shutil.copy(public_data / "retail.parquet", project.folder)
    with duckdb.connect() as con:
        con.execute((EXAMPLE / "products.sql").read_text())
        expected = con.sql((EXAMPLE / "check.sql").read_text()).fetchall()

    project.command("run")

    assert len(expected) == 2854
    facts = project.facts("subject", "predicate", "entity", "object", "evidence_count", "total_count")
    assert sorted(facts, key=repr) == sorted(expected, key=repr)
