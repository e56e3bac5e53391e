"""Finds what a source names: loose files, and tables."""

import glob
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from factfold.config.source import Source
from factfold.errors import ConfigError, StoreError
from factfold.ingest.files import LogFile, find_files
from factfold.ingest.tables.database import Database
from factfold.ingest.tables.delta import Delta
from factfold.ingest.tables.iceberg import Iceberg, newest_metadata
from factfold.ingest.tables.table import Table
from factfold.store import s3

_METADATA_FILE = r"v?(\d+)[^/]*\.metadata\.json(?:\.gz)?"
# The file by which a folder is known as a table.
_MARK = re.compile(rf"(.+?)/(?:_delta_log/[^/]+|metadata/{_METADATA_FILE})")
_TABLE_FILE = re.compile(r"\.(parquet|orc|avro)$|/_delta_log/|\.metadata\.json")


class Found(NamedTuple):
    files: list[LogFile]
    tables: list[Table]


def find_logs(source: Source, own_paths: tuple[str, ...] = (), sign: Path | None = None) -> Found:
    if source.database:
        return Found([], [Database(source, sign)])
    files: dict[str, LogFile] = {}
    roots: set[str] = set()
    for pattern in source.path:
        matched = find_files([pattern], own_paths)
        inside = tuple(f"{root}/" for root in _table_roots(pattern, matched))
        roots.update(root.rstrip("/") for root in inside)
        files |= {file.path: file for file in matched if not file.path.startswith(inside)}
    return Found(sorted(files.values()), [_table_at(root) for root in sorted(roots)])


def _table_roots(pattern: str, matched: list[LogFile]) -> set[str]:
    """The tables that hold matched files. Read loose, those would include deleted and rewritten rows."""
    folders = {file.path.rpartition("/")[0] for file in matched if _TABLE_FILE.search(file.path)}
    above = {parent for folder in folders for parent in _upwards(folder)}
    if not above:
        return set()
    base = _plain_folder(pattern)
    is_marked = cache(lambda folder: any(_marks_in(folder)))
    if pattern.startswith("s3://"):
        # One listing costs less than a request for each folder.
        listed = {mark[1] for path, *_ in s3.matching_objects(base) if (mark := _MARK.fullmatch(path))}
        roots = above & listed | set(filter(is_marked, above.intersection(_upwards(base)) - {base}))
    else:
        roots = set(filter(is_marked, above))
    for root in roots:
        if base.startswith(f"{root}/") or "=" in pattern[len(root) :]:
            raise ConfigError(
                f"{pattern} is a part of the Delta or Iceberg table {root}, whose files may hold deleted rows. "
                "Name the table's folder, and choose rows with `where`."
            )
    return roots


def _upwards(folder: str) -> Iterator[str]:
    while folder not in ("", "s3:/"):
        yield folder
        folder = folder.rpartition("/")[0]


def _plain_folder(pattern: str) -> str:
    """The pattern up to its first name with a wildcard. `glob.escape` puts a plain sign in brackets."""
    names = pattern.rstrip("/").split("/")
    wild = (index for index, name in enumerate(names) if re.search(r"[*?[]", re.sub(r"\[[*?[]\]", "", name)))
    return re.sub(r"\[([*?[])\]", r"\1", "/".join(names[: next(wild, None)]))


def _marks_in(folder: str) -> Iterator[re.Match[str]]:
    # Whoever may read a folder need not be allowed to list those above it.
    with suppress(StoreError):
        for name in "_delta_log", "metadata":
            if folder.startswith("s3://") or Path(folder, name).is_dir():
                for file in find_files([f"{glob.escape(folder)}/{name}/*.*"]):
                    if (mark := _MARK.fullmatch(file.path)) and mark[1] == folder:
                        yield mark


def _table_at(root: str) -> Table:
    versions = []
    for mark in _marks_in(root):
        if mark[2] is None:
            return Delta(root)
        versions.append((int(mark[2]), mark[0]))
    return Iceberg(root, newest_metadata(root, versions))
