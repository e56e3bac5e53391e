"""What Dagster is told of the pipeline's messages. It keeps them for good, out of an erasure's reach."""

import logging
import re
import traceback
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

import dagster as dg

from factfold.common.quoting import impersonal
from factfold.errors import FactfoldError
from factfold.pipeline.impersonal import impersonal_error, impersonal_value

_FLAG = re.compile(r"pass --(accept-rejects|accept-deletes|accept-new-ids|allow-owed-calls)")
_CANCELLED = (
    "The run was cancelled. The store is whole: agents read the newest complete version, "
    "and the next run carries on."
)


def for_dagster(message: str) -> str:
    """Words an error or a check's verdict without quotes from the logs, and with run config for options."""
    message = impersonal(message)
    return _FLAG.sub(lambda flag: f"set `{flag[1].replace('-', '_')}` in the run's config", message)


@contextmanager
def forwarded_log(run_log: logging.Logger, known_names: Collection[str]) -> Iterator[None]:
    """Sends the pipeline's log to the run's. Of a line's values, only numbers and these names are passed."""
    log, forwarder = logging.getLogger("factfold"), _Forwarder(run_log, known_names)
    before = log.level, log.propagate
    log.setLevel(logging.INFO)
    # Dagster also keeps whatever reaches standard error.
    log.propagate = False
    log.addHandler(forwarder)
    try:
        yield
    finally:
        log.removeHandler(forwarder)
        log.setLevel(before[0])
        log.propagate = before[1]


@contextmanager
def plain_failures(is_cancelled: Callable[[], bool] = lambda: False) -> Iterator[None]:
    """Turns an error into a failure without personal values."""
    try:
        yield
    except (Exception, dg.DagsterExecutionInterruptedError) as error:
        failure: BaseException
        # DuckDB turns the interrupt that cancels a run into an error of its own.
        if is_cancelled():
            failure = dg.DagsterExecutionInterruptedError(_CANCELLED)
        elif isinstance(error, Exception):
            failure = dg.Failure(_described(error), allow_retries=False)
        else:
            raise
        try:
            raise failure from None
        finally:
            # Dagster records the error behind a failure, even after `from None`.
            failure.__context__ = None


class _Forwarder(logging.Handler):
    def __init__(self, run_log: logging.Logger, known_names: Collection[str]) -> None:
        super().__init__()
        self._run_log = run_log
        self._known_names = known_names

    def emit(self, record: logging.LogRecord) -> None:
        # A line that arrives as finished text has no template to tell the code's words from the logs' values.
        if record.args:
            self._run_log.log(
                record.levelno,
                record.msg % tuple(impersonal_value(each, self._known_names) for each in record.args),
            )
        elif record.levelno >= logging.WARNING:
            message = f"A warning from {record.filename}:{record.lineno} is withheld: it may quote the logs."
            self._run_log.log(record.levelno, message)


def _described(error: Exception) -> str:
    trace = "" if isinstance(error, FactfoldError) else "".join(traceback.format_tb(error.__traceback__))
    return f"{for_dagster(impersonal_error(error))}\n{trace}".rstrip()
