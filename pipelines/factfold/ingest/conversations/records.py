"""Applies an adapter to the records of one file."""

from collections.abc import Callable, Iterable, Iterator
from json import JSONDecodeError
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
_NO_OBJECT = "the record is not a JSON object"
# Short records are a sixth faster when each stage takes a run of them.
_RUN_CHARACTERS = 32_000


def read_each(records: Records, read: Callable[[Line, Any], Read]) -> Iterator[Read | Unused]:
    """What `read` makes of each record, or why the record is rejected."""
    results: list[Read | Unused] = []
    size = 0
    for number, text in records:
        line = (number, xxh3_64_intdigest(text.rstrip("\r\n").encode()))
        try:
            record = parse_json(text)
            results.append(
                read(line, record) if isinstance(record, (dict, list)) else Unused(line, _NO_OBJECT)
            )
        except JSONDecodeError:
            results.append(Unused(line, "the record is not valid JSON"))
        except BadRecordError as error:
            results.append(Unused(line, str(error)))
        except TOO_DEEP:
            results.append(Unused(line, TOO_DEEP_PROBLEM))
        if (size := size + len(text)) >= _RUN_CHARACTERS:
            yield from results
            results, size = [], 0
    yield from results
