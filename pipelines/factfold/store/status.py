"""Small files in `status/` that say where things stand: the runs, the inbox and the sinks."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson
from filelock import FileLock

from factfold.store.objects import PRIVATE, Folder
from factfold.store.store import Store


def read_status(store: Store, name: str) -> dict[str, Any]:
    """Gives nothing if the file is absent or damaged, or if this account may read only the versions."""
    try:
        return dict(orjson.loads((store.root / "status" / f"{name}.json").read_bytes()))
    except (FileNotFoundError, NotADirectoryError, PermissionError, TypeError, ValueError):
        return {}


def write_status(store: Store, name: str, status: dict[str, Any]) -> None:
    Folder(store.root).put(f"status/{name}.json", orjson.dumps(status), replace=True)


def status_lock(store: Store, name: str) -> FileLock:
    """Gives the lock for a status that is changed without the store's lock."""
    (store.root / "status").mkdir(exist_ok=True, mode=0o700)
    return FileLock(store.root / "status" / f"{name}.lock", mode=PRIVATE, thread_local=False)


@contextmanager
def announcing(sign: Path) -> Iterator[None]:
    """Makes `is_announced` true for other processes, until the block ends or this process dies."""
    sign.parent.mkdir(exist_ok=True, mode=0o700)
    sign.touch(mode=PRIVATE)
    with sign.open("r+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def is_announced(sign: Path) -> bool:
    try:
        with sign.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


def erasure_sign(store: Store) -> Path:
    """Gives the sign that an erasure announces, so that a run that waits for a database can give way."""
    return store.root / "status" / "erasure.lock"
