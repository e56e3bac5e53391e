"""Helps a user whose mapping names a field that the logs lack."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import islice
from typing import Any

from factfold.common.names import PLACEHOLDER
from factfold.common.quoting import Quoting
from factfold.common.warnings import warn
from factfold.config.settings import Config
from factfold.config.source import Source
from factfold.errors import ConfigError, UnreadableFileError
from factfold.ingest.batches import FileRead, ParseOrder
from factfold.ingest.load import Parsed
from factfold.ingest.plan import KnownFile, SourcePlan
from factfold.ingest.readers.reader import Reader
from factfold.ingest.readers.records import Ending, texts_of
from factfold.ingest.roles import given_paths, role_paths

_SAMPLE_FILES = 5
_SAMPLE_RECORDS = 200
_MAX_DEPTH = 6
_NEAREST = 5


def check_fields(
    config: Config,
    orders: dict[str, ParseOrder],
    plans: list[SourcePlan],
    by_source: dict[str, list[KnownFile]],
    parsed: Parsed,
) -> None:
    """On a mapping's first use, name each field that no record has. Without a subject or time, stop."""
    read_well = {outcome.read_id for outcome in parsed.outcomes if outcome.records and not outcome.error}
    unseen: dict[str, str] = {}
    for plan in plans:
        name = plan.reading.source
        reads = [read for read in orders[name].reads if read.read_id in read_well] if name in orders else []
        source = config.sources[name]
        earlier = [file for file in by_source[name] if file.mapping == plan.reading.mapping and file.first_at]
        if not reads:
            continue
        used = {path for file in earlier for path in file.field_paths}
        wanted = {} if earlier else mapped_paths(source)
        wanted |= {
            path: "rule" for path in plan.reading.field_paths if path not in used and path not in wanted
        }
        # A feed may not have deleted anything yet.
        wanted = {path: role for path, role in wanted.items() if role != "deleted"}
        missing = {path: role for path, role in wanted.items() if (name, path) not in parsed.found_paths}
        names = field_names(source, reads) if missing else []
        for path, role in missing.items():
            message = missing_field_message(name, path, names)
            if role == "rule":
                unseen.setdefault(path, message)
            elif role == "subject" and (name, source.fields.alias) in parsed.found_paths:
                warn("field_missing", "%s Unless no one has logged in yet, correct its path.", message)
            elif role in ("subject", "time"):
                raise ConfigError(message)
            else:
                warn("field_missing", "%s Correct its path.", message)
    # A rule's field need only be in one of the sources.
    has_unread_source = any(
        name not in orders for name, source in config.sources.items() if not source.has_statements
    )
    for path, message in unseen.items():
        is_looked_up = any(source.lookup_of(path) for source in config.sources.values())
        if not (has_unread_source or is_looked_up or any(found == path for _, found in parsed.found_paths)):
            warn("field_missing", "%s Correct its path.", message)


def mapped_paths(source: Source) -> dict[str, str]:
    """Each path that the source names or cannot do without, with its role."""
    roles = given_paths(source)
    if not source.has_messages:
        read = role_paths(source)
        needed = [role for role in ("subject", "time", "predicate", "object") if role in read]
        needed = [role for role in needed if getattr(source.constants, role, None) is None]
        roles = {role: paths for role, paths in read.items() if role in roles or role in needed}
        # Most records of a change feed have no value for `deleted`.
        roles.pop("deleted", None)
        roles = {"derive": tuple(source.derive_paths), **roles}
    return {path: role for role, paths in roles.items() for path in paths}


def field_names(source: Source, reads: Sequence[FileRead]) -> list[str]:
    """The dotted paths in the first records of a few of these files."""
    reader = Reader(source)
    names: dict[str, None] = {}
    for read in reads[:: max(len(reads) // _SAMPLE_FILES, 1)]:
        with suppress(UnreadableFileError):
            for _, text in islice(texts_of(reader.read(read, Ending())), _SAMPLE_RECORDS):
                names |= dict.fromkeys(name for name, _ in leaves(json_object(text) or {}))
    return list(names)


def missing_field_message(source_name: str, path: str, names: Sequence[str]) -> str:
    if path == PLACEHOLDER:
        return (
            f"The source `{source_name}` still has {PLACEHOLDER} under `fields`: its logs name no user, or no "
            "time, in a usual place. Name the field, or give the value under `constants`."
        )
    message = f"No record of the source `{source_name}` has a value for `{path}`."
    if path in names:
        return f"{message} The field is there, but always empty or one of the `null_values`."
    # A CSV file without a header has values for field names.
    return Quoting.of(message, f" {nearest_fields(path, names)}" if names else "")


def nearest_fields(path: str, names: Sequence[str]) -> str:
    nearest = sorted(names, key=lambda name: -_likeness(path, name))[:_NEAREST]
    return f"The nearest fields are {', '.join(f'`{name}`' for name in nearest)}."


def json_object(text: str) -> dict[str, Any] | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def leaves(record: dict[str, Any], prefix: str = "", depth: int = 1) -> Iterator[tuple[str, Any]]:
    """Each dotted path with its value, also inside JSON that is held as text."""
    for key, value in record.items():
        inner = json_object(value) if isinstance(value, str) and value.startswith("{") else value
        if isinstance(inner, dict) and depth < _MAX_DEPTH:
            yield from leaves(inner, f"{prefix}{key}.", depth + 1)
        elif (pairs := _named_items(value)) and depth < _MAX_DEPTH:
            yield from leaves(pairs, f"{prefix}{key}", depth + 1)
        else:
            yield f"{prefix}{key}", value


def _named_items(value: Any) -> dict[str, Any]:
    """A list of keys and values, as GA4 writes an event's parameters, under the paths that pick them."""
    if isinstance(value, str) and value.startswith("[{"):
        value = (json_object(f'{{"list": {value}}}') or {}).get("list")
    items = value if isinstance(value, list) else []
    if not all(isinstance(item, dict) and item.keys() == {"key", "value"} for item in items):
        return {}
    return {f"[key={item['key']}].value": item["value"] for item in items}


def _likeness(path: str, name: str) -> float:
    """How alike two paths are. A field at another depth is as near as one spelled a little differently."""
    path, name = path.lower(), name.lower()
    ends = path.rpartition(".")[2], name.rpartition(".")[2]
    return SequenceMatcher(None, path, name).ratio() + SequenceMatcher(None, *ends).ratio()
