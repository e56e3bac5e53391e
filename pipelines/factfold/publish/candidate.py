"""The tables that a run would publish: every shard's facts, decayed and corrected, with their changes."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial

import pyarrow as pa

from factfold.common.schema import CHANGES, FACTS, HISTORY, TIMESTAMP
from factfold.common.warnings import warn
from factfold.config.settings import Config
from factfold.consolidate.rules import rules_table
from factfold.consolidate.shared import pooled
from factfold.consolidate.state import consolidate_shard
from factfold.engine.graph import Graph
from factfold.engine.workers import Workers
from factfold.errors import DamagedFileError
from factfold.store.decisions import Decisions
from factfold.store.manifest import Manifest
from factfold.store.people import linked_ids, persons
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
    facts, intervals = [shard.facts for shard in shards], [shard.intervals for shard in shards]
    if any(shard.shared_votes.num_rows for shard in shards):
        with pooled(warehouse, decisions, (shard.shared_votes for shard in shards), as_of) as shared:
            facts.append(in_schema(shared.arrow("shared_facts"), facts[0].schema))
            intervals.append(in_schema(shared.arrow("new_fact_intervals"), intervals[0].schema))
    with warehouse.connect() as graph:
        graph.bind(as_of=as_of, version=next_version(previous))
        graph.give(
            rules=rules_table(config),
            stored_facts=pa.concat_tables(facts),
            stored_intervals=pa.concat_tables(intervals),
            decided_corrections=corrections_table(warehouse, decisions),
        )
        schemas = {"facts": FACTS, "history": HISTORY, "covered_facts": FACTS}
        tables = {name: in_schema(graph.arrow(name), schema) for name, schema in schemas.items()}
        older = published_facts(table, previous)
        tables["changes"] = changes_between(graph, older, tables["facts"])
    tables["identities"] = linked_ids(warehouse)
    return Candidate(as_of, previous, tables, sum(shard.subjects_voted for shard in shards))


def in_schema(rows: pa.Table, schema: pa.Schema) -> pa.Table:
    """The schema's columns, which are null where the rows lack them."""
    columns = [rows[name] if name in rows.column_names else pa.nulls(len(rows)) for name in schema.names]
    return pa.table(columns, schema.names).cast(schema)


def published_facts(table: VersionedTable, previous: Manifest | None) -> pa.Table:
    """What the next version's changes are counted from."""
    try:
        return table.read(previous, "facts") if previous else FACTS.empty_table()
    except (DamagedFileError, FileNotFoundError):
        if previous is None or table.fault(previous.tables["facts"].files[0]) is None:
            raise
        warn(
            "version_damaged",
            "The facts of version %d are damaged, so every fact counts as added. `factfold verify` names the file.",
            previous.version,
        )
        return FACTS.empty_table()


def changes_between(graph: Graph, older: pa.Table, newer: pa.Table) -> pa.Table:
    graph.give(older=older, newer=newer)
    return graph.arrow("changes").cast(CHANGES)


def corrections_table(warehouse: Warehouse, decisions: Decisions) -> pa.Table:
    """The corrections in the clear. One that was made under an alias is its person's."""
    sealer = warehouse.store.sealer()
    rows = [
        {**dict(correction.opened(sealer)), "correction_no": number}
        for number, correction in enumerate(decisions.corrections)
    ]
    for tenant in {row["tenant"] for row in rows}:
        own = [row for row in rows if row["tenant"] == tenant]
        person_of = persons(warehouse, tenant, (row["subject"] for row in own))
        for row in own:
            row["subject"] = person_of[row["subject"]]
    return pa.Table.from_pylist(rows, _CORRECTIONS)
