"""The block of facts for a system prompt. Ingest reads its lines back, so memory cannot confirm itself."""

import html
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, timedelta
from itertools import chain, zip_longest

from factfold.common.invisible import visible
from factfold.common.names import INSTRUCTION, MEMORY_TAG, NOTE
from factfold.errors import ConfigError
from factfold.reader.records import Fact
from factfold.reader.search import ranked
from factfold.reader.selection import Filters, select
from factfold.reader.snapshot import Snapshot
from factfold.store.manifest import Manifest

_MIN_CORE = 5
_MAX_CORE = 10
_MAX_RELEVANT = 10
# A search score below which a fact has nothing to do with the query.
_MIN_SCORE = 0.15
_MAX_VALUE_CHARACTERS = 200
_MAX_SENTENCE_CHARACTERS = 600
_ALLERGY = "allergic_to"
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_CUT = "({} more cut for space)"
_EMPTY = f"<{MEMORY_TAG}>\n</{MEMORY_TAG}>"


def block(snapshot: Snapshot, subject: str, query: str, max_chars: int, filters: Filters) -> str:
    if max_chars < len(_EMPTY):
        raise ConfigError(f"The block's own tags take {len(_EMPTY)} characters, so {max_chars} is too few.")
    facts = select(snapshot.facts(subject), snapshot.manifest, **filters)
    core = _core(facts, snapshot.manifest)
    found = [fact for fact, score in ranked(snapshot, facts, query) if score >= _MIN_SCORE][:_MAX_RELEVANT]
    essential = sorted(filter(_is_essential, facts), key=_urgency)
    # Without a query to choose by, whatever else the user has said follows, the latest first.
    said = (
        []
        if query.strip()
        else sorted(filter(_is_said, facts), key=lambda fact: -fact.last_supported_at.timestamp())
    )
    # The core and the relevant take turns, so that a small budget starves neither.
    wanted = dict.fromkeys(filter(None, chain(essential, *zip_longest(found, core), said)))
    lines = {fact: _line(fact, snapshot.manifest) for fact in wanted}
    room, notice = max_chars - len(_EMPTY), []
    if sum(map(len, lines.values())) + len(lines) > room:
        kept = _fitting(lines, room - len(_CUT.format(len(lines))) - 1)
        if any(fact not in kept for fact in _fitting({fact: lines[fact] for fact in essential}, room)):
            # Not even the notice may push out an allergy.
            kept = _fitting({fact: lines[fact] for fact in essential}, room)
        used = sum(len(lines[fact]) + 1 for fact in kept)
        notice = [
            text for text in (_CUT.format(len(lines) - len(kept)), "\u2026") if len(text) < room - used
        ][:1]
        lines = {fact: lines[fact] for fact in kept}
    in_order = (lines[fact] for fact in dict.fromkeys([*core, *essential, *found, *said]) if fact in lines)
    return "\n".join([f"<{MEMORY_TAG}>", *in_order, *notice, f"</{MEMORY_TAG}>"])


def _fitting(lines: dict[Fact, str], room: int) -> list[Fact]:
    """In order, those that fit. Once an essential one does not, no lesser one is taken."""
    kept, is_short = [], False
    for fact, line in lines.items():
        if len(line) >= room:
            is_short = is_short or _is_essential(fact)
        elif _is_essential(fact) or not is_short:
            kept.append(fact)
            room -= len(line) + 1
    return kept


def _is_essential(fact: Fact) -> bool:
    is_on_allergy = fact.predicate == NOTE and "allerg" in fact.object.lower()
    return fact.predicate in (_ALLERGY, INSTRUCTION) or is_on_allergy


def _urgency(fact: Fact) -> tuple[int, float]:
    """Allergies, then instructions, then notes on allergies; of each, the latest first."""
    return (_ALLERGY, INSTRUCTION, NOTE).index(fact.predicate), -fact.last_supported_at.timestamp()


def _is_said(fact: Fact) -> bool:
    return fact.basis in ("stated", "pinned")


def _core(facts: Sequence[Fact], manifest: Manifest) -> list[Fact]:
    """The facts on `core` predicates, made up to five with the most confident others.

    Each predicate's best value goes before any predicate's second, so that a long list crowds out nothing.
    """
    seen: Counter[tuple[str | None, str]] = Counter()
    order = []
    for place, fact in enumerate(sorted(facts, key=lambda fact: -fact.confidence)):
        is_core = fact.entity is None and manifest.predicate(fact.predicate).core
        order.append((not is_core, fact.entity is not None, seen[fact.entity, fact.predicate], place, fact))
        seen[fact.entity, fact.predicate] += 1
    marked = sum(not entry[0] for entry in order)
    return [entry[-1] for entry in sorted(order)[: min(max(marked, _MIN_CORE), _MAX_CORE)]]


def _line(fact: Fact, manifest: Manifest) -> str:
    name = fact.predicate
    if fact.entity is not None:
        link = "about" if name == NOTE else "for" if manifest.predicate(name).per else "of"
        name += f" {link} {fact.entity}"
    # A sentence that is cut short may lose its condition.
    limit = _MAX_SENTENCE_CHARACTERS if fact.predicate in (NOTE, INSTRUCTION) else _MAX_VALUE_CHARACTERS
    # The first colon of a line always ends the name.
    name = _inert(name, _MAX_VALUE_CHARACTERS).replace(":", "&#58;")
    return f"- {name}: {_inert(fact.object, limit)} ({_grounds(fact)}, {_dates(fact)})"


def _dates(fact: Fact) -> str:
    """When it was last said or seen. A note has its weekday too, since it may say "next Tuesday"."""
    said = fact.last_supported_at.astimezone(UTC)
    dates = f"{_WEEKDAYS[said.weekday()]} " * (fact.predicate == NOTE) + said.date().isoformat()
    if fact.expires_at is None:
        return dates
    return f"{dates}, until {(fact.expires_at.astimezone(UTC) - timedelta.resolution).date()}"


def _grounds(fact: Fact) -> str:
    match fact.basis:
        case "concluded":
            grounds = "an agent's guess, not the user's words"
        case "pinned":
            grounds = "stated, by a correction"
        case "stated":
            grounds = f"stated, {_episodes(fact.evidence_count)}"
        case _:
            grounds = f"inferred, {fact.evidence_count} of {_episodes(fact.total_count)}"
    return grounds if fact.status == "active" else f"{grounds}, {fact.status}"


def _episodes(count: int) -> str:
    return f"{count} episode{'' if count == 1 else 's'}"


def _inert(text: str, limit: int) -> str:
    line = " ".join(visible(text).split())
    if len(line) > limit:
        line = line[: limit - 1] + "…"
    return html.escape(line, quote=False)
