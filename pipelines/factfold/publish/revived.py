"""What a correction had overruled in a version, for when it has been taken back and the version is restored."""

import pyarrow as pa

from factfold.common.names import COHORT_SUBJECT
from factfold.common.schema import TABLES
from factfold.consolidate.counting import evidence_in, shard_holding
from factfold.consolidate.shared import shared_evidence
from factfold.publish.candidate import corrections_table, in_schema
from factfold.store.decisions import Decisions
from factfold.store.manifest import Manifest
from factfold.store.warehouse import Warehouse

_CHANGES = pa.schema(dict.fromkeys(("subject_key", "predicate"), pa.string()))


def corrected_tables(warehouse: Warehouse, decisions: Decisions, restored: Manifest) -> dict[str, pa.Table]:
    """A version's `facts` and `history`, under the corrections as they are now."""
    table = warehouse.store.table
    revived, corrections = (
        revived_tables(warehouse, decisions, restored),
        corrections_table(warehouse, decisions),
    )
    with warehouse.open(read_only=True) as shard:
        shard.bind(as_of=restored.as_of, version=restored.version)
        shard.give(
            old_facts=table.read(restored, "facts"),
            old_history=table.read(restored, "history"),
            decided_corrections=corrections,
            stored_intervals="from restored_intervals",
            stored_facts="from revived_facts",
            all_facts="from restored_facts",
            **revived,
        )
        return {name: in_schema(shard.arrow(name), TABLES[name]) for name in ("facts", "history")}


def revived_tables(warehouse: Warehouse, decisions: Decisions, restored: Manifest) -> dict[str, pa.Table]:
    """`revived_facts` and `revived_intervals`: those topics, counted again at the version's time."""
    corrections = [entry for entry in decisions.audit if entry.is_correction]
    before = {(each.subject_key, each.predicate) for each in corrections if each.at <= restored.published_at}
    changed = [
        dict(each)
        for each in corrections
        if each.at > restored.published_at and (each.subject_key, each.predicate) in before
    ]
    with warehouse.open(read_only=True) as shard:
        tables = {"revived_facts": "current_facts", "revived_intervals": "fact_intervals"}
        found = {name: [shard.arrow(f"from main.{table} limit 0")] for name, table in tables.items()}
        shard.give(
            old_history=warehouse.store.table.read(restored, "history", ["tenant", "subject", "predicate"]),
            changed_corrections=pa.Table.from_pylist(changed, _CHANGES),
        )
        topics = shard.rows("corrected_again", secret=decisions.secret)
    for topic in topics:
        predicate = topic.pop("predicate")
        queries = {name: f"new_{table}" for name, table in tables.items()}
        if topic["subject"] == COHORT_SUBJECT:
            queries["revived_facts"] = "shared_facts"
            evidence = shared_evidence(warehouse, decisions, restored.as_of, tenant=topic["tenant"])
        else:
            number = shard_holding(warehouse, **topic)
            evidence = evidence_in(warehouse, decisions, number, "counted_events", restored.as_of, **topic)
        with evidence as shard:
            for name, table in tables.items():
                sealed = shard.sealing.sealed(table, f"(from {queries[name]} where predicate = $predicate)")
                schema = found[name][0].schema
                found[name].append(shard.arrow(sealed, predicate=predicate).select(schema.names).cast(schema))
    return {name: pa.concat_tables(parts) for name, parts in found.items()}
