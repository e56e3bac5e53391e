"""A command imports only the libraries that it uses."""

import subprocess
import sys

import pytest

from tests.project import votes

LARGE = {
    "pyarrow",
    "duckdb",
    "polars",
    "numba",
    "sklearn",
    "dagster",
    "fastapi",
    "boto3",
    "networkx",
    "openai",
}
SCRIPT = """
import atexit, sys
from factfold.cli.app import main
atexit.register(lambda: print(*sys.modules))
main()
"""


@pytest.mark.slow
def test_reading_and_a_run_with_nothing_new_import_little(project):
    def imported(*arguments):
        command = [sys.executable, "-c", SCRIPT, *arguments, "--config", project.config_path]
        return LARGE & {*subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()}

    project.write("logs/a", votes("ana", *["csv"] * 3))
    project.run()

    assert imported("runs") == imported("versions") == set()
    assert imported("facts") == {"pyarrow"}
    assert imported("run") == {"pyarrow", "duckdb"}
