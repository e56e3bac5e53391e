"""A Delta table, as its newest version has it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import pyarrow as pa

from factfold.errors import MissingExtraError, UnreadableTableError
from factfold.ingest.tables.table import Change, Rows
from factfold.store import s3

if TYPE_CHECKING:
    from deltalake import DeltaTable


@dataclass(frozen=True)
class Delta:
    name: str
    definition: str = "delta"

    def change_since(self, position: str | None) -> Change:
        with self._plain_errors():
            table = self._open(None)
            identity, version = str(table.metadata().id), table.version()
            if (new_position := f"{identity} {version}") == position:
                return Change(new_position)
            old_identity, _, old_version = (position or "").partition(" ")
            added = self._appended(table, int(old_version)) if old_identity == identity else None
            return Change(new_position, partial(self._rows, version, added), is_whole=added is None)

    def _appended(self, table: "DeltaTable", old_version: int) -> set[str] | None:
        """The new files, if adding them is all that has happened."""
        from deltalake.exceptions import DeltaError

        # The old version may have been cleaned up, and a table with deletion vectors cannot be read by file.
        with suppress(DeltaError, OSError):
            old = self._open(old_version)
            before, after = (
                {part.path for part in self._dataset(each).get_fragments()} for each in (old, table)
            )
            if before <= after and old.schema() == table.schema():
                return after - before
        return None

    def _rows(self, version: int, files: set[str] | None) -> Rows:
        with self._plain_errors():
            table = self._open(version)
            if files is None:
                yield from pa.RecordBatchReader.from_stream(table.scan())
                return
            dataset = self._dataset(table)
            for part in dataset.get_fragments():
                if part.path in files:
                    yield from part.to_batches(dataset.schema)

    def _open(self, version: int | None) -> "DeltaTable":
        from deltalake import DeltaTable

        options = {}
        if self.name.startswith("s3://"):
            access = s3.access(self.name)
            options = {
                "aws_access_key_id": access.key,
                "aws_secret_access_key": access.secret,
                "aws_session_token": access.token,
                "aws_region": access.region,
                "aws_endpoint_url": access.endpoint,
                "allow_http": str((access.endpoint or "").startswith("http:")).lower(),
            }
        return DeltaTable(self.name, version, {key: value for key, value in options.items() if value})

    def _dataset(self, table: "DeltaTable") -> "pa.dataset.Dataset":
        from pyarrow.fs import LocalFileSystem, SubTreeFileSystem

        files = s3.file_system(s3.access(self.name)) if self.name.startswith("s3://") else LocalFileSystem()
        return table.to_pyarrow_dataset(filesystem=SubTreeFileSystem(self.name.removeprefix("s3://"), files))

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            from deltalake.exceptions import DeltaError
        except ImportError:
            raise MissingExtraError(f"The Delta table {self.name}", "delta") from None
        try:
            yield
        except (DeltaError, OSError, pa.ArrowException) as error:
            raise UnreadableTableError(f"Cannot read the Delta table {self.name}: {error}") from None
