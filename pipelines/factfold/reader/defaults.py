"""Finds what stands in for a fact that a subject lacks."""

from collections.abc import Sequence

from factfold.reader.records import Fact
from factfold.reader.selection import Filters, select
from factfold.reader.snapshot import Snapshot


def defaults_for(snapshot: Snapshot, subject: str, common: Sequence[Fact], filters: Filters) -> list[Fact]:
    """Of one topic's facts about everyone, those of the subject's segments; or else the whole tenant's."""
    manifest = snapshot.manifest
    defaults = select(common, manifest, **filters)
    return [fact for fact in defaults if fact.segment is None]
