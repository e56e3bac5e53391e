"""Commands that say whether, and from which decisions, a store may publish."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from factfold.cli.options import (
    ConfigOption,
    Format,
    FormatOption,
    StoreOption,
    configuration,
    configuration_if_any,
    store_location,
)
from factfold.cli.output import note, print_record, say


def hold(config: ConfigOption = None, store: StoreOption = None, output: FormatOption = Format.table) -> None:
    """Stop runs from publishing. They still read evidence, and erasure and corrections still work."""
    _set_hold(config, store, datetime.now(UTC))
    print_record({"held": True}, output, "Publishing is held until `factfold resume`.")


def resume(
    config: ConfigOption = None, store: StoreOption = None, output: FormatOption = Format.table
) -> None:
    """Let runs publish again."""
    _set_hold(config, store, None)
    print_record({"held": False}, output, "The next run publishes. `factfold run --dry-run` shows what.")


def adopt(
    yes: Annotated[bool, typer.Option("--yes", help="Go ahead.")] = False,
    config: ConfigOption = None,
    store: StoreOption = None,
) -> None:
    """Go on with the decisions that this store has now, and take over its `publish_to` and sinks."""
    from factfold.publish.sinks.delivery import allow_taking_over
    from factfold.store.backup import changing
    from factfold.store.decisions import Decisions
    from factfold.store.ownership import claim
    from factfold.store.store import Store

    settings = configuration(config, store)
    if not yes:
        note(
            "This gives up every erasure, opt-out and correction that `decisions/` lacks, so forgotten people "
            "return with their logs. Restore a backup if there is one. Otherwise pass --yes."
        )
        raise typer.Exit(1)
    own = Store(settings.store)
    own.create()
    with changing(own, settings):
        decisions = Decisions.load(own, is_adopted=True)
        decisions.save(own)
        claim(own, decisions, settings.publish_to, take_over=True)
        allow_taking_over(settings, own)
    say(f"Adopted, with {len(decisions.audit):,} decision(s). Repeat the lost ones before the next run.")


def _set_hold(config: Path | None, store: str | None, held_at: datetime | None) -> None:
    from factfold.store.backup import changing
    from factfold.store.decisions import Decisions
    from factfold.store.store import Store

    own = Store(store_location(config, store))
    with changing(own, configuration_if_any(config, store)):
        decisions = Decisions.load(own)
        decisions.held_at = held_at and (decisions.held_at or held_at)
        decisions.save(own)
