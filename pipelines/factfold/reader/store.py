"""The reader that agents use."""

from datetime import date
from os import PathLike, fspath
from typing import TYPE_CHECKING, Unpack

import pyarrow as pa

from factfold.common.names import COHORT_SUBJECT, DEFAULT_TENANT
from factfold.common.times import parse_instant
from factfold.common.values import compared, trimmed
from factfold.errors import ConfigError
from factfold.reader import context, graph, recall, reverse, search
from factfold.reader.defaults import defaults_for
from factfold.reader.follower import Follower
from factfold.reader.history import history_of
from factfold.reader.records import Fact, Hit, Interval, ScoredFact
from factfold.reader.selection import Filters, select
from factfold.reader.snapshot import Snapshot
from factfold.store.table import VersionedTable

if TYPE_CHECKING:
    import networkx as nx
    import polars as pl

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
        """The fact about the subject, or their `entity` or that context; of several values, the most confident.

        With `fallback`, a subject who has no such fact, of any status, gets their segment's default, or the tenant's.
        """
        wanted = entity and compared(entity)

        def held(snapshot: Snapshot, owner: str) -> list[Fact]:
            facts = (fact for fact in snapshot.facts(owner) if fact.predicate == predicate)
            return [fact for fact in facts if (fact.entity and compared(fact.entity)) == wanted]

        def most_confident(snapshot: Snapshot) -> Fact | None:
            person = snapshot.person(subject)
            facts = held(snapshot, person)
            if fallback and not select(facts, snapshot.manifest, status=None, as_of=filters.get("as_of")):
                chosen = defaults_for(snapshot, person, held(snapshot, COHORT_SUBJECT), filters)
            else:
                chosen = select(
                    [fact for fact in facts if fact.segment is None], snapshot.manifest, **filters
                )
            return max(chosen, key=lambda fact: (fact.confidence, fact.last_supported_at), default=None)

        return self._follower.answer(most_confident)

    def facts(self, subject: Id, predicate: str | None = None, **filters: Unpack[Filters]) -> list[Fact]:
        """The facts about the subject and their entities, by predicate and value."""

        def matching(snapshot: Snapshot) -> list[Fact]:
            facts = (
                fact
                for fact in snapshot.facts(snapshot.person(subject))
                if predicate in (None, fact.predicate)
            )
            return select(facts, snapshot.manifest, **filters)

        return self._follower.answer(matching)

    def history(
        self,
        subject: Id,
        predicate: str | None = None,
        at: str | date | None = None,
        *,
        entity: str | None = None,
    ) -> list[Interval]:
        """When each fact held, by predicate and then oldest first. With `at`, those that held then."""
        intervals = self._follower.answer(lambda snapshot: history_of(snapshot, snapshot.person(subject)))
        intervals = [each for each in intervals if predicate in (None, each.predicate)]
        if entity is not None:
            intervals = [each for each in intervals if compared(each.entity) == compared(entity)]
        if at is not None:
            then = parse_instant(at)
            intervals = [
                each
                for each in intervals
                if each.valid_from <= then and (each.valid_to is None or then < each.valid_to)
            ]
        return sorted(intervals, key=lambda each: (each.predicate, each.valid_from, each.object))

    def ids(self, subject: Id) -> list[str]:
        """The person's own id, and then their aliases in order. Any of them may stand for the person."""
        return self._follower.answer(
            lambda snapshot: [person := snapshot.person(subject), *snapshot.aliases(person)]
        )

    def subjects(self) -> list[str]:
        """Everyone in the tenant who has a fact of any status, in order."""
        return self._follower.answer(reverse.subjects)

    def subjects_with(self, predicate: str, value: object, **filters: Unpack[Filters]) -> list[str]:
        """The subjects who have this fact about themselves, in order."""
        return self._follower.answer(
            lambda snapshot: reverse.subjects_with(snapshot, predicate, value, filters)
        )

    def neighbors(self, subject: Id, hops: int = 2, **filters: Unpack[Filters]) -> list[Fact]:
        """The subject's own facts, then those of the entities and subjects that they name, and so on."""
        _check_count("hops", hops)
        return self._follower.answer(
            lambda snapshot: graph.neighbors(snapshot, snapshot.person(subject), hops, filters)
        )

    def search(self, subject: Id, query: str, limit: int = 5, **filters: Unpack[Filters]) -> list[ScoredFact]:
        """The subject's facts that best match the query by words, meaning and names, best first."""
        _check_count("limit", limit)
        return self._follower.answer(
            lambda snapshot: search.search(snapshot, snapshot.person(subject), query, limit, filters)
        )

    def recall(
        self,
        subject: Id,
        query: str,
        limit: int = 10,
        *,
        since: str | date | None = None,
        until: str | date | None = None,
    ) -> list[Hit]:
        """Messages from both sides of the subject's conversations, best first. The range is inclusive."""
        _check_count("limit", limit)
        period = recall.period(since, until)
        return self._follower.answer(
            lambda snapshot: recall.recall(snapshot, snapshot.person(subject), query, limit, period)
        )

    def messages(self, subject: Id) -> list[Hit]:
        """All of the subject's published messages, conversation by conversation."""
        return self._follower.answer(lambda snapshot: recall.all_messages(snapshot, snapshot.person(subject)))

    def context(
        self, subject: Id, query: str | None = None, *, max_chars: int = 2000, **filters: Unpack[Filters]
    ) -> str:
        """A block for a system prompt: core facts, what bears on the query, and the later changes to each."""
        return self._follower.answer(
            lambda snapshot: context.block(
                snapshot, snapshot.person(subject), query or "", max_chars, filters
            )
        )

    def to_arrow(self) -> pa.Table:
        """The tenant's rows of the fact table, of every status."""
        return self._follower.answer(Snapshot.fact_table)

    def to_polars(self) -> "pl.DataFrame":
        """The same rows as `to_arrow`."""
        import polars as pl

        return pl.DataFrame(self.to_arrow())

    def to_networkx(self, **filters: Unpack[Filters]) -> "nx.MultiDiGraph":
        """Subjects, their entities and values as nodes, and facts as edges."""
        return self._follower.answer(lambda snapshot: graph.whole_graph(snapshot, filters)).to_networkx()


def _check_count(name: str, count: int) -> None:
    if count < 0:
        raise ConfigError(f"`{name}` cannot be negative.")
