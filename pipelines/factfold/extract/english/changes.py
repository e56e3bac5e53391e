"""Tells whether a clause denies, stops or replaces something lasting about the speaker.

A change is kept as a note, and ends nothing. Only `endings` ends facts, where the words name the value.
"""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from factfold.extract.english.phrases.kinds import KINDS
from factfold.extract.english.words import Phrases, Words, listed

PERSONAL = frozenset(["i", "my", "we", "our", "me", "us", "mine"])

_OF_THE_TASK = listed("of_the_task")
_OF_THE_MOMENT = listed("of_the_moment")
_LASTING_VERBS = listed("lasting_verbs")
_ENDING_VERBS = listed("ending_verbs")
_SURE = Phrases("sure_changes")
_PERSONAL_CHANGES = Phrases("personal_changes")
_NEWS = Phrases("news")
_CORRECTIONS = Phrases("corrections")
_HELPERS = listed("fillers", "helpers")
_FOR_ONCE = re.compile(
    r"\b(?:today|tonight|tomorrow|yet|right now|for now|at the moment|this (?:time|morning|afternoon|week|weekend))\b"
)
_USED_TO = re.compile(
    r"(?<!\bam )(?<!\bare )(?<!\bis )(?<!\bbe )(?<!\bget )(?<!\bgot )(?<!ing )(?<!\bnot )\bused to\b"
)
_NEGATION = re.compile(r"\b(?:not|never|no)\b")
_NOW = re.compile(
    r"(?<!right )(?<!for )(?<!by )(?<!just )(?<!until )\bnow\b(?! that| i (?:need|want|see|get))"
)
_NOT_AGAIN = re.compile(
    r"\bno_longer\b|\banymore\b(?! (?!and|but|so|because|since|though|at|as|lol|tbh|i\b)\w)"
    r"|\b(?:never|(?:will|would) not) (?:\w+ ){0,6}(?:again|back)\b|\bever since .*\bnot\b"
)
# Here a verb of the moment tells of a taste that has turned.
_ESTRANGED = re.compile(
    r"\b(?:care less|(?:find|care|interested|feel|get)\b.* (?:now|anymore|these days)|no_longer)\b"
)
_PAST = listed("deeds") | {"was", "made", "came", "paid", "said"}
_LATELY = re.compile(
    r"\b(?:today|yesterday|just|finally|on \w+day|last (?:week|month|night)|this (?:week|morning))\b"
)
_MILESTONES = listed("milestones").union(*(KINDS[kind] for kind in ("job", "pet", "dwelling")))
# A thing of the speaker's, by its name.
_NAMED = re.compile(r"\b(?:[Tt]he|[Mm]y|[Oo]ur) [A-Z][a-z]")
_HAVE_NONE = re.compile(r"(?:i|we) (?:do not have|have no|have not got) ")
_BELONGINGS = frozenset(["allergy", "allergies"]).union(
    *(KINDS[kind] for kind in ("pet", "relative", "possession"))
)
_LONGEST_SLIP = 6
_MUSING = re.compile(r"\b(?:wonder(?:ing)?|thinking about|curious|people|society)\b")
_WISH = re.compile(r"\b(?:want|wanna|need(?:ed)?|would|will|please|let|can you|try|have to)\b")
_STATES = frozenset(["a", "an", "on", "at", "with", "in", "find"])
_OF_THE_TALK = listed("spoilers", "order_verbs", "lead_ins", "question_openers") | {"sounds", "now", "works"}
CUES = (
    {"anymore", "no_longer", "not", "never", "no", "now", "used", "again"}
    | _ENDING_VERBS
    | listed("milestones")
    | {cue for phrases in (_SURE, _PERSONAL_CHANGES, _NEWS, _CORRECTIONS) for cue in phrases.cues}
)


def is_change(text: Words, *, is_news: bool) -> bool:
    """Returns whether the words tell of a change. With `is_news` they open a conversation, so no task is in hand."""
    if not _OF_THE_TASK.isdisjoint(text.words):
        return False
    if is_news and text.words[:2] != ["i", "am"] and _is_an_event(text):
        return True
    if CUES.isdisjoint(text.words):
        return False
    is_personal = not PERSONAL.isdisjoint(text.words)
    verb = _verb(text)
    if is_news and _NEWS.occur_in(text):
        return True
    if verb in _OF_THE_MOMENT and text.at(0) in ("i", "we") and not _ESTRANGED.search(text.plain):
        return verb in ("want", "need", "going") and bool(_NOT_AGAIN.search(text.plain))
    if (is_personal or is_news) and (
        _SURE.occur_in(text) or _USED_TO.search(text.plain) or _NOT_AGAIN.search(text.plain)
    ):
        return not _MUSING.search(text.plain)
    if is_personal and _PERSONAL_CHANGES.occur_in(text):
        return not _MUSING.search(text.plain)
    if verb in _ENDING_VERBS:
        return text.at(0) in ("i", "we") or is_personal or is_news
    if _FOR_ONCE.search(text.plain):
        return False
    if _HAVE_NONE.match(text.plain):
        return any(word in _BELONGINGS or word[:-1] in _BELONGINGS for word in text.words)
    if text.at(0) in ("i", "we") and _NEGATION.search(" ".join(text.words[1:4])):
        return verb in _LASTING_VERBS or (verb in ("a", "an") and text.at(1) in ("am", "are"))
    if not (_NOW.search(text.plain) or "again" in text.words) or _WISH.search(text.plain):
        return False
    if text.at(0) in ("i", "we"):
        return verb in _LASTING_VERBS or verb in _STATES or verb[:1].isdigit() or _is_a_sort(verb)
    return (
        "again" not in text.words
        and text.at(0) not in _OF_THE_TALK
        and (is_news or text.at(0) in ("my", "our") or "me" in text.words)
    )


def _is_a_sort(word: str) -> bool:
    return any(word in KINDS[kind] for kind in ("diet", "trait", "relationship", "condition"))


def is_correction(text: Words, stated: Sequence[str]) -> bool:
    """Returns whether the words put right something said before. `stated` are the last message's values."""
    if not _OF_THE_TASK.isdisjoint(text.words):
        return False
    if text.at(0) == "*" or _CORRECTIONS.occur_in(text):
        return True
    if not stated or "?" in text.words:
        return False
    values = {value.lower() for value in stated}
    if any(f" not {value} " in f" {text.plain} " for value in values):
        return True
    if len(text.words) > _LONGEST_SLIP:
        return False
    # "Sorry, Unisys", and "ASTRONOMY omg" after "astrology".
    others = [word for word in text.words if len(word) > 4 and word.rstrip("s") not in " ".join(values)]
    is_apology = text.at(0) in ("sorry", "oops") and text.at(1) == ","
    return (is_apology and text.is_capitalized(2) and text.at(2) != "i") or any(
        get_close_matches(word, values, cutoff=0.75) for word in others
    )


def _is_an_event(text: Words) -> bool:
    """Tells "They made me head chef!" and "The wedding was on Saturday" from "I burnt the toast today"."""
    if "!" not in text.words and not _LATELY.search(text.plain):
        return False
    is_past = not _PAST.isdisjoint(text.words) or any(word.endswith("ed") for word in text.words[:5])
    return is_past and (not _MILESTONES.isdisjoint(text.words) or bool(_NAMED.search(text.text)))


def _verb(text: Words) -> str:
    """Gives the word after "I" and its helpers or, in a clause about another, the first verb of ending."""
    if text.at(0) in ("i", "we"):
        return next((word for word in text.words[1:] if word not in _HELPERS), "")
    return next((word for word in text.words[1:6] if word in _ENDING_VERBS), "")
