"""Replays the stored evidence, to find what the table said at the start of each day."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from factfold.consolidate.counting import evidence_in
from factfold.consolidate.shared import pooled
from factfold.store.decisions import Decisions
from factfold.store.shard import Shard
from factfold.store.warehouse import Warehouse

_MORNINGS = "select ballot_no, as_of from mornings"


@dataclass(frozen=True)
class Evidence:
    """A store's events up to `as_of`. Whoever makes one holds the store's lock."""

    warehouse: Warehouse
    decisions: Decisions
    as_of: datetime
    tenant: str | None = None

    def shards(self, one_subject_in: int = 1) -> Iterator[Shard]:
        """Each shard in turn and then the shared ballots, with a checkpoint at the start of each judged day."""
        events = "counted_events"
        if one_subject_in > 1:
            events = f"(from counted_events where shard_of(tenant, subject, {one_subject_in}) = 0)"
        chosen = {} if self.tenant is None else {"tenant": self.tenant}
        shared_votes = []
        for number in self.warehouse.shards:
            with evidence_in(self.warehouse, self.decisions, number, events, self.as_of, **chosen) as shard:
                shard.give(checkpoints=_MORNINGS)
                yield shard
                shared_votes.append(shard.arrow("new_shared_votes"))
        if any(votes.num_rows for votes in shared_votes):
            with pooled(self.warehouse, self.decisions, shared_votes, self.as_of) as shard:
                shard.give(checkpoints=_MORNINGS)
                yield shard
