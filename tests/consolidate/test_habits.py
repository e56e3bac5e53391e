"""Lookups, contexts and gaps, as people meet them: in commands, readers, backtests and erasure."""

import shutil

import pytest
from pydantic import ValidationError

from factfold import FactStore
from factfold.config.settings import Config
from tests.project import CHATS, EVENTS, KEY, at, votes
from tests.residue import places_of

PEOPLE = {"person": {"path": "people.csv", "key": "id", "field": "user"}}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"per": "aisle", "sensitive": True}, "would show the context in the clear"),
        ({"per": "illness"}, "would publish the values of the sensitive predicate `ill`"),
        ({"vote": "majority", "values": "many"}, "cannot be `many`"),
        ({"source": "ap"}, "`ap` is not among the sources of events: app"),
        ({"bins": {"a": 1, "b": "1.0"}}, "same lower bound"),
        ({"where": {"rating": {"ge": 4}}}, "nearest known key is `gte`"),
        ({"where": {"rating": {"gte": "four"}}}, "valid decimal"),
        ({"from": None, "vote": "count"}, "`vote` needs `from`"),
    ],
)
def test_a_rule_that_cannot_work_is_refused(settings, message):
    predicates = {"p": {"from": "format", **settings}, "ill": {"from": "illness", "sensitive": True}}
    with pytest.raises(ValidationError, match=message):
        Config(sources={"app": EVENTS}, predicates=predicates)


def test_every_way_of_reading_shows_and_accepts_the_context(project):
    items = [
        {"aisle": "Tea", "brand": "Ilo"},
        {"brand": "Oru"},
        {"aisle": "rice"},
        {"aisle": "soap", "brand": "Vex"},
    ]
    project.configure(predicates={"brand": {"from": "items.*.brand", "per": "items.*.aisle", "cohort": True}})
    project.write(
        "logs/a.jsonl", [event for user in range(10) for event in votes(f"u{user}", *"abcde", items=items)]
    )
    project.run()
    store = FactStore(project.store)

    assert [(fact.entity, fact.object) for fact in store.facts("u1")] == [("Tea", "Ilo"), ("soap", "Vex")]
    assert store.get("u1", "brand", entity="tea").object == "Ilo"
    assert store.get("newcomer", "brand", entity="soap", fallback=True).object == "Vex"
    assert [each.object for each in store.history("u1", entity="SOAP")] == ["Vex"]
    assert [row["object"] for row in project.json("history", "u1", "--entity", "tea")] == ["Ilo"]
    assert "brand for Tea: Ilo" in store.context("u1")
    assert len(store.subjects_with("brand", "ilo")) == 10
    edges = store.to_networkx().out_edges("subject:u1", data="entity")
    assert sorted(edges) == [("subject:u1", "value:ilo", "Tea"), ("subject:u1", "value:vex", "soap")]
    explained = project.json("explain", "u1", "brand", "--entity", "soap")
    assert [(row["entity"], row["object"], row["total_count"]) for row in explained["ballot"]] == [
        ("soap", "Vex", 5)
    ]
    assert [row["line"] for row in explained["episodes"]] == [10, 9, 8, 7, 6]
    # Each of 20 ballots is judged on five days, and has a fact on the last two.
    (table, *_) = project.json("backtest", "--as-of", "2026-01-31")
    assert (table["votes"], table["coverage"], table["precision"]) == (100, 0.4, 1.0)

    assert "--entity" in project.command("correct", "u1", "brand", "Oru", status=2).err
    project.command("correct", "u1", "brand", "Oru", "--entity", "tea")
    assert [(fact.entity, fact.object) for fact in store.facts("u1")] == [("tea", "Oru"), ("soap", "Vex")]


def test_a_changed_lookup_recounts_without_the_logs_and_forget_reaches_it(project, monkeypatch):
    monkeypatch.setenv("FACTFOLD_KEY", KEY)
    predicates = {"plan": {"from": "person.plan"}, "ward": {"from": "person.ward", "sensitive": True}}
    project.configure(sources={"app": {**EVENTS, "lookups": PEOPLE}}, predicates=predicates)
    project.write("logs/a.jsonl", votes("anastasia", *"abc") + votes("bo", *"abc"))
    table = "id,plan,ward\nanastasia,platinum,oncology\nbo,{},\nstranger,bronze,\n"
    project.write("people.csv", table.format("basic"))
    project.run()
    assert not places_of("oncology", project.store)

    shutil.rmtree(project.folder / "logs")
    project.write("people.csv", table.format("gold"))
    assert project.run()["subjects_voted"] == 1
    assert project.facts() == [("anastasia", "platinum"), ("anastasia", "oncology"), ("bo", "gold")]

    project.command("forget", "anastasia", "--yes")
    for _ in range(2):
        with project.pipeline() as pipeline:
            with pipeline.warehouse.open() as shard:
                assert shard.scalar("select list(distinct key) from lookup_values") == ["bo"]
            pipeline.ingest()
    assert not places_of("platinum", project.store)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("id,plan\nana,a\n ana ,b\n", "2 rows have the key `ana` in `id`"),
        ("id,plans\nana,a\n", "no column `plan`. The nearest fields are `plans`"),
        (None, "there is no such file"),
    ],
)
def test_a_bad_lookup_stops_the_run_and_says_why(project, table, message):
    project.configure(
        sources={"app": {**EVENTS, "lookups": PEOPLE}}, predicates={"plan": {"from": "person.plan"}}
    )
    if table:
        project.write("people.csv", table)
    assert message in " ".join(project.command("run", status=2).err.split())


def test_forgetting_an_episode_that_a_gap_made_erases_each_of_its_events(project):
    project.configure(sources={"app": {**EVENTS, "episode_gap": "30m"}})
    burst = [
        {"user": "ana", "time": f"2026-01-09T09:{minute}:00Z", "format": "secretive"}
        for minute in (10, 35, 59)
    ]
    project.write("logs/a.jsonl", [*votes("ana", "csv", "csv", "csv"), *burst])
    project.run()
    assert project.facts("total_count", "last_episode_id") == [(4, at(3))]

    project.command("forget", "ana", "--episode", burst[0]["time"], "--yes")
    assert project.facts("total_count") == [(3,)]
    assert not places_of("secretive", project.store)


def test_memory_of_a_context_confirms_nothing_there_and_each_kind_of_vote_can_be_erased(project):
    def talk(day):
        calls = [
            {"id": aisle, "function": {"name": "buy", "arguments": {"aisle": aisle, "brand": "Ilo"}}}
            for aisle in ("tea", "soap")
        ]
        memory = "<factfold-memory>\n- last for Tea: Ilo\n- most for tea: Ilo\n- last of Mia: Vexing\n"
        messages = [{"role": "system", "content": memory}, {"role": "assistant", "tool_calls": calls}]
        return {"user": "ana", "time": at(day), "session": day, "messages": messages}

    brand = {"from": "tool.buy.brand", "per": "tool.buy.aisle"}
    size = {"from": "tool.buy.brand", "vote": "count", "bins": {"small": 0, "large": 2}}
    project.configure(
        sources={"chats": {**CHATS, "extract": "none"}},
        predicates={"last": brand, "most": brand | {"vote": "majority"}, "size": size},
    )
    project.write("chats/a.jsonl", map(talk, (1, 2, 3)))
    project.run()
    columns = "predicate", "entity", "object"
    assert project.facts(*columns) == [
        ("last", "soap", "Ilo"),
        ("most", "soap", "Ilo"),
        ("size", None, "large"),
    ]

    for predicate, *value in ("last",), ("most", "--value", "ilo"), ("size", "--value", "Large"):
        project.command("forget", "ana", "--predicate", predicate, *value, "--yes")
    project.run()
    assert project.facts() == []
    assert not places_of("Vexing", project.store)
