"""Tells which values and sentences the erasures of a part of a subject keep out."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import lru_cache, partial
from typing import Any

import pyarrow as pa

from factfold.common.names import CONCLUSION, NOTE
from factfold.common.values import compared
from factfold.store.decisions import Decisions
from factfold.store.erasures import Erasure, keyed_name
from factfold.text.cutting import sentences, without, words

# The objects of these are someone's own words, and no value.
FREE_TEXT = (NOTE, CONCLUSION)
# Stands in the inbox for a message of which nothing is left, since its other facts still need its line.
NO_TEXT = "[erased]"
_KEPT_KEYS = 4096


class Keys:
    """The keyed hashes by which erasures name the parts of one subject."""

    def __init__(self, secret: str, tenant: str, subject: str) -> None:
        # Words repeat, and each is looked up many times.
        self.of: Callable[[str], str] = lru_cache(_KEPT_KEYS)(partial(keyed_name, secret, tenant, subject))

    def of_name(self, name: str | None) -> str:
        """Of an entity, a context or a thing. None is the subject."""
        return self.of(compared(name))

    def of_value(self, value: str, is_case_sensitive: bool = False) -> str:
        return self.of(f"={compared(value, True)}" if is_case_sensitive else compared(value))

    def of_phrase(self, phrase: Iterable[str]) -> str:
        return self.of(" ".join(phrase))

    def of_sentence(self, sentence: str, episode: str | None, at: datetime | None = None) -> str:
        """Of the sentence wherever it stands in the episode or, with a time, only there."""
        return self.of(
            "\n".join([episode or "", at.astimezone(UTC).isoformat() if at else "", sentence.strip()])
        )


class LinkedKeys(Keys):
    """A person's keys. They remember what they stand for, so that each alias can be given its own."""

    def __init__(self, secret: str, tenant: str, subject: str, aliases: Iterable[str]) -> None:
        super().__init__(secret, tenant, subject)
        self._hash, self._aliases = partial(keyed_name, secret, tenant), sorted(aliases)
        self._texts: dict[str, str | None] = {self._hash(subject, None): None}

        def of(text: str) -> str:
            self._texts[key := self._hash(subject, text)] = text
            return key

        if self._aliases:
            self.of = lru_cache(_KEPT_KEYS)(of)

    def for_aliases(self, erasures: Sequence[Erasure]) -> list[Erasure]:
        """The same erasures for each alias, made with these keys. They outlast its link."""
        return [
            Erasure(**self._under(alias, erasure.model_dump()) | {"alias_of": erasure.subject_key})
            for alias in self._aliases
            for erasure in erasures
        ]

    def _under(self, alias: str, part: Any) -> Any:
        if isinstance(part, dict):
            return {name: self._under(alias, each) for name, each in part.items()}
        if isinstance(part, list):
            return [self._under(alias, each) for each in part]
        return self._hash(alias, self._texts[part]) if part in self._texts else part


class Erased:
    """What some erasures keep out of one subject. No answer takes longer as the erasures grow in number."""

    def __init__(self, keys: Keys, erasures: Iterable[Erasure]) -> None:
        self.keys = keys
        self.erasures = [erasure for erasure in erasures if erasure.predicate is not None]
        self._by_value: defaultdict[tuple[str | None, str], list[Erasure]] = defaultdict(list)
        self._by_words: defaultdict[str, list[Erasure]] = defaultdict(list)
        self._sentence_keys: set[str] = set()
        self._lengths: set[int] = set()
        for erasure in self.erasures:
            named = [(erasure.predicate, key) for key in erasure.value_keys or ["*"]]
            named += [(NOTE, key) for key in erasure.note_keys] + [(None, key) for key in erasure.thing_keys]
            for name in named:
                self._by_value[name].append(erasure)
            for key in (*erasure.phrase_keys, *erasure.text_keys):
                self._by_words[key].append(erasure)
            self._sentence_keys.update(erasure.sentence_keys)
            self._lengths.update(erasure.phrase_lengths)

    def is_thing(self, name: str | None, at: datetime | None) -> bool:
        found = self._by_value.get((None, self.keys.of_name(name)), ())
        return any(_is_within(erasure, at) for erasure in found)

    def value(self, predicate: str, entity: str | None, value: str, at: datetime | None) -> str | None:
        """The value itself if it stays, and else its stand-in or None. A published fact has no time."""
        if entity is not None and self.is_thing(entity, at):
            return None
        entity_keys = None, self.keys.of_name(entity)
        stand_ins = [
            erasure.stand_in
            for key in ("*", self.keys.of_value(value), self.keys.of_value(value, True))
            for erasure in self._by_value.get((predicate, key), ())
            if erasure.entity_key in entity_keys and _is_within(erasure, at)
        ]
        return None if None in stand_ins else min(filter(None, stand_ins), default=value)

    def text(self, text: str, episode: str | None, at: datetime) -> str | None:
        """The text without its erased sentences. None if it has no other."""
        parts = sentences(text)
        return without(parts, gone) if (gone := self.gone(parts, episode, at)) else text

    def gone(self, parts: list[str], episode: str | None, at: datetime) -> set[int]:
        """The numbers of the erased sentences, among those of one text."""
        if any(_is_within(erasure, at) for erasure in self._by_words.get(self.keys.of("".join(parts)), ())):
            return set(range(len(parts)))
        names = [self.keys.of_sentence(part, episode) for part in parts]
        # A log may repeat a conversation's earlier turns at any later time, so these have no cut-off.
        gone = {
            number
            for number, part in enumerate(parts)
            if part.strip() == NO_TEXT
            or not self._sentence_keys.isdisjoint([names[number], self.keys.of_sentence(part, episode, at)])
        }
        return gone | {
            number
            for number, erasure in self.phrases_in(parts)
            if _is_within(erasure, at) and names[number] not in erasure.spared_keys
        }

    def phrases_in(self, parts: list[str]) -> Iterator[tuple[int, Erasure]]:
        """The number of each sentence that holds an erased phrase, with the phrase's erasure."""
        # A name such as "Yahoo! Japan" spans two sentences.
        found = [(word, number) for number, part in enumerate(parts) for word in words(part)]
        for length in self._lengths:
            for start in range(len(found) - length + 1):
                phrase, numbers = zip(*found[start : start + length], strict=True)
                for erasure in self._by_words.get(self.keys.of_phrase(phrase), ()):
                    yield from ((number, erasure) for number in set(numbers))


class ErasedParts:
    """Finds a subject's `Erased` among the erasures of many. An id that `links` has as an alias finds its person's."""

    def __init__(
        self, decisions: Decisions, erasures: Iterable[Erasure], links: pa.Table | None = None
    ) -> None:
        rows = links.to_pylist() if links else ()
        self._persons = {(row["tenant"], row["alias"]): row["subject"] for row in rows}
        self._decisions = decisions
        self._by_subject: defaultdict[str, list[Erasure]] = defaultdict(list)
        self._found: dict[tuple[str, str], Erased | None] = {}
        for erasure in erasures:
            if erasure.predicate is not None:
                self._by_subject[erasure.subject_key].append(erasure)

    def person(self, tenant: str, name: str) -> tuple[str, str]:
        return tenant, self._persons.get((tenant, name), name)

    def of(self, tenant: str, name: str) -> Erased | None:
        _, subject = self.person(tenant, name)
        if (tenant, subject) not in self._found:
            names = self._decisions.all_subject_keys(tenant, subject)
            own = [erasure for key in names for erasure in self._by_subject.get(key, ())]
            keys = Keys(self._decisions.secret, tenant, subject)
            self._found[tenant, subject] = Erased(keys, own) if own else None
        return self._found[tenant, subject]


def _is_within(erasure: Erasure, at: datetime | None) -> bool:
    if at is None:
        return erasure.since is None
    return (erasure.since or at) <= at <= (erasure.cutoff or at)
