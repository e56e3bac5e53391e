import pytest

from tests.project import chat

pytestmark = pytest.mark.slow

CHATS = {"path": "*.jsonl", "format": "chat", "fields": {"subject": "user", "time": "time"}}
LISBON = {"quote": "I live in Lisbon", "predicate": "lives_in", "object": "Lisbon"}
INVENTED = {"quote": "I work at Acme", "predicate": "works_at", "object": "Acme"}


def write_chats(project, *said):
    records = [
        {"user": user, "time": f"2026-01-{day:02}", "messages": [{"role": "user", "content": text}]}
        for day, (user, text) in enumerate(said, start=1)
    ]
    project.write("chats.jsonl", records)


@pytest.fixture
def with_model(project, endpoint):
    project.configure(
        sources={"chats": CHATS | {"extract": "llm"}},
        llm={"base_url": endpoint.url, "model": "m", "retries": 0},
    )
    endpoint.answer = lambda text: endpoint.completion(LISBON, INVENTED)
    return project


def test_two_users_mochis_never_meet(project):
    project.configure(sources={"chats": CHATS | {"extract": "patterns"}})
    write_chats(
        project,
        ("ana", "I have a cat named Mochi."),
        ("ben", "Mochi is a dessert."),
        ("ana", "mochi is a Tonkinese. Paris is a city."),
    )
    project.run()
    assert set(project.facts("subject", "entity", "predicate", "object")) == {
        ("ana", None, "has_pet", "cat"),
        ("ana", None, "has_pet_named", "Mochi"),
        ("ana", "Mochi", "is_a", "cat"),
        ("ana", "Mochi", "is_a", "Tonkinese"),
    }


def test_the_model_sees_masked_text_once_and_a_rebuild_makes_no_call(with_model, endpoint):
    said = "I live in Lisbon. Use 4111 1111 1111 1111."
    with_model.write("chats.jsonl", [chat(user, 1, said) for user in ("ana", "ben")])
    assert with_model.run()["llm_ungrounded"] == 2
    table = with_model.table()
    assert with_model.facts() == [("ana", "Lisbon"), ("ben", "Lisbon")]
    with_model.command("rebuild", "--as-of", "2026-01-31")
    with_model.run()
    assert with_model.table() == table
    (request,) = endpoint.requests
    assert "Use [CARD]." in request["messages"][-1]["content"]


def test_an_owed_call_blocks_the_publish_until_it_is_answered(with_model, endpoint):
    write_chats(with_model, ("ana", "I live in Lisbon."))
    working, endpoint.answer = endpoint.answer, lambda text: endpoint.completion(finish_reason="length")
    assert "cut off" in with_model.command("run", status=1).err
    assert not list(with_model.store.glob("versions/*.json"))
    endpoint.answer = working
    with_model.run()
    assert with_model.facts() == [("ana", "Lisbon")]


def test_a_mask_turned_on_later_covers_what_the_model_is_sent(with_model, endpoint):
    with_model.configure(sources={"chats": CHATS})
    write_chats(with_model, ("ana", "I live in Lisbon. Write to ana@example.org."))
    with_model.run()
    (with_model.folder / "chats.jsonl").unlink()
    with_model.configure(sources={"chats": CHATS | {"extract": "llm"}}, mask={"emails": True})

    with_model.run()

    assert "Write to [EMAIL]." in endpoint.requests[0]["messages"][-1]["content"]


def test_a_standing_instruction_replaces_its_earlier_form(project):
    project.configure(sources={"chats": CHATS | {"extract": "patterns"}})
    orders = ["send exports as CSV", "send invoices as CSV", "send exports as PDF", "send exports as HTML"]
    write_chats(project, *(("ana", f"always {order}") for order in [*orders, orders[2]]))
    project.run()
    assert project.facts("object") == [("always send exports as PDF",), ("always send invoices as CSV",)]


def test_old_messages_gain_masked_notes_and_other_languages_are_counted(project):
    project.configure(sources={"chats": CHATS | {"extract": "patterns", "notes": False}})
    card = "Remember that my card 4111 1111 1111 1111 expires in November."
    others = ("Ich wohne in Köln und habe eine Katze.", "我住在北京", "Book the café in São Paulo")
    write_chats(project, *(("ana", text) for text in ("I live in Oslo.", card, *others)))
    printed = project.command("run", "--as-of", "2026-01-31")
    assert "2 message(s) were not in English" in printed.err
    assert project.facts("object") == [("Oslo",)]

    (project.folder / "chats.jsonl").unlink()
    project.configure(sources={"chats": CHATS | {"extract": "patterns"}})
    # A home outlasts a quiet year.
    project.run(as_of="2026-12-31")
    assert project.facts("object", "status") == [
        ("Oslo", "active"),
        ("Remember that my card [CARD] expires in November.", "active"),
    ]
