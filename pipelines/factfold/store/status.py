"""Small JSON files on where things stand: the last run, the inbox and the sinks. All can be made again."""

from typing import Any

import orjson

from factfold.store.objects import Folder
from factfold.store.store import Store


def read_status(store: Store, name: str) -> dict[str, Any]:
    try:
        return dict(orjson.loads((store.root / "status" / f"{name}.json").read_bytes()))
    except (FileNotFoundError, NotADirectoryError, TypeError, ValueError):
        return {}


def write_status(store: Store, name: str, status: dict[str, Any]) -> None:
    Folder(store.root).put(f"status/{name}.json", orjson.dumps(status), replace=True)
