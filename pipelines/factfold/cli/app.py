"""The `factfold` command."""

import atexit
import gc
import io
import logging
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from factfold.cli import (
    agents,
    aliases,
    audit,
    demo,
    evaluation,
    evidence,
    holding,
    init,
    missing,
    people,
    published,
    running,
    runs,
    serving,
    ui,
    versions,
)
from factfold.cli.output import note
from factfold.common.invisible import path_as_text
from factfold.errors import ConfigError, FactfoldError

_COMMANDS: dict[str, list[Callable[..., None]]] = {
    "Build": [
        demo.demo,
        init.init,
        running.run,
        running.rebuild,
        running.drop,
        missing.missing,
        runs.runs,
        ui.ui,
    ],
    "Look": [published.facts, evidence.explain, published.history, evidence.rejects, aliases.aliases],
    "Measure": [evaluation.backtest, evaluation.tune, evaluation.report],
    "Versions": [
        versions.versions,
        published.diff,
        versions.rollback,
        holding.hold,
        holding.resume,
        versions.prune,
        versions.verify,
        holding.adopt,
        serving.sinks,
    ],
    "Agents": [serving.serve, agents.search, agents.recall, agents.context, agents.graph, agents.mcp],
    "People": [
        people.export,
        people.correct,
        people.forget,
        people.opt_out,
        people.opt_in,
        people.requests,
        people.rekey,
        audit.audit,
        audit.decisions,
    ],
}

app = typer.Typer(
    help="Turn what agents logged into an auditable table of facts. Start with `factfold demo`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for panel, commands in _COMMANDS.items():
    for command in commands:
        app.command(rich_help_panel=panel)(command)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"factfold {version('factfold')}")
        raise typer.Exit


@app.callback()
def _own_options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Print Factfold's version."),
    ] = False,
) -> None:
    pass


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(("Warning: " if record.levelno >= logging.WARNING else "") + self.format(record))


def _check_arguments(arguments: list[str]) -> None:
    """Only a log's name may be any bytes."""
    for before, argument in zip(["", *arguments], arguments, strict=False):
        if path_as_text(argument) != argument and "--file" not in (before, argument.partition("=")[0]):
            raise ConfigError(f"The argument {path_as_text(argument)} is not in UTF-8.")


def main() -> None:
    # By default Python looks for cycles every 700 new objects, which takes a twentieth of a run on chats.
    gc.set_threshold(50_000)
    # It would also look through all of them several times as it exits.
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    log, notes = logging.getLogger("factfold"), _Notes()
    log.setLevel(logging.INFO)
    log.addHandler(notes)
    try:
        _check_arguments(sys.argv[1:])
        app()
    except (FactfoldError, OSError) as error:
        note(f"Error: {error}")
        if isinstance(error, FileNotFoundError) and "/tables/" in str(error):
            note("A published file is missing. Run `factfold verify`.")
        sys.exit(2 if isinstance(error, ConfigError) else 1)
    finally:
        log.removeHandler(notes)
