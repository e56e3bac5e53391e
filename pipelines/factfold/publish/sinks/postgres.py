"""A PostgreSQL table, replaced in one transaction."""

import pyarrow as pa
import pyarrow.compute as pc

from factfold.config.serving import Sink
from factfold.errors import MissingExtraError
from factfold.store.manifest import Manifest

try:
    from adbc_driver_postgresql import dbapi
except ImportError:
    raise MissingExtraError("A PostgreSQL sink", "postgres") from None

_TYPES = {"string": "text", "double": "double precision", "int64": "bigint"}
_WAIT_SECONDS = 10


def make_equal(sink: Sink, manifest: Manifest, facts: pa.Table) -> None:
    """Every row has the version's number, so every row is written. Grants, indexes and views stay."""
    assert sink.url
    *schema, name = sink.table.split(".")
    table = ".".join(map(_quoted, [*schema, name]))
    columns = {field.name: _TYPES.get(str(field.type), "timestamptz") for field in facts.schema}
    with dbapi.connect(_with_timeout(sink.url.get_secret_value())) as con, con.cursor() as cursor:
        cursor.execute(f"set local lock_timeout = '{_WAIT_SECONDS}s'")
        cursor.execute("select attname::text from pg_attribute where attrelid = to_regclass($1)", [table])
        present = {column for (column,) in cursor.fetchall()}
        if not present:
            cursor.execute(f"create table {table} (fact_id text primary key, tenant text, subject text)")
            cursor.execute(f"create index on {table} (tenant, subject)")
        elif "fact_id" not in present:
            raise ValueError(f"the table {table} exists, and is not a table of facts")
        for column, kind in columns.items():
            if column not in present:
                cursor.execute(f"alter table {table} add column if not exists {_quoted(column)} {kind}")
        # Unlike `truncate`, this lets readers go on, and shows them one version or the next.
        cursor.execute(f"delete from {table}")
        cursor.adbc_ingest(name, _storable(facts), mode="append", db_schema_name=next(iter(schema), None))
        con.commit()


def _storable(facts: pa.Table) -> pa.Table:
    """PostgreSQL's text cannot hold NUL."""
    columns = [
        pc.replace_substring(column, "\0", "\ufffd") if column.type == pa.string() else column
        for column in facts.columns
    ]
    return pa.table(columns, schema=facts.schema)


def _with_timeout(url: str) -> str:
    if "connect_timeout" in url or "://" not in url:
        return url
    return f"{url}{'&' if '?' in url else '?'}connect_timeout={_WAIT_SECONDS}"


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
