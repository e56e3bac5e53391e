"""One DuckDB file that always holds the newest facts."""

import shutil

import duckdb

from factfold.config.serving import Sink
from factfold.publish.sinks.transfer import SinkError, Transfer
from factfold.store.objects import sync

# Every release has begun the comment on its table like this.
_OWN_COMMENT = "Written by Factfold"


def make_equal(sink: Sink, transfer: Transfer) -> None:
    """A new file takes the old one's name. Whoever has the old one open reads on, undisturbed."""
    assert sink.path
    _claim(sink, transfer)
    sink.path.parent.mkdir(parents=True, exist_ok=True)
    drafts = sink.path.with_name(f".{sink.path.name}.draft")
    shutil.rmtree(drafts, ignore_errors=True)
    drafts.mkdir(mode=0o700)
    draft = drafts / "draft.duckdb"
    # The oldest format, since dbt and other readers may bring an older DuckDB.
    with duckdb.connect(draft, config={"storage_compatibility_version": "v1.0.0"}) as con:
        *schema, name = map(_quoted, sink.table.split("."))
        table = ".".join([*schema, name])
        con.execute(f"create schema if not exists {next(iter(schema), 'main')}")
        con.register("newest", transfer.facts)
        con.execute(f"create table {table} as from newest; comment on table {table} is '{transfer.mark}'")
    draft.chmod(int(sink.file_mode or "600", 8))
    sync(draft)
    draft.replace(sink.path)
    shutil.rmtree(drafts)


def _claim(sink: Sink, transfer: Transfer) -> None:
    assert sink.path
    with duckdb.connect() as con:
        if sink.path.exists():
            con.execute("attach '" + str(sink.path).replace("'", "''") + "' as present (read_only)")
        query = "select comment, schema_name, table_name from duckdb_tables() where database_name = 'present'"
        tables = con.execute(query).fetchall()
        if sink.path.exists() and (len(tables) != 1 or not (tables[0][0] or "").startswith(_OWN_COMMENT)):
            raise SinkError(f"{sink.path} holds other tables, and the sink would replace the whole file")

        def fact_ids() -> list[str]:
            names = [f"present.{_quoted(schema)}.{_quoted(name)}" for _, schema, name in tables]
            return [key for name in names for (key,) in con.execute(f"select fact_id from {name}").fetchall()]

        transfer.claim(str(sink.path), tables[0][0] if tables else None, fact_ids)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
