"""DuckDB connections, set up the same way everywhere."""

import errno
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from factfold.errors import StoreError

Connection = duckdb.DuckDBPyConnection
WAREHOUSE_REMEDY = (
    "Restore `warehouse/` from a backup. Or delete that folder, "
    "and `factfold run` reads the logs that still exist."
)


def connect(path: Path | None = None, *, read_only: bool = False, spill_to: Path | None = None) -> Connection:
    """A connection in UTC that downloads nothing."""
    con = duckdb.connect(
        path or ":memory:",
        read_only=read_only,
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "storage_compatibility_version": "v2.0.0",
        },
    )
    con.execute("set TimeZone = 'UTC'; set enable_progress_bar = false")
    if path:
        # Keeping the order makes a large insert a sixth slower, and no stored table relies on it.
        con.execute("set preserve_insertion_order = false")
    # Left alone, an in-memory database would spill into the working directory.
    con.execute(f"set temp_directory = {literal(spill_to / uuid.uuid4().hex if spill_to else '')}")
    return con


@contextmanager
def plain_errors(path: Path | None) -> Iterator[None]:
    """Faults of disk and memory, as messages that say what to do."""
    try:
        yield
    except duckdb.OutOfMemoryException as error:
        raise StoreError(f"Out of memory or disk. Raise `memory_limit` or `shards`. {error}") from None
    except (
        duckdb.IOException,
        duckdb.FatalException,
        duckdb.TransactionException,
        duckdb.SerializationException,
    ) as error:
        if "lock" in str(error).split():
            raise StoreError(f"Another program has {path} open. Close it, and run again.") from None
        if any(os.strerror(code) in str(error) for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)):
            raise StoreError(
                f"There is no room to write: {error} What is stored is sound. "
                "Free some space, or raise the quota or the limit on a file's size, and try again."
            ) from None
        is_shard = path and path.name.startswith("shard-")
        may_be_damaged = is_shard and not re.search("Could not (write|fsync|truncate)", str(error))
        remedy = f" Is the file damaged? {WAREHOUSE_REMEDY}" if may_be_damaged else ""
        raise StoreError(f"Cannot use {path or 'the disk'}: {error}{remedy}") from None


def literal(text: object) -> str:
    """Text as an SQL string, for the few places that take no parameter."""
    return "'" + str(text).replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
