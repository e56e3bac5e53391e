"""The one gate through which rows enter a shard: erased ones are kept out, and sensitive values are sealed."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from weakref import WeakKeyDictionary

import pyarrow as pa
from duckdb.func import PythonUDFType
from duckdb.sqltypes import TIMESTAMP_TZ, VARCHAR

from factfold.engine.connections import identifier, literal
from factfold.engine.graph import Graph
from factfold.store.decisions import Decisions
from factfold.store.encryption import Sealing
from factfold.store.erased import ErasedParts
from factfold.store.fields import field_column

# A connection takes a function only once, so each has a place for the erasures that its function applies.
_CUTTING: WeakKeyDictionary[Graph, list[ErasedParts]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Intake:
    decisions: Decisions
    sealing: Sealing

    def admit_rejects(self, graph: Graph, rejects: pa.Table) -> pa.Table:
        """A reason may quote a field of the record, which must not bring an erased subject back."""
        if not (self.decisions.erasures and rejects.num_rows):
            return rejects
        graph.give(incoming_rejected_lines=rejects)
        self.decisions.apply_to(graph, "incoming_rejected_lines")
        return graph.arrow("permitted_rejects").cast(rejects.schema)

    def admit_events(
        self, graph: Graph, paths: Sequence[str], *, is_new_to_key: bool, is_stored: bool = False
    ) -> None:
        """Let the graph make `keyed_events` from `incoming_events`, which are in the clear and have these fields.

        Rows that are stored already have met the keys that the store had before its present one.
        """
        columns = {literal(path): identifier(field_column(path)) for path in paths}
        rows = self._permitted(graph, paths) if self.decisions.erasures else "incoming_events"
        if is_new_to_key:
            earlier_keys = () if is_stored else self.decisions.earlier_keys
            rows = f"({self.sealing.blinded('events', rows, earlier_keys)})"
        # A field that a record lacks leaves the hash alone, so that a new rule changes no event's key.
        fields_key = _xor(
            [f"if({name} is null, 0, hash(concat({path}, '=', {name})))" for path, name in columns.items()]
            or ["0::ubigint"]
        )
        sealed = self.sealing.sealed("events", rows, paths)
        # Only an event with no id is known by its fields.
        fields_key = f"case when event_id is null and message_key is null then {fields_key} end"
        graph.give(sealed_events=f"select *, {fields_key} as fields_key from ({sealed})")

    def _permitted(self, graph: Graph, paths: Sequence[str]) -> str:
        """A relation of `incoming_events`, less the rows, sentences and field values that are erased."""
        _define_cutting(graph, self.decisions)
        erasures = self.decisions.erasures
        contexts = " ".join(
            f"when {literal(path)} then {identifier(field_column(path))}"
            for path in paths
            if any(erasure.context_path == path for erasure in erasures)
        )
        context = f"case erased.context_path {contexts} end" if contexts else "null::varchar"
        kept = [
            f"kept_field($secret, tenant, subject, {identifier(field_column(path))}, list_filter(erased_paths, "
            f"lambda erased: erased.path = {literal(path)} and is_in_context($secret, tenant, subject, erased, "
            f"{context}))) as {identifier(field_column(path))}"
            for path in paths
            if any(path in erasure.paths for erasure in erasures)
        ]
        return f"(select * replace ({', '.join(kept)}) from permitted_events)" if kept else "permitted_events"


def _xor(hashes: Sequence[str]) -> str:
    """Nested in halves, since a chain of hundreds is deeper than a parser goes."""
    half = len(hashes) // 2
    return f"xor({_xor(hashes[:half])}, {_xor(hashes[half:])})" if half else hashes[0]


def _define_cutting(graph: Graph, decisions: Decisions) -> None:
    """Let the macro `cut_text` take out the sentences of these erasures. It is called only on their subjects' text."""
    cutting = [
        each for each in decisions.erasures if each.phrase_keys or each.sentence_keys or each.text_keys
    ]
    if not cutting and graph not in _CUTTING:
        return
    if graph not in _CUTTING:
        latest = _CUTTING[graph] = []

        def cut(tenant: Any, subject: Any, episode: Any, at: Any, text: Any) -> pa.Array:
            columns = tenant, subject, episode, at, text
            rows = zip(*(column.to_pylist() for column in columns), strict=True)
            return pa.array([_cut(latest[0], *row) for row in rows], pa.string())

        types: list[Any] = [VARCHAR, VARCHAR, VARCHAR, TIMESTAMP_TZ, VARCHAR]
        graph.con.create_function("without_erased_sentences", cut, types, VARCHAR, type=PythonUDFType.ARROW)
        graph.define(
            "cut_text",
            "tenant, subject, episode, occurred_at, text",
            "nullif(without_erased_sentences(tenant, subject, coalesce(episode, ''), occurred_at, text), '')",
        )
    _CUTTING[graph][:] = [ErasedParts(decisions, cutting)]


def _cut(parts: ErasedParts, tenant: str, subject: str, episode: str, at: datetime, text: str) -> str:
    erased = parts.of(tenant, subject)
    return (erased.text(text, episode, at) or "") if erased else text
