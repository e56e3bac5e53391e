"""`inbox`, `serve` and `sinks`: how agents write, who may ask, and where copies of the table go."""

import glob
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, SecretStr, model_validator

from factfold.config.section import Section

# The inbox's sources by name, each with its folder and its format.
INBOX_SOURCES = {
    "inbox.events": ("events", "events"),
    "inbox.messages": ("messages", "chat"),
    "inbox.statements": ("statements", "statements"),
}
# The keys that each type of sink reads.
_SINK_KEYS = {
    "postgres": ("url", "table"),
    "qdrant": ("url", "path", "collection", "api_key"),
    "neo4j": ("url", "user", "password", "database"),
    "duckdb": ("path", "table", "file_mode"),
}


# In octal, as chmod takes it. Others may read, and never write.
FileMode = Annotated[str, Field(pattern=r"^0?6[04][04]$")]


class Inbox(Section):
    path: Path
    extract: Literal["none", "patterns", "llm"] = "patterns"

    def inside(self, folder: Path) -> Self:
        return self.model_copy(update={"path": (folder / self.path.expanduser()).resolve()})


def with_inbox_sources(given: Any) -> Any:
    """Gives the settings with the inbox as three ordinary sources. `inbox: FOLDER` is short for its `path`."""
    if not isinstance(given, dict) or given.get("inbox") in (None, "", "~", "null"):
        return given
    inbox = given["inbox"] if isinstance(given["inbox"], dict) else {"path": given["inbox"]}
    sources = given.get("sources") or {}
    if not isinstance(sources, dict) or not isinstance(inbox.get("path"), str):
        return given | {"inbox": inbox}
    if taken := sources.keys() & INBOX_SOURCES.keys():
        raise ValueError(f"sources: the name `{min(taken)}` belongs to the inbox")
    own = {
        name: {"path": f"{glob.escape(inbox['path'].strip())}/{folder}/*.jsonl", "format": kind}
        for name, (folder, kind) in INBOX_SOURCES.items()
    }
    own["inbox.messages"]["extract"] = inbox.get("extract") or "patterns"
    return given | {"inbox": inbox, "sources": sources | own}


class Grant(Section):
    """What the holder of a token may do."""

    tenant: str | None = None
    access: Literal["read", "write"] = "write"


class Serve(Section):
    # By the environment variable that holds each token, so that only the server needs the secrets.
    tokens: dict[str, Grant] = {}


class Sink(Section):
    type: Literal["postgres", "qdrant", "neo4j", "duckdb"]
    url: SecretStr | None = None
    path: Path | None = None
    table: str = Field(default="facts", pattern=r"^[^.]+(\.[^.]+)?$")
    collection: str = Field(default="facts", pattern=r"^[\w-]+$")
    api_key: SecretStr | None = None
    user: str = "neo4j"
    password: SecretStr | None = None
    database: str | None = None
    file_mode: FileMode | None = None

    @model_validator(mode="after")
    def _check_place(self) -> Self:
        known = _SINK_KEYS[self.type]
        if unread := self.model_fields_set - {"type", *known}:
            raise ValueError(f"a `{self.type}` sink has no `{min(unread)}`; it takes {', '.join(known)}")
        if (self.url is None) == (self.path is None):
            places = " or ".join(f"`{key}`" for key in ("url", "path") if key in known)
            raise ValueError(f"a `{self.type}` sink needs one place: {places}")
        return self

    def inside(self, folder: Path, file_mode: str) -> Self:
        """Gives a copy with its path made absolute, and with the store's mode unless it has its own."""
        path = self.path and (folder / self.path.expanduser()).resolve()
        return self.model_copy(update={"path": path, "file_mode": self.file_mode or file_mode})
