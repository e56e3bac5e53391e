"""The answers of an independent implementation, on public logs."""

from collections import Counter

import pytest

pytestmark = pytest.mark.slow

FLIGHTS = {
    "path": "flights.csv.gz",
    "null_values": ["NA"],
    "fields": {"subject": "tailnum", "time": "time_hour"},
}
RETAIL = {
    "path": "retail.parquet",
    "fields": {"subject": "CustomerID", "time": "InvoiceDate", "episode": "InvoiceNo"},
}
RAILS = {"path": "rails_offsets.csv.gz", "fields": {"subject": "author", "time": "day"}}
AIRLINE = {
    "path": "airline_chats.jsonl.gz",
    "format": "chat",
    "fields": {"subject": "user_id", "episode": ["task_id", "trial"]},
    "constants": {"time": "2024-05-15"},
}


@pytest.fixture
def facts_of(project, public_data):
    def run(source, as_of, **predicates):
        project.configure(
            sources={"log": {**source, "path": str(public_data / source["path"])}}, predicates=predicates
        )
        project.run(as_of=as_of)
        return [project.json("facts", "--predicate", name) for name in predicates]

    return run


def statuses(facts):
    return Counter(fact["status"] for fact in facts)


def evidence(facts):
    return sum(fact["evidence_count"] for fact in facts)


def test_flights(facts_of):
    whole, recent = facts_of(
        FLIGHTS, "2014-01-01", whole={"from": "origin"}, recent={"from": "origin", "window": 10}
    )

    assert statuses(whole) == {"active": 2446, "stale": 186, "contested": 49}
    assert evidence(whole) == 222_407
    (plane,) = [fact for fact in whole if fact["subject"] == "N14228"]
    assert (plane["object"], plane["evidence_count"], plane["total_count"]) == ("EWR", 102, 111)
    assert plane["confidence"] == pytest.approx(0.882888, abs=1e-6)
    assert statuses(recent) == {"active": 2706, "stale": 185, "contested": 17}


def test_retail(facts_of):
    countries, goods = facts_of(
        RETAIL, "2011-12-09", country={"from": "Country"}, goods={"from": "StockCode", "values": "many"}
    )

    assert statuses(countries) == {"active": 1983, "stale": 257}
    assert evidence(countries) == 19_226
    assert len(goods) == 1982


def test_rails(facts_of, project):
    (offsets,) = facts_of(RAILS, "2026-08-31", offset={"from": "utc_offset"})

    assert len(offsets) == 867
    assert len(project.table("history")) == 1246


def test_airline(facts_of):
    (cabins,) = facts_of(AIRLINE, "2024-05-15", cabin={"from": "tool.book_reservation.cabin"})

    assert (len(cabins), evidence(cabins)) == (5, 19)
