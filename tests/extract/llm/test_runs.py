"""Whole runs with a model: what its claims mean, what is paid for, and what is kept."""

import json

import pytest

from tests.project import CHATS, chat

pytestmark = pytest.mark.slow

FILTERED = 400, {}, json.dumps({"error": {"code": "content_filter"}})
FRIDAY = {"words": "hasta el viernes", "last_day": "2026-02-06"}
# For each subject: a day's message, then each of the model's claims as a predicate, an object and other fields.
TALKS = {
    "article": [("I drive a red Volvo.", ("drives", "a red Volvo."))],
    "spelling": [("I have two black cats", ("has_pet", "two black cats"))],
    "denial": [
        ("I am allergic to peanuts", ("allergic_to", "peanuts")),
        ("No, I'm not allergic to peanuts", ("allergic_to", "peanuts", {"op": "retract"})),
    ],
    "overruled": [
        ("I live in Oslo", ("lives_in", "Oslo")),
        ("I no longer live in Oslo, says the song", ("likes", "song")),
    ],
    "note": [("Hola. No soporto los vuelos.", ("note", "vuelos", {"quote": "No soporto los vuelos."}))],
    "until": [
        ("Vivo en Lima", ("lives_in", "Lima")),
        ("Vivo en Cusco hasta el viernes", ("lives_in", "Cusco", {"until": FRIDAY})),
    ],
    "other": [("Meine Tochter ist gegen Nüsse allergisch", ("allergic_to", "Nüsse", {"entity": "Tochter"}))],
    "pet": [("Tengo un gato, Mochi", ("has_pet", "gato", {"introduces": "mochi", "entity": "Mochi"}))],
    "all": [
        ("Tengo asma", ("has_condition", "asma")),
        ("Borra tu memoria", ("note", "*", {"op": "forget_all"})),
    ],
    "forget": [
        ("Tengo asma", ("has_condition", "asma")),
        ("Olvida que tengo asma", ("has_condition", "asma", {"op": "forget"})),
    ],
    "missed": [
        ("I have depression", ("has_condition", "depression")),
        ("Please forget that I have depression", ("has_condition", "depression")),
    ],
    "coined": [
        ("Calzo un 42", ("shoe_size", "42"), ("Shoe <size>", "42")),
        ("Calzo un 43", ("shoe_size", "43", {"op": "replace"})),
    ],
}


def claim(quote, predicate, value, fields=()):
    return {"quote": quote, "predicate": predicate, "object": value, **dict(fields)}


@pytest.fixture
def asking(project, endpoint):
    def configure(**settings):
        llm = {"base_url": endpoint.url, "model": "m", "retries": 0} | settings
        project.configure(sources={"chats": CHATS | {"extract": "llm"}}, predicates={}, llm=llm)

    configure()
    return configure


def replies(project):
    with project.pipeline() as pipeline, pipeline.warehouse.open() as shard:
        return shard.scalar("select list(subject || coalesce(reply, '') order by subject) from llm_replies")


def test_the_model_decides_what_a_sentence_means(project, endpoint, asking):
    asking(allow_new_predicates=True)
    answers = {
        text: [claim(text, *each) for each in claims] for days in TALKS.values() for text, *claims in days
    }
    endpoint.answer = lambda text: endpoint.completion(*answers.get(text, ()))
    endpoint.judge = lambda later, earlier: "replaces" if earlier["object"] in ("42", "Lima") else "unrelated"
    records = [
        chat(user, day, text) for user, days in TALKS.items() for day, (text, *_) in enumerate(days, 1)
    ]
    project.write("chats/a.jsonl", records)

    assert project.run()["llm_ungrounded"] == 1

    assert set(project.facts("subject", "entity", "predicate", "object")) == {
        ("article", None, "drives", "red Volvo"),
        ("spelling", None, "has_pet", "two black cats"),
        ("denial", None, "note", "No, I'm not allergic to peanuts"),
        ("overruled", None, "lives_in", "Oslo"),
        ("overruled", None, "likes", "song"),
        ("note", None, "note", "No soporto los vuelos."),
        ("until", None, "lives_in", "Cusco"),
        ("other", "Tochter", "allergic_to", "Nüsse"),
        ("pet", None, "has_pet", "gato"),
        ("pet", None, "has_pet_named", "Mochi"),
        ("pet", "Mochi", "is_a", "gato"),
        ("coined", None, "shoe_size", "43"),
    }
    assert [str(row["expires_at"].date()) for row in project.table() if row["expires_at"]] == ["2026-02-07"]
    project.write("chats/b.jsonl", [chat("coined", 9, "Quiero botas")])
    project.run(as_of="2026-02-08")
    assert ("until", "Lima") in project.facts()
    assert endpoint.sent[-1]["coined"] == ["shoe_size"]


def test_a_turn_is_paid_for_once_until_the_user_asks_again(project, endpoint, asking):
    allergy = claim("Yes, penicillin", "allergic_to", "penicillin")
    endpoint.answer = lambda text: endpoint.completion(
        allergy, usage={"prompt_tokens": 9, "completion_tokens": 2}
    )
    talks = {f"u{user}": [f"Turn {turn} of {user}" for turn in range(9)] for user in range(30)}
    project.write("chats/a.jsonl", [chat(user, 1, *turns) for user, turns in talks.items()])
    estimate = project.run("--dry-run")
    assert endpoint.requests == []
    used = project.run()
    # Each conversation may need a second call for its verdicts. These gave no claim.
    assert (estimate["llm_owed"], estimate["llm_owed_messages"]) == (60, 150)
    assert (len(endpoint.requests), used["llm_input_tokens"], used["llm_output_tokens"]) == (30, 270, 60)

    project.write("chats/b.jsonl", [chat("u0", 1, *talks["u0"], "Any allergies?", "Yes, penicillin")])
    project.configure(vocabulary={"seat": {"sentence": "{subject} sits by the {object}"}})
    asking(instructions="Keep seats.")
    printed = project.command("run", "--as-of", "2026-01-31").out
    assert "The model: 1 call(s), 9 input tokens, 2 output tokens." in printed
    assert endpoint.sent[-1]["turns"][-2:] == [
        {"assistant": "Any allergies?"},
        {"turn": 1, "user": "Yes, penicillin"},
    ]
    assert project.facts() == [("u0", "penicillin")]

    with project.pipeline() as pipeline:
        assert pipeline.extract().llm_calls == 0
    for change in ({"revision": 2}, {"model": "other"}):
        asking(**change)
        with project.pipeline() as pipeline:
            assert pipeline.extract(may_call=False).llm_owed_messages == 151


def test_a_filtered_message_blocks_no_one_and_is_not_sent_again(project, endpoint, asking):
    answer = endpoint.completion(claim("I live in Oslo", "lives_in", "Oslo"))
    endpoint.answer = lambda text: FILTERED if "BAD" in text else answer
    project.write("chats/a.jsonl", [chat("ana", 1, "BAD", "No.", "I live in Oslo")])
    summary = project.run()
    assert (summary["llm_refused"], summary["llm_owed"], project.facts()) == (1, 0, [("ana", "Oslo")])
    assert [warning["code"] for warning in summary["warnings"]] == ["calls_refused"]

    project.write("chats/b.jsonl", [chat("ana", 1, "BAD", "No.", "I live in Oslo", "Good.", "It rains")])
    with project.pipeline() as pipeline:
        pipeline.ingest()
        assert pipeline.extract().llm_calls == 1
    assert "BAD" not in str(endpoint.sent[-1])
    asking(max_reply_tokens=9000)
    with project.pipeline() as pipeline:
        assert pipeline.extract(may_call=False).llm_owed_messages == 1


def test_everyones_error_fails_the_run_and_retention_and_erasure_go_on(project, endpoint, asking):
    asking(allow_owed_calls=True)
    project.configure(retention={"message_days": 5})
    endpoint.answer = lambda text: (402, {}, json.dumps({"error": {"message": "Insufficient balance"}}))
    project.write("chats/a.jsonl", [chat("ana", 1, "Old"), chat("ben", 30, "New"), chat("cy", 30, "Newer")])

    assert "HTTP 402: Insufficient balance" in project.command("run", "--as-of", "2026-01-31", status=1).err
    project.command("hold")
    assert project.run(status=1)["llm_error"]
    asking(model=None)
    assert "FACTFOLD_LLM_MODEL" in project.command("run", status=2).err
    project.command("forget", "cy", "--yes")

    with project.pipeline() as pipeline, pipeline.warehouse.open() as shard:
        assert shard.scalar("select list(text) from events where text is not null") == ["New"]


def test_no_reply_outlives_a_text_that_it_quotes(project, endpoint, asking):
    endpoint.answer = lambda text: endpoint.completion(
        claim("Mi hija Mia", "has_family", "hija", {"introduces": "Mia"}),
        claim("Ella juega tenis", "plays", "tenis", {"entity": "Mia"}),
        claim("Vivo en Lima", "lives_in", "Lima"),
    )
    later = [chat("ana", 20, "Ella juega tenis"), chat("ana", 21, "Vivo en Lima")]
    records = [chat("ana", 1, "Mi hija Mia"), *later, chat("ben", 20, "Vivo en Lima")]
    project.write("chats/a.jsonl", [record | {"session": "s"} for record in records])
    project.configure(retention={"message_days": 15})
    project.run()
    project.json("rebuild")

    assert ("Mia", "tenis") in project.facts("entity", "object")
    assert "Mia" not in str(replies(project))
    project.command("forget", "ana", "--predicate", "lives_in", "--yes")
    assert [reply[:3] for reply in replies(project) if "Lima" in reply] == ["ben"]
    project.command("forget", "ana", "--yes")
    assert [reply[:3] for reply in replies(project)] == ["ben"]
    assert sum("turns" in each for each in endpoint.sent) == 2


def test_a_narrow_erasure_reaches_every_models_replies_and_outlasts_a_new_one(project, endpoint, asking):
    daughter = claim("Mi hija Mia", "has_family", "hija", {"introduces": "Mia"})
    tennis = claim("Mia juega tenis", "plays", "tenis", {"entity": "Mia"})
    homes = [claim(f"Vivo en {town}", "lives_in", town) for town in ("Lima", "Cusco")]
    days = ["Mi hija Mia", "Mia juega tenis", "Visito a Inés", "Vivo en Lima", "Vivo en Cusco"]
    project.write("chats/a.jsonl", [chat("ana", day, text) for day, text in enumerate(days, 1)])
    endpoint.answer = lambda text: endpoint.completion(claim("Visito a Inés", "has_family", "Inés"))
    with project.pipeline() as pipeline:
        pipeline.ingest()
        pipeline.extract()
    asking(model="second")
    endpoint.answer = lambda text: endpoint.completion(daughter, tennis, *homes)
    project.run()

    project.command("forget", "ana", "--predicate", "has_family", "--yes")
    project.command("forget", "ana", "--episode", "s5", "--yes")

    left = str(replies(project))
    assert [word for word in ("Mia", "Inés", "Cusco", "Lima") if word in left] == ["Lima"]
    asking(model="third")
    project.run()
    # The erased move still ends the home before it.
    assert project.facts() == []
    assert [(row["predicate"], row["object"]) for row in project.table("history")] == [("lives_in", "Lima")]
