"""A store's folder: its format, its key, its one writer."""

import json
import logging
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from factfold.common.invisible import path_as_text
from factfold.errors import ConfigError, StoreError
from factfold.store.manifest import FORMAT_VERSION, check_format
from factfold.store.objects import Folder
from factfold.store.sealing import KEY_VARIABLE, Sealer
from factfold.store.table import MODE_MARKER, REMOTE_POINTER, VersionedTable

log = logging.getLogger("factfold")

MARKER = "store.json"
_LOCK = "store.lock"
_WORKING_FOLDERS = ("versions", "tables", "staging", "warehouse")
BACKUP_NOTE = "backup.json"
# All that a backup holds. The marker comes first, since a restore deletes them in this order.
LASTING_NAMES = (
    MARKER,
    REMOTE_POINTER,
    MODE_MARKER,
    "decisions",
    "status",
    "versions",
    "tables",
    "warehouse",
    "warehouse.next",
)


@contextmanager
def waiting_lock(path: Path) -> Iterator[None]:
    """Takes a folder's lock, and says so if it must wait. The system frees the lock of a process that dies."""
    lock = FileLock(path, mode=0o600, thread_local=False)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        log.warning("Waiting for another Factfold command to finish with %s.", path.parent)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


class Store:
    def __init__(self, root: Path | str) -> None:
        if str(root).startswith("s3:/"):
            raise ConfigError("This needs the store's folder. To publish to S3, set `publish_to`.")
        self.root = Path(root).expanduser().resolve()
        if path_as_text(str(self.root)) != str(self.root):
            raise ConfigError(f"The store's path must be in UTF-8: {path_as_text(str(self.root))}")
        # Scratch space of the writer, emptied before and after its work.
        self.staging = self.root / "staging"

    @property
    def table(self) -> VersionedTable:
        return VersionedTable(self.root)

    @property
    def own_paths(self) -> tuple[str, ...]:
        """The paths that a source's glob must pass over, if the store lies among the logs."""
        names = (*LASTING_NAMES, _LOCK, BACKUP_NOTE, "dagster", "staging")
        own = [str(self.root / name) for name in names]
        with suppress(OSError, ValueError, KeyError, TypeError):
            own.append(json.loads((self.root / BACKUP_NOTE).read_bytes())["address"])
        return tuple(own)

    @property
    def key_id(self) -> str | None:
        """The id of the store's key, which it has from its first sensitive predicate on."""
        key_id: str | None = self._marker().get("key_id")
        return key_id

    def sealer(self) -> Sealer | None:
        """Gives the store's key, if it has one. Raises unless the environment holds it."""
        if self.key_id is None:
            return None
        sealer = Sealer.from_environment()
        if sealer is None:
            raise ConfigError(f"{self.root} holds sensitive values. Set {KEY_VARIABLE} to its key.")
        if sealer.key_id != self.key_id and self._marker().get("replaced_key"):
            raise ConfigError(
                f"`factfold rekey` was interrupted. Set {KEY_VARIABLE} to the new key, or repeat "
                "`factfold rekey --yes`."
            )
        if sealer.key_id != self.key_id:
            raise ConfigError(f"{KEY_VARIABLE} is not the key of {self.root}.")
        return sealer

    def adopt_key(self, sealer: Sealer) -> None:
        self.note(key_id=sealer.key_id)

    def exists(self) -> bool:
        return (self.root / MARKER).exists()

    def noted(self) -> dict[str, Any]:
        """Gives what `store.json` says, or nothing if there is no store yet."""
        return self._marker() if self.exists() else {}

    def note(self, **facts: Any) -> None:
        marker = {"format_version": FORMAT_VERSION, "key_id": None} | self.noted() | facts
        if marker != self.noted():
            Folder(self.root).put(MARKER, json.dumps(marker).encode(), replace=True)

    def create(self) -> None:
        if self.exists():
            return
        if self.root.is_file():
            raise ConfigError(f"{self.root} is a file, and a store is a folder.")
        taken = [name for name in _WORKING_FOLDERS if (self.root / name).exists()]
        if taken and not (self.root / MARKER).exists():
            raise ConfigError(
                f"{self.root} is not a store, and has a `{taken[0]}` of its own. Use another. "
                f"If it was a store, restore its `decisions/` and {MARKER} from a backup."
            )
        self.root.mkdir(parents=True, exist_ok=True, mode=0o700)
        if not any(self.root.iterdir()):
            self.root.chmod(0o700)
        with self.lock():
            if not (self.root / MARKER).exists():
                self.note()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Waits for any other writer. A command that changes the store uses `backup.changing` instead."""
        self.check_exists()
        with self.lock():
            shutil.rmtree(self.staging, ignore_errors=True)
            self.staging.mkdir(mode=0o700)
            try:
                yield
            finally:
                shutil.rmtree(self.staging, ignore_errors=True)

    def lock(self) -> AbstractContextManager[None]:
        """Gives the writer's lock alone, for a folder that may not be a store yet."""
        return waiting_lock(self.root / _LOCK)

    def check_exists(self) -> None:
        self._marker()

    def _marker(self) -> dict[str, Any]:
        path = self.root / MARKER
        try:
            marker: dict[str, Any] = json.loads(path.read_bytes())
            check_format(int(marker["format_version"]), self.root)
        except (FileNotFoundError, NotADirectoryError):
            raise StoreError(f"There is no store at {self.root}. Run `factfold run` first.") from None
        except (ValueError, KeyError, TypeError):
            raise StoreError(f"{path} is damaged. Delete it, and `factfold run` writes it again.") from None
        return marker
