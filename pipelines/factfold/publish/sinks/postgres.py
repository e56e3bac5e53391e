"""A PostgreSQL table, whose differing rows are written in one transaction. Its comment bears the mark."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from factfold.config.serving import Sink
from factfold.errors import MissingExtraError
from factfold.publish.sinks.difference import RowDifference, row_difference
from factfold.publish.sinks.transfer import CALL_SECONDS, MARK, Transfer

try:
    from adbc_driver_postgresql import dbapi
except ImportError:
    raise MissingExtraError("A PostgreSQL sink", "postgres") from None

_TYPES = {"string": "text", "double": "double precision", "int64": "bigint", "bool": "boolean"}
_WAIT_SECONDS = 10
_BATCH = 10_000
# Every table of facts has these, whichever release wrote it.
_TELLING_COLUMNS = {
    *("fact_id", "tenant", "subject", "predicate", "object", "entity", "basis", "status", "confidence"),
    *("support", "decay_rate", "evidence_count", "total_count", "last_supported_at", "as_of", "version"),
}


def make_equal(sink: Sink, transfer: Transfer) -> None:
    """A fact that stays keeps its row, so foreign keys to it hold. Grants, indexes and views stay too."""
    assert sink.url
    with transfer.call():
        con = dbapi.connect(_with_settings(sink.url.get_secret_value()))
    with con, con.cursor() as cursor:
        table, facts = _Table(cursor, sink.table, transfer), _storable(transfer.facts)
        comment = table.claim()
        held = transfer.facts_behind(comment)
        is_known = held is not None and table.ask(f"select count(*) from {table.name}") == [held.num_rows]
        table.write(row_difference(_storable(held) if is_known else table.read(), facts))
        comment = f"{MARK.sub('', comment).strip()} {transfer.mark}".strip()
        (statement,) = table.ask("select format('comment on table %s is %L', $1, $2)", table.name, comment)
        table.run(statement)
        with transfer.call():
            con.commit()


class _Table:
    def __init__(self, cursor: Any, name: str, transfer: Transfer) -> None:
        self._cursor, self._transfer, self._schema = cursor, transfer, transfer.facts.schema
        self.name = ".".join(map(_quoted, name.split(".")))
        self._types = {field.name: _TYPES.get(str(field.type), "timestamptz") for field in self._schema}

    def run(self, statement: str, *values: object) -> None:
        with self._transfer.call():
            self._cursor.execute(statement, values or None)

    def ask(self, query: str, *values: object) -> list[Any]:
        """Gives the query's first column."""
        self.run(query, *values)
        with self._transfer.call():
            return [row[0] for row in self._cursor.fetchall()]

    def claim(self) -> str:
        """Makes the table, or makes sure that it is this store's. Gives its comment."""
        self.run(f"set local lock_timeout = '{_WAIT_SECONDS}s'")
        self.run(f"set local statement_timeout = '{CALL_SECONDS - 1}s'")
        query = "select attname::text from pg_attribute where attrelid = to_regclass($1) and attnum > 0"
        present, comment = {*self.ask(query, self.name)}, ""
        if present:
            # This keeps another store out until the commit, and lets readers and foreign keys go on.
            self.run(f"lock table {self.name} in share update exclusive mode")
            (comment,) = self.ask(
                "select coalesce(obj_description(to_regclass($1), 'pg_class'), '')", self.name
            )

        def fact_ids() -> list[str] | None:
            if present and not present >= _TELLING_COLUMNS:
                return None
            return self.ask(f"select fact_id::text from {self.name} limit {_BATCH}") if present else []

        self._transfer.claim(f"the table {self.name}", comment, fact_ids)
        if not present:
            self.run(f"create table {self.name} (fact_id text primary key, tenant text, subject text)")
            self.run(f"create index on {self.name} (tenant, subject)")
        for column, kind in self._types.items():
            if column not in present:
                self.run(f"alter table {self.name} add column if not exists {_quoted(column)} {kind}")
        return comment

    def read(self) -> pa.Table:
        columns = ", ".join(f"{_quoted(column)}::{kind}" for column, kind in self._types.items())
        self.run(f"declare held cursor for select {columns} from {self.name}")
        parts = [self._schema.empty_table()]
        # The driver reads only what `copy` can wrap, unless it is told otherwise.
        self._cursor.adbc_statement.set_options(**{"adbc.postgresql.use_copy": "false"})
        while len(parts) == 1 or parts[-1].num_rows:
            self.run(f"fetch {_BATCH} from held")
            with self._transfer.call():
                parts.append(self._cursor.fetch_arrow_table().cast(self._schema))
        self.run("close held")
        return pa.concat_tables(parts)

    def write(self, difference: RowDifference) -> None:
        columns = ", ".join(map(_quoted, self._types))
        values = ", ".join(f"batch.{_quoted(column)}" for column in self._types)
        changed = ", ".join(
            f"{name} = batch.{name}" for name in map(_quoted, self._types) if name != '"fact_id"'
        )
        rows, same = "pg_temp.factfold_batch as batch", "held.fact_id = batch.fact_id"
        statements = (
            (difference.gone, f"delete from {self.name} as held using {rows} where {same}"),
            (difference.updated, f"update {self.name} as held set {changed} from {rows} where {same}"),
            (difference.added, f"insert into {self.name} ({columns}) select {values} from {rows}"),
        )
        shape = ", ".join(f"{_quoted(column)} {kind}" for column, kind in self._types.items())
        self.run(f"create temporary table factfold_batch ({shape}) on commit drop")
        for table, statement in statements:
            for start in range(0, table.num_rows, _BATCH):
                with self._transfer.call():
                    self._cursor.adbc_ingest(
                        "factfold_batch", table.slice(start, _BATCH), "append", temporary=True
                    )
                # Without statistics the planner would scan the whole table for a batch of one row.
                self.run("analyze pg_temp.factfold_batch (fact_id)")
                self.run(statement)
                self.run("truncate pg_temp.factfold_batch")


def _storable(facts: pa.Table) -> pa.Table:
    """Replaces NUL, which PostgreSQL's text cannot hold."""
    columns = [
        pc.replace_substring(column, "\0", "\ufffd") if column.type == pa.string() else column
        for column in facts.columns
    ]
    return pa.table(columns, schema=facts.schema)


def _with_settings(url: str) -> str:
    """Adds a limit on connecting, and has the server convert from UTF-8, whatever its own encoding."""
    for name, value in (("connect_timeout", _WAIT_SECONDS), ("client_encoding", "UTF8")):
        if name not in url:
            url += f"{' ' if '://' not in url else '&' if '?' in url else '?'}{name}={value}"
    return url


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
