"""The reader and EpisodeLog against the real pipeline."""

import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import pytest

from factfold import EpisodeLog, FactStore

pytestmark = pytest.mark.slow

EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "agent"


def test_the_example_agent_learns_a_habit_and_uses_it():
    result = subprocess.run([sys.executable, EXAMPLE / "agent.py"], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    before, _, after = result.stdout.partition("user:  Export the Q3 numbers.")
    assert "- lives_in: Lisbon (stated, 1 episode, " in before
    assert after.startswith("\nagent: Here it is as csv.")
    # The fourth export came from memory, and is no evidence.
    assert "- export_format: csv (inferred, 3 of 3 episodes, " in after


def test_decaying_further_gives_what_a_later_run_gives(tmp_path):
    config = tmp_path / "factfold.yaml"
    config.write_text("""
        store: store
        sources:
          events: {path: logs/events}
          messages: {path: logs/messages, format: chat, extract: patterns}
          statements: {path: logs/statements, format: statements}
        predicates: {export_format: {from: format, where: {action: export}}}
    """)
    log = EpisodeLog(tmp_path / "logs", tenant="acme")
    for day, choice in enumerate(["csv", "pdf", "csv", "csv"], start=1):
        log.event(17, {"action": "export", "format": choice}, time=f"2026-01-0{day}T18:00")
    log.statement(17, "age", 3, entity="Mochi", confidence=0.6, time="2026-01-02T06:00")
    log.message(17, "user", "I live in Oslo", time="2026-01-03T12:00")
    later = "2026-03-25T09:00"
    for as_of in ("2026-01-10T20:00", later):
        command = [Path(sys.executable).with_name("factfold"), "run", "--config", config, "--as-of", as_of]
        subprocess.run(command, check=True, capture_output=True)

    decayed = FactStore(tmp_path / "store", "acme", version=1).facts(17, status=None, as_of=later)
    published = FactStore(tmp_path / "store", "acme").facts(17, status=None)
    assert [(each.entity, each.status) for each in published] == [
        ("Mochi", "stale"),
        (None, "active"),
        (None, "active"),
    ]
    assert [asdict(each) for each in decayed] == [
        asdict(each) | {"version": 1, "confidence": pytest.approx(each.confidence, rel=1e-12)}
        for each in published
    ]


def test_a_logged_tool_call_votes_unless_it_repeats_memory(project):
    source = {"path": "logs/messages", "format": "chat"}
    project.configure(sources={"chats": source}, predicates={"format": {"from": "tool.export.format"}})
    log = EpisodeLog(project.folder / "logs")
    for day in range(1, 6):
        envelope = {"episode": day, "time": f"2026-01-0{day}T09:00"}
        if day > 3:
            line = (
                "format: csv" if day == 4 else """quotation: "As CSV." (the user's words, Thu 2026-01-01)"""
            )
            log.message("ana", "system", f"<factfold-memory>\n- {line}\n</factfold-memory>", **envelope)
        log.tool_call("ana", "export", {"format": "csv"}, **envelope)
    project.run()
    assert project.facts("object", "evidence_count") == [("csv", 3)]


def test_a_reader_ends_an_expired_fact_and_serves_what_it_hid(project):
    project.configure(sources={"said": {"path": "logs", "format": "statements"}}, predicates={})
    home = {"predicate": "lives_in", "object": "Oslo", "time": "2026-01-01"}
    trip = home | {"object": "Tokyo", "time": "2026-01-02", "until": "2026-01-05"}
    gone = home | {"op": "retract", "time": "2026-01-02T12:00:00Z"}
    records = [each | {"subject": "ana"} for each in (home, trip)]
    project.write("logs/a.jsonl", records + [each | {"subject": "bo"} for each in (home, trip, gone)])
    project.run(as_of="2026-01-03")

    store = FactStore(project.store)
    assert store.get("ana", "lives_in", as_of="2026-01-04").object == "Tokyo"
    assert store.get("ana", "lives_in").object == "Oslo" and store.get("bo", "lives_in") is None
    assert (store.subjects_with("lives_in", "Oslo"), store.subjects_with("lives_in", "Tokyo")) == (
        ["ana"],
        [],
    )
    assert [each.object for each in store.history("ana", at="2026-02-01")] == ["Oslo"]
    assert "Oslo" in store.context("ana", "Tokyo") and "Tokyo" not in store.context("ana", "Tokyo")
