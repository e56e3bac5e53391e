"""Commands that look after the published versions."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from factfold.cli.options import (
    ConfigOption,
    Format,
    FormatOption,
    StoreOption,
    configuration_if_any,
    store_location,
)
from factfold.cli.output import note, print_record, print_rows
from factfold.cli.serving import feed_sinks
from factfold.errors import StoreError

if TYPE_CHECKING:
    from factfold.store.decisions import Decisions
    from factfold.store.warehouse import Warehouse

_COLUMNS = ["version", "as_of", "facts", "added", "updated", "deleted", "published_at", "restored_from"]


def versions(
    config: ConfigOption = None, store: StoreOption = None, output: FormatOption = Format.table
) -> None:
    """List the versions, oldest first."""
    from factfold.store.table import VersionedTable

    table = VersionedTable(store_location(config, store))
    address = table.objects.address
    rows = [
        {
            **{name: manifest.counts.get(name, getattr(manifest, name, None)) for name in _COLUMNS},
            "files": [address(part.path) for part in manifest.tables["facts"].files],
            "tables": {name: file.path and address(file.path) for name, file in manifest.tables.items()},
            "parts": {
                name: [address(part.path) for part in file.files] for name, file in manifest.tables.items()
            },
        }
        for manifest in table.manifests()
    ]
    if not rows and not Path(table.location, "store.json").exists():
        table.manifest()
    print_rows(rows, output, [*_COLUMNS, "files"], brief=_COLUMNS, empty="Nothing has been published.")


def rollback(
    version: Annotated[int, typer.Argument(help="The version to bring back.")],
    config: ConfigOption = None,
    store: StoreOption = None,
    output: FormatOption = Format.table,
) -> None:
    """Publish an earlier version's content again, as a new version, and hold publishing."""
    from factfold.publish import rollback

    with _changing(config, store) as (warehouse, decisions):
        manifest = rollback.hold_and_roll_back(warehouse, decisions, version)
    feed_sinks(config, store)
    next_run = (
        "Publishing is held, so this version stays until `factfold resume`. The evidence is unchanged: first "
        "`factfold drop` the bad file or source, or repair the configuration, and see `factfold run --dry-run`."
    )
    record = {
        "version": manifest.version,
        "restored_from": version,
        **manifest.counts,
        "held": True,
        "next_run": next_run,
    }
    print_record(
        record,
        output,
        f"Published version {manifest.version} with the content of version {version}.\n{next_run}",
    )


def prune(
    keep: Annotated[int, typer.Option(min=1, help="How many of the newest versions to keep.")],
    config: ConfigOption = None,
    store: StoreOption = None,
    output: FormatOption = Format.table,
) -> None:
    """Delete old versions. The evidence and the history stay."""
    from factfold.publish import versions

    with _changing(config, store) as (warehouse, _):
        pruned = versions.prune(warehouse.store, keep)
    print_record({"pruned": pruned}, output, f"Deleted {len(pruned):,} version(s).")


def verify(
    config: ConfigOption = None, store: StoreOption = None, output: FormatOption = Format.table
) -> None:
    """Check every version's files against its manifest."""
    from factfold.publish import versions
    from factfold.store.store import Store
    from factfold.store.table import VersionedTable

    location = store_location(config, store)
    # A prune or an erasure that ran meanwhile would look like damage.
    with nullcontext() if location.startswith("s3://") else Store(location).locked():
        table = VersionedTable(location)
        problems, count = versions.verify(table), len(table.versions())
    verdict = (
        f"Found {len(problems):,} problem(s). {versions.REMEDY}"
        if problems
        else f"All {count:,} version(s) match their manifests."
    )
    for problem in problems:
        note(problem)
    remedy = versions.REMEDY if problems else None
    print_record(
        {"ok": not problems, "versions": count, "problems": problems, "remedy": remedy}, output, verdict
    )
    if problems:
        raise typer.Exit(1)


@contextmanager
def _changing(config: Path | None, store: str | None) -> Iterator[tuple["Warehouse", "Decisions"]]:
    """Opens the store for a command that changes its versions, and that can do without a configuration."""
    from factfold.store.backup import changing
    from factfold.store.decisions import Decisions
    from factfold.store.migrations import migrate
    from factfold.store.ownership import check_owner
    from factfold.store.store import Store
    from factfold.store.warehouse import Warehouse

    own = Store(store_location(config, store))
    with changing(own, configuration_if_any(config, store)):
        warehouse, decisions = Warehouse(own), Decisions.load(own)
        check_owner(own, decisions)
        migrate(warehouse, decisions)
        if not all(erasure.is_done for erasure in decisions.erasures):
            raise StoreError("An erasure was interrupted. Repeat it, or finish it with `factfold run`.")
        yield warehouse, decisions
