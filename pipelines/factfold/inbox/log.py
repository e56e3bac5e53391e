"""Writes to the inbox. What it acknowledges is masked, is on disk, and is no record that the pipeline would reject."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any

from factfold.common.times import parse_instant
from factfold.common.values import trimmed
from factfold.config.settings import Config
from factfold.errors import ConfigError, NotVisibleError
from factfold.inbox.barred import check_is_wanted
from factfold.inbox.episode_log import Envelope, EpisodeLog, time_of
from factfold.inbox.refusals import check_is_readable
from factfold.store.inbox_lines import Record, masked, opened, sealed
from factfold.store.sealing import KEY_VARIABLE, Sealer
from factfold.store.store import Store

# Returns once readers see what was written up to a time, or else says why they do not.
Waiting = Callable[[datetime], str | None]


class InboxLog(EpisodeLog):
    _can_wait = True

    def __init__(self, config: Config, tenant: str, waiting: Waiting) -> None:
        if config.inbox is None:
            raise ConfigError("There is no inbox to write to. Add `inbox: inbox` to the configuration.")
        super().__init__(config.inbox.path, tenant, durable=True)
        self._config = config
        self._store = Store(config.store)
        self._waiting = waiting

    def check(self, kind: str, records: Sequence[Record]) -> None:
        for record in records:
            check_is_readable(self._config, kind, record)
            check_is_wanted(self._store, self._tenant, record["subject"], parse_instant(record["time"]))

    def acknowledge(self, record: Record, envelope: Envelope) -> str:
        if envelope.get("wait") and (reason := self._waiting(parse_instant(record["time"]))):
            raise NotVisibleError(record["id"], reason)
        return str(record["id"])

    def _new_id(self, content: Any, envelope: Envelope) -> str:
        if not envelope.get("time"):
            return super()._new_id(content, envelope)
        # The same content at the same instant is a retry.
        name = repr([time_of(envelope), trimmed(envelope.get("episode")), content])
        digest = hashlib.sha256(name.encode()).hexdigest()[:32]
        # An id stands in the clear, and must not let sealed content be guessed.
        return sealer.blind(digest) if (sealer := self._sealer()) else digest

    def _masked(self, fields: Mapping[str, Any]) -> Record:
        return masked(dict(fields), self._config.mask)

    def _sealed(self, records: Sequence[Record]) -> list[Record]:
        sealer = self._sealer()
        return [sealed(record, sealer) for record in records]

    def _opened(self, records: Sequence[Record]) -> list[Record]:
        sealer = Sealer.from_environment()
        return [opened(record, sealer) for record in records]

    def _sealer(self) -> Sealer | None:
        """The store's key or, before the run that gives it one, the key that its sensitive predicates need."""
        if self._store.noted().get("key_id"):
            return self._store.sealer()
        if not self._config.sensitive_predicates:
            return None
        if (sealer := Sealer.from_environment()) is None:
            raise ConfigError(f"The configuration has sensitive predicates. Set {KEY_VARIABLE} to write.")
        return sealer
