"""Takes out of a message what its speaker did not say: a framework's additions, and a model's thoughts."""

import html
import re

from factfold.common.names import MEMORY_TAG
from factfold.ingest.conversations.memory import memory_in, without_memory
from factfold.ingest.conversations.transcript import Item
from factfold.ingest.conversations.values import as_object, as_text, first_of

_TAGS = "|".join(
    [
        # Claude Code.
        *("system-reminder", "task-notification", "user-prompt-submit-hook"),
        *("bash-(?:input|stdout|stderr)", "local-command-(?:stdout|stderr|caveat)"),
        *("command-(?:name|message|contents)", "ide_(?:opened_file|selection|diagnostics)"),
        # Codex.
        *("environment_context", "user_instructions", "user_shell_command"),
        *("turn_aborted", "subagent_notification"),
        # Cline.
        "environment_details",
        # The memories that Google's ADK and OpenClaw's plugins preload.
        *("PAST_CONVERSATIONS", "relevant-memories"),
        # Summaries of earlier turns.
        *("conversation[-_]summary", "state_snapshot"),
    ]
)
_ADDED = re.compile(
    "|".join(
        [
            # A block that a logger cut short runs to the end of the text.
            rf"<({_TAGS})>.*?(?:</\1>|\Z)",
            # What follows a slash command is the user's own.
            r"</?command-args>",
            r"\[Request interrupted by user[^\]]{0,40}\]",
            r"\AThe following content is from your previous conversations[^<]{0,200}(?=<PAST_)",
            r"\A# AGENTS\.md instructions for [^<]{0,500}<INSTRUCTIONS>.*?(?:</INSTRUCTIONS>|\Z)",
            r"\A<skill>\s*<name>.*?(?:</skill>|\Z)",
            r"\A\s*<(timestamp|current_datetime)>[^<]{0,100}</\2>",
            # How ADK shows one agent the turns of another.
            r"\AFor context:[^\n]*\n\s*\[[^\]\n]+\] (?:said:|thought:|called tool|`).*",
        ]
    ),
    re.DOTALL,
)
# A message that opens like this is a summary of earlier turns, or a scheduler's prompt.
_MACHINE_OPENING = re.compile(
    "|".join(
        [
            r"(?:(?:here is|here's|this is|below is|the following is) (?:a |the )?|#+ |\[)?summary of "
            r"(?:the )?(?:(?:earlier|previous|prior) )?(?:conversation|turns|messages|chat history)"
            r"(?: (?:so far|to date|earlier|history))?(?:[:\]\n])",
            r"(?:#+ |\[)?(?:(?:earlier|previous|prior) )?(?:conversation|context) summary[:\]\n]",
            r"this session is being continued from a previous conversation",
            r"another language model started to solve this problem",
            r"the conversation history before this point was compacted",
            r"the following is a summary of a branch",
            r"you are in the middle of a conversation that has been summarized",
            r"\[(?:cron\b|heartbeat\b|openclaw heartbeat|scheduled (?:task|run|job)|this is an automated)",
            r"<scheduled[-_]task\b|read heartbeat\.md|a scheduled reminder has been triggered",
            r"a new session was started via /new|pre-compaction memory flush",
        ]
    ),
    re.IGNORECASE,
)
# A scheduler tells the agent how to say that nothing is due.
_SILENT_ANSWERS = ("HEARTBEAT_OK", "NO_REPLY")
_HEARTBEAT = re.compile(
    r"\b(?i:if|otherwise|else)\b[^?]{0,200}\b(?:HEARTBEAT_OK|NO_REPLY)\b"
    r"|\b(?:HEARTBEAT_OK|NO_REPLY)\W? (?:if|when|unless)\b|HEARTBEAT\.md"
)
# Editors put the typed words in a tag, among context of their own.
_TYPED = re.compile(
    r"<(user_query|user_message|user_input|user_request|userRequest)>(.*?)(?:</\1>|\Z)", re.DOTALL
)
_CODEX_CONTEXT, _CODEX_REQUEST = ("# Context from my IDE", "# Files mentioned"), "## My request for Codex:"
# OpenClaw's notes on where and when a message was sent.
_CHANNEL_NOTES = re.compile(
    r"^[A-Z][\w ]{0,60} \(untrusted[^)\n]{0,40}\):\s*```json.*?(?:```|\Z)"
    r"|^System: \[\d{4}-\d\d-\d\d[^\n]*|^\[message_id: [^\]\n]*\]",
    re.DOTALL | re.MULTILINE,
)
_SENDER = re.compile(r"^Sender \(untrusted[^)\n]{0,40}\):\s*```json([^`]*)", re.MULTILINE)
_SENT_AT = re.compile(r"\A\[[A-Z][^\]\n]{0,120}\d{4}-\d\d-\d\d[ T]\d\d:\d\d[^\]\n]{0,20}\] (?!.*\n\[[A-Z])")
# The types of the JSON in which Letta packs what it sends under the user's role.
_LETTA_NOTICES = ("heartbeat", "login", "system_alert", "system_message")
_ESCAPE = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z]\w{1,30});")
_THOUGHT = re.compile(r"(?<!`)<(think|thinking|thought|reasoning)>.*?(</\1>|\Z)", re.DOTALL)
# Some chat templates open the thought in the prompt, so that the answer holds only its end.
_OPENED_THOUGHT = re.compile(r"\A.*?(?<!`)</think>", re.DOTALL)
_NO_WORDS = ("", "__REDACTED__")


def read_text(text: str, role: str, *, may_be_escaped: bool = True) -> list[Item]:
    """Reads text that is known to be no JSON, as the words of `role`."""
    items = []
    if MEMORY_TAG in text:
        items = [] if role == "assistant" else memory_in(text)
        text = without_memory(text)
    if role == "assistant" and (words := _visible_answer(text)) not in _NO_WORDS:
        items.append(Item("assistant", words))
    elif role == "user" and (words := _typed_words(text)) not in _NO_WORDS:
        # An escaped text may hold memory or a wrapper too.
        is_escaped = may_be_escaped and "&" in words
        said = (
            read_text(_unescaped(words), role, may_be_escaped=False) if is_escaped else [Item("user", words)]
        )
        items += [item._replace(speaker=_sender_of(text)) for item in said] if "(untrusted" in text else said
    return items


def _typed_words(text: str) -> str:
    """Gives what the user typed, of a message that is filed under their role."""
    text = text.strip()
    if text[:1] == "{" and (packed := as_object(text)):
        if packed.get("type") in _LETTA_NOTICES:
            return ""
        if packed.get("type") == "user_message" and isinstance(packed.get("message"), str):
            text = packed["message"].strip()
    # Most messages have none of these characters, and the expressions are slow.
    if "<" in text or "[" in text:
        text = _ADDED.sub("", text).strip()
        if text[:1] == "<" and (typed := _TYPED.findall(text)):
            text = "\n".join(words.strip() for _, words in typed)
    if "(untrusted" in text or "System: [" in text or "[message_id: " in text:
        text = _CHANNEL_NOTES.sub("", text).strip()
    if text[:1] == "[":
        text = _SENT_AT.sub("", text)
    if text.startswith(_CODEX_CONTEXT):
        text = text.rpartition(_CODEX_REQUEST)[2].strip()
    is_heartbeat = "_" in text and any(map(text.__contains__, _SILENT_ANSWERS)) and _HEARTBEAT.search(text)
    return "" if is_heartbeat or _MACHINE_OPENING.match(text) else text


def _sender_of(text: str) -> str | None:
    """Gives the name in OpenClaw's note on the sender, who in a group may be someone else."""
    note = _SENDER.search(text)
    return as_text(first_of(as_object(note[1]), "name", "label", "username")) if note else None


def _unescaped(text: str) -> str:
    """Undoes HTML escapes. A text that also has raw markup or code was not escaped: it speaks of escapes."""
    if "<" in text or "`" in text:
        return text
    return _ESCAPE.sub(lambda escape: html.unescape(escape[0]), text)


def _visible_answer(text: str) -> str:
    """Gives what the user saw, of an assistant's message."""
    if "<" in text:
        text = _THOUGHT.sub(_unless_mentioned, _ADDED.sub("", text))
        text = _OPENED_THOUGHT.sub("", text)
    text = text.strip()
    return "" if text in _SILENT_ANSWERS else text


def _unless_mentioned(thought: re.Match[str]) -> str:
    """A tag that is never closed starts a thought only at the start of a line."""
    before = thought.string[: thought.start()].rpartition("\n")[2] if not thought[2] else ""
    return thought[0] if before.strip() else ""
