"""The copy at `backup_to`: files that never change, and a numbered index that makes a whole store of them."""

import hashlib
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import BaseModel, Field, ValidationError

from factfold.errors import StoreError
from factfold.store.objects import Folder
from factfold.store.store import waiting_lock

if TYPE_CHECKING:
    from factfold.store.s3 import Bucket

_SMALL = 8 << 20
_INDEX_NAME = re.compile(r"indexes/(\d+)\.json")
_FILE_NAME = re.compile(r"files/(\d+)-[0-9a-f]{32}")
_DRAFT_NAME = re.compile(r"files/\.[0-9a-f]{32}\.tmp")
# No part starts with a dot, so a path cannot lead out of the store.
_PathInStore = Annotated[str, Field(pattern=r"^[^./][^/]*(/[^./][^/]*)*$")]


class CopiedFile(BaseModel):
    # Its name in the copy. Hard links share one.
    name: str = Field(pattern=f"^{_FILE_NAME.pattern}$")
    sha256: str
    size: int
    mtime_ns: int
    mode: int


class Index(BaseModel):
    # The same in every index of one store.
    lineage: str = Field(default_factory=lambda: uuid.uuid4().hex)
    number: int = 0
    # Differs between any two indexes, even of the same number.
    token: str = ""
    # The mode of each folder, since some are empty.
    folders: dict[_PathInStore, int] = {}
    files: dict[_PathInStore, CopiedFile] = {}


class OvertakenError(StoreError):
    """Another job has begun to write the copy."""

    def __init__(self, address: str) -> None:
        super().__init__(
            f"Another job has taken over the backup at {address}, so this command's work is not kept. "
            "Run one job at a time, and repeat this command."
        )


class BackupCopy:
    def __init__(self, address: str) -> None:
        self.address = address
        self._objects: Folder | Bucket = Folder(Path(address))
        if address.startswith("s3://"):
            from factfold.store import s3

            self._objects = s3.Bucket(address)

    @contextmanager
    def taking_turns(self) -> Iterator[None]:
        """Waits for any other job that writes a copy in a folder. S3 has no locks, so there the later job wins."""
        is_folder = isinstance(self._objects, Folder)
        if is_folder:
            Path(self.address).mkdir(parents=True, exist_ok=True, mode=0o700)
        with waiting_lock(Path(self.address, "backup.lock")) if is_folder else nullcontext():
            yield

    def newest(self) -> Index | None:
        while numbers := self._numbers():
            name = _index_name(numbers[-1])
            try:
                return Index.model_validate_json(self._objects.read(name))
            except FileNotFoundError:
                if self._numbers() == numbers:
                    raise
            except ValidationError:
                raise self._damaged(name) from None
        return None

    def add(self, file: Path, number: int) -> CopiedFile:
        """Copies a file in, for the index of that number."""
        status, name = file.stat(), f"files/{number:09}-{uuid.uuid4().hex}"
        if status.st_size < _SMALL:
            # Read once, since another command may replace a file in `status/` meanwhile.
            self._objects.put(name, content := file.read_bytes(), replace=True)
            checksum = hashlib.sha256(content).hexdigest()
        else:
            self._objects.copy_in(name, file)
            checksum = _checksum(file)
        return CopiedFile(
            name=name,
            sha256=checksum,
            size=status.st_size,
            mtime_ns=status.st_mtime_ns,
            mode=status.st_mode & 0o777,
        )

    def fetch(self, copied: CopiedFile, target: Path) -> None:
        try:
            self._objects.copy_out(copied.name, target)
        except FileNotFoundError:
            raise self._damaged(copied.name) from None
        if _checksum(target) != copied.sha256:
            raise self._damaged(copied.name)

    def commit(self, index: Index) -> None:
        """Makes this index the newest, unless another job has written one since its predecessor."""
        try:
            self._objects.put(_index_name(index.number), index.model_dump_json().encode())
        except FileExistsError:
            raise OvertakenError(self.address) from None
        finally:
            # Also after a failure: what this job added may hold someone whom the other job has erased.
            with suppress(StoreError, OSError):
                if (newest := self.newest()) and newest.token != index.token:
                    self.sweep(newest)
        # The number is also free once the other job has gone further, and has swept its own index away.
        if self._numbers()[-1] != index.number:
            raise OvertakenError(self.address)

    def sweep(self, index: Index) -> None:
        """Deletes all that is older than this index and no part of it. That takes erased data out of the copy."""
        named = {copied.name for copied in index.files.values()}
        for number in self._numbers():
            if number < index.number:
                self._objects.delete(_index_name(number))
        for name in self._objects.names("files"):
            match = _FILE_NAME.fullmatch(name)
            if _DRAFT_NAME.fullmatch(name) or (match and int(match[1]) <= index.number and name not in named):
                self._objects.delete(name)

    def _numbers(self) -> list[int]:
        matches = map(_INDEX_NAME.fullmatch, self._objects.names("indexes"))
        return sorted(int(match[1]) for match in matches if match)

    def _damaged(self, name: str) -> StoreError:
        return StoreError(
            f"The backup's file {self._objects.address(name)} is missing or damaged. If a machine still has "
            f"the store, delete {self.address}, and `factfold run` there writes it again."
        )


def _index_name(number: int) -> str:
    return f"indexes/{number:09}.json"


def _checksum(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
