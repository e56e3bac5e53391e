"""Chooses how the fold runs: compiled, or as plain Python where that is quicker than loading Numba."""

import inspect
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from threading import Lock
from typing import Any

from numpy.typing import NDArray

from factfold.consolidate.fold import arrays, ballot, rules
from factfold.consolidate.fold.arrays import Given, Work, new_work, no_entries

MODULES = (arrays, ballot, rules)
COMPILED_FROM = 10_000
_LOADING = Lock()


def fold_for(entries: int) -> Callable[[Given, Work], None]:
    with _LOADING:
        is_loaded = _compiled_fold.cache_info().currsize
        return _compiled_fold() if entries >= COMPILED_FROM or is_loaded else _interpreted


@contextmanager
def loading_for(entries: int) -> Iterator[None]:
    """Loads the compiled fold meanwhile, if so many entries will need it."""
    with ThreadPoolExecutor(1) as thread:
        if entries >= COMPILED_FROM:
            thread.submit(fold_for, entries)
        yield


def _interpreted(given: Given, work: Work) -> None:
    """Python reads a dictionary ten times faster than one of NumPy's records, so the fold runs on copies."""
    plain_given, plain_work = Given._make(map(_as_list, given)), Work._make(map(_as_list, work))
    rules.fold(plain_given, plain_work)
    given.is_counted[:] = plain_given.is_counted
    for name in ("sizes", "intervals", "standings", "tallies"):
        getattr(work, name)[:] = [tuple(row.values()) for row in getattr(plain_work, name)]


def _as_list(array: NDArray[Any]) -> Any:
    names = array.dtype.names
    return [dict(zip(names, row, strict=True)) for row in array.tolist()] if names else array.tolist()


@cache
def compiled(function: Callable[..., None]) -> Callable[..., None]:
    """A function that allocates nothing, compiled at its first call and then kept in Numba's cache."""
    from numba import njit

    dispatcher: Any = njit(function, nogil=True, _nrt=False)
    # Where no folder can be written, each process compiles it anew.
    with suppress(RuntimeError):
        dispatcher.enable_caching()

    def call(*arguments: object) -> None:
        try:
            dispatcher(*arguments)
        except Exception:
            if dispatcher.signatures:
                raise
            # A damaged file in the cache can raise anything. This empties the cache's index.
            dispatcher.recompile()
            dispatcher(*arguments)

    return call


@cache
def _compiled_fold() -> Callable[[Given, Work], None]:
    from numba.extending import register_jitable

    # The fold allocates nothing, and counting references to its arrays would take most of its time.
    for module in (ballot, rules):
        for _, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__:
                register_jitable(_nrt=False, forceinline=True)(function)
    source = "".join(map(inspect.getsource, MODULES))

    def fold(given: Given, work: Work) -> None:
        # Numba's cache notices a change in what a function encloses, and not in the modules that it calls.
        _ = source
        rules.fold(given, work)

    compiled(fold)(nothing := no_entries(), new_work(nothing, [1, 1, 1]))
    return compiled(fold)
