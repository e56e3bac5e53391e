"""Finds the messages, notes and named things of old versions that could not be published today."""

from dataclasses import dataclass
from typing import Self

import pyarrow as pa

from factfold.consolidate.counting import END_OF_TIME
from factfold.consolidate.messages import choose_messages
from factfold.store.decisions import Decisions
from factfold.store.warehouse import Warehouse

_KEYS = ["tenant", "subject", "text"]


@dataclass(frozen=True)
class Concealment:
    publishable_texts: pa.Table
    things: pa.Table
    notes: pa.Table

    @classmethod
    def of(cls, warehouse: Warehouse, decisions: Decisions) -> Self:
        """Of a store that has sensitive predicates."""
        texts, things, notes = [], [], []
        for number in warehouse.shards:
            with warehouse.open(number) as shard:
                shard.bind(as_of=END_OF_TIME)
                choose_messages(shard, decisions, "counted_events")
                texts.append(shard.arrow("select tenant, subject, text from publishable_messages"))
                things.append(shard.arrow("concealed_things"))
                notes.append(shard.arrow("select tenant, subject, value from revealing_notes"))
        return cls(*map(pa.concat_tables, (texts, things, notes)))

    def still_publishable(self, messages: pa.Table) -> pa.Table | None:
        """None if all are."""
        numbered = messages.select(_KEYS).append_column("row_no", pa.arange(0, messages.num_rows))
        kept = numbered.join(self.publishable_texts, _KEYS, join_type="left semi").sort_by("row_no")
        return None if kept.num_rows == messages.num_rows else messages.take(kept["row_no"])
