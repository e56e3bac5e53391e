"""Splits a text into sentences and words, so that an erasure can cut some sentences out and leave the rest.

Erasures keep hashes of what these functions give. So what they give for a text must not change between releases.
"""

import re
import unicodedata
from collections.abc import Collection

from factfold.common.invisible import visible

Phrase = tuple[str, ...]

_ABBREVIATIONS = r"(?<!\b[A-Z]\.)(?<!\b(?:St|Dr|Mr|Ms|Mt|Ft|vs|Sr|Jr)\.)(?<!Mrs\.|e\.g\.|i\.e\.)"
_SENTENCE_END = re.compile(
    rf"[.!?\u2026]{_ABBREVIATIONS}[\"'\u2019\u201d)\]*]*\s+"
    r"|[\u3002\uff01\uff1f\u0964]+\s*|\n\s*|(?<=[a-z])[.!?](?=I[ '\u2019]|My )"
)
# In Thai, Lao, kana, Han and Hangul a name need not stand between spaces, so each character is a word.
_UNSPACED = "\u0e00-\u0eff\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3"
# "C++" is not "C", and 2.5 is not 2.
_WORD = re.compile(
    rf"[{_UNSPACED}]|\d+(?:[.,]\d+)*|(?:[^\W\d_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+(?:\+\+|#(?!\w))?"
)
_ACCENT = re.compile("[\u0300-\u036f]")
# Unicode does not take these apart into a letter and an accent.
_STROKED = str.maketrans("\u00f8\u0142\u0111\u0127\u0131", "oldhi")
_ARTICLES = ("a", "an", "the")
_HISSING = ("s", "x", "z", "ch", "sh", "o")


def sentences(text: str) -> list[str]:
    """The sentences in order, each with the space after it. Joined, they are the text."""
    ends = [match.end() for match in _SENTENCE_END.finditer(text)]
    return [text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True) if start < end]


def without(parts: list[str], gone: Collection[int]) -> str | None:
    """The text of these sentences less some, by their numbers. A line break stays. None if nothing is left."""
    kept: list[str] = []
    for number, part in enumerate(parts):
        if number not in gone:
            kept.append(part)
        elif kept and "\n" not in kept[-1] and "\n" in (space := part[len(part.rstrip()) :]):
            kept[-1] = kept[-1].rstrip() + space
    return "".join(kept).strip() or None


def words(text: str) -> Phrase:
    """The words in lower case, without accents and punctuation."""
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", visible(text)))
    return tuple(_WORD.findall(unicodedata.normalize("NFC", plain).casefold().translate(_STROKED)))


def forms(value: str) -> set[Phrase]:
    """The value's words as they may stand in a sentence: with or without an article, and of one or several."""
    found = words(value)
    if len(found) > 1 and found[0] in _ARTICLES and value[0].islower():
        found = found[1:]
    return {(*found[:-1], last) for last in _numbers(found[-1])} if found else set()


def holds(text: Phrase, phrase: Phrase) -> bool:
    """Whether the phrase stands in the text, as whole words."""
    return f" {' '.join(phrase)} " in f" {' '.join(text)} "


def _numbers(word: str) -> set[str]:
    if len(word) < 3 or not (word.isascii() and word.isalpha()):
        return {word}
    if word.endswith("ies"):
        return {word, word[:-1], word[:-3] + "y"}
    if word.endswith("es") and word[:-2].endswith(_HISSING):
        return {word, word[:-1], word[:-2]}
    if word.endswith("s") and not word.endswith(("ss", "us", "is")):
        return {word} if len(word) == 3 or word == "news" else {word, word[:-1]}
    if word.endswith("y") and word[-2] not in "aeiou":
        return {word, word[:-1] + "ies"}
    return {word, word + "s", *([word + "es"] if word.endswith(_HISSING) else [])}
