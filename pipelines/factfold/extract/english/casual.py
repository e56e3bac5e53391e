"""Supplies what quick typing leaves out: the "I" of a sentence, and the comma before a question."""

import re

from factfold.extract.english.phrases.kinds import KINDS
from factfold.extract.english.words import Words, listed

_DEEDS = listed("deeds")
_NOT_DEEDS = listed("not_deeds")
_ADVERBS = frozenset(["just", "finally", "recently", "already", "officially", "still", "really", "never"])
SORTS = listed("parents", "newcomers").union(*(KINDS[kind] for kind in ("job", "condition", "diet", "trait")))
_OF_ONESELF = frozenset(
    ["single", "new", "retired", "working", "freelance", "first-time", "lifelong", "total"]
)
# Each opening, with the words that it lacks.
_OPENINGS = re.compile(
    r"""(?P<i_have>been\ (?!a\ while|there))
      | (?P<i>(?:can|could)\ not\ (?:eat|drink|have|stand|do|handle|face|drive|use|see|hear|care)\b
          | do\ not\ (?:like|eat|drink|have|own|live|work|smoke|drive)\b | have\ not\ | no_longer\ (?:live|work|\w+\ )
          | (?:love|hate|live\ in|work\ (?:at|as|for|in))\ )
      | (?P<i_am>(?:allergic\ to|based\ in|living\ in|obsessed\ with|new\ to|done\ with|(?:kinda|so)\ over
          | \w+\ intolerant)\b
          | not\ (?:a\ (?:big\ )?fan|into|vegan|vegetarian)\b)
      | (?P<i_am_a>(?:big|huge|massive|lifelong)\ (?:\S+\ ){0,2}(?:fan|lover|nerd)\b)""",
    re.VERBOSE,
)
_WE = re.compile(r"me (?:and|n|&) my (?:\S+ ){1,2}?(?=(?:are|have|both|just|run|own|live|keep|got|\w+ed) )")
_GREETING = re.compile(
    r"(?:its|it is|this is) (?!me |that |back |not |over |happening )(?=[^\W\d]+ (?:again|here)\b)"
)

_ASKS = listed("asks")
_ASKS_HOW = frozenset(["what", "how", "where", "why", "when"])
_AFTER_HOW = listed("after_how")
_AFTER_ANY = listed("after_any")
# After one of these, a question word goes on with the statement: "I know how much it costs".
_GOES_ON = listed("verbs", "prepositions", "takes_a_clause") | _ASKS_HOW
_GOES_ON |= {"which", "who", "that", "i", "always", "never", "not", "please"}


def with_subject(text: Words) -> Words:
    """Gives "I am a nurse" for "nurse here", and "I got a dog" for "got a dog". Other text stays as it is."""
    first = text.at(0)
    if first in ("i", "my", "we", "the", ""):
        return text
    start = int(first in _ADVERBS)
    verb = text.at(start)
    if found := _OPENINGS.match(text.plain, start and len(first) + 1):
        return text.spliced(0, 0, str(found.lastgroup).split("_"))
    if verb in _DEEDS or (verb.endswith("ed") and verb not in _NOT_DEEDS and not _is_name(text, start)):
        return text.spliced(0, 0, ["i", "have"] if first == "never" else ["i"])
    if found := _WE.match(text.plain):
        return text.spliced(0, found[0].count(" "), ["we"])
    if "here" in text.words[1:6] and (here := text.words.index("here")) and text.at(here - 1) in SORTS:
        return text.spliced(here, here + 1).spliced(0, 0, ["i", "am"] + ["a"] * (first not in ("a", "an")))
    if (sort := _opening_sort(text)) and text.at(sort) in (",", "of", "and", "with") and text.at(sort + 1):
        return text.spliced(0, 0, ["i", "am", "a"])
    if text.at(1) == "'s" and (first in KINDS["pet"] or first in KINDS["relative"]):
        return text.spliced(0, 0, ["my"])
    if found := _GREETING.match(text.plain):
        return text.spliced(0, found[0].count(" "), ["my", "name", "is"]) if _is_greeted(text) else text
    return text


def _opening_sort(text: Words) -> int:
    """Gives the end of "single mum" in "single mum of twins", or 0."""
    return 2 if text.at(0) in _OF_ONESELF and text.at(1) in SORTS else 0


def _is_name(text: Words, index: int) -> bool:
    """Tells Fred in "Fred is tall" from a verb."""
    return text.at(index + 1) in ("is", "has", "was", "'s", "and", "are")


def _is_greeted(text: Words) -> bool:
    """Tells "it's Marta again" from "it's raining again"."""
    name = text.at(1 if text.at(0) == "its" else 2)
    return not name.endswith(("ing", "ed", "day")) and name not in listed("not_names", "not_callers")


def with_pause(text: Words) -> Words:
    """Puts a comma before a question that runs on from a statement: "im a nurse can u help"."""
    if _ASKS.isdisjoint(text.words[2:]):
        return text
    for index in range(2, len(text.words) - 1):
        before = text.words[index - 1]
        if text.words[index] in _ASKS and opens_a_question(text, index) and before not in _GOES_ON:
            if not before[0].isalnum() and before != ")":
                return text
            paused = text.spliced(index, index, [","])
            paused.spans[index] = (text.spans[index - 1][1],) * 2
            return paused
    return text


def opens_a_question(text: Words, index: int) -> bool:
    """Returns whether these two words begin a question or a request, even with no question mark."""
    word, following = text.at(index), text.at(index + 1)
    return (
        (word in _ASKS_HOW and following in _AFTER_HOW)
        or (word in ("can", "could", "would", "should") and following in ("you", "i"))
        or (word == "is" and following in ("it", "there"))
        or (word == "any" and following in _AFTER_ANY)
        or (word in ("give", "recommend", "suggest") and following == "me")
    )
