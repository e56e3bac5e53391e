"""Finds the `<factfold-memory>` blocks that were put before a model, and reads their lines."""

import html
import re
from collections.abc import Collection, Iterator
from typing import Any

import orjson

from factfold.common.names import MEMORY_TAG
from factfold.ingest.conversations.transcript import Item
from factfold.ingest.conversations.values import decoded

# A block that a logger cut short runs to the end of the text.
_BLOCK = re.compile(rf"<{MEMORY_TAG}(?:\s[^<>]*)?>(.*?)(?:<\\?/{MEMORY_TAG}\s*>|\Z)", re.DOTALL)
# A name that holds a colon stands in quotes.
_LINE = re.compile(r'\s*- (?:"([^"]+)"|([^:]+)):\s(.+)')
_QUOTATION = re.compile(r'\s*- quotation: "(.*?)(?:" \(the user\\?\'s words, [^()]*\))?\s*$')
# How a tool fails is no choice of the agent's, so it cannot be an echo.
_FAILURE = re.compile(r"\s*- when [^:]* fails: .* in which it failed")
_LINK = re.compile(" (?:for|of|about) ")
_OPENING = {")": "(", "]": "["}


def without_memory(text: str) -> str:
    return _BLOCK.sub("", text) if MEMORY_TAG in text else text


def memory_in(value: Any) -> list[Item]:
    """The blocks anywhere in a text or a structure."""
    if isinstance(value, str):
        if MEMORY_TAG not in value:
            return []
        value = decoded(value)
    if isinstance(value, str):
        return [Item("memory", block) for block in _BLOCK.findall(value)]
    if isinstance(value, dict):
        value = list(value.values())
    return [item for element in value for item in memory_in(element)] if isinstance(value, list) else []


def memory_among(values: list[Any]) -> list[Item]:
    """For large structures that seldom have a block, such as all the settings of a request."""
    return memory_in(values) if values and MEMORY_TAG.encode() in orjson.dumps(values) else []


def given_values(block: str, declared: Collection[str] = ()) -> Iterator[tuple[str, str | None, str]]:
    """Each predicate, entity and value. Closing brackets may be a note or part of the value: both are given."""
    # A tool's result is often logged as its repr, with the line breaks spelt out.
    for line in block.splitlines() if "\n" in block else block.split("\\n"):
        if match := _QUOTATION.match(line):
            yield "quotation", None, html.unescape(match[1])
        elif (match := _LINE.match(line)) and not _FAILURE.match(line):
            name, value = (html.unescape(part).strip() for part in (match[1] or match[2], match[3]))
            yield *_topic(name, declared), value
            if bare := _without_note(value):
                yield *_topic(name, declared), bare


def _topic(name: str, declared: Collection[str]) -> tuple[str, str | None]:
    """`brand for tea` is the predicate `brand` with an entity, unless it is a predicate's own name."""
    readings = [(name[: link.start()], name[link.end() :]) for link in _LINK.finditer(name)]
    if name in declared or not readings:
        return name, None
    return next((reading for reading in readings if reading[0] in declared), readings[0])


def _without_note(value: str) -> str | None:
    if (opening := _OPENING.get(value[-1:])) is None:
        return None
    depth = 0
    for index in range(len(value) - 1, 0, -1):
        depth += (value[index] == value[-1]) - (value[index] == opening)
        if depth == 0:
            return value[:index].rstrip()
    return None
