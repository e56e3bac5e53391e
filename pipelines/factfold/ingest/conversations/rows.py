"""The rows of one file of conversations, whatever its format."""

from collections.abc import Callable, Iterator

import pyarrow as pa

from factfold.ingest.batches import ParseOrder
from factfold.ingest.conversations import chat
from factfold.ingest.conversations.mapping import Mapping
from factfold.ingest.conversations.records import Records
from factfold.ingest.conversations.table import RowTable


def conversation_rows(
    order: ParseOrder, read_id: int, records: Records, read_other: Callable[[str], Records]
) -> Iterator[pa.Table]:
    """Tables of `table.ROWS` for a whole file, given as (line, JSON text).

    A row with no `kind` marks a record that is rejected, if it has a `problem`, or else skipped.
    `read_other` gives another of `order.all_paths`, which may hold the rest of a trace.
    """
    mapping = Mapping(order.source, chat.USUAL, order.field_paths)
    results = chat.read_chat(order.source, mapping, records)
    table = RowTable(order, read_id, mapping)
    for result in results:
        table.add(result)
        if table.is_full:
            yield table.take()
    if (rest := table.take()).num_rows:
        yield rest
