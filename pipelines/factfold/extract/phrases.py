"""Reads the phrase that fills a slot. Each reader takes words and a position, and returns a phrase or None."""

import re
from collections.abc import Callable
from typing import NamedTuple

from factfold.config.vocabulary import bundled_vocabulary
from factfold.extract.words import GAP, Words, listed

_DETERMINERS = listed("determiners")
_COUNTS = listed("counts")
_PREPOSITIONS = listed("prepositions")
_SPOILERS = listed("spoilers")
_VERBS = listed("verbs")
_VAGUE = listed("vague", "vague_alone")
_VAGUE_ALONE = listed("vague_alone")
_PARTICIPLES = listed("participles")
_GENERIC = listed("generic")
_FILLERS = listed("fillers")
_TASK_VERBS = listed("task_verbs")
_PRACTICES = listed("practices")
_ROUTINES = listed("routines")
_ORDER_VERBS = listed("order_verbs")
_PEP = listed("pep")
_NOT_PLACES = listed("not_places")
_NOT_EMPLOYERS = listed("not_employers")
_NOT_COMPANIES = listed("not_companies")
_NOT_SORTS = listed("not_sorts")
_NOT_NAMES = listed("not_names", "vague")
_NOT_PRESENT = listed("not_present")
_FUNCTION_WORDS = listed("stops", "spoilers", "verbs", "prepositions") | {"a", "an", "the", "my", "our"}
_CLAUSE_BREAKS = frozenset(
    ["but", "because", "since", "so", "though", "although", "btw", "lol", "thanks", "i"]
)
_DATE = re.compile(r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|\d+[./-]\d")
_SPANS = frozenset(["hour", "day", "week", "month", "year", "time"])
_MAX_WORDS = 6


class Phrase(NamedTuple):
    start: int
    end: int


Reader = Callable[[Words, int], Phrase | None]


def is_word(word: str) -> bool:
    return word[:1].isalnum() or (len(word) > 1 and word[0] in ".'")


def is_content(text: Words, index: int) -> bool:
    word = text.at(index)
    if word in _FUNCTION_WORDS:
        # "the us postal service", "IT support", "VS Code"
        return word in ("us", "it", "vs") and (
            text.at(index - 1) in ("the", "an")
            or text.at(index + 1) == "code"
            or (text.written(index, index + 1).isupper() and not text.text.isupper())
        )
    return is_word(word)


def _past_determiners(text: Words, index: int) -> int:
    while (word := text.at(index)) in _DETERMINERS or word in ("all", "both", "too", "much", "own"):
        if word == "the" and index and text.is_capitalized(index) and text.is_capitalized(index + 1):
            break
        index += 1 + (text.at(index + 1) == "of")
    return index


def _run(text: Words, start: int) -> int:
    """The end of the content words from here: "Bank of America", but not "Stripe two years ago"."""
    end = start + (text.at(start) == "the")
    while is_content(text, end) or (end > start and text.at(end) == "&" and is_content(text, end + 1)):
        word = text.at(end)
        if end > start and (word in _COUNTS or word.isdigit()) and text.at(end + 1).rstrip("s") in _SPANS:
            break
        if text.at(end + 1) == "time" and word in ("full", "part") and end > start:
            break
        is_after_name = word.endswith("ing") and text.is_capitalized(end - 1) > text.is_capitalized(end)
        if end > max(start, 1) and (is_after_name or (word in _PARTICIPLES and is_word(text.at(end + 1)))):
            break
        end += 1
        if text.at(end) == "of" and is_content(text, after := end + 1 + (text.at(end + 1) == "the")):
            end = end if text.at(after) == "course" else after
    return end


def goes_on(text: Words, phrase: Phrase) -> bool:
    return _run(text, phrase.start) > phrase.end and text.at(phrase.end) not in ("'s", "of")


def noun(text: Words, index: int) -> Phrase | None:
    start = _past_determiners(text, index)
    end = _run(text, start)
    if not 0 < end - start <= _MAX_WORDS or text.at(end) in ("if", "unless", "[", GAP, "@", "="):
        return None
    head = text.words.index("of", start) - 1 if "of" in text.words[start:end] else end - 1
    is_name = head > 0 and text.is_capitalized(head) and end - start > 1
    is_qualified = start == index < head and text.at(head) in _VAGUE_ALONE
    return None if text.at(head) in _VAGUE and not is_name and not is_qualified else Phrase(start, end)


def _unless_among(excluded: frozenset[str]) -> Reader:
    def read(text: Words, index: int) -> Phrase | None:
        phrase = noun(text, index)
        is_excluded = phrase and (text.at(phrase.end - 1) in excluded or text.at(phrase.start) in excluded)
        return None if not phrase or is_excluded or text.at(phrase.end - 1).isdigit() else phrase

    return read


def _place(text: Words, index: int) -> Phrase | None:
    """After an article, only a name is a place: "the Netherlands", but not "a window seat"."""
    phrase = _unless_among(_NOT_PLACES)(text, index)
    if phrase and text.at(index) in _DETERMINERS and not text.is_capitalized(phrase.start):
        is_uncased = text.at(index) == "the" and text.text.islower()
        return phrase if is_uncased else None
    return phrase


def _employer(text: Words, index: int) -> Phrase | None:
    phrase = noun(text, index)
    if not phrase or text.written(*phrase).replace(" ", "").isdigit():
        return None
    is_name = text.is_capitalized(phrase.end - 1)
    return None if text.at(phrase.end - 1) in _NOT_EMPLOYERS and not is_name else phrase


def _tool(text: Words, index: int) -> Phrase | None:
    """A tool with "the" or "my" is the one at hand, unless it has a name."""
    phrase = noun(text, index)
    if phrase and text.at(index) in ("the", "my", "another"):
        return phrase if text.is_capitalized(phrase.start) or text.at(phrase.start) in _GENERIC else None
    return phrase


def _extended(text: Words, start: int, end: int) -> Phrase | None:
    """Takes in what qualifies a liking ("coffee with milk"), and refuses one that is left unfinished."""
    while (word := text.at(end)) in _PREPOSITIONS or word in ("a", "an", "the", "my", "our", "without"):
        following = _past_determiners(text, end + 1)
        further = _run(text, following)
        if further == following:
            return None if text.at(following) in _SPOILERS else Phrase(start, end)
        is_aside = word == "for" or text.at(further - 1) in _VAGUE or text.at(following) == "general"
        if further - start > _MAX_WORDS or is_aside:
            break
        end = further
    # The adjective of "a safe, inviting place".
    if text.at(end - 2) in ("a", "an") and text.at(end) == "," and _run(text, end + 1) > end + 2:
        return None
    is_unfinished = text.at(end) in _SPOILERS and text.at(end + 1) not in ("is", "days", "are")
    return None if is_unfinished and text.at(end) not in ("myself", "each", "not") else Phrase(start, end)


def _taste(text: Words, index: int) -> Phrase | None:
    if text.at(index).endswith("ing") and is_content(text, index):
        return _activity(text, index)
    phrase = noun(text, index)
    if not phrase:
        return None
    if text.at(index) == "the" and not (
        text.is_capitalized(phrase.start) or text.at(phrase.start) in _GENERIC
    ):
        return None
    return _extended(text, index if text.at(index) in ("my", "our") else phrase.start, phrase.end)


def _preferred(text: Words, index: int) -> Phrase | None:
    """In "I prefer tabs to spaces", what follows "to" is not part of the object."""
    if "when" in text.words[index:]:
        text = text.spliced(text.words.index("when", index), len(text.words))
    phrase = _taste(text, index)
    if phrase and "to" in text.words[phrase.start : phrase.end] and not text.at(index).endswith("ing"):
        return Phrase(phrase.start, text.words.index("to", phrase.start))
    return phrase


def _sort(text: Words, index: int) -> Phrase | None:
    """What follows "I am a". Each item of a list needs its own article."""
    phrase = _unless_among(_NOT_SORTS)(text, index)
    if not phrase or not {"a", "an"} & {text.at(index - 1), text.at(index)}:
        return None
    if "of" in text.words[phrase.start : phrase.end] and text.at(phrase.end - 1) not in _COUNTS:
        return None
    return None if text.written(*phrase).lower() == "person" else phrase


def _activity(text: Words, index: int) -> Phrase | None:
    if not text.at(index).endswith("ing") or text.at(index) in ("seeing", "hearing", "knowing"):
        return None
    return _verb_phrase(text, index)


def _verb_phrase(text: Words, index: int) -> Phrase | None:
    end = _run(text, index)
    phrase = _extended(text, index, end) if 0 < end - index <= _MAX_WORDS else None
    if not phrase or (text.at(phrase.end - 1) in _VAGUE and text.at(phrase.end - 1) != "things"):
        return None
    is_bare = phrase.end - index == 1 and text.at(index) in ("go", "spend", "play", "eat", "listen", "work")
    return None if is_bare else phrase


def _deed(text: Words, index: int) -> Phrase | None:
    word = text.at(index)
    is_present = not word.endswith("ed") and word not in _TASK_VERBS
    return _verb_phrase(text, index) if is_present else None


def _practice(text: Words, index: int) -> Phrase | None:
    """ "I run" is a habit, and "I run into errors" or "I run the script" is not."""
    is_practice = text.at(index) in _PRACTICES or (
        text.at(index) in _ROUTINES and is_content(text, index + 1)
    )
    phrase = _verb_phrase(text, index) if is_practice else None
    if phrase and text.at(index) in ("run", "draw", "lift", "cycle"):
        return phrase if text.at(index + 1) in ("marathons", "weights", "track", "comics", "to") else None
    return phrase


def _infinitive(text: Words, index: int) -> Phrase | None:
    phrase = _deed(text, index + 1) if text.at(index) == "to" else None
    return Phrase(index, phrase.end) if phrase else None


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
    """A name that only its capital letter marks as one, or "call me"."""
    is_marked = text.is_capitalized(index) and not text.text.isupper()
    phrase = (
        _name(text, index) if is_marked or text.at(index - 1) in ("me", "named", "called", "is") else None
    )
    if not phrase or text.at(phrase.end) == "'s" or text.at(index).endswith("ing"):
        return None
    is_shouted = text.at(index - 1) == "am" and text.written(*phrase).isupper()
    return None if is_shouted else phrase


def _company(text: Words, index: int) -> Phrase | None:
    """What one joins may also be a site or a club."""
    phrase = _proper(text, index)
    return phrase if phrase and _NOT_COMPANIES.isdisjoint(text.words[phrase.start : phrase.end]) else None


def _number(text: Words, index: int) -> Phrase | None:
    word = text.at(index)
    is_number = (word.isdecimal() and len(word) <= 3) or word in _COUNTS or word.endswith(("teen", "ty"))
    return Phrase(index, index + 1) if is_number else None


def _age(text: Words, index: int) -> Phrase | None:
    """A number with nothing after it."""
    is_alone = text.at(index + 1) in ("", ".", "!", ",", "and", "now", "today", "yesterday", "last", "btw")
    return Phrase(index, index + 1) if is_alone and re.fullmatch(r"[1-9]\d", text.at(index)) else None


def _date(text: Words, index: int) -> Phrase | None:
    start = end = index + (text.at(index) == "the")
    while (word := text.at(end))[:1].isdigit() or _DATE.match(word) or (word in (",", "of") and end > start):
        end += 1
    end -= text.at(end - 1) in (",", "of")
    return Phrase(start, end) if any(map(_DATE.match, text.words[start:end])) else None


def _clause_end(text: Words, index: int) -> int:
    while (word := text.at(index)) not in _CLAUSE_BREAKS and (is_word(word) or word in ("&", "%", "$", GAP)):
        if word == "and" and text.at(index + 1) in ("i", "my", "it", "we", "always", "never", "please"):
            break
        index += 1
    return index


def _title(text: Words, index: int) -> Phrase | None:
    """What follows "my favorite movie is", which may hold any word."""
    while text.at(index) in _FILLERS or text.at(index) in ("a", "an", "probably"):
        index += 1
    if text.at(index) == GAP:
        return Phrase(index, index + 1) if len(text.written(index, index + 1)) <= 80 else None
    end = _clause_end(text, index)
    if not text.is_capitalized(index) and text.at(index) != "the":
        phrase = _taste(text, index) or _infinitive(text, index)
        return joined(text, phrase, noun) if phrase else None
    while end > index + 2 and not text.is_capitalized(end - 1) and text.at(end - 1) in _FUNCTION_WORDS:
        end -= 1
    capitals = [
        place for place in range(index, end) if text.is_capitalized(place) or text.at(place).isdigit()
    ]
    end = capitals[-1] + 1 if capitals else end
    is_vague = not capitals and not _VAGUE.isdisjoint(text.words[index:end])
    return Phrase(index, end) if 0 < end - index <= 8 and not is_vague else None


def _titles(text: Words, index: int) -> Phrase | None:
    return _taste(text, index) or _title(text, index)


def _request(text: Words, index: int) -> Phrase | None:
    verb = index
    while text.at(verb) in ("always", "never", "only", "do", "not", "ever"):
        verb += 1
    end = _clause_end(text, verb + 1)
    end -= text.at(end - 1) == "please"
    words = text.words[verb:end]
    if text.at(verb) == "make" and text.at(verb + 1) in ("me", "us"):
        return None
    is_clear = _PEP.isdisjoint(words) and {"it", "that", "this", "them"}.isdisjoint(words[1:2])
    return (
        Phrase(index, end) if text.at(verb) in _ORDER_VERBS and 2 <= len(words) <= 20 and is_clear else None
    )


def _order(text: Words, index: int) -> Phrase | None:
    """After "and", it is an order only if an order came first: "they are kind and always show up"."""
    is_first = text.at(index - 1) not in ("and", "but") or {"always", "never", "please"} & {
        *text.words[:index]
    }
    is_standing = text.at(index) in ("always", "never") or text.words[index : index + 3] == [
        "do",
        "not",
        "ever",
    ]
    return _request(text, index) if is_first and is_standing else None


def joined(text: Words, phrase: Phrase, read: Reader) -> Phrase:
    """One value with "and" in it: "Marks and Spencer", "fish and chips"."""
    second = read(text, phrase.end + 1) if text.at(phrase.end) == "and" else None
    if second and second.start == phrase.end + 1 == second.end - 1 and not is_word(text.at(second.end)):
        is_alike = text.is_capitalized(phrase.start) == text.is_capitalized(second.start)
        return Phrase(phrase.start, second.end) if is_alike else phrase
    return phrase


def headed_by(heads: frozenset[str]) -> Reader:
    """Reads up to one of these words, or their plurals, even if the phrase goes on: "my cat Mochi"."""

    def read(text: Words, index: int) -> Phrase | None:
        start = _past_determiners(text, index)
        limit = min(_run(text, start), start + _MAX_WORDS)
        for end in range(limit, start, -1):
            if head_of(text, Phrase(start, end), heads):
                before = text.words[start : end - 1]
                is_own = _NOT_PRESENT.isdisjoint(before) and "'s" not in before and "of" not in before
                # "I am learning Spanish" is not "I am Spanish".
                is_verb = (
                    before and before[0].endswith("ing") and text.at(start - 1) in ("am", "are", "is", "been")
                )
                if is_own and not is_verb:
                    return Phrase(start, end)
        return None

    return read


def head_of(text: Words, phrase: Phrase, heads: frozenset[str]) -> Phrase | None:
    for start in range(max(phrase.start, phrase.end - 3), phrase.end):
        head = "_".join(text.words[start : phrase.end])
        if head in heads or (head[-1] == "s" and head[:-1] in heads):
            return Phrase(start, phrase.end)
    return None


KINDS = {name: frozenset(words.split()) for name, words in bundled_vocabulary()["kinds"].items()}
_KIND_READERS = {name: headed_by(words) for name, words in KINDS.items()}


def _dwelling(text: Words, index: int) -> Phrase | None:
    """A big city, but not New York City."""
    phrase = _KIND_READERS["dwelling"](text, index)
    return phrase if phrase and phrase.start > index and not text.is_capitalized(phrase.end - 1) else None


def _possession(text: Words, index: int) -> Phrase | None:
    """With the model that may follow: "iPhone 15", "MacBook Pro"."""
    phrase = _KIND_READERS["possession"](text, index)
    if not phrase:
        return None
    end = phrase.end
    while is_content(text, end) and (
        text.at(end) in ("pro", "air") or text.is_capitalized(end) or text.at(end).isdigit()
    ):
        end += 1
    return Phrase(phrase.start, min(end, _run(text, phrase.start)))


READERS: dict[str, Reader] = {
    **_KIND_READERS,
    "": noun,
    "dwelling": _dwelling,
    "possession": _possession,
    "activity": _activity,
    "age": _age,
    "company": _company,
    "date": _date,
    "deed": _deed,
    "employer": _employer,
    "infinitive": _infinitive,
    "name": _name,
    "number": _number,
    "order": _order,
    "place": _place,
    "practice": _practice,
    "proper": _proper,
    "request": _request,
    "preferred": _preferred,
    "sort": _sort,
    "taste": _taste,
    "title": _title,
    "titles": _titles,
    "tool": _tool,
}
