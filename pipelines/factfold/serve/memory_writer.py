"""Lets a program remember, correct and forget."""

from collections import Counter
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Unpack

from factfold.common.names import CONCLUSION, DEFAULT_TENANT
from factfold.common.values import trimmed
from factfold.config.settings import Config
from factfold.errors import ConfigError
from factfold.extract.extractor import Conversation, Message
from factfold.inbox.conclusions import Conclusions, statement
from factfold.inbox.episode_log import Envelope, EpisodeLog
from factfold.inbox.log import InboxLog
from factfold.inbox.plain_values import plain
from factfold.pipeline import open_pipeline
from factfold.pipeline.forget import Receipt, Request, correct, forget_with
from factfold.reader.store import FactStore
from factfold.serve.waiting import Waiting
from factfold.serve.watch import Watcher
from factfold.store.inbox_lines import masked_value
from factfold.store.ownership import config_for
from factfold.store.store import Store


class MemoryWriter:
    """One tenant's writes. Evidence goes to the `inbox`, and counts from the next run; decisions hold at once."""

    def __init__(
        self,
        config: str | PathLike[str] = "factfold.yaml",
        tenant: str | int = DEFAULT_TENANT,
        *,
        store: str | PathLike[str] | None = None,
        watcher: Watcher | None = None,
    ) -> None:
        """A server passes its `watcher`, so that a write which waits shares that one's runs."""
        self._config_file = Path(config).resolve()
        self._config = config_for(self._config_file, Path(store) if store else None)
        self._tenant = trimmed(tenant)
        self._waiting = Waiting(self._config_file, self._config, watcher)
        self._reader: FactStore | None = None
        self.has_inbox = self._config.inbox is not None
        self.is_watched = watcher is not None

    @property
    def inbox(self) -> EpisodeLog:
        """Takes messages, events and statements. Each is on disk when its call returns."""
        return InboxLog(self._config, self._tenant, self._waiting)

    def conclude(
        self,
        subject: str | int,
        text: str,
        *,
        key: str | None = None,
        replaces: str | None = None,
        **envelope: Unpack[Envelope],
    ) -> str:
        """Keep something that an agent worked out about the subject, and that they did not say.

        It takes the place of the conclusion under the same `key`, and of the one that `replaces` names.
        """
        if key is None and replaces is None and not trimmed(envelope.get("id")):
            return self.inbox.append("statements", subject, statement(text, None), envelope)
        return self.conclusions(subject).put(statement(text, key), replaces, envelope)

    def withdraw(self, subject: str | int, conclusion: str, **envelope: Unpack[Envelope]) -> str:
        """End the conclusion with this key, id, `fact_id` or text. It stays in the history."""
        return self.conclusions(subject).withdraw(conclusion, envelope)

    def conclusions(self, subject: str | int) -> Conclusions:
        """The subject's conclusions as they are now, also those that no run has read yet."""
        if self._reader is None and Store(self._config.store).table.latest():
            self._reader = FactStore(self._config.store, self._tenant)
        published = self._reader.facts(subject, CONCLUSION, status=None) if self._reader else []
        return Conclusions(self.inbox, subject, published)

    def may_give_facts(self, text: str) -> bool:
        """Whether the inbox's extractor could find anything in a user's message. A model is not asked."""
        extractor = self._config.inbox and self._config.inbox.extract
        if extractor != "patterns":
            return extractor == "llm"
        from factfold.extract.english.patterns import PatternExtractor

        message = Message("", "user", datetime.now(UTC), self.masked(text))
        patterns = PatternExtractor(self._config.terms, keeps_notes=True, counts=Counter())
        return any(
            claim.op != "unquotable"
            for _, claims in patterns.read([Conversation(self._tenant, "", "", [message])])
            for claim in claims.get(message.key, ())
        )

    def masked(self, value: Any) -> Any:
        """A text or a structure as the inbox would keep it."""
        return masked_value("text", plain(value), self._config.mask)

    def correct(
        self,
        subject: str | int,
        predicate: str,
        value: str | float | bool | None = None,
        *,
        action: Literal["pin", "remove", "undo"] = "pin",
        entity: str | None = None,
        reason: str | None = None,
        replaces: str | None = None,
    ) -> dict[str, Any]:
        """As `factfold correct`. Returns the summary of the run that published it."""
        if value is not None and not trimmed(value):
            raise ConfigError("The value is blank. Give one, or leave it out to mean every value.")
        names = self._tenant, trimmed(subject), predicate
        with open_pipeline(self._current_config()) as pipeline:
            return correct(pipeline, action, *names, trimmed(value), entity, reason, replaces=replaces)

    def forget(
        self,
        subject: str | int,
        *,
        fact_id: str | None = None,
        predicate: str | None = None,
        entity: str | None = None,
        value: str | None = None,
        episode: str | None = None,
        opt_out: bool = False,
        dry_run: bool = False,
    ) -> Receipt:
        """As `factfold.forget`."""
        request = Request([subject], self._tenant, predicate, episode, opt_out, value, entity, fact_id)
        return forget_with(self._current_config(), request, confirmed=not dry_run)

    def _current_config(self) -> Config:
        """Read again, or a long-lived writer would bring back rules that have since been changed."""
        return config_for(self._config_file, self._config.store)
