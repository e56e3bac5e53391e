"""What a table must do to be a source. The ledger keeps its position as it keeps a file's."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

import pyarrow as pa

# Each batch has Arrow's own columns, or is JSON text already. A null there is a row with a cell that is no text.
Rows = Iterator[pa.RecordBatch | pa.StringArray]


class Change(NamedTuple):
    """How a table differs from what was read of it."""

    # Where the next run goes on from, once these rows are stored.
    position: str
    # None if there is nothing to read. It is called on any worker, so it must pickle.
    rows: Callable[[], Rows] | None = None
    # The rows replace all that the table gave before.
    is_whole: bool = False
    # It was emptied and filled again, so these are all its rows, as if a file had been overwritten.
    is_refilled: bool = False


class Table(Protocol):
    @property
    def name(self) -> str:
        """Stands in the ledger and in messages, so it holds no password."""

    @property
    def definition(self) -> str:
        """Differs once the same name gives other rows, as with a new query. A position is then void."""

    def change_since(self, position: str | None) -> Change:
        """Raises `UnreadableTableError`. A position of None stands for nothing read yet."""
