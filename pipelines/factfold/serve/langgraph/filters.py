"""The `filter` of a search. It works as LangGraph's own stores do, and compares times as times."""

import operator
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime
from typing import Any

from factfold.common.times import parse_instant
from factfold.errors import ConfigError
from factfold.reader.recall import period

_ORDERINGS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}
_TESTS = ("$eq", "$ne", *_ORDERINGS)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def passes(value: Any, wanted: Any) -> bool:
    """A dict of `wanted` holds either tests, such as `$gt`, or what the fields of a nested value must be."""
    if not isinstance(wanted, Mapping):
        return _holds(value, "$eq", wanted)
    if any(name.startswith("$") for name in wanted):
        return all(_holds(value, test, operand) for test, operand in wanted.items())
    return isinstance(value, Mapping) and all(
        passes(value.get(name), inner) for name, inner in wanted.items()
    )


def _holds(value: Any, test: str, operand: Any) -> bool:
    if test not in _TESTS:
        raise ConfigError(f"There is no filter {test!r}. Choose from {', '.join(_TESTS)}.")
    if (time := _time(value)) and _time(operand):
        # A bare date is its whole day: a time is after it only once that day is over.
        first, last = period(operand, operand)
        value, operand = (time > last) - (time < first), 0
    if test not in _ORDERINGS:
        return bool(value == (list(operand) if isinstance(operand, tuple) else operand)) == (test == "$eq")
    with suppress(TypeError, ValueError):
        value, operand = float(value), float(operand)
    try:
        return bool(_ORDERINGS[test](value, operand))
    except TypeError:
        return False


def _time(value: Any) -> datetime | None:
    if isinstance(value, date) or (isinstance(value, str) and _DATE.match(value)):
        with suppress(ConfigError):
            return parse_instant(value)
    return None
