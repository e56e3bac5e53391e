"""What a correction had overruled in a version, for when it has been taken back and the version is restored."""

import pyarrow as pa

from factfold.consolidate.counting import evidence_in, shard_holding
from factfold.store.decisions import Decisions
from factfold.store.manifest import Manifest
from factfold.store.warehouse import Warehouse

_CHANGES = pa.schema(dict.fromkeys(("subject_key", "predicate"), pa.string()))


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
        number = shard_holding(warehouse, **topic)
        with evidence_in(warehouse, decisions, number, "counted_events", restored.as_of, **topic) as shard:
            for name, table in tables.items():
                sealed = shard.sealing.sealed(table, f"(from new_{table} where predicate = $predicate)")
                schema = found[name][0].schema
                found[name].append(shard.arrow(sealed, predicate=predicate).select(schema.names).cast(schema))
    return {name: pa.concat_tables(parts) for name, parts in found.items()}
