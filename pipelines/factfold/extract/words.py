"""Splits a sentence into comparable words, and holds the word lists of `data/english.toml`."""

import re
import tomllib
from collections.abc import Sequence
from typing import NamedTuple, Self

from factfold.bundled import DATA

_LISTS = tomllib.loads((DATA / "english.toml").read_text(encoding="utf-8"))
_SPELLINGS = {written: meant.split() for written, meant in _LISTS["spellings"].items()}
_TOKEN = re.compile(
    r"(?i:no longer|any (?:more|longer))\b|\d+(?=-years?-old)"
    r"|\.?\w[\w\u0300-\u036f]*(?:(?:['&./+]|-(?!old\b))\w+)*[+#]*|(?<!\w)-|-(?!\w)|[^\s-]"
)


def listed(*names: str) -> frozenset[str]:
    return frozenset(word for name in names for word in _LISTS[name].split())


class Words(NamedTuple):
    """Words in lower case, with contractions spelled out, and where each stands in the text."""

    text: str
    words: list[str]
    spans: list[tuple[int, int]]

    @classmethod
    def of(cls, text: str) -> Self:
        words, spans = [], []
        for token in _TOKEN.finditer(text.replace("\u2019", "'")):
            word, span = token[0].lower(), token.span()
            if word in _SPELLINGS:
                words += _SPELLINGS[word]
                spans += [span] * len(_SPELLINGS[word])
            elif word.endswith("'s"):
                words += [word[:-2], "'s"]
                spans += [(span[0], span[1] - 2), (span[1] - 2, span[1])]
            else:
                words.append(word)
                spans.append(span)
        return cls(text, words, spans)

    def at(self, index: int) -> str:
        """Empty past either end."""
        return self.words[index] if 0 <= index < len(self.words) else ""

    def written(self, start: int, end: int) -> str:
        return self.text[self.spans[start][0] : self.spans[end - 1][1]]

    def is_capitalized(self, index: int) -> bool:
        return index < len(self.words) and self.text[self.spans[index][0]].isupper()

    def spliced(self, start: int, end: int, replacement: Sequence[str] = ()) -> "Words":
        """With other words in place of these. The new ones stand nowhere in the text."""
        return Words(
            self.text,
            [*self.words[:start], *replacement, *self.words[end:]],
            [*self.spans[:start], *[(0, 0)] * len(replacement), *self.spans[end:]],
        )
