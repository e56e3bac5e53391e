"""`sources`: where the logs are and how to read them."""

import codecs
import re
from datetime import timedelta
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import AfterValidator, SecretStr, field_validator, model_validator

from factfold.common.times import parse_instant
from factfold.config.section import Duration, Section, TextList
from factfold.errors import ConfigError

Format = Literal["events", "statements", "mem0", "zep", "chat", "otlp", "langfuse", "langsmith", "chatgpt"]

# What programs write when they turn a missing id into text.
PLACEHOLDER_IDS = ("null", "NULL", "None", "undefined", "<NA>", "[object Object]", "<nil>", "(null)")
DATABASE_TIMEOUT = timedelta(seconds=60)

# The fields by which Airbyte, Singer, Fivetran, PeerDB, Hudi and Debezium mark a row as deleted.
DELETED_MARKS = (
    "_ab_cdc_deleted_at",
    "_sdc_deleted_at",
    "_fivetran_deleted",
    "_peerdb_is_deleted",
    "_hoodie_is_deleted",
    "__deleted",
)
# Where a version of a row stands in its feed. Of two fields, the earlier decides.
FEED_POSITIONS = (
    "_commit_version",
    *("_ab_cdc_updated_at", "_ab_cdc_cursor", "_ab_cdc_lsn", "_airbyte_extracted_at", "_airbyte_emitted_at"),
    *("_sdc_extracted_at", "_sdc_sequence", "_sdc_lsn"),
    *("_fivetran_synced", "_peerdb_version", "_hoodie_commit_time"),
    *("__source_ts_ms", "__lsn", "__ts_ms"),
)
# The fields by which Delta and Debezium mark an update.
UPDATE_MARKS = ("_change_type", "__op")

_FORMAT_OF_FIELD = {
    **dict.fromkeys(("predicate", "object", "op", "confidence", "entity"), "statements"),
    **dict.fromkeys(("messages", "role", "content"), "chat"),
}


def is_postgres(database: SecretStr) -> bool:
    """SQLAlchemy's addresses also name a driver, as in `postgresql+psycopg://`."""
    return bool(re.match(r"postgres(ql)?(\+\w+)?://", database.get_secret_value()))


class Constants(Section):
    """Values for logs that lack a field."""

    subject: str | None = None
    time: str | None = None
    id: str | None = None
    episode: str | None = None
    tenant: str | None = None
    predicate: str | None = None
    op: str | None = None
    confidence: str | None = None
    role: str | None = None


class Fields(Section):
    """Dotted paths into a record."""

    subject: str | None = None
    time: str | None = None
    id: TextList = ()
    episode: TextList = ()
    tenant: str | None = None
    # Another id of the subject's, such as the one that they had before they logged in.
    alias: str | None = None
    # Marks a row of a change feed as deleted, in place of `DELETED_MARKS`.
    deleted: str | None = None
    # For `format: statements`. Each defaults to its own name.
    predicate: str | None = None
    object: str | None = None
    op: str | None = None
    confidence: str | None = None
    entity: str | None = None
    until: str | None = None
    # For `format: chat`.
    messages: TextList = ()
    role: str | None = None
    content: str | None = None


def _known_encoding(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError:
        raise ValueError(f"unknown encoding {name!r}; try utf-8, utf-16 or cp1252") from None


Encoding = Annotated[str, AfterValidator(_known_encoding)]


class Lookup(Section):
    """A table whose row joins each record that has its `key` in the record's `field`."""

    path: str
    key: str
    field: str
    encoding: Encoding | None = None


class Identities(Section):
    """A table with the columns `alias`, `subject` and, if needed, `tenant`. Its path alone will do."""

    path: str
    encoding: Encoding = "utf-8"

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, given: object) -> object:
        return {"path": given} if isinstance(given, str) else given


class Source(Section):
    path: TextList = ()
    # In place of `path`. An address may hold a password, so it is never shown or stored as it is.
    database: SecretStr | None = None
    query: str | None = None
    cursor: str | None = None
    # How long the database may be silent.
    timeout: Duration = DATABASE_TIMEOUT
    format: Format = "events"
    timezone: str = "UTC"
    null_values: TextList = ()
    placeholder_ids: TextList = PLACEHOLDER_IDS
    time_format: str | None = None
    # Settles amounts that have two readings, such as 1,250.
    decimal_mark: Literal[".", ","] | None = None
    encoding: Encoding = "utf-8"
    fields: Fields = Fields()
    constants: Constants = Constants()
    extract: Literal["none", "patterns", "llm"] = "none"
    notes: bool = True
    imported_at: str | None = None
    expect_every: Duration | None = None
    rewrites: Literal["add", "replace"] = "add"
    episode_gap: Duration | None = None
    derive: dict[str, str] = {}
    lookups: dict[str, Lookup] = {}

    @property
    def is_import(self) -> bool:
        """Another memory product's export, whose records become statements."""
        return self.format in ("mem0", "zep")

    @property
    def has_statements(self) -> bool:
        return self.format == "statements" or self.is_import

    @property
    def has_messages(self) -> bool:
        return self.format != "events" and not self.has_statements

    @property
    def has_traces(self) -> bool:
        return self.format in ("otlp", "langfuse", "langsmith")

    @property
    def derive_paths(self) -> list[str]:
        """The record's own fields that `derive` reads."""
        if not self.derive:
            return []
        # DuckDB takes a while to import, and most commands never need it.
        from factfold.config.derive import derivation

        return derivation(self.derive).paths

    @property
    def record_derived_names(self) -> set[str]:
        """The derived fields that need no tool call, so that a conversation's record has them too."""
        if not self.derive:
            return set()
        from factfold.config.derive import derivation

        reads = derivation(self.derive).reads
        return {
            name
            for name, paths in reads.items()
            if not any(path.startswith(("tool.", "call.")) for path in paths)
        }

    def lookup_of(self, path: str) -> Lookup | None:
        """The table that gives this path, as `product` gives `product.brand`."""
        name, _, column = path.partition(".")
        return self.lookups.get(name) if column else None

    def stored_path(self, path: str) -> str:
        """The field that events keep, so that a rule can read this path."""
        return lookup.field if (lookup := self.lookup_of(path)) else path

    @field_validator("timezone")
    @classmethod
    def _check_timezone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError(f"unknown time zone {name!r}; use a name such as Europe/Paris") from None
        return name

    @model_validator(mode="after")
    def _check_place(self) -> Self:
        if bool(self.path) == bool(self.database):
            raise ValueError("a source needs either `path` or `database`")
        if not self.database:
            if self.query or self.cursor:
                raise ValueError("`query` and `cursor` need `database` in place of `path`")
        elif not self.query:
            raise ValueError("`database` needs a `query`, such as `select * from events`")
        elif "://" in self.database.get_secret_value() and not is_postgres(self.database):
            raise ValueError(
                "`database` must be a postgresql:// address, or the path of a SQLite or DuckDB file"
            )
        return self

    @model_validator(mode="after")
    def _check_import(self) -> Self:
        if self.is_import != bool(self.imported_at):
            raise ValueError(
                "`format: mem0` and `format: zep` need the time `imported_at`, and no other format has it"
            )
        try:
            parse_instant(self.imported_at or "2000-01-01")
        except ConfigError:
            raise ValueError("`imported_at` must be an ISO 8601 time") from None
        return self

    @model_validator(mode="after")
    def _check_added_fields(self) -> Self:
        for name in (*self.derive, *self.lookups):
            if not re.fullmatch(r"[\w-]+", name) or name == "local_time":
                raise ValueError(
                    f"`{name}` cannot name a new field: use letters, digits and _, and not local_time"
                )
        if self.episode_gap and self.has_messages:
            raise ValueError(f"`format: {self.format}` has its own episodes, and takes no `episode_gap`")
        if self.lookups and self.has_statements:
            raise ValueError("`lookups` serve predicates with `from`, which read no statements")
        for name, lookup in self.lookups.items():
            if self.lookup_of(lookup.field):
                raise ValueError(f"lookups.{name}: `field` must be the record's own, not another lookup's")
        read = {*self.derive_paths, *(lookup.field for lookup in self.lookups.values())}
        if self.has_messages and (late := read & {"call.status", "call.error", "call.previous"}):
            raise ValueError(
                f"`derive` and `lookups` work on one record, and `{min(late)}` may come from another. "
                "Use it in `from`, `per` or `where`"
            )
        if looked_up := next(filter(self.lookup_of, self.derive_paths), None):
            raise ValueError(f"`derive` runs before `lookups`, so it cannot read `{looked_up}`")
        return self

    @model_validator(mode="after")
    def _check_extract(self) -> Self:
        if self.extract != "none" and not self.has_messages:
            raise ValueError(f"`extract` needs a format with messages, and `{self.format}` has none")
        return self

    @model_validator(mode="after")
    def _check_fields_are_read(self) -> Self:
        if self.fields.deleted and self.format not in ("events", "statements"):
            raise ValueError(f"`fields.deleted` needs `format: events` or `statements`, not `{self.format}`")
        if self.fields.alias and self.is_import:
            raise ValueError(f"`format: {self.format}` takes no `fields.alias`; list the ids in `identities`")
        for section in ("fields", "constants"):
            for name, value in getattr(self, section):
                if value and (needed := _FORMAT_OF_FIELD.get(name, self.format)) != self.format:
                    raise ValueError(f"`{section}.{name}` needs `format: {needed}`, not `{self.format}`")
        return self
