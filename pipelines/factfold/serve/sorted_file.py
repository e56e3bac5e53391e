"""Finds a tenant's rows in a published Parquet file, reading only the row groups that may hold them."""

from bisect import bisect_left, bisect_right
from functools import lru_cache, partial
from itertools import accumulate
from threading import Lock

import pyarrow as pa
import pyarrow.parquet as pq

from factfold.errors import StoreError

_ANY_ID = ("", "\U0010ffff" * 8)


class SortedFile:
    """One tenant's part of a file sorted by tenant and subject. Python orders text as UTF-8 bytes do."""

    def __init__(self, file: pa.NativeFile, address: str, tenant: str, groups_kept: int | None) -> None:
        try:
            parquet = pq.ParquetFile(file)
        except pa.ArrowInvalid as error:
            raise _damaged(address, error) from None
        self._empty = pa.Table.from_batches([], parquet.schema_arrow)
        # The bounds of each group, as (tenant, subject).
        lowest, highest = [], []
        for group in range(parquet.num_row_groups):
            tenants = _bounds(parquet, group, "tenant")
            subjects = _bounds(parquet, group, "subject")
            lowest.append((tenants[0], subjects[0]))
            highest.append((tenants[1], subjects[1]))
        # Bounds may be loose. Widened until both lists ascend, they can be bisected.
        self._lowest = [*accumulate(reversed(lowest), min)][::-1]
        self._highest = [*accumulate(highest, max)]
        self._tenant = tenant
        # Not a method: a cycle would keep an erased version in memory until the collector ran.
        self._read = lru_cache(groups_kept)(partial(_read_group, parquet, Lock(), address, tenant))

    def rows(self, subject: str) -> pa.Table:
        found = [_equal_range(*self._read(group), subject) for group in self._groups(subject, subject)]
        return found[0] if len(found) == 1 else pa.concat_tables(found or [self._empty])

    def all_rows(self) -> pa.Table:
        return pa.concat_tables([self._read(group)[0] for group in self._groups(*_ANY_ID)] or [self._empty])

    def _groups(self, first: str, last: str) -> range:
        return range(
            bisect_left(self._highest, (self._tenant, first)),
            bisect_right(self._lowest, (self._tenant, last)),
        )


def _bounds(parquet: pq.ParquetFile, group: int, column: str) -> tuple[str, str]:
    statistics = parquet.metadata.row_group(group).column(parquet.schema.names.index(column)).statistics
    if statistics is None or not statistics.has_min_max:
        return _ANY_ID
    return statistics.min, statistics.max


def _read_group(
    parquet: pq.ParquetFile, lock: Lock, address: str, tenant: str, group: int
) -> tuple[pa.Table, pa.Array]:
    """The tenant's rows in the group, and their subjects."""
    try:
        with lock:
            rows = parquet.read_row_group(group)
    except FileNotFoundError:
        raise
    except (pa.ArrowInvalid, OSError) as error:
        raise _damaged(address, error) from None
    rows = _equal_range(rows, rows["tenant"], tenant)
    return rows, rows["subject"].combine_chunks()


def _equal_range(rows: pa.Table, ascending: pa.Array, wanted: str) -> pa.Table:
    start = bisect_left(ascending, wanted, key=pa.StringScalar.as_py)
    end = bisect_right(ascending, wanted, start, key=pa.StringScalar.as_py)
    return rows.slice(start, end - start)


def _damaged(address: str, error: Exception) -> StoreError:
    return StoreError(f"Cannot read {address}: {error}. Check the store with `factfold verify`.")
