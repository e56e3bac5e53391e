"""Finds where a sentence makes a plain statement, and whether that statement is taken back."""

import re
from itertools import pairwise

from factfold.extract.english.casual import opens_a_question
from factfold.extract.english.phrases.nouns import is_word
from factfold.extract.english.words import Words, listed

_JOINERS = listed("joiners")
_LEAD_INS = listed("lead_ins")
_UNREAL = listed("unreal")
_UNREAL_OPENERS = listed("unreal_openers")
_QUESTION_OPENERS = listed("question_openers")
_UNSTATED = _UNREAL | _UNREAL_OPENERS | _QUESTION_OPENERS | {"?"}
_PASSING = listed("passing")
_CHANGES = listed("changes")
_REPORTING = frozenset(["said", "says", "wrote", "writes", "claims", "thinks", "replied"])
_TAGS = frozenset(["right", "correct", "no", "not", "yeah", "yes", "huh", "eh", "or"])
_FROM_NOW = re.compile(r"^(?:as of|starting)|my (?:first|last) day")
_DENYING = frozenset(["do", "does", "am", "is", "are", "'s", "actually", "really", "definitely", "even"])
_LEAD_IN_ENDS = frozenset(tuple(pair.split("_")) for pair in listed("lead_in_ends"))
_FOR_ONCE = frozenset(tuple(pair.split("_")) for pair in listed("for_once"))


def stated_end(text: Words) -> int:
    """Gives the position up to which the words are stated. The rest is asked, supposed or reported."""
    words = text.words
    if not _REPORTING.isdisjoint(words[-3:]) and "," in words[-6:]:
        return 0
    if _UNSTATED.isdisjoint(words):
        return len(words)
    is_opening = True
    for index, word in enumerate(words):
        if word in _UNREAL and not _is_harmless(text, index):
            return index
        if is_opening and (
            (
                word in _UNREAL_OPENERS
                and (index == 0 or text.at(index + 1) == "i")
                and not _is_time(text, index)
            )
            or (word in _QUESTION_OPENERS and _is_question(text, index))
        ):
            return index
        is_opening = word in _JOINERS or (is_opening and word in _LEAD_INS)
    if "?" not in words[-3:]:
        return len(words)
    # "I'm vegan, dinner ideas?" states something, and "I'm vegan, right?" does not.
    pause = max((index for index, word in enumerate(words) if word == ","), default=0)
    return pause if _TAGS.isdisjoint(words[pause:]) else 0


def _is_time(text: Words, index: int) -> bool:
    """Tells "after that trip", which has happened, from "after I move"."""
    return text.at(index) == "after" and (
        text.at(index + 1) in ("that", "years") or text.at(index + 1).isdigit()
    )


def _is_harmless(text: Words, index: int) -> bool:
    """Returns whether the word belongs to a title ("Toy Story") or a reminder ("as I said")."""
    if text.at(index - 1) == "i" and text.at(index) in ("said", "told"):
        return text.at(index - 2) in ("as", "like") or text.at(index + 1) == "you"
    return index > 0 and text.is_capitalized(index) and not text.text.isupper()


def _is_question(text: Words, index: int) -> bool:
    if text.at(index + 1) == "not" and text.at(index + 2) not in ("i", "you", "we", "it", "that", "they"):
        return False
    return (
        index == 0 or "?" in text.words or text.at(index + 1) in ("i", "you") or opens_a_question(text, index)
    )


def clause_starts(text: Words, end: int) -> list[int]:
    starts = [0]
    previous = ""
    for index, word in enumerate(text.words[: max(0, end - 1)]):
        if (
            word in _JOINERS
            or (word in _LEAD_INS and starts[-1] == index)
            or (previous, word) in _LEAD_IN_ENDS
            or (index == 1 and (previous, word) == ("it", "is") and "who" in text.words)
            or not (word.isalnum() or is_word(word))
        ):
            starts.append(index + 1)
        previous = word
    return starts if end else []


def _clause(text: Words, start: int) -> list[str]:
    for index in range(start, len(text.words)):
        if text.words[index] in (";", "but", "because", "so") or (text.words[index] == "i" and index > start):
            return text.words[start:index]
    return text.words[start:]


def is_passing(text: Words, start: int) -> bool:
    """Returns whether the clause is for one occasion: "I prefer the aisle this time"."""
    words = text.words[max(0, start - 4) : start] + _clause(text, start)
    if not _CHANGES.isdisjoint(text.words[start : start + 4]) or _FROM_NOW.search(text.plain):
        return False
    return not _PASSING.isdisjoint(words) or not _FOR_ONCE.isdisjoint(pairwise(words))


def as_it_was(text: Words, start: int) -> Words | None:
    """Gives the words that would have stated what a clause denies or ends."""
    opening = text.words[start : start + 6]
    if "no_longer" in opening:
        index = start + opening.index("no_longer")
        return text.spliced(index, index + 1)
    if "not" in opening and text.at((index := start + opening.index("not")) - 1) in _DENYING:
        return text.spliced(index - (text.at(index - 1) in ("do", "does")), index + 1)
    if opening[1:3] == ["have", "no"]:
        return text.spliced(start + 2, start + 3)
    if "used" in opening and "still" not in text.words[start:]:
        verb = start + opening.index("used")
        if text.at(verb + 1) == "to" and text.at(verb + 2) == "be":
            return text.spliced(verb, verb + 3, ["am" if opening[0] == "i" else "is"])
        if text.at(verb + 1) == "to" and {"am", "are", "is", "got"}.isdisjoint(opening[: verb - start]):
            return text.spliced(verb, verb + 2)
    return None
