import json

from factfold import FactStore
from tests.project import CHATS, EVENTS, STATEMENTS, at, chat, said, votes


def test_where_lists_numbers_and_spellings(project):
    project.configure(
        predicates={
            "format": {"from": "format", "where": {"kind": ["ask", "007"], "ok": "true"}},
            "exact": {"from": "format", "case_sensitive": True},
        }
    )
    project.write(
        "logs/a.jsonl",
        votes("ana", "Cafe\u0301  Noir", "café noir", " Café Noir", "Café Noir", kind="Ask", ok=True)
        + votes("ben", 17, 17.0, "17", kind="007", ok=True)
        + votes("cy", "csv", "csv", "csv", kind="reply", ok=True),
    )
    project.run()

    assert project.facts("subject", "predicate", "object", "evidence_count") == [
        ("ana", "exact", "Café Noir", 3),
        ("ana", "format", "Café Noir", 4),
        ("ben", "exact", "17", 3),
        ("ben", "format", "17", 3),
        ("cy", "exact", "csv", 3),
    ]


def test_a_late_event_repairs_history_and_old_versions_keep_their_belief(project):
    project.write("logs/a.jsonl", votes("ana", "csv", "csv", "csv", first_day=10))
    project.run()
    project.write("logs/late.jsonl", votes("ana", "csv", "csv"))
    project.run()

    assert [row["valid_from"][:10] for row in project.json("history", "ana")] == ["2026-01-10"]
    assert len(project.json("history", "ana", "format", "--at", "2026-01-11")) == 1
    assert project.json("history", "ana", "--at", "2026-01-11", "--version", 1) == []


def test_statements_of_undeclared_predicates_coexist_and_opposites_end_each_other(project):
    project.configure(sources={"told": STATEMENTS})
    told = [("collects", "stamps"), ("collects", "coins"), ("likes", "tea"), ("dislikes", "Tea")]
    project.write(
        "told/a.jsonl", [said("ana", day, *pair, confidence=0.5) for day, pair in enumerate(told, 1)]
    )
    project.run(as_of="2026-01-04")

    assert project.facts("predicate", "object") == [
        ("collects", "coins"),
        ("collects", "stamps"),
        ("dislikes", "Tea"),
    ]
    assert project.facts("confidence")[-1] == (0.5,)


def test_a_cohort_default_needs_ten_subjects_and_is_only_a_fallback(project):
    project.configure(predicates={"format": {"from": "format", "cohort": True}})
    habits = ["csv"] * 7 + ["pdf"] * 3
    events = [event for user, value in enumerate(habits) for event in votes(f"u{user}", value, value, value)]
    project.write("logs/a.jsonl", events[3:])
    project.run()
    assert project.json("facts", "*") == []

    project.write("logs/b.jsonl", events[:3])
    project.run()

    store = FactStore(project.store)
    default = store.get("stranger", "format", fallback=True)
    assert (default.basis, default.object, default.evidence_count, default.total_count) == (
        "cohort",
        "csv",
        7,
        10,
    )
    assert store.get("stranger", "format") is None
    assert store.get("u9", "format", fallback=True).object == "pdf"


def test_a_named_thing_belongs_to_the_user_who_named_it(project):
    project.configure(sources={"chats": CHATS}, predicates={})
    project.write(
        "chats/a.jsonl",
        [
            chat("ana", 1, "I have a cat named Mochi."),
            chat("ana", 2, "Mochi is a Tonkinese."),
            chat("ben", 2, "Mochi is a Tonkinese."),
        ],
    )
    project.run()
    facts = project.facts("subject", "entity", "object")
    assert ("ana", "Mochi", "Tonkinese") in facts
    assert {subject for subject, _, _ in facts} == {"ana"}

    project.write("chats/b.jsonl", [chat("ana", 3, "I no longer have a cat.")])
    project.run()
    own = [fact[1:] for fact in project.facts("entity", "predicate", "object") if fact[0] is None]
    assert own == [("note", "I no longer have a cat.")]


def exported(day, words, value):
    call = {"function": {"name": "export", "arguments": json.dumps({"format": value})}}
    memory = "<factfold-memory>\n- format: pdf (inferred, 3 of 3 episodes)\n</factfold-memory>"
    messages = [
        {"role": "system", "content": memory},
        {"role": "user", "content": words},
        {"role": "assistant", "content": None, "tool_calls": [call]},
    ]
    return {"user": "ana", "session": f"s{day}", "time": at(day), "messages": messages}


def test_memory_confirms_itself_only_if_the_user_said_it_or_the_rule_allows(project):
    rule = {"from": "tool.export.format", "aliases": {"pdf": ["acrobat"]}}
    project.configure(sources={"chats": {**CHATS, "extract": "none"}}, predicates={"format": rule})
    words = ["As PDF.", "For Acrobat, please", "pdf", "Export it", "Not with pdfium"]
    project.write("chats/a.jsonl", [exported(day, text, "pdf") for day, text in enumerate(words, 1)])
    project.run()
    assert project.facts("evidence_count") == [(3,)]
    assert "In 2 episode(s) a tool only repeated" in project.json("explain", "ana", "format")["reason"]

    project.configure(retention={"message_days": 1})
    assert project.json("rebuild")["updated"] == 0

    project.configure(predicates={"format": {**rule, "count_memory_uses": True}})
    project.run()
    assert project.facts("evidence_count") == [(5,)]


def test_an_episode_that_spans_two_sources_votes_once(project):
    source = {**EVENTS, "fields": {**EVENTS["fields"], "episode": "session"}}
    project.configure(
        sources={"app": source, "web": {**source, "path": "web/*"}}, defaults={"min_episodes": 1}
    )
    project.write("logs/a.jsonl", votes("ana", "csv", session="s"))
    project.write("web/a.jsonl", votes("ana", "pdf", first_day=2, session="s"))
    project.run()

    assert project.facts("object", "total_count", "last_episode_id") == [("pdf", 1, "s")]
