"""Previews of the table: the only personal values that Dagster is given, and how an erasure takes them back."""

import json
from collections.abc import Iterator
from typing import Any

import dagster as dg
import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as db

# Dagster has no public way to change an event that it has stored.
from dagster._core.storage.event_log.schema import AssetKeyTable, SqlEventLogStorageTable
from dagster._core.storage.event_log.sql_event_log import SqlEventLogStorage

from factfold.config.settings import Config
from factfold.orchestration.resources import Context

_LABEL = "preview"
_ROWS = 20
_COLUMNS = ["tenant", "subject", "predicate", "object", "status", "confidence", "evidence_count"]
_PAGE = 500


def preview(config: Config, facts: pa.Table) -> dict[str, Any]:
    """Gives the first facts that are not sensitive, if the configuration allows it."""
    if not config.dagster.previews:
        return {}
    is_sensitive = pc.field("predicate").isin(pa.array(config.sensitive_predicates, pa.string()))
    rows = facts.select(_COLUMNS).filter(~is_sensitive).slice(0, _ROWS)
    records = [dg.TableRecord({**row, "confidence": round(row["confidence"], 3)}) for row in rows.to_pylist()]
    schema = dg.TableSchema([dg.TableColumn(field.name, str(field.type)) for field in rows.schema])
    return {_LABEL: dg.MetadataValue.table(records, schema)}


def remove_previews(context: Context, key: dg.AssetKey) -> int:
    """Removes the previews, and says how many are out of reach."""
    storage = context.instance.event_log_storage
    records = list(_with_previews(context.instance, key))
    if not records:
        return 0
    if not isinstance(storage, SqlEventLogStorage):
        context.log.warning(
            f"{len(records):,} preview(s) in this Dagster's storage are out of reach, and may show forgotten "
            f"people. Delete the runs that materialized `{key.to_user_string()}`."
        )
        return len(records)
    events, assets = SqlEventLogStorageTable.c, AssetKeyTable.c
    for record in records:
        with storage.run_connection(record.run_id) as con:
            is_of_step = events.step_key == record.event_log_entry.step_key
            _strip(con, events.event, is_of_step & (events.run_id == record.run_id))
        _shrink(con.engine)
    # The index goes last: what it still lists is found again after a kill.
    with storage.index_connection() as con:
        _strip(con, events.event, events.asset_key == key.to_string())
        _strip(con, assets.last_materialization, assets.asset_key == key.to_string())
    _shrink(con.engine)
    context.log.info(f"Removed {len(records):,} preview(s), which may have shown forgotten people.")
    return 0


def _with_previews(instance: dg.DagsterInstance, key: dg.AssetKey) -> Iterator[dg.EventLogRecord]:
    cursor, has_more = None, True
    while has_more:
        records, cursor, has_more = instance.fetch_materializations(key, limit=_PAGE, cursor=cursor)
        for record in records:
            if record.asset_materialization and _LABEL in record.asset_materialization.metadata:
                yield record


def _strip(con: db.Connection, column: db.Column[str], condition: db.ColumnElement[bool]) -> None:
    table = column.table
    holders = db.select(table.c.id, column).where(condition & column.contains(f'"{_LABEL}"'))
    for row_id, text in con.execute(holders).fetchall():
        stripped = json.dumps(json.loads(text, object_hook=_without_preview))
        con.execute(table.update().where(table.c.id == row_id).values({column.name: stripped}))


def _without_preview(node: dict[str, Any]) -> dict[str, Any]:
    if entries := node.get("metadata_entries"):
        node["metadata_entries"] = [entry for entry in entries if entry["label"] != _LABEL]
    return node


def _shrink(engine: db.Engine) -> None:
    """Vacuums SQLite, which keeps replaced text in its free pages and its log."""
    if engine.dialect.name == "sqlite":
        with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as con:
            con.exec_driver_sql("vacuum")
            con.exec_driver_sql("pragma wal_checkpoint(truncate)")
