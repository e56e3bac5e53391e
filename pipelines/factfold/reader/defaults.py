"""Finds what stands in for a fact that a subject lacks."""

from collections.abc import Sequence

from factfold.common.values import compared
from factfold.reader.records import Fact
from factfold.reader.selection import Filters, select
from factfold.reader.snapshot import Snapshot


def defaults_for(snapshot: Snapshot, subject: str, common: Sequence[Fact], filters: Filters) -> list[Fact]:
    """Of one topic's facts about everyone, those of the subject's segments; or else the whole tenant's."""
    manifest = snapshot.manifest
    defaults = select(common, manifest, **filters)
    if defaults and (divider := manifest.predicate(defaults[0].predicate).cohort_by):
        case_sensitive = manifest.predicate(divider).case_sensitive
        own = select(snapshot.facts(subject), manifest, as_of=filters.get("as_of"))
        segments = {
            compared(fact.object, case_sensitive)
            for fact in own
            if fact.predicate == divider and not fact.entity
        }
        if found := [
            fact for fact in defaults if fact.segment and compared(fact.segment, case_sensitive) in segments
        ]:
            return found
    return [fact for fact in defaults if fact.segment is None]
