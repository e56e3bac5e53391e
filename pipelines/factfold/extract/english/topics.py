"""Says what a note is about, and by which words a request to forget finds what it names."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from factfold.extract.english.words import LISTS, Words, listed
from factfold.text.words import stem, words

_UNNAMING = listed("framing", "stops", "spoilers", "prepositions", "determiners", "helpers")
_SUFFIXES = ("e", "es", "ed", "ing", "ic", "ism", "ion")
_SHORTEST_ROOT = 5
_SAME = [frozenset(line.split()) for line in LISTS["same"].splitlines()]
_TOPICS = [{key: frozenset(value.split()) for key, value in each.items()} for each in LISTS["topics"]]
_PRIVATE = frozenset().union(*(each["names"] | each["signs"] for each in _TOPICS if "is_private" in each))


def topics_of(note: str) -> str | None:
    """Gives the predicates that a note may stand for, as `Claim.topics` holds them."""
    said = Words.of(note).words
    about = (
        each for each in _TOPICS if not (each["names"].isdisjoint(said) and each["signs"].isdisjoint(said))
    )
    return " ".join(sorted({predicate for each in about for predicate in each["predicates"]})) or None


def naming(said: Iterable[str]) -> list[str]:
    """Gives the words that name a thing, without those around them: "what I told you about my"."""
    return [word for word in said if word not in _UNNAMING and word[0].isalnum()]


def is_private(names: Sequence[str]) -> bool:
    return not _PRIVATE.isdisjoint(names)


def search_words(names: Sequence[str], predicate: str | None = None, value: Sequence[str] = ()) -> str:
    """Gives `Claim.words`. Where the names state a `value` of a `predicate`, that may stand for the others."""
    pieces = (piece for name in names for piece in (words(name) if name.isascii() else [name]))
    groups = (
        _forms(piece) | ({predicate} if predicate and piece not in value else set()) | _topic(piece, value)
        for piece in dict.fromkeys(pieces)
    )
    return " ".join("|".join(sorted(group)) for group in groups)


def _topic(name: str, value: Sequence[str]) -> frozenset[str]:
    """Gives what "my health" covers. "My asthma" covers only itself."""
    named = (each for each in _TOPICS if name in each["names"] and not value)
    return frozenset().union(*(each["predicates"] | each["signs"] for each in named))


@lru_cache(10_000)
def _forms(word: str) -> frozenset[str]:
    """Gives the word with its inflections and synonyms."""
    root = stem(word)
    inflected = {word, word + "s", root, root + "s"}
    # A short root is the start of other words: "car" of "care".
    if len(root) >= _SHORTEST_ROOT and root.isalpha():
        inflected |= {root.removesuffix("e") + suffix for suffix in _SUFFIXES}
        inflected |= {root[:-1] + "y"} if root.endswith("i") else set()
    return frozenset(inflected).union(*(same for same in _SAME if not same.isdisjoint(inflected)))
