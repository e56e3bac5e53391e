"""The console in a real browser: one session, on one store whose every text is odd."""

import json
import shutil
import socket
from threading import Thread
from urllib.parse import quote

import pytest
from playwright.sync_api import expect, sync_playwright

from factfold.config.serving import Grant
from factfold.serve.http.app import build_app
from factfold.serve.http.server import server_for
from factfold.serve.http.service import Service
from tests.project import CHATS, EVENTS, KEY, STATEMENTS, chat, said, votes

ODD = "<img src=x onerror=alert(1)>&#?\"'日本 עברית"
WHO, FORMAT, VALUE = (f"{name} {ODD}" for name in ("who", "format", "value"))
TOKENS = {b"root": Grant(), b"reader": Grant(tenant="default", access="read")}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture
def url(project, monkeypatch):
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
    server = server_for(build_app(Service(str(project.store), project.config_path, project.config), TOKENS))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = Thread(target=server.run, args=[[listener]])
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
        server.should_exit = True
        thread.join()


@pytest.fixture
def page(url):
    """Fails on any error in the browser's log, and on any request to another server."""
    chromium = shutil.which("chromium") or pytest.skip("there is no `chromium` on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=[*QUIET, "--disable-gpu"])
        page = browser.new_page(viewport={"width": 390, "height": 800}, color_scheme="dark")
        page.set_default_timeout(120_000)
        expect.set_options(timeout=120_000)
        page.faults = []
        page.on("console", lambda line: line.type == "error" and page.faults.append(line.text))
        page.on("pageerror", lambda error: page.faults.append(str(error)))
        page.on("request", lambda sent: url in sent.url or page.faults.append(sent.url))
        yield page
        browser.close()
    assert page.faults == []


def shown(page):
    """The text of the page once it has loaded. No user's text has become an element, or made the page wider."""
    expect(page.locator("main h1")).to_be_visible()
    expect(page.locator("[aria-busy]")).to_have_count(0)
    assert page.evaluate(
        "[document.querySelectorAll('main img, main b').length, document.body.scrollWidth]"
    ) == [0, 390]
    return page.locator("main").inner_text()


def press(page, name, within=None):
    (within or page).get_by_role("button", name=name, exact=True).press("Enter")


def confirm(page, label, *previewed):
    dialog = page.get_by_role("dialog")
    for text in previewed:
        expect(dialog).to_contain_text(text)
    if "cannot be undone" in dialog.inner_text():
        dialog.get_by_role("checkbox").press("Space")
    press(page, label, dialog)
    expect(dialog).to_have_count(0)
    return shown(page)


def sign_in(page, token):
    page.get_by_label("Token").fill(token)
    page.keyboard.press("Enter")


def unfold(page, text):
    fact = page.locator("details", has_text=text).first
    fact.locator("summary").press("Enter")
    expect(fact.locator("h3").first).to_be_visible()
    return fact


def test_every_page_and_decision_by_keyboard_at_phone_width(page, url, project):
    def tab(name):
        page.get_by_role("link", name=name, exact=True).press("Enter")
        expect(page).to_have_title(f"{name} · Factfold")
        return shown(page)

    def visit(subject):
        page.goto(f"{url}#/person?subject={quote(subject)}")
        expect(page.locator("h1")).to_have_text(subject)
        return shown(page)

    page.goto(url)
    sign_in(page, "wrong")
    expect(page.get_by_role("alert")).to_contain_text("not a token")
    assert "401" in page.faults.pop()
    sign_in(page, "root")

    store = tab("Store")
    assert "blocked" in store and "records were rejected" in store and "<b>b.jsonl" in store
    assert VALUE in tab("Review")
    assert "3 people have facts" in tab("People")
    page.keyboard.insert_text("<IMG")
    expect(page.get_by_text("1 person has facts")).to_be_visible()
    page.get_by_role("link", name=WHO).press("Enter")

    assert f"{ODD} 2026-01-03" in unfold(page, FORMAT).inner_text()
    assert "“I live in Tartu.”" in unfold(page, "lives_in").inner_text()
    for fact in ("allergic_to", "Vim"):
        unfold(page, fact)
    person = shown(page)
    assert "x⟨U+202E⟩" in person and "It has 1 of 1 episodes, and needs 3." in person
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
    versions = tab("Versions")
    assert VALUE in versions and f"new {ODD}" in versions
    visit(WHO)
    press(page, "Undo…")
    assert "Set by a correction" not in confirm(page, "Undo", "no longer be pinned")

    press(page, "Export…")
    with page.expect_download() as download:
        confirm(page, "Download", "in the clear")
    assert json.loads(download.value.path().read_text())["subject"] == WHO
    press(page, "Erase…", unfold(page, "lives_in"))
    press(page, "Preview")
    assert "Tartu" not in confirm(page, "Erase", "Tartu of lives_in", "1messages")
    press(page, "Forget…")
    assert "No fact is known" in confirm(page, "Forget", WHO, "the source logs")
    visit("bo")
    press(page, "Opt out…")
    assert "opt-out" in confirm(page, "Opt out", "future events are ignored")
    actions = ["correct: pin", "correct: undo", "export", "forget value", "forget subject", "opt-out"]
    assert [entry["action"] for entry in project.json("decisions")] == actions

    press(page, "Sign out")
    sign_in(page, "reader")
    assert "csv" in visit("cy")
    assert page.get_by_role("button").all_inner_texts() == ["Sign out", "Show sensitive values", "Export…"]
    expect(page.get_by_role("link", name="Store")).to_have_count(0)
