"""What `get`, `put`, `delete` and `search` do in each kind of namespace, for one subject."""

import json
import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

from langgraph.store.base import SearchItem

from factfold.common.names import CONCLUSION
from factfold.common.times import parse_instant
from factfold.common.values import compared, trimmed
from factfold.errors import ConfigError, NoSuchSubjectError
from factfold.inbox.conclusions import Conclusion, published_conclusion, statement
from factfold.inbox.episode_log import message_fields
from factfold.reader.records import Fact, Hit, Interval
from factfold.reader.search import text_scores
from factfold.reader.store import FactStore

if TYPE_CHECKING:
    from factfold.serve.memory_writer import MemoryWriter

Value = Mapping[str, Any]

_ENVELOPE = ("episode", "time")
_SHARES_EPISODE = (
    "A message of a conversation cannot be replaced or deleted alone. Put the new one under another key, "
    "or erase the conversation with `MemoryWriter.forget(subject, episode=...)`."
)


@dataclass(frozen=True)
class Space:
    """One namespace: a kind, and a subject."""

    namespace: tuple[str, ...]
    store: FactStore
    # None in a store that only reads.
    given_writer: "MemoryWriter | None"

    @property
    def subject(self) -> str:
        return self.namespace[1]

    @property
    def writer(self) -> "MemoryWriter":
        if self.given_writer is None:
            raise ConfigError("This store is read-only. To write, give it a `factfold.MemoryWriter`.")
        return self.given_writer

    def item(self, record: Fact | Hit) -> SearchItem:
        value = {name: v.isoformat() if isinstance(v, datetime) else v for name, v in asdict(record).items()}
        score: Any = value.pop("score", None)
        if isinstance(record, Hit):
            return SearchItem(self.namespace, record.id, value, record.time, record.time, score)
        times = record.valid_from, record.last_supported_at
        return SearchItem(self.namespace, record.fact_id, value, *times, score)


class Facts(Space):
    """The subject's facts. What is put is a conclusion under its key, and is read back from the inbox at once."""

    def get(self, key: str) -> SearchItem | None:
        if conclusion := self._keyed().get(key):
            return None if conclusion.is_withdrawn else self._put_item(conclusion)
        by_id = (fact for fact in self.store.facts(self.subject) if fact.fact_id == key)
        fact = self.store.get(self.subject, key) or next(by_id, None)
        return self.item(fact) if fact else None

    def put(self, key: str, value: Value, *, is_indexed: bool) -> None:
        value = self.writer.masked(value)
        given: Any = {name: value[name] for name in _ENVELOPE if name in value}
        text, conclusions = value.get("text"), self.writer.conclusions(self.subject)
        index = {} if is_indexed else {"index": False}
        is_text = isinstance(text, str) and text == trimmed(text) and text[:1] not in ("", "{")
        if is_text and len(value) == len(given) + 1:
            # A `time` such as "3pm" is the caller's own field, and the value is then kept as JSON.
            with suppress(ConfigError):
                conclusions.put(statement(str(text), key, given | index), None, given)
                return
        conclusions.put(statement(json.dumps(value, ensure_ascii=False, default=str), key, index), None, {})

    def delete(self, key: str) -> None:
        writer = self.writer
        if conclusion := self._keyed().get(key):
            if not conclusion.is_withdrawn:
                writer.withdraw(self.subject, key)
            return
        known: list[Fact | Interval] = [
            *self.store.facts(self.subject, status=None),
            *self.store.history(self.subject),
        ]
        if key == "*":
            with suppress(NoSuchSubjectError):
                writer.forget(self.subject)
        elif any(fact.fact_id == key for fact in known):
            writer.forget(self.subject, fact_id=key)
        elif any(fact.predicate == key for fact in known):
            writer.forget(self.subject, predicate=key)

    def search(self, query: str | None, limit: int) -> list[SearchItem]:
        keyed = [each for each in self._keyed().values() if not each.is_withdrawn]
        # A published conclusion is given under its key, or not at all if it has been replaced since.
        unkeyed = {
            compared(each.text) for each in self._conclusions() if not each.is_keyed and not each.is_withdrawn
        }
        every = len(self.store.facts(self.subject, CONCLUSION)) + limit
        found = self.store.search(self.subject, query, every) if query else self.store.facts(self.subject)
        items = [
            self.item(fact)
            for fact in found
            if fact.predicate != CONCLUSION or compared(fact.object) in unkeyed
        ]
        if not query:
            return [*items, *map(self._put_item, keyed)]
        keyed = [each for each in keyed if each.given.get("index", True)]
        scores = text_scores([each.text for each in keyed], query)
        items += [self._put_item(each, score) for each, score in zip(keyed, scores, strict=True) if score]
        return sorted(items, key=lambda item: -(item.score or 0))

    def _conclusions(self) -> list[Conclusion]:
        if self.given_writer and self.given_writer.has_inbox:
            return list(self.given_writer.conclusions(self.subject).by_key.values())
        return [*map(published_conclusion, self.store.facts(self.subject, CONCLUSION, status=None))]

    def _keyed(self) -> dict[str, Conclusion]:
        return {each.key: each for each in self._conclusions() if each.is_keyed}

    def _put_item(self, conclusion: Conclusion, score: float | None = None) -> SearchItem:
        value = {"text": conclusion.text} | {k: v for k, v in conclusion.given.items() if k in _ENVELOPE}
        if conclusion.text.startswith("{"):
            with suppress(ValueError):
                value = json.loads(conclusion.text)
        times = conclusion.created_at, conclusion.updated_at
        return SearchItem(self.namespace, conclusion.key, value, *times, score)


class Messages(Space):
    """The subject's messages. Only these can be the user's own words."""

    def get(self, key: str) -> SearchItem | None:
        for record in self._logged():
            if record["id"] == key:
                value = {name: record.get(name) for name in ("role", "content")} | record.get("given", {})
                time = parse_instant(record["time"])
                return SearchItem(self.namespace, key, value, time, time)
        return next((self.item(hit) for hit in self.store.messages(self.subject) if hit.id == key), None)

    def put(self, key: str, value: Value, *, is_indexed: bool) -> None:
        _check_keys(value, {"role", "content"}, set(_ENVELOPE))
        inbox = self.writer.inbox
        given: Any = {name: value[name] for name in _ENVELOPE if name in value}
        fields = message_fields(value["role"], value["content"]) | ({"given": given} if given else {})
        # An erased episode stays barred, so a message that stands alone gets a new one each time.
        envelope: Any = {"id": key, "episode": secrets.token_hex(16)} | given
        record = inbox.record(self.subject, fields, envelope)
        # A put that is refused must not erase what the key held.
        inbox.check("messages", [record])
        if earlier := self.get(key):
            said = earlier.value["role"], earlier.value.get("content", earlier.value.get("text"))
            if said == (record["role"], record["content"]):
                return
            if self._episodes().get(key) == record["episode"]:
                raise ConfigError(_SHARES_EPISODE)
            self.delete(key)
        inbox.keep("messages", [record])

    def delete(self, key: str) -> None:
        writer, episodes = self.writer, self._episodes()
        if key in episodes:
            if [*episodes.values()].count(episodes[key]) > 1:
                raise ConfigError(_SHARES_EPISODE)
            writer.forget(self.subject, episode=episodes[key])

    def search(self, query: str | None, limit: int) -> list[SearchItem]:
        hits = self.store.recall(self.subject, query, limit) if query else self.store.messages(self.subject)
        return [*map(self.item, hits)]

    def _logged(self) -> list[dict[str, Any]]:
        writer = self.given_writer
        return writer.inbox.records("messages", self.subject) if writer and writer.has_inbox else []

    def _episodes(self) -> dict[str, str]:
        published = {hit.id: hit.episode for hit in self.store.messages(self.subject)}
        return published | {record["id"]: record["episode"] for record in self._logged()}


class Corrections(Space):
    """Corrections by predicate. `get` gives the pinned value, and `delete` undoes the pin."""

    def get(self, key: str) -> SearchItem | None:
        return next((item for item in self.search(None, 0) if item.key == key), None)

    def put(self, key: str, value: Value, *, is_indexed: bool) -> None:
        _check_keys(value, set(), {"object", "action", "entity", "reason"})
        options = {name: given for name, given in value.items() if name != "object"}
        self.writer.correct(self.subject, key, value.get("object"), **options)

    def delete(self, key: str) -> None:
        writer = self.writer
        if item := self.get(key):
            writer.correct(
                self.subject, key, item.value["object"], action="undo", entity=item.value.get("entity")
            )

    def search(self, query: str | None, limit: int) -> list[SearchItem]:
        """The latest first."""
        pins = [fact for fact in self.store.facts(self.subject) if fact.basis == "pinned"]
        return [
            SearchItem(
                self.namespace,
                pin.predicate,
                {"object": pin.object} | ({"entity": pin.entity} if pin.entity else {}),
                pin.valid_from,
                pin.last_supported_at,
            )
            for pin in sorted(pins, key=lambda pin: pin.last_supported_at, reverse=True)
        ]


def _check_keys(value: Value, needed: set[str], optional: set[str]) -> None:
    if not needed <= value.keys() <= needed | optional:
        raise ConfigError(
            f"A value in this namespace needs the keys {sorted(needed)}, and may have {sorted(optional)}."
        )
