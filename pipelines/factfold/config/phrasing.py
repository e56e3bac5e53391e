"""The template language of phrasings: `my (usual|preferred) seat is [always] {object}`."""

import re

_PART = re.compile(r"\{[^{}]*\}|<[a-z_]+>|[^\s()\[\]|{},]+|\S")
_SLOT = re.compile(r"\{(?:object(?::[a-z_]+)?|name|entity)\}")
_WORD = re.compile(r"<[a-z_]+>|,|'s|\w+(?:['\u2019&./-]\w+)*[+#]*")
_CLOSERS = {"(": ")", "[": "]"}
_MAX_LENGTH = 400
_MAX_WORDINGS = 2000

Wording = tuple[str, ...]


def wordings(phrasing: str) -> list[Wording]:
    """Every sequence of words and slots that the phrasing allows."""
    if len(phrasing) > _MAX_LENGTH:
        raise ValueError(f"a phrasing may have {_MAX_LENGTH} characters at most")
    try:
        found = _choices(_PART.findall(phrasing.rstrip(".!"))[::-1], closer=None)
        for wording in found:
            slots = [part.strip("{}").partition(":")[0] for part in wording if part[0] == "{"]
            if "object" not in slots or len(slots) != len(set(slots)):
                raise ValueError("it needs {object}, and may have each slot only once")
            if wording == ("{object}",):
                raise ValueError("it needs a word beside {object}")
    except ValueError as error:
        raise ValueError(f"cannot use the phrasing {phrasing!r}: {error}") from None
    return found


def _choices(parts: list[str], closer: str | None) -> list[Wording]:
    """Takes parts from the end of the list, up to the closing bracket."""
    finished: list[Wording] = []
    current: list[Wording] = [()]
    while (part := parts.pop() if parts else None) != closer:
        if part is None:
            raise ValueError(f"a `{closer}` is missing")
        if part == "|":
            finished, current = finished + current, [()]
            continue
        if part in _CLOSERS:
            options = _choices(parts, _CLOSERS[part]) + [()] * (part == "[")
        elif _SLOT.fullmatch(part) or _WORD.fullmatch(part):
            options = [(part,)]
        else:
            raise ValueError(f"`{part}` is not a word, a (choice|of words), an [optional word] or {{object}}")
        if len(finished) + len(current) * len(options) > _MAX_WORDINGS:
            raise ValueError(f"it allows more than {_MAX_WORDINGS} wordings; split it")
        current = [start + option for start in current for option in options]
    return finished + current
