"""Publishes an earlier version's content again."""

from dataclasses import replace
from datetime import UTC, datetime

import pyarrow as pa

from factfold.engine.graph import session
from factfold.publish.candidate import changes_between, next_version, published_facts
from factfold.publish.commit import commit
from factfold.publish.files import table_counts
from factfold.publish.revived import corrected_tables
from factfold.store.backup import back_up
from factfold.store.decisions import Decisions
from factfold.store.manifest import Manifest
from factfold.store.warehouse import Warehouse


def hold_and_roll_back(warehouse: Warehouse, decisions: Decisions, version: int) -> Manifest:
    """Sets the hold first, so that not even a kill lets the next run bring the bad facts back."""
    table = warehouse.store.table
    # A version that cannot be restored sets no hold.
    tables = table.manifest(version).tables
    table.check(part for name, file in tables.items() if name != "changes" for part in file.files)
    if decisions.held_at is None:
        decisions.held_at = datetime.now(UTC)
        decisions.save(warehouse.store)
        back_up(warehouse.store, is_finished=False)
    return rollback(warehouse, decisions, version)


def rollback(warehouse: Warehouse, decisions: Decisions, version: int) -> Manifest:
    """Gives the new version. Corrections made since hold in it too."""
    table = warehouse.store.table
    restored, newest = table.manifest(version), table.manifest()
    number = next_version(newest)
    shared = {name: restored.tables[name] for name in ("history", "messages")}
    table.check(part for file in (restored.tables["facts"], *shared.values()) for part in file.files)
    for name, file in shared.items():
        if table.folder_fault(file):
            shared[name] = table.join(name, file.files, number)
    # Whose ids are whose is no part of what is rolled back.
    if (identities := newest.tables.get("identities")) and not table.fault(identities.files[0]):
        shared["identities"] = identities
    tables = {"facts": table.read(restored, "facts")}
    if any(entry.is_correction and entry.at > restored.published_at for entry in decisions.audit):
        tables = corrected_tables(warehouse, decisions, restored)
    facts = tables["facts"]
    tables["facts"] = facts.set_column(
        facts.schema.get_field_index("version"), "version", pa.repeat(number, len(facts))
    )
    with session() as graph:
        tables["changes"] = changes_between(graph, published_facts(table, newest), facts)
    manifest = replace(
        restored,
        version=number,
        tables=shared,
        published_at=datetime.now(UTC),
        counts=restored.counts | table_counts(tables),
        restored_from=version,
        is_interim=False,
        gap_until=None,
    )
    return commit(warehouse.store, manifest, tables)
