"""Puts a time limit on the calls to a database, whether its server is slow, locked or out of reach."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from threading import Thread
from typing import TypeVar

from factfold.store.status import is_announced

_PATIENCE_SECONDS = 3

Result = TypeVar("Result")


class Limit:
    """Makes one session's calls. After one has timed out, its connection must be left to `abandon`."""

    def __init__(self, timeout: timedelta, sign: Path | None) -> None:
        """While an erasure announces the `sign`, a silent call gives way to it."""
        self._sign = sign
        self._seconds = timeout.total_seconds()
        self._unanswered: Thread | None = None

    @property
    def is_waiting(self) -> bool:
        return self._unanswered is not None

    def call(self, function: Callable[[], Result]) -> Result:
        answer: Future[Result] = Future()

        def run() -> None:
            try:
                answer.set_result(function())
            except BaseException as error:
                answer.set_exception(error)

        # A pool's thread would keep the process from ending.
        self._unanswered = thread = Thread(target=run, daemon=True)
        thread.start()
        deadline = time.monotonic() + self._seconds
        while not wait([answer], min(_PATIENCE_SECONDS, deadline - time.monotonic())).done:
            if time.monotonic() >= deadline:
                raise TimeoutError(
                    f"it gave no answer for {self._seconds:g} s. If the query needs longer, "
                    "raise the source's `timeout`"
                )
            if self._sign and is_announced(self._sign):
                raise TimeoutError("it was slow to answer while an erasure waited for the store. Run again")
        self._unanswered = None
        return answer.result()

    def each(self, items: Iterator[Result]) -> Iterator[Result]:
        """The limit holds for each item, so a long read may go on as long as rows keep coming."""
        while (item := self.call(lambda: next(items, None))) is not None:
            yield item

    def abandon(self, cancel: Callable[[], object], close: Callable[[], object]) -> None:
        """End the unanswered call and its connection, and wait only a moment for that."""

        def end() -> None:
            with suppress(Exception):
                cancel()
                if self._unanswered:
                    self._unanswered.join()
                close()

        ending = Thread(target=end, daemon=True)
        ending.start()
        ending.join(1)
