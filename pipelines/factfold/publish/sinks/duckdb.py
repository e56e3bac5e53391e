"""One DuckDB file that always holds the newest facts."""

import shutil

import duckdb
import pyarrow as pa

from factfold.config.serving import Sink
from factfold.store.manifest import Manifest
from factfold.store.objects import sync

_MARK = "Written by Factfold, which replaces this whole file."


def make_equal(sink: Sink, manifest: Manifest, facts: pa.Table) -> None:
    """A new file takes the old one's name. Whoever has the old one open reads on, undisturbed."""
    assert sink.path
    if sink.path.exists():
        _check_own(sink)
    sink.path.parent.mkdir(parents=True, exist_ok=True)
    drafts = sink.path.with_name(f".{sink.path.name}.draft")
    shutil.rmtree(drafts, ignore_errors=True)
    drafts.mkdir(mode=0o700)
    draft = drafts / "draft.duckdb"
    # The oldest format, since dbt and other readers may bring an older DuckDB.
    with duckdb.connect(draft, config={"storage_compatibility_version": "v1.0.0"}) as con:
        *schema, name = ('"' + part.replace('"', '""') + '"' for part in sink.table.split("."))
        table = ".".join([*schema, name])
        con.execute(f"create schema if not exists {next(iter(schema), 'main')}")
        con.register("newest", facts)
        con.execute(f"create table {table} as from newest; comment on table {table} is '{_MARK}'")
    draft.chmod(int(sink.file_mode or "600", 8))
    sync(draft)
    draft.replace(sink.path)
    shutil.rmtree(drafts)


def _check_own(sink: Sink) -> None:
    with duckdb.connect() as con:
        con.execute("attach '" + str(sink.path).replace("'", "''") + "' as present (read_only)")
        query = "select comment from duckdb_tables() where database_name = 'present'"
        if con.execute(query).fetchall() != [(_MARK,)]:
            raise ValueError(f"{sink.path} holds other tables, and the sink would replace the whole file")
