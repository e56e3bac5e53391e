"""Everything that a store holds about one person."""

import json
from datetime import UTC, datetime
from typing import Any

from factfold.common.names import COHORT_SUBJECT
from factfold.common.schema import HISTORY
from factfold.consolidate.counting import evidence_in, shard_holding
from factfold.consolidate.evidence import reading, with_files
from factfold.engine.graph import Row
from factfold.errors import ConfigError, NoSuchSubjectError
from factfold.privacy.subjects import as_id
from factfold.store.decisions import AuditEntry
from factfold.store.listing import published_rows
from factfold.store.manifest import Manifest
from factfold.store.people import other_ids, persons
from factfold.store.tables import TABLES

_EVIDENCE = {
    "events": "held_events",
    "observations": """
        select predicate, spelling as object, episode_id as episode, occurred_at as time, read_id, line
        from observations order by time, predicate, object""",
    "statements": """
        select entity, predicate, object, op, confidence, quote, until, episode, occurred_at as time, read_id, line
        from made_statements order by time, event_id, place, claim_no, predicate, object""",
}
# Events are shown above, and the published tables show what is derived from them.
_OF_MESSAGES = [name for name, table in TABLES.items() if table.owner == "message"]
_IN_LEDGER = [name for name, table in TABLES.items() if table.owner == "subject" and table.is_ledger]


def export(location: str, tenant: str, subject: str, *, is_audited: bool = False) -> dict[str, Any]:
    tenant, subject = as_id(tenant), as_id(subject)
    if subject == COHORT_SUBJECT:
        raise ConfigError(
            f"`{COHORT_SUBJECT}` stands for cohort defaults, and is no person. See `factfold facts`."
        )
    with reading(location) as (warehouse, decisions):
        subject = persons(warehouse, tenant, [subject])[subject]
        aliases = other_ids(warehouse, tenant, subject)
        number = shard_holding(warehouse, tenant, subject)
        with evidence_in(warehouse, decisions, number, "events", tenant=tenant, subject=subject) as shard:
            evidence = {name: shard.rows(query) for name, query in _EVIDENCE.items()}
            stored = {name: shard.rows(_own_rows(name)) for name in _OF_MESSAGES}
        with warehouse.open(read_only=True) as first:
            first.bind(tenant=tenant, subject=subject)
            stored |= {name: first.rows(_own_rows(name)) for name in _IN_LEDGER}
        with_files(warehouse, *evidence.values())
        versions = [
            published_rows(location, version, "facts", tenant=tenant, subject=subject)
            for version in warehouse.store.table.versions()
        ]
        manifest, history = None, HISTORY.empty_table()
        if versions:
            manifest, history = published_rows(location, None, "history", tenant=tenant, subject=subject)
        corrections = [
            correction.opened(warehouse.store.sealer()).model_dump(exclude={"tenant", "subject", "is_sealed"})
            for standing in (decisions.corrections, *(request.corrections for request in decisions.requests))
            for correction in standing
            if (correction.tenant, correction.subject) == (tenant, subject)
        ]
        facts = versions[-1][1].to_pylist() if versions else []
        earlier_facts = [fact for _, table in versions[:-1] for fact in table.to_pylist()]
        if not (evidence["events"] or facts or earlier_facts or corrections):
            raise NoSuchSubjectError(tenant, [subject])
        if is_audited:
            key = decisions.subject_keys(tenant, [subject])[subject]
            decisions.audit.append(AuditEntry(at=datetime.now(UTC), action="export", subject_key=key))
            decisions.save(warehouse.store)
    for event in evidence["events"]:
        event["fields"] = json.loads(event["fields"] or "{}")
    ended = [interval for interval in history.to_pylist() if interval["valid_to"]]
    return {
        "tenant": tenant,
        "subject": subject,
        "other_ids": aliases,
        "version": manifest and manifest.version,
        "as_of": manifest and manifest.as_of,
        "sentences": [_sentence(manifest, row) for row in (*facts, *ended)] if manifest else [],
        "facts": facts,
        "history": history.to_pylist(),
        "corrections": corrections,
        **evidence,
        **stored,
        "earlier_versions": earlier_facts,
    }


def _own_rows(table: str) -> str:
    return f"select * exclude (tenant, subject) from {table} where tenant = $tenant and subject = $subject order by all"


def _sentence(manifest: Manifest, row: Row) -> str:
    """Of a fact, or of an interval that has ended."""
    owner = f"{row['subject']}'s {row['entity']}" if row["entity"] else row["subject"]
    template = manifest.predicate(row["predicate"]).sentence or "{subject}'s {predicate} is {object}"
    claim = template.format(subject=owner, object=row["object"], predicate=row["predicate"].replace("_", " "))
    claim = claim.removesuffix(".")
    if "basis" not in row:
        return f"From {row['valid_from']:%Y-%m-%d} to {row['valid_to']:%Y-%m-%d}, but no longer: {claim}."
    grounds = {
        "voted": f"This was inferred from {row['evidence_count']:,} of {row['total_count']:,} episodes",
        "stated": f"This was said outright, and shown in {row['evidence_count']:,} episode(s)",
        "concluded": "An agent concluded this",
        "pinned": "This was set by a correction",
    }[row["basis"]]
    doubt = {"active": "", "contested": " The latest episodes disagree.", "stale": " It may be out of date."}
    return f"{claim}. {grounds}, last on {row['last_supported_at']:%Y-%m-%d}.{doubt[row['status']]}"
