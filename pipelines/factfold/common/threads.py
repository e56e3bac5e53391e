"""Lets several threads work on one stream of items."""

from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import chain
from threading import Lock
from typing import Generic, TypeVar

T = TypeVar("T")


def one_ahead(items: Generator[T, None, None]) -> Generator[T, None, None]:
    """Makes the next item in a thread while the caller works on this one. No item may be None."""
    with closing(items), ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = thread.submit(next, items, None)
            yield item


class SharedItems(Generic[T]):
    """Hands each item of some generators to one of the threads that iterate over this. No item may be None.

    A thread takes a generator for itself while any is left, and then helps with those of the others.
    """

    def __init__(self, generators: Sequence[Generator[T, None, None]]) -> None:
        self._all = [(generator, Lock()) for generator in generators]
        self._untaken = iter(self._all)
        self._is_closed = False

    def __iter__(self) -> Iterator[T]:
        for generator, lock in chain(self._untaken, self._all):
            yield from iter(partial(self._next, generator, lock), None)

    def close(self) -> None:
        self._is_closed = True
        for generator, lock in self._all:
            with lock:
                generator.close()

    def _next(self, generator: Generator[T, None, None], lock: Lock) -> T | None:
        with lock:
            return None if self._is_closed else next(generator, None)
