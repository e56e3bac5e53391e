"""Why something that a person said or did is no fact: it ended, it was left out, or it fell short."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from factfold.analysis.explain.explanation import why_ended
from factfold.common.values import trimmed
from factfold.consolidate.counting import evidence_in, shard_holding
from factfold.consolidate.evidence import reading
from factfold.serve.console.hiding import Row, is_erased
from factfold.store.manifest import Manifest
from factfold.store.people import persons

Claim = tuple[str, str]

_EXCLUDED_PREDICATES = """
    select predicate from exclusions where kind = 'votes'
    union select predicate from owned_statements semi join exclusions using (statement_key)
    order by predicate
"""
_NAMES = ("object", "entity", "entity_key", "value_key")


def absent_values(explained: Row, manifest: Manifest, history: list[Row]) -> list[Row]:
    """Every value that ended, and the strongest that fell short. Each has a `why`, which names no value."""
    predicate = explained["predicate"]
    short = (
        miss | {"why": miss["reason"].replace(" of 1 episodes", " of 1 episode")}
        for miss in explained["misses"]
    )
    ends = {_claim(row): row["valid_to"] for row in history if row["predicate"] == predicate}
    found = {_claim(row): row for row in (*short, *_ended(explained, ends, manifest.as_of))}
    return [
        {name: row.get(name) for name in (*_NAMES, "why", "ended_at")} | {"predicate": predicate}
        for row in found.values()
        if not is_erased(row)
    ]


def left_out(location: str, tenant: str, subject: str, as_of: datetime) -> list[Row]:
    """For each predicate and reason, how many episodes' evidence does not count. It names no value."""
    tenant, subject = trimmed(tenant), trimmed(subject)
    with reading(location) as (warehouse, decisions):
        subject = persons(warehouse, tenant, [subject])[subject]
        number = shard_holding(warehouse, tenant, subject)
        with evidence_in(warehouse, decisions, number, as_of=as_of, tenant=tenant, subject=subject) as shard:
            if not shard.scalar("select count(*) from exclusions"):
                return []
            return [
                each | row
                for each in shard.rows(_EXCLUDED_PREDICATES)
                for row in shard.rows("explained_exclusions", **each)
            ]


def _claim(row: Row) -> Claim:
    return row["entity_key"], row["value_key"]


def _ended(explained: Row, ends: dict[Claim, datetime | None], as_of: datetime) -> Iterator[Row]:
    said: defaultdict[Claim, list[Row]] = defaultdict(list)
    for row in explained["statements"]:
        said[_claim(row)].append(row)
    facts = {*map(_claim, explained["facts"])}
    has_rivals = explained["rule"]["values"] == "one"
    winners = {fact["entity_key"]: fact for fact in explained["facts"] if has_rivals}
    for claim, (last, *earlier) in said.items():
        if claim in facts:
            continue
        # An ending may spell the value in another way.
        named = next((row for row in (last, *earlier) if row["op"] == "assert"), last)
        if ending := _ending(explained, last, winners.get(last["entity_key"]), ends.get(claim), as_of):
            yield named | {"ended_at": ending[0], "why": ending[1]}


def _ending(
    explained: Row, last: Row, winner: Row | None, held_until: datetime | None, as_of: datetime
) -> tuple[datetime, str] | None:
    """When and why the value of this newest statement stopped being a fact, if it did."""
    for each in explained["corrections"]:
        is_named = each["object"] is None or each["value_key"] == last["value_key"]
        if is_named and each["entity_key"] == last["entity_key"] and not each["is_pin"]:
            return each["decided_at"], "A correction keeps it out."
    if last["op"] == "retract":
        return last["time"], f"It ended on {last['time']:%Y-%m-%d}. {why_ended(last)}"
    if last["until"] and last["until"] <= as_of:
        return last["until"], f"It was said to last until {last['until']:%Y-%m-%d}."
    if winner and winner["basis"] == "pinned" and (not held_until or winner["valid_from"] <= held_until):
        return winner["valid_from"], "A correction set another value."
    if held_until and held_until >= last["time"] and explained["rule"]["values"] == "one":
        return held_until, f"Later evidence replaced it on {held_until:%Y-%m-%d}."
    if winner:
        return last["time"], f"It was said on {last['time']:%Y-%m-%d}, but another value holds."
    return None
