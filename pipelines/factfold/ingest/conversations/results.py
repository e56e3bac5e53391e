"""Reads how a tool call ended, from each API's form of a result, and joins results to their calls."""

import re
from typing import Any

from factfold.ingest.conversations.transcript import DECLINED, OK, Item, Outcome
from factfold.ingest.conversations.values import as_object, as_text, canonical, first_of, value_at

# Anthropic's results are errors only if they are marked so.
_MARKED_PARTS = {"tool_result", "mcp_tool_result"}
RESULT_PARTS = {
    *_MARKED_PARTS,
    *("function_call_output", "custom_tool_call_output", "local_shell_call_output", "mcp_approval_response"),
    *("web_search_tool_result", "web_fetch_tool_result", "code_execution_tool_result"),
    *("tool-result", "tool-error", "tool_call_response"),
}
# Gemini and Bedrock give a part no type.
_RESULT_KEYS = ("functionResponse", "function_response", "toolResult")
_ID_KEYS = (
    *("tool_call_id", "tool_use_id", "call_id", "callId"),
    *("toolCallId", "toolUseId", "approval_request_id"),
)
_CONTENT_KEYS = ("content", "output", "result", "response", "tool_return", "parts", "contents")
_TEXT_KEYS = ("text", "value", "message", "error", "error_code", "json", *_CONTENT_KEYS)
_STATUSES = {"error": True, "failed": True, "success": False}
# The Vercel AI SDK's types of output, and states of a call.
_VERCEL_ERRORS = {"error-text", "error-json", "output-error", "tool-error"}
_VERCEL_DENIALS = {"execution-denied", "output-denied"}

# What agents tell their model when the user has refused a call.
_REFUSAL = re.compile(
    r"(?:<tool_use_error>)?(?:error: )?(?:"
    + "|".join(
        [
            r"the user (?:doesn.t|does not) want to (?:proceed with this tool use|take this action)",
            r"\[request interrupted by user for tool use\]|permission for this tool use was denied",
            r"(?:(?:exec command|command|patch|tool call|tool use|permission) (?:was )?)?"
            r"(?:rejected|denied|declined|aborted) by (?:the )?user\b",
            r"(?:the )?user (?:has )?(?:rejected|denied|declined|refused) "
            r"(?:the |this )?(?:mcp )?(?:tool|operation|permission to use)\b",
            r"request to call tool denied",
            r"(?:the |this )?tool (?:call|execution|call execution) (?:was |is )?(?:denied|rejected|not approved)",
            r"\[operation cancelled\] reason: user",
        ]
    )
    + ")",
    re.IGNORECASE,
)


def outcome_of(content: Any, is_error: bool | None = None) -> Outcome:
    """Tells how a call ended from what it returned. `is_error` is None if the format has no such mark."""
    if is_error is None and isinstance(content, str) and '"isError"' in content:
        # OpenAI takes only text, so an MCP result is passed on as its JSON.
        content = as_object(content) or content
    if isinstance(content, dict):
        kind = str(content.get("type"))
        if kind in _VERCEL_DENIALS:
            return DECLINED
        if kind in _VERCEL_ERRORS or kind.endswith("tool_result_error") or content.get("isError") is True:
            is_error = True
    text = _text_in(content).lstrip()
    if _REFUSAL.match(text):
        return DECLINED
    if is_error or (is_error is None and text.startswith("Error")):
        # A tool may give its error as JSON, whose first line says nothing.
        text = _text_in(as_object(text)) or text
        return Outcome("error", text or (canonical(content) if content else ""))
    return OK


def _text_in(content: Any) -> str:
    """Gives the first text in a result's parts."""
    if isinstance(content, dict):
        return _text_in(first_of(content, *_TEXT_KEYS))
    if isinstance(content, list):
        return next(filter(None, map(_text_in, content)), "")
    return content if isinstance(content, str) else ""


def _error_mark(result: dict[str, Any]) -> bool | None:
    mark = first_of(result, "is_error", "isError")
    if mark is not None:
        # A table holds it as text.
        return str(mark).lower() in ("true", "1")
    return _STATUSES.get(str(result.get("status")))


def read_result(result: dict[str, Any], is_error: bool | None = None) -> Item:
    """Reads a tool's message, or a part that is a result. `is_error` holds unless it has a mark of its own."""
    mark = _error_mark(result)
    content = first_of(result, *_CONTENT_KEYS, "error")
    return Item(
        "result",
        as_text(first_of(result, "name", "toolName", "tool_name")) or "",
        call_id=as_text(first_of(result, *_ID_KEYS)),
        outcome=outcome_of(content, is_error if mark is None else mark),
    )


def results_in(part: dict[str, Any], kind: str | None) -> list[Item]:
    """Gives the result that a part of a message is or holds, if any."""
    if kind == "mcp_approval_response":
        return [] if part.get("approve") else [read_result(part)._replace(outcome=DECLINED)]
    if kind in RESULT_PARTS:
        if kind == "tool-error":
            return [read_result(part, True)]
        # The Vercel AI SDK's newer outputs have a type, which marks an error.
        is_marked = kind in _MARKED_PARTS or value_at(part, "output.type") in ("text", "json", "content")
        result = read_result(part, False if is_marked else None)
    elif kind is None and (part := as_object(first_of(part, *_RESULT_KEYS))):
        # Gemini puts a failure under the response's key `error`.
        error = as_object(part.get("response")).get("error")
        result = read_result({**part, "content": error}, True) if error else read_result(part)
    else:
        return []
    return [result if result.call_id else result._replace(call_id=as_text(part.get("id")))]


def own_outcome(call: dict[str, Any]) -> Outcome | None:
    """Gives the outcome that a call holds itself, as the Vercel AI SDK's parts and an `mcp_call` do."""
    state = str(call.get("state"))
    if state in _VERCEL_DENIALS or as_object(call.get("approval")).get("approved") is False:
        return DECLINED
    if state in _VERCEL_ERRORS:
        return outcome_of(call.get("errorText"), True)
    if state == "output-available":
        return outcome_of(call.get("output"), False)
    if state == "result":
        return outcome_of(call.get("result"))
    if call.get("type") == "mcp_call" and (call.get("error") or call.get("output") is not None):
        return outcome_of(call.get("error") or call["output"], bool(call.get("error")))
    return None


def with_results_joined(items: list[Item]) -> list[Item]:
    """Gives each call the outcome of its result. A result whose call is not among the items stays.

    Ids repeat, and some APIs have none, so a result belongs to the first open call of the latest turn
    that has its id, or else its tool's name.
    """
    joined: list[Item] = []
    # The places of open calls, under their id, under their tool's name, and all together.
    waiting: dict[tuple[str | None, str], list[int]] = {}
    turn_start = 0
    for item in items:
        if item.kind == "result":
            place = _open_call(item, joined, waiting)
            if place is not None:
                joined[place] = joined[place]._replace(outcome=item.outcome)
                turn_start = len(joined)
                continue
        elif item.kind == "call" and not item.outcome:
            for key in {(item.call_id, ""), (None, item.text), (None, "")}:
                places = waiting.setdefault(key, [])
                if places and places[-1] < turn_start:
                    places.clear()
                places.append(len(joined))
        elif item.kind in ("user", "assistant"):
            turn_start = len(joined)
        joined.append(item)
    return joined


def _open_call(
    result: Item, items: list[Item], waiting: dict[tuple[str | None, str], list[int]]
) -> int | None:
    by_id = waiting.get((result.call_id, "")) if result.call_id else None
    places = by_id or waiting.get((None, result.text), [])
    while places:
        call = items[places[0]]
        if not (call.outcome or by_id) and call.call_id and result.call_id:
            return None
        place = places.pop(0)
        if not call.outcome:
            return place
    return None
