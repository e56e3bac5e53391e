"""Reads `lookups`. Each shard keeps the rows that its events refer to, so that a count needs no other file."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from factfold.common.warnings import REMEDIES, warn
from factfold.config.settings import Config, fingerprint
from factfold.config.source import Lookup, Source
from factfold.engine.connections import literal
from factfold.engine.graph import Graph
from factfold.errors import ConfigError, UnreadableFileError
from factfold.ingest.amounts import ambiguity, amount_paths, settled
from factfold.ingest.side_tables import read_side_table
from factfold.store.shard import Shard
from factfold.store.warehouse import Warehouse

log = logging.getLogger("factfold")


@dataclass(frozen=True)
class LookupTables:
    # With the columns of the stored table `lookup_values`.
    values: pa.Table
    digest: str


def read_lookups(config: Config, warehouse: Warehouse) -> LookupTables | None:
    """The columns that rules read. None if no source has a lookup."""
    if not any(source.lookups for source in config.sources.values()):
        return None
    with warehouse.connect() as graph:
        parts = []
        for source_name, source in config.sources.items():
            for name, lookup in source.lookups.items():
                paths = sorted(path for path in config.read_paths(source) if path.startswith(f"{name}."))
                amounts = amount_paths(config, source, paths)
                try:
                    parts.append(_values(graph, source_name, source, lookup, paths, amounts))
                except UnreadableFileError as error:
                    raise ConfigError(
                        f"Cannot use the lookup `{name}` of the source `{source_name}`, {lookup.path}: {error}"
                    ) from None
        graph.give(new_values=(values := pa.concat_tables(parts)))
        return LookupTables(values, str(graph.scalar("select bit_xor(hash(*columns(*))) from new_values")))


def store_lookups(warehouse: Warehouse, tables: LookupTables) -> None:
    """Subjects whose keys now give other values are counted again. Safe to repeat."""
    matched: dict[tuple[str, str], list[int]] = {}
    for number in warehouse.shards:
        with warehouse.open(number) as shard:
            inputs = fingerprint([tables.digest, shard.segments])
            if shard.setting("lookups") != inputs:
                with shard.transaction():
                    for source, field, *counts in _store(shard, tables.values):
                        sums = matched.get((source, field), [0, 0])
                        matched[source, field] = [sums[0] + counts[0], sums[1] + counts[1]]
                    shard.save_settings(lookups=inputs)
    for (source, field), (keys, unmatched) in matched.items():
        share = math.ceil(100 * unmatched / max(keys, 1))
        news = "%d%% of the values of `%s` in the source `%s` are not in its lookup, and cast no vote through it."
        if share > 50:
            warn("unmatched_lookup", f"{news} {REMEDIES['unmatched_lookup']}", share, field, source)
        elif unmatched:
            log.info(news, share, field, source)


def _store(shard: Shard, values: pa.Table) -> list[tuple[str, str, int, int]]:
    """Returns each source and field, with how many keys its events have and how many of them the table lacks."""
    shard.give(incoming_lookup_values=values)
    if last := shard.setting("last_vote"):
        shard.bind(voted_read_id=last["read_id"])
        shard.insert("stale_subjects", "subjects_with_changed_lookups")
    shard.con.execute("delete from main.lookup_values")
    shard.insert("lookup_values", "permitted_lookup_values")
    is_unmatched = "(source, field, key) not in (select (source, field, key) from permitted_lookup_values)"
    counts = f"select source, field, count(*), count(*) filter ({is_unmatched}) from held_keys group by all"
    return shard.run("", counts).fetchall()


def _values(
    graph: Graph, source_name: str, source: Source, lookup: Lookup, paths: list[str], amounts: Sequence[str]
) -> pa.Table:
    """One row for each key and path."""
    columns = [lookup.key, *(path.partition(".")[2] for path in paths)]
    # Without an encoding of its own, a table that is not in UTF-8 may be in that of the logs.
    encodings = [lookup.encoding] if lookup.encoding else ["utf-8", source.encoding]
    has_semicolons = read_side_table(graph, lookup.path, encodings, columns, source.null_values)
    graph.give(
        table_rows="-- materialized\nselect trimmed(field_items(cells[1])[1]) as key, cells from side_rows"
    )
    repeats = "select key, count(*) as n from table_rows group by key having n > 1 and key is not null"
    for repeat in graph.rows(f"{repeats} order by key limit 1"):
        raise UnreadableFileError(f"{repeat['n']} rows have the key `{repeat['key']}` in `{lookup.key}`.")
    graph.bind(paths=paths, amounts=list(amounts), has_semicolons=has_semicolons)
    graph.give(
        table_cells="select key, unnest($paths::varchar[]) as path, unnest(cells[2:]) as value, "
        "$has_semicolons as has_semicolons from table_rows where key is not null"
    )
    for path in amounts:
        reasons = (
            f"select min({ambiguity(source, 'value', path)}) from table_cells where path = {literal(path)}"
        )
        if reason := graph.scalar(reasons):
            raise UnreadableFileError(f"{reason}.")
    return graph.arrow(
        f"select {literal(source_name)} as source, {literal(lookup.field)} as field, key, path, "
        f"if(list_contains($amounts::varchar[], path), {settled(source, 'value')}, value) as value from table_cells"
    )
