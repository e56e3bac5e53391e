import csv

import pytest

from tests.project import EVENTS, STATEMENTS, said, votes

pytestmark = pytest.mark.slow

SOURCES = {"app": EVENTS, "told": STATEMENTS}


def test_stale_contested_and_protected_facts_are_listed(project, cli):
    diet = {"from": "meal", "values": "one"}
    project.configure(
        sources=SOURCES, predicates={"format": {"from": "format", "decay_rate": 0.1}, "diet": diet}
    )
    project.write(
        "logs/a.jsonl",
        votes("ana", *["csv"] * 3, first_day=28, meal="halal")
        + votes("ben", *["csv"] * 3)
        + votes("cy", *["csv"] * 7, *["pdf"] * 3, first_day=20),
    )
    project.write("told/a.jsonl", [said("ben", 30, "diet", "vegan")])
    project.run()
    project.configure(
        predicates={"format": {"from": "format", "decay_rate": 0.1}, "diet": {**diet, "protected": True}}
    )
    expected = [("contested", "cy", "csv"), ("protected", "ana", "halal"), ("stale", "ben", "csv")]

    def listed(rows):
        return [(row["finding"], row["subject"], row["object"]) for row in rows]

    assert listed(project.json("audit")["findings"]) == expected
    assert "protected predicate (1)" in project.command("audit").out
    project.run()
    alone = cli("audit", "--store", project.store, "--format", "csv").out
    assert listed(csv.DictReader(alone.splitlines())) == expected
    assert project.json("audit", "--tenant", "other")["findings"] == []


def test_groups_are_compared_and_small_ones_are_in_no_figure(project):
    project.configure(sources=SOURCES)
    people = [("North", "csv")] * 6 + [("north", "pdf")] * 4 + [("south", "CSV")] * 12 + [("isle", "xls")] * 9
    project.write("logs/a.jsonl", [e for n, (_, value) in enumerate(people) for e in votes(n, *[value] * 3)])
    project.write(
        "told/a.jsonl",
        [said(n, 1, "region", region) for n, (region, _) in enumerate(people)] + [said(0, 1, "likes", "tea")],
    )
    project.run()

    report = project.json("audit", "--group-by", "region")

    assert [tuple(row.values()) for row in report["groups"]] == [
        ("format", "CSV", "North", 10, 6, 0.6, pytest.approx(18 / 22)),
        ("format", "CSV", "south", 12, 12, 1.0, pytest.approx(18 / 22)),
        ("format", "pdf", "North", 10, 4, 0.4, pytest.approx(4 / 22)),
        ("format", "pdf", "south", 12, 0, 0.0, pytest.approx(4 / 22)),
    ]
    shown = project.command("audit", "--group-by", "region").out
    assert "1 group(s) of fewer than 10" in shown
    assert "isle" not in shown and "xls" not in shown
    assert len(project.json("audit", "--group-by", "region", "--min-group", 9)["groups"]) == 9
    assert "nearest is `region`" in project.command("audit", "--group-by", "regoin", status=2).err
