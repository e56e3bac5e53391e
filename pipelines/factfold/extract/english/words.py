"""Splits a sentence into comparable words, and holds the word lists of `data/english.toml`."""

import re
import tomllib
from collections.abc import Callable, Sequence
from typing import Self

from factfold.common.bundled import DATA

Spans = list[tuple[int, int]]

# Stands for quoted words or inline code, so that no phrase runs across them.
GAP = "\ufffc"

LISTS = tomllib.loads((DATA / "english.toml").read_text(encoding="utf-8"))
_SPELLINGS = {written: meant.split() for written, meant in LISTS["spellings"].items()}
_TOKEN = re.compile(
    r"""(?:no\ longer|any\ (?:more|longer)|stay\ at\ home|such\ as)\b | (?:st|dr|mt|ft|sr|jr)\.(?=\ )
      | \d+(?=-years?-old)
      | (?:\w|(?<!\S)\.\w)[\w\u0300-\u036f\u0900-\u0dff]*+(?:(?:['&./+]|-(?!old\b))\w++)*+[+#]*
      | \ufffc+ | [^\s-] | (?<!\w)- | -(?!\w)""",
    re.VERBOSE,
)


def in_order(name: str) -> list[str]:
    return str(LISTS[name]).split()


def listed(*names: str) -> frozenset[str]:
    return frozenset(word for name in names for word in in_order(name))


def folded(text: str) -> str:
    """Gives the text in lower case with straight apostrophes. Its length stays, so positions carry over."""
    return text.replace("\u0130", "I").lower().replace("\u2019", "'")


def _spelled_out(token: str) -> list[str]:
    if token[0] == GAP:
        return [GAP]
    return _SPELLINGS.get(token) or ([token[:-2], "'s"] if token.endswith("'s") else [token])


class Words:
    """Words in lower case, with contractions spelled out, and where each stands in the text."""

    __slots__ = ("_spans", "plain", "text", "words")

    def __init__(self, text: str, words: list[str], spans: Callable[[], Spans] | None = None) -> None:
        self.text = text
        self.words = words
        # For regular expressions.
        self.plain = " ".join(words)
        # Most words are never looked up in the text, so their places are found when first asked for.
        self._spans: Spans | Callable[[], Spans] | None = spans

    @classmethod
    def of(cls, text: str) -> Self:
        plain = folded(text)
        words = _TOKEN.findall(plain)
        if "'" in plain or GAP in plain or not _SPELLINGS.keys().isdisjoint(words):
            tokens, words = words, []
            for token in tokens:
                if token.isalpha() and token not in _SPELLINGS:
                    words.append(token)
                else:
                    words += _spelled_out(token)
        return cls(text, words)

    @property
    def spans(self) -> Spans:
        if not isinstance(self._spans, list):
            self._spans = self._spans() if self._spans else self._own_spans()
        return self._spans

    def _own_spans(self) -> Spans:
        tokens = list(_TOKEN.finditer(folded(self.text)))
        if len(tokens) == len(self.words):
            return [token.span() for token in tokens]
        spans: Spans = []
        for token in tokens:
            if token[0] == self.at(len(spans)):
                spans.append(token.span())
                continue
            words, (start, end) = _spelled_out(token[0]), token.span()
            spans += [(start, end - 2), (end - 2, end)] if words[-1] == "'s" else [(start, end)] * len(words)
        return spans

    def at(self, index: int) -> str:
        """Gives the word at this position, or an empty one past either end."""
        return self.words[index] if 0 <= index < len(self.words) else ""

    def plain_from(self, start: int) -> str:
        return " ".join(self.words[start:]) if start else self.plain

    def written(self, start: int, end: int) -> str:
        return self.text[self.spans[start][0] : self.spans[end - 1][1]]

    def is_capitalized(self, index: int) -> bool:
        return index < len(self.words) and self.text[self.spans[index][0]].isupper()

    def spliced(self, start: int, end: int, replacement: Sequence[str] = ()) -> "Words":
        """Gives these words with others in place of some. The new ones stand nowhere in the text."""
        return Words(
            self.text,
            [*self.words[:start], *replacement, *self.words[end:]],
            lambda: [*self.spans[:start], *[(0, 0)] * len(replacement), *self.spans[end:]],
        )


class Phrases:
    """A list of `data/english.toml` whose entries have several words, joined by underscores."""

    def __init__(self, name: str) -> None:
        self._by_cue: dict[str, list[str]] = {}
        for entry in in_order(name):
            words = Words.of(entry.replace("_", " ")).words
            self._by_cue.setdefault(max(words, key=len), []).append(f" {' '.join(words)} ")
        # Every phrase holds one of these words.
        self.cues = frozenset(self._by_cue)

    def occur_in(self, text: Words) -> bool:
        if self.cues.isdisjoint(text.words):
            return False
        padded = f" {text.plain} "
        return any(each in padded for cue in self.cues.intersection(text.words) for each in self._by_cue[cue])
