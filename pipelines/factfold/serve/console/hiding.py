"""Keeps sensitive values out of what the console is sent, until someone asks for them."""

import hmac
import html
import secrets
from collections.abc import Iterable
from typing import Any

from factfold.common.values import compared
from factfold.serve.http.access import Caller
from factfold.store.erasures import STAND_IN
from factfold.store.manifest import Manifest

Row = dict[str, Any]

HIDDEN = "••••••"
_ERASED = "(erased)"
_SALT = secrets.token_bytes(32)
_TEXTS = ("object", "quote", "earlier_quote", "reason", "text")


class Hider:
    def __init__(self, manifest: Manifest, *, reveal: bool = False) -> None:
        self._predicates = {
            name for name, info in manifest.predicates.items() if info.sensitive and not reveal
        }
        self._values: set[str] = set()

    def learn(self, predicate: str, rows: Iterable[Row]) -> None:
        """A sensitive value may also stand in the quote or the note of another predicate."""
        if predicate in self._predicates:
            self._values |= {compared(row["object"]) for row in rows if row["object"] and not is_erased(row)}

    def row(self, row: Row, predicate: str | None = None) -> Row:
        predicate = predicate or row.get("predicate")
        shown = row | {name: self.text(row[name], predicate) for name in _TEXTS if row.get(name)}
        if "value_key" in row:
            # The page only needs to tell which rows are about one value.
            shown["value_key"] = hmac.digest(_SALT, row["value_key"].encode(), "sha256").hex()[:16]
        if is_erased(row):
            return shown | {"object": _ERASED, "is_hidden": False}
        return shown | {"is_hidden": shown.get("object") != row.get("object")}

    def text(self, text: str, predicate: str | None) -> str:
        return HIDDEN if predicate in self._predicates or self._shows(text) else text

    def block(self, block: str) -> str:
        """A line of the prompt block is `- predicate[ of entity]: value (grounds)`."""
        lines = []
        for line in block.split("\n"):
            name = html.unescape(line.partition(":")[0]).removeprefix("- ")
            is_sensitive = any(f"{name} ".startswith(f"{each} ") for each in self._predicates)
            is_hidden = line.startswith("- ") and (is_sensitive or self._shows(html.unescape(line)))
            lines.append(f"{line.partition(':')[0]}: {HIDDEN}" if is_hidden else line)
        return "\n".join(lines)

    def _shows(self, text: str) -> bool:
        text = compared(text)
        return any(value in text for value in self._values)


def is_erased(row: Row) -> bool:
    """Whether the row only keeps the place of a value that was erased."""
    value = row.get("object") or ""
    return value == _ERASED or value.startswith(STAND_IN)


def hider_for(caller: Caller, subject: str, reveal: bool) -> Hider:
    """One that knows every sensitive value that the subject has ever had."""
    hider = Hider(caller.service.table.manifest(), reveal=reveal)
    for interval in caller.reader.history(subject):
        hider.learn(interval.predicate, [{"object": interval.object}])
    return hider
