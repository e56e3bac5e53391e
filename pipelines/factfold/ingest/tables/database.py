"""A query's rows. With a cursor, later runs ask only for the rows that they have not had.

A transaction may commit after one with a higher id, so the highest value read is not enough to go on from.
The position also cuts the rows that were read into a few ranges, short near the end, and notes how many
rows each had. The database counts them again in the next run, and a range that has changed is read again.
A table that was emptied may give the same numbers to other rows, so a row at each cut is remembered too.
"""

import json
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

from factfold.config.settings import fingerprint
from factfold.config.source import Source
from factfold.engine.connections import identifier
from factfold.ingest.tables.drivers import Session, public_name, session
from factfold.ingest.tables.table import Change, Rows

# How many rows from the end each range begins.
_DEPTHS = (0, 10, 1000, 100_000)
# In these last ranges, a checksum also shows a late row that a deleted one hides from the count.
_SUMMED_RANGES = 3

# A range's rows, and the checksum of their cursor values.
Tally = list[int]
# Two hashes of one row: of its subject and its time, and of all its cells.
Mark = list[int]


@dataclass(frozen=True)
class Database:
    source: Source
    # What an erasure announces while it waits for the store.
    sign: Path | None = None

    @property
    def name(self) -> str:
        assert self.source.database
        return public_name(self.source.database)

    @property
    def definition(self) -> str:
        return fingerprint([self.source.query, self.source.cursor])

    def change_since(self, position: str | None) -> Change:
        if self.source.cursor is None:
            return Change("", partial(self.rows, "true"), is_whole=True)
        old_bounds, old_tallies, old_marks = json.loads(position) if position else ([], [[0, 0]], [])
        with self._session() as opened:
            bounds = self._bounds(opened)
            old_ranges = self._ranges(old_bounds)
            fresh = f"{self._cursor} > {old_bounds[0]}" if old_bounds else "false"
            # In one statement, so that no row can commit between the old count and the new.
            now, tallies, ((fresh_rows, _),) = self._tallies(
                opened, old_ranges, self._ranges(bounds), [fresh]
            )
            marks, is_refilled = self._marks(opened, bounds, old_bounds, old_marks)
        new_position = json.dumps([bounds, tallies, marks])
        wanted = [fresh] if fresh_rows else []
        for index, (rows, before, after) in enumerate(zip(old_ranges, old_tallies, now, strict=True)):
            if after[0] > before[0] or (index < _SUMMED_RANGES and after[0] and after != before):
                wanted.append(rows)
        if is_refilled:
            wanted = ["true"]
        if position and not wanted:
            return Change(new_position)
        # What is added from now on waits for the next run, which would otherwise read it twice.
        counted = f"{self._cursor} is null" + (f" or {self._cursor} <= {bounds[0]}" if bounds else "")
        chosen = " or ".join(f"({rows})" for rows in wanted) or "true"
        return Change(
            new_position, partial(self.rows, f"({counted}) and ({chosen})"), is_refilled=is_refilled
        )

    def rows(self, condition: str) -> Rows:
        with self._session() as opened:
            yield from opened.stream(f"select * from {self._from} where {condition}")

    def _session(self) -> AbstractContextManager[Session]:
        assert self.source.database
        return session(self.source.database, self.source.timeout, self.source.encoding, self.sign)

    @property
    def _from(self) -> str:
        # The line break ends a comment on the query's last line.
        return "({}\n) as source_rows".format(str(self.source.query).rstrip("; \t\r\n"))

    @property
    def _cursor(self) -> str:
        # Without its table, SQLite would take a misspelt name for text.
        return f"source_rows.{identifier(str(self.source.cursor))}"

    def _bounds(self, opened: Session) -> list[str]:
        """The cursor's value at each depth that the rows reach, as SQL."""
        bounds: list[str] = []
        for depth in _DEPTHS:
            at_depth = (
                f"select {self._cursor} as bound from {self._from} where {self._cursor} is not null "
                f"order by 1 desc limit 1 offset {depth}"
            )
            found = opened.fetch(f"select {opened.as_literal.format('bound')} from ({at_depth}) as bounds")
            if not found:
                break
            bounds.append(found[0][0])
        return bounds

    def _marks(
        self, opened: Session, bounds: list[str], old_bounds: list[str], old_marks: list[Mark]
    ) -> tuple[list[Mark], bool]:
        """The mark of a row at each bound, and whether the table has been filled anew.

        It has, if the newest row that was read is gone or is now someone else's, or if every marked row differs.
        """
        columns = opened.columns(f"select * from {self._from} limit 0")
        roles = (self.source.fields.subject or "subject", self.source.fields.time or "time")
        naming = [name for name in columns if name in {role.partition(".")[0] for role in roles}]

        def hash_of(names: list[str]) -> str:
            cells = (opened.as_text.format(f"source_rows.{identifier(name)}") for name in names)
            return opened.as_hash.format(
                "({})".format(" || ".join(f"coalesce({cell}, '-')" for cell in cells))
            )

        def at(bound: str) -> str:
            return f"{self._cursor} = {bound}"

        hashes = hash_of(naming or [str(self.source.cursor)]), hash_of(columns)
        figures = [f"min({each}) filter (where {at(bound)})" for bound in bounds for each in hashes]
        figures += [
            f"count(*) filter (where {at(bound)} and {each} = {old})"
            for bound, mark in zip(old_bounds, old_marks, strict=False)
            for each, old in zip(hashes, mark, strict=True)
        ]
        if not figures:
            return [], False
        chosen = " or ".join(map(at, {*bounds, *old_bounds}))
        (found,) = opened.fetch(f"select {', '.join(figures)} from {self._from} where {chosen}")
        pairs = [
            [int(named or 0), int(whole or 0)] for named, whole in zip(found[::2], found[1::2], strict=True)
        ]
        marks, kept = pairs[: len(bounds)], pairs[len(bounds) :]
        return marks, bool(kept) and not (kept[0][0] and any(whole for _, whole in kept))

    def _ranges(self, bounds: list[str]) -> list[str]:
        """Conditions that share out every row up to the first bound, the newest range first."""
        if not bounds:
            return ["true"]
        cursor = self._cursor
        between = (f"{cursor} < {upper} and {cursor} >= {lower}" for upper, lower in pairwise(bounds))
        return [f"{cursor} = {bounds[0]}", *between, f"{cursor} < {bounds[-1]} or {cursor} is null"]

    def _tallies(self, opened: Session, *groups: list[str]) -> list[list[Tally]]:
        columns = []
        for ranges in groups:
            for index, rows in enumerate(ranges):
                checksum = f"sum({opened.as_hash.format(self._cursor)}) filter (where {rows})"
                columns += [f"count(*) filter (where {rows})", checksum if index < _SUMMED_RANGES else "0"]
        (figures,) = opened.fetch(f"select {', '.join(columns)} from {self._from}")
        numbers = (int(figure or 0) for figure in figures)
        return [[[next(numbers), next(numbers)] for _ in ranges] for ranges in groups]
