"""One tenant's view of one version. Every cache lives here, and the next version inherits what still holds."""

import unicodedata
from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from operator import attrgetter
from threading import Lock
from typing import Any, TypeVar, cast

import pyarrow as pa

from factfold.common.schema import MESSAGES, TIMESTAMP, with_later_columns
from factfold.common.values import trimmed
from factfold.reader.cache import Cache
from factfold.reader.records import CoveredFact, Fact, Interval
from factfold.reader.sorted_file import SortedFile
from factfold.store.manifest import Manifest
from factfold.store.table import VersionedTable
from factfold.store.unsealing import key_of, unsealed

Record = TypeVar("Record", bound=Fact | Interval)
Built = TypeVar("Built")

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_FACTS_KEPT = 50_000
_INDEXED_TEXTS_KEPT = 50_000
_VECTOR_NUMBERS_KEPT = 8_000_000
# Message groups hold embeddings and are large. The other tables stay in memory once read.
_MESSAGE_BYTES_KEPT = 200_000_000


class Snapshot:
    def __init__(self, table: VersionedTable, manifest: Manifest, stamp: object, tenant: str) -> None:
        self.manifest = manifest
        self.stamp = stamp
        self.tenant = tenant
        self.sensitive = set(manifest.sensitive_predicates)
        self._table = table
        self._sealer = key_of(manifest) if self.sensitive else None
        self._files: dict[str, SortedFile] = {}
        self._opening = Lock()
        self._facts = Cache(_FACTS_KEPT)
        self.index = Cache(_INDEXED_TEXTS_KEPT)
        self.vector = Cache(_VECTOR_NUMBERS_KEPT)
        # These two go by the parts that their values came from.
        self._message_groups = Cache(_MESSAGE_BYTES_KEPT, attrgetter("nbytes"))
        self._from_messages = Cache(_INDEXED_TEXTS_KEPT)

    def inherit(self, older: "Snapshot") -> None:
        """Keep what it read from parts that this version has too. An erasure replaces every part that it touches."""
        shared = {part.path for file in self.manifest.tables.values() for part in file.files}
        with older._opening:
            self._files = {path: file for path, file in older._files.items() if path in shared}
        self._message_groups.inherit(older._message_groups, lambda key: key[0] in shared)
        self._from_messages.inherit(
            older._from_messages, lambda key: all(place[0] in shared for place in key)
        )
        # The vectors are of facts' words, which may be a forgotten person's if that version has been rewritten.
        if self._table.stamp(older.manifest.version) == older.stamp:
            self.vector.inherit(older.vector, lambda _: True)

    def files(self, name: str) -> dict[str, SortedFile]:
        """By path. Raises FileNotFoundError if the version has been pruned or rewritten meanwhile."""
        with self._opening:
            parts = self.manifest.tables[name].files
            for part in parts:
                if part.path not in self._files:
                    key = "alias" if name == "identities" else "subject"
                    self._files[part.path] = SortedFile(
                        self._table.open(part), self.tenant, keeps_rows=name != "messages", key=key
                    )
            return {part.path: self._files[part.path] for part in parts}

    def rows(self, name: str, subject: str) -> pa.Table:
        return _joined(name, [file.rows(subject) for file in self.files(name).values()])

    def person(self, given_id: object) -> str:
        """The subject whose id or alias this is."""
        name = trimmed(given_id)
        if "identities" not in self.manifest.tables:
            return name
        subjects = self.rows("identities", unicodedata.normalize("NFC", name))["subject"].to_pylist()
        return str(subjects[0]) if subjects else name

    def aliases(self, subject: str) -> list[str]:
        import pyarrow.compute as pc

        files = self.files("identities").values() if "identities" in self.manifest.tables else ()
        own = (file.all_rows().filter(pc.field("subject") == subject) for file in files)
        return [alias for rows in own for alias in rows["alias"].to_pylist() if alias != subject]

    def from_messages(self, subject: str, build: Callable[[pa.Table], Built]) -> Built:
        """What `build` makes of the subject's messages. It is kept for as long as they stay the same."""

        def find() -> tuple[tuple[str, int, int, int], ...]:
            files = self.files("messages")
            return tuple((path, *place) for path, file in files.items() for place in file.places(subject))

        def read() -> Built:
            files = self.files("messages")
            found = [next(iter(files.values())).empty]
            for path, group, start, count in places:
                rows = self._message_groups((path, group), partial(files[path].file.read, None, [group]))
                found.append(rows.slice(start, count))
            # A part that an earlier format wrote lacks some columns.
            found = [
                with_later_columns("messages", rows).select(MESSAGES.names).cast(MESSAGES) for rows in found
            ]
            return build(_joined("messages", found))

        places = self.index(("messages", subject), find)
        return cast("Built", self._from_messages(places, read))

    def facts(self, subject: str) -> list[Fact]:
        """Of every status, with those that are covered or have expired. The list is shared: do not change it."""

        def read() -> list[Fact]:
            facts = self.records(Fact, self.rows("facts", subject))
            return with_covered(facts, self.covered(subject))

        facts: list[Fact] = self._facts(subject, read)
        return facts

    def covered(self, subject: str | None = None) -> list[CoveredFact]:
        """The lasting facts that temporary statements hide: the subject's, or the whole tenant's."""
        table = self.manifest.tables.get("covered_facts")
        if table is None or not table.rows:
            return []
        (file,) = self.files("covered_facts").values()
        return self.records(CoveredFact, file.all_rows() if subject is None else file.rows(subject))

    def history(self, subject: str) -> list[Interval]:
        return self.records(Interval, self.rows("history", subject))

    def ended_values(self, subject: str, held_ids: Collection[str]) -> list[tuple[str, datetime, datetime]]:
        """Each value that held once and is none of the facts that hold now, with its start and its end."""
        return [
            (interval.object, interval.valid_from, interval.valid_to)
            for interval in self.history(subject)
            if interval.valid_to and interval.fact_id not in held_ids
        ]

    def records(self, kind: type[Record], rows: pa.Table) -> list[Record]:
        """Rows as objects, with sensitive values unsealed or, without the key, left out."""
        return as_records(kind, self._readable(rows))

    def fact_table(self, predicate: str | None = None) -> pa.Table:
        """The tenant's facts, with sensitive values treated as in `records`."""
        import pyarrow.compute as pc

        (file,) = self.files("facts").values()
        rows = with_later_columns("facts", file.all_rows())
        return self._readable(
            rows if predicate is None else rows.filter(pc.equal(rows["predicate"], predicate))
        )

    def _readable(self, rows: pa.Table) -> pa.Table:
        readable = unsealed(self.manifest, rows, self._sealer) if self.sensitive else rows
        # Sealed values were in the order of their ciphertext.
        return (
            rows
            if readable is rows
            else readable.sort_by([(name, "ascending") for name in ("subject", "predicate", "object")])
        )


def _joined(name: str, pieces: list[pa.Table]) -> pa.Table:
    filled = [rows for rows in pieces if rows.num_rows] or pieces[:1]
    if len(filled) == 1:
        return filled[0]
    from factfold.store.ordering import in_order

    return in_order(name, pa.concat_tables(filled))


def as_records(kind: type[Record], rows: pa.Table) -> list[Record]:
    columns = (_python_values(rows.column(name)) for name in kind.__match_args__)
    records: list[Any] = [*map(kind, *columns)]
    # These are passed by name, and few facts have them.
    names = [name for name in ("expires_at", "is_change", "segment") if name in rows.column_names]
    if all(rows[name].null_count == rows.num_rows for name in names):
        return records
    named = zip(*(_python_values(rows[name]) for name in names), strict=True)
    return [
        replace(one, **dict(zip(names, own, strict=True))) for one, own in zip(records, named, strict=True)
    ]


def with_covered(facts: list[Fact], covered: list[CoveredFact]) -> list[Fact]:
    """Both lists as one, in the table's order."""
    both = [*facts, *covered]
    return sorted(both, key=attrgetter("subject", "predicate", "object")) if covered else facts


def _python_values(column: pa.ChunkedArray) -> list[Any]:
    if column.type != TIMESTAMP:
        return cast("list[Any]", column.to_pylist())
    # Arrow's own conversion of times took most of a look-up.
    counts = (count for chunk in column.chunks for count in chunk.view(pa.int64()).to_pylist())
    return [None if count is None else _EPOCH + timedelta(microseconds=count) for count in counts]
