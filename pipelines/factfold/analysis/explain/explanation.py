"""Says why something is, or is not, a fact."""

from typing import Any

from factfold.common.names import COHORT_SUBJECT
from factfold.common.values import compared, trimmed
from factfold.consolidate.counting import evidence_in, shard_holding
from factfold.consolidate.evidence import reading, with_files
from factfold.consolidate.shared import shared_evidence
from factfold.engine.graph import Graph, Row
from factfold.store.listing import published_rows
from factfold.store.people import persons

RULE = """
    select
        case when is_many then 'many' else 'one' end as values, support_billionths / 1e9 as min_support,
        min_episodes, min_statements, window_size as window, decay_rate, review_below, vote, context_path as per
    from main.rules where predicate in ($predicate, '') order by predicate desc limit 1
"""
_SHARED = "This predicate is shared: the subject's votes count in the ballot of `*`, the whole tenant."
# By the `reason` of a retraction.
_ENDINGS = {
    "said": "the user said so",
    "source": "a statement's source said so",
    "opposite": "the opposite was stated",
    "variant": "another form of it was stated",
    "given_up": "the thing of that name was given up",
    "replaced": "a value that is now left out replaced it",
    "reworded": "a later export gave the memory other words",
    "erasure": "words that have been erased ended it",
    "verdict_ends": "a model found that a later statement ends it",
    "verdict_replaces": "a model found that a later statement replaces it",
}
# By the `reason` of an exclusion.
_EXCLUSIONS = {
    "echo": "a tool only repeated injected memory, and cast no vote",
    "request": "evidence is left out, because the user asked to have it forgotten",
    "erasure": "evidence is left out, because it was erased",
    "sensitive": "evidence is left out, because it would show a sensitive value",
}


def explain(
    location: str,
    tenant: str,
    subject: str,
    predicate: str,
    version: int | None,
    *,
    names_other_tenants: bool = True,
    entity: str | None = None,
) -> dict[str, Any]:
    """Gives the version's facts, beside the stored evidence up to its `as_of` under the rules of the last run."""
    tenant, subject, predicate = map(trimmed, (tenant, subject, predicate))
    manifest, published = published_rows(
        location, version, "facts", tenant=tenant, subject=subject, predicate=predicate
    )
    with reading(location) as (warehouse, decisions):
        subject = persons(warehouse, tenant, [subject])[subject]
        min_subjects = manifest.predicate(predicate).min_subjects
        # The tenant's ballot shows other people's episodes, so it is for operators alone.
        is_pooled = bool(min_subjects) and subject == COHORT_SUBJECT and names_other_tenants
        if is_pooled:
            evidence = shared_evidence(warehouse, decisions, manifest.as_of, tenant=tenant)
        else:
            number = shard_holding(warehouse, tenant, subject)
            evidence = evidence_in(
                warehouse, decisions, number, as_of=manifest.as_of, tenant=tenant, subject=subject
            )
        with evidence as shard:
            shard.bind(predicate=predicate)
            found = {name: shard.rows(f"explained_{name}") for name in ("ballot", "votes", "statements")}
            (rule,) = shard.rows(RULE)
            held = shard.rows("from new_current_facts where predicate = $predicate and not is_covered")
            exclusions = shard.rows("explained_exclusions")
            if subject == COHORT_SUBJECT:
                asides = _too_few_subjects(shard, min_subjects, entity) if is_pooled else []
            else:
                asides = _asides(shard, tenant, any([*found.values(), exclusions]), names_other_tenants)
                asides += [_SHARED] * bool(min_subjects)
        asides += [f"In {row['episodes']:,} episode(s) {_EXCLUSIONS[row['reason']]}." for row in exclusions]
        with_files(warehouse, found["votes"], found["statements"])
        corrections = [
            correction.opened(warehouse.store.sealer()).model_dump(exclude={"tenant", "subject", "is_sealed"})
            for correction in decisions.corrections
            if (correction.tenant, correction.subject, correction.predicate) == (tenant, subject, predicate)
        ]
    facts = published.to_pylist()
    if entity is not None:
        facts, held, corrections = (_about(entity, rows) for rows in (facts, held, corrections))
        found = {name: _about(entity, rows) for name, rows in found.items()}
    reasons = [why_fact(fact, rule) for fact in facts]
    if corrections:
        reasons += map(_decision, corrections)
    elif _evidence_of(held) != _evidence_of(facts) and subject != COHORT_SUBJECT:
        reasons.append(f"The evidence or the rules have changed since version {manifest.version} was built.")
    if not facts and not held and (is_pooled or not min_subjects):
        reasons += _why_not(rule, found["ballot"], found["statements"])
        if entity is not None and not any(found.values()) and not asides:
            reasons.append(f"No episode shows this predicate for `{trimmed(entity)}`.")
    return {
        "tenant": tenant,
        "subject": subject,
        "predicate": predicate,
        "version": manifest.version,
        "as_of": manifest.as_of,
        "is_fact": bool(facts),
        "reason": " ".join([*reasons, *asides]),
        "rule": rule,
        "facts": facts,
        "ballot": found["ballot"],
        "episodes": found["votes"],
        "statements": found["statements"],
        "exclusions": exclusions,
        "corrections": corrections,
    }


def _about(entity: str, rows: list[Row]) -> list[Row]:
    return [row for row in rows if compared(row["entity"]) == compared(entity)]


def _evidence_of(facts: list[Row]) -> set[tuple[str, int, int]]:
    return {(compared(fact["object"]), fact["evidence_count"], fact["total_count"]) for fact in facts}


def why_fact(fact: Row, rule: Row) -> str:
    value = f"{fact['entity']}: {fact['object']}" if fact["entity"] else fact["object"]
    share = f"{fact['evidence_count']:,} of {fact['total_count']:,}"
    default = f"default of the segment {fact['segment']}" if fact.get("segment") else "tenant's default"
    grounds = {
        "voted": f"{value} is a fact: it has {share} episodes ({fact['support']:.0%}), and needs "
        f"{rule['min_episodes']} episodes and {rule['min_support'] * 100:g}%.",
        "stated": f"{value} is a fact because it was stated, with {fact['evidence_count']:,} episode(s) for it.",
        "concluded": f"An agent concluded this, and the subject did not say it: {value}",
        "pinned": f"{value} is a fact because a correction pinned it.",
        "shared": f"{value} is a fact of the whole tenant: it has {share} episodes, from enough different subjects.",
        "cohort": f"{value} is the {default}: it is an active fact of {share} subjects.",
    }[fact["basis"]]
    status = {
        "active": "",
        "contested": " It is contested: the last three votes all went to other values.",
        "stale": f" It is stale: last seen on {fact['last_supported_at']:%Y-%m-%d}, its confidence has decayed "
        f"to {fact['confidence']:.2f}, below {rule['review_below']:g}.",
    }[fact["status"]]
    return grounds + status


def why_ended(retraction: Row) -> str:
    return f"The reason: {_ENDINGS[retraction['reason']]}."


def _decision(correction: Row) -> str:
    action = "pinned" if correction["is_pin"] else "removed"
    reason = f": {correction['reason'].rstrip('.')}" if correction["reason"] else ""
    value = correction["object"] or "every value"
    return f"On {correction['decided_at']:%Y-%m-%d} a correction {action} {value}{reason}."


def _why_not(rule: Row, ballot: list[Row], statements: list[Row]) -> list[str]:
    reasons = []
    for leader in sorted(ballot, key=lambda row: -row["evidence_count"])[:1]:
        context = f" for {leader['entity']}" if leader["entity"] else ""
        has = f"Not a fact: the leading value{context}, {leader['object']}, has {leader['evidence_count']:,}"
        if leader["evidence_count"] < rule["min_episodes"]:
            reasons.append(f"{has} episode(s), and needs {rule['min_episodes']}.")
        else:
            reasons.append(
                f"{has} of {leader['total_count']:,} episodes ({leader['support']:.0%}), "
                f"and needs {rule['min_support'] * 100:g}% support."
            )
    for last in statements[:1]:
        if last["op"] == "retract":
            reasons.append(f"{last['object']} was retracted on {last['time']:%Y-%m-%d}. {why_ended(last)}")
        elif rule["min_statements"] > 1:
            reasons.append(f"A statement counts once {rule['min_statements']} episodes have made it.")
        else:
            reasons.append(f"{last['object']} was stated on {last['time']:%Y-%m-%d}, but later outvoted.")
    return reasons


def _too_few_subjects(graph: Graph, needed: int, entity: str | None) -> list[str]:
    short = graph.rows("explained_subjects", needed=needed, entity=entity)
    return [
        f"{row['object']} has votes of {row['subjects']:,} subject(s), and needs {needed:,}." for row in short
    ]


def _asides(graph: Graph, tenant: str, has_evidence: bool, names_other_tenants: bool) -> list[str]:
    """Says what the subject's events hold that does not count."""
    of_subject = "from events where subject = $subject"
    tenants = graph.scalar(f"select list(distinct tenant order by tenant) {of_subject}") or []
    if tenant not in tenants:
        elsewhere = f" Try --tenant {' or '.join(tenants)}." if tenants and names_other_tenants else ""
        return [f"The tenant `{tenant}` has no event of this subject.{elsewhere}"]
    asides = []
    if not has_evidence:
        seen = graph.scalar(
            "select string_agg(predicate, ', ' order by predicate) from "
            "(select predicate from observations union select predicate from statements)",
        )
        asides.append(
            "No episode shows this predicate." + (f" The subject has evidence for: {seen}." if seen else "")
        )
    if later := graph.scalar(f"select count(*) {of_subject} and tenant = $tenant and occurred_at > $as_of"):
        asides.append(f"{later:,} event(s) of the subject are later than as_of, and do not count yet.")
    return asides
