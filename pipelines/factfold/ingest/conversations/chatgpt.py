"""`format: chatgpt`: the conversations of ChatGPT's data export."""

from collections.abc import Iterator
from typing import Any

from factfold.errors import UnreadableFileError
from factfold.ingest.conversations.added_text import read_text
from factfold.ingest.conversations.envelopes import branch_to
from factfold.ingest.conversations.mapping import Mapping, Usual
from factfold.ingest.conversations.memory import memory_in
from factfold.ingest.conversations.records import Records, read_each
from factfold.ingest.conversations.results import outcome_of
from factfold.ingest.conversations.transcript import BadRecordError, Item, Line, Transcript, Unused
from factfold.ingest.conversations.values import as_list, as_object, as_text

USUAL = Usual(episode=("conversation_id", "id"), time=("create_time", "update_time"))
_HIDDEN = ("is_visually_hidden_from_conversation", "is_user_system_message")


def read_chatgpt(mapping: Mapping, records: Records) -> Iterator[Transcript | Unused]:
    def read(line: Line, record: Any) -> Transcript | Unused:
        conversation = as_object(record)
        if "mapping" not in conversation:
            return Unused(line)
        time = mapping.time.read(conversation)
        items: list[Item] = []
        own_time = None
        for message in _shown_branch(conversation):
            # A message with no time has that of the one before it, and no id to upset their order.
            created = None if mapping.time.is_set else as_text(message.get("create_time") or None)
            own_time, own_id = created or own_time, as_text(message.get("id")) if created else None
            items += [item._replace(time=own_time, id=own_id) for item in _read_message(message)]
        return Transcript(line, items, conversation, time)

    is_export = is_other = False
    for result in read_each(records, read):
        if isinstance(result, Transcript) and not mapping.subject.is_set:
            raise UnreadableFileError("a ChatGPT export names no user. Add `constants: {subject: me}`.")
        is_export = is_export or isinstance(result, Transcript)
        is_other = is_other or (isinstance(result, Unused) and not result.problem)
        yield result
    if is_other and not is_export:
        raise UnreadableFileError(
            "no record has a ChatGPT conversation's `mapping`. Use the export's `conversations*.json`."
        )


def _shown_branch(conversation: dict[str, Any]) -> list[dict[str, Any]]:
    """The messages from the root to `current_node`."""
    nodes = {key: as_object(node) for key, node in as_object(conversation["mapping"]).items()}
    parents = {key: as_text(node.get("parent")) for key, node in nodes.items()}
    node_id = as_text(conversation.get("current_node"))
    if node_id not in nodes:
        leaves = nodes.keys() - parents.values()
        if len(leaves) > 1:
            raise BadRecordError("the conversation has several branches, and `current_node` names none")
        node_id = next(iter(leaves), None)
    return [as_object(nodes[key].get("message")) for key in branch_to(node_id, parents)]


def _read_message(message: dict[str, Any]) -> list[Item]:
    role = as_object(message.get("author")).get("role")
    content, metadata = as_object(message.get("content")), as_object(message.get("metadata"))
    parts = [part.get("text") if isinstance(part, dict) else part for part in as_list(content.get("parts"))]
    text = "\n".join(part for part in (*parts, content.get("text")) if isinstance(part, str))
    if role == "assistant" and (tool := as_text(message.get("recipient"))) not in (None, "all"):
        return [Item("call", str(tool), text, as_text(message.get("id")))]
    is_shown = content.get("content_type") in ("text", "multimodal_text") and not any(
        map(metadata.get, _HIDDEN)
    )
    if is_shown and role in ("user", "assistant"):
        return read_text(text, role)
    if role == "tool":
        name = as_text(as_object(message.get("author")).get("name")) or ""
        is_error = True if content.get("content_type") == "system_error" else None
        return [*memory_in(content), Item("result", name, outcome=outcome_of(text, is_error))]
    return [] if role == "assistant" else memory_in(content)
