"""Lets a program remember, correct and forget."""

from contextlib import AbstractContextManager
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Unpack

from factfold.common.names import CONCLUSION, DEFAULT_TENANT
from factfold.common.values import trimmed
from factfold.config.load import load_config
from factfold.errors import ConfigError
from factfold.inbox.episode_log import Envelope, EpisodeLog
from factfold.inbox.log import InboxLog
from factfold.pipeline import Pipeline, open_pipeline
from factfold.privacy import corrections
from factfold.privacy.forgetting import Receipt, Request, forget_in
from factfold.store.store import Store
from factfold.text.masking import mask


class MemoryWriter:
    """One tenant's writes. Evidence goes to the `inbox`, and counts from the next run; decisions hold at once."""

    def __init__(
        self,
        config: str | PathLike[str] = "factfold.yaml",
        tenant: str | int = DEFAULT_TENANT,
        *,
        store: str | PathLike[str] | None = None,
    ) -> None:
        self._config_file = Path(config).resolve()
        self._config = load_config(self._config_file, Path(store) if store else None)
        self._tenant = trimmed(tenant)

    @property
    def inbox(self) -> EpisodeLog:
        """Takes messages, events and statements. Each is on disk when its call returns."""
        if self._config.inbox is None:
            raise ConfigError("There is no inbox to write to. Add `inbox: inbox` to the configuration.")
        return InboxLog(self._config.inbox.path, Store(self._config.store), self._tenant)

    def conclude(self, subject: str | int, text: str, **envelope: Unpack[Envelope]) -> str:
        """Something that an agent worked out about the subject, and that they did not say."""
        return self.inbox.statement(subject, CONCLUSION, mask(text, self._config.mask), **envelope)

    def correct(
        self,
        subject: str | int,
        predicate: str,
        value: str | float | bool | None = None,
        *,
        action: Literal["pin", "remove", "undo"] = "pin",
        entity: str | None = None,
        reason: str | None = None,
    ) -> dict[str, Any]:
        """As `factfold correct`. Returns the summary of the run that published it."""
        with self._pipeline() as pipeline:
            return corrections.correct(
                pipeline, action, self._tenant, trimmed(subject), predicate, trimmed(value), entity, reason
            )

    def forget(
        self,
        subject: str | int,
        *,
        predicate: str | None = None,
        value: str | None = None,
        episode: str | None = None,
        opt_out: bool = False,
        dry_run: bool = False,
    ) -> Receipt:
        """As `factfold.forget`."""
        request = Request([subject], self._tenant, predicate, episode, opt_out, value)
        with self._pipeline(is_preview=dry_run) as pipeline:
            return forget_in(pipeline, request, confirmed=not dry_run)

    def _pipeline(self, *, is_preview: bool = False) -> AbstractContextManager[Pipeline]:
        # Read again, or a long-lived writer would bring back rules that have since been changed.
        return open_pipeline(load_config(self._config_file, self._config.store), is_preview=is_preview)
