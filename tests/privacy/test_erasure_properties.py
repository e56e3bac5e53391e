"""Erases a random fact of each of some people, from random chats, statements and events."""

import json
import random
import shutil

import pytest

from factfold.pipeline.forget import Request, forget_in
from tests.project import CHATS, EVENTS, STATEMENTS, chat, said, votes
from tests.residue import places_of

SEED, PEOPLE = 28, "bcdfg"
SENTENCES = [
    "I live in {}.",
    "I moved to {}.",
    "I no longer live in {}.",
    "I work at {}.",
    "I live in {} and I work at {}.",
    "I am allergic to {} and {}.",
    "I like {}.",
    "I dislike {}.",
    "I have a cat named {}.",
    "{} is allergic to {}.",
    "I carry an inhaler because {} makes me wheeze.",
    "What do you know of {}?",
    "Thanks a lot.",
]


def words_of(person):
    """No one else has these, so a scan of every file can tell whose they are."""
    return [f"Zq{person}{ending}" for ending in (a + b for a in ("al", "ev", "ik", "om") for b in "aeu")]


def write_logs(project, chance, people):
    for person in people:
        words = words_of(person)

        def sentence(words=words):
            return chance.choice(SENTENCES).format(*chance.sample(words, 2))

        def turn(words=words):
            asked = " ".join(sentence() for _ in range(chance.randint(1, 3)))
            return asked, f"{chance.choice(words)} is noted. Anything else?"

        talks = [chat(person, day, *turn(), *turn()) for day in range(1, 5)]
        project.write("chats/a.jsonl", talks, mode="a")
        old, new, *tags = chance.sample(words, 5)
        events = votes(person, *[old] * 3, *[new] * chance.randint(2, 9))
        events = [event | {"tags": chance.sample(tags, chance.randint(1, 3))} for event in events]
        project.write("logs/a.jsonl", events, mode="a")
        told = [said(person, day, "collects", chance.choice(words)) for day in (2, 3)]
        project.write("told/a.jsonl", told, mode="a")


def tables(project):
    return [project.table(name) for name in ("facts", "history")]


def texts(project):
    return [(row["subject"], row["time"], row["role"], row["text"]) for row in project.table("messages")]


@pytest.mark.slow
def test_the_table_loses_what_the_preview_listed_and_nothing_else(project, seed=SEED, people=PEOPLE):
    chance = random.Random(seed)
    project.configure(
        as_of="2026-01-31",
        sources={"app": EVENTS, "told": STATEMENTS, "chats": CHATS},
        predicates={
            "format": {"from": "format"},
            "tags": {"from": "tags", "values": "many", "min_support": 0.5},
        },
    )
    write_logs(project, chance, people)
    project.run()
    before, said_before, listed, lost, erased = tables(project), texts(project), set(), [], []

    with project.pipeline() as pipeline:
        for person in people:
            own = [row for row in before[1] if row["subject"] == person and row["object"] in words_of(person)]
            erased.append(fact := chance.choice(own))
            request = Request([person], "default", fact_id=fact["fact_id"])
            preview = forget_in(pipeline, request, confirmed=False)
            forget_in(pipeline, request, confirmed=True)
            listed |= {row["fact_id"] for row in preview.listed_facts}
            lost += [row["text"] for row in preview.listed_sentences]

    after = [[row for row in rows if row["fact_id"] not in listed] for rows in before]
    assert {fact["fact_id"] for fact in erased} <= listed
    assert tables(project) == after
    left = texts(project)
    assert sorted(" ".join(row[3] for row in said_before).split()) == sorted(
        " ".join([*lost, *(row[3] for row in left)]).split()
    )
    project.run()
    assert (tables(project), texts(project)) == (after, left)
    shutil.rmtree(project.store / "warehouse")
    project.run()
    assert (tables(project), texts(project)) == (after, left)
    # Only another fact, or the votes of another ballot, may still need a value.
    needless = [fact["object"] for fact in erased if not is_needed(project, fact, after[1])]
    assert needless
    assert places_of(needless, project.store) == []


def is_needed(project, fact, history):
    events = [json.loads(line) for line in (project.folder / "logs/a.jsonl").read_text().splitlines()]
    voted = [event[name] for event in events for name in {"format", "tags"} - {fact["predicate"]}]
    return fact["object"] in str([history, voted])
