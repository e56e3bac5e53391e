"""Finds a tenant's rows in a published Parquet file, reading only the row groups that may hold them."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import cache, partial
from itertools import accumulate

import pyarrow as pa

from factfold.store.part_file import ANY_ID, PartFile


class SortedFile:
    """One tenant's share of a file sorted by tenant and subject. Python orders text as UTF-8 bytes do."""

    def __init__(self, file: PartFile, tenant: str, *, keeps_rows: bool, key: str = "subject") -> None:
        """Of each group that it reads, it keeps the subjects, and perhaps the rows. `key` is their column."""
        self.file = file
        self.empty = pa.Table.from_batches([], file.schema)
        # The bounds of each group, as (tenant, subject).
        lowest, highest = [], []
        for group in file.groups:
            tenants, subjects = file.bounds(group, "tenant"), file.bounds(group, key)
            lowest.append((tenants[0], subjects[0]))
            highest.append((tenants[1], subjects[1]))
        # Bounds may be loose. Widened until both lists ascend, they can be bisected.
        self._lowest = [*accumulate(reversed(lowest), min)][::-1]
        self._highest = [*accumulate(highest, max)]
        self._tenant = tenant
        # Not a method: a cycle would keep an erased version in memory until the collector ran.
        self._read: Callable[[int], tuple[pa.Table, pa.Array, int]] = cache(
            partial(_read_group, file, None if keeps_rows else ["tenant", key], tenant, key)
        )

    def rows(self, subject: str) -> pa.Table:
        found = []
        for group in self._groups(subject, subject):
            rows, subjects, _ = self._read(group)
            found.append(rows.slice(*_equal_range(subjects, subject)))
        return found[0] if len(found) == 1 else pa.concat_tables(found or [self.empty])

    def places(self, subject: str) -> list[tuple[int, int, int]]:
        """Each group that holds the subject, with the first of their rows in it and how many there are."""
        found = []
        for group in self._groups(subject, subject):
            _, subjects, offset = self._read(group)
            start, count = _equal_range(subjects, subject)
            found += [(group, offset + start, count)] if count else []
        return found

    def all_rows(self) -> pa.Table:
        return pa.concat_tables([self._read(group)[0] for group in self._groups(*ANY_ID)] or [self.empty])

    def _groups(self, first: str, last: str) -> range:
        return range(
            bisect_left(self._highest, (self._tenant, first)),
            bisect_right(self._lowest, (self._tenant, last)),
        )


def _read_group(
    file: PartFile, columns: list[str] | None, tenant: str, key: str, group: int
) -> tuple[pa.Table, pa.Array, int]:
    """The tenant's rows in the group, their subjects, and where they start."""
    rows = file.read(columns, [group])
    start, count = _equal_range(rows["tenant"], tenant)
    rows = rows.slice(start, count)
    return rows, rows[key].combine_chunks(), start


def _equal_range(ascending: pa.Array, wanted: str) -> tuple[int, int]:
    start = bisect_left(ascending, wanted, key=pa.StringScalar.as_py)
    return start, bisect_right(ascending, wanted, start, key=pa.StringScalar.as_py) - start
