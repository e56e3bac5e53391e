"""The lines of the prompt block. `ingest/conversations/memory.py` reads them back."""

import html
from datetime import timedelta, tzinfo

from factfold.common.invisible import visible
from factfold.common.names import CONCLUSION, INSTRUCTION, NOTE
from factfold.reader.quotations import Quotation
from factfold.reader.records import Fact
from factfold.store.manifest import PredicateInfo

# It stands before the shared facts, which are about no one person.
EXPERIENCE_HEADING = "The agent's experience, with all users:"

_MAX_VALUE_CHARACTERS = 200
# A sentence that is cut short may lose its condition.
_MAX_SENTENCE_CHARACTERS = 600
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


def fact_line(fact: Fact, info: PredicateInfo, zone: tzinfo) -> str:
    if fact.basis == "shared" and info.path == "call.error":
        return _failure_line(fact, info)
    name = fact.predicate
    if fact.entity is not None:
        link = "about" if name == NOTE else "for" if info.per else "of"
        name += f" {link} {fact.entity}"
    is_sentence = fact.predicate in (NOTE, INSTRUCTION, CONCLUSION)
    value = _inert(fact.object, _MAX_SENTENCE_CHARACTERS if is_sentence else _MAX_VALUE_CHARACTERS)
    return f"- {_name(name)}: {value} ({_grounds(fact)}, {_dates(fact, zone)})"


def quotation_line(quotation: Quotation) -> str:
    said = quotation.time.astimezone(quotation.zone)
    text = _inert(quotation.text, _MAX_SENTENCE_CHARACTERS)
    return f'- quotation: "{text}" (the user\'s words, {_WEEKDAYS[said.weekday()]} {said.date()})'


def _failure_line(fact: Fact, info: PredicateInfo) -> str:
    """The counts are of the episodes with a failure, so the line must not read as a failure rate."""
    context = _inert(fact.entity or "", _MAX_VALUE_CHARACTERS).replace("`", "'")
    what = (
        "a tool" if not context else f"`{context}`" if info.per == "call.tool" else f"a tool for `{context}`"
    )
    counts = f"{fact.evidence_count} of the {_episodes(fact.total_count)} in which it failed"
    status = "" if fact.status == "active" else f", {fact.status}"
    return f"- when {what} fails: {_inert(fact.object, _MAX_VALUE_CHARACTERS)} ({counts}{status})"


def _name(name: str) -> str:
    """The first colon outside quotes ends the name."""
    name = _inert(name, _MAX_VALUE_CHARACTERS)
    return '"' + name.replace('"', "&quot;") + '"' if ":" in name or name.startswith('"') else name


def _dates(fact: Fact, zone: tzinfo) -> str:
    """When it was last said or seen. A note has its weekday too, since it may say "next Tuesday"."""
    said = fact.last_supported_at.astimezone(zone)
    dates = f"{_WEEKDAYS[said.weekday()]} " * (fact.predicate == NOTE) + said.date().isoformat()
    if fact.expires_at is None:
        return dates
    return f"{dates}, until {(fact.expires_at - timedelta.resolution).astimezone(zone).date()}"


def _grounds(fact: Fact) -> str:
    match fact.basis:
        case "concluded":
            grounds = "an agent's guess, not the user's words"
        case "pinned":
            grounds = "stated, by a correction"
        case "stated":
            grounds = f"stated, {_episodes(fact.evidence_count)}"
        case "shared":
            grounds = f"the agent's experience, {fact.evidence_count} of {_episodes(fact.total_count)}"
        case _:
            grounds = f"inferred, {fact.evidence_count} of {_episodes(fact.total_count)}"
    if fact.is_change and fact.predicate == NOTE:
        grounds += ", a change"
    return grounds if fact.status == "active" else f"{grounds}, {fact.status}"


def _episodes(count: int) -> str:
    return f"{count} episode{'' if count == 1 else 's'}"


def _inert(text: str, limit: int) -> str:
    line = " ".join(visible(text).split())
    if len(line) > limit:
        line = line[: limit - 1] + "…"
    return html.escape(line, quote=False)
