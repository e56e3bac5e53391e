"""A reader's caches."""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any

from cachetools import LRUCache


class Cache:
    """The limit is on the values' sizes, since one subject may have a thousand times another's."""

    def __init__(self, capacity: int, size_of: Callable[[Any], int] = len) -> None:
        self._values: LRUCache[Any, Any] = LRUCache(capacity, lambda value: min(size_of(value) + 1, capacity))
        self._lock = Lock()

    def __call__(self, key: Hashable, build: Callable[[], Any]) -> Any:
        with self._lock:
            if key in self._values:
                return self._values[key]
        value = build()
        with self._lock:
            return self._values.setdefault(key, value)

    def inherit(self, older: "Cache", is_still_true: Callable[[Any], bool]) -> None:
        with older._lock:
            self._values.update({key: older._values[key] for key in [*older._values] if is_still_true(key)})
