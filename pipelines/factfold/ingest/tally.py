"""Sorts checked rows into events and rejects, and counts each file's records."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from factfold.ingest.batches import FileOutcome


class Tally:
    """For sources with one row for each record."""

    def __init__(self) -> None:
        self._records: defaultdict[int, int] = defaultdict(int)
        self._skipped: defaultdict[int, int] = defaultdict(int)

    def sort(self, rows: pa.Table) -> tuple[pa.Table, pa.Table]:
        """The events and the rejects."""
        is_rejected = rows["problem"].is_valid()
        is_skipped = pc.and_not(rows["subject"].is_null(), is_rejected)
        for counts, ids in (
            (self._records, rows["read_id"]),
            (self._skipped, rows["read_id"].filter(is_skipped)),
        ):
            for entry in pc.value_counts(ids).to_pylist():
                counts[entry["values"]] += entry["counts"]
        is_left_out = pc.or_(is_rejected, is_skipped)
        if not pc.any(is_left_out).as_py():
            return rows, rows[:0]
        return rows.filter(pc.invert(is_left_out)), rows.filter(is_rejected)

    def close(self, outcome: FileOutcome) -> None:
        outcome.records = self._records.pop(outcome.read_id, 0)
        outcome.skipped = self._skipped.pop(outcome.read_id, 0)


@dataclass
class _Lines:
    seen: set[int] = field(default_factory=set)
    kept: set[int] = field(default_factory=set)
    rejected: set[int] = field(default_factory=set)
    anonymous: set[int] = field(default_factory=set)


class ConversationTally:
    """For sources where a record gives many rows, in any order and perhaps across batches."""

    def __init__(self) -> None:
        self._files: defaultdict[int, _Lines] = defaultdict(_Lines)

    def sort(self, rows: pa.Table) -> tuple[pa.Table, pa.Table]:
        """The events, and the first reject of each record."""
        is_rejected = np.asarray(rows["problem"].is_valid())
        is_anonymous = np.asarray(rows["subject"].is_null())
        is_kept = np.asarray(rows["kind"].is_valid()) & ~is_rejected & ~is_anonymous
        ids, lines = np.asarray(rows["read_id"]), np.asarray(rows["line"])
        for name, mask in ("seen", slice(None)), ("kept", is_kept), ("anonymous", is_anonymous):
            for read_id, line in set(zip(ids[mask].tolist(), lines[mask].tolist(), strict=True)):
                getattr(self._files[read_id], name).add(line)
        for index in np.flatnonzero(is_rejected):
            rejected = self._files[int(ids[index])].rejected
            is_rejected[index] = lines[index] not in rejected
            rejected.add(int(lines[index]))
        return rows.filter(is_kept), rows.filter(is_rejected)

    def close(self, outcome: FileOutcome) -> None:
        lines = self._files.pop(outcome.read_id, _Lines())
        outcome.records = len(lines.seen)
        outcome.skipped = len(lines.anonymous - lines.kept - lines.rejected)
