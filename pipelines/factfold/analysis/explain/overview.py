"""The evidence on every predicate of one subject, read in one pass, with what nearly became a fact."""

from collections import Counter
from collections.abc import Iterator

from factfold.analysis.explain.explanation import RULE, why_fact
from factfold.common.values import compared, trimmed
from factfold.consolidate.counting import evidence_in, shard_holding
from factfold.consolidate.evidence import reading, with_files
from factfold.engine.graph import Row
from factfold.store.listing import published_rows
from factfold.store.manifest import Manifest
from factfold.store.people import persons

_LISTS = {"ballot": "explained_ballot", "episodes": "explained_votes", "statements": "explained_statements"}
_MISSES_A_BALLOT = 3


def overview(location: str, tenant: str, subject: str) -> list[Row]:
    """Gives, for each predicate, the lists of `explain`, `reasons` by fact id, and `misses`."""
    tenant, subject = trimmed(tenant), trimmed(subject)
    with reading(location) as (warehouse, decisions):
        subject = persons(warehouse, tenant, [subject])[subject]
        manifest, published = published_rows(location, None, "facts", tenant=tenant, subject=subject)
        own = {
            "facts": published.to_pylist(),
            "corrections": [
                correction.opened(warehouse.store.sealer()).model_dump(
                    exclude={"tenant", "subject", "is_sealed"}
                )
                for correction in decisions.corrections
                if (correction.tenant, correction.subject) == (tenant, subject)
            ],
        }
        number = shard_holding(warehouse, tenant, subject)
        with evidence_in(
            warehouse, decisions, number, as_of=manifest.as_of, tenant=tenant, subject=subject
        ) as shard:
            voted, stated = (
                {row["predicate"] for row in shard.rows(f"select distinct predicate from {name}")}
                for name in ("observations", "statements")
            )
            found = []
            for name in sorted(
                {*voted, *stated, *(row["predicate"] for rows in own.values() for row in rows)}
            ):
                shard.bind(predicate=name)
                lists = {
                    key: shard.rows(query) if name in (stated if key == "statements" else voted) else []
                    for key, query in _LISTS.items()
                } | {key: [row for row in rows if row["predicate"] == name] for key, rows in own.items()}
                found.append({"predicate": name, "rule": shard.rows(RULE)[0], **lists})
        with_files(warehouse, *(each[key] for each in found for key in ("episodes", "statements")))
    for each in found:
        for row in (row for key in (*_LISTS, *own) for row in each[key]):
            row |= claim_keys(manifest, each["predicate"], row)
        each["reasons"] = {fact["fact_id"]: why_fact(fact, each["rule"]) for fact in each["facts"]}
        each["misses"] = [*_misses(each)]
    return found


def claim_keys(manifest: Manifest, predicate: str, row: Row) -> Row:
    """Gives the keys that are equal in all the rows about one value, however each spells it."""
    value = compared(row["object"], manifest.predicate(predicate).case_sensitive)
    return {"entity_key": compared(row.get("entity")), "value_key": value}


def _misses(explained: Row) -> Iterator[Row]:
    """Gives the strongest values that are no fact. A ballot whose one value has won has none."""
    has_rivals = explained["rule"]["values"] == "one"
    seen = {(fact["entity_key"], fact["value_key"]) for fact in explained["facts"]}
    settled = {entity for entity, _ in seen} if has_rivals else set()
    listed: Counter[str] = Counter()
    for row in (*explained["ballot"], *(row for row in explained["statements"] if row["op"] == "assert")):
        entity, value = row["entity_key"], row["value_key"]
        if entity not in settled and (entity, value) not in seen and listed[entity] < _MISSES_A_BALLOT:
            seen.add((entity, value))
            listed[entity] += 1
            names = {name: row.get(name) for name in ("object", "entity", "entity_key", "value_key")}
            yield names | {"predicate": explained["predicate"], "reason": _why_short(explained, row)}


def _why_short(explained: Row, miss: Row) -> str:
    def about_it(rows: list[Row]) -> list[Row]:
        same = (row for row in rows if row["entity_key"] == miss["entity_key"])
        return [row for row in same if row["object"] is None or row["value_key"] == miss["value_key"]]

    if any(not correction["is_pin"] for correction in about_it(explained["corrections"])):
        return "A correction keeps it out."
    if miss.get("votes_needed", 0) is None:
        return "It counts towards the shared facts, and gives no fact about this person."
    if "votes_needed" in miss:
        return (
            "It has {evidence_count:,} of {total_count:,} episodes, and needs {votes_needed:,}.".format_map(
                miss
            )
        )
    said = about_it(explained["statements"])
    if said[0]["op"] == "retract":
        return f"It was taken back on {said[0]['time']:%Y-%m-%d}."
    if (episodes := len({row["episode"] for row in said})) < (needed := explained["rule"]["min_statements"]):
        return f"It was said in {episodes} of the {needed} episodes that it takes."
    return f"It was said on {miss['time']:%Y-%m-%d}, and has since ended or been replaced."
