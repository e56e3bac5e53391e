"""Adds a source's `derive` fields to its records, so that the mapping finds them as it finds any other."""

import json

from factfold.config.derive import LOCAL_TIME, Derivation, derivation
from factfold.config.source import Source
from factfold.engine.connections import literal
from factfold.ingest.amounts import ambiguity, settled
from factfold.ingest.lookup import typed_value
from factfold.ingest.roles import role_paths

# While expressions run, a record's columns are packed under this name, where no expression can reach them.
_PACKED = '"the record"'


def with_derived_fields(source: Source, records: str) -> str:
    """A select of the table of records. Of a conversation, the record and its tool calls get the fields."""
    if not source.derive:
        return f"from {records}"
    derived = derivation(source.derive)
    of_calls = source.derive.keys() - source.record_derived_names if source.has_messages else set()
    rows = _with_members(derived, of_calls, _inputs(source, derived, records))

    # Of two equal keys the first is read, and the rest of the record stays exactly as it was written.
    # An empty record leaves a comma before its end, which DuckDB accepts.
    target, start = "fields" if source.has_messages else "record", r"'^\s*\{'"
    is_object = f"regexp_matches(record, {start})"
    replaced = [
        f"if({is_object}, concat('{{', members, regexp_replace(record, {start}, '')), {target}) as {target}",
        f"coalesce(problem, case when {is_object} then failure end) as problem",
        *([] if source.has_messages else ["coalesce(original, record) as original"]),
    ]
    added = "members, failure, record" if source.has_messages else "members, failure"
    return f"select * exclude ({added}) replace ({', '.join(replaced)}) from ({rows})"


def _inputs(source: Source, derived: Derivation, records: str) -> str:
    """A select of the columns that expressions read, beside the packed record and any `ambiguity` in its amounts."""
    if source.has_messages:
        rows = f"select *, case when kind in ('event', 'call') then fields end as record from {records}"
        time = "time"
    else:
        rows, constant = f"from {records}", source.constants.time
        times = [_text(typed_value(path)) for path in role_paths(source)["time"]]
        time = f"coalesce({', '.join([*times, literal(constant) if constant else 'null'])})"
    columns = [f"underived as {_PACKED}", f"{'kind' if source.has_messages else 'null'} = 'call' as is_call"]
    ambiguities = ["null::text"]
    for number, path in enumerate(derived.inputs):
        if isinstance(path, str):
            typed = typed_value(path)
            if path in derived.amount_paths:
                ambiguities.append(ambiguity(source, f"{typed}::text", path))
                typed = f"{settled(source, f'{typed}::text')}::json"
            columns.append(f"{_text(typed)} as field_{number}")
    columns.append(f"coalesce({', '.join(ambiguities)}) as ambiguity")
    if LOCAL_TIME not in " ".join(derived.expressions.values()).lower():
        return f"select {', '.join(columns)} from ({rows}) as underived"
    local_time = f"timezone({literal(source.timezone)}, record_time(raw_time)) as {LOCAL_TIME}"
    return f"select *, {local_time} from (select {', '.join(columns)}, {time} as raw_time from ({rows}) as underived)"


def _with_members(derived: Derivation, of_calls: set[str], inputs: str) -> str:
    """A select of the records with their new `members` as JSON text, and any `failure`."""
    steps, members, failures = inputs, [], ["when ambiguity is not null then ambiguity"]
    for number, (name, expression) in enumerate(derived.expressions.items()):
        value = f"if(is_call, {expression}, ['null'])" if name in of_calls else expression
        steps = f"select *, {value} as derived_{number} from ({steps})"
        if number in derived.inputs:
            text = f"derived_{number}[1] ->> '$' as field_{derived.inputs.index(number)}"
            steps = f"select *, {text} from ({steps})"
        members.append(f"{literal(json.dumps(name) + ':')}, coalesce(derived_{number}[1], 'null'), ','")
        reason = f"`derive.{name}` cannot be computed: a field does not have the type or form that it needs"
        failures.append(f"when derived_{number} is null then {literal(reason)}")
    return (
        f"select unnest({_PACKED}), concat({', '.join(members)}) as members, "
        f"case {' '.join(failures)} end as failure from ({steps})"
    )


def _text(typed: str) -> str:
    cleaned = "clean_text(scalar_text(typed ->> '$', typed), $null_values)"
    return f"list_transform([{typed}], lambda typed: {cleaned})[1]"
