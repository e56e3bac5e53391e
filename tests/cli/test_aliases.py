import pytest
import typer
from ruamel.yaml import YAML
from typer.testing import CliRunner

from factfold.cli.aliases import aliases
from tests.project import votes

pytestmark = pytest.mark.slow

ODD = 'say "hi": #\x1b[2J\u202e\u00e9 there'


@pytest.fixture
def suggested(project, monkeypatch):
    monkeypatch.setenv("FACTFOLD_EMBEDDINGS", "off")
    app = typer.Typer()
    app.command()(aliases)

    def suggest():
        printed = (
            CliRunner().invoke(app, ["--config", str(project.config_path)], catch_exceptions=False).stdout
        )
        assert "\x1b" not in printed
        return YAML(typ="base").load(printed)

    return suggest


def test_accepting_a_suggestion_joins_a_split_vote(project, suggested):
    common, rare = ODD, ODD + "s"
    rule = {"from": "db", "aliases": {"SQLite": ["lite"]}}
    source = {"path": "*.jsonl", "fields": {"subject": "user", "time": "time"}}
    project.configure(sources={"app": source}, predicates={"db": rule})
    values = enumerate([common, rare, common, rare, common], start=1)
    project.write("a.jsonl", [{"user": "ana", "time": f"2026-01-0{day}", "db": db} for day, db in values])
    project.run()
    assert project.facts() == []

    suggestion = suggested()["predicates"]["db"]
    assert suggestion == {"aliases": {"SQLite": ["lite"], common: [rare]}}
    project.configure(predicates={"db": rule | suggestion})
    project.run()
    assert project.facts() == [("ana", common)]
    assert suggested() is None


def test_a_suggestion_keeps_an_undeclared_predicate_many_valued(project, suggested):
    source = {"path": "*.jsonl", "format": "statements", "fields": {"subject": "user", "time": "time"}}
    project.configure(sources={"told": source}, predicates={})
    said = {"user": "ana", "time": "2026-01-01", "predicate": "grows"}
    project.write("a.jsonl", [said | {"object": value} for value in ("peanut", "peanuts")])
    project.run()
    assert suggested()["predicates"] == {"grows": {"values": "many", "aliases": {"peanut": ["peanuts"]}}}


def test_the_store_alone_gives_the_same_suggestions(project, cli):
    project.configure(predicates={"format": {"from": "format", "aliases": {"pdf": ["acrobat"]}}})
    project.write("logs/a.jsonl", votes("ana", "markdown", "markdown", "markdowns", "acrobat"))
    project.run()

    printed = cli("aliases", "--store", project.store).out

    assert printed == project.command("aliases").out
    assert '"markdowns"' in printed and '"acrobat"' in printed
