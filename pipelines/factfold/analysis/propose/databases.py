"""Recognises a database among what `init` was given."""

from pathlib import Path

from pydantic import SecretStr

from factfold.config.source import is_postgres
from factfold.engine.connections import identifier
from factfold.errors import ConfigError
from factfold.ingest.tables.drivers import file_kind, public_name, session


def database_among(logs: list[str]) -> SecretStr | None:
    """With an absolute path, if it is a file."""
    for entry in logs:
        file = Path(entry).expanduser()
        if is_postgres(SecretStr(entry)) or (file.is_file() and file_kind(str(file))):
            if len(logs) > 1:
                raise ConfigError("Give `init` one database, or files, and not both.")
            return SecretStr(entry if "://" in entry else str(file.absolute()))
        if "://" in entry and not entry.startswith("s3://"):
            raise ConfigError(
                "`init` reads files, s3:// and postgresql:// addresses, and SQLite and DuckDB files."
            )
    return None


def only_query(database: SecretStr) -> str:
    """All of the one table that the database has."""
    with session(database) as opened:
        names = sorted(name for (name,) in opened.fetch(opened.table_names))
    if len(names) != 1:
        raise ConfigError(
            f"Say what to read, as in --query 'select * from events'. The tables of {public_name(database)} "
            f"are: {', '.join(names[:30]) or 'none'}."
        )
    return f"select * from {identifier(names[0])}"
