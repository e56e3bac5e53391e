"""Gives the `call.*` fields that are stored with a tool call or its result."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import Any

from factfold.config.text import Mask
from factfold.ingest.conversations.transcript import Outcome
from factfold.text.masking import mask

# `call.declined` lets a rule leave out declined calls, with no need to store the others' results.
CALL_PATHS = {"call.tool", "call.arguments", "call.previous", "call.status", "call.error", "call.declined"}

_MAX_ERROR_CHARACTERS = 200
# Masking sees this much of the line, so that the cut cannot leave half a secret.
_MAX_LINE_CHARACTERS = 4000
_OPENING = re.compile(r"\s*(?:<tool_use_error>\s*)?(?:Error:\s*)?")
# A date, an amount or a path is one word.
_WORD = re.compile(r"\w+(?:[-.,:/]\w+)*")


def call_fields(name: str, arguments: Any, paths: Collection[str]) -> dict[str, Any]:
    """`call.previous` holds the call's own tool. `call_outcomes.sql` hands it on to the next call."""
    values: dict[str, Any] = {path: name for path in ("call.tool", "call.previous") if path in paths}
    if "call.arguments" in paths and isinstance(arguments, dict):
        # A strict schema makes the model pass null for what it leaves out.
        values["call.arguments"] = sorted(key for key, value in arguments.items() if value is not None)
    return {path: value for path, value in values.items() if value}


def outcome_fields(outcome: Outcome, paths: Collection[str], masking: Mask) -> dict[str, Any]:
    values = {
        "call.status": outcome.status,
        "call.declined": outcome.status == "declined",
        "call.error": outcome.error and "call.error" in paths and error_line(outcome.error, masking),
    }
    return {path: value for path, value in values.items() if value and path in paths}


@lru_cache(maxsize=256)
def error_line(error: str, masking: Mask) -> str:
    """Gives an error's first line without its particulars, so that errors of one kind read the same."""
    lines = _OPENING.sub("", error[:_MAX_LINE_CHARACTERS], count=1).splitlines() or [""]
    line = mask(lines[0].removesuffix("</tool_use_error>"), masking)
    line = _WORD.sub(lambda word: "#" if any(map(str.isdigit, word[0])) else word[0], line)
    return line[:_MAX_ERROR_CHARACTERS].strip()
