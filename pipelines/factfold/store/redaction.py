"""Takes forgotten people's ids out of file names and reasons. It knows them only by keyed hash."""

import re
from collections.abc import Mapping, Sequence

from factfold.store.decisions import Decisions
from factfold.store.tables import TABLES
from factfold.store.warehouse import Warehouse

ERASED = "[erased]"
_WORD = re.compile(r"[^\W_]+")
# An id, such as an e-mail address or a UUID, spans several words.
_MAX_WORDS = 12
# Such an id may as well be a day, a part's number or a folder.
_AMBIGUOUS = re.compile(r"\d{1,8}|..?")
_QUOTED = re.compile(r'"(.*)"', re.DOTALL)


class Names:
    def __init__(self, decisions: Decisions) -> None:
        self._decisions = decisions
        self._keys = {erasure.name_key for erasure in decisions.erasures} - {None}

    def __bool__(self) -> bool:
        return bool(self._keys)

    def within(self, text: str) -> set[str]:
        """The forgotten ids that stand in the text as whole words."""
        words = [match.span() for match in _WORD.finditer(text)] if self else []
        spans = {
            # An id may begin or end with a sign, as a phone number or a handle does.
            text[first:last]
            for index, (start, _) in enumerate(words)
            for _, end in words[index : index + _MAX_WORDS]
            for first, last in ((start, end), (max(start - 1, 0), end), (start, end + 1))
        }
        return {span for span in spans if self._decisions.name_key(span) in self._keys}

    def redacted(self, text: str) -> str:
        """Without the ids that can be nothing else, and without any id that it quotes whole."""
        found = self.within(text)
        text = _without({name for name in found if not _AMBIGUOUS.fullmatch(name)}, text)
        return _QUOTED.sub(lambda quote: f'"{ERASED}"' if quote[1] in found else quote[0], text)

    def redacted_reason(self, reason: str) -> str:
        """A reason has other people's words only where it quotes, or names a file."""
        return self.redacted(reason) if {'"', "/"} & {*reason} else reason

    def redacted_paths(self, warehouse: Warehouse, reads: Mapping[str, Sequence[int]]) -> dict[str, str]:
        """By each path that must change. `reads` are those of each path.

        A short id is taken for a name only where the file holds no one else's events.
        """
        parts = {part: self.within(part) for part in {part for path in reads for part in path.split("/")}}
        changed = {}
        for path, read_ids in reads.items():
            found = {name for part in path.split("/") for name in parts[part]}
            doubtful = {name for name in found if _AMBIGUOUS.fullmatch(name)}
            if doubtful and _holds_others(warehouse, read_ids, found):
                found -= doubtful
            if (new := _without(found, path)) != path:
                changed[path] = new
        return changed


def redact_ledger(warehouse: Warehouse, decisions: Decisions) -> None:
    """The warehouse must be written anew after this, since DuckDB keeps the old text."""
    if not (names := Names(decisions)):
        return
    with warehouse.open() as shard:
        query = "select path, list(read_id) from files join reads using (file_id) group by path"
        reads = dict(shard.con.execute(query).fetchall())
    paths = names.redacted_paths(warehouse, reads)
    with warehouse.open() as shard:
        for table, column in [(name, column) for name in TABLES for column in TABLES[name].may_name]:
            edits = paths
            if column != "path":
                texts = shard.scalar(f"select array(select distinct {column} from {table})")
                edits = {text: new for text in texts if (new := names.redacted_reason(text)) != text}
            shard.con.execute(
                f"update {table} set {column} = edits.new from "
                f"(select unnest(?::varchar[]) as old, unnest(?::varchar[]) as new) as edits "
                f"where {column} = edits.old",
                [[*edits], [*edits.values()]],
            )


def _without(names: set[str], text: str) -> str:
    for name in sorted(names, key=len, reverse=True):
        # A number beside other numbers is part of a date.
        edges = (
            (r"(?<!\d[-/:])", r"(?![-/:]\d)") if name.isdigit() and _AMBIGUOUS.fullmatch(name) else ("", "")
        )
        text = re.sub(rf"(?<![^\W_]){edges[0]}{re.escape(name)}{edges[1]}(?![^\W_])", ERASED, text)
    return text


def _holds_others(warehouse: Warehouse, read_ids: Sequence[int], subjects: set[str]) -> bool:
    query = (
        "select exists (from events where read_id in (from unnest($read_ids::integer[])) "
        "and not list_contains($subjects, subject))"
    )
    for number in warehouse.shards:
        with warehouse.open(number) as shard:
            if shard.scalar(query, read_ids=[*read_ids], subjects=sorted(subjects)):
                return True
    return False
