"""Finds where a noun phrase begins and ends."""

import re
from collections.abc import Callable
from typing import NamedTuple

from factfold.config.vocabulary import bundled_vocabulary
from factfold.extract.english.words import GAP, Words, listed

_DETERMINERS = listed("determiners")
_COUNTS = listed("counts")
_VAGUE = listed("vague", "vague_alone")
_VAGUE_ALONE = listed("vague_alone")
_PARTICIPLES = listed("participles")
_GENERIC = listed("generic")
_NOT_PLACES = listed("not_places") | set(bundled_vocabulary()["kinds"]["software"].split()) - {"java"}
_PLACES_WITH_THE = listed("places_with_the")
_NOT_EMPLOYERS = listed("not_employers")
_NOT_SORTS = listed("not_sorts")
FUNCTION_WORDS = listed("stops", "spoilers", "verbs", "prepositions") | {"a", "an", "the", "my", "our"}
_CLOCK = re.compile(r"[\d .]+(?:[ap]\.?m)?", re.IGNORECASE)
_SPANS = frozenset(["hour", "day", "week", "month", "year", "time"])
MAX_WORDS = 6


class Phrase(NamedTuple):
    start: int
    end: int


Reader = Callable[[Words, int], Phrase | None]


def is_word(word: str) -> bool:
    return word[:1].isalnum() or (len(word) > 1 and word[0] in ".'")


def is_content(text: Words, index: int) -> bool:
    word = text.at(index)
    if word in FUNCTION_WORDS:
        # "the us postal service", "IT support", "VS Code"
        return word in ("us", "it", "vs") and (
            text.at(index - 1) in ("the", "an")
            or text.at(index + 1) == "code"
            or (text.written(index, index + 1).isupper() and not text.text.isupper())
        )
    return is_word(word)


def past_determiners(text: Words, index: int) -> int:
    while (word := text.at(index)) in _DETERMINERS or word in ("all", "both", "too", "much", "own"):
        if word == "the" and index and text.is_capitalized(index) and text.is_capitalized(index + 1):
            break
        index += 1 + (text.at(index + 1) == "of")
    return index


def _opens_a_name(text: Words, index: int) -> bool:
    """Returns whether capitals make a common word the start of a name: "Best Buy"."""
    if not index or text.at(index) not in FUNCTION_WORDS or text.at(index) in ("i", "my", "we", "not", "no"):
        return False
    is_marked = text.is_capitalized(index) and text.is_capitalized(index + 1) and is_content(text, index + 1)
    return is_marked and not text.text.isupper() and not text.text.istitle()


def content_end(text: Words, start: int) -> int:
    """Gives the end of the content words from here: "Bank of America", but not "Stripe two years ago"."""
    end = start + (text.at(start) == "the" or _opens_a_name(text, start))
    while is_content(text, end) or (end > start and text.at(end) == "&" and is_content(text, end + 1)):
        word = text.at(end)
        if end > start and (word in _COUNTS or word.isdigit()) and text.at(end + 1).rstrip("s") in _SPANS:
            break
        if text.at(end + 1) == "time" and word in ("full", "part") and end > start:
            break
        is_after_name = word.endswith("ing") and text.is_capitalized(end - 1) > text.is_capitalized(end)
        has_complement = is_word(text.at(end + 1)) and text.at(end + 1) not in ("and", "or", "is")
        if end > start and has_complement and (is_after_name or word in _PARTICIPLES):
            return end - (text.at(end - 1) == "of")
        end += 1
        if text.at(end) == "of" and is_content(text, after := end + 1 + (text.at(end + 1) == "the")):
            end = end if text.at(after) == "course" else after
    return end


def goes_on(text: Words, phrase: Phrase) -> bool:
    """Returns whether the phrase only qualifies a longer one, as "cat" does in "a cat allergy"."""
    if text.at(phrase.end) in ("'s", "'"):
        return text.at(phrase.start - 1) not in ("my", "our")
    return content_end(text, phrase.start) > phrase.end and text.at(phrase.end) != "of"


def noun(text: Words, index: int) -> Phrase | None:
    start = past_determiners(text, index)
    end = content_end(text, start)
    if not 0 < end - start <= MAX_WORDS or text.at(end) in ("if", "unless", "[", GAP, "@", "="):
        return None
    head = text.words.index("of", start) - 1 if "of" in text.words[start:end] else end - 1
    is_name = head > 0 and text.is_capitalized(head) and end - start > 1
    is_qualified = start == index < head and text.at(head) in _VAGUE_ALONE
    return None if text.at(head) in _VAGUE and not is_name and not is_qualified else Phrase(start, end)


def _unless_among(excluded: frozenset[str]) -> Reader:
    def read(text: Words, index: int) -> Phrase | None:
        phrase = noun(text, index)
        is_excluded = phrase and (
            text.at(phrase.end - 1) in excluded
            or text.at(phrase.start) in excluded
            or any(text.at(at) in excluded and not text.is_capitalized(at) for at in range(*phrase))
        )
        return None if not phrase or is_excluded or text.at(phrase.end - 1)[0].isdigit() else phrase

    return read


def joined(text: Words, phrase: Phrase, read: Reader) -> Phrase:
    """Extends the phrase where one value has "and" in it: "Marks and Spencer"."""
    second = read(text, phrase.end + 1) if text.at(phrase.end) == "and" else None
    if second and second.start == phrase.end + 1 == second.end - 1 and not is_word(text.at(second.end)):
        is_alike = text.is_capitalized(phrase.start) == text.is_capitalized(second.start)
        return Phrase(phrase.start, second.end) if is_alike else phrase
    return phrase


def _place(text: Words, index: int) -> Phrase | None:
    """Reads a place. After an article, only a name is one: "the Netherlands", but not "a window seat"."""
    phrase = _unless_among(_NOT_PLACES)(text, index)
    if phrase and text.at(index) in _DETERMINERS and not text.is_capitalized(phrase.start):
        return phrase if text.at(index) == "the" and text.at(phrase.end - 1) in _PLACES_WITH_THE else None
    # One moves to decaf too, so whoever writes "I" with a capital must give the place one.
    is_cased = text.at(index - 1) == "to" and text.text.startswith(("I ", "I'", "We"))
    return None if phrase and is_cased and text.written(*phrase).islower() else phrase


def _employer(text: Words, index: int) -> Phrase | None:
    phrase = noun(text, index)
    if not phrase or _CLOCK.fullmatch(text.written(*phrase)):
        return None
    is_name = text.is_capitalized(phrase.end - 1)
    return None if text.at(phrase.end - 1) in _NOT_EMPLOYERS and not is_name else phrase


def _tool(text: Words, index: int) -> Phrase | None:
    """Reads a tool. One with "the" or "my" is just the one at hand, unless it has a name."""
    phrase = noun(text, index)
    if phrase and text.at(index) in ("the", "my", "another"):
        return phrase if text.is_capitalized(phrase.start) or text.at(phrase.start) in _GENERIC else None
    return phrase


def _sort(text: Words, index: int) -> Phrase | None:
    """Reads what follows "I am a". Each item of a list needs its own article."""
    phrase = _unless_among(_NOT_SORTS)(text, index)
    if not phrase or not {"a", "an"} & {text.at(index - 1), text.at(index)}:
        return None
    if "of" in text.words[phrase.start : phrase.end + 1] and text.at(phrase.end - 1) not in _COUNTS:
        return None
    return None if text.written(*phrase).lower() == "person" else phrase


READERS: dict[str, Reader] = {
    "": noun,
    "allergen": _unless_among(listed("not_allergens")),
    "employer": _employer,
    "place": _place,
    "sort": _sort,
    "tool": _tool,
}
