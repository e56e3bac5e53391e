"""Finds and opens log files, on disk or on S3."""

import glob
import os
import stat
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import xxhash

_CHUNK = 8 << 20


class LogFile(NamedTuple):
    path: str
    size: int
    # Changes whenever the content may have.
    stamp: str


def find_files(patterns: Iterable[str], outside: Path | None = None) -> list[LogFile]:
    """The files that these globs match, with a matched folder's files, but none under `outside`."""
    found = {}
    for pattern in patterns:
        for file in _local_files(pattern):
            if not (outside and file.path.startswith(f"{outside}{os.sep}")):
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
            yield LogFile(path, status.st_size, str(status.st_mtime_ns))


def open_file(path: str) -> pa.NativeFile:
    """The file's raw bytes, seekable."""
    return pa.OSFile(path)


def new_digest() -> xxhash.xxh3_128:
    return xxhash.xxh3_128()


def digest(path: str, size: int) -> str:
    """A hash of the file's first `size` raw bytes."""
    hasher = new_digest()
    with open_file(path) as file:
        for start in range(0, size, _CHUNK):
            hasher.update(file.read_buffer(min(_CHUNK, size - start)))
    return hasher.hexdigest()
