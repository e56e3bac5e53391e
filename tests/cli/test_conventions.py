import json
from importlib.metadata import version

import pytest
import typer

from factfold.cli.app import app
from factfold.cli.options import Format
from factfold.cli.output import print_rows
from tests.project import votes


@pytest.mark.slow
def test_every_command_takes_its_configuration_and_store_from_the_environment(project, cli, monkeypatch):
    for command in typer.main.get_command(app).commands.values():
        assert {"FACTFOLD_CONFIG", "FACTFOLD_STORE"} <= {option.envvar for option in command.params}
    project.write("logs/a.jsonl", votes("ana", "csv", "csv", "csv"))
    monkeypatch.setenv("FACTFOLD_CONFIG", str(project.config_path))
    monkeypatch.setenv("FACTFOLD_STORE", str(project.folder / "elsewhere"))

    cli("run", "--as-of", "2026-01-31")

    monkeypatch.delenv("FACTFOLD_CONFIG")
    assert [fact["object"] for fact in json.loads(cli("facts", "--format", "json").out)] == ["csv"]
    assert not project.store.exists()
    cli("facts", "--store", project.store, status=1)


def test_version(cli):
    assert cli("--version").out == f"factfold {version('factfold')}\n"


def test_raw_csv_escapes_no_formula(capsys):
    for output in Format.csv, Format.raw_csv:
        print_rows([{"object": "=1+1"}], output, ["object"])
    assert capsys.readouterr().out.split() == ["object", "'=1+1", "object", "=1+1"]
