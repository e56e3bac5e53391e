"""Decides which files to read, and from which line, by comparing them with the ledger."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from factfold.config.settings import Config, fingerprint
from factfold.config.source import Source
from factfold.ingest.amounts import amount_paths
from factfold.ingest.files import LogFile, digest, new_digest
from factfold.ingest.packed import unpacked_identity
from factfold.ingest.readers.added_fields import folder_fields
from factfold.ingest.tables.table import Change

Period = tuple[datetime, datetime]
# Each rotated name is hashed against each overwritten file, so a mass rewrite is not searched.
_MOST_ROTATIONS = 100


@dataclass(frozen=True)
class KnownFile:
    """A row of `sql/ingest/load/known_files.sql`. The defaults describe a file of which nothing has been read."""

    file_id: int
    source: str
    path: str
    path_key: str
    stamp: str
    mapping: str
    field_paths: list[str]
    size: int = 0
    digest: str = new_digest().hexdigest()
    next_line: int = 1
    is_replaced: bool = False
    is_dropped: bool = False
    first_at: datetime | None = None
    last_at: datetime | None = None
    is_checked: bool = False
    amount_paths: Sequence[str] = ()


@dataclass(frozen=True)
class PlannedRead:
    file: KnownFile
    log: LogFile
    first_line: int
    # The same records under the same mapping: their rejects are no news.
    is_repeat: bool = False
    change: Change | None = None
    # Its records are new at this path, so they may be repairs of what stood there before.
    may_repair: bool = False
    # The file that holds a query's rows from before the query was edited.
    edited_id: int | None = None


@dataclass(frozen=True)
class Reading:
    """How a source's files are read now."""

    source: str
    mapping: str
    field_paths: list[str]
    # New spans can change what earlier ones mean, so a file of traces that grows is read from its start.
    is_whole: bool = False
    # The fields that are checked to hold amounts with one reading.
    amount_paths: Sequence[str] = ()

    @classmethod
    def of(cls, config: Config, name: str) -> "Reading":
        source = config.sources[name]
        fields, amounts = list(config.field_paths(source)), amount_paths(config, source)
        return cls(name, _mapping(config, source), fields, source.has_traces, amounts)

    def is_ahead_of(self, file: KnownFile) -> bool:
        has_all = {*self.field_paths} <= {*file.field_paths} and {*self.amount_paths} <= {*file.amount_paths}
        return file.mapping != self.mapping or not has_all


@dataclass
class SourcePlan:
    reading: Reading
    reads: list[PlannedRead]
    # Ledger rows that change although nothing is read from them.
    updates: list[KnownFile]
    # Files that should be read again, but whose content is gone.
    unreachable: list[KnownFile]


def plan_source(
    reading: Reading,
    found: Sequence[LogFile],
    known: Sequence[KnownFile],
    file_ids: Iterator[int],
    again: Period | None,
) -> SourcePlan:
    """Plans the reads of a source's files. With `again`, files that hold events of that period are read again too."""
    matches, overwritten = _match(found, known)
    plan = SourcePlan(reading, [], [], [])
    for log in found:
        old = matches.get(log.path)
        key = path_key(log.path)
        if old is None:
            file = KnownFile(
                next(file_ids), reading.source, log.path, key, log.stamp, reading.mapping, reading.field_paths
            )
            plan.reads.append(PlannedRead(file, log, 1, may_repair=True))
            continue
        file = old if old.path and old.path_key == key else replace(old, path=log.path, path_key=key)
        if file.is_replaced:
            file = replace(file, is_replaced=False)
            if not file.is_dropped:
                # Earlier content is back, and what stood in its place has replaced some of its rows.
                file = replace(file, size=0, digest=KnownFile.digest, next_line=1, stamp="")
        if read := _next_read(reading, file, log, again):
            plan.reads.append(read)
        elif file is not old or old.stamp != log.stamp:
            plan.updates.append(replace(file, stamp=log.stamp))
    present = {file.file_id for file in matches.values()}
    plan.updates += [replace(file, is_replaced=True) for file in overwritten if file.file_id not in present]
    plan.unreachable = [file for file in known if file.file_id not in present and reading.is_ahead_of(file)]
    return plan


def path_key(path: str) -> str:
    return hashlib.sha256(path.encode(errors="surrogateescape")).hexdigest()[:32]


def _mapping(config: Config, source: Source) -> str:
    """A hash of the settings that decide which events a record gives."""
    # These say where records are, or what becomes of them once they are stored.
    unread = {"path", "database", "query", "cursor", "timeout", "expect_every", "rewrites"}
    later = {"extract", "notes", "lookups", "episode_gap"}
    settings = source.model_dump(exclude=unread | later, exclude_defaults=True)
    if source.format != "events":
        settings["mask"] = config.mask.model_dump(exclude_defaults=True)
    return fingerprint(settings)


def _next_read(reading: Reading, file: KnownFile, log: LogFile, again: Period | None) -> PlannedRead | None:
    has_grown = log.size > file.size
    is_remapped = file.mapping != reading.mapping
    if file.is_dropped:
        return PlannedRead(file, log, 1) if has_grown and log.stamp != file.stamp else None
    is_backfilled = bool(
        again and file.first_at and file.last_at and file.first_at < again[1] and file.last_at >= again[0]
    )
    is_repeat = log.stamp == file.stamp and not is_remapped
    if is_backfilled or reading.is_ahead_of(file) or (has_grown and reading.is_whole):
        return PlannedRead(file, log, 1, is_repeat, may_repair=not file.size)
    may_repair = not file.size or file.next_line > 1
    return PlannedRead(file, log, file.next_line, is_repeat, may_repair=may_repair) if has_grown else None


def _match(
    found: Sequence[LogFile], known: Sequence[KnownFile]
) -> tuple[dict[str, KnownFile], list[KnownFile]]:
    """Gives the known file that each path begins with, under its old name or a new one, and those overwritten."""
    at_path = {file.path_key: file for file in known if not file.is_replaced}
    matches, overwritten = {}, []
    for log in found:
        if file := at_path.get(path_key(log.path)):
            if (log.size, log.stamp) == (file.size, file.stamp) or _prefix(log, file.size) == file.digest:
                matches[log.path] = file
            else:
                overwritten.append(file)

    in_place = {file.file_id for file in matches.values()}
    missing = {
        (file.size, file.digest, _folders(file.path)): file
        for file in known
        if file.size and file.file_id not in in_place
    }
    sizes = {size for size, _, _ in missing}
    for log in found:
        if log.path in matches:
            continue
        rotated = {
            file.size
            for file in overwritten[:_MOST_ROTATIONS]
            if log.path != file.path and log.path.startswith(file.path.rpartition(".")[0])
        }
        for size in sorted({log.size} & sizes | rotated, reverse=True):
            if moved := missing.pop((size, _prefix(log, size), _folders(log.path)), None):
                matches[log.path] = moved
                break
    dropped = {key: file for key, file in missing.items() if file.is_dropped}
    largest = max((size for size, _, _ in dropped), default=0)
    for log in found:
        # Rotation may have compressed a dropped file, which must stay dropped.
        content = unpacked_identity(log, largest) if dropped and log.path not in matches else None
        if content and (packed := dropped.pop((*content, _folders(log.path)), None)):
            matches[log.path] = replace(packed, size=log.size, digest=_prefix(log, log.size))
    return matches, overwritten


def _folders(path: str) -> frozenset[tuple[str, str]]:
    """Gives the path's `key=value` folders. The same bytes under other such folders are other records."""
    return frozenset(folder_fields(path).items())


def _prefix(log: LogFile, size: int) -> str:
    """The digest of the file's first bytes, if it has them. Parsing will name a file that cannot be read."""
    try:
        return digest(log.path, size) if size <= log.size else ""
    except OSError:
        return ""
