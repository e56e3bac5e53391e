"""What Dagster shows of a table."""

import dagster as dg
import pyarrow as pa
import pyarrow.compute as pc

from factfold.config.settings import Config

_PREVIEW_ROWS = 20
_PREVIEW_COLUMNS = ["tenant", "subject", "predicate", "object", "status", "confidence", "evidence_count"]


def column_schema(schema: pa.Schema) -> dict[str, dg.TableSchema]:
    columns = [dg.TableColumn(field.name, str(field.type)) for field in schema]
    return {"dagster/column_schema": dg.TableSchema(columns)}


def preview(config: Config, facts: pa.Table) -> dict[str, dg.TableMetadataValue]:
    """The first facts that are not sensitive, if the configuration allows it."""
    if not config.dagster.previews:
        return {}
    is_sensitive = pc.field("predicate").isin(pa.array(config.sensitive_predicates, pa.string()))
    rows = facts.select(_PREVIEW_COLUMNS).filter(~is_sensitive).slice(0, _PREVIEW_ROWS)
    records = [dg.TableRecord({**row, "confidence": round(row["confidence"], 3)}) for row in rows.to_pylist()]
    schema = column_schema(rows.schema)["dagster/column_schema"]
    return {"preview": dg.MetadataValue.table(records, schema)}
