"""Turns a table of records into checked rows, with one query."""

import re
from collections.abc import Sequence

import duckdb
import pyarrow as pa

from factfold.common.names import COHORT_SUBJECT, DEFAULT_TENANT
from factfold.config.source import DELETED_MARKS, Source
from factfold.engine.connections import identifier, literal
from factfold.engine.graph import Graph
from factfold.errors import ConfigError
from factfold.ingest.amounts import ambiguity, settled
from factfold.ingest.batches import ParseOrder
from factfold.ingest.deriving import with_derived_fields
from factfold.ingest.limits import MAX_ID_CHARACTERS, MAX_VALUE_BYTES
from factfold.ingest.lookup import located_rows, pointer, typed_value
from factfold.ingest.revisions import has_revisions, revision
from factfold.ingest.roles import CHANGE_TYPE, ID_ROLES, given_paths, looked_for_paths, role_paths
from factfold.store.fields import field_column, fields_from_json
from factfold.text.masking import MASKS, mask

_COLUMNS = {"id": "event_id"}
_SINGLE_ROLES = ("subject", "alias", "tenant", "time", "predicate", "object", "entity")
_LEAST_HELD_ROWS = 100_000
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")


class Mapper:
    """Maps one source's records. The column `found_N` says whether a record has the Nth of `paths`."""

    def __init__(self, graph: Graph, order: ParseOrder) -> None:
        self._graph, self._order = graph, order
        source = order.source
        self.paths = looked_for_paths(source, order.field_paths)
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
        graph.give(records=with_derived_fields(source, "read_records"))
        if source.has_messages:
            rows = f"({_message_rows(source, self.paths, order.field_paths)})"
        else:
            graph.give(record_rows=_record_rows(source, self.paths, order.field_paths))
            rows = "statement_rows" if source.has_statements else "record_rows"
        graph.give(mapped_rows=_with_checked_values(order, rows))

    def check(self, records: pa.Table) -> None:
        """Give the graph these records' checked rows as `loaded_rows`, in place of those before."""
        self._graph.give(read_records=records, loaded_rows="from held_rows")
        try:
            self._hold_rows(records)
        except (duckdb.ProgrammingError, duckdb.DataError) as error:
            if not self._order.source.derive:
                raise
            raise ConfigError(f"Cannot compute `derive`: {str(error).splitlines()[0]}") from None
        if self._order.source.format == "statements":
            self._mask_objects()

    def _hold_rows(self, records: pa.Table) -> None:
        """Run the mapping into `held_rows`. A table is slower to fill, and held rows are slower to plan."""
        if len(records) < _LEAST_HELD_ROWS:
            self._graph.give(held_rows="-- materialized\nfrom checked_rows")
            self._graph.build("held_rows")
        else:
            self._graph.hold("held_rows", "checked_rows")
            self._graph.give(read_records=records.schema.empty_table())

    def _mask_objects(self) -> None:
        texts = self._graph.arrow("select distinct object from kept_rows where object is not null")[0]
        changes = [
            {"object": text, "masked": masked, "is_whole": masked in MASKS}
            for text in texts.to_pylist()
            if (masked := mask(text, self._order.mask)) != text or text in MASKS
        ]
        if changes:
            self._graph.give(
                masked_objects=pa.Table.from_pylist(changes), loaded_rows="from masked_statements"
            )


def unmapped_columns(source: Source) -> set[str]:
    """The columns of `loaded_rows` that are null in every row of this source."""
    roles = {} if source.has_messages else role_paths(source)
    return (set() if has_revisions(source) else {"revision"}) | {
        _COLUMNS.get(role, role)
        for role in ("id", "episode", "alias")
        if roles.get(role) == () and getattr(source.constants, role, None) is None
    }


def only_tenant(source: Source) -> str | None:
    """The tenant of every row, if this source's records cannot name one."""
    if source.has_messages or role_paths(source)["tenant"]:
        return None
    return DEFAULT_TENANT if source.constants.tenant is None else source.constants.tenant


def define_record_time(graph: Graph, source: Source) -> None:
    """Define the macro `record_time`, which reads a time as this source writes it."""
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


def _with_checked_values(order: ParseOrder, rows: str) -> str:
    """A select of the rows with `value_bytes`, the size of their largest value, and any `value_problem`."""
    source = order.source
    fields = {path: identifier(field_column(path)) for path in order.field_paths}
    values = [*fields.values(), *(["object", "entity"] if source.format != "events" else [])]
    amounts = {path: fields[path] for path in order.amount_paths}
    replaced = ", ".join(f"{settled(source, column)} as {column}" for column in amounts.values())
    problems = [ambiguity(source, column, path) for path, column in amounts.items()]
    return f"""
        select
            * exclude (has_semicolons) {f"replace ({replaced})" if replaced else ""},
            -- `read_tallies` needs such a column, even where no path is mapped.
            true as found_any,
            greatest({", ".join(["0", *(f"strlen({value})" for value in values)])}) as value_bytes,
            coalesce({", ".join([*problems, "null::text"])}) as value_problem
        from {rows}"""


def _message_rows(source: Source, paths: list[str], field_paths: Sequence[str]) -> str:
    """A select of the conversations' rows. Adapters find paths in their own ways, so `found_N` is by their results."""
    # A night without tool errors lacks no field.
    holders = {path: identifier(field_column(path)) for path in field_paths if not path.startswith("call.")}
    holders |= {path: role for role in ("subject", "episode") for path in given_paths(source).get(role, ())}
    found = [
        f"{f'{holders[path]} is not null' if path in holders else 'true'} as found_{index}"
        for index, path in enumerate(paths)
    ]
    columns = [
        "* exclude (fields) replace (clean_text(alias, $null_values) as alias)",
        *fields_from_json(field_paths),
    ]
    return f"select {', '.join(['*', *found])} from (select {', '.join(columns)} from conversation_rows)"


def _record_rows(source: Source, paths: list[str], field_paths: Sequence[str]) -> str:
    """The query that gives each role and rule its value. Only its column lists depend on the mapping."""
    roles = role_paths(source)
    shown, typed, bare, clean = (
        {path: f"{step}_{index}" for index, path in enumerate(paths)}
        for step in ("shown", "typed", "bare", "clean")
    )
    role_held = {path for held in roles.values() for path in held}
    types = []
    for path in paths:
        doubts = [f"is_field_in_doubt({shown[path]}, record, has_escapes)"] if path in field_paths else []
        doubts += [f"is_role_in_doubt({shown[path]})"] if path in role_held or not doubts else []
        types.append(f"case when {' or '.join(doubts)} then {typed_value(path)} end as {typed[path]}")
    trims = [f"cleaned({shown[path]}, {typed[path]}, is_ascii) as {bare[path]}" for path in paths]
    unless_null = "unless_among({}, $null_values)" if source.null_values else "{}"
    cleans = [f"{unless_null.format(bare[path])} as {clean[path]}" for path in paths]
    values = [
        f'{_role_value(source, role, [clean[path] for path in held])} as "{_COLUMNS.get(role, role)}"'
        for role, held in roles.items()
        if role != "deleted"
    ]
    values += [
        f"record_field({shown[path]}, {clean[path]}, {typed[path]}) as {identifier(field_column(path))}"
        for path in field_paths
    ]
    values += [f"{clean[path]} is not null as found_{index}" for index, path in enumerate(paths)]
    nested = [
        f"when is_nested({typed[path]}) then 'the {role} is an object or a list'"
        for role in _SINGLE_ROLES
        for path in roles.get(role, ())
    ]
    is_deleted = f"is_marked({clean[path]})" if (path := source.fields.deleted or "") else _has_deleted_mark()
    return f"""
        with located as (
            select
                *,
                contains(record, '\\') as has_escapes,
                not has_escapes and strlen(record) = length(record) as is_ascii
            from ({located_rows(paths)})
        ),
        typed as (select {", ".join(["*", *types])} from located),
        trims as (select {", ".join(["*", *trims])} from typed),
        cleaned as (select {", ".join(["*", *cleans])} from trims)
        select
            read_id, line, has_semicolons, {", ".join(values)},
            if({is_deleted}, 'deleted', '{"statement" if source.has_statements else "event"}') as kind,
            if(original is null, hash(record), hash(original)) as record_key,
            {revision(source)} as revision,
            case
                when problem is not null then problem
                when texts is null then 'the record is not valid JSON'
                when not is_object(record) then 'the record is not a JSON object'
                {" ".join(nested)}
            end as problem
        from cleaned"""


def _has_deleted_mark() -> str:
    """SQL that tests a record for a change feed's mark, also in capitals, as Snowflake writes it."""
    marks, change_types = (
        ", ".join(pointer(spelled) for name in names for spelled in (name, name.upper()))
        for names in (DELETED_MARKS, [CHANGE_TYPE])
    )
    return f"if(may_have_marks, has_deleted_mark(record, [{marks}], [{change_types}], $null_values), false)"


def _role_value(source: Source, role: str, cleans: list[str]) -> str:
    """SQL for a role's value: its paths joined, or its constant where they have no value."""
    parts = [f"unless_among({clean}, $placeholder_ids)" if role in ID_ROLES else clean for clean in cleans]
    value = parts[0] if parts else "null::text"
    if len(parts) > 1:
        joined = " || '/' || ".join(f"key_part({part})" for part in parts)
        value = f"case when coalesce({', '.join(parts)}) is not null then {joined} end"
    constant = getattr(source.constants, role, None)
    return value if constant is None else f"coalesce({value}, {literal(constant)})"
