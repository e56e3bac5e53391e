"""One shard of the warehouse: the SQL graph, on its tables and its events."""

import glob
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from factfold.engine.connections import Connection
from factfold.engine.graph import Graph
from factfold.errors import StoreError
from factfold.store.encryption import Sealing
from factfold.store.features import add_features
from factfold.store.fields import with_fields
from factfold.store.segments import Segment, no_events, parquet_files, read_segments, write_segment
from factfold.store.tables import TABLES

# Once this many files are smaller than this, they become one.
_MAX_SMALL_SEGMENTS, _SMALL_ROWS = 16, 100_000
# Offered to anyone who opens the file.
_VIEWS = {
    "events": "select * exclude (fields), "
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
        self.features: list[str] = []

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
        self.features = self.setting("features", [])
        self.give(events=self._with_fields(f"({self.sealing.opened('events', stored, self.paths)})"))
        add_features(self, self.features)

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
        self.replace_segments(old, [segment for segment in new if segment])

    def compact(self) -> None:
        """Each query opens every file, and each night adds one."""
        small = [segment for segment in self.segments if segment.row_count < _SMALL_ROWS]
        if len(small) >= _MAX_SMALL_SEGMENTS and (merged := self._rewritten(small, "order by read_id, line")):
            self.replace_segments(small, [merged])

    def sweep(self) -> None:
        """Delete the files that were replaced, or that a killed run left."""
        for file in {*self.folder.iterdir()} - {*self._files(self.segments)}:
            file.unlink()

    def offer_views(self) -> None:
        """Views for people who open the file with plain DuckDB. Sealed values stay sealed in them."""
        wanted = [str(self.folder), self.paths, self.features] if self.segments else None
        if self.setting("views") == wanted:
            return
        files = parquet_files([f"{glob.escape(str(self.folder))}/*.parquet"])
        graph = Graph(self.con, TABLES)
        graph.give(round_events=self._with_fields(files))
        add_features(graph, self.features)
        statements: dict[str, str] = {}
        for name, query in _VIEWS.items():
            text, macros = graph.standalone(query)
            statements |= {
                macro: definition.replace("temp macro", "macro") for macro, definition in macros.items()
            }
            statements[name] = f"create or replace view {name} as {text};" if wanted else f"drop view {name};"
        with self.transaction():
            self.con.execute("\n".join(statements.values()))
            self.save_settings(views=wanted)

    def _with_fields(self, relation: str) -> str:
        return with_fields(relation, self.paths, with_source="sources" in self.features)

    def _files(self, segments: Sequence[Segment]) -> list[Path]:
        return [self.folder / segment.name for segment in segments]

    def _rewritten(self, segments: Sequence[Segment], clause: str) -> Segment | None:
        rows = self.arrow(f"select kept.* from {read_segments(self._files(segments))} as kept {clause}")
        return write_segment(self.folder, rows) if rows.num_rows else None


def events_folder(shard_path: Path) -> Path:
    return shard_path.with_name(shard_path.stem.replace("shard", "events"))
