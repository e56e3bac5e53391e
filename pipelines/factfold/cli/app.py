"""The `factfold` command."""

import sys

import typer

from factfold.cli.output import note
from factfold.errors import ConfigError, FactfoldError

app = typer.Typer(
    help="Turn what agents logged into an auditable table of facts. Start with `factfold demo`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def main() -> None:
    try:
        app()
    except (FactfoldError, OSError) as error:
        note(f"Error: {error}")
        sys.exit(2 if isinstance(error, ConfigError) else 1)
