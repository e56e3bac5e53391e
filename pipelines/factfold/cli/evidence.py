"""Commands that show what lies behind the table."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from factfold.cli.options import (
    ConfigOption,
    EntityOption,
    Format,
    FormatOption,
    StoreOption,
    SubjectArgument,
    TenantOption,
    VersionOption,
    store_location,
)
from factfold.cli.output import print_json, print_rows, print_table, printable, say
from factfold.common.names import DEFAULT_TENANT

_EPISODE_COLUMNS = ["time", "episode", "object", "counts", "file", "line"]
_SHOWN_EPISODES = 20
_OPTIONAL = ("entity", "reason", "earlier_quote")


def explain(
    subject: SubjectArgument,
    predicate: Annotated[str, typer.Argument(help="The predicate.")],
    config: ConfigOption = None,
    store: StoreOption = None,
    tenant: TenantOption = DEFAULT_TENANT,
    version: VersionOption = None,
    output: FormatOption = Format.table,
    entity: EntityOption = None,
) -> None:
    """Show a ballot, its episodes, and why it does or does not give a fact."""
    from factfold.analysis.explain import explanation

    found = explanation.explain(
        store_location(config, store), tenant, subject, predicate, version, entity=entity
    )
    contexts = ["entity"] * bool(found["rule"]["per"])
    if output is Format.json:
        print_json(found)
    elif output.is_csv:
        blank = dict.fromkeys(("quote", "reason", "earlier_quote"))
        rows = [{"op": "vote", **blank, **row} for row in found["episodes"]]
        rows += [{"counts": None, **row} for row in found["statements"]]
        print_rows(rows, output, ["op", *_EPISODE_COLUMNS, "quote", *contexts, "reason", "earlier_quote"])
    else:
        say(f"Version {found['version']}, as of {found['as_of']:%Y-%m-%d %H:%M} UTC")
        say(printable(found["reason"]))
        said = [
            "time",
            "episode",
            "op",
            "entity",
            "object",
            "reason",
            "quote",
            "earlier_quote",
            "file",
            "line",
        ]
        unused = {name for name in _OPTIONAL if not any(row[name] for row in found["statements"])}
        for title, name, columns in (
            (
                "Ballot",
                "ballot",
                [*contexts, "object", "evidence_count", "total_count", "support", "votes_needed"],
            ),
            ("Votes", "episodes", [*contexts, *_EPISODE_COLUMNS]),
            ("Statements", "statements", [name for name in said if name not in unused]),
        ):
            if rows := found[name]:
                more = f": the first {_SHOWN_EPISODES} of {len(rows):,}; `--format json` has all"
                say(f"\n{title}{more if len(rows) > _SHOWN_EPISODES else ''}")
                print_table([_with_short_file(row) for row in rows[:_SHOWN_EPISODES]], columns)


def rejects(
    config: ConfigOption = None, store: StoreOption = None, output: FormatOption = Format.table
) -> None:
    """List the records that could not be read, with their file, line and reason."""
    from factfold.consolidate import evidence

    rows = evidence.rejects(store_location(config, store))
    if output is Format.table:
        rows = list(map(_with_short_file, rows))
    print_rows(rows, output, ["file", "line", "reason"], empty="No record is rejected.")


def _with_short_file(row: dict[str, Any]) -> dict[str, Any]:
    return {**row, "file": (row.get("file") or "").removeprefix(f"{Path.cwd()}{os.sep}")}
