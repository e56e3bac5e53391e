"""A short way through the mapping for the records that need no cleaning, which nearly all are.

It takes each value as it stands, and finds from its first and last bytes the rows for which that is right.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from factfold.config.source import Source
from factfold.engine.graph import Graph
from factfold.ingest.limits import MAX_ID_CHARACTERS
from factfold.ingest.lookup import located_rows
from factfold.store.fields import field_column

_BYTES = np.arange(256)
_IS_VISIBLE = (ord(" ") < _BYTES) & (ord("~") >= _BYTES)
_STARTS_A_ROLE = _IS_VISIBLE & ~np.isin(_BYTES, list(b"[{"))
# A field that starts like a number must keep its JSON type.
_STARTS_A_FIELD = _STARTS_A_ROLE & (ord("9") < _BYTES)


class PlainRecords:
    """`roles` has each role's column, with its paths, of which there is one at most."""

    def __init__(
        self, source: Source, roles: dict[str, tuple[str, ...]], paths: list[str], field_paths: Sequence[str]
    ) -> None:
        self._constants = {name: getattr(source.constants, name, None) for name in roles}
        self._columns = {name: held[0] for name, held in roles.items() if held}
        self._columns |= {field_column(path): path for path in field_paths}
        self._paths, self._field_paths = paths, field_paths
        special = [*source.null_values, *source.placeholder_ids, "NaN", "true", "false", "Infinity"]
        self._special = pa.array(special, pa.string())
        self._starts_special = np.isin(_BYTES, [text.encode()[0] for text in special if text])
        self._longest_special = max(len(text.encode()) for text in special)
        self._query = f"""
            select
                columns('^shown_'), hash(coalesce(original, record)) as record_key,
                problem is null and texts is not null and record >= '{{' as is_object
            from ({located_rows(paths)})"""

    def rows(self, graph: Graph, records: pa.Table) -> tuple[pa.Table, NDArray[np.bool_]]:
        """The `checked_rows` of the records, and which of them are right."""
        graph.give(records=records)
        found = graph.arrow(self._query)
        values = dict(zip(self._paths, found.columns, strict=False))
        is_plain = np.array(found["is_object"].fill_null(False))
        for path, column in values.items():
            starts = _STARTS_A_FIELD if path in self._field_paths else _STARTS_A_ROLE
            is_plain &= np.concatenate([self._needs_no_cleaning(chunk, starts) for chunk in column.chunks])
        absent = pa.nulls(len(records), pa.string())
        columns = dict.fromkeys([*self._constants, "problem"], absent)
        columns |= {name: values[path] for name, path in self._columns.items()}
        for name, constant in self._constants.items():
            if constant is not None:
                columns[name] = columns[name].fill_null(constant)
        columns["kind"] = pa.repeat("event", len(records))
        graph.give(plain_rows=pa.table(columns), mapped_rows="select *, 0 as value_bytes from plain_rows")
        checked = graph.arrow("select tenant, occurred_at, problem from checked_rows")
        columns |= {name: checked[name] for name in checked.column_names}
        columns |= {"read_id": records["read_id"], "line": records["line"], "record_key": found["record_key"]}
        columns["found"] = pc.make_struct(
            *map(pc.is_valid, values.values()), field_names=found.column_names[:-2]
        )
        del columns["time"]
        return pa.table(columns), is_plain

    def _needs_no_cleaning(self, values: pa.StringArray, starts: NDArray[np.bool_]) -> NDArray[np.bool_]:
        is_absent = np.asarray(values.is_null())
        offsets = np.frombuffer(values.buffers()[1], np.int32, len(values) + 1, 4 * values.offset)
        if offsets[0] == offsets[-1]:
            return is_absent
        data = np.frombuffer(values.buffers()[2], np.uint8, offsets[-1])
        first, last = data.take(offsets[:-1], mode="clip"), data.take(offsets[1:] - 1, mode="clip")
        lengths = np.diff(offsets)
        is_plain = (lengths > 0) & (lengths <= MAX_ID_CHARACTERS) & starts.take(first)
        is_plain &= (last > ord(" ")) & (last <= ord("~"))
        zeros = np.flatnonzero(last == ord("0"))
        is_plain[zeros] &= data.take(offsets[zeros + 1] - 2, mode="clip") != ord(".")
        short = np.flatnonzero(lengths <= self._longest_special)
        suspects = short[self._starts_special.take(first.take(short))]
        is_plain[suspects] &= ~np.asarray(pc.is_in(values.take(suspects), self._special))
        return np.asarray(is_plain | is_absent)
