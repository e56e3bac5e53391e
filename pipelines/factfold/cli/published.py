"""Commands that print published tables."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from factfold.cli.options import (
    ConfigOption,
    EntityOption,
    Format,
    FormatOption,
    StoreOption,
    SubjectArgument,
    VersionOption,
    store_location,
)
from factfold.cli.output import note, print_rows
from factfold.common.names import DEFAULT_TENANT
from factfold.common.times import parse_instant

if TYPE_CHECKING:
    import pyarrow as pa

AnyTenant = Annotated[str | None, typer.Option("--tenant", help="Only this tenant.", show_default="all")]

_SCREEN_ROWS = 1000
_FACT_COLUMNS = ["basis", "status", "confidence", "evidence_count", "total_count", "last_supported_at"]


class Status(StrEnum):
    active = "active"
    contested = "contested"
    stale = "stale"


def facts(
    subject: Annotated[str | None, typer.Argument(help="Only this subject's.")] = None,
    predicate: Annotated[str | None, typer.Option(help="Only this predicate.")] = None,
    value: Annotated[str | None, typer.Option("--object", help="Only this value.")] = None,
    status: Annotated[Status | None, typer.Option(help="Only this status.")] = None,
    min_confidence: Annotated[float | None, typer.Option(min=0, max=1)] = None,
    min_calibrated_confidence: Annotated[float | None, typer.Option(min=0, max=1)] = None,
    config: ConfigOption = None,
    store: StoreOption = None,
    tenant: AnyTenant = None,
    version: VersionOption = None,
    output: FormatOption = Format.table,
    entity: EntityOption = None,
) -> None:
    """Show facts of every status."""
    import pyarrow.compute as pc

    from factfold.store.listing import published_rows, with_entity, with_value

    location = store_location(config, store)
    manifest, rows = published_rows(
        location, version, "facts", tenant=tenant, subject=subject, predicate=predicate, status=status
    )
    for column, least in (
        ("confidence", min_confidence),
        ("calibrated_confidence", min_calibrated_confidence),
    ):
        if least is not None:
            rows = rows.filter(pc.greater_equal(rows[column], least))
    rows = with_entity(rows, entity)
    if value is not None:
        rows = with_value(manifest, rows, value)
    calibrated = ["calibrated_confidence"] * (rows["calibrated_confidence"].null_count < rows.num_rows)
    segment = ["segment"] * (rows["segment"].null_count < rows.num_rows)
    # `forget --fact` needs it.
    ids = ["fact_id"] * (subject is not None)
    columns = [*segment, *_FACT_COLUMNS, *calibrated, *ids]
    _print(rows, output, columns, f"No such facts in version {manifest.version}.")


def history(
    subject: SubjectArgument,
    predicate: Annotated[str | None, typer.Argument(help="Only this predicate.")] = None,
    at: Annotated[str | None, typer.Option(help="Only what held at this time.")] = None,
    config: ConfigOption = None,
    store: StoreOption = None,
    tenant: AnyTenant = None,
    version: VersionOption = None,
    output: FormatOption = Format.table,
    entity: EntityOption = None,
) -> None:
    """Show when each fact held. With --version, as it was believed then."""
    import pyarrow.compute as pc

    from factfold.store.listing import published_rows, with_entity

    time = parse_instant(at) if at else None
    manifest, rows = published_rows(
        store_location(config, store), version, "history", tenant=tenant, subject=subject, predicate=predicate
    )
    rows = with_entity(rows, entity)
    if time:
        ended = pc.field("valid_to")
        rows = rows.filter((pc.field("valid_from") <= time) & (ended.is_null() | (ended > time)))
    _print(rows, output, ["valid_from", "valid_to"], f"No such history in version {manifest.version}.")


def diff(
    older: Annotated[int, typer.Argument(help="A version.")],
    newer: Annotated[int, typer.Argument(help="The version to compare it with.")],
    config: ConfigOption = None,
    store: StoreOption = None,
    tenant: AnyTenant = None,
    output: FormatOption = Format.table,
) -> None:
    """Show the facts added, updated and deleted between two versions."""
    from factfold.engine.graph import session
    from factfold.publish.candidate import changes_between
    from factfold.store.listing import published_rows

    location = store_location(config, store)
    tables = [published_rows(location, version, "facts", tenant=tenant)[1] for version in (older, newer)]
    with session() as graph:
        rows = changes_between(graph, *tables)
    columns = ["change", "status", "evidence_count", "total_count", "previous_evidence_count"]
    _print(rows, output, columns, f"Versions {older} and {newer} differ by decay at most.")


def _print(table: "pa.Table", output: Format, columns: list[str], empty: str) -> None:
    tenant = ["tenant"] * (table["tenant"].unique().to_pylist() != [DEFAULT_TENANT])
    entity = ["entity"] * (table["entity"].null_count < table.num_rows)
    brief = [*tenant, "subject", *entity, "predicate", "object", *columns]
    shown = table.slice(0, _SCREEN_ROWS) if output is Format.table else table
    print_rows(shown.to_pylist(), output, table.column_names, brief=brief, empty=empty)
    if shown.num_rows < table.num_rows:
        note(f"These are the first {shown.num_rows:,} of {table.num_rows:,} rows. `--format csv` prints all.")
