"""Commands that take the table to other programs: `serve` and `sinks`."""

from pathlib import Path
from typing import Annotated

import typer

from factfold.cli.options import (
    DEFAULT_CONFIG,
    ConfigOption,
    Format,
    FormatOption,
    StoreOption,
    WatchOption,
    configuration,
    configuration_if_any,
)
from factfold.cli.output import note, print_rows


def serve(
    host: Annotated[str, typer.Option(help="The address. Any but loopback needs a token.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port. 0 takes a free one.")] = 8000,
    watch: WatchOption = False,
    mcp_write: Annotated[
        bool,
        typer.Option("--mcp-write", help="Offer `remember`, `withdraw`, `correct` and `forget` at /mcp."),
    ] = False,
    config: ConfigOption = None,
    store: StoreOption = None,
) -> None:
    """Serve the HTTP API, MCP and the console."""
    from factfold.serve.http.server import run_server
    from factfold.serve.http.service import Service

    if settings := (configuration if watch else configuration_if_any)(config, store):
        service = Service(str(settings.store), config or DEFAULT_CONFIG, settings, watch=watch)
    else:
        service = Service(str(store))
    run_server(service, host, port, mcp_write=mcp_write, announce=note)


def sinks(
    sync: Annotated[bool, typer.Option("--sync", help="Make every sink equal to the table now.")] = False,
    release: Annotated[
        str | None, typer.Option(help="Stop answering for the copies that this sink has left behind.")
    ] = None,
    config: ConfigOption = None,
    store: StoreOption = None,
    output: FormatOption = Format.table,
) -> None:
    """Show which version each sink holds. Exits with 1 if one is behind."""
    from factfold.publish.sinks import delivery
    from factfold.store.backup import back_up_status
    from factfold.store.store import Store

    settings = configuration(config, store)
    own = Store(settings.store)
    if release:
        delivery.release(settings, own, release)
    if sync:
        delivery.deliver(settings, own, even_if_current=True)
    if release or sync:
        back_up_status(own)
    states = delivery.sink_states(settings, own)
    print_rows(
        states, output, ["sink", "type", "state", "version", "address", "error"], empty="There is no sink."
    )
    if any(each["state"] == "behind" for each in states):
        raise typer.Exit(1)


def feed_sinks(config: Path | None, store: str | None) -> None:
    """Feeds the sinks after a command that publishes, and that can do without a configuration."""
    from factfold.publish.sinks.delivery import deliver
    from factfold.store.backup import back_up_status
    from factfold.store.status import read_status
    from factfold.store.store import Store

    if settings := configuration_if_any(config, store):
        deliver(settings, Store(settings.store))
        back_up_status(Store(settings.store))
    elif read_status(Store(str(store)), "sinks"):
        note("Warning: The sinks are behind. Run `factfold sinks --sync` with the store's configuration.")
