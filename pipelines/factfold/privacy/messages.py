"""Finds the messages of old versions that could not be published today."""

import pyarrow as pa

from factfold.consolidate.rules import use_rules
from factfold.consolidate.shard import publishable_messages
from factfold.storage.decisions import Decisions
from factfold.storage.warehouse import Warehouse

_KEYS = ["tenant", "subject", "text"]


def publishable_texts(warehouse: Warehouse, decisions: Decisions) -> pa.Table:
    texts = []
    for shard in warehouse.shards:
        with warehouse.open(shard) as con:
            use_rules(con)
            texts.append(publishable_messages(con, decisions).select(_KEYS))
    return pa.concat_tables(texts)


def still_publishable(messages: pa.Table, texts: pa.Table) -> pa.Table | None:
    """None if all are."""
    numbered = messages.select(_KEYS).append_column("row_no", pa.arange(0, messages.num_rows))
    kept = numbered.join(texts, _KEYS, join_type="left semi").sort_by("row_no")
    return None if kept.num_rows == messages.num_rows else messages.take(kept["row_no"])
