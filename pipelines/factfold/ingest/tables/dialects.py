"""What differs between PostgreSQL, SQLite and DuckDB: a little SQL, and how rows arrive."""

import re
import sqlite3
import zlib
from abc import ABC, abstractmethod
from typing import Any

import duckdb
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from factfold.ingest.tables.table import Rows

_BATCH_ROWS = 8192
_POSTGRES_SETTINGS = (
    "transaction read only",
    # A row, and a cursor's value, must be the same text in every session.
    "timezone = 'UTC'",
    "datestyle = 'ISO'",
    "client_encoding = 'UTF8'",
    # The run holds the store while it waits.
    "lock_timeout = '20s'",
)
_POSTGRES_BATCH_BYTES = 4 << 20
# A whole number that neither 64 bits nor a float can hold.
_LONG_NUMBER = r"-?\d{19,}(?:\.0+)?|-?\d{16,}\.0+"
_STRING_OR_NUMBER = re.compile(r'"(?:[^"\\]|\\.)*"|[-\d][\d.eE+-]*')


class Dialect(ABC):
    # SQL with `{}` for a value: a literal that reads back as that value, and a small hash of it.
    as_literal: str
    as_hash: str
    # The same for a cell of any type, as text that is safe to hash.
    as_text: str
    table_names: str

    @abstractmethod
    def execute(self, query: str) -> Any:
        """A cursor of Python's database interface."""

    @abstractmethod
    def stream(self, query: str) -> Rows: ...

    @abstractmethod
    def cancel(self) -> None:
        """End the call that another thread is in."""

    def columns(self, query: str) -> list[str]:
        found = self.execute(query)
        found.fetchall()
        return [column[0] for column in found.description]


class Postgres(Dialect):
    as_literal = "quote_literal({}::text)"
    as_hash = "hashtext({}::text)"
    as_text = "{}::text"
    table_names = (
        "select table_name::text from information_schema.tables where table_schema = current_schema()"
    )

    def __init__(self, cursor: Any, encoding: str) -> None:
        self._cursor, self._encoding = cursor, encoding
        cursor.adbc_statement.set_options(**{"adbc.postgresql.batch_size_hint_bytes": _POSTGRES_BATCH_BYTES})
        for setting in _POSTGRES_SETTINGS:
            cursor.execute(f"set {setting}")

    def execute(self, query: str) -> Any:
        return self._cursor.execute(query)

    def cancel(self) -> None:
        self._cursor.adbc_cancel()

    def stream(self, query: str) -> Rows:
        ((stored,),) = self.execute("select current_setting('server_encoding')").fetchall()
        # These encodings let in bytes that are no character, and the server would fail the query at the first.
        encoding = {"SQL_ASCII": self._encoding}.get(stored, stored.replace("WIN", "cp"))
        is_raw = stored == "SQL_ASCII" or stored.startswith("WIN")
        # The server spells every type that it has. The driver would give enums and the like as raw bytes.
        row = "to_json(whole_row.*)::text"
        if is_raw:
            row = f"convert_to({row}, '{stored}')"
        for batch in self.execute(f"select {row} from ({query}) as whole_row").fetch_record_batch():
            texts = batch[0]
            if is_raw:
                texts = pa.array([_decoded(raw, encoding) for raw in texts.to_pylist()], pa.string())
            yield _with_long_numbers_quoted(texts)


def _decoded(raw: bytes, encoding: str) -> str | None:
    try:
        return raw.decode(encoding)
    except UnicodeDecodeError:
        return None


def _with_long_numbers_quoted(texts: pa.StringArray) -> pa.StringArray:
    """A long `numeric` id would lose its last digits as a JSON number."""

    def quoted(token: re.Match[str]) -> str:
        return f'"{token[0].partition(".")[0]}"' if re.fullmatch(_LONG_NUMBER, token[0]) else token[0]

    has_one = pc.match_substring_regex(texts, rf"[:,\[] ?(?:{_LONG_NUMBER})").fill_null(False)
    changed = [_STRING_OR_NUMBER.sub(quoted, text) for text in texts.filter(has_one).to_pylist()]
    return pc.replace_with_mask(texts, has_one, pa.array(changed, pa.string())) if changed else texts


class Sqlite(Dialect):
    as_literal = "quote({})"
    as_hash = "crc32({})"
    as_text = "hex({})"
    table_names = (
        "select name from sqlite_master where type in ('table', 'view') and name not like 'sqlite_%'"
    )

    def __init__(self, con: sqlite3.Connection, encoding: str) -> None:
        self._con = con
        con.create_function("crc32", 1, lambda value: zlib.crc32(repr(value).encode()))
        # SQLite stores whatever bytes it is given as text.
        con.text_factory = lambda raw: _decoded(raw, "utf-8") or raw.decode(encoding, "surrogateescape")

    def execute(self, query: str) -> Any:
        return self._con.execute(query)

    def cancel(self) -> None:
        self._con.interrupt()

    def stream(self, query: str) -> Rows:
        # A column has no one type in SQLite, so Arrow gets each row as JSON.
        found = self._con.execute(query)
        names = [column[0] for column in found.description]
        while rows := found.fetchmany(_BATCH_ROWS):
            yield pa.array([_as_json(dict(zip(names, row, strict=True))) for row in rows], pa.string())


def _as_json(row: dict[str, Any]) -> bytes | None:
    try:
        return orjson.dumps(row, default=lambda blob: _decoded(blob, "utf-8") or blob.hex())
    except orjson.JSONEncodeError:
        return None


class Duckdb(Dialect):
    as_literal = "chr(39) || replace({}::text, chr(39), chr(39) || chr(39)) || chr(39)"
    as_hash = "hash({}) % 4294967296"
    as_text = "{}::text"
    table_names = "show tables"

    def __init__(self, con: duckdb.DuckDBPyConnection) -> None:
        self._con = con

    def execute(self, query: str) -> Any:
        return self._con.execute(query)

    def cancel(self) -> None:
        self._con.interrupt()

    def stream(self, query: str) -> Rows:
        yield from self._con.sql(query).to_arrow_reader(_BATCH_ROWS)
