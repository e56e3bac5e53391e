"""Treats a caller's ids and values as `sql/common/macros/values.sql` treats those in the logs."""

import re
import unicodedata

_SPACES = (
    "\t\n\f\r \xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000"
)
_RUN_OF_SPACES = re.compile(f"[{_SPACES}]+")
# Python lowers these two by their context; SQL goes letter by letter.
_PLAIN_LOWER = str.maketrans({"\u03a3": "\u03c3", "\u0130": "i"})


def trimmed(raw: object) -> str:
    """The text that a JSON value becomes in the table. None is the empty text, which matches nothing."""
    if raw is None:
        return ""
    if isinstance(raw, bool):
        return str(raw).lower()
    if isinstance(raw, float):
        return str(raw).removesuffix(".0")
    return str(raw).strip(_SPACES + "\ufeff")


def compared(raw: object, case_sensitive: bool = False) -> str:
    text = trimmed(raw) if case_sensitive else trimmed(raw).translate(_PLAIN_LOWER).lower()
    return _RUN_OF_SPACES.sub(" ", unicodedata.normalize("NFC", text))
