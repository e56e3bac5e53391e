"""What support does on a person's page, in a real browser."""

import pytest
from playwright.sync_api import expect

from factfold.store.store import Store
from tests.project import CHATS, STATEMENTS, chat, said
from tests.serve.console.browsing import confirm, press, shown, tab, unfold, visit

pytestmark = pytest.mark.slow


def facts(project):
    return {row for row in project.facts("entity", "predicate", "object") if row[1] != "collects"}


def test_each_decision_takes_the_row_that_was_pressed(project, serve, page):
    project.write("people.csv", "alias,subject\nanon-7,ana\n")
    project.configure(sources={"told": STATEMENTS, "chats": CHATS}, predicates={}, identities="people.csv")
    project.write(
        "told/a.jsonl",
        [
            *(said("ana", 1, "collects", f"stamp {number}") for number in range(200)),
            said("ana", 1, "allergic_to", "nuts"),
            said("ana", 1, "allergic_to", "nuts", entity="Mia"),
            said("ana", 1, "likes", "jazz"),
            said("ana", 1, "likes", "tea"),
            said("ana", 2, "likes", "tea", "retract"),
        ],
    )
    talks = [
        "I live in Rome.",
        "I moved to Turin.",
        "I work at Brindle.",
        "Please forget that I work at Brindle.",
    ]
    project.write("chats/a.jsonl", [chat("ana", day, text) for day, text in enumerate(talks, 1)])
    project.run()
    url = serve()

    person = visit(page, url, "ana")
    assert "Also known as anon-7" in person and "200 values" in person
    assert page.locator("main :is(a, button, summary, input):visible").count() < 30
    assert "2026-01-02" in page.locator("details", has_text="tea").inner_text()
    page.get_by_label("Filter the facts").fill("stamp 137")
    expect(page.locator("section", has_text="Facts").first.locator("summary")).to_have_count(1)
    page.get_by_label("Filter the facts").fill("")

    press(page, "Erase…", unfold(page, "allergic_to of Mia"))
    press(page, "Preview")
    confirm(page, "Erase", "1 factallergic_to of Mia nuts")
    press(page, "Erase…", page.locator(".span", has_text="Rome"))
    press(page, "Preview")
    assert "Rome" not in confirm(page, "Erase", "lives_in Rome (in the history)", "“I live in Rome.”")
    press(page, "Correct…", unfold(page, "jazz"))
    page.get_by_label("Value", exact=True).fill("blues")
    press(page, "Preview")
    confirm(page, "Correct", "NowjazzAfterblues")
    kept = {(None, "allergic_to", "nuts"), (None, "lives_in", "Turin"), (None, "likes", "blues")}
    kept.add((None, "note", "I moved to Turin."))
    assert facts(project) == kept

    press(page, "Add a correction…")
    for label, value in {"Predicate": "likes", "Entity or context": "Mia", "Value": "chess"}.items():
        page.get_by_label(label, exact=True).fill(value)
    press(page, "Preview")
    with page.expect_response("**/console/correct?*") as answer, Store(project.store).locked():
        press(page, "Correct", page.get_by_role("dialog"))
        press(page, "Cancel")
        expect(page.get_by_role("status")).to_contain_text("Nothing has changed")
    assert answer.value.status == 409 and facts(project) == kept

    asked = page.locator("section", has_text="Requests to forget").inner_text()
    assert "Please forget that I work at Brindle." in asked and "will be erased on" in asked
    assert "works_at Brindle" in tab(page, "Review")
    press(page, "Dismiss…")
    assert "dismissed" in confirm(page, "Dismiss", "works_at Brindle")
    assert facts(project) == {*kept, (None, "works_at", "Brindle")}

    visit(page, url, "anna")
    press(page, "Forget…")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("anna")
    assert page.get_by_role("dialog").get_by_role("button").all_inner_texts() == ["Close"]
    assert "`" not in shown(page)
    assert [("409" in fault, "404" in fault) for fault in page.faults] == [(True, False), (False, True)]
    page.faults.clear()
