"""Words warnings and errors without what they quote from the logs, for places that no erasure reaches."""

import traceback
from collections.abc import Collection

from factfold.common.quoting import Quoting, impersonal
from factfold.common.warnings import REMEDIES, RunWarning
from factfold.config.settings import Config
from factfold.errors import FactfoldError, NoSuchSubjectError

_WITHHELD = "[withheld]"


def known_names(config: Config) -> set[str]:
    """Gives the names that the configuration holds, and that so come from no log."""
    paths = {path for source in config.sources.values() for path in config.field_paths(source)}
    return {*config.sources, *config.rules, *config.sinks, *paths, str(config.store)}


def impersonal_value(value: object, names: Collection[str]) -> object:
    """Lets a number or a known name through, and withholds any other value."""
    if isinstance(value, Quoting):
        return value.impersonal
    return value if isinstance(value, int | float) or str(value) in names else _WITHHELD


def impersonal_warning(warning: RunWarning, config: Config) -> str:
    names = known_names(config)
    message = warning._replace(values=tuple(impersonal_value(each, names) for each in warning.values)).message
    if message.startswith(_WITHHELD):
        remedy = REMEDIES.get(warning.code, "")
        return f"A warning with the code `{warning.code}` is withheld: it may quote the logs. {remedy}"
    return message


def impersonal_error(error: BaseException) -> str:
    if isinstance(error, NoSuchSubjectError):
        return (
            f"The tenant has nothing of {len(error.subjects):,} of the subjects. Nothing was changed. "
            "`factfold forget --from-file` names them."
        )
    if isinstance(error, FactfoldError):
        message = next((each for each in error.args if isinstance(each, Quoting)), str(error))
        if _wraps_reading_error(error) and ": " in message and not isinstance(message, Quoting):
            return f"{message.partition(': ')[0]}: {_WITHHELD} `factfold run --dry-run` shows the cause."
        return impersonal(message)
    if not isinstance(error, Exception):
        return "The run was interrupted. The next run finishes its work."
    cause = f" ({error.strerror})" if isinstance(error, OSError) and error.strerror else ""
    return (
        f"{type(error).__name__}{cause}. Its message is withheld, since it may quote the logs; "
        "the `factfold` command shows it."
    )


def _wraps_reading_error(error: Exception) -> bool:
    """Says whether the message repeats what a parser, a lookup or a database said, which may quote a record."""
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    return error.__context__ is not None and frame.f_globals["__name__"].startswith("factfold.ingest.")
