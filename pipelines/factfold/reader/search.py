"""Ranks one subject's facts by words, meaning and names."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import cast

import numpy as np

from factfold.common.values import compared
from factfold.reader.records import Fact, ScoredFact
from factfold.reader.selection import Filters, select
from factfold.reader.snapshot import Snapshot
from factfold.store.manifest import PredicateInfo
from factfold.text.embedding import Embedder, Vectors, embedder_for_queries, load_embedder
from factfold.text.words import WordIndex, mentions, name_as_text

# Beside a cosine. A subject has too few facts for standard scores to be steady.
_WORDS_WEIGHT = 0.3
_NAME_WEIGHT = 0.2


@dataclass(frozen=True)
class _FactIndex:
    places: dict[str, int]
    words: WordIndex
    meanings: list[str]

    def __len__(self) -> int:
        return len(self.meanings)


def search(snapshot: Snapshot, subject: str, query: str, limit: int, filters: Filters) -> list[ScoredFact]:
    facts = select(snapshot.facts(subject), snapshot.manifest, **filters)
    return [
        ScoredFact(**{name: getattr(fact, name) for name in Fact.__slots__}, score=score)
        for fact, score in ranked(snapshot, facts, query)[:limit]
    ]


def ranked(snapshot: Snapshot, facts: Sequence[Fact], query: str) -> list[tuple[Fact, float]]:
    """Facts of one subject with their scores, best first. Without the model, only those that match."""
    if not facts or not query.strip():
        return []
    subject = facts[0].subject
    index: _FactIndex = snapshot.index(("facts", subject), lambda: _index(snapshot, subject))
    places = [index.places[fact.fact_id] for fact in facts]
    scores = index.words.scores(query)[places]
    scores *= _WORDS_WEIGHT / (scores.max() or 1)
    scores += _NAME_WEIGHT * np.array(_are_named(facts, query))
    if embedder := embedder_for_queries():
        scores += vectors_of(snapshot, [index.meanings[place] for place in places]) @ _vector(embedder, query)
    scored = [(fact, score) for fact, score in zip(facts, scores.tolist(), strict=True) if score or embedder]
    return sorted(scored, key=lambda pair: (-pair[1], -pair[0].confidence))


def vectors_of(snapshot: Snapshot, texts: Sequence[str]) -> Vectors:
    """The embeddings of published texts, each computed once. The caller has seen that there is a model."""
    embedder = cast("Embedder", load_embedder())
    return np.array(
        [snapshot.vector((embedder.name, text), partial(_vector, embedder, text)) for text in texts]
    )


def text_scores(texts: Sequence[str], query: str) -> list[float]:
    """Scores for texts that are not published, on the scale of a search's."""
    if not texts:
        return []
    scores = WordIndex(texts).scores(query)
    scores *= _WORDS_WEIGHT / (scores.max() or 1)
    if embedder := embedder_for_queries():
        scores += embedder.embed(texts) @ _vector(embedder, query)
    return [*map(float, scores)]


def _are_named(facts: Sequence[Fact], query: str) -> list[bool]:
    """Whether the query names each fact's entity, or the entity that its value names."""
    named = {entity for entity in {fact.entity for fact in facts} if entity and mentions(query, entity)}
    return [fact.entity in named or any(mentions(fact.object, entity) for entity in named) for fact in facts]


def _index(snapshot: Snapshot, subject: str) -> _FactIndex:
    facts = snapshot.facts(subject)
    texts, meanings = [], []
    for fact in facts:
        info = snapshot.manifest.predicate(fact.predicate)
        sentence = _sentence(fact, info)
        texts.append(f"{name_as_text(fact.predicate)} {sentence}" if info.sentence else sentence)
        meanings.append(meaning(fact, info))
    return _FactIndex({fact.fact_id: place for place, fact in enumerate(facts)}, WordIndex(texts), meanings)


def meaning(fact: Fact, info: PredicateInfo) -> str:
    """The text that is embedded for a fact: of a sensitive one, only the predicate's name."""
    # The model places a whole sentence better than one that lacks its subject.
    speaker = "the user " if info.sentence and not fact.entity else ""
    return name_as_text(fact.predicate) if info.sensitive else compared(speaker + _sentence(fact, info))


def _sentence(fact: Fact, info: PredicateInfo) -> str:
    if info.path == "call.error":
        return f"{name_as_text(fact.entity or 'a tool')} fails with the error: {fact.object}"
    if fact.basis == "shared" and fact.entity:
        return f"{name_as_text(fact.predicate)} for {name_as_text(fact.entity)}: {name_as_text(fact.object)}"
    if info.per and fact.entity:
        return f"{name_as_text(fact.predicate)} for {fact.entity}: {fact.object}"
    template = info.sentence or "{subject} " + name_as_text(fact.predicate) + ": {object}"
    return template.replace("{subject}", fact.entity or "").replace("{object}", fact.object)


def _vector(embedder: Embedder, text: str) -> Vectors:
    vector: Vectors = embedder.embed([text])[0]
    return vector
