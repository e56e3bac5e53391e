"""What a person does in the console, by keyboard."""

from urllib.parse import quote

from playwright.sync_api import expect


def shown(page):
    """The text of the page once it has loaded. No user's text has become an element, or made the page wider."""
    expect(page.locator("main h1")).to_be_visible()
    expect(page.locator("[aria-busy]")).to_have_count(0)
    assert page.evaluate(
        "[document.querySelectorAll('main img, main b').length, document.body.scrollWidth]"
    ) == [0, 390]
    return page.locator("main").inner_text()


def card(page, title):
    return page.locator("section", has=page.get_by_role("heading", name=title, exact=True))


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


def tab(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name, exact=True).press("Enter")
    expect(page).to_have_title(f"{name} · Factfold")
    return shown(page)


def visit(page, url, subject):
    page.goto(f"{url}#/person?subject={quote(subject)}")
    expect(page.locator("h1")).to_have_text(subject)
    return shown(page)
