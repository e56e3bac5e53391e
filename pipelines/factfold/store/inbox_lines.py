"""The form of a line in the inbox: masked, and sealed where the store has a key."""

from typing import Any

import orjson

from factfold.config.text import Mask
from factfold.errors import ConfigError
from factfold.store.sealing import KEY_VARIABLE, SEALED, Sealer
from factfold.text.masking import mask, masked_values

Record = dict[str, Any]

# These stay in the clear, as they do in the warehouse.
ENVELOPE = ("tenant", "subject", "time", "id", "episode")
SEALED_FIELD = "sealed"
_SEALED_MARK = f'"{SEALED_FIELD}":"{SEALED}'.encode()
# A tool call is joined to its result by these.
_CALL_IDS = ("tool_call_id", "tool_use_id", "call_id", "toolCallId", "toolUseId")
# A mask may be the whole of these. Any other value that is all secret is left out, lest the mask become a fact.
_TEXTS = ("content", "text", "output", "object", "entity")


def masked(record: Record, settings: Mask) -> Record:
    """The record with every value masked, but for its ids and the names that give it its meaning."""
    names = [*ENVELOPE, SEALED_FIELD]
    names += ["predicate", "key", "follows", "given"] if "predicate" in record else []
    names += ["name"] if "role" in record else []
    return {
        name: value if name in names else masked_value(name, value, settings)
        for name, value in record.items()
    }


def masked_value(name: str, value: Any, settings: Mask) -> Any:
    """A field's name counts as a label, as in `password: ...`."""
    if name in _CALL_IDS:
        return value
    if isinstance(value, dict):
        # A call's own `id` is one of them.
        is_call = "function" in value or ("name" in value and ("input" in value or "args" in value))
        kept = {"id": value["id"]} if is_call and isinstance(value.get("id"), str) else {}
        return {key: masked_value(key, inner, settings) for key, inner in value.items()} | kept
    if isinstance(value, list):
        return [masked_value(name, inner, settings) for inner in value]
    if name == "arguments" and (arguments := _object_in(value)):
        # OpenAI gives a call's arguments as JSON text, which must stay JSON.
        hidden = masked_value("", arguments, settings)
        return value if hidden == arguments else orjson.dumps(hidden).decode()
    if isinstance(value, str) and name in _TEXTS:
        return mask(value, settings)
    return masked_values({name: value}, settings).get(name)


def sealed(record: Record, sealer: Sealer | None) -> Record:
    """The record with all but its envelope in one encrypted field. Without a key, the record as it is."""
    if sealer is None or is_sealed(record):
        return record
    content = orjson.dumps({name: value for name, value in record.items() if name not in ENVELOPE})
    envelope = {name: record[name] for name in ENVELOPE if name in record}
    return envelope | {SEALED_FIELD: sealer.seal(content.decode(), *_owner(record))}


def opened(record: Record, sealer: Sealer | None) -> Record:
    """The record as it was before it was sealed."""
    if not is_sealed(record):
        return record
    if sealer is None:
        raise ConfigError(f"The inbox holds sealed records. Set {KEY_VARIABLE} to the store's key.")
    content: Record = orjson.loads(sealer.unseal(record[SEALED_FIELD], *_owner(record)))
    return {name: value for name, value in record.items() if name != SEALED_FIELD} | content


def opened_line(line: bytes, sealer: Sealer | None) -> bytes:
    """The line as plain JSON, with its line break. One that is not a sealed record comes back unchanged."""
    if _SEALED_MARK not in line or not is_sealed(record := _object_in(line)):
        return line
    return orjson.dumps(opened(record, sealer)) + line[len(line.rstrip()) :]


def is_sealed(record: Record) -> bool:
    return str(record.get(SEALED_FIELD)).startswith(SEALED)


def _owner(record: Record) -> tuple[str, str]:
    return str(record.get("tenant")), str(record.get("subject"))


def _object_in(text: Any) -> Record:
    try:
        value = orjson.loads(text)
    except orjson.JSONDecodeError:
        return {}
    return value if isinstance(value, dict) else {}
