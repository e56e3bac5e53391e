"""Commands that look after the published versions."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from factfold.cli.options import ConfigOption, Format, FormatOption, StoreOption, store_location
from factfold.cli.output import note, print_record, print_rows
from factfold.cli.serving import feed_sinks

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
    """Publish an earlier version's content again, as a new version."""
    from factfold.consolidate.evidence import reading
    from factfold.publish import rollback

    with reading(store_location(config, store)) as (warehouse, decisions):
        manifest = rollback.rollback(warehouse, decisions, version)
    feed_sinks(config, store)
    next_run = (
        "The evidence is unchanged, so the next run will publish from all of it again, and undo this; so will "
        "`rebuild` and `forget --episode`. To prevent that, `factfold hold`; then `factfold drop` the bad file "
        "or source, or repair the configuration, and `factfold resume`."
        if decisions.held_at is None
        else "Publishing is held, so this version stays until `factfold resume`."
    )
    record = {"version": manifest.version, "restored_from": version, **manifest.counts, "next_run": next_run}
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
    from factfold.consolidate.evidence import reading
    from factfold.publish import versions

    with reading(store_location(config, store)) as (warehouse, _):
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
