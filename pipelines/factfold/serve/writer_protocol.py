"""What MCP and LangGraph need of a `MemoryWriter`. Readers do not import that class, or the pipeline with it."""

from typing import Any, Literal, Protocol, Unpack

from factfold.inbox.episode_log import Envelope, EpisodeLog


class Writer(Protocol):
    @property
    def inbox(self) -> EpisodeLog: ...

    def conclude(self, subject: str | int, text: str, **envelope: Unpack[Envelope]) -> str: ...

    def correct(
        self,
        subject: str | int,
        predicate: str,
        value: str | None = None,
        *,
        action: Literal["pin", "remove", "undo"] = "pin",
        entity: str | None = None,
        reason: str | None = None,
    ) -> dict[str, Any]: ...

    def forget(
        self,
        subject: str | int,
        *,
        predicate: str | None = None,
        value: str | None = None,
        dry_run: bool = False,
    ) -> Any: ...
