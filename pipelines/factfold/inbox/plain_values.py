"""Turns what a program passes into values that JSON can hold, as the reader of a log file does."""

from collections.abc import Mapping
from typing import Any

from factfold.errors import ConfigError
from factfold.ingest.limits import MAX_NESTING

_INTEGERS = range(-(2**63), 2**64)


def plain(value: Any, depth: int = 1) -> Any:
    """An SDK's objects become dicts, half an emoji becomes U+FFFD, and a very long integer becomes text."""
    if depth > MAX_NESTING:
        raise ConfigError(f"The record is nested deeper than the limit of {MAX_NESTING} levels.")
    if isinstance(value, str):
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, int) and int(value) not in _INTEGERS:
        return str(value)
    if isinstance(value, Mapping):
        return {plain(str(name)): plain(inner, depth + 1) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [plain(inner, depth + 1) for inner in value]
    if hasattr(value, "model_dump"):
        return plain(value.model_dump(mode="json", exclude_none=True), depth)
    return value
