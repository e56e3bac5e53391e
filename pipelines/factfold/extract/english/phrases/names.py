"""Names, numbers and dates."""

import re

from factfold.extract.english.phrases.nouns import (
    Phrase,
    Reader,
    is_content,
)
from factfold.extract.english.words import Words, listed

_COUNTS = listed("counts")
_NOT_COMPANIES = listed("not_companies")
_NOT_NAMES = listed("not_names", "vague")
_DATE = re.compile(r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|\d+[./-]\d")


def _name(text: Words, index: int) -> Phrase | None:
    end = index
    while is_content(text, end) and text.at(end) != "'s" and not text.at(end)[0].isdigit():
        if text.is_capitalized(index) and not text.is_capitalized(end) and not text.is_capitalized(end + 1):
            break
        end += 1
    if end == index and text.at(index) in ("will", "may") and text.is_capitalized(index):
        end += 1 + (text.is_capitalized(index + 1) and is_content(text, index + 1))
    return Phrase(index, end) if 0 < end - index <= 4 and text.at(index) not in _NOT_NAMES else None


def _proper(text: Words, index: int) -> Phrase | None:
    """Reads a name that only its capital letter, or "call me", marks as one."""
    is_marked = text.is_capitalized(index) and not text.text.isupper()
    is_hearsay = text.at(index - 1) == "me" and text.at(index - 3) in ("people", "everyone", "friends")
    is_announced = text.at(index - 1) in ("me", "named", "called") or text.words[index - 2 : index] == [
        "name",
        "is",
    ]
    phrase = _name(text, index) if is_marked or (is_announced and not is_hearsay) else None
    if not phrase or text.at(phrase.end) == "'s":
        return None
    is_state = text.written(*phrase).isupper() or (len(text.at(index)) > 5 and text.at(index).endswith("ing"))
    return None if is_state and text.at(index - 1) == "am" else phrase


def _company(text: Words, index: int) -> Phrase | None:
    """Reads the name of what someone joins, unless that is a site or a club."""
    phrase = _proper(text, index)
    return phrase if phrase and _NOT_COMPANIES.isdisjoint(text.words[phrase.start : phrase.end]) else None


def _number(text: Words, index: int) -> Phrase | None:
    word = text.at(index)
    is_number = (word.isdecimal() and len(word) <= 3) or word in _COUNTS or word.endswith(("teen", "ty"))
    return Phrase(index, index + 1) if is_number else None


def _age(text: Words, index: int) -> Phrase | None:
    """Reads a number with nothing after it."""
    is_alone = text.at(index + 1) in ("", ".", "!", ",", "and", "now", "today", "yesterday", "last", "btw")
    return Phrase(index, index + 1) if is_alone and re.fullmatch(r"[1-9]\d", text.at(index)) else None


def _date(text: Words, index: int) -> Phrase | None:
    start = end = index + (text.at(index) == "the")
    while (word := text.at(end))[:1].isdigit() or _DATE.match(word) or (word in (",", "of") and end > start):
        end += 1
    end -= text.at(end - 1) in (",", "of")
    return Phrase(start, end) if any(map(_DATE.match, text.words[start:end])) else None


READERS: dict[str, Reader] = {
    "age": _age,
    "company": _company,
    "date": _date,
    "name": _name,
    "number": _number,
    "proper": _proper,
}
