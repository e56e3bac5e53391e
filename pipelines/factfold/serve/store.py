"""The reader that agents use."""

from datetime import date
from os import PathLike, fspath
from typing import Unpack

from factfold.names import COHORT_SUBJECT, DEFAULT_TENANT
from factfold.serve.follower import Follower
from factfold.serve.records import Fact, Interval
from factfold.serve.selection import Filters, select
from factfold.serve.snapshot import Snapshot
from factfold.serve.values import compared, trimmed
from factfold.storage.table import VersionedTable
from factfold.times import parse_instant

Id = str | int


class FactStore:
    """One tenant's published facts. Safe to share between threads, and to keep open while the pipeline runs.

    Each call answers from one whole version: the newest, unless `version` pins one.
    """

    def __init__(
        self, path: str | PathLike[str], tenant: Id = DEFAULT_TENANT, version: int | None = None
    ) -> None:
        self._follower = Follower(VersionedTable(fspath(path)), trimmed(tenant), version)

    @property
    def version(self) -> int:
        """The version that a call would answer from now."""
        return self._follower.answer(lambda snapshot: snapshot.manifest.version)

    def get(
        self,
        subject: Id,
        predicate: str,
        *,
        entity: str | None = None,
        fallback: bool = False,
        **filters: Unpack[Filters],
    ) -> Fact | None:
        """The fact about the subject, or about their `entity`; of several values, the most confident.

        With `fallback`, a subject who has no such fact, of any status, gets the tenant's cohort default.
        """
        wanted = entity and compared(entity)

        def held(snapshot: Snapshot, owner: str) -> list[Fact]:
            facts = (fact for fact in snapshot.facts(owner) if fact.predicate == predicate)
            return [fact for fact in facts if (fact.entity and compared(fact.entity)) == wanted]

        def most_confident(snapshot: Snapshot) -> Fact | None:
            facts = held(snapshot, trimmed(subject))
            if fallback and not facts:
                facts = [fact for fact in held(snapshot, COHORT_SUBJECT) if fact.basis == "cohort"]
            chosen = select(facts, snapshot.manifest, **filters)
            return max(chosen, key=lambda fact: (fact.confidence, fact.last_supported_at), default=None)

        return self._follower.answer(most_confident)

    def facts(self, subject: Id, predicate: str | None = None, **filters: Unpack[Filters]) -> list[Fact]:
        """The facts about the subject and their entities, by predicate and value."""

        def matching(snapshot: Snapshot) -> list[Fact]:
            facts = (fact for fact in snapshot.facts(trimmed(subject)) if predicate in (None, fact.predicate))
            return select(facts, snapshot.manifest, **filters)

        return self._follower.answer(matching)

    def history(
        self, subject: Id, predicate: str | None = None, at: str | date | None = None
    ) -> list[Interval]:
        """When each fact held, by predicate and then oldest first. With `at`, those that held then."""
        intervals = self._follower.answer(lambda snapshot: snapshot.history(trimmed(subject)))
        intervals = [each for each in intervals if predicate in (None, each.predicate)]
        if at is not None:
            then = parse_instant(at)
            intervals = [
                each
                for each in intervals
                if each.valid_from <= then and (each.valid_to is None or then < each.valid_to)
            ]
        return sorted(intervals, key=lambda each: (each.predicate, each.valid_from, each.object))
