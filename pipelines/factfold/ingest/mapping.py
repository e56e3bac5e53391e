"""Turns a table of records into checked rows, with one query."""

import re
from collections.abc import Sequence

import duckdb
import numpy as np
import pyarrow as pa

from factfold.common.names import COHORT_SUBJECT, DEFAULT_TENANT
from factfold.config.source import Source
from factfold.engine.connections import identifier, literal
from factfold.engine.graph import Graph
from factfold.errors import ConfigError
from factfold.ingest.deriving import with_derived_fields
from factfold.ingest.limits import MAX_ID_CHARACTERS, MAX_VALUE_BYTES
from factfold.ingest.lookup import located_rows, typed_value
from factfold.ingest.plain_records import PlainRecords
from factfold.ingest.roles import ID_ROLES, role_paths
from factfold.store.fields import field_column, fields_from_json

_COLUMNS = {"id": "event_id"}
# Below this share of plain records, reading the others twice costs more than the short way saves.
_LEAST_PLAIN_SHARE = 0.7
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")


class Mapper:
    """Maps one source's records. `paths` are those that the column `found` reports on, in order."""

    def __init__(self, graph: Graph, source: Source, field_paths: Sequence[str]) -> None:
        self._graph, self._source = graph, source
        graph.bind(
            null_values=["", *source.null_values],
            placeholder_ids=["", *source.placeholder_ids],
            time_format=source.time_format,
            default_tenant=DEFAULT_TENANT,
            cohort_subject=COHORT_SUBJECT,
            max_id_length=MAX_ID_CHARACTERS,
            max_value_bytes=MAX_VALUE_BYTES,
        )
        define_record_time(graph, source)
        self.paths: list[str] = []
        self._plain: PlainRecords | None = None
        if source.has_messages:
            columns = [
                "* exclude (fields)",
                *fields_from_json(field_paths),
                _value_bytes(field_paths, "object"),
            ]
            self._mapped_rows = f"select {', '.join(columns)} from conversation_rows"
        else:
            roles = role_paths(source)
            self.paths = sorted(
                {*field_paths, *source.derive_paths, *(path for paths in roles.values() for path in paths)}
            )
            graph.give(record_rows=_record_rows(source, roles, self.paths, field_paths))
            self._mapped_rows = "from statement_rows" if source.has_statements else "from record_rows"
            if self.paths and not source.has_statements and all(len(held) < 2 for held in roles.values()):
                by_column = {_COLUMNS.get(role, role): held for role, held in roles.items()}
                self._plain = PlainRecords(source, by_column, self.paths, field_paths)

    def checked_rows(self, records: pa.Table) -> pa.Table:
        if self._source.derive:
            records = with_derived_fields(self._graph, self._source, records)
        if self._plain is None:
            return self._cleaned_rows(records)
        rows, is_plain = self._plain.rows(self._graph, records)
        if is_plain.all():
            return rows
        if is_plain.mean() < _LEAST_PLAIN_SHARE:
            self._plain = None
        cleaned = self._cleaned_rows(records.filter(~is_plain)).select(rows.column_names).cast(rows.schema)
        places = np.concatenate([np.flatnonzero(is_plain), np.flatnonzero(~is_plain)])
        return pa.concat_tables([rows.filter(is_plain), cleaned]).take(np.argsort(places, kind="stable"))

    def _cleaned_rows(self, records: pa.Table) -> pa.Table:
        self._graph.give(records=records, mapped_rows=self._mapped_rows)
        return self._graph.arrow("checked_rows")


def _value_bytes(field_paths: Sequence[str], *others: str) -> str:
    columns = [*others, *(identifier(field_column(path)) for path in field_paths)]
    return f"greatest({', '.join(['0', *(f'strlen({column})' for column in columns)])}) as value_bytes"


def define_record_time(graph: Graph, source: Source) -> None:
    zone = literal(source.timezone)
    time = f"any_time(raw, {zone})"
    if written := source.time_format:
        has_clock = re.search("%-?[HIcXT]", written)
        formats = ", ".join(literal(written + clock) for clock in ([""] if has_clock else _CLOCKS))
        parsed = f"try_strptime(raw, [{formats}])"
        if not re.search("%[zZ]", written):
            parsed = f"in_zone({parsed}, {zone})"
        # Other spellings still count, unless this format could be a rival reading of them.
        is_rival = re.match(r"%Y\W?%-?d|%-?m\.", written)
        # DuckDB reads `epoch` and `infinity` under every format.
        parsed = f"case when regexp_matches(raw, '[0-9]') then {parsed} end"
        time = parsed if is_rival else f"coalesce({parsed}, {time})"
    try:
        graph.define("record_time", "raw", time)
        if written or source.timezone != "UTC":
            graph.con.execute("select record_time('2000-01-01')").fetchall()
    except duckdb.Error as error:
        problem = str(error).splitlines()[0]
        raise ConfigError(f"Cannot use this `time_format` and `timezone`: {problem}") from None


def _record_rows(
    source: Source, roles: dict[str, tuple[str, ...]], paths: list[str], field_paths: Sequence[str]
) -> str:
    """The query that gives each role and rule its value. Only its column lists depend on the mapping."""
    shown = {path: f"shown_{index}" for index, path in enumerate(paths)}
    clean = {path: f"clean_{index}" for index, path in enumerate(paths)}
    typed = {path: typed_value(path) for path in paths}
    cleans = [
        f"cleaned({shown[path]}, {typed[path]}, is_ascii, $null_values) as {clean[path]}" for path in paths
    ]
    values = [
        f"coalesce({_joined([_role_value(role, clean[path]) for path in held])}, {_constant(source, role)}) "
        f'as "{_COLUMNS.get(role, role)}"'
        for role, held in roles.items()
    ]
    values += [
        f"record_field(record, has_escapes, {shown[path]}, {clean[path]}, {typed[path]}) "
        f"as {identifier(field_column(path))}"
        for path in field_paths
    ]
    nested = [
        f"when is_nested({shown[path]}, {typed[path]}) then 'the {role} is an object or a list'"
        for role in ("subject", "tenant", "time", "predicate", "object", "entity")
        for path in roles.get(role, ())
    ]
    found = [f"{shown[path]} := {clean[path]} is not null" for path in paths] or ["nothing := false"]
    mapped = f"""
        with located as (
            select
                *,
                contains(record, '\\') as has_escapes,
                not has_escapes and strlen(record) = length(record) as is_ascii
            from ({located_rows(paths)})
        ),
        cleaned as (select {", ".join(["*", *cleans])} from located)
        select
            read_id, line, 'event' as kind, {", ".join(values)},
            hash(coalesce(original, record)) as record_key,
            struct_pack({", ".join(found)}) as found,
            case
                when problem is not null then problem
                when texts is null then 'the record is not valid JSON'
                when not is_object(record) then 'the record is not a JSON object'
                {" ".join(nested)}
            end as problem
        from cleaned"""
    return f"select *, {_value_bytes(field_paths)} from ({mapped})"


def _role_value(role: str, clean: str) -> str:
    return f"present({clean}, $placeholder_ids)" if role in ID_ROLES else clean


def _joined(parts: list[str]) -> str:
    if len(parts) < 2:
        return parts[0] if parts else "null::text"
    joined = " || '/' || ".join(f"key_part({part})" for part in parts)
    return f"case when coalesce({', '.join(parts)}) is not null then {joined} end"


def _constant(source: Source, role: str) -> str:
    value = getattr(source.constants, role, None)
    return "null" if value is None else literal(value)
