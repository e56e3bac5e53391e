"""Logs and exports that hold ordinary messages in a wrapping of their own."""

from typing import Any

from factfold.ingest.conversations.agent_logs import codex_item, is_letta, letta_message, queued_prompt
from factfold.ingest.conversations.transcript import BadRecordError
from factfold.ingest.conversations.values import as_object, as_text, objects_in

# A record that has none of these keys is in no wrapping.
WRAPPING_KEYS = {"chat_messages", "schemaType", "payload", "attachment", "message_type"}


def unwrapped(record: dict[str, Any]) -> dict[str, Any]:
    """Gives the record with its messages where a chat has them."""
    if "chat_messages" in record and "messages" not in record:
        return record | {"messages": _claude_messages(record)}
    if is_bedrock(record):
        return _bedrock_invocation(record)
    if record.get("type") == "response_item":
        return codex_item(record)
    if record.get("type") == "attachment":
        return queued_prompt(record)
    if is_letta(record) and not record.get("role"):
        return letta_message(record)
    return record


def is_bedrock(record: dict[str, Any]) -> bool:
    return record.get("schemaType") == "ModelInvocationLog"


def branch_to(leaf: str | None, parents: dict[str, str | None]) -> list[str]:
    """The ids from the root to this message. The other branches were edited or regenerated away."""
    left, branch = dict(parents), []
    # Taking each id out ends a loop of parents.
    while leaf is not None and leaf in left:
        branch.append(leaf)
        leaf = left.pop(leaf)
    return branch[::-1]


def _claude_messages(conversation: dict[str, Any]) -> list[dict[str, Any]]:
    """Claude.ai's export. Newer ones list every branch, and the last message is on the one that is shown."""
    messages = objects_in(conversation["chat_messages"])
    by_id = {str(message.get("uuid")): message for message in messages}
    if len(by_id) == len(messages) > 0 and all(
        message.get("parent_message_uuid") for message in messages[1:]
    ):
        leaf = as_text(conversation.get("current_leaf_message_uuid"))
        parents = {key: as_text(message.get("parent_message_uuid")) for key, message in by_id.items()}
        messages = [by_id[key] for key in branch_to(leaf if leaf in by_id else [*by_id][-1], parents)]
    return [
        {"role": message.get("sender")} | message | {"content": message.get("content") or message.get("text")}
        for message in messages
    ]


def _bedrock_invocation(record: dict[str, Any]) -> dict[str, Any]:
    given, returned = as_object(record.get("input")), as_object(record.get("output"))
    if given.get("inputBodyS3Path") and not given.get("inputBodyJson"):
        raise BadRecordError(
            "Bedrock put this request's messages in another object, since they are over 100 KB"
        )
    if chunks := objects_in(returned.get("outputBodyJson")):
        return record | {"output": returned | {"outputBodyJson": _streamed_message(chunks)}}
    return record


def _streamed_message(chunks: list[dict[str, Any]]) -> dict[str, Any]:
    """A streamed answer is logged as Anthropic's events: each block's start, and then its pieces."""
    blocks: dict[str | None, dict[str, Any]] = {}
    for chunk in chunks:
        block = blocks.setdefault(as_text(chunk.get("index")), {})
        block |= as_object(chunk.get("content_block"))
        for piece_key, key in ("text", "text"), ("partial_json", "arguments"):
            if isinstance(piece := as_object(chunk.get("delta")).get(piece_key), str):
                block[key] = f"{block.get(key, '')}{piece}"
    return {"role": "assistant", "content": list(blocks.values())}
