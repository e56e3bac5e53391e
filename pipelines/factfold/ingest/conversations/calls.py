"""Reads tool calls, as each API writes them."""

from typing import Any

from factfold.ingest.conversations.results import RESULT_PARTS, own_outcome
from factfold.ingest.conversations.transcript import Item
from factfold.ingest.conversations.values import as_list, as_object, as_text, first_of

CALL_PARTS = {
    *("function", "function_call", "custom_tool_call", "mcp_call", "mcp_approval_request"),
    *("tool_use", "server_tool_use", "mcp_tool_use"),
    *("tool_call", "tool-call", "toolCall", "dynamic-tool"),
}
CALL_KEYS = {"tool_calls", "toolCalls", "toolInvocations", "function_call", "additional_kwargs"}


def read_call(call: dict[str, Any]) -> list[Item]:
    inner = as_object(call.get("function") or call.get("custom")) or call
    name = first_of(inner, "name", "toolName")
    # A tool's definition has `parameters` or a schema, and none of these.
    arguments = first_of(inner, "arguments", "args", "input")
    outcome = own_outcome(call)
    if not isinstance(name, str) or (arguments is None and inner.get("arguments") != "" and not outcome):
        return []
    if approved := as_text(call.get("approval_request_id")):
        # The request for approval was the call.
        return [Item("result", name, call_id=approved, outcome=outcome)] if outcome else []
    call_id = as_text(first_of(call, "call_id", "callId", "tool_call_id", "toolCallId", "toolUseId", "id"))
    return [Item("call", name, arguments, call_id, outcome=outcome)]


def read_calls(calls: Any) -> list[Item]:
    return [item for call in as_list(calls) for item in read_call(as_object(call))]


def call_in(part: dict[str, Any], kind: str | None) -> dict[str, Any] | None:
    """Gives the call that a part of a message is or holds, if any."""
    if kind in CALL_PARTS:
        return part
    if "toolCallId" in part and kind not in RESULT_PARTS:
        # The Vercel AI SDK lists calls with no type, and its UI messages put the tool's name in the type.
        return {"toolName": kind and kind.removeprefix("tool-")} | part
    call = as_object(first_of(part, "function_call", "functionCall", "toolUse", "toolInvocation"))
    # Gemini leaves out `args` where there are none.
    return {"input": {}} | call if call else None


def listed_calls(message: dict[str, Any]) -> list[Item]:
    """Gives the calls that stand beside a message's content."""
    if calls := first_of(message, "tool_calls", "toolCalls", "toolInvocations"):
        return read_calls(calls)
    if call := message.get("function_call"):
        return read_call(as_object(call))
    extra = message.get("additional_kwargs")
    return listed_calls(as_object(extra)) if extra else []


def with_calls(items: list[Item], calls: list[Item]) -> list[Item]:
    """Adds calls that are listed beside the content. The content's copy of one may be incomplete."""
    if not calls:
        return items
    listed = {(call.text, call.call_id) for call in calls}
    return [item for item in items if item.kind != "call" or (item.text, item.call_id) not in listed] + calls
