"""Takes an erased value out of a record of the inbox, as the intake does with the row that the record gives."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import orjson

from factfold.common.values import trimmed
from factfold.store.erased import FREE_TEXT, NO_TEXT, Erased
from factfold.store.erasures import Erasure
from factfold.store.inbox_lines import ENVELOPE, Record

_ARGUMENTS = ("input", "arguments", "args")
# These give a message its shape, and hold no one's words.
_SHAPE = re.compile(r"role|type|name|id|\w+_id|\w+Id")
_LIST_STEP = re.compile(r"\.\*|\[[^]]*]|\.-?\d+(?=\.|$)")


def without_erased(
    kind: str, record: Record, time: datetime, erased: Erased, read_paths: Collection[str]
) -> Record | None:
    """The record as it may stay, or None. `read_paths` are the fields that rules read."""
    episode = trimmed(record.get("episode")) or None
    if kind == "statements":
        predicate, said = trimmed(record.get("predicate")), trimmed(record.get("object"))
        value = erased.value(predicate, trimmed(record.get("entity")) or None, said, time)
        if value != said:
            return None if value is None else record | {"object": value}
        return None if predicate in FREE_TEXT and erased.text(said, episode, time) != said else record
    walk = _Walk(erased, episode, time, {*map(_plain, read_paths)}, kind == "messages")
    kept: Record = walk.scope({name: value for name, value in record.items() if name not in ENVELOPE}, "")
    return record | kept


@dataclass(frozen=True)
class _Walk:
    erased: Erased
    episode: str | None
    time: datetime
    read_paths: set[str]
    is_message: bool

    def scope(self, value: Any, path: str) -> Any:
        """An event's fields or one call's arguments, among which a value finds its context."""
        return self._kept(value, path, [*_leaves(value, path)])

    def _kept(self, value: Any, path: str, leaves: list[tuple[str, Any]]) -> Any:
        if isinstance(value, list):
            items = ((item, self._kept(item, path, leaves)) for item in value)
            return [new for item, new in items if new is not None or item is None]
        if isinstance(value, dict):
            return {name: self._member(value, name, path, leaves) for name in value}
        stand_ins = [each.stand_in for each in self.erased.erasures if self._names(each, path, value, leaves)]
        if stand_ins:
            return None if None in stand_ins else min(filter(None, stand_ins))
        # A field that a rule reads is evidence of another fact.
        if isinstance(value, str) and value.strip() and path not in self.read_paths:
            return self.erased.text(value, self.episode, self.time) or NO_TEXT
        return value

    def _member(self, owner: dict[str, Any], name: str, path: str, leaves: list[tuple[str, Any]]) -> Any:
        value, is_in_call = owner[name], path.startswith("tool.")
        if self.is_message and not is_in_call and name in _ARGUMENTS and isinstance(owner.get("name"), str):
            return self._arguments(value, f"tool.{owner['name']}")
        if self.is_message and not is_in_call and _SHAPE.fullmatch(name):
            return value
        return self._kept(value, f"{path}.{name}".lstrip("."), leaves)

    def _arguments(self, given: Any, path: str) -> Any:
        """OpenAI gives them as JSON text, which must stay JSON."""
        try:
            arguments = orjson.loads(given) if isinstance(given, str) else None
        except orjson.JSONDecodeError:
            arguments = None
        if arguments is None:
            return self.scope(given, path)
        kept = self.scope(arguments, path)
        return given if kept == arguments else orjson.dumps(kept).decode()

    def _names(self, erasure: Erasure, path: str, value: Any, leaves: list[tuple[str, Any]]) -> bool:
        if (
            value is None
            or path not in map(_plain, erasure.paths)
            or self.time > (erasure.cutoff or self.time)
        ):
            return False
        keys, text = self.erased.keys, trimmed(value)
        if erasure.value_keys and {keys.of_value(text), keys.of_value(text, True)}.isdisjoint(
            erasure.value_keys
        ):
            return False
        context_path = erasure.context_path and _plain(erasure.context_path)
        contexts = {keys.of_name(trimmed(leaf)) for own, leaf in leaves if own == context_path}
        return context_path is None or contexts == {erasure.entity_key}


def _leaves(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _leaves(inner, f"{path}.{name}".lstrip("."))
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(inner, path)
    else:
        yield path, value


def _plain(path: str) -> str:
    """The path without its steps into lists."""
    return _LIST_STEP.sub("", path)
