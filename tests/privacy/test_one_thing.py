"""Erasing one thing about a person. Each subject is a case, so that all share a few runs."""

import shutil

import pytest

from factfold import FactStore, MemoryWriter, forget
from factfold.pipeline.forget import forget_with
from factfold.privacy.receipt import Request
from tests.project import CHATS, EVENTS, KEY, chat, votes
from tests.residue import places_of

pytestmark = pytest.mark.slow

ON_SESAME = "I carry an EpiPen because sesame closes my throat."
TALKS = {
    "ana": [
        ("I am allergic to sesame and latex. Good morning!", "Sesame is hard to avoid. Latex is easier."),
        (ON_SESAME,),
        ("Is there a film called Opensesame?",),
    ],
    "ben": [
        ("I live in Oslo.",),
        ("I moved to Turin.", "Turin's cafés are fine."),
        ("I work at Turin Motors.",),
    ],
    "cy": [
        ("I am allergic to peanuts.",),
        ("I have a daughter named Quilla.",),
        ("Quilla is allergic to peanuts.",),
        ("I have a cat named Mochi.",),
    ],
    "dee": [("I dislike opera.",), ("I like opera.",), ("I like blues.",)],
}


def talk(project):
    project.configure(
        as_of="2026-01-31",
        inbox="inbox",
        sources={"app": EVENTS, "chats": CHATS},
        predicates={
            "format": {"from": "format", "aliases": {"xlsx": ["excel"]}},
            "brand": {"from": "brand", "per": "drink"},
            "band": {"from": "pay", "bins": {"low": 0, "high": 50_000}},
        },
    )
    project.write(
        "chats/a.jsonl",
        [chat(user, day, *turns) for user, talks in TALKS.items() for day, turns in enumerate(talks, 1)],
    )
    drinks = [
        {**event, "drink": drink, "brand": "Zzqbrew"}
        for day, drink in ((1, "tea"), (4, "coffee"))
        for event in votes("fay", None, None, None, first_day=day)
    ]
    pays = [100, 100, 100, *range(91_230, 91_239)]
    paid = [event | {"pay": pay} for event, pay in zip(votes("eve", *[None] * 12), pays, strict=True)]
    project.write(
        "logs/a.jsonl", [*votes("eve", *["csv"] * 3, *["xlsx"] * 5, *["Excel"] * 4), *drinks, *paid]
    )
    writer = MemoryWriter(project.config_path)
    when = {"time": "2026-01-09T09:00:00Z"}
    writer.inbox.message("gil", "user", "I have asthma and I live in Riga. Hello there.", **when)
    writer.inbox.message("gil", "user", "I have asthma and I work at Brindle.", **when)
    writer.conclude("gil", "Avoids running because of asthma.", **when)
    project.run()


@pytest.fixture
def talked(built_once):
    return built_once(talk)


def erase(project, subject, **what):
    """Erases, and gives the preview. The table must be the one before, less what that listed."""
    before = [project.table(name) for name in ("facts", "history")]
    preview = forget(subject, config=project.config_path, dry_run=True, **what)
    receipt = forget(subject, config=project.config_path, **what)
    listed = {fact["fact_id"] for fact in preview.listed_facts}
    expected = [[row for row in rows if row["fact_id"] not in listed] for rows in before]
    assert [project.table(name) for name in ("facts", "history")] == expected
    assert (receipt.facts, receipt.sentences) == (len(listed), len(preview.listed_sentences))
    assert receipt.listed_facts == receipt.listed_sentences == ()
    return preview


def assert_nothing_else_changes(project):
    """Neither in the next run, nor from the same logs and decisions in a new warehouse."""

    def tables():
        texts = [(row["subject"], row["text"]) for row in project.table("messages")]
        return project.table("facts"), project.table("history"), texts

    erased = tables()
    project.run()
    assert tables() == erased
    shutil.rmtree(project.store / "warehouse")
    project.run()
    assert tables() == erased


def facts_of(preview):
    return {(fact["entity"], fact["predicate"], fact["object"]) for fact in preview.listed_facts}


def texts_of(project, subject):
    return [row["text"] for row in project.table("messages") if row["subject"] == subject]


def test_a_fact_goes_with_its_sentences_and_its_neighbours_stay(talked):
    talked.write("chats/unread.jsonl", [chat("ana", 5, "I like jazz and I am allergic to sesame. Thanks.")])
    talked.run()
    talked.write("chats/later.jsonl", [chat("ana", 6, "Does hummus have sesame? I wonder.")])

    allergy = erase(talked, "ana", predicate="allergic_to", value="Sesame")
    condition = erase(talked, "gil", predicate="has_condition")

    assert facts_of(allergy) == {(None, "allergic_to", "sesame"), (None, "note", ON_SESAME)}
    assert [said["text"] for said in allergy.listed_sentences] == [
        "I am allergic to sesame and latex.",
        "Sesame is hard to avoid.",
        ON_SESAME,
        "I like jazz and I am allergic to sesame.",
        "Does hummus have sesame?",
    ]
    assert {fact[1] for fact in facts_of(condition)} == {"has_condition", "agent_conclusion"}
    assert texts_of(talked, "gil") == ["Hello there."]
    # This one was not in the logs when the value was erased.
    talked.write("chats/late.jsonl", [chat("ana", 7, "Sesames again. Never mind.")])
    talked.run()
    assert texts_of(talked, "ana") == [
        "Good morning!",
        "Latex is easier.",
        "Is there a film called Opensesame?",
        "Thanks.",
        "I wonder.",
        "Never mind.",
    ]
    assert_nothing_else_changes(talked)
    assert [said["quote"] for said in talked.json("export", "ana")["statements"]] == [None] * 4
    assert places_of(" sesame", talked.store) == places_of("asthma", talked.folder) == []


def test_what_an_erased_value_ended_or_outvoted_does_not_come_back(talked):
    erase(talked, "ben", predicate="lives_in", value="Turin")
    erase(talked, "dee", predicate="likes", value="opera")
    erase(talked, "eve", predicate="format", value="excel")
    erase(talked, "eve", predicate="band", value="high")

    assert_nothing_else_changes(talked)
    assert [
        (row["subject"], row["object"]) for row in talked.table() if row["subject"] in ("ben", "dee", "eve")
    ] == [
        ("ben", "Turin Motors"),
        ("dee", "blues"),
    ]
    assert texts_of(talked, "ben") == ["I live in Oslo.", "I work at Turin Motors."]
    stored = {value for event in talked.json("export", "eve")["events"] for value in event["fields"].values()}
    assert {value for value in stored if not str(value).startswith("[erased:")} == {"csv", 100}


def test_one_entity_or_context_is_erased_alone_and_a_thing_goes_with_what_introduced_it(talked):
    hers = next(fact for fact in FactStore(talked.store).facts("cy", "allergic_to") if fact.entity)

    assert facts_of(erase(talked, "cy", fact_id=hers.fact_id)) == {("Quilla", "allergic_to", "peanuts")}
    assert facts_of(erase(talked, "fay", predicate="brand", entity="Tea")) == {("tea", "brand", "Zzqbrew")}
    assert facts_of(erase(talked, "cy", predicate="has_family")) == {
        (None, "has_family", "daughter"),
        (None, "has_family_named", "Quilla"),
        ("Quilla", "is_a", "daughter"),
    }

    assert_nothing_else_changes(talked)
    assert texts_of(talked, "cy") == ["I am allergic to peanuts.", "I have a cat named Mochi."]
    assert places_of("quilla", talked.store) == []
    brands = [event["fields"].get("brand") for event in talked.json("export", "fay")["events"]]
    assert brands == [None] * 3 + ["Zzqbrew"] * 3
    assert forget("cy", config=talked.config_path, fact_id=hers.fact_id).facts == 0
    assert "no such fact" in talked.command("forget", "cy", "--fact", "0" * 32, "--yes", status=1).err


def test_a_note_does_not_show_what_becomes_sensitive(talked, monkeypatch):
    erase(talked, "ana", predicate="allergic_to", value="latex")
    monkeypatch.setenv("FACTFOLD_KEY", KEY)
    talked.configure(predicates={"allergic_to": {"sensitive": True}})
    talked.write("chats/b.jsonl", [chat("ana", 4, "I'm allergic to most tree nuts but almonds are fine.")])
    talked.run()

    assert [fact.object for fact in FactStore(talked.store).facts("ana")] == ["sesame"]
    assert places_of("throat", talked.store) == places_of("almonds", talked.store) == []
    assert (
        places_of("sesame", talked.store / "decisions") == places_of("asthma", talked.folder / "inbox") == []
    )


@pytest.mark.parametrize(("is_one_row", "entities"), [(True, [None]), (False, [None, "Quilla"])])
def test_a_row_with_no_entity_is_the_subjects_own_value(built_once, is_one_row, entities):
    request = Request(["cy"], "default", "allergic_to", value="peanuts", is_one_row=is_one_row)

    preview = forget_with(built_once(talk).config, request, confirmed=False)

    assert [fact["entity"] for fact in preview.listed_facts] == entities
