import pytest

from factfold.errors import ConfigError
from tests.project import EVENTS, STATEMENTS, at, said, votes


def test_a_shared_value_needs_several_subjects_and_goes_from_every_version_with_one_of_them(project):
    people = {"ana": ["csv", "csv"], "ben": ["csv"], "cy": ["csv"], "dee": ["pdf"]}
    records = [record for user, values in people.items() for record in votes(user, *values, tool="export")]
    records += [record for user in people for record in votes(user, "png", first_day=5, tool="draw")]
    project.write("logs/a", records + votes("eve", *["txt"] * 9, tool="print"))
    project.configure(shards=2, predicates={"format": {"from": "format", "per": "tool", "shared": True}})
    project.run(as_of="2026-01-10")
    project.run(as_of="2026-01-11")

    columns = ("subject", "entity", "object", "basis", "evidence_count", "total_count", "last_episode_id")
    assert project.facts(*columns) == [
        ("*", "export", "csv", "shared", 4, 5, None),
        ("*", "draw", "png", "shared", 4, 4, None),
    ]

    assert {row["votes_needed"] for row in project.json("explain", "ana", "format")["ballot"]} == {None}

    project.command("forget", "cy", "--yes")
    for version in (1, 2):
        for name in ("facts", "history"):
            assert [row["object"] for row in project.table(name, version)] == ["png"]
        assert "csv" not in [row["object"] for row in project.table("changes", version)]
    project.run(as_of="2026-01-11")
    assert project.facts("object", "evidence_count") == [("png", 3)]


def test_the_backtest_judges_a_vote_by_the_shared_fact(project):
    project.write("logs/a", [votes(f"u{day}", "csv", first_day=day)[0] for day in range(1, 6)])
    project.configure(predicates={"format": {"from": "format", "shared": True}})

    out = project.command("backtest", "--as-of", "2026-01-31").out

    assert "format: 5 vote(s) judged. Right in 2 of 2: too few to tell" in out


def test_a_segment_with_enough_subjects_has_its_own_default(project):
    people = [("Pro", "csv")] * 2 + [("pro", "csv")] + [("free", "pdf")] * 8 + [("trial", "txt")] * 2
    records = [votes(f"u{number}", value, plan=plan)[0] for number, (plan, value) in enumerate(people)]
    project.write("logs/a", records)
    cohort = {"by": "plan", "min_subjects": 3}
    project.configure(
        defaults={"min_episodes": 1, "min_support": 0.6},
        predicates={"plan": {"from": "plan"}, "format": {"from": "format", "cohort": cohort}},
    )
    project.run()

    columns = ("segment", "object", "evidence_count", "total_count")
    defaults = [tuple(map(row.get, columns)) for row in project.table() if row["basis"] == "cohort"]
    assert defaults == [("Pro", "csv", 3, 3), (None, "pdf", 8, 13), ("free", "pdf", 8, 8)]
    assert "default of the segment Pro" in project.json("explain", "*", "format")["reason"]
    assert "Pro" in project.command("facts", "*").out
    assert "is no person" in project.command("forget", "*", "--yes", status=2).err


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"shared": True, "sensitive": True}, "cannot be `shared`"),
        ({"shared": True, "cohort": True}, "holds for everyone"),
        ({"shared": {"min_subjects": 5}, "window": 4}, "can never hold `min_subjects`"),
        ({"shared": "perhaps"}, "shared"),
        ({"cohort": {"by": "plna"}}, "`plna` is not another predicate"),
        ({"cohort": {"by": "illness"}}, "`illness` is `sensitive`"),
    ],
)
def test_a_rule_that_cannot_be_shared_is_refused(project, settings, cause):
    project.configure(predicates={"illness": {"sensitive": True}, "format": {"from": "format", **settings}})

    with pytest.raises(ConfigError, match=cause):
        _ = project.config


def test_a_fact_under_a_temporary_statement_is_published_with_the_time_of_its_return(project):
    project.write(
        "logs/a", [record for user in ("ana", "ben") for record in votes(user, "csv", "csv", "csv")]
    )
    project.write(
        "told/a",
        [
            said("ana", 5, "format", "pdf", until=at(20)),
            said("ben", 5, "format", "pdf", until=at(7)),
            said("cy", 1, "likes", "tea"),
            said("cy", 5, "likes", "tea", "retract", until=at(25)),
        ],
    )
    project.configure(sources={"app": EVENTS, "told": STATEMENTS})
    project.run(as_of="2026-01-10")

    assert project.facts() == [("ana", "pdf"), ("ben", "csv")]
    covered = [
        (row["subject"], row["object"], row["basis"], row["evidence_count"], row["valid_from"].day)
        for row in project.table("covered_facts")
    ]
    assert covered == [("ana", "csv", "voted", 3, 20), ("cy", "tea", "stated", 1, 25)]
