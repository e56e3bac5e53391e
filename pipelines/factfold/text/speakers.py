"""Tells whether a name in a group chat is the subject's own."""

import re
from functools import lru_cache

from factfold.text.words import words

_NOBODY = re.compile(r"user|human|me|you|customer|client|guest|anonymous|unknown")
# Two or three letters would turn up inside unrelated names.
_SHORTEST_PART = 3


@lru_cache(1000)
def is_subjects_name(name: str, subject: str) -> bool:
    """ "Ana Silva" is the name of `ana`, `asilva` and `ana.silva@example.org`."""
    parts, own = words(name), words(subject)
    return any(
        part == mine or (min(len(part), len(mine)) >= _SHORTEST_PART and _overlaps(part, mine))
        for part in parts
        for mine in own
    )


def _overlaps(part: str, mine: str) -> bool:
    return mine.startswith(part) or part.startswith(mine) or mine[1:] == part


@lru_cache(1000)
def is_someone_else(name: str, subject: str) -> bool:
    """Only a subject that is itself a name can tell. An id such as `u17` could be anyone's."""
    is_named = subject.replace(" ", "").isalpha() and not _NOBODY.fullmatch(subject.lower())
    return is_named and not any(map(_NOBODY.fullmatch, words(name))) and not is_subjects_name(name, subject)
