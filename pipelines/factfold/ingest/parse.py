"""Turns log files into mapped rows. It needs no store, so it runs on any worker."""

from collections.abc import Generator
from contextlib import closing

from factfold.common.threads import SharedItems, one_ahead
from factfold.engine.graph import Graph
from factfold.ingest.batches import Batch, ParseOrder
from factfold.ingest.loads import LOAD_BYTES, read_loads, split_order
from factfold.ingest.mapping import Mapper
from factfold.ingest.tally import Tally
from factfold.store.segments import as_records

# A thread costs a connection and a plan, which less than this does not pay for.
_THREAD_BYTES = 8 << 20
_MAX_THREADS = 16


class Parsing:
    """The work on one order. Up to `threads` threads may share it, each with a graph of its own."""

    def __init__(self, order: ParseOrder, cores: int = 1) -> None:
        self._order = order
        self.tally = Tally(order)
        size = sum(read.size for read in order.reads)
        # Python reads conversations and tables, so more threads would only wait for one another.
        if order.source.has_messages or any(read.change for read in order.reads):
            self.threads = 1
            self._loads = SharedItems([one_ahead(read_loads(order, self.tally.end_file))])
        else:
            self.threads = min(cores, _MAX_THREADS, 1 + size // _THREAD_BYTES)
            groups = split_order(order, min(0.6 * LOAD_BYTES, size / self.threads))
            self._loads = SharedItems([read_loads(group, self.tally.end_file) for group in groups])

    def loads(self, graph: Graph) -> Generator[int, None, None]:
        """Put one load after another into the graph's `parsed_events`, and yield how many rows that has."""
        mapper = Mapper(graph, self._order)
        for records in self._loads:
            mapper.check(records)
            del records
            rows = self.tally.add(graph, mapper.paths)
            graph.give(parsed_events=as_records("kept_rows", graph.con.table("held_rows").columns))
            yield rows

    def close(self) -> None:
        """Close the open files. Threads that share the work stop after their present load."""
        self._loads.close()


def parse(graph: Graph, order: ParseOrder) -> Generator[Batch, None, None]:
    """The order's rows, before any erasure. The last batch has no rows, and has all else that parsing found."""
    with closing(Parsing(order)) as parsing:
        for _ in parsing.loads(graph):
            yield Batch(events=graph.arrow("parsed_events"))
    tally = parsing.tally
    yield Batch(rejects=tally.rejects(), outcomes=tally.outcomes(), found_paths=tally.found_paths)
