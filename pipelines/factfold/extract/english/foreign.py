"""Tells messages that are not in English, by their letters and their commonest words."""

import re

from factfold.extract.english.words import listed

_FOREIGN = listed("foreign")
_ENGLISH = listed("stops", "spoilers", "verbs", "prepositions") | {"the", "my", "our"}
_WORD = re.compile(r"[^\W\d_]+")
_LAST_LATIN = "\u024f"
_ENOUGH_CHARACTERS = 400


def is_foreign(message: str) -> bool:
    """Returns whether the message is in another language. One too short to tell counts as English."""
    start = message[:_ENOUGH_CHARACTERS].lower()
    if start.isascii() and _FOREIGN.isdisjoint(start.split()):
        return False
    words = _WORD.findall(start)
    english, foreign = (sum(word in known for word in words) for known in (_ENGLISH, _FOREIGN))
    if sum(len(word) for word in words if word[0] > _LAST_LATIN) > sum(map(len, words)) / 2:
        return True
    accented = sum(not word.isascii() for word in words)
    return len(words) > 2 and (
        (foreign > english and foreign + accented > 1) or (accented > 1 and not english)
    )
