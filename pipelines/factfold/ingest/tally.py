"""Counts what each file gave: its records, its rejects, its span of time and its fields."""

from collections import Counter
from threading import Lock
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from factfold.engine.connections import identifier
from factfold.engine.graph import Graph
from factfold.ingest.batches import REJECTS, SPANS, FileOutcome, ParseOrder
from factfold.store.fields import field_column

_RECORD = ["read_id", "line"]


class UnreadAmounts(NamedTuple):
    """Records whose field has digits that are no number, and the first of them."""

    read_id: int
    line: int
    path: str
    records: int


class Tally:
    """The counts of one order. Several threads may add to them."""

    def __init__(self, order: ParseOrder) -> None:
        self._order = order
        self._lock = Lock()
        self._ended: dict[int, FileOutcome] = {}
        self._records, self._skipped = Counter[int](), Counter[int]()
        self._rejects = [REJECTS.empty_table()]
        # Of conversations, where a record gives many rows, in any order and perhaps across loads.
        self._lines: list[pa.Table] = []
        self.spans = [SPANS.empty_table()]
        self.found_paths: set[str] = set()
        # By read and path: the events that have the field. The empty path counts them all.
        self.filled = Counter[tuple[int, str]]()
        self.unread_amounts: list[UnreadAmounts] = []

    @property
    def files_read(self) -> int:
        return len(self._ended)

    def end_file(self, outcome: FileOutcome) -> None:
        self._ended[outcome.read_id] = outcome

    def add(self, graph: Graph, paths: list[str]) -> int:
        """Count the graph's `loaded_rows`, whose `found_N` are of these paths. Returns how many are kept."""
        reads, coverage = graph.rows("read_tallies"), graph.arrow("read_coverage")
        kept: int = pc.sum(coverage["kept"], min_count=0).as_py()
        has_rejects = sum(read["records"] - read["skipped"] for read in reads) > kept
        rejects = [graph.arrow("rejected_rows").cast(REJECTS)] if has_rejects else []
        lines = [graph.arrow("line_tallies")] if self._order.source.has_messages else []
        # A night without tool errors lacks no field.
        columns = {"": "subject"} | {
            path: "subject" if lines and path.startswith("call.") else field_column(path)
            for path in self._order.field_paths
        }
        unread = [each for path in self._order.amount_paths for each in _unread_amounts(graph, path)]
        with self._lock:
            self.unread_amounts += unread
            self._rejects += rejects
            self._lines += lines
            self.spans.append(coverage.select(SPANS.names).cast(SPANS))
            for read in reads:
                self._records[read["read_id"]] += read["records"]
                self._skipped[read["read_id"]] += read["skipped"]
                self.found_paths |= {path for index, path in enumerate(paths) if read[f"found_{index}"]}
            for read in coverage.to_pylist():
                self.filled.update({(read["read_id"], path): read[name] for path, name in columns.items()})
        return kept

    def rejects(self) -> pa.Table:
        """The rejects, in the order of the files and their lines. A conversation has only its first."""
        rejects = pa.concat_tables(self._rejects)
        if self._order.source.has_messages:
            numbered = rejects.append_column("number", pa.arange(0, len(rejects)))
            rejects = rejects.take(numbered.group_by(_RECORD).aggregate([("number", "min")])["number_min"])
        return rejects.sort_by([(name, "ascending") for name in _RECORD])

    def outcomes(self) -> list[FileOutcome]:
        """How each file ended, in the order of the files."""
        records, skipped = self._conversation_counts() if self._lines else (self._records, self._skipped)
        outcomes = [self._ended[read.read_id] for read in self._order.reads]
        for outcome in outcomes:
            outcome.records, outcome.skipped = records[outcome.read_id], skipped[outcome.read_id]
        return outcomes

    def _conversation_counts(self) -> tuple[Counter[int], Counter[int]]:
        """Each read's records, and those that were skipped: they gave nothing, for want of a subject."""
        lines = pa.concat_tables(self._lines).group_by(_RECORD)
        records = lines.aggregate([("is_unused", "all"), ("is_anonymous", "any")])
        skipped = records.filter(pc.and_(records["is_unused_all"], records["is_anonymous_any"]))
        return Counter(records["read_id"].to_pylist()), Counter(skipped["read_id"].to_pylist())


def _unread_amounts(graph: Graph, path: str) -> list[UnreadAmounts]:
    rows = graph.rows(
        "select read_id, min(line) as line, count(*) as records from kept_rows "
        f"where has_unread_amount({identifier(field_column(path))}) group by read_id"
    )
    return [UnreadAmounts(path=path, **row) for row in rows]
