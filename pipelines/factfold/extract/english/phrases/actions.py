"""Phrases that may hold a verb: tastes, habits and titles."""

from factfold.extract.english.phrases.nouns import (
    FUNCTION_WORDS,
    MAX_WORDS,
    Phrase,
    Reader,
    content_end,
    is_content,
    is_word,
    joined,
    noun,
    past_determiners,
)
from factfold.extract.english.words import GAP, Words, listed

_PREPOSITIONS = listed("prepositions")
_VAGUE = listed("vague", "vague_alone")
_GENERIC = listed("generic")
_FILLERS = listed("fillers")
_TASK_VERBS = listed("task_verbs")
_PRACTICES = listed("practices")
_ROUTINES = listed("routines")
_NEEDS_OBJECT = frozenset(["go", "spend", "play", "listen", "work"])
_CLAUSE_BREAKS = frozenset(
    ["but", "because", "since", "so", "though", "although", "btw", "lol", "thanks", "i"]
)


def _extended(text: Words, start: int, end: int) -> Phrase:
    """Takes in a short qualifier: "coffee with milk"."""
    while (word := text.at(end)) in _PREPOSITIONS or word in ("a", "an", "the", "my", "our", "without"):
        following = past_determiners(text, end + 1)
        further = content_end(text, following)
        is_aside = word == "for" or text.at(further - 1) in _VAGUE or text.at(following) == "general"
        if further == following or further - start > MAX_WORDS or is_aside:
            break
        end = further
    return Phrase(start, end)


def _taste(text: Words, index: int) -> Phrase | None:
    if text.at(index).endswith("ing") and is_content(text, index):
        return _activity(text, index)
    phrase = noun(text, index)
    if not phrase:
        return None
    if text.at(index) == "the" and not (
        text.is_capitalized(phrase.start) or text.at(phrase.end - 1) in _GENERIC
    ):
        return None
    return _extended(text, index if text.at(index) in ("my", "our") else phrase.start, phrase.end)


def _preferred(text: Words, index: int) -> Phrase | None:
    """Reads what is preferred. In "I prefer tabs to spaces", that ends before "to"."""
    phrase = _taste(text, index)
    if phrase and "to" in text.words[phrase.start : phrase.end] and not text.at(index).endswith("ing"):
        return Phrase(phrase.start, text.words.index("to", phrase.start))
    return phrase


def _activity(text: Words, index: int) -> Phrase | None:
    if not text.at(index).endswith("ing") or text.at(index) in ("seeing", "hearing", "knowing"):
        return None
    return _verb_phrase(text, index)


def _verb_phrase(text: Words, index: int) -> Phrase | None:
    end = content_end(text, index)
    phrase = _extended(text, index, end) if 0 < end - index <= MAX_WORDS else None
    if not phrase or (text.at(phrase.end - 1) in _VAGUE and text.at(phrase.end - 1) != "things"):
        return None
    is_bare = phrase.end - index == 1 and text.at(index).removesuffix("ing") in _NEEDS_OBJECT
    return None if is_bare else phrase


def _deed(text: Words, index: int) -> Phrase | None:
    word = text.at(index)
    is_present = not word.endswith("ed") and word not in _TASK_VERBS
    return _verb_phrase(text, index) if is_present else None


def _practice(text: Words, index: int) -> Phrase | None:
    """Reads a habit, such as "I run". "I run into errors" and "I run the script" are none."""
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


def _clause_end(text: Words, index: int) -> int:
    while (word := text.at(index)) not in _CLAUSE_BREAKS and (is_word(word) or word in ("&", "%", "$", GAP)):
        if word == "and" and text.at(index + 1) in ("i", "my", "it", "we", "always", "never", "please"):
            break
        index += 1
    return index


def _title(text: Words, index: int) -> Phrase | None:
    """Reads what follows "my favorite movie is", which may hold any word."""
    while text.at(index) in _FILLERS or text.at(index) in ("a", "an", "probably"):
        index += 1
    if text.at(index) == GAP:
        return Phrase(index, index + 1) if len(text.written(index, index + 1)) <= 80 else None
    end = _clause_end(text, index)
    if not text.is_capitalized(index) and text.at(index) != "the":
        phrase = _taste(text, index) or _infinitive(text, index)
        return joined(text, phrase, noun) if phrase else None
    while end > index + 2 and not text.is_capitalized(end - 1) and text.at(end - 1) in FUNCTION_WORDS:
        end -= 1
    capitals = [
        place for place in range(index, end) if text.is_capitalized(place) or text.at(place).isdigit()
    ]
    end = capitals[-1] + 1 if capitals else end
    is_vague = not capitals and not _VAGUE.isdisjoint(text.words[index:end])
    return Phrase(index, end) if 0 < end - index <= 8 and not is_vague else None


def _titles(text: Words, index: int) -> Phrase | None:
    return _taste(text, index) or _title(text, index)


READERS: dict[str, Reader] = {
    "activity": _activity,
    "deed": _deed,
    "infinitive": _infinitive,
    "practice": _practice,
    "preferred": _preferred,
    "taste": _taste,
    "title": _title,
    "titles": _titles,
}
