"""Where published files live: a folder here, a bucket in `store.s3`."""

import os
import shutil
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    import pyarrow as pa

PRIVATE = 0o600


class Objects(Protocol):
    """Named files. A missing one raises FileNotFoundError."""

    def names(self, folder: str) -> list[str]: ...

    def read(self, name: str) -> bytes: ...

    def open(self, name: str) -> "pa.NativeFile": ...

    def open_in_ranges(self, name: str) -> "pa.NativeFile":
        """Fetches only what is read."""

    def stamp(self, name: str) -> object | None:
        """Gives a value that differs once the file has been replaced, or None if it is absent."""

    def address(self, name: str) -> str: ...

    def put(self, name: str, content: bytes, *, replace: bool = False) -> None:
        """Writes the file whole or not at all. Without `replace`, raises FileExistsError if the name is taken."""

    def move_in(self, name: str, file: Path) -> None: ...

    def delete(self, name: str) -> None: ...


class Folder:
    def __init__(self, root: Path, mode: int = PRIVATE) -> None:
        self._root = root.resolve()
        self._mode = mode

    def names(self, folder: str) -> list[str]:
        path = self._root / folder
        return [f"{folder}/{file.name}" for file in path.iterdir()] if path.is_dir() else []

    def read(self, name: str) -> bytes:
        return (self._root / name).read_bytes()

    def open(self, name: str) -> "pa.NativeFile":
        import pyarrow as pa

        return pa.OSFile(self.address(name))

    open_in_ranges = open

    def stamp(self, name: str) -> object | None:
        try:
            # Readers ask before every look-up, and pathlib would take most of the time.
            status = os.stat(self.address(name))  # noqa: PTH116
        except FileNotFoundError:
            return None
        return status.st_ino, status.st_mtime_ns, status.st_size

    def address(self, name: str) -> str:
        return f"{self._root}/{name}"

    def put(self, name: str, content: bytes, *, replace: bool = False) -> None:
        target = self._place_for(name)
        draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
        try:
            draft.touch(mode=0o600)
            draft.write_bytes(content)
            draft.chmod(self._mode)
            sync(draft)
            (os.replace if replace else os.link)(draft, target)
            sync(target.parent)
        finally:
            draft.unlink(missing_ok=True)

    def move_in(self, name: str, file: Path) -> None:
        target = self._place_for(name)
        file.chmod(self._mode)
        sync(file)
        file.rename(target)
        sync(target.parent)

    def copy_in(self, name: str, file: Path) -> None:
        target = self._place_for(name)
        target.touch(mode=self._mode)
        shutil.copyfile(file, target)
        sync(target)
        sync(target.parent)

    def copy_out(self, name: str, file: Path) -> None:
        shutil.copyfile(self.address(name), file)

    def link(self, folder: str, files: Mapping[str, str]) -> None:
        """Makes a folder that holds each of these files under a second name, at no cost in space."""
        target = self._root / folder
        target.mkdir(mode=0o700)
        target.chmod(target.parent.stat().st_mode)
        for link, name in files.items():
            (target / link).hardlink_to(self._root / name)
        sync(target)
        sync(target.parent)

    def delete(self, name: str) -> None:
        target = self._root / name
        if target.is_dir():
            # Out of sight first: a half-emptied folder would read as a smaller table.
            shutil.rmtree(target.rename(target.with_name(f".{uuid.uuid4().hex}.tmp")))
        else:
            target.unlink(missing_ok=True)

    def _place_for(self, name: str) -> Path:
        target = self._root / name
        if not target.parent.is_dir():
            target.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            target.parent.chmod(target.parent.stat().st_mode | folder_mode(self._mode))
        return target


def folder_mode(file_mode: int) -> int:
    """Gives the mode that lets whoever may read the files enter their folder."""
    return file_mode | (file_mode & 0o444) >> 2


def sync(path: Path) -> None:
    """Makes a file, or a folder's list of names, survive a power cut."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
