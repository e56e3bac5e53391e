"""What an operator sees on the Store page, in a real browser."""

import socket
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from factfold.store.runs import Run, save_run, under_way
from factfold.store.store import Store
from tests.project import EVENTS, votes
from tests.serve.console.browsing import card, press, shown, tab, visit
from tests.servers import database, sql  # noqa: F401

pytestmark = pytest.mark.slow


def text_of(page, title):
    return card(page, title).inner_text()


def forget_incompletely(page, url, subject):
    visit(page, url, subject)
    press(page, "Forget…")
    page.get_by_role("checkbox").press("Space")
    press(page, "Forget", page.get_by_role("dialog"))
    expect(page.get_by_role("dialog")).to_contain_text("It is not complete")
    expect(page.get_by_role("dialog")).to_contain_text("The sink copy is behind")
    press(page, "Close")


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
    person = visit(page, url, "ana")
    assert "It counts towards the shared facts" in person and "needs" not in person
    # A correction in the morning leaves the night's changes on the page.
    project.command("correct", "dee", "format", "pdf", "--tenant", "acme", "--remove")
    tab(page, "Store")
    assert "3\nwent stale" in text_of(page, "The tenant “default”")
    assert "3\nstale" in text_of(page, "The tenant “default”")
    assert "4\nstale" in text_of(page, "All tenants together")

    project.write("logs/b.jsonl", [{"user": "bo", "time": "noon"}] * 2)
    project.run(as_of="2026-03-01", status=1)
    save_run(
        store, Run(started_by="watch", is_interim=True, outcome="unchanged", finished_at=datetime.now(UTC))
    )
    with socket.create_server(("127.0.0.1", 0)) as closed:
        down = f"postgresql://nobody@127.0.0.1:{closed.getsockname()[1]}/none"
    project.configure(sinks={"copy": {"type": "postgres", "url": down}})
    assert "departed" not in store_page(page) and "Nothing has been sent to it yet" in text_of(page, "Sinks")
    forget_incompletely(page, url, "cy")

    assert "`" not in store_page(page)
    trouble = text_of(page, "The newest trouble")
    assert "blocked" in trouble and "records were rejected" in trouble
    assert "No full run has succeeded since" in trouble and "factfold rejects" in trouble
    assert "behind" in text_of(page, "Sinks") and "departed" not in shown(page)

    project.configure(sinks={}, identities="absent.csv")
    project.command("run", status=2)
    project.configure(identities=None)
    project.command("hold")
    project.command("correct", "ana", "format", "pdf")
    text = store_page(page)
    assert "has been held since" in text and "rollback" not in text
    assert "failed" in (trouble := text_of(page, "The newest trouble")) and "identities" in trouble
    card(page, "Runs").locator("tr", has_text="blocked").locator("summary").press("Enter")
    assert "repair the records or the mapping" in text_of(page, "Runs")

    project.command("rollback", "1")
    stuck = Run(started_by="dagster", started_at=datetime.now(UTC) - timedelta(hours=1))
    with under_way(store, stuck):
        text = store_page(page)
        assert "has been held since" in text and "is a rollback" in text
        assert "stuck" in text_of(page, "The newest trouble")
    store_page(page)
    assert "was killed" in text_of(page, "Runs")


def test_an_erasure_is_owed_to_postgres_while_that_is_down(project, serve, page, database):  # noqa: F811
    server, _, name = database.rpartition("/")
    project.configure(sinks={"copy": {"type": "postgres", "url": database, "table": "facts"}})
    project.write("logs/a.jsonl", votes("ana", *["csv"] * 3) + votes("bo", *["pdf"] * 3))
    project.run()
    url = serve()

    sql(f"{server}/postgres", f"alter database {name} allow_connections false")
    forget_incompletely(page, url, "ana")
    assert "No fact is known" in shown(page)
    text = tab(page, "Store")
    assert "The sink copy could not be written" in text and "factfold-test" not in page.content()
    assert "behind" in (sinks := text_of(page, "Sinks")) and "factfold sinks --sync" in sinks

    sql(f"{server}/postgres", f"alter database {name} allow_connections true")
    assert sql(database, "select subject from facts order by subject") == [("ana",), ("bo",)]
    project.command("sinks", "--sync")
    assert "could not be written" not in store_page(page) and "current" in text_of(page, "Sinks")
    assert sql(database, "select subject from facts") == [("bo",)]

    project.configure(sinks={})
    assert "departed" in store_page(page) and "factfold sinks --release copy" in text_of(page, "Sinks")
