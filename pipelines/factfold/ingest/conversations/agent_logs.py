"""Puts the records of Codex, Claude Code, OpenClaw and Letta in the shape of ordinary messages."""

import re
from typing import Any

from factfold.ingest.conversations.headers import is_header
from factfold.ingest.conversations.values import as_object, first_of, objects_in

_LETTA_ROLES = {
    **{"user_message": "user", "assistant_message": "assistant"},
    **dict.fromkeys(("tool_call_message", "approval_request_message"), "assistant"),
    **dict.fromkeys(("tool_return_message", "approval_response_message"), "tool"),
    **dict.fromkeys(("system_message", "summary_message", "event_message"), "system"),
    **dict.fromkeys(("reasoning_message", "hidden_reasoning_message"), "system"),
}
_CODEX_EXIT = re.compile(
    r"(?:Chunk ID: .*\n)?(?:Wall time: .*\n)?(?:Exit code:|Process exited with code) (-?\d+)\b"
)


def is_claude_code(record: dict[str, Any]) -> bool:
    return record.keys() >= {"sessionId", "uuid", "type"} and "role" in as_object(record.get("message"))


def is_letta(record: dict[str, Any]) -> bool:
    return str(record.get("message_type")) in _LETTA_ROLES


def is_personal_log(records: list[dict[str, Any]]) -> bool:
    """Tells whether an agent that serves one person, and so names no user, wrote these records."""
    has_header = any(map(is_header, records))
    return any(
        is_claude_code(record)
        or is_letta(record)
        or any(map(is_letta, objects_in(record.get("messages"))))
        or record.get("type") == "response_item"
        or (has_header and "role" in as_object(record.get("message")))
        for record in records
    )


def codex_item(record: dict[str, Any]) -> dict[str, Any]:
    """A rollout has each message twice. The `event_msg` copy is for the screen, and is not read."""
    item = record | as_object(record.get("payload"))
    if item["type"] == "local_shell_call":
        return item | {"type": "function_call", "name": "local_shell", "arguments": item.get("action")}
    if item["type"] in ("function_call_output", "custom_tool_call_output"):
        return item | _codex_ending(item.get("output"))
    return item


def _codex_ending(output: Any) -> dict[str, Any]:
    """Codex marks a failure by a command's exit code, in JSON or in the output's first lines."""
    packed = as_object(output)
    code, text = as_object(packed.get("metadata")).get("exit_code"), packed.get("output")
    if isinstance(output, str) and (opening := _CODEX_EXIT.match(output)):
        code, text = opening[1], output.partition("Output:\n")[2].strip()
    if code is not None:
        return {"is_error": str(code) != "0", "output": text or f"Exit code {code}"}
    return {"is_error": True} if packed.get("success") is False else {}


def queued_prompt(record: dict[str, Any]) -> dict[str, Any]:
    """Claude Code files what the user types during its work as an attachment."""
    attachment = as_object(record.get("attachment"))
    is_typed = (
        attachment.get("type") == "queued_command"
        and attachment.get("commandMode") in (None, "prompt")
        and as_object(attachment.get("origin")).get("kind") in (None, "human")
        and not attachment.get("isMeta")
    )
    return record | {"message": {"role": "user", "content": attachment.get("prompt")}} if is_typed else record


def letta_message(message: dict[str, Any]) -> dict[str, Any]:
    """Letta gives a message a type in place of a role, and may list several calls or results in one."""
    kind = message["message_type"]
    role, content = _LETTA_ROLES[kind], first_of(message, "content", "message")
    if kind in ("tool_call_message", "approval_request_message"):
        calls = objects_in(message.get("tool_calls")) or [as_object(message.get("tool_call"))]
        return message | {"role": role, "content": None, "tool_calls": calls}
    if role == "tool":
        answers = objects_in(first_of(message, "tool_returns", "approvals")) or [message]
        content = [
            {**answer, "type": "mcp_approval_response" if "approve" in answer else "tool_result"}
            for answer in answers
        ]
    return message | {"role": role, "content": content}
