"""Runs the dbt recipe of docs/reference/sinks.md on the demo, before and after a correction.

dbt is too slow for the tests.

python -m benchmarks.dbt_recipe [--dbt PROGRAM]
"""

import argparse
import os
import re
import subprocess
import tempfile
from pathlib import Path

import duckdb

from factfold import MemoryWriter, pipeline
from factfold.config.load import load_config
from factfold.config.sample import copy_sample

PAGE = Path(__file__).parents[1] / "docs" / "reference" / "sinks.md"


def formats(dbt: str, folder: Path) -> dict[str, int]:
    quiet = os.environ | {"DO_NOT_TRACK": "1"}
    subprocess.run([dbt, "--quiet", "run", "--profiles-dir", "."], cwd=folder, env=quiet, check=True)
    with duckdb.connect() as con:
        con.execute(f"attach '{folder}/facts.duckdb' as factfold (read_only)")
        con.execute(f"attach '{folder}/shop.duckdb' as shop (read_only)")
        return dict(con.execute("from shop.export_formats").fetchall())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dbt", default="dbt", help="an installation of dbt-duckdb")
    dbt = parser.parse_args().dbt
    with tempfile.TemporaryDirectory() as scratch:
        config = copy_sample(Path(scratch, "demo"))
        folder = config.parent
        config.write_text(config.read_text() + "sinks: {sql: {type: duckdb, path: facts.duckdb}}\n")
        (folder / "models").mkdir()
        (folder / "dbt_project.yml").write_text("name: shop\nprofile: shop\n")
        for name, text in re.findall(r"```\w+\n(?:#|--) ([\w/]+\.\w+).*?\n(.*?)```", PAGE.read_text(), re.S):
            (folder / name).write_text(text.replace("/srv/memory", str(folder)))
        pipeline.run(load_config(config))
        before = formats(dbt, folder)
        MemoryWriter(config).correct("ana", "export_format", "txt")
        after = formats(dbt, folder)
    print(before, after)
    assert "txt" not in before and after["txt"] == 1


if __name__ == "__main__":
    main()
