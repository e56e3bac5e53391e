"""Writes a version's Parquet files."""

import uuid
from collections.abc import Mapping

import pyarrow as pa
import pyarrow.parquet as pq

from factfold.storage.manifest import TableFile
from factfold.storage.store import Store

_ROW_GROUP = 32_768
# Nearly every value of these differs, so a dictionary would only cost time.
_UNIQUE = {"fact_id", "id", "text", "embedding", "last_episode_id"}
_COUNTED = {
    ("facts", "status"): {"active": "active", "contested": "contested", "stale": "stale"},
    ("changes", "change"): {"ADD": "added", "UPDATE": "updated", "DELETE": "deleted"},
}


def write_table(store: Store, name: str, rows: pa.Table, version: int) -> TableFile:
    draft = store.staging / f"{uuid.uuid4().hex}.parquet"
    pq.write_table(
        rows,
        draft,
        row_group_size=_ROW_GROUP,
        compression="zstd",
        use_dictionary=[column for column in rows.column_names if column not in _UNIQUE],
    )
    return store.table.add_file(name, draft, version)


def table_counts(tables: Mapping[str, pa.Table]) -> dict[str, int]:
    """The manifest's counts that these tables decide."""
    counts = {"facts": tables["facts"].num_rows} if "facts" in tables else {}
    for (name, column), labels in _COUNTED.items():
        if name in tables:
            found = {
                entry["values"]: entry["counts"] for entry in tables[name][column].value_counts().to_pylist()
            }
            counts |= {label: found.get(value, 0) for value, label in labels.items()}
    return counts
