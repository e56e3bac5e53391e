"""The tables that a run would publish: every shard's facts, decayed and corrected, with their changes."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial

import pyarrow as pa

from factfold.common.schema import CHANGES, FACTS, TABLES, TIMESTAMP
from factfold.common.warnings import warn
from factfold.config.settings import Config
from factfold.consolidate.rules import rules_table
from factfold.consolidate.state import consolidate_shard
from factfold.engine.graph import Graph
from factfold.engine.workers import Workers
from factfold.errors import DamagedFileError
from factfold.store.decisions import Decisions
from factfold.store.manifest import Manifest
from factfold.store.table import VersionedTable
from factfold.store.warehouse import Warehouse

_CORRECTIONS = pa.schema(
    {
        **dict.fromkeys(("tenant", "subject", "predicate", "entity", "object"), pa.string()),
        "is_pin": pa.bool_(),
        "decided_at": TIMESTAMP,
        "correction_no": pa.int32(),
    }
)


@dataclass(frozen=True)
class Candidate:
    as_of: datetime
    previous: Manifest | None
    # By the names in `schema.TABLES`, but for `messages`, which is never in memory as a whole.
    tables: dict[str, pa.Table]
    subjects_voted: int = 0

    @property
    def version(self) -> int:
        return next_version(self.previous)


def next_version(previous: Manifest | None) -> int:
    return previous.version + 1 if previous else 1


def build_candidate(
    config: Config, warehouse: Warehouse, decisions: Decisions, workers: Workers, as_of: datetime
) -> Candidate:
    table = warehouse.store.table
    previous = table.latest()
    shards = workers.map(partial(consolidate_shard, warehouse, decisions, as_of), warehouse.shards)
    with warehouse.connect() as graph:
        graph.bind(as_of=as_of, version=next_version(previous))
        graph.give(
            rules=rules_table(config),
            stored_facts=pa.concat_tables(shard.facts for shard in shards),
            stored_intervals=pa.concat_tables(shard.intervals for shard in shards),
            corrections=corrections_table(warehouse, decisions),
        )
        tables = {name: graph.arrow(name).cast(TABLES[name]) for name in ("facts", "history")}
        older = published_facts(table, previous)
        tables["changes"] = changes_between(graph, older, tables["facts"])
    return Candidate(as_of, previous, tables, sum(shard.subjects_voted for shard in shards))


def published_facts(table: VersionedTable, previous: Manifest | None) -> pa.Table:
    """What the next version's changes are counted from."""
    try:
        return table.read(previous, "facts") if previous else FACTS.empty_table()
    except (DamagedFileError, FileNotFoundError):
        if previous is None or table.fault(previous.tables["facts"].files[0]) is None:
            raise
        warn(
            "version_damaged",
            "The facts of version %d are damaged, so every fact counts as added.",
            previous.version,
        )
        return FACTS.empty_table()


def changes_between(graph: Graph, older: pa.Table, newer: pa.Table) -> pa.Table:
    graph.give(older=older, newer=newer)
    return graph.arrow("changes").cast(CHANGES)


def corrections_table(warehouse: Warehouse, decisions: Decisions) -> pa.Table:
    sealer = warehouse.store.sealer()
    corrections = [
        {**dict(correction.opened(sealer)), "correction_no": number}
        for number, correction in enumerate(decisions.corrections)
    ]
    return pa.Table.from_pylist(corrections, _CORRECTIONS)
