"""Applies an adapter to the records of one file."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import orjson
from xxhash import xxh3_64_intdigest

from factfold.ingest.conversations.transcript import BadRecordError, Line, Unused
from factfold.ingest.conversations.values import parse_json

Records = Iterable[tuple[int, str]]
Read = TypeVar("Read")

# orjson writes no deeper than 255 levels.
TOO_DEEP = (RecursionError, orjson.JSONEncodeError)
TOO_DEEP_PROBLEM = "the record is nested too deeply"


def read_each(records: Records, read: Callable[[Line, Any], Read]) -> Iterator[Read | Unused]:
    """What `read` makes of each record, or why the record is rejected."""
    for number, text in records:
        line = Line(number, xxh3_64_intdigest(text.rstrip("\r\n").encode()))
        try:
            yield read(line, _parse(text))
        except BadRecordError as error:
            yield Unused(line, str(error))
        except TOO_DEEP:
            yield Unused(line, TOO_DEEP_PROBLEM)


def _parse(text: str) -> Any:
    try:
        record = parse_json(text)
    except ValueError:
        raise BadRecordError("not valid JSON") from None
    if not isinstance(record, dict | list):
        raise BadRecordError("not a JSON object")
    return record
