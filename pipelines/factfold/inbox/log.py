"""Writes to the inbox. What it acknowledges is on disk, and is no record that the pipeline would reject."""

import hashlib
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from factfold.common.names import COHORT_SUBJECT
from factfold.common.times import parse_instant
from factfold.common.values import trimmed
from factfold.config.source import PLACEHOLDER_IDS
from factfold.errors import ConfigError, ForgottenError
from factfold.inbox.episode_log import Envelope, EpisodeLog
from factfold.ingest.limits import MAX_ID_CHARACTERS, MAX_NESTING, MAX_VALUE_BYTES
from factfold.ingest.roles import ID_ROLES
from factfold.store.decisions import Decisions
from factfold.store.store import Store

_YEARS = range(1971, 3000)


class InboxLog(EpisodeLog):
    def __init__(self, inbox: Path, store: Store, tenant: str) -> None:
        super().__init__(inbox, tenant, durable=True)
        self._store = store

    def _append(self, kind: str, subject: str | int, fields: Mapping[str, Any], envelope: Envelope) -> str:
        subject, given_time = trimmed(subject), envelope.get("time")
        time = parse_instant(given_time) if given_time else datetime.now(UTC)
        names = {"subject": subject, "tenant": self._tenant, "predicate": fields.get("predicate")}
        _check_limits({**names, **envelope}, {} if kind == "messages" else fields, time)
        self._check_wanted(subject, time)
        if given_time and not trimmed(envelope.get("id")):
            # The same content at the same instant is a retry.
            content = repr([kind, time, trimmed(envelope.get("episode")), fields])
            envelope = {**envelope, "id": hashlib.sha256(content.encode()).hexdigest()[:32]}
        return super()._append(kind, subject, fields, {**envelope, "time": time})

    def _check_wanted(self, subject: str, time: datetime) -> None:
        decisions = Decisions.load(self._store)
        barring = {
            erasure.subject_key: erasure
            for erasure in decisions.erasures
            if erasure.predicate is None and erasure.episode_key is None and time <= (erasure.cutoff or time)
        }
        if barring and (erasure := barring.get(decisions.subject_keys(self._tenant, [subject])[subject])):
            why = "has opted out" if erasure.is_opt_out else "was forgotten after this record's time"
            raise ForgottenError(f"The subject {why}, so the record was not kept.")


def _check_limits(names: Mapping[str, object], fields: Mapping[str, Any], time: datetime) -> None:
    if names["subject"] == COHORT_SUBJECT:
        raise ConfigError(f"The subject `{COHORT_SUBJECT}` is reserved for cohort defaults.")
    for role, name in names.items():
        if role in ID_ROLES and trimmed(name) in PLACEHOLDER_IDS:
            raise ConfigError(f"The {role} `{trimmed(name)}` is what a program writes for a missing id.")
        if len(trimmed(name)) > MAX_ID_CHARACTERS:
            raise ConfigError(f"The {role} is over the limit of {MAX_ID_CHARACTERS:,} characters.")
    if time.year not in _YEARS:
        raise ConfigError(f"The time must lie in the years {_YEARS[0]} to {_YEARS[-1]}.")
    if any(len(text.encode(errors="replace")) > MAX_VALUE_BYTES for text in _texts(fields, 1)):
        raise ConfigError(f"A value is over the limit of {MAX_VALUE_BYTES >> 10} KiB.")


def _texts(value: object, depth: int) -> Iterator[str]:
    if depth > MAX_NESTING:
        raise ConfigError(f"The record is nested deeper than the limit of {MAX_NESTING} levels.")
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list):
        for inner in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(inner, depth + 1)
