"""The options that commands share. Commands import the rest of Factfold only when they run."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from factfold.errors import ConfigError

if TYPE_CHECKING:
    from factfold.config.settings import Config

DEFAULT_CONFIG = Path("factfold.yaml")


class Format(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"
    # For programs: no cell is escaped against a spreadsheet's formulas.
    raw_csv = "raw-csv"

    @property
    def is_csv(self) -> bool:
        return self in (Format.csv, Format.raw_csv)


ConfigOption = Annotated[
    Path | None,
    typer.Option(
        "--config", envvar="FACTFOLD_CONFIG", help="The configuration.", show_default="./factfold.yaml"
    ),
]
StoreOption = Annotated[
    str | None,
    typer.Option(
        "--store", envvar="FACTFOLD_STORE", help="The store.", show_default="from the configuration"
    ),
]
FormatOption = Annotated[Format, typer.Option("--format", help="How to print.")]
TenantOption = Annotated[str, typer.Option("--tenant", help="The tenant.")]
EntityOption = Annotated[
    str | None, typer.Option("--entity", help="Only this context, or this thing of the subject's.")
]
VersionOption = Annotated[
    int | None, typer.Option("--version", min=1, help="A published version.", show_default="the newest")
]
WatchOption = Annotated[bool, typer.Option("--watch", help="Run the pipeline whenever the inbox grows.")]
SubjectArgument = Annotated[str, typer.Argument(help="Whose facts, as the logs name them.")]


def store_location(config: Path | None, store: str | None) -> str:
    """Where the published versions are, for a command that reads nothing else."""
    return store or str(configuration(config, None).store)


def configuration_if_any(config: Path | None, store: str | None) -> "Config | None":
    """For a command that can do with `--store` alone. A `factfold.yaml` here may be another store's."""
    if config or not store:
        return configuration(config, store)
    try:
        nearby = configuration(None, None)
    except ConfigError:
        return None
    return nearby if nearby.store == Path(store).resolve() else None


def configuration(config: Path | None, store: str | None) -> "Config":
    """The configuration file, for a command that cannot do without it."""
    from factfold.store.ownership import config_for

    return config_for(config or DEFAULT_CONFIG, store)
