"""Sets the SQL graph up to count some events."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from factfold.consolidate.fold.step import FOLD
from factfold.consolidate.numbering import NUMBERING
from factfold.store.decisions import Decisions
from factfold.store.shard import Shard
from factfold.store.warehouse import Warehouse

END_OF_TIME = datetime(9999, 1, 1, tzinfo=UTC)
# Narrows events to the subjects who have asked, in a message, to have something forgotten.
REQUESTING = "semi join (from main.claims where op in ('forget', 'withhold')) using (tenant, subject)"


def choose_events(shard: Shard, decisions: Decisions, query: str) -> None:
    """From here on, every table of `sql/consolidate` is of these events."""
    shard.add_steps(*NUMBERING, FOLD)
    shard.bind(concealed=list(shard.sealing.predicates))
    shard.give(round_events=query)
    decisions.apply_to(shard, "subjects")


@contextmanager
def evidence_in(
    warehouse: Warehouse,
    decisions: Decisions,
    number: int,
    events: str = "counted_events",
    as_of: datetime = END_OF_TIME,
    **whose: str,
) -> Iterator[Shard]:
    """A shard's graph, on the events of a `tenant` and `subject`, if given."""
    with warehouse.open(number, read_only=True) as shard:
        shard.bind(as_of=as_of, settled_read_id=shard.setting("settled_read_id", 0), **whose)
        filters = ["read_id <= $settled_read_id", *(f"{name} = ${name}" for name in whose)]
        # Many queries read one subject's events, and finding them reads the whole shard.
        kept = "-- materialized\n" if "subject" in whose else ""
        shard.give(chosen_events=f"{kept}from {events} where {' and '.join(filters)}")
        choose_events(shard, decisions, "from chosen_events")
        yield shard


def shard_holding(warehouse: Warehouse, tenant: str, subject: str) -> int:
    with warehouse.connect() as graph:
        shards = len(warehouse.shards) or 1
        return int(
            graph.scalar(
                "select shard_of($tenant, $subject, $shards)", tenant=tenant, subject=subject, shards=shards
            )
        )
