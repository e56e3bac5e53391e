"""Read-only sessions with PostgreSQL, SQLite and DuckDB."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import duckdb
import pyarrow as pa
from pydantic import SecretStr

from factfold.config.source import DATABASE_TIMEOUT, is_postgres
from factfold.engine.connections import connect
from factfold.errors import MissingExtraError, UnreadableTableError
from factfold.ingest.files import database_kind
from factfold.ingest.tables.dialects import Dialect, Duckdb, Postgres, Sqlite
from factfold.ingest.tables.limited import Limit
from factfold.ingest.tables.table import Rows

# A password may hold any character, so the user's part of an address runs to its last `@`.
_ADDRESS = re.compile(r"[^:]+://(?:[^:]*?(?::(?P<password>.*))?@)?(?P<place>[^?@]*)(?:\?[^@]*)?", re.DOTALL)
_PASSWORD_OPTION = re.compile(r"(?<=[?&])(?:ssl)?password=([^&]*)&?")


class Session:
    """One connection. Every call to it has a time limit."""

    def __init__(self, dialect: Dialect, limit: Limit) -> None:
        self._dialect, self._limit = dialect, limit
        self.as_literal, self.as_hash, self.as_text = dialect.as_literal, dialect.as_hash, dialect.as_text
        self.table_names = dialect.table_names

    def fetch(self, query: str) -> list[tuple[Any, ...]]:
        return self._limit.call(lambda: list(self._dialect.execute(query).fetchall()))

    def columns(self, query: str) -> list[str]:
        return self._limit.call(lambda: self._dialect.columns(query))

    def stream(self, query: str) -> Rows:
        return self._limit.each(self._dialect.stream(query))


def file_kind(path: str) -> str | None:
    with Path(path).open("rb") as file:
        return database_kind(file.read(16))


def public_name(database: SecretStr) -> str:
    """The server and the database, without who logs in or how."""
    if not is_postgres(database):
        return database.get_secret_value()
    address = _ADDRESS.fullmatch(_PASSWORD_OPTION.sub("", database.get_secret_value()))
    return f"postgresql://{address['place'] if address else ''}"


def without_password(database: SecretStr) -> str:
    address = _PASSWORD_OPTION.sub("", database.get_secret_value()).rstrip("?&")
    parts = _ADDRESS.fullmatch(address)
    if not parts or parts["password"] is None:
        return address
    return address[: parts.start("password") - 1] + address[parts.end("password") :]


@contextmanager
def session(
    database: SecretStr,
    timeout: timedelta = DATABASE_TIMEOUT,
    encoding: str = "utf-8",
    sign: Path | None = None,
) -> Iterator[Session]:
    """Whatever goes wrong inside is an `UnreadableTableError`, whose message holds no password."""
    errors: tuple[type[Exception], ...] = (OSError, sqlite3.Error, duckdb.Error, pa.ArrowException)
    if is_postgres(database):
        try:
            from adbc_driver_postgresql.dbapi import Error
        except ImportError:
            raise MissingExtraError("A PostgreSQL source", "postgres") from None
        errors += (Error,)
    limit, closing = Limit(timeout, sign), ExitStack()
    dialect: Dialect | None = None
    try:
        try:
            opening = _postgres if is_postgres(database) else _file
            dialect = limit.call(lambda: opening(database.get_secret_value(), encoding, closing))
            yield Session(dialect, limit)
        finally:
            if limit.is_waiting:
                limit.abandon(dialect.cancel if dialect else lambda: None, closing.close)
            else:
                limit.call(closing.close)
    except errors as error:
        cause = _masked(str(error).partition("Query was:")[0].strip(), database)
        raise UnreadableTableError(f"Cannot read {public_name(database)}: {cause}") from None


def _postgres(given: str, encoding: str, closing: ExitStack) -> Dialect:
    from adbc_driver_postgresql import dbapi

    address = "postgresql://" + given.partition("://")[2]
    parts = _ADDRESS.fullmatch(_PASSWORD_OPTION.sub("", address))
    if parts and re.search("[@/]", parts["password"] or ""):
        # The driver would take a piece of the password for the host, and look it up.
        raise OSError("write `@` in its password as %40, and `/` as %2F")
    con = closing.enter_context(dbapi.connect(address))
    return Postgres(closing.enter_context(con.cursor()), encoding)


def _file(path: str, encoding: str, closing: ExitStack) -> Dialect:
    match file_kind(path):
        case "SQLite":
            lite = sqlite3.connect(f"{Path(path).as_uri()}?mode=ro", uri=True, check_same_thread=False)
            closing.callback(lite.close)
            return Sqlite(lite, encoding)
        case "DuckDB":
            return Duckdb(closing.enter_context(connect(Path(path), read_only=True)))
        case _:
            raise OSError("it is neither a SQLite nor a DuckDB file")


def _masked(message: str, database: SecretStr) -> str:
    """The driver quotes an address that it cannot parse."""
    address = database.get_secret_value()
    parts = _ADDRESS.fullmatch(_PASSWORD_OPTION.sub("", address))
    for password in filter(None, [parts and parts["password"], *_PASSWORD_OPTION.findall(address)]):
        message = message.replace(password, "***").replace(unquote(password), "***")
    return message
