"""An agent's conclusions, each under a key. Replacing or withdrawing one logs a retraction of its text."""

import html
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from factfold.common.names import CONCLUSION
from factfold.common.times import parse_instant
from factfold.common.values import compared, trimmed
from factfold.errors import ConfigError
from factfold.inbox.episode_log import Envelope, EpisodeLog, Record
from factfold.reader.records import Fact

# Unless a keyed conclusion names an episode, its key is its episode. So the published fact tells the key too.
_KEYED = "key:"


@dataclass(frozen=True)
class Conclusion:
    key: str
    # Of the record that last stated it, or of its published fact.
    id: str
    text: str
    created_at: datetime
    updated_at: datetime
    # One that was given no key goes by its first id.
    is_keyed: bool
    is_withdrawn: bool = False
    # The `episode` and `time` that came with it, as they were written.
    given: Mapping[str, Any] = field(default_factory=dict)


class Conclusions:
    """One subject's, as the inbox has them now. `published` adds those that it does not hold."""

    def __init__(self, log: EpisodeLog, subject: str | int, published: Sequence[Fact]) -> None:
        self._log, self._subject, self._published = log, subject, published
        self._records = [
            record for record in log.records("statements", subject) if record.get("predicate") == CONCLUSION
        ]
        self.by_key: dict[str, Conclusion] = {}
        for record in self._records:
            key, time = (
                record.get("key") or record.get("follows") or record["id"],
                parse_instant(record["time"]),
            )
            self.by_key[key] = Conclusion(
                key=key,
                id=record["id"],
                text=record["object"],
                created_at=self.by_key[key].created_at if key in self.by_key else time,
                updated_at=time,
                is_keyed="key" in record,
                is_withdrawn=record["op"] == "retract",
                given=record.get("given", {}),
            )
        logged = {compared(record["object"]) for record in self._records}
        for conclusion in map(published_conclusion, published):
            if compared(conclusion.text) not in logged:
                self.by_key.setdefault(conclusion.key, conclusion)

    @property
    def standing(self) -> list[Conclusion]:
        return [each for each in self.by_key.values() if not each.is_withdrawn]

    def named(self, name: str) -> list[Conclusion]:
        """Those that stand and have this key; or else this id, `fact_id` or text, also as the block shows it."""
        if name in self.by_key:
            return [each for each in self.standing if each.key == name]
        texts = {compared(name), compared(html.unescape(name))}
        texts |= {compared(fact.object) for fact in self._published if fact.fact_id == name}
        return [each for each in self.standing if each.id == name or compared(each.text) in texts]

    def put(self, fields: Record, replaces: str | None, envelope: Envelope) -> str:
        """Log a conclusion in place of the one under its `key`, and of those that `replaces` names."""
        episode = envelope.get("episode") or _episode(fields.get("key"))
        record = self._log.record(self._subject, fields, {**envelope, "episode": episode})
        if repeated := [earlier for earlier in self._records if earlier["id"] == record["id"]]:
            if repeated[0]["object"] != record["object"]:
                raise ConfigError(
                    f"Another conclusion has the id {record['id']!r}, so nothing was kept. "
                    "To put this one in its place, name it in `replaces`."
                )
            # An id that was made from the content and the time is no sign of a retry, if it was withdrawn since.
            if trimmed(envelope.get("id")) or any(each.id == record["id"] for each in self.standing):
                return self._log.acknowledge(record, envelope)
            record["id"] += f"/{len(self._records)}"
        ended = [each for each in self.standing if each.key == fields.get("key")]
        ended += self._required(replaces) if replaces is not None else []
        self._keep([*{each.key: each for each in ended}.values()], [record], parse_instant(record["time"]))
        return self._log.acknowledge(record, envelope)

    def withdraw(self, name: str, envelope: Envelope) -> str:
        receipt = self._log.record(self._subject, {}, envelope)
        self._keep(self._required(name), [], parse_instant(receipt["time"]))
        return self._log.acknowledge(receipt, envelope)

    def _required(self, name: str) -> list[Conclusion]:
        if found := self.named(name):
            return found
        raise ConfigError("No conclusion that stands has this key, id or text. Nothing was changed.")

    def _keep(self, ended: Sequence[Conclusion], new: list[Record], time: datetime) -> None:
        """A retraction ends a text under every key, so any other key that holds it states it again."""
        texts = {compared(each.text) for each in ended}
        others = [each for each in self.standing if each not in ended and compared(each.text) in texts]
        time = max([time, *(each.updated_at + timedelta.resolution for each in (*ended, *others))])
        later = time + timedelta.resolution
        records = [self._record(each, "retract", time) for each in ended]
        records += [self._record(each, "assert", later) for each in others]
        records += [
            record | {"time": later.isoformat()} if compared(record["object"]) in texts else record
            for record in new
        ]
        self._log.keep("statements", records)

    def _record(self, conclusion: Conclusion, op: str, time: datetime) -> Record:
        key = conclusion.key if conclusion.is_keyed else None
        fields = statement(conclusion.text, key, conclusion.given) | {"op": op}
        fields |= {"follows": conclusion.key} if key is None else {}
        return self._log.record(self._subject, fields, {"time": time, "episode": _episode(key)})


def published_conclusion(fact: Fact) -> Conclusion:
    episode = fact.last_episode_id or ""
    is_keyed = episode.startswith(_KEYED)
    key = episode.removeprefix(_KEYED) if is_keyed else fact.fact_id
    return Conclusion(key, fact.fact_id, fact.object, fact.valid_from, fact.last_supported_at, is_keyed)


def _episode(key: str | None) -> str | None:
    return None if key is None else _KEYED + key


def statement(text: str, key: str | None, given: Mapping[str, Any] | None = None) -> Record:
    """The fields of the statement that keeps a conclusion."""
    if not trimmed(text):
        raise ConfigError("The text is empty, so nothing was kept.")
    if key is not None and not trimmed(key):
        raise ConfigError("The key is empty, so nothing was kept.")
    fields = {"predicate": CONCLUSION, "object": trimmed(text), "op": "assert"}
    return fields | ({} if key is None else {"key": key}) | ({"given": dict(given)} if given else {})
