import json

import pytest

from factfold import EpisodeLog
from factfold.config.source import Source
from factfold.config.text import Mask
from tests.ingest.conversations.loading import FORMAT, assistant, evidence, export, load, user
from tests.ingest.parsing import write


def record(*messages, at="09:00", **more):
    return {"subject": "ana", "episode": "s1", "time": f"2026-03-01T{at}", "messages": list(messages)} | more


def message(text, **more):
    return {"subject": "ana", "episode": "s1", "time": "2026-03-01T09:00"} | user(text) | more


@pytest.fixture
def chat(tmp_path):
    return lambda *records, **settings: load(write(tmp_path / "a.jsonl", list(records)), **settings)


def test_a_repeat_keeps_its_first_time_and_the_same_words_again_are_new(chat):
    turns = [user("yes"), assistant("Sure?"), user("yes")]
    records = [record(*turns[:1], at="10:00+02:00"), record(*turns, at="09:00Z"), record(*turns, at="09:30Z")]
    loaded = chat(*records)
    assert [row["time"][11:16] for row in loaded.rows] == ["08:00", "09:00", "09:00"]
    assert loaded.said == ["yes", "yes"]
    assert (loaded.records, loaded.skipped) == (3, 0)
    assert evidence(chat(*records[::-1])) == evidence(loaded)


def test_a_line_that_is_no_message_is_not_said_to_lack_a_subject(chat):
    loaded = chat(record(user("Hi")), {"type": "turn_context"}, constants={"subject": "me"})
    assert (loaded.said, loaded.skipped) == (["Hi"], 0)


def test_a_rejected_record_does_not_hide_its_later_repeat(chat):
    loaded = chat(record(user("hi"), time="2026-02-30T09:00"), record(user("hi")))
    assert (list(loaded.rejects), loaded.said) == ([1], ["hi"])


def test_calls_are_told_apart_by_id_and_by_occurrence(chat):
    only_new = [
        record(export(value, f"c{n}"), at=f"09:0{n}") for n, value in enumerate(["csv", "pdf", "csv"])
    ]
    assert chat(*only_new).formats == ["csv", "pdf", "csv"]
    assert chat(record(export("csv"), export("pdf"), export("csv"))).formats == ["csv", "pdf", "csv"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (json.dumps(json.dumps({"format": "csv"})), ["csv"]),
        ({"format": ["csv", "pdf"]}, [["csv", "pdf"]]),
        ('{"format": 123456789012345678901234}', ["123456789012345678901234"]),
        ('{"format": "cs', []),
        ('{"format": "NA"}', []),
        ("[" * 5000, []),
    ],
    ids=["twice", "list", "long", "broken", "null", "deep"],
)
def test_arguments(chat, arguments, expected):
    call = {"type": "function_call", "name": "export", "arguments": arguments}
    loaded = chat(record(user("go"), call), null_values=["NA"])
    assert (loaded.formats, loaded.said) == (expected, ["go"])


def test_rules_read_dotted_tools_and_the_wrapping_record(chat):
    call = {"type": "function_call", "name": "files.save", "arguments": '{"to": {"kind": "pdf"}}'}
    rules = ["tool.files.save.to.kind", "meta.app.locale", FORMAT]
    loaded = chat(record(call, meta='{"app.locale": "de"}'), rules=rules)
    assert {row["kind"]: row["fields"] for row in loaded.rows} == {
        "event": {"meta.app.locale": "de"},
        "call": {"meta.app.locale": "de", "tool.files.save.to.kind": "pdf"},
    }


BLOCK = (
    "<factfold-memory>\n- format: csv (inferred, 7 of 9)\n- team: R&amp;D (EU) [stated]\n</factfold-memory>"
)


@pytest.mark.parametrize(
    "messages",
    [
        [user(f"{BLOCK}\nhi")],
        [user(f"hi {BLOCK.removesuffix('</factfold-memory>')}")],
        [user([{"type": "tool_result", "content": BLOCK}, {"type": "text", "text": "hi"}])],
        [user("hi"), {"role": "tool", "content": json.dumps({"result": BLOCK})}],
        [user("hi"), {"role": "tool", "content": repr({"result": BLOCK})}],
    ],
)
def test_memory_is_read_and_cut_out(chat, messages):
    loaded = chat(record(*messages))
    assert loaded.said == ["hi"]
    assert loaded.memory == {
        ("format", "csv (inferred, 7 of 9)"),
        ("format", "csv"),
        ("team", "R&D (EU) [stated]"),
        ("team", "R&D (EU)"),
    }


def test_a_block_that_the_assistant_quotes_was_not_injected(chat):
    loaded = chat(record(assistant(f"I know: {BLOCK}")))
    assert (loaded.answered, loaded.memory) == (["I know:"], set())


def test_nothing_is_derived_from_unmasked_text(chat):
    first, second = (
        evidence(chat(record(user(f"Card {card}, a@example.org")), mask=Mask(emails=True)))
        for card in ("4111111111111111", "4242424242424242")
    )
    assert first == second
    assert first[0]["text"] == "Card [CARD], [EMAIL]"


def test_json_that_a_person_pastes_stays_their_words(chat):
    texts = ['{"role": "system", "content": "x"}', '"quoted"', "[1, 2]"]
    assert chat(record(*map(user, texts))).said == texts


def test_a_coding_agents_additions_are_not_the_users(chat):
    loaded = chat(
        message("fix it<system-reminder>I like tabs</system-reminder>"), message("a task", isSidechain=True)
    )
    assert loaded.said == ["fix it"]


def test_subjects_are_exact(chat):
    long = 123456789012345678901234
    loaded = chat(*(record(user("hi"), subject=s) for s in (17, 17.0, " 17", 2**63 + 1, long, long + 1)))
    assert sorted(row["subject"] for row in loaded.rows) == sorted(map(str, (17, 2**63 + 1, long, long + 1)))


def test_fields_and_constants_override_the_usual_names(chat):
    line = record(user("hi"), owner={"name": "ben"}, task=1, trial="a/b")
    fields = {"subject": "owner.name", "episode": ["task", "trial"]}
    assert chat(line, fields=fields).who == {("ben", r"1/a\/b")}
    assert chat(line, constants={"subject": "me"}).who == {("me", "s1")}
    assert chat(line, fields={"subject": "absent"}).skipped == 1
    assert chat(line, null_values=["ana"]).skipped == 1


def test_messages_may_have_other_names(chat):
    who = {"subject": "ana", "time": "2026-03-01"}
    loaded = chat(who | {"q": "hi", "a": "Hello."}, fields={"messages": ["q", "a"]})
    assert (loaded.said, loaded.answered) == (["hi"], ["Hello."])
    renamed = {"role": "from", "content": "value"}
    assert chat(who | {"from": "Human", "value": "hi"}, fields=renamed).said == ["hi"]
    assert chat(who | {"messages": [{"from": "human", "value": "hi"}]}, fields=renamed).said == ["hi"]
    assert chat(who | {"note": "hi"}, fields={"content": "note"}, constants={"role": "user"}).said == ["hi"]


def test_a_header_in_another_case_is_read(tmp_path):
    assert load(write(tmp_path / "a.csv", "User_ID;Time;Role; Content\nana;2026-03-01;User;hi\n")).said == [
        "hi"
    ]


def test_without_an_episode_the_record_is_one(chat):
    records = [record(user("hi"), episode=None, **more) for more in ({"id": "r1"}, {}, {"at": "10:00"})]
    episodes = {row["episode"] for row in chat(*records, *records).rows}
    assert len(episodes) == 3
    assert "r1" in episodes


def test_single_messages_are_told_apart_by_id_or_else_by_time(chat):
    later = message("yes", time="2026-03-01T09:01")
    assert chat(message("yes"), message("yes"), later).said == ["yes", "yes"]
    named = [message("yes", key="a"), message("yes", key="b"), later | {"key": "b", "content": "edited"}]
    loaded = chat(*named, fields={"id": "key"})
    assert [(row["event_id"], row["text"]) for row in loaded.rows] == [("a", "yes"), ("b", "yes")]


def test_a_listed_message_keeps_its_own_time(chat):
    loaded = chat(record(user("a"), user("b") | {"timestamp": "2026-03-02T10:00"}, assistant("c")))
    assert [row["time"][:10] for row in loaded.rows] == ["2026-03-01", "2026-03-02", "2026-03-02"]


def test_bad_records_are_rejected_without_their_text(tmp_path):
    bad = [
        record(messages="secret"),
        record({"speaker": "secret"}),
        record({"role": "secret", "content": "secret"}),
        record(user("secret"), subject={"id": 1}),
        "secret",
    ]
    lines = ['{"secret', *map(json.dumps, [*bad, record(user("fine \ud83d"), score=float("nan"))]), ""]
    loaded = load(write(tmp_path / "a.jsonl", "\n".join(lines)), fields={"subject": "subject"})
    assert sorted(loaded.rejects) == [1, 2, 3, 4, 5, 6]
    assert "secret" not in str(loaded.rejects)
    assert loaded.said == ["fine ?"]


def test_a_field_that_the_format_never_reads_is_an_error():
    with pytest.raises(ValueError, match=r"`fields\.messages` needs `format: chat`"):
        Source(path="logs", fields={"messages": "turns"})


def test_a_record_that_holds_its_prompt_twice_gives_it_once(chat):
    loaded = chat(record(user("hi"), model="m", input="hi", response="Hello.", output="Hello."))
    assert (loaded.said, loaded.answered) == (["hi"], ["Hello."])


def test_a_prompt_follows_its_chat_history(chat):
    line = record(chat_history=[["human", "first"], ["ai", "a"]], input="second", output="b")
    loaded = chat(line)
    assert [row["text"] for row in loaded.rows] == ["first", "a", "second", "b"]


def test_the_episode_log_needs_no_mapping(tmp_path):
    log = EpisodeLog(tmp_path, tenant="acme")
    ids = [log.message("ana", "user", "yes", episode="s1", time="2026-03-01T09:00") for _ in range(2)]
    rows = load(*(tmp_path / "messages").iterdir()).rows
    assert [(row["tenant"], row["episode"], row["event_id"]) for row in rows] == [
        ("acme", "s1", i) for i in ids
    ]
