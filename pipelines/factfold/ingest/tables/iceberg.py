"""An Iceberg table, as its current snapshot has it. No catalog is asked."""

import gzip
import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from factfold.errors import ConfigError, MissingExtraError, UnreadableTableError
from factfold.ingest.files import open_file
from factfold.ingest.tables.table import Change, Rows
from factfold.store import s3

if TYPE_CHECKING:
    from pyiceberg.table import DataScan, FileScanTask

# A data file, and then the files that delete rows from it.
Part = tuple[str, ...]


@dataclass(frozen=True)
class Iceberg:
    name: str
    metadata_file: str
    definition: str = "iceberg"

    def change_since(self, position: str | None) -> Change:
        with self._plain_errors():
            scan = self._scan()
            metadata = scan.table_metadata
            shape = f"{metadata.table_uuid}/{metadata.current_schema_id}"
            if (new_position := f"{shape} {metadata.current_snapshot_id or 0}") == position:
                return Change(new_position)
            old_shape, _, old_snapshot = (position or "").partition(" ")
            kept = _kept_parts(scan, int(old_snapshot)) if old_shape == shape else None
            return Change(new_position, partial(self._rows, kept or set()), is_whole=kept is None)

    def _rows(self, known: set[Part]) -> Rows:
        with self._plain_errors():
            from pyiceberg.io.pyarrow import ArrowScan

            scan = self._scan()
            reader = ArrowScan(scan.table_metadata, scan.io, scan.projection(), scan.row_filter)
            for task in scan.plan_files():
                if _part(task) not in known:
                    # One at a time: given them all, the library reads ahead without a limit.
                    yield from reader.to_record_batches([task])

    def _scan(self) -> "DataScan":
        from pyiceberg.io.pyarrow import PyArrowFileIO
        from pyiceberg.serializers import FromInputFile
        from pyiceberg.table import DataScan

        settings = {}
        if self.name.startswith("s3://"):
            names = ("access-key-id", "secret-access-key", "session-token", "region", "endpoint")
            settings = {
                f"s3.{name}": value for name, value in zip(names, s3.access(self.name), strict=True) if value
            }
        metadata = FromInputFile.table_metadata(PyArrowFileIO(settings).new_input(self.metadata_file))
        written_at, found_at = metadata.location.rstrip("/") + "/", self.name + "/"

        class Files(PyArrowFileIO):
            """A table names its files by their full paths, which are stale in a copy of it."""

            def new_input(self, location: str) -> Any:
                is_inside = location.startswith(written_at)
                return super().new_input(
                    found_at + location.removeprefix(written_at) if is_inside else location
                )

        return DataScan(metadata, Files(settings))

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            from pyiceberg.exceptions import ResolveError, ValidationError
        except ImportError:
            raise MissingExtraError(f"The Iceberg table {self.name}", "iceberg") from None
        try:
            yield
        # A feature that the library lacks, such as equality deletes, is one of the last two.
        except (
            ResolveError,
            ValidationError,
            OSError,
            EOFError,
            pa.ArrowException,
            ValueError,
            NotImplementedError,
        ) as error:
            raise UnreadableTableError(f"Cannot read the Iceberg table {self.name}: {error}") from None


def newest_metadata(root: str, files: list[tuple[int, str]]) -> str:
    """The current one of the metadata files, which come with their numbers.

    `version-hint.text` may lag, so it only chooses between rival commits that nothing has followed yet.
    """
    numbers = Counter(number for number, _ in files)
    newest = [path for number, path in files if number == max(numbers)]
    if repeated := [number for number, count in numbers.items() if count > 1]:
        # A table that was dropped and made again at this place numbers its files from the start.
        heads = {path: _head(path) for number, path in files if number in (max(numbers), max(repeated))}
        _, current = max(heads.values())
        own = [(number, path) for number, path in files if path in heads and heads[path][1] == current]
        newest = [path for number, path in own if number == max(own)[0]]
    if len(newest) > 1:
        with suppress(FileNotFoundError), open_file(f"{root}/metadata/version-hint.text") as file:
            hint = file.read().decode("utf-8-sig", errors="replace").strip().rpartition("/")[2]
            newest = [path for path in newest if f"/{hint}." in f"{path}."]
    if len(newest) != 1:
        raise ConfigError(
            f"Two commits to the Iceberg table {root} have the highest number, and only its catalog can tell "
            "which is current. Wait for the next commit, or write that file's name in "
            "`metadata/version-hint.text`."
        )
    return newest[0]


def _head(path: str) -> tuple[int, str]:
    """When a metadata file was written, and which table it belongs to."""
    with open_file(path) as file:
        content = file.read()
    try:
        metadata = json.loads(gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content)
        return metadata["last-updated-ms"], metadata.get("table-uuid", "")
    except (ValueError, KeyError, EOFError):
        # A writer that failed left it half written.
        return 0, path


def _kept_parts(scan: "DataScan", old_snapshot: int) -> set[Part] | None:
    """The parts of the old snapshot, if it can still be read and the table has only been added to."""
    if scan.table_metadata.snapshot_by_id(old_snapshot):
        with suppress(OSError):
            before = set(map(_part, scan.update(snapshot_id=old_snapshot).plan_files()))
            if before <= set(map(_part, scan.plan_files())):
                return before
    return None


def _part(task: "FileScanTask") -> Part:
    return task.file.file_path, *sorted(file.file_path for file in task.delete_files)
