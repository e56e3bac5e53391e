"""Reduces a statement to the words by which a later denial, or a request to forget, finds it.

A denial is about a statement when all of its `key_words` are in the statement's `gist`.
"""

import re
import tomllib
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from factfold.common.bundled import DATA
from factfold.common.names import NOTE
from factfold.text.words import name_as_text, stem, words

LISTS_FILE = DATA / "gist.toml"
_LISTS = tomllib.loads(LISTS_FILE.read_text(encoding="utf-8"))
_EMPTY = frozenset(_LISTS["empty"].split())
_GUARDED = frozenset(_LISTS["guarded"].split())
_SAME = {word: first for first, others in _LISTS["same"].items() for word in others.split()}
_ROOTS = {stem(word): stem(first) for word, first in _SAME.items()}
_NEGATIONS = frozenset(map(stem, _LISTS["negations"].split()))
_CLAUSE_BREAK = re.compile(r"[;:.!]\s|,|\b(?:but|and|because|so|that|which|who|with|unless)\b", re.IGNORECASE)
_CLAUSE_OPENERS = frozenset(["i", "we", "my", "our", "always", "never", "do"])
_NUMBER_WITH_UNIT = re.compile(r"(?<=\d)(?:(?:st|nd|rd|th)\b|(?=[a-z]{2}\b))")
_ALLERGY = stem("allergic")


class Gist(NamedTuple):
    # What the text is about.
    topic: list[str]
    # With a mark of whether it affirms or denies that. A guarded predicate is part of the mark.
    key_words: list[str]
    # With the marks of all its clauses, and with broader words: "French" is also about a language.
    gist: list[str]


def _root(word: str) -> str:
    return _ROOTS.get(stem(word), stem(word))


def _inverted(members_of: dict[str, str]) -> dict[str, set[str]]:
    wider = defaultdict(set)
    for name, members in members_of.items():
        for member in members.split():
            wider[_root(member)].add(_root(name))
    return dict(wider)


_BROADER = _inverted(_LISTS["broader"])
_TOPICS = {predicate: _root(word) for predicate, word in _LISTS["topics"].items()}
# By the word and not its stem, which "France" shares with "francs".
_CHOICES = {word: name for name, members in _LISTS["choices"].items() for word in members.split()}


def choice_of(word: str) -> str | None:
    """`language` for "French": the choice of which the word is one option."""
    return "number" if word[:1].isdigit() else _CHOICES.get(word) or _CHOICES.get(word.removesuffix("s"))


def is_negation(word: str) -> bool:
    return stem(word) in _NEGATIONS


def topic_words(predicate: str, text: str) -> list[str]:
    """What a text is about, whether it affirms or denies it."""
    said = _said(predicate, text)
    meant = (word for word in said if word not in _EMPTY and (word in _SAME or not is_negation(word)))
    return sorted({*map(_root, meant)})


@lru_cache(10_000)
def gist_of(predicate: str, text: str) -> Gist:
    topic = topic_words(predicate, text)
    guard = "allergic_to" if _ALLERGY in topic else predicate if predicate in _GUARDED else ""
    signs = _signs(predicate, text)
    found = {*topic, *(sign + guard for sign in signs)}
    for word in (predicate, *_said(predicate, text)):
        found.update(_BROADER.get(_root(word), ()), [_root(choice)] if (choice := choice_of(word)) else ())
    if predicate == NOTE:
        # A note may stand for a fact of any predicate.
        found.update(f"@{name}" for name, root in _TOPICS.items() if root in found)
        found.update(sign + name for sign in signs for name in _GUARDED - {"allergic_to"} if not guard)
    return Gist(topic, [*topic, signs[0] + guard], sorted(found))


@lru_cache(1000)
def _cue(predicate: str) -> str:
    return str(_LISTS["cues"].get(predicate, name_as_text(predicate)))


def _said(predicate: str, text: str) -> list[str]:
    return words(_NUMBER_WITH_UNIT.sub(" ", f"{_cue(predicate)} {text}"))


def _signs(predicate: str, text: str) -> list[str]:
    """For each clause, `+` if it affirms and `-` if it denies."""
    first, *others = map(words, _CLAUSE_BREAK.split(f"{_cue(predicate)} {text}"))
    clauses = [first, *(clause for clause in others if _CLAUSE_OPENERS.intersection(clause[:1]))]
    return ["-" if any(map(is_negation, clause)) else "+" for clause in clauses]
