"""Finds and opens log files, on disk or on S3."""

import glob
import os
import re
import stat
from collections.abc import Iterable
from typing import NamedTuple

import pyarrow as pa
import xxhash

from factfold.store import s3

_CHUNK = 8 << 20
# What Spark, Hadoop and their kin leave beside their output: unfinished work, marks and summaries.
_LEFTOVER = re.compile(
    r"(^|/)(_temporary|_spark_metadata|_SUCCESS|_(common_)?metadata|_(started|committed)_\w+)(/|$)|_\$folder\$$"
)


class LogFile(NamedTuple):
    path: str
    size: int
    # Changes whenever the content may have.
    stamp: str
    # In cold storage: it is listed, and cannot be read.
    is_archived: bool = False


def find_files(patterns: Iterable[str], own_paths: tuple[str, ...] = ()) -> list[LogFile]:
    """The files that these globs match, with a matched folder's files, but none under `own_paths`."""
    found = {}
    barred = tuple(f"{path}{os.sep}" for path in own_paths)
    for pattern in patterns:
        for file in _s3_files(pattern) if pattern.startswith("s3://") else _local_files(pattern):
            is_leftover = _LEFTOVER.search(file.path) and not _LEFTOVER.search(pattern)
            if not is_leftover and not f"{file.path}{os.sep}".startswith(barred):
                found[file.path] = file
    return sorted(found.values())


def _local_files(pattern: str) -> Iterable[LogFile]:
    # Unlike pathlib's, this glob takes absolute patterns and passes over hidden files.
    for path in glob.iglob(pattern, recursive=True):  # noqa: PTH207
        try:
            status = os.stat(path)  # noqa: PTH116
        except FileNotFoundError:
            continue
        if stat.S_ISDIR(status.st_mode) and not pattern.endswith("**"):
            yield from _local_files(f"{glob.escape(path)}{os.sep}**")
        elif stat.S_ISREG(status.st_mode):
            yield LogFile(path, status.st_size, f"{status.st_mtime_ns}:{status.st_ctime_ns}")


def _s3_files(pattern: str) -> Iterable[LogFile]:
    return (LogFile(*entry) for entry in s3.matching_objects(pattern))


def open_file(path: str) -> pa.NativeFile:
    """The file's raw bytes, seekable."""
    return s3.open_object(path) if path.startswith("s3://") else pa.OSFile(os.fsencode(path))


def database_kind(start: bytes) -> str | None:
    """`SQLite` or `DuckDB`, by a file's first 16 bytes."""
    return (
        "SQLite"
        if start == b"SQLite format 3\0"
        else "DuckDB"
        if start[8:12] == b"DUCK" and b"\0" in start
        else None
    )


def new_digest() -> xxhash.xxh3_128:
    return xxhash.xxh3_128()


def digest(path: str, size: int) -> str:
    """A hash of the file's first `size` raw bytes."""
    hasher = new_digest()
    with open_file(path) as file:
        for start in range(0, size, _CHUNK):
            hasher.update(file.read_buffer(min(_CHUNK, size - start)))
    return hasher.hexdigest()
