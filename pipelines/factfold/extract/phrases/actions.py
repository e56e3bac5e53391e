"""Phrases that may hold a verb: tastes, habits, titles and orders."""

from factfold.extract.phrases.nouns import (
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
from factfold.extract.words import GAP, Words, listed

_PREPOSITIONS = listed("prepositions")
_SPOILERS = listed("spoilers")
_VAGUE = listed("vague", "vague_alone")
_GENERIC = listed("generic")
_FILLERS = listed("fillers")
_TASK_VERBS = listed("task_verbs")
_PRACTICES = listed("practices")
_ROUTINES = listed("routines")
_ORDER_VERBS = listed("order_verbs")
_NEEDS_OBJECT = frozenset(["go", "spend", "play", "listen", "work"])
_PEP = listed("pep")
_CLAUSE_BREAKS = frozenset(
    ["but", "because", "since", "so", "though", "although", "btw", "lol", "thanks", "i"]
)


def _extended(text: Words, start: int, end: int) -> Phrase | None:
    """Takes in what qualifies a liking ("coffee with milk"), and refuses one that is left unfinished."""
    while (word := text.at(end)) in _PREPOSITIONS or word in ("a", "an", "the", "my", "our", "without"):
        following = past_determiners(text, end + 1)
        further = content_end(text, following)
        if further == following:
            return None if text.at(following) in _SPOILERS else Phrase(start, end)
        is_aside = word == "for" or text.at(further - 1) in _VAGUE or text.at(following) == "general"
        if further - start > MAX_WORDS and word == "into":
            return None
        if further - start > MAX_WORDS or is_aside:
            break
        end = further
    # The participle of "flights leaving after noon".
    if end - start > 1 and text.at(end - 1).endswith("ing") and text.at(end) in ("after", "before"):
        return None
    # The adjective of "a safe, inviting place".
    if text.at(end - 2) in ("a", "an") and text.at(end) == "," and content_end(text, end + 1) > end + 2:
        return None
    is_unfinished = text.at(end) in _SPOILERS and text.at(end + 1) not in ("is", "days", "are")
    return None if is_unfinished and text.at(end) not in ("each", "not") else Phrase(start, end)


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
    if text.at(index - 1) in ("and", "but") and {"always", "never", "please"}.isdisjoint(text.words[:index]):
        return None
    is_standing = " ".join(text.words[index : index + 3]).startswith(("always ", "never ", "do not ever"))
    return _request(text, index) if is_standing else None


READERS: dict[str, Reader] = {
    "activity": _activity,
    "deed": _deed,
    "infinitive": _infinitive,
    "order": _order,
    "practice": _practice,
    "preferred": _preferred,
    "request": _request,
    "taste": _taste,
    "title": _title,
    "titles": _titles,
}
