"""A subject's intervals, with what has expired since the version was published."""

from dataclasses import replace
from datetime import UTC, datetime

from factfold.reader.records import CoveredFact, Interval
from factfold.reader.snapshot import Snapshot


def history_of(snapshot: Snapshot, subject: str) -> list[Interval]:
    published, facts, now = snapshot.history(subject), snapshot.facts(subject), datetime.now(UTC)
    expired = {fact.fact_id: fact.expires_at for fact in facts if fact.expires_at and fact.expires_at <= now}
    intervals = [
        each if each.valid_to else replace(each, valid_to=expired.get(each.fact_id)) for each in published
    ]
    return intervals + [
        Interval(
            fact.fact_id,
            fact.tenant,
            subject,
            fact.predicate,
            fact.object,
            fact.entity,
            fact.valid_from,
            None,
        )
        for fact in facts
        if isinstance(fact, CoveredFact) and fact.valid_from <= now
    ]
