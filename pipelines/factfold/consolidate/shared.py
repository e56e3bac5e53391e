"""Counts the shared predicates: the votes of all shards are pooled, and counted as the events of one subject, `*`."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime

import pyarrow as pa
import pyarrow.compute as pc

from factfold.common.names import COHORT_SUBJECT
from factfold.consolidate.counting import END_OF_TIME, choose_events, evidence_in
from factfold.store.decisions import Decisions
from factfold.store.manifest import Manifest
from factfold.store.shard import Shard
from factfold.store.warehouse import Warehouse


@contextmanager
def pooled(
    warehouse: Warehouse, decisions: Decisions, votes: Iterable[pa.Table], as_of: datetime
) -> Iterator[Shard]:
    """A graph in which every table of the count is of the shared ballots that these `shared_votes` fill."""
    rows = pa.concat_tables(votes, promote_options="permissive")
    with warehouse.open(read_only=True) as shard:
        shard.bind(as_of=as_of)
        shard.give(pooled_votes=rows, rules="from pooled_rules")
        choose_events(shard, decisions, "from pooled_events")
        yield shard


def shared_evidence(
    warehouse: Warehouse, decisions: Decisions, as_of: datetime = END_OF_TIME, **whose: str
) -> AbstractContextManager[Shard]:
    """As `evidence_in`, for the subject `*` of a `tenant`, if given. The votes are read anew from every shard."""
    votes = []
    for number in warehouse.shards:
        with evidence_in(warehouse, decisions, number, as_of=as_of, **whose) as shard:
            votes.append(shard.arrow("new_shared_votes"))
    return pooled(warehouse, decisions, votes, as_of)


def short_shared_facts(
    warehouse: Warehouse, decisions: Decisions, versions: Sequence[Manifest]
) -> dict[int, list[str]]:
    """By version, the ids of the shared facts in its history that the evidence no longer bears out.

    A fact falls short if too few subjects had voted for it by the version's time. Under the newest version's rules,
    it also does if a new count finds that it had never held by then.
    """
    versions = [each for each in versions if any(info.min_subjects for info in each.predicates.values())]
    if not versions:
        return {}
    table, short = warehouse.store.table, {}
    newest = table.latest()
    with shared_evidence(warehouse, decisions) as shard:
        for version in versions:
            history = table.read(version, "history", ["fact_id", "subject", "predicate"])
            rows = history.filter(pc.field("subject") == COHORT_SUBJECT)
            needed = [version.predicate(name).min_subjects for name in rows["predicate"].to_pylist()]
            shard.give(shared_in_version=rows.append_column("min_subjects", pa.array(needed, pa.int64())))
            has_same_rules = newest is not None and version.config_hash == newest.config_hash
            found = shard.rows("short_facts", published_as_of=version.as_of, has_same_rules=has_same_rules)
            short[version.version] = [row["fact_id"] for row in found]
    return short
