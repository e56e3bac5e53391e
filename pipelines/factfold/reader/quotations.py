"""Chooses the subject's own past sentences that bear on a query, or on a fact that is shown."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from factfold.common.names import NOTE
from factfold.reader.recall import MessageIndex, similarities, wording
from factfold.reader.records import Fact
from factfold.reader.search import vectors_of
from factfold.reader.snapshot import Snapshot
from factfold.text.embedding import embedder_for_queries
from factfold.text.masking import MASKS
from factfold.text.words import WordIndex, mentions, topic_words, words

_MAX_MESSAGES = 24
_MAX_QUOTATIONS = 12
_MAX_CHARACTERS = 400
_LATEST_MESSAGES = 500
_MAX_MENTIONS = 2
# A sentence names a value if it has words with this share of the value's letters: "Outback" of "Subaru Outback".
_SHARE_THAT_NAMES = 0.4
_WORDS_WEIGHT = 0.3
# Without a word of the query, a sentence needs this cosine.
_MIN_MEANING = 0.25
# A sentence ends at a line break, or at a mark and a space. "Dr." and an initial end none.
_SENTENCE_END = re.compile(
    r"\s*\n\s*|(?<=[。！？])|(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b(?:Dr|Mr|Ms|St|vs)\.)(?<!\bMrs\.)(?<!\b[ei]\.[ge]\.)\s+"  # noqa: RUF001
)


@dataclass(frozen=True)
class Quotation:
    text: str
    time: datetime
    zone: tzinfo


def quotations(snapshot: Snapshot, subject: str, query: str, held: Sequence[Fact]) -> list[Quotation]:
    """Best first. `held` are all of the subject's facts that hold now, of any status."""
    if not snapshot.manifest.has_messages or not query.strip():
        return []
    index = snapshot.from_messages(subject, MessageIndex)
    held_ids = {fact.fact_id for fact in held}
    if not (places := _places_that_hold(index, held_ids)):
        return []
    scores = index.words.scores(query)[places]
    scores *= _WORDS_WEIGHT / (scores.max() or 1)
    if (cosines := similarities(index, query, snapshot.manifest.embedding_model)) is not None:
        scores += cosines[places]
    # The newest first among equals.
    best = [
        places[at] for at in np.lexsort((index.times[places], scores))[::-1][:_MAX_MESSAGES] if scores[at] > 0
    ]
    ended = snapshot.ended_values(subject, held_ids)
    found = {wording(query)}
    candidates = []
    for at in sorted(best, key=lambda at: index.times[at], reverse=True):
        for quotation in _sentences(index.messages[at], index.details[at]):
            if not _is_ended(quotation, ended) and wording(quotation.text) not in found:
                found.add(wording(quotation.text))
                candidates.append(quotation)
    return _ranked(snapshot, candidates, query)[:_MAX_QUOTATIONS]


def later_mentions(
    snapshot: Snapshot, subject: str, shown: Sequence[Fact], held: Sequence[Fact]
) -> dict[Fact, list[Quotation]]:
    """The subject's last sentences that name a stated fact's value again and do not state it.

    One may be a change in words that no extractor took for one, as "The asthma was a misdiagnosis" is.
    """
    stated = [fact for fact in shown if fact.basis == "stated" and not fact.is_change]
    if not stated or not snapshot.manifest.has_messages:
        return {}
    index = snapshot.from_messages(subject, MessageIndex)
    held_ids = {fact.fact_id for fact in held}
    places = set(_places_that_hold(index, held_ids))
    latest = snapshot.index(("latest sentences", subject), lambda: _latest_sentences(index))
    found = {}
    for fact in stated:
        value = topic_words(fact.object)
        least = max(_SHARE_THAT_NAMES * sum(map(len, value)), 1)
        found[fact] = [
            quotation
            for at, quotation, said in latest
            if not said.isdisjoint(value)
            and quotation.time > fact.last_supported_at
            and at in places
            and sum(map(len, said & value)) >= least
        ][:_MAX_MENTIONS]
    ended = snapshot.ended_values(subject, held_ids) if any(found.values()) else []
    return {fact: [each for each in own[::-1] if not _is_ended(each, ended)] for fact, own in found.items()}


def repeats(quotation: Quotation, fact: Fact) -> bool:
    """Whether a fact's line already says what the sentence does."""
    said, told = (
        topic_words(quotation.text),
        topic_words(f"{fact.predicate} {fact.entity or ''} {fact.object}"),
    )
    if fact.last_supported_at < quotation.time or fact.basis != "stated":
        return False
    return said <= told or (
        fact.predicate == NOTE and " ".join(words(fact.object)) in " ".join(words(quotation.text))
    )


def zone_of(snapshot: Snapshot, fact: Fact) -> tzinfo:
    """The time zone of the source that a fact came from. Where sources differ, only a message can tell."""
    zones = snapshot.manifest.timezones
    if len(zones) < 2:
        return ZoneInfo(zones[0]) if zones else UTC
    if fact.basis != "stated" or not snapshot.manifest.has_messages:
        return UTC
    return ZoneInfo(snapshot.from_messages(fact.subject, MessageIndex).zones.get(fact.fact_id) or "UTC")


def _places_that_hold(index: MessageIndex, held_ids: set[str]) -> list[int]:
    """A message that stated something which has since ended, expired or been corrected is not quoted at all."""
    return [at for at in index.quotable if held_ids.issuperset(index.details[at]["fact_ids"] or ())]


def _latest_sentences(index: MessageIndex) -> list[tuple[int, Quotation, set[str]]]:
    """The sentences of the last messages, latest first, each with its message's place and its words."""
    places = sorted(index.quotable, key=lambda at: index.times[at])[-_LATEST_MESSAGES:]
    return [
        (at, quotation, topic_words(quotation.text))
        for at in places
        for quotation in _sentences(index.messages[at], index.details[at])
    ][::-1]


def _is_ended(quotation: Quotation, ended: Sequence[tuple[str, datetime, datetime]]) -> bool:
    """A sentence that names a value before that ended is outdated."""
    return any(quotation.time <= end and mentions(quotation.text, value) for value, _, end in ended)


def _sentences(message: dict[str, Any], details: dict[str, Any]) -> Iterator[Quotation]:
    """A question tells nothing of the user, and a sentence with a secret in it is no use."""
    for text in _SENTENCE_END.split(message["text"].strip()):
        is_statement = topic_words(text) and not text.rstrip("\"')").endswith(("?", "\uff1f"))
        if is_statement and len(text) <= _MAX_CHARACTERS and not any(mask in text for mask in MASKS):
            yield Quotation(text, message["time"], ZoneInfo(details["timezone"] or "UTC"))


def _ranked(snapshot: Snapshot, candidates: Sequence[Quotation], query: str) -> list[Quotation]:
    texts = [quotation.text for quotation in candidates]
    if not texts:
        return []
    asked = topic_words(query)
    scores = WordIndex(texts).scores(query)
    scores *= _WORDS_WEIGHT / (scores.max() or 1)
    is_relevant = np.array([not asked.isdisjoint(topic_words(text)) for text in texts])
    if embedder := embedder_for_queries():
        cosines = vectors_of(snapshot, texts) @ embedder.embed([query])[0]
        scores, is_relevant = scores + cosines, is_relevant | (cosines >= _MIN_MEANING)
    return [candidates[at] for at in np.argsort(-scores, kind="stable") if is_relevant[at]]
