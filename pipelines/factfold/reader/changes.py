"""Finds what a subject said later about the same thing as a fact or a quotation.

Words and embeddings can tell what a sentence is about, and cannot tell whether it ends a fact. So the block shows
both lines with their dates, and the model that reads it decides.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from factfold.common.names import INSTRUCTION, NOTE
from factfold.reader.quotations import Quotation
from factfold.reader.records import Fact
from factfold.reader.search import meaning, vectors_of
from factfold.reader.snapshot import Snapshot
from factfold.text.embedding import Vectors, embedder_for_queries
from factfold.text.words import Scores, mentions, name_as_text, topic_words

# Of a subject's changes and notes, only the latest are compared with all the rest.
_MAX_CANDIDATES = 500
_MAX_FOR_ONE = 3
# Changes that are only alike make the number up to this.
_MAX_LOOSE = 2
# A change is about one of the few earlier facts that are most like it.
_NEAREST = 3
# Likeness is the overlap of words plus the cosine of embeddings. A note that is no change needs more of it.
_MIN_LIKENESS = 0.05
_MIN_LIKENESS_BY_MEANING = 0.2
_MIN_LIKENESS_OF_NOTE = 0.45
# This share of a text's words in a later one ties the two, however many other facts are nearer.
_SAME_WORDS = 0.5
# A change that is this like some fact is taken to be about that one.
_CLEAR_LIKENESS = 0.4

# By the id of each later fact, how closely it is tied. From FIRM up, it has the same words.
Ties = dict[str, float]
FIRM = 2


class _Likeness(NamedTuple):
    """Of one text with each candidate."""

    score: Scores
    has_same_words: NDArray[np.bool_]


class Changes:
    """One subject's changes and notes, to be matched with what they said earlier."""

    def __init__(self, snapshot: Snapshot, facts: Sequence[Fact]) -> None:
        self._snapshot = snapshot
        stated = [fact for fact in facts if fact.is_change or fact.predicate == NOTE]
        stated.sort(key=lambda fact: (bool(fact.is_change), fact.last_supported_at))
        self._candidates = sorted(stated[-_MAX_CANDIDATES:], key=lambda fact: fact.last_supported_at)
        self._times = np.array([fact.last_supported_at.timestamp() for fact in self._candidates])
        self._is_change = np.array([bool(fact.is_change) for fact in self._candidates], bool)
        self._ids = np.array([fact.fact_id for fact in self._candidates])
        self._of_facts: dict[str, Ties] = {}
        self._untied = {
            fact.fact_id for fact in self._candidates if fact.is_change and fact.predicate == NOTE
        }
        self._size = len(facts)
        if self._candidates:
            self._match(facts)

    def __len__(self) -> int:
        return self._size

    def after(self, earlier: Fact | Quotation) -> Ties:
        """What may change it, oldest first."""
        if isinstance(earlier, Fact):
            return self._of_facts.get(earlier.fact_id, {})
        if not self._candidates:
            return {}
        vector = None if self._vectors is None else vectors_of(self._snapshot, [earlier.text])[0]
        likeness = self._likeness(topic_words(earlier.text), vector)
        return self._chosen(likeness, self._times >= earlier.time.timestamp())

    def is_untied(self, fact: Fact) -> bool:
        """Whether it is a change that is clearly like no earlier fact, and so may be about any."""
        return fact.fact_id in self._untied

    def _match(self, facts: Sequence[Fact]) -> None:
        words = {fact.fact_id: _words_of(fact) for fact in facts}
        self._uses = Counter(word for own in words.values() for word in own)
        self._places: defaultdict[str, list[int]] = defaultdict(list)
        for place, fact in enumerate(self._candidates):
            for word in words[fact.fact_id]:
                self._places[word].append(place)
        self._weights = np.array([self._weight(words[fact.fact_id]) for fact in self._candidates])
        self._vectors: Vectors | None = None
        vectors: Sequence[Vectors | None] = [None] * len(facts)
        if embedder_for_queries():
            vectors, self._vectors = [*self._embedded(facts)], self._embedded(self._candidates)
        self._least = np.where(self._is_change, _MIN_LIKENESS, _MIN_LIKENESS_OF_NOTE)
        if self._vectors is not None:
            self._least = np.where(self._is_change, _MIN_LIKENESS_BY_MEANING, _MIN_LIKENESS_OF_NOTE + 0.25)
        rows = [
            (self._likeness(words[fact.fact_id], vector), self._are_later(fact))
            for fact, vector in zip(facts, vectors, strict=True)
        ]
        scores = np.sort([likeness.score * is_later for likeness, is_later in rows], axis=0)
        if len(scores) >= _NEAREST:
            self._least = np.maximum(self._least, scores[-_NEAREST])
        for fact, (likeness, is_later) in zip(facts, rows, strict=True):
            self._of_facts[fact.fact_id] = self._chosen(likeness, is_later)
            self._untied -= set(
                self._ids[is_later & (likeness.has_same_words | (likeness.score >= _CLEAR_LIKENESS))].tolist()
            )

    def _are_later(self, fact: Fact) -> NDArray[np.bool_]:
        """A conversation's messages may share one time. Then a change comes after what is none."""
        time = fact.last_supported_at.timestamp()
        is_same_time = (self._times == time) & self._is_change & (self._ids != fact.fact_id)
        return np.asarray((self._times > time) | is_same_time)

    def _chosen(self, likeness: _Likeness, is_later: NDArray[np.bool_]) -> Ties:
        """Those with the same words go first, and of them the latest, which has the last word."""
        firm = np.flatnonzero(is_later & likeness.has_same_words)
        firm = firm[np.argsort(self._is_change[firm], kind="stable")][-_MAX_FOR_ONE:]
        loose = np.flatnonzero(is_later & ~likeness.has_same_words & (likeness.score >= self._least))
        loose = loose[np.argsort(-likeness.score[loose], kind="stable")][: max(_MAX_LOOSE - len(firm), 0)]
        best = np.concatenate([firm, loose])
        closeness = likeness.score + FIRM * likeness.has_same_words
        return {str(self._ids[place]): float(closeness[place]) for place in np.sort(best)}

    def _likeness(self, words: set[str], vector: Vectors | None) -> _Likeness:
        shared = np.zeros(len(self._candidates))
        for word in sorted(words & self._places.keys()):
            shared[self._places[word]] += self._weight({word})
        weight = self._weight(words)
        score = shared / np.sqrt(weight * self._weights).clip(min=1e-9)
        if self._vectors is not None and vector is not None:
            score += self._vectors @ vector
        return _Likeness(score, (shared > 0) & (shared >= _SAME_WORDS * weight))

    def _weight(self, words: set[str]) -> float:
        """A word that many of the subject's facts have says little."""
        return math.fsum(math.log(1 + self._size / max(self._uses[word], 2)) for word in words)

    def _embedded(self, facts: Sequence[Fact]) -> Vectors:
        manifest = self._snapshot.manifest
        return vectors_of(
            self._snapshot, [meaning(fact, manifest.predicate(fact.predicate)) for fact in facts]
        )


def changes_of(snapshot: Snapshot, subject: str) -> Changes:
    changes: Changes = snapshot.index(
        ("changes", subject), lambda: Changes(snapshot, snapshot.facts(subject))
    )
    return changes


def outdated_changes(snapshot: Snapshot, subject: str, held: Sequence[Fact]) -> set[str]:
    """The ids of the notes, such as "I moved to Lisbon", whose new value has since been ended or corrected."""
    notes = [fact for fact in held if fact.is_change and fact.predicate == NOTE]
    held_ids = {fact.fact_id for fact in held}
    ended = defaultdict(list)
    for value, start, end in snapshot.ended_values(subject, held_ids) if notes else ():
        if start < end:
            ended[start].append(value)
    return {
        note.fact_id
        for note in notes
        if any(mentions(note.object, value) for value in ended[note.last_supported_at])
    }


def _words_of(fact: Fact) -> set[str]:
    name = "" if fact.predicate in (NOTE, INSTRUCTION) else name_as_text(fact.predicate)
    return topic_words(f"{name} {fact.entity or ''} {fact.object}")
