"""Runs a function over shards or groups of files: in this process, or on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from factfold.errors import FactfoldError, MissingExtraError

if TYPE_CHECKING:
    from distributed import Client

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Workers:
    client: "Client | None" = None
    # Frees the files that this process has open, before another one needs them.
    release: Callable[[], None] = lambda: None

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """The results, in order. Dask runs a lost worker's task again, so each must be safe to repeat."""
        if self.client is None:
            return [function(item) for item in items]
        from distributed import KilledWorker

        self.release()
        futures = self.client.map(function, list(items), pure=False)
        try:
            return [future.result() for future in futures]
        except KilledWorker as error:
            raise FactfoldError(
                f"A task kept losing its worker, perhaps for want of memory: {error}"
            ) from None
        finally:
            self.client.cancel(futures)


@contextmanager
def client_at(scheduler: str | None) -> Iterator["Client | None"]:
    if scheduler is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise MissingExtraError("A scheduler", "dask") from None
    try:
        client = Client(scheduler, timeout=15, set_as_default=False)
    except (OSError, ValueError) as error:
        raise FactfoldError(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=120)
        except TimeoutError:
            raise FactfoldError(f"The Dask scheduler at {scheduler} has no workers.") from None
        yield client
