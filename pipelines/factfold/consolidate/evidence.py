"""Reads the evidence behind the table. It needs no configuration: each shard keeps the rules of its last run."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from factfold.config.predicate import Defaults, Predicate, Rule, resolve_rule
from factfold.consolidate.counting import evidence_in
from factfold.engine.connections import connect, plain_errors
from factfold.engine.graph import Graph, Row
from factfold.errors import StoreError
from factfold.store.decisions import Decisions
from factfold.store.migrations import migrate
from factfold.store.ownership import check_owner
from factfold.store.store import Store
from factfold.store.warehouse import Warehouse


@contextmanager
def reading(location: Path | str) -> Iterator[tuple[Warehouse, Decisions]]:
    """DuckDB lets no one read beside a writer, so this waits for the store's lock."""
    store = Store(location)
    warehouse = Warehouse(store)
    with store.locked(), warehouse.keeping_connections(read_only=True):
        decisions = Decisions.load(store)
        check_owner(store, decisions)
        if store.noted().get("replaced_key"):
            raise StoreError("A change of key was interrupted. Repeat `factfold rekey --yes`.")
        migrate(warehouse, decisions)
        if not all(erasure.is_done for erasure in decisions.erasures):
            raise StoreError("An erasure was interrupted. Repeat it, or finish it with `factfold run`.")
        yield warehouse, decisions


def with_files(warehouse: Warehouse, *lists: list[Row]) -> None:
    """Put each row's `file` in place of its `read_id`."""
    with warehouse.open(read_only=True) as shard:
        paths = dict(
            shard.con.execute("select read_id, path from reads join files using (file_id)").fetchall()
        )
    for row in (row for found in lists for row in found):
        row["file"] = paths.get(row.pop("read_id"))


def rejects(location: Path | str) -> list[Row]:
    store = Store(location)
    # No value is read, so no key is needed.
    path = Warehouse(store).path(0)
    with store.locked(), plain_errors(path), connect(path, read_only=True) as con:
        return Graph(con, ["rejects"]).rows(
            "select file, line, reason, source from rejects order by file, line, source"
        )


def stored_rules(location: Path | str) -> dict[str, Rule]:
    """How the last run compared each predicate's values. Its other settings are the defaults here."""
    with reading(location) as (warehouse, _), warehouse.open(read_only=True) as shard:
        found = shard.rows("select predicate, aliases, is_case_sensitive, is_sensitive from rules")
    rules = {}
    for row in found:
        aliases: dict[str, list[str]] = {entry["name"]: [] for entry in row["aliases"]}
        for entry in row["aliases"]:
            aliases[entry["name"]] += {entry["alias"]} - {entry["name"]}
        own = {
            "aliases": aliases,
            "case_sensitive": row["is_case_sensitive"],
            "sensitive": row["is_sensitive"],
        }
        rules[row["predicate"]] = resolve_rule(row["predicate"], Predicate(**own), None, Defaults())
    return rules


def value_counts(location: Path | str, tenant: str) -> list[Row]:
    """Each predicate and object with its `count` of uses, whether or not it ever became a fact."""
    counts: Counter[tuple[str, str]] = Counter()
    objects: dict[tuple[str, str], str] = {}
    with reading(location) as (warehouse, decisions):
        for number in warehouse.shards:
            with evidence_in(warehouse, decisions, number, tenant=tenant) as shard:
                for predicate, spelling, value, count in shard.run("", "value_counts").fetchall():
                    counts[predicate, value] += count
                    objects[predicate, value] = min(spelling, objects.get((predicate, value), spelling))
    return [{"predicate": key[0], "object": objects[key], "count": counts[key]} for key in sorted(counts)]
