"""The `runs` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from factfold.cli.options import (
    DEFAULT_CONFIG,
    ConfigOption,
    Format,
    FormatOption,
    StoreOption,
    store_location,
)
from factfold.cli.output import print_rows
from factfold.errors import ConfigError

if TYPE_CHECKING:
    from factfold.store.store import Store

_COLUMNS = ["started_at", "started_by", "outcome", "version", "warnings", "reason"]


def runs(
    limit: Annotated[int | None, typer.Option(min=1, help="Only this many.")] = None,
    config: ConfigOption = None,
    store: StoreOption = None,
    output: FormatOption = Format.table,
) -> None:
    """List the runs, newest first, whoever started them and however they ended."""
    from factfold.store.runs import list_runs
    from factfold.store.store import Store

    try:
        own = Store(store_location(config, store))
    except ConfigError:
        # A wrong configuration may be the very reason why runs fail.
        if not (own := store_despite_errors(config, store)).exists():
            raise
    own.check_exists()
    rows = [run.model_dump() for run in list_runs(own)[:limit]]
    if output is not Format.json:
        for row in rows:
            row["warnings"] = ", ".join(dict.fromkeys(warning["code"] for warning in row["warnings"]))
    print_rows(rows, output, _COLUMNS, empty="No run is on record.")


def store_despite_errors(config: Path | None, store: str | None) -> "Store":
    """Gives the store that a configuration with an error in it is meant for."""
    from factfold.config.store_key import store_named_in
    from factfold.store.store import Store

    return Store(store or store_named_in(config or DEFAULT_CONFIG))
