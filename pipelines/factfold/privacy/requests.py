"""Lists the requests to forget that users made in chat, with what each took out."""

from collections import defaultdict
from typing import Any

import pyarrow.compute as pc

from factfold.consolidate.evidence import reading
from factfold.engine.graph import Row
from factfold.privacy.holdings import Fact, Holdings, holdings_in
from factfold.privacy.subjects import as_id
from factfold.store.decisions import ChatRequest, Decisions
from factfold.store.erased import Erased
from factfold.store.people import persons
from factfold.store.store import Store
from factfold.store.warehouse import Warehouse

# The objects of requests that name no words.
_MEANINGS = {
    "*": "(everything)",
    "<": "(the last message)",
    "^": "(the last message)",
    ">": "(the next message)",
    "=": "(this conversation)",
    ".": "(what it says)",
}


def requests_to_forget(location: str, tenant: str, subject: str | None = None) -> list[dict[str, Any]]:
    """Each request with what it took out. One whose person has left the warehouse is found only by their id."""
    if not Warehouse(Store(location)).shards:
        return []
    tenant, found = as_id(tenant), []
    with reading(location) as (warehouse, decisions):
        subject = subject and persons(warehouse, tenant, [as_id(subject)])[as_id(subject)]
        for number in warehouse.shards:
            with warehouse.open(number, read_only=True) as shard:
                decisions.apply_to(shard, "events")
                people = shard.arrow(
                    "from requesting_subjects union select tenant, subject from kept_requests"
                )
                people = people.filter(
                    (pc.field("tenant") == tenant) & (not subject or pc.field("subject") == subject)
                )
                for held in holdings_in(shard, decisions, people) if people.num_rows else ():
                    found += _listed(held, decisions)
        if subject and not found:
            found = _listed(Holdings(decisions, (tenant, subject), {}), decisions)
    return sorted(found, key=lambda row: (row["subject"], row["asked_at"], row["id"]))


def _listed(held: Holdings, decisions: Decisions) -> list[Row]:
    asked = {
        said["request_id"]: said for said in held.statements.values() if said["op"] in ("forget", "withhold")
    }
    kept = {each.request_id: each for each in decisions.requests if each.subject_key == held.subject_key}
    by_value: defaultdict[str, list[Fact]] = defaultdict(list)
    for fact, known in held.facts.items():
        if known.is_known or known.votes:
            for key in (
                held.keys.of_value(known.object),
                held.keys.of_value(known.object, True),
                held.keys.of_name(fact.entity),
            ):
                by_value[key].append(fact)
    rows = []
    for request_id in {*asked, *kept}:
        said, request = asked.get(request_id, {}), kept.get(request_id)
        erasures = request.erasures if request else []
        erased = Erased(held.keys, erasures)
        named = {
            fact
            for each in erasures
            for key in (*each.value_keys, *each.thing_keys)
            for fact in by_value[key]
        }
        rows.append(
            {
                "id": request_id,
                "subject": held.subject,
                "asked_at": request.asked_at if request else said["occurred_at"],
                "quote": said.get("quote"),
                "predicate": said.get("predicate"),
                "object": _MEANINGS.get(said.get("object", ""), said.get("object")),
                "status": _status(request),
                "honoured_at": request and request.honoured_at,
                "erase_at": (request.erased_at or request.erase_at)
                if request and not request.dismissed_at
                else None,
                "facts": [
                    {"entity": known.entity, "predicate": fact.predicate, "object": known.object}
                    for fact in sorted(named)
                    if erased.value(fact.predicate, (known := held.facts[fact]).entity, known.object, None)
                    != known.object
                ],
                "messages": len(request.message_keys) if request else 0,
            }
        )
    return rows


def _status(request: ChatRequest | None) -> str:
    """One that is `waiting` has been read, and the next run honours it."""
    if request is None:
        return "waiting"
    return "dismissed" if request.dismissed_at else "erased" if request.erased_at else "honoured"
