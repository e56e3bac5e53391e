"""The commands that serve agents: `search`, `recall`, `context`, `graph` and `mcp`."""

import os
import sys
from contextlib import nullcontext
from dataclasses import asdict, fields
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

import typer

from factfold.cli.options import (
    DEFAULT_CONFIG,
    ConfigOption,
    Format,
    FormatOption,
    StoreOption,
    SubjectArgument,
    TenantOption,
    VersionOption,
    WatchOption,
    configuration,
    store_location,
)
from factfold.cli.output import note, print_record, print_rows
from factfold.common.names import DEFAULT_TENANT
from factfold.errors import ConfigError
from factfold.reader.records import Hit, ScoredFact

if TYPE_CHECKING:
    from factfold.reader.store import FactStore

QueryArgument = Annotated[str, typer.Argument(help="What to look for, in plain words.")]
LimitOption = Annotated[int, typer.Option("--limit", min=1, help="The most rows to print.")]


class GraphFormat(StrEnum):
    graphml = "graphml"
    ntriples = "ntriples"
    neo4j = "neo4j"


def search(
    subject: SubjectArgument,
    query: QueryArgument,
    limit: LimitOption = 5,
    config: ConfigOption = None,
    store: StoreOption = None,
    tenant: TenantOption = DEFAULT_TENANT,
    version: VersionOption = None,
    output: FormatOption = Format.table,
) -> None:
    """Find a subject's active facts by meaning, words and entities."""
    found = _open(config, store, tenant, version).search(subject, query, limit)
    entity = ["entity"] if any(fact.entity for fact in found) else []
    print_rows(
        [*map(asdict, found)],
        output,
        [field.name for field in fields(ScoredFact)],
        brief=["score", *entity, "predicate", "object", "basis", "confidence"],
        empty=f"No active fact of {subject!r} in the tenant {tenant!r} matches.",
    )


def recall(
    subject: SubjectArgument,
    query: QueryArgument,
    limit: LimitOption = 10,
    since: Annotated[str | None, typer.Option(help="The earliest date or time.")] = None,
    until: Annotated[str | None, typer.Option(help="The latest date or time.")] = None,
    config: ConfigOption = None,
    store: StoreOption = None,
    tenant: TenantOption = DEFAULT_TENANT,
    version: VersionOption = None,
    output: FormatOption = Format.table,
) -> None:
    """Find messages in a subject's past conversations."""
    hits = _open(config, store, tenant, version).recall(subject, query, limit, since=since, until=until)
    print_rows(
        [*map(asdict, hits)],
        output,
        [field.name for field in fields(Hit)],
        brief=["score", "time", "episode", "role", "text"],
        empty=f"No message of {subject!r} in the tenant {tenant!r} matches.",
    )


def context(
    subject: SubjectArgument,
    query: Annotated[str | None, typer.Argument(help="The request that the agent must answer.")] = None,
    max_chars: Annotated[int, typer.Option(help="The block's greatest length.")] = 2000,
    config: ConfigOption = None,
    store: StoreOption = None,
    tenant: TenantOption = DEFAULT_TENANT,
    version: VersionOption = None,
    output: FormatOption = Format.table,
) -> None:
    """Print the block of facts for a system prompt."""
    block = _open(config, store, tenant, version).context(subject, query, max_chars=max_chars)
    print_record({"subject": subject, "context": block}, output, block)


def graph(
    to: Annotated[GraphFormat, typer.Option("--to", help="The format.")],
    path: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="The file to write; for neo4j, the folder.",
            show_default="standard output; for neo4j, ./factfold-neo4j",
        ),
    ] = None,
    status: Annotated[str, typer.Option(help="active, contested, stale or all.")] = "active",
    config: ConfigOption = None,
    store: StoreOption = None,
    tenant: TenantOption = DEFAULT_TENANT,
    version: VersionOption = None,
) -> None:
    """Export a tenant's facts as a graph."""
    from factfold.reader import graph_formats

    location = store_location(config, store)
    whole = graph_formats.published_graph(location, tenant, version, None if status == "all" else status)
    if to is GraphFormat.neo4j:
        path = path or Path("factfold-neo4j")
        path.mkdir(parents=True, exist_ok=True, mode=0o700)
        with _create(path / "nodes.csv") as nodes, _create(path / "relationships.csv") as relationships:
            graph_formats.write_neo4j_nodes(whole, nodes)
            graph_formats.write_neo4j_relationships(whole, relationships)
    else:
        parts = [graph_formats.graphml(whole)] if to is GraphFormat.graphml else graph_formats.ntriples(whole)
        if path is None:
            sys.stdout.writelines(parts)
            return
        with _create(path) as file:
            file.writelines(parts)
    note(f"Wrote {len(whole.nodes()):,} nodes and {len(whole.edges):,} edges to {path}.")


def mcp(
    subject: Annotated[str | None, typer.Option(help="Serve this person's memory and nobody else's.")] = None,
    all_subjects: Annotated[
        bool, typer.Option("--all-subjects", help="Let the client ask about anyone in the tenant.")
    ] = False,
    write: Annotated[
        bool, typer.Option("--write", help="Offer the tools that remember, withdraw, correct and forget.")
    ] = False,
    watch: WatchOption = False,
    config: ConfigOption = None,
    store: StoreOption = None,
    tenant: TenantOption = DEFAULT_TENANT,
    version: VersionOption = None,
) -> None:
    """Serve MCP tools on standard input and output."""
    if (subject is not None) == all_subjects or (subject is not None and not subject.strip()):
        raise ConfigError(
            "Give either `--subject ID`, which locks the server to one person, or `--all-subjects`."
        )
    from factfold.serve.mcp_server import build_server

    writer = watcher = None
    if watch:
        from factfold.serve.watch import Watcher

        watcher = Watcher(config or DEFAULT_CONFIG, configuration(config, store))
    if write:
        from factfold.serve.memory_writer import MemoryWriter

        folder = configuration(config, store).store
        writer = MemoryWriter(config or DEFAULT_CONFIG, tenant, store=folder, watcher=watcher)
        # Fails now, and not at the first call, if there is no inbox.
        _ = writer.inbox
    with watcher.running() if watcher else nullcontext():
        build_server(_open(config, store, tenant, version), subject, writer).run("stdio")


def _open(config: Path | None, store: str | None, tenant: str, version: int | None) -> "FactStore":
    from factfold.reader.store import FactStore

    return FactStore(store_location(config, store), tenant, version)


def _create(path: Path) -> TextIO:
    """Private to its owner, as the store's own files are."""
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
    return os.fdopen(descriptor, "w", encoding="utf-8", newline="")
