"""A cache whose limit is the size of what it holds, since one subject may have a thousand times another's."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Sized
from threading import Lock
from typing import Generic, TypeVar

Value = TypeVar("Value", bound=Sized)


class BoundedCache(Generic[Value]):
    """Drops the least recently used values once their lengths pass `capacity`. The newest always stays."""

    def __init__(self, capacity: int) -> None:
        self._room = capacity
        self._values: OrderedDict[Hashable, Value] = OrderedDict()
        self._lock = Lock()

    def get(self, key: Hashable, build: Callable[[], Value]) -> Value:
        with self._lock:
            if key in self._values:
                self._values.move_to_end(key)
                return self._values[key]
        value = build()
        with self._lock:
            if key not in self._values:
                self._values[key] = value
                self._room -= len(value) + 1
            while self._room < 0 and len(self._values) > 1:
                self._room += len(self._values.popitem(last=False)[1]) + 1
        return value
