"""The one gate through which rows enter a shard: erased ones are kept out, and sensitive values are sealed."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from factfold.engine.connections import identifier, literal
from factfold.engine.graph import Graph
from factfold.store.decisions import Decisions
from factfold.store.encryption import Sealing
from factfold.store.fields import field_column, field_paths

_KEYS = ("event_key", "episode_key", "shard")


@dataclass(frozen=True)
class Intake:
    decisions: Decisions
    sealing: Sealing

    def admit_batch(self, graph: Graph, events: pa.Table, source: str, shards: int) -> pa.Table:
        """Newly parsed rows as they may be stored, each with its `shard`."""
        graph.give(parsed_events=events, incoming_events="select *, $source as source from parsed_events")
        graph.bind(source=source)
        self.decisions.apply_to(graph, "parsed_events")
        self.admit_events(graph, field_paths(events.column_names), is_new_to_key=True)
        keyed = f"(select *, {f'shard_of(tenant, subject, {shards})' if shards > 1 else 0} as shard from keyed_events)"
        if self.decisions.erasures or self.sealing.has_key:
            return graph.arrow(f"from {keyed}")
        # The rows stay as they are, so they need not pass through DuckDB again.
        keys = graph.arrow(f"select {', '.join(_KEYS)} from {keyed}")
        sources = pa.repeat(source, events.num_rows)
        return pa.table([*events.columns, *keys.columns, sources], [*events.column_names, *_KEYS, "source"])

    def admit_rejects(self, graph: Graph, rejects: pa.Table) -> pa.Table:
        """A reason may quote a field of the record, which must not bring an erased subject back."""
        if not (self.decisions.erasures and rejects.num_rows):
            return rejects
        graph.give(incoming_rejected_lines=rejects)
        self.decisions.apply_to(graph, "incoming_rejected_lines")
        return graph.arrow("permitted_rejects").cast(rejects.schema)

    def admit_events(self, graph: Graph, paths: Sequence[str], *, is_new_to_key: bool) -> None:
        """Let the graph make `keyed_events` from `incoming_events`, which are in the clear and have these fields."""
        columns = {literal(path): identifier(field_column(path)) for path in paths}
        rows = "incoming_events"
        if self.decisions.erasures:
            kept = [
                f"without_erased($secret, tenant, subject, {name}, "
                f"list_filter(erased_paths, lambda erased: erased.path = {path})) as {name}"
                for path, name in columns.items()
            ]
            rows = (
                f"(select * replace ({', '.join(kept)}) from permitted_events)"
                if kept
                else "permitted_events"
            )
        if is_new_to_key:
            rows = f"({self.sealing.blinded('events', rows)})"
        # A field that a record lacks leaves the hash alone, so that a new rule changes no event's key.
        fields_key = "0::ubigint"
        for path, name in columns.items():
            fields_key = f"xor({fields_key}, if({name} is null, 0, hash(concat({path}, '=', {name}))))"
        sealed = self.sealing.sealed("events", rows, paths)
        # Only an event with no id is known by its fields.
        fields_key = f"case when event_id is null and message_key is null then {fields_key} end"
        graph.give(sealed_events=f"select *, {fields_key} as fields_key from ({sealed})")
