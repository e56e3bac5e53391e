"""Reads one published Parquet file, a row group at a time."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from threading import Lock

import pyarrow as pa
import pyarrow.parquet as pq

from factfold.errors import DamagedFileError

ANY_ID = ("", "\U0010ffff" * 8)


class PartFile:
    """Raises FileNotFoundError once a local file has been deleted.

    A table may have hundreds of parts, so a local one is opened for each read, and holds no descriptor.
    """

    def __init__(self, open_file: Callable[[], pa.NativeFile], address: str) -> None:
        self._open_file = open_file
        self._address = address
        self._lock = Lock()
        with self._named_damage():
            file = open_file()
            parquet = pq.ParquetFile(file, page_checksum_verification=True)
        self._metadata = parquet.metadata
        self._remote = None if isinstance(file, pa.OSFile) else parquet
        if self._remote is None:
            file.close()
        self.schema = parquet.schema_arrow
        self.groups = range(self._metadata.num_row_groups)
        self.first_rows = [0, *accumulate(self._metadata.row_group(group).num_rows for group in self.groups)]

    def read(self, columns: Sequence[str] | None = None, groups: Sequence[int] | None = None) -> pa.Table:
        groups = list(self.groups if groups is None else groups)
        with self._named_damage():
            if self._remote:
                with self._lock:
                    return self._remote.read_row_groups(groups, columns)
            with self._open_file() as file:
                parquet = pq.ParquetFile(file, metadata=self._metadata, page_checksum_verification=True)
                return parquet.read_row_groups(groups, columns)

    def chunks(self, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        return (self.read(columns, [group]) for group in self.groups)

    def bounds(self, group: int, column: str) -> tuple[str, str]:
        """They may be loose."""
        statistics = self._metadata.row_group(group).column(self.schema.get_field_index(column)).statistics
        return (statistics.min, statistics.max) if statistics and statistics.has_min_max else ANY_ID

    @contextmanager
    def _named_damage(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError:
            raise
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError, OSError, UnicodeDecodeError) as error:
            raise DamagedFileError(f"Cannot read {self._address}: {error}. Run `factfold verify`.") from None
