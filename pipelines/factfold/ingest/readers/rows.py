"""The rows of Parquet, a lake or a database, as records."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from factfold.engine.connections import Connection
from factfold.ingest.limits import oversize_reason
from factfold.ingest.readers.records import records
from factfold.ingest.tables.table import Rows


def read_rows(con: Connection, batches: Rows, line: int, max_bytes: int) -> Iterator[pa.RecordBatch]:
    """Yield the rows as records, numbered from `line`."""
    for rows in filter(len, batches):
        texts = _as_json(con, rows) if isinstance(rows, pa.RecordBatch) else rows
        is_long = pc.greater(pc.binary_length(texts), max_bytes)
        problems = pc.if_else(is_long, oversize_reason(max_bytes), None)
        problems = pc.if_else(pc.is_null(texts), "a cell is not text in the database's encoding", problems)
        yield records(np.arange(line, line + len(rows)), pc.if_else(is_long, None, texts), None, problems)
        line += len(rows)


def _as_json(con: Connection, rows: pa.RecordBatch) -> pa.StringArray:
    columns = [_plain(column) for column in rows.columns]
    table = pa.table({"cells": pa.StructArray.from_arrays(columns, rows.schema.names)})
    return con.from_arrow(table).project("to_json(cells)::text").to_arrow_table()[0].combine_chunks()


def _plain(column: pa.Array) -> pa.Array:
    """The column in another type, if its own JSON form would change an id."""
    if pa.types.is_decimal(column.type):
        return pc.replace_substring_regex(column.cast(pa.string()), r"\.0+$|(\.\d*[1-9])0+$", r"\1")
    if pa.types.is_float32(column.type) or pa.types.is_float16(column.type):
        return column.cast(pa.string()).cast(pa.float64())
    if pa.types.is_binary(column.type) or pa.types.is_large_binary(column.type):
        # Impala and old Spark write text this way. Other bytes are shown escaped.
        with suppress(pa.ArrowInvalid):
            return column.cast(pa.string())
    return column
