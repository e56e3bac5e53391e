"""What an operator sees on the Store page, in a real browser."""

import socket
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from factfold.store.runs import Run, save_run, under_way
from factfold.store.store import Store
from tests.project import EVENTS, votes
from tests.serve.console.browsing import press, shown, tab, visit

pytestmark = pytest.mark.slow


def card(page, title):
    return page.locator("section", has=page.get_by_role("heading", name=title, exact=True)).inner_text()


def store_page(page):
    page.reload()
    return tab(page, "Store")


def test_the_store_page_shows_trouble_holds_and_each_tenants_own_figures(project, serve, page):
    project.configure(
        sources={"app": EVENTS | {"fields": EVENTS["fields"] | {"tenant": "team"}}},
        predicates={
            "format": {"from": "format", "decay_rate": 0.03},
            "usual": {"from": "format", "shared": True},
        },
        checks={"min_rejects": 2},
    )
    people = [("default", "ana"), ("default", "bo"), ("default", "cy"), ("acme", "dee")]
    project.write(
        "logs/a.jsonl", [vote for team, who in people for vote in votes(who, *["csv"] * 3, team=team)]
    )
    project.run(as_of="2026-01-04")
    project.run(as_of="2026-03-01")
    url, store = serve(), Store(project.store)
    page.goto(url)

    assert "usual" in (shared := tab(page, "Shared")) and "9 of 9 such episodes" in shared
    tab(page, "Store")
    assert "3\nwent stale" in card(page, "The tenant default") and "4\nstale" in card(
        page, "All tenants together"
    )

    project.write("logs/b.jsonl", [{"user": "bo", "time": "noon"}] * 2)
    project.run(as_of="2026-03-01", status=1)
    save_run(
        store, Run(started_by="watch", is_interim=True, outcome="unchanged", finished_at=datetime.now(UTC))
    )
    with socket.create_server(("127.0.0.1", 0)) as closed:
        down = f"postgresql://nobody@127.0.0.1:{closed.getsockname()[1]}/none"
    project.configure(sinks={"copy": {"type": "postgres", "url": down}})
    visit(page, url, "cy")
    press(page, "Forget…")
    page.get_by_role("checkbox").press("Space")
    press(page, "Forget", page.get_by_role("dialog"))
    expect(page.get_by_role("dialog")).to_contain_text("It is not complete")
    press(page, "Close")

    assert "`" not in store_page(page)
    trouble = card(page, "The newest trouble")
    assert "blocked" in trouble and "records were rejected" in trouble and "No run like it" in trouble
    assert "factfold rejects" in trouble
    assert "behind" in card(page, "Sinks") and "departed" not in shown(page)

    project.configure(sinks={})
    project.command("rollback", "1")
    stuck = Run(started_by="dagster", started_at=datetime.now(UTC) - timedelta(hours=1))
    with under_way(store, stuck):
        text = store_page(page)
        assert (
            "has been held since" in text
            and "is a rollback" in text
            and "stuck" in card(page, "The newest trouble")
        )
    store_page(page)
    assert "was killed" in card(page, "Runs")
