"""Writes a version's facts anew, under another key or with other words."""

from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

from factfold.store.manifest import Manifest
from factfold.store.sealing import Sealer
from factfold.store.unsealing import unsealed
from factfold.store.warehouse import Warehouse

# The published tables whose rows are of facts.
FACT_TABLES = ("facts", "history", "changes", "covered_facts")


def republished(
    warehouse: Warehouse,
    manifest: Manifest,
    rows: pa.Table,
    sealer: Sealer | None,
    edit: Callable[[pa.Table], pa.Table] = lambda opened: opened,
) -> pa.Table | None:
    """Rows of facts, history or changes as a run would write them now, once edited. None if they would not differ."""
    opened = unsealed(manifest, rows, sealer)
    edited = edit(opened)
    if (
        edited.equals(opened)
        and not pc.any(pc.is_in(rows["predicate"], _names(manifest.sensitive_predicates))).as_py()
    ):
        return None
    predicates = rows["predicate"].unique().to_pylist()
    order = [
        "tenant",
        "subject",
        "predicate",
        *["valid_from"] * ("valid_to" in rows.column_names),
        "object",
        "entity",
    ]
    with warehouse.connect() as graph:
        graph.give(opened_rows=edited)
        new = graph.arrow(
            "republished_rows",
            sensitive=manifest.sensitive_predicates,
            case_sensitive=[name for name in predicates if manifest.predicate(name).case_sensitive],
        )
    new = new.cast(rows.schema).sort_by([(key, "ascending", "at_start") for key in order])
    return None if new.equals(rows) else new


def _names(predicates: list[str]) -> pa.Array:
    return pa.array(predicates, pa.string())
