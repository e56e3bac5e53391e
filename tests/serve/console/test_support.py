"""What support does on a person's page, in a real browser."""

import pytest
from playwright.sync_api import expect

from factfold.analysis.explain.explanation import why_ended
from factfold.store.store import Store
from tests.project import CHATS, STATEMENTS, chat, said
from tests.serve.console.browsing import card, confirm, press, shown, tab, unfold, visit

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

    press(page, "Forget…")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("stamp 199")
    for end in (dialog.get_by_text("also known as anon-7"), dialog.get_by_role("button", name="Forget")):
        expect(end).to_be_in_viewport(ratio=1)
    press(page, "Cancel")

    press(page, "Erase…", unfold(page, "allergic_to of Mia"))
    press(page, "Preview")
    confirm(page, "Erase", "1 factallergic_to of Mia nuts")
    press(page, "Erase…", page.locator(".span", has_text="Rome"))
    press(page, "Preview")
    assert "Rome" not in confirm(page, "Erase", "lives_in Rome (in the history)", "“I live in Rome.”")
    press(page, "Correct…", unfold(page, "jazz"))
    page.get_by_label("Value", exact=True).fill("blues")
    press(page, "Preview")
    press(page, "Back")
    expect(page.get_by_label("Value", exact=True)).to_have_value("blues")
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


def test_what_ended_or_was_left_out_has_the_reason_and_quotes_of_explain(project, serve, page, endpoint):
    claims = {"I use Jest": ("Jest", "assert"), "Ahora uso Vitest": ("Vitest", "replace")}
    endpoint.answer = lambda text: endpoint.completion(
        {"quote": text, "predicate": "uses", "object": claims[text][0], "op": claims[text][1]}
    )
    endpoint.judge = lambda later, earlier: (
        "replaces" if (later["object"], earlier["object"]) == ("Vitest", "Jest") else "unrelated"
    )
    project.configure(
        sources={"told": STATEMENTS, "chats": CHATS, "read": CHATS | {"path": "read/*", "extract": "llm"}},
        predicates={},
        llm={"base_url": endpoint.url, "model": "m", "retries": 0},
    )
    talks = ["I love jazz.", "I hate jazz.", "I live in Rome.", "I moved to Turin.", "I work at Brindle."]
    talks.append("Please forget that I work at Brindle.")
    project.write("chats/a.jsonl", [chat("ana", day, text) for day, text in enumerate(talks, 1)])
    project.write("read/a.jsonl", [chat("ana", day, text) for day, text in enumerate(claims, 11)])
    games = ["go", "chess", "bridge", "darts"]
    told = [
        said("ana", day, "plays", game, op) for game in games for day, op in ((1, "assert"), (2, "retract"))
    ]
    project.write("told/a.jsonl", [*told, said("ana", 1, "plays", "darts", entity="Mia")])
    project.run()

    visit(page, serve(), "ana")
    ended = card(page, "Ended, left out or short")
    for predicate, value in (("likes", "jazz"), ("uses", "Jest")):
        explained, row = project.json("explain", "ana", predicate), unfold(ended, value).inner_text()
        ending, first = (each for each in explained["statements"] if each["object"] == value)
        assert why_ended(ending) in row and f"“{ending['quote']}”" in row and f"“{first['quote']}”" in row
    assert f"The earlier words: “{ending['earlier_quote']}”" in row
    row = unfold(ended, "Rome").inner_text()
    assert "replaced it on 2026-01-04" in row and talks[2] in row and talks[3] in row
    text = ended.inner_text()
    assert all(game in text for game in games) and "Brindle" not in text
    assert "works_at\nThe evidence of 1 episode is left out, because they asked to have it forgotten." in text

    press(page, "Erase…", unfold(ended, "darts"))
    press(page, "Preview")
    confirm(page, "Erase", "1 factplays darts (in the history)")
    assert "darts" not in ended.inner_text() and ("Mia", "plays", "darts") in facts(project)

    press(page, "Erase…", unfold(card(page, "Facts"), "lives_in"))
    press(page, "Preview")
    person = confirm(page, "Erase", "2 factslives_in Turin")
    assert "Turin" not in person and "(erased)" not in person and "replaced it on 2026-01-04" in person

    project.command("hold")
    press(page, "Dismiss…")
    confirm(page, "Dismiss", "works_at Brindle")
    expect(page.get_by_role("status")).to_contain_text("Publishing is held")
    assert (None, "works_at", "Brindle") not in facts(project)
