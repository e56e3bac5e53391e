"""JSON as logs hold it: inside text, under dotted keys, with ids too long for a float."""

import json
import re
from typing import Any

import orjson
from pydantic_core import from_json

from factfold.ingest.list_paths import list_step

# orjson would round a number of 20 digits. This finds one ten times faster than an expression.
_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"000000000")
_LONG_NUMBER = b"0" * 20
# The start of messages, or of a request, in JSON or as Python prints them.
_STRUCTURE_START = re.compile(r"""[\s"\[]*\{\s*\\*["'][\w.$-]+\\*["']\s*:""")
_MESSAGE_KEY = re.compile(
    r"""["'](?:role|messages|parts|contents?|type|system|model|instructions)\\*["']\s*:"""
)


def parse_json(text: str) -> Any:
    """Raises ValueError for text that is not JSON. NaN is null, and a very long integer is text."""
    if _LONG_NUMBER not in text.encode().translate(_DIGITS_TO_ZERO):
        try:
            return orjson.loads(text)
        except orjson.JSONDecodeError:
            pass
    # Python's own writer emits NaN and halves of surrogate pairs, which only its own reader takes.
    value = json.loads(
        text,
        parse_constant=lambda _: None,
        parse_int=lambda digits: digits if len(digits) > 18 else int(digits),
    )
    return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))


def decoded(value: Any) -> Any:
    """The object, list or text that a text encodes, however many times; anything else as it is."""
    while isinstance(value, str) and value.lstrip()[:1] in ("{", "[", '"'):
        try:
            value = parse_json(value)
        except (ValueError, RecursionError):
            break
    return value


def decoded_messages(value: Any) -> Any:
    """Decodes messages. Of JSON that a length limit has cut, it gives the messages that are whole."""
    value = decoded(value)
    if not (isinstance(value, str) and _STRUCTURE_START.match(value) and _MESSAGE_KEY.search(value)):
        return value
    try:
        whole = inner = from_json(value, allow_partial=True, allow_inf_nan=False)
    except ValueError:
        return None
    while isinstance(inner, dict) and inner:
        inner = next(reversed(inner.values()))
    if isinstance(inner, list):
        del inner[-1:]
    return None if isinstance(whole, str) else whole


def as_object(value: Any) -> dict[str, Any]:
    value = decoded(value)
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    value = decoded(value)
    return value if isinstance(value, list) else []


def objects_in(value: Any) -> list[dict[str, Any]]:
    return [element for element in as_list(value) if isinstance(element, dict)]


def as_text(value: Any) -> str | None:
    """An id or a time as trimmed text. 17, 17.0 and "17" are one."""
    if isinstance(value, str):
        return value.strip() or None
    if value is None:
        return None
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return canonical(value)


def canonical(value: Any) -> str:
    return orjson.dumps(value, option=orjson.OPT_SORT_KEYS).decode()


def first_of(record: dict[str, Any], *keys: str) -> Any:
    for key in keys:
        if (value := record.get(key)) is not None and value != "":
            return value
    return None


def value_at(value: Any, path: str) -> Any:
    """A dot in `path` is a step into an object, a list or JSON text, or else part of a key."""
    if not isinstance(value, dict):
        value = decoded(value)
        if isinstance(value, list):
            value = {str(index): element for index, element in enumerate(value)}
        elif not isinstance(value, dict):
            return None
    if (found := value.get(path)) is not None:
        return found
    if ("*" in path or "[" in path) and list_step(path):
        values = _list_values(value, path)
        if all(one is None for one in values):
            return None
        return values if len(values) > 1 else values[0]
    dot = path.find(".")
    while dot != -1:
        inner = value.get(path[:dot])
        if inner is not None and (found := value_at(inner, path[dot + 1 :])) is not None:
            return found
        dot = path.find(".", dot + 1)
    return None


def _list_values(start: Any, path: str | None) -> list[Any]:
    """As `ingest.lookup` finds them in SQL."""
    step = list_step(path) if path else None
    if step is None:
        value = value_at(start, path) if path else start
        return [one for one in (value if isinstance(value, list) else [value]) if one is not None]
    items = as_list(value_at(start, step.to_list))
    chosen = [item for item in items if not step.key or as_text(value_at(item, step.key)) == step.value]
    gap = [None] if step.rest and not step.key else []
    return [value for item in chosen for value in _list_values(item, step.rest) or gap]
