"""The console in a real browser: one session, on one store whose every text is odd."""

import json

import pytest
from playwright.sync_api import expect

from factfold.config.serving import Grant
from tests.project import CHATS, EVENTS, KEY, STATEMENTS, chat, said, votes
from tests.serve.console.browsing import confirm, press, shown, sign_in, tab, unfold, visit

pytestmark = pytest.mark.slow

ODD = "<img src=x onerror=alert(1)>&#?\"'日本 עברית"
WHO, FORMAT, VALUE = (f"{name} {ODD}" for name in ("who", "format", "value"))
TOKENS = {b"root": Grant(), b"reader": Grant(tenant="default", access="read")}


@pytest.fixture
def url(project, serve, monkeypatch):
    monkeypatch.setenv("FACTFOLD_KEY", KEY)
    project.configure(
        sources={
            "app": {**EVENTS, "fields": {**EVENTS["fields"], "episode": "task"}},
            "told": STATEMENTS,
            "chats": CHATS,
        },
        predicates={FORMAT: {"from": "format"}, "tone": {"from": "tone"}, "allergic_to": {"sensitive": True}},
        checks={"min_rejects": 2},
    )
    own = [vote | {"task": f"{ODD} {vote['time']}"} for vote in votes(WHO, *[VALUE] * 3)]
    doubtful = votes("bo", *[VALUE] * 8, *["pdf"] * 3) + votes("cy", *["csv"] * 3)
    project.write("logs/<b>a.jsonl", [*own, *doubtful, own[0] | {"tone": "x" * 300 + "\u202e"}])
    project.write("told/a.jsonl", [said(WHO, 2, "likes", VALUE, entity=ODD)])
    project.write(
        "chats/a.jsonl",
        [chat(WHO, 1, "I live in Tartu."), chat(WHO, 2, "I use Vim and I am allergic to sesame.")],
    )
    project.run()
    project.write("logs/<b>b.jsonl", [{"user": "bo", "time": ODD}] * 2)
    project.run(status=1)
    return serve(TOKENS)


def test_every_page_and_decision_by_keyboard_at_phone_width(page, url, project):
    page.goto(url)
    sign_in(page, "")
    expect(page.get_by_role("alert")).to_contain_text("No token")
    sign_in(page, "wrong")
    expect(page.get_by_role("alert")).to_contain_text("not a token")
    assert "401" in page.faults.pop()
    sign_in(page, "root")

    store = tab(page, "Store")
    assert "blocked" in store and "records were rejected" in store and "<b>b.jsonl" in store
    assert VALUE in tab(page, "Review")
    assert "3 people have facts" in tab(page, "People")
    page.keyboard.insert_text("<IMG")
    expect(page.get_by_text("1 person has facts")).to_be_visible()
    page.get_by_role("link", name=WHO).press("Enter")

    assert f"{ODD} 2026-01-03" in unfold(page, FORMAT).inner_text()
    assert "“I live in Tartu.”" in unfold(page, "lives_in").inner_text()
    for fact in ("allergic_to", "Vim"):
        unfold(page, fact)
    person = shown(page)
    assert "x⟨U+202E⟩" in person and "It has 1 of 1 episode, and needs 3." in person
    assert "with 1 episode for it" in person and "(s)" not in person + store
    assert "- lives_in: Tartu (stated" in person and "since 2026-01-03" in person
    assert "sesame" not in page.content()
    press(page, "Show sensitive values")
    expect(page.locator("pre")).to_contain_text("sesame")

    project.command("drop", "--source", "app", "--file", "logs/<b>b.jsonl")
    press(page, "Correct…", unfold(page, FORMAT))
    page.get_by_label("Value", exact=True).fill(f"new {ODD}")
    page.get_by_label("Reason").fill(f"why {ODD}")
    page.keyboard.press("Enter")
    person = confirm(page, "Correct", f"Now{VALUE}Afternew {ODD}")
    assert "Set by a correction" in person and f"why {ODD}" in person
    versions = tab(page, "Versions")
    assert VALUE in versions and f"new {ODD}" in versions
    visit(page, url, WHO)
    press(page, "Undo…")
    assert "Set by a correction" not in confirm(page, "Undo", "no longer be pinned")

    press(page, "Export…")
    with page.expect_download() as download:
        confirm(page, "Download", "in the clear")
    assert json.loads(download.value.path().read_text())["subject"] == WHO
    press(page, "Erase…", unfold(page, "lives_in"))
    press(page, "Preview")
    assert "Tartu" not in confirm(page, "Erase", "1 factlives_in Tartu", "“I live in Tartu.”", "1message")
    press(page, "Forget…")
    assert "No fact is known" in confirm(page, "Forget", WHO, "the source logs")
    visit(page, url, "bo")
    project.command("forget", "bo", "--predicate", FORMAT, "--value", "pdf", "--yes")
    page.reload()
    ballot = unfold(page, FORMAT).inner_text()
    assert "(erased)" in ballot and "[erased:" not in ballot
    press(page, "Opt out…")
    assert "opt-out" in confirm(page, "Opt out", "future events are ignored")
    actions = ["correct: pin", "correct: undo", "export", "forget fact", "forget subject"]
    actions += ["forget value", "opt-out"]
    assert [entry["action"] for entry in project.json("decisions")] == actions

    press(page, "Sign out")
    sign_in(page, "reader")
    person = visit(page, url, "cy")
    assert "csv" in person and "This token may only read." in person
    assert page.get_by_role("button").all_inner_texts() == ["Sign out", "Show sensitive values", "Export…"]
    expect(page.get_by_role("link", name="Store")).to_have_count(0)
