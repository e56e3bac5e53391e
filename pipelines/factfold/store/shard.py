"""One shard of the warehouse: the SQL graph, on its tables and its events."""

import glob
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from factfold.engine.connections import Connection
from factfold.engine.graph import Graph
from factfold.errors import StoreError
from factfold.store.encryption import Sealing
from factfold.store.fields import with_fields
from factfold.store.repeats import REPEATS
from factfold.store.segments import Segment, copy_to_segments, no_events, parquet_files, read_segments
from factfold.store.tables import TABLES

# Once this many files are smaller than this, they become one.
_MAX_SMALL_SEGMENTS, _SMALL_ROWS = 16, 100_000
# Offered to anyone who opens the file.
_VIEWS = {
    "events": "select * exclude (fields, slice_key), "
    "record_json(kind, fields, predicate, object, op, confidence, entity, until) as fields from round_events",
    "episodes": "episodes",
    "observations": "observations",
}


class Shard(Graph):
    """Queries read every stored table in the clear. `main.<table>` is the table as it is stored."""

    def __init__(self, con: Connection, path: Path) -> None:
        super().__init__(con, {*TABLES, "rejects"})
        self.folder = events_folder(path)
        self.sealing = Sealing()
        self.segments: list[Segment] = []
        # As JSON. No other connection can change them, and an error closes this one.
        self._settings: dict[str, str] | None = None

    def load(self) -> None:
        """Offer the stored tables to the graph."""
        self.sealing = Sealing.of(self.setting("layout"))
        if self.sealing.has_key:
            sealed = (name for name, table in TABLES.items() if table.sealed or table.sensitive)
            self.give(**{name: self.sealing.opened(name, f"main.{name}") for name in sealed})
        self.segments = [Segment(*row) for row in self.con.execute("from segments order by all").fetchall()]
        if lost := [file for file in self._files(self.segments) if not file.exists()]:
            raise StoreError(
                f"{lost[0]} is missing. Restore `warehouse/` from a backup, or run `factfold run`."
            )
        self.give(no_events=no_events())
        stored = read_segments(self._files(self.segments)) if self.segments else "no_events"
        self.give(events=self._with_fields(f"({self.sealing.opened('events', stored, self.paths)})"))
        self.add_steps(REPEATS)

    @property
    def features(self) -> list[str]:
        return ["gaps"] if self.scalar("select count(gap_microseconds) from sources") else []

    @property
    def paths(self) -> list[str]:
        return sorted({path for segment in self.segments for path in segment.paths})

    def setting(self, name: str, default: Any = None) -> Any:
        if self._settings is None:
            self._settings = dict(self.con.execute("select name, value from settings").fetchall())
        return json.loads(self._settings[name]) if name in self._settings else default

    def save_settings(self, **settings: Any) -> None:
        settings = {name: value for name, value in settings.items() if value != self.setting(name)}
        if not settings:
            return
        self._settings = None
        self.con.execute("delete from settings where list_contains(?, name)", [list(settings)])
        self.con.execute(
            "insert into settings select unnest(?), unnest(?)",
            [list(settings), [json.dumps(value) for value in settings.values()]],
        )

    def insert(self, table: str, query: str) -> None:
        """Store rows that are in the clear."""
        relation = query if query.isidentifier() else f"({query})"
        self.run(f"insert into main.{table} by name", self.sealing.sealed(table, relation))

    def delete(self, table: str, query: str, keys: Sequence[str], condition: str = "true") -> None:
        """Delete the rows that share these columns with a row of the query, which `condition` knows as `gone`."""
        matches = " and ".join(f"{table}.{key} = gone.{key}" for key in keys)
        self.run(f"delete from main.{table} using", query, f"as gone where {matches} and ({condition})")

    def replace_segments(self, old: Sequence[Segment], new: Sequence[Segment]) -> None:
        """The old files stay until `sweep`, since the transaction may yet fail."""
        if old:
            self.con.execute(
                "delete from segments where list_contains(?, name)", [[each.name for each in old]]
            )
        if new:
            self.con.executemany(
                "insert into segments values (?, ?, ?, ?, ?)", [list(vars(each).values()) for each in new]
            )
        if old or new:
            self.load()

    def remove_events(self, rows: pa.Table) -> None:
        """Remove the events that equal one of these rows in all of its columns, of which `read_id` is one."""
        if not rows.num_rows:
            return
        read_ids = rows["read_id"].unique().to_pylist()
        old = [
            each
            for each in self.segments
            if any(each.first_read_id <= key <= each.last_read_id for key in read_ids)
        ]
        self.give(removed_events=rows)
        matches = " and ".join(f"kept.{key} is not distinct from gone.{key}" for key in rows.column_names)
        new = (self._rewritten([each], f"anti join removed_events as gone on {matches}") for each in old)
        self.replace_segments(old, [segment for written in new for segment in written])

    def compact(self) -> None:
        """Each query opens every file, and each night adds one."""
        small = [segment for segment in self.segments if segment.row_count < _SMALL_ROWS]
        if len(small) >= _MAX_SMALL_SEGMENTS:
            self.replace_segments(small, self._rewritten(small, "order by read_id, line"))

    def sweep(self) -> None:
        """Delete the files that were replaced, or that a killed run left."""
        for file in {*self.folder.iterdir()} - {*self._files(self.segments)}:
            file.unlink()

    def offer_views(self) -> None:
        """Views for people who open the file with plain DuckDB. Sealed values stay sealed in them."""
        # What the graph skips follows from the events, the rules and the lookups.
        inputs = [str(self.folder), self.segments, self.setting("rules"), self.setting("lookups")]
        wanted = hashlib.sha256(repr(inputs).encode()).hexdigest() if self.segments else None
        if self.setting("views") == wanted:
            return
        statements = {name: f"drop view {name};" for name in _VIEWS}
        if self.segments:
            files = parquet_files([f"{glob.escape(str(self.folder))}/*.parquet"])
            self.give(round_events=self._with_fields(files), lookup_values="from main.lookup_values")
            statements = {}
            for name, query in _VIEWS.items():
                text, macros = self.standalone(query)
                statements |= {macro: each.replace("temp macro", "macro") for macro, each in macros.items()}
                statements[name] = f"create or replace view {name} as {text};"
        script = "\n".join(statements.values())
        digest = hashlib.sha256(script.encode()).hexdigest()
        with self.transaction():
            if digest != self.setting("view_script") or not self.setting("views"):
                self.con.execute(script)
            self.save_settings(views=wanted, view_script=digest)

    def _with_fields(self, relation: str) -> str:
        return with_fields(relation, self.paths)

    def _files(self, segments: Sequence[Segment]) -> list[Path]:
        return [self.folder / segment.name for segment in segments]

    def _rewritten(self, segments: Sequence[Segment], clause: str) -> list[Segment]:
        query = f"select kept.* from {read_segments(self._files(segments))} as kept {clause}"
        return copy_to_segments(self, query, self.folder)


def events_folder(shard_path: Path) -> Path:
    return shard_path.with_name(shard_path.stem.replace("shard", "events"))
