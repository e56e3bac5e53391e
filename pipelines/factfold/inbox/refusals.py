"""Refuses a record that the pipeline would reject, while its writer can still be told."""

from collections.abc import Iterator, Sequence
from typing import Any

import orjson

from factfold.common.names import COHORT_SUBJECT
from factfold.common.times import parse_instant
from factfold.common.values import trimmed
from factfold.config.settings import Config
from factfold.config.source import PLACEHOLDER_IDS, Source
from factfold.engine.graph import session
from factfold.errors import ConfigError
from factfold.ingest.amounts import ambiguity, amount_paths
from factfold.ingest.conversations.memory import given_values
from factfold.ingest.conversations.messages import read_messages
from factfold.ingest.conversations.values import decoded, value_at
from factfold.ingest.limits import (
    MAX_EVENT_BYTES,
    MAX_ID_CHARACTERS,
    MAX_VALUE_BYTES,
    SPREADSHEET_ERRORS,
    oversize_reason,
)
from factfold.store.inbox_lines import Record, is_sealed
from factfold.text.masking import MASKS

_YEARS = range(1971, 3000)
_IDS = ("subject", "tenant", "id", "episode")


def check_is_readable(config: Config, kind: str, record: Record) -> None:
    """The record is masked already."""
    if record["subject"] == COHORT_SUBJECT:
        raise ConfigError(f"The subject `{COHORT_SUBJECT}` is reserved for cohort defaults.")
    for role in _IDS:
        if record[role] in (*PLACEHOLDER_IDS, *SPREADSHEET_ERRORS):
            raise ConfigError(f"The {role} `{record[role]}` is what a program writes for a missing id.")
    for role in (*_IDS, "predicate") if kind == "statements" else _IDS:
        if len(record[role]) > MAX_ID_CHARACTERS:
            raise ConfigError(f"The {role} is over the limit of {MAX_ID_CHARACTERS:,} characters.")
    if parse_instant(record["time"]).year not in _YEARS:
        raise ConfigError(f"The time must lie in the years {_YEARS[0]} to {_YEARS[-1]}.")
    if is_sealed(record):
        raise ConfigError("A field cannot be named 'sealed' with such a value: the inbox uses that form.")
    if kind == "statements":
        _check_statement(record)
    # Sealing adds a third.
    if _size(record) > MAX_EVENT_BYTES // 2:
        raise ConfigError(f"Nothing was kept: {oversize_reason(MAX_EVENT_BYTES // 2)}.")
    source = config.sources[f"inbox.{kind}"]
    read = [*_values_at(config.field_paths(source), kind, record)]
    others = _memory_values(record) if kind == "messages" else _texts(record)
    if any(_size(value) > MAX_VALUE_BYTES for value in (*others, *(value for _, value in read))):
        raise ConfigError(f"A value is over the limit of {MAX_VALUE_BYTES >> 10} KiB.")
    amounts = amount_paths(config, source)
    for path, value in read:
        # Only an amount with a comma or a euro sign can have two readings, so few writes need the query.
        if path in amounts and not set(str(value)).isdisjoint(",\u20ac"):
            _check_amount(source, path, value)


def _check_statement(record: Record) -> None:
    if trimmed(record["object"]) in MASKS:
        raise ConfigError(f"The value is all {record['object']} once it is masked, so nothing was kept.")
    for role in ("predicate", "object"):
        if record[role] in SPREADSHEET_ERRORS:
            raise ConfigError(
                f"The {role} `{record[role]}` is what a spreadsheet writes for a missing value."
            )


def _check_amount(source: Source, path: str, value: Any) -> None:
    stored = orjson.dumps(value).decode()
    query = (
        f"select {ambiguity(source, 'stored', path)} from (select $stored as stored, false as has_semicolons)"
    )
    with session() as graph:
        if graph.scalar(query, stored=stored):
            raise ConfigError(f"The amount in `{path}` has two readings. Send it as a JSON number.")


def _values_at(paths: Sequence[str], kind: str, record: Record) -> Iterator[tuple[str, Any]]:
    """What the rules read from the record and from its tool calls."""
    calls = [item for item in read_messages(record) if item.kind == "call"] if kind == "messages" else []
    for holder in (record, *({"tool": {call.text: decoded(call.arguments)}} for call in calls)):
        yield from ((path, value_at(holder, path)) for path in paths)


def _memory_values(record: Record) -> Iterator[str]:
    blocks = (item.text for item in read_messages(record) if item.kind == "memory")
    return (value for block in blocks for _, _, value in given_values(block))


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)


def _size(value: object) -> int:
    return len(orjson.dumps(value))
