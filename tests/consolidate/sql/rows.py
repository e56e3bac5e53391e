"""Short ways to write the rows that a single file is given."""

from datetime import UTC, datetime

import pyarrow as pa


def day(number):
    return datetime(2026, 1, number, tzinfo=UTC)


def table(columns, *rows, **shared):
    return [shared | dict(zip(columns.split(), row, strict=True)) for row in rows]


def empty(**examples):
    return pa.Table.from_pylist([examples]).slice(0, 0)
