import re
from pathlib import Path

import pytest

from factfold.common.warnings import REMEDIES
from tests.project import EVENTS, at, votes

pytestmark = pytest.mark.slow


def codes(summary):
    return [warning["code"] for warning in summary["warnings"]]


def test_strict_fails_on_a_warning_and_still_prints_the_summary(project):
    project.write("logs/a", votes("ana", "csv", "csv", "csv"))
    assert project.run("--strict")["warnings"] == []
    project.configure(sinks={"copy": {"type": "duckdb", "path": "logs/a/copy.duckdb"}})
    assert codes(project.run("--strict", status=1)) == ["sink_behind"]
    project.configure(accept_warnings=["sink_behind"])
    assert codes(project.run("--strict")) == ["sink_behind"]
    project.configure(accept_warnings=["sinks_behind"])
    assert "the nearest is `sink_behind`" in project.command("run", status=2).err


def test_silence_and_an_unmatched_where_are_told_even_when_nothing_changed(project):
    predicates = {
        "format": {"from": "format", "where": {"via": "web"}},
        "typo": {"from": "format", "where": {"via": "wbe"}},
    }
    project.configure(sources={"app": EVENTS | {"expect_every": "2d"}}, predicates=predicates)
    misdated = {"user": "ana", "time": "2999-01-01", "format": "csv"}
    project.write("logs/a", [*votes("ana", "csv", "csv", "csv", via="web"), misdated])

    assert codes(project.run(as_of="2026-01-04")) == ["where_unmatched"]
    project.run()
    again = project.run()

    assert (again["subjects_voted"], codes(again)) == (0, ["source_silent", "where_unmatched"])
    assert "28.6 days" in again["warnings"][0]["message"]
    assert "`typo`" in again["warnings"][1]["message"]


def test_a_rename_upstream_and_an_old_mapping_warn_until_they_are_mended(project):
    project.write("logs/a", votes("ana", *["csv"] * 4))
    project.run()
    renamed = [{"user": "ana", "time": at(day), "fmt": "pdf"} for day in range(5, 9)]
    project.write("logs/b", renamed + [{"user_id": "ben", "time": at(9), "format": "csv"}] * 5)

    assert codes(project.run()) == codes(project.run()) == ["field_lost", "subject_lost"]

    project.command("drop", "--source", "app", "--file", "logs/b")
    (project.folder / "logs/a").unlink()
    (project.folder / "logs/b").unlink()
    project.configure(sources={"app": EVENTS | {"timezone": "Asia/Tokyo"}})
    project.run()
    assert codes(project.run()) == ["old_mapping"]


def test_a_field_that_was_never_there_or_went_over_small_nights_warns_at_every_run(project):
    project.configure(predicates={"format": {"from": "format"}, "typo": {"from": "fromat"}})
    project.write("logs/a", votes("ana", *["csv"] * 4))
    assert codes(project.run()) == ["field_missing"]
    found = []
    for days in ((5, 6), (7,)):
        project.write("logs/a", [{"user": "ana", "time": at(day), "fmt": "pdf"} for day in days], mode="a")
        found.append(codes(project.run()))
    assert found == [["field_missing"], ["field_lost", "field_missing"]]


def test_a_where_on_a_lookup_stops_warning_once_the_table_meets_it(project):
    lookups = {"kinds": {"path": "kinds.csv", "key": "id", "field": "format"}}
    project.configure(
        sources={"app": EVENTS | {"lookups": lookups}},
        predicates={"format": {"from": "format", "where": {"kinds.kind": "text"}}},
    )
    project.write("logs/a", votes("ana", "csv"))
    for kind, expected in (("image", ["where_unmatched"]), ("text", [])):
        project.write("kinds.csv", f"id,kind\ncsv,{kind}\n")
        assert codes(project.run()) == expected


def test_the_docs_list_every_code():
    root = Path(__file__).parents[2]
    source = "".join(file.read_text() for file in (root / "pipelines").rglob("*.py"))
    raised = set(re.findall(r'\bwarn\(\s*"(\w+)"', source))
    page = (root / "docs/reference/operations.md").read_text()
    section = page.partition("## Warnings")[2].partition("\n## ")[0]

    assert "source_silent" in raised
    assert raised <= REMEDIES.keys() == set(re.findall(r"^\| `(\w+)` \|", section, re.MULTILINE))
