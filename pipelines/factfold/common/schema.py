"""The published tables. Every one is sorted by tenant and subject first."""

from collections.abc import Sequence

import pyarrow as pa

TIMESTAMP = pa.timestamp("us", tz="UTC")

_FACT_NAME = [
    (name, pa.string()) for name in ("fact_id", "tenant", "subject", "predicate", "object", "entity")
]

FACTS = pa.schema(
    [
        *_FACT_NAME,
        ("basis", pa.string()),
        ("status", pa.string()),
        ("confidence", pa.float64()),
        ("support", pa.float64()),
        ("decay_rate", pa.float64()),
        ("calibrated_confidence", pa.float64()),
        ("evidence_count", pa.int64()),
        ("total_count", pa.int64()),
        ("first_supported_at", TIMESTAMP),
        ("last_supported_at", TIMESTAMP),
        ("valid_from", TIMESTAMP),
        ("last_episode_id", pa.string()),
        ("as_of", TIMESTAMP),
        ("version", pa.int64()),
        ("expires_at", TIMESTAMP),
        ("is_change", pa.bool_()),
        # Of a cohort default: the value of the predicate that divides the subjects. Null for the whole tenant's.
        ("segment", pa.string()),
    ]
)

HISTORY = pa.schema([*_FACT_NAME, ("valid_from", TIMESTAMP), ("valid_to", TIMESTAMP)])

CHANGES = pa.schema(
    [
        ("change", pa.string()),
        *_FACT_NAME,
        ("basis", pa.string()),
        ("status", pa.string()),
        ("evidence_count", pa.int64()),
        ("total_count", pa.int64()),
        ("previous_status", pa.string()),
        ("previous_evidence_count", pa.int64()),
        ("previous_total_count", pa.int64()),
    ]
)

# Within a subject, each conversation's messages stand together and in order.
MESSAGES = pa.schema(
    [
        ("tenant", pa.string()),
        ("subject", pa.string()),
        ("id", pa.string()),
        ("episode", pa.string()),
        ("time", TIMESTAMP),
        ("role", pa.string()),
        ("text", pa.string()),
        ("embedding", pa.list_(pa.float32())),
        # Whether an extractor has read it as the user's own, sincere words.
        ("is_quotable", pa.bool_()),
        # The facts that it stated.
        ("fact_ids", pa.list_(pa.string())),
        # Its source's.
        ("timezone", pa.string()),
    ]
)

TABLES = {"facts": FACTS, "history": HISTORY, "changes": CHANGES, "messages": MESSAGES}
# A version has these only when they have rows.
OPTIONAL_TABLES = {
    # Each id that stands for another subject, sorted by tenant and alias.
    "identities": pa.schema([(name, pa.string()) for name in ("tenant", "alias", "subject")]),
    # The lasting facts that a temporary statement hides. Each holds again from its `valid_from`.
    "covered_facts": FACTS,
}


def with_later_columns(name: str, rows: pa.Table, wanted: Sequence[str] | None = None) -> pa.Table:
    """A version of an earlier format lacks the columns added since. They are null in it."""
    for column in (TABLES | OPTIONAL_TABLES)[name]:
        if column.name not in rows.column_names and (wanted is None or column.name in wanted):
            rows = rows.append_column(column, pa.nulls(rows.num_rows, column.type))
    return rows
