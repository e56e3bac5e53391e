"""A model's verdicts on pairs of a claim and an earlier statement, against a scripted endpoint."""

import json
import random

import pytest

from factfold.extract.llm.pairs import MOST_PAIRS, Judgements, Pair, PairCall, Side, pair_calls
from tests.project import CHATS, KEY, STATEMENTS, chat, said

# What the model reads in each message: a predicate, an object and an op.
CLAIMS = {
    "I work at Renault": ("works_at", "Renault", "assert"),
    "Me despidieron": ("works_at", "*", "retract"),
    "I love horses": ("likes", "horses", "assert"),
    "Amo los caballos": ("likes", "caballos", "assert"),
    "J'aime les chevaux": ("likes", "chevaux", "assert"),
    "I use Jest": ("uses", "Jest", "assert"),
    "Ahora uso Vitest": ("uses", "Vitest", "replace"),
    "I have asthma": ("has_condition", "asthma", "assert"),
    "Olvida lo del asma": ("has_condition", "asma", "forget"),
}
VERDICTS = {
    ("*", "Renault"): "ends",
    ("caballos", "horses"): "same",
    ("chevaux", "caballos"): "same",
    ("Vitest", "Jest"): "replaces",
    ("asma", "asthma"): "ends",
}
FACTS = {("likes", "horses", 3), ("uses", "Vitest", 1), ("note", "Me despidieron", 1)}


@pytest.fixture
def model(project, endpoint):
    def answer(text):
        predicate, value, op = CLAIMS.get(text) or ("plays", text, "assert")
        return endpoint.completion({"quote": text, "predicate": predicate, "object": value, "op": op})

    endpoint.answer = answer
    endpoint.judge = lambda later, earlier: VERDICTS.get((later["object"], earlier["object"]), "unrelated")
    project.configure(
        sources={"chats": CHATS | {"extract": "llm"}, "told": STATEMENTS},
        predicates={},
        llm={"base_url": endpoint.url, "model": "m", "retries": 0},
    )
    project.write("told/none.jsonl", [])
    return endpoint


def talk(subject):
    return [chat(subject, day, text) for day, text in enumerate(CLAIMS, 1)]


def facts_of(project, subject):
    rows = project.facts("subject", "predicate", "object", "evidence_count")
    return {row[1:] for row in rows if row[0] == subject}


def asked_about(project):
    """How many different pairs have a verdict."""
    with project.pipeline() as pipeline, pipeline.warehouse.open() as shard:
        return shard.scalar(
            "select count(distinct (subject, message_key, later_key, earlier_key)) from llm_verdicts"
        )


def verdicts(project):
    with project.pipeline() as pipeline, pipeline.warehouse.open() as shard:
        return shard.scalar("select array(select verdict from llm_verdicts where verdict != 'unrelated')")


@pytest.mark.slow
def test_verdicts_end_replace_join_and_forget_across_languages(project, model, monkeypatch):
    monkeypatch.setenv("FACTFOLD_KEY", KEY)
    project.configure(predicates={"dose": {"sensitive": True}})
    project.write("chats/a.jsonl", [*talk("ana"), chat("new", 1, "chess"), chat("bo", 2, "Ahora uso Vitest")])
    project.write("told/a.jsonl", [said("bo", 1, "uses", "Jest"), said("bo", 1, "dose", "10 mg")])

    estimate, used = project.run("--dry-run"), project.run()

    assert (facts_of(project, "ana"), facts_of(project, "bo")) == (
        FACTS,
        {("uses", "Vitest", 1), ("dose", "10 mg", 1)},
    )
    assert estimate["llm_owed"] == used["llm_calls"] == len(CLAIMS) + 4
    assert estimate["llm_owed_tokens"] == pytest.approx(used["llm_input_tokens"], rel=0.1)
    assert "10 mg" not in str(model.requests)
    explained = project.command("explain", "ana", "works_at").out
    assert "I work at Renault" in explained and "Me despidieron" in explained
    assert project.json("rebuild")["published"] is False
    assert len(model.requests) == used["llm_calls"]


@pytest.mark.slow
def test_erasing_the_later_side_takes_the_verdict_and_leaves_the_ending(project, model):
    project.write("chats/a.jsonl", talk("ana")[5:7])
    project.run()
    assert verdicts(project) == ["replaces"]

    project.command("forget", "ana", "--predicate", "uses", "--value", "Vitest", "--yes")

    assert (project.run()["llm_calls"], project.facts(), verdicts(project)) == (0, [], [])


@pytest.mark.slow
def test_any_order_and_split_of_arrival_gives_one_table(project, model):
    """Each subject says the same, and has more statements than a claim is paired with."""
    chance = random.Random(26)
    games = [f"{chance.choice(['red', 'blue', 'old'])} game {number}" for number in range(MOST_PAIRS + 12)]
    scripted = model.judge

    def judge(later, earlier):
        pair = later["object"], earlier["object"]
        is_games = {*pair} <= {*games}
        return (
            random.Random(str(pair)).choice(["same", "ends", *["unrelated"] * 25])
            if is_games
            else scripted(later, earlier)
        )

    model.judge = judge
    nights = [[], [], []]
    for subject in ("whole", "a", "b", "c"):
        played = [
            chat(subject, 5, game, session=game) | {"time": f"2026-01-01T10:{minute:02}:00Z"}
            for minute, game in enumerate(games)
        ]
        for record in [*talk(subject), *played]:
            (nights[0] if subject == "whole" else chance.choice(nights)).append(record)
    for number, records in enumerate(nights):
        chance.shuffle(records)
        project.write(f"chats/{number}.jsonl", records)
        project.run()

    table = [row | {"fact_id": None} for row in project.table()]
    own = {
        name: [row | {"subject": None} for row in table if row["subject"] == name]
        for name in ("whole", "a", "b", "c")
    }
    assert own["a"] == own["b"] == own["c"] == own["whole"]
    assert facts_of(project, "whole") > FACTS and len(own["whole"]) < len(games)
    asked = [each for sent in model.sent for each in sent.get("statements", ())]
    assert max(len(each.get("compare_with", ())) for each in asked) == MOST_PAIRS

    model.pairs.clear()
    known = asked_about(project)
    project.write("chats/late.jsonl", [chat("whole", 8, "darts", session="late")])
    project.run()
    assert {*model.pairs} >= {("darts", "Vitest"), ("asma", "darts")}
    assert len(model.pairs) == asked_about(project) - known < 3 * MOST_PAIRS


def pair(subject, later, earlier):
    sides = (
        Side(number, "2026-01-01", None, "likes", f"thing {number}", "assert", None)
        for number in (later, earlier)
    )
    return Pair("default", subject, "", "", "", *sides)


def test_a_verdict_on_a_pair_that_was_not_asked_about_or_is_judged_both_ways_changes_nothing():
    call = PairCall([pair("ana", 3, 1), pair("ana", 3, 2), pair("ana", 4, 2)])
    given = [
        (2, 1, "ends"),
        (1, 3, "ends"),
        (9, 1, "ends"),
        (4, 1, "ends"),
        (3, 2, "same"),
        (4, 2, "same"),
        (4, 2, "ends"),
    ]
    reply = [dict(zip(("later", "earlier", "verdict"), each, strict=True)) for each in given]

    assert call.verdicts(Judgements(verdicts=reply)) == ["unrelated", "same", "unrelated"]


def test_calls_are_bounded_and_hold_one_subject_each():
    pairs = [
        pair(name, later, later - back) for name in "ab" for later in range(30, 130) for back in range(1, 25)
    ]

    calls = list(pair_calls(pairs))

    assert [each for call in calls for each in call.pairs] == pairs
    assert len(calls) == 18 and all(len({each.subject for each in call.pairs}) == 1 for call in calls)
    assert len(json.loads(calls[0].content)["statements"]) == 36
