"""The choice that an edited file or query leaves."""

import os
from typing import Annotated

import typer

from factfold.cli.options import ConfigOption, Format, FormatOption, StoreOption, configuration
from factfold.cli.output import note, print_record, print_rows
from factfold.errors import ConfigError

_COLUMNS = ("source", "file", "records", "first_line", "last_line", "first_at", "last_at")


def missing(
    source: Annotated[str | None, typer.Option(help="Only this source.")] = None,
    file: Annotated[str | None, typer.Option(help="Only the file whose path ends with this.")] = None,
    keep: Annotated[bool, typer.Option("--keep", help="Let them go on counting.")] = False,
    drop: Annotated[bool, typer.Option("--drop", help="Delete them from the evidence.")] = False,
    config: ConfigOption = None,
    store: StoreOption = None,
    output: FormatOption = Format.table,
) -> None:
    """List the stored records that an edited file or query no longer has, and keep or drop them."""
    from factfold.ingest.undecided import decide, missing_records
    from factfold.pipeline import open_pipeline

    if keep and drop:
        raise ConfigError("Choose one of --keep and --drop.")
    ending = "/" + os.path.normpath(file).lstrip("/") if file else ""
    with open_pipeline(configuration(config, store), create=False) as steps:
        files = [
            row
            for row in missing_records(steps.warehouse)
            if source in (None, row["source"]) and f"/{row['file']}".endswith(ending)
        ]
        if files and (keep or drop):
            decide(steps.warehouse, files, "keep" if keep else "drop")
    if not (keep or drop):
        print_rows([{name: row[name] for name in _COLUMNS} for row in files], output, _COLUMNS)
        if files:
            note("Lines are those of the earlier content. Decide with --keep or --drop.")
        return
    if not files:
        raise ConfigError("No record is missing there. `factfold missing` lists those that are.")
    records = sum(row["records"] for row in files)
    text = f"{'Kept' if keep else 'Dropped'} {records:,} record(s). The next `factfold run` publishes."
    print_record({"kept" if keep else "dropped": records}, output, text)
