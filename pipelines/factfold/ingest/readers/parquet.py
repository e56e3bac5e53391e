"""Reads Parquet. A record's line is its row number."""

from collections.abc import Iterator

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from factfold.engine.connections import Connection
from factfold.errors import UnreadableFileError
from factfold.ingest.readers.rows import read_rows
from factfold.ingest.readers.stream import CHUNK_BYTES

# A row group's size does not show how large its dictionary-encoded text becomes.
_MAX_ROWS = 8192


def read_parquet(con: Connection, file: pa.NativeFile, max_bytes: int) -> Iterator[pa.RecordBatch]:
    try:
        rows = _row_batches(pq.ParquetFile(file, buffer_size=CHUNK_BYTES, pre_buffer=False))
        yield from read_rows(con, rows, 1, max_bytes)
    except (pa.ArrowException, OSError, duckdb.Error) as error:
        raise UnreadableFileError(
            f"its Parquet data is cut short, damaged or unsupported ({error})"
        ) from None


def _row_batches(parquet: pq.ParquetFile) -> Iterator[pa.RecordBatch]:
    groups = [parquet.metadata.row_group(index) for index in range(parquet.num_row_groups)]
    row_bytes = max((group.total_byte_size // max(group.num_rows, 1) for group in groups), default=0)
    yield from parquet.iter_batches(min(_MAX_ROWS, 4 * CHUNK_BYTES // (row_bytes + 1) + 1))
