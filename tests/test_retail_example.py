"""The example in docs/examples/retail, against a query that shares nothing with the pipeline."""

import shutil
from pathlib import Path

import duckdb

EXAMPLE = Path(__file__).parents[1] / "docs/examples/retail"


def test_the_retail_example_equals_a_query(project, public_data, monkeypatch):
    monkeypatch.chdir(project.folder)
    shutil.copy(EXAMPLE / "factfold.yaml", project.config_path)
    with duckdb.connect() as con:
        # A tenth of the customers keeps this quick. `benchmarks/rules.py` checks them all.
        con.execute(
            "copy (from read_parquet(?) where CustomerID % 10 = 0) to 'retail.parquet'",
            [str(public_data / "retail.parquet")],
        )
        con.execute((EXAMPLE / "products.sql").read_text())
        expected = con.sql((EXAMPLE / "check.sql").read_text()).fetchall()

    project.command("run")

    assert len(expected) > 200
    facts = project.facts("subject", "predicate", "entity", "object", "evidence_count", "total_count")
    assert sorted(facts, key=repr) == sorted(expected, key=repr)
