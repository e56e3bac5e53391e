"""Matching by words: terms of a text, and BM25 over a few thousand texts."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import count

import numpy as np
from numpy.typing import NDArray
from snowballstemmer.english_stemmer import EnglishStemmer

from factfold.common.values import compared

Scores = NDArray[np.float64]

# Thai, Lao, kana and Han are written without spaces.
_UNSPACED = "\u0e00-\u0eff\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
# Korean has spaces, but writes a particle or an ending on to its word.
_HANGUL = "\uac00-\ud7a3"
_JOINED = _UNSPACED + _HANGUL
# The second range keeps Indic vowel signs, which are not letters, inside their words.
_WORD = re.compile(rf"([{_UNSPACED}]+)|([{_HANGUL}]+)|(?:[^\W_{_JOINED}]+|[\u0900-\u0963\u0966-\u0dff])+")
# What `words` leaves out, and yet tells two messages apart: the sign of -18, and the end of C++ or C#.
_SIGNED = re.compile(r"(?<![\w.])[-+\u2212]\d+|\b[a-z]+(?:\+\+|#)", re.IGNORECASE)
_ACCENT = re.compile("[\u0300-\u036f]")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_CLITIC = re.compile(r"'(?<=\w')(?:s|m|d|re|ve|ll)\b")
_ASCII_SEPARATORS = {code: " " for code in range(128) if not chr(code).isalnum()}
_STOP_WORDS = frozenset(
    re.split(
        r"\s+",
        """a about after all also am an and any are as at be because been before being both but by can
        could did do does doing during each for from had has have having he her here hers him his how i if in
        into is it its just me more most my of on or our ours she should so some such than that the their
        theirs them then there these they this those to too very was we were what when where which while who
        whom whose why will with would you your yours""",
    )
)
_VAGUE_WORDS = """actually adore again always anymore anything big bit cant day dislike doesnt dont enjoy even ever
    every fan favorite favourite feel find get go gone good got great hate honestly huge im interesting ive kind know
    lately like longer lot love make much myself never no not now off oh ok okay one out over please prefer pretty
    quite really right speaking still stop sure thank thing think time up us use used want way well wow yeah yes"""
_LONGEST_STEMMED = 30
_SATURATION = 1.2
_LENGTH_DISCOUNT = 0.4


def words(text: str) -> list[str]:
    """In lower case and without accents. Text that has no spaces gives each character and each pair."""
    plain = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text))).casefold()
    plain = _CLITIC.sub("", plain.replace("\u2019", "'").replace("n't", " not"))
    if plain.isascii():
        return plain.translate(_ASCII_SEPARATORS).split()
    found = []
    for match in _WORD.finditer(plain):
        if run := match[1]:
            found += [run[at : at + size] for at in range(len(run)) for size in (1, 2)][:-1]
        elif word := match[2]:
            # Its first syllable and each pair: a noun is found whatever follows it, also in a compound.
            found += [word[0], *(word[at : at + 2] for at in range(len(word) - 1))]
        else:
            found.append(match[0])
    return found


def topic_words(text: str) -> set[str]:
    """The stems of the words that say what a text is about, and not how or when its speaker feels about it."""
    return {stem(word) for word in words(text) if word not in _STOP_WORDS} - _vague_stems()


@cache
def _vague_stems() -> frozenset[str]:
    return frozenset(map(stem, _VAGUE_WORDS.split()))


def _terms(text: str) -> list[str]:
    return words(text) + [signed.lower().replace("\u2212", "-") for signed in _SIGNED.findall(text)]


def mentions(text: str, name: str) -> bool:
    """Whether the name occurs in the text as whole words, in any case."""
    text, name = compared(text), compared(name)
    if not name or name not in text:
        return False
    return re.search(rf"(?<![^\W{_UNSPACED}]){re.escape(name)}(?![^\W{_JOINED}])", text) is not None


def name_as_text(name: str) -> str:
    """`export_format` and `exportFormat` as they would be said."""
    return re.sub(r"[_.]", " ", _CAMEL_HUMP.sub(" ", name))


@lru_cache(100_000)
def stem(word: str) -> str:
    """What the forms of an English word have in common. Any other word stays as it is."""
    if len(word) > _LONGEST_STEMMED or not (word.isascii() and word.isalpha()):
        return word
    # A stemmer keeps its word as state, so threads cannot share one.
    return str(EnglishStemmer().stemWord(word))


class WordIndex:
    """Every word of every text, as a number. A scan is quick, and needs no postings to be built."""

    def __init__(self, texts: Sequence[str]) -> None:
        spellings: defaultdict[str, int] = defaultdict(count().__next__)
        numbered = [np.array([*map(spellings.__getitem__, _terms(text))], np.int32) for text in texts]
        self._numbers: defaultdict[str, int] = defaultdict(count().__next__)
        stems = np.array([self._numbers[stem(word)] for word in spellings], np.int32)
        self._terms = stems[np.concatenate([np.empty(0, np.int32), *numbered])]
        self.lengths = np.array([*map(len, numbered)], np.int64)
        self._owners = np.repeat(np.arange(len(texts), dtype=np.int32), self.lengths)
        relative_length = self.lengths / max(self.lengths.sum(), 1) * len(texts)
        self._damping = _SATURATION * (1 - _LENGTH_DISCOUNT + _LENGTH_DISCOUNT * relative_length)

    def scores(self, query: str) -> Scores:
        """Zero for a text that shares no term. Stop words count only in a query that has nothing else."""
        asked = _terms(query)
        terms = {stem(word) for word in [word for word in asked if word not in _STOP_WORDS] or asked}
        scores = np.zeros(len(self.lengths))
        for term in sorted(terms & self._numbers.keys()):
            texts, counts = np.unique(self._owners[self._terms == self._numbers[term]], return_counts=True)
            rarity = math.log(1 + (len(scores) - len(texts) + 0.5) / (len(texts) + 0.5))
            scores[texts] += rarity * counts * (_SATURATION + 1) / (counts + self._damping[texts])
        return scores
