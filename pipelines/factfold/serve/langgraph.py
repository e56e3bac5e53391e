"""A LangGraph store, with the namespaces ("facts", subject) and ("messages", subject)."""

import asyncio
import hashlib
import operator
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from datetime import datetime
from itertools import islice
from typing import Any

from factfold.errors import ConfigError, MissingExtraError
from factfold.reader.records import Fact, Hit
from factfold.reader.store import FactStore
from factfold.serve.writer_protocol import Writer

try:
    from langgraph.store import base
except ImportError:
    raise MissingExtraError("The LangGraph store", "langgraph") from None

Namespace = tuple[str, ...]

_KINDS = ("facts", "messages")
# How much further down a ranking a filter looks.
_FILTER_DEPTH = 500
# A query ranks one subject at a time.
_MOST_SUBJECTS_SEARCHED = 1000
_COMPARISONS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


class LangGraphStore(base.BaseStore):
    """Offers a FactStore's active facts and messages. An item's value has the fields of a Fact or a Hit.

    It is read-only without a `writer`.
    """

    def __init__(self, store: FactStore, writer: Writer | None = None) -> None:
        self._store = store
        self._writer = writer

    def batch(self, ops: Iterable[base.Op]) -> list[base.Result]:
        return [*map(self._run, ops)]

    async def abatch(self, ops: Iterable[base.Op]) -> list[base.Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    # BaseStore's own `get` and `search` refuse a label with a full stop, and so every e-mail address.

    def get(self, namespace: Namespace, key: str, **_: Any) -> base.Item | None:
        """The fact with this `fact_id`, or the subject's fact on this predicate."""
        kind, subject = _parts(namespace)
        if kind != "facts":
            raise ConfigError("Messages have no keys. Use `search` with a `query`.")
        by_id = (fact for fact in self._store.facts(subject) if fact.fact_id == key)
        fact = self._store.get(subject, key) or next(by_id, None)
        return _item(namespace, fact) if fact else None

    def search(
        self,
        namespace_prefix: Namespace,
        /,
        *,
        query: str | None = None,
        filter: dict[str, Any] | None = None,
        limit: int = 10,
        offset: int = 0,
        **_: Any,
    ) -> list[base.SearchItem]:
        """A prefix that names no subject searches everyone who has a fact. The empty one means their facts."""
        namespaces = self._under(namespace_prefix, query)
        needed = offset + limit + (_FILTER_DEPTH if filter else 0)
        items: Iterable[base.SearchItem] = (
            item
            for namespace in namespaces
            for record in self._found(namespace, query, needed)
            if _passes((item := _item(namespace, record)).value, filter or {})
        )
        if query and len(namespaces) > 1:
            items = sorted(items, key=lambda item: -(item.score or 0))
        return [*islice(items, offset, offset + limit)]

    async def aget(self, namespace: Namespace, key: str, **_: Any) -> base.Item | None:
        return await asyncio.to_thread(self.get, namespace, key)

    async def asearch(self, namespace_prefix: Namespace, /, **arguments: Any) -> list[base.SearchItem]:
        return await asyncio.to_thread(self.search, namespace_prefix, **arguments)

    def list_namespaces(
        self,
        *,
        prefix: Namespace | None = None,
        suffix: Namespace | None = None,
        max_depth: int | None = None,
        limit: int = 100,
        offset: int = 0,
    ) -> list[Namespace]:
        """Those of the subjects who have facts."""
        subjects = self._store.subjects()
        namespaces = dict.fromkeys(
            namespace[:max_depth]
            for namespace in ((kind, subject) for kind in _KINDS for subject in subjects)
            if _begins(namespace, prefix or ()) and _begins(namespace[::-1], (suffix or ())[::-1])
        )
        return [*namespaces][offset : offset + limit]

    async def alist_namespaces(self, **arguments: Any) -> list[Namespace]:
        return await asyncio.to_thread(self.list_namespaces, **arguments)

    def put(self, namespace: Namespace, key: str, value: Mapping[str, Any], *_: Any, **__: Any) -> None:
        """Log a message, correct a fact, or keep a conclusion. Only a message can be the user's words."""
        writer = self._writable()
        kind, subject = _parts(namespace, (*_KINDS, "corrections"))
        if kind == "corrections":
            _check_keys(value, set(), {"object", "action", "entity", "reason"})
            options = {name: given for name, given in value.items() if name != "object"}
            writer.correct(subject, key, value.get("object"), **options)
        elif kind == "messages":
            _check_keys(value, {"role", "content"}, {"episode", "time"})
            writer.inbox.message(subject, id=key, **value)
        else:
            _check_keys(value, {"text"}, {"episode", "time"})
            # With the text, so that another text under the same key is not taken for a retry.
            digest = hashlib.sha256(repr([key, value["text"]]).encode()).hexdigest()[:32]
            writer.conclude(subject, id=digest, **value)

    def delete(self, namespace: Namespace, key: str, *_: Any, **__: Any) -> None:
        """Erase for good the fact with this id, or this predicate, or with `*` all about the subject."""
        writer = self._writable()
        subject = _parts(namespace, ("facts",))[1]
        if named := [fact for fact in self._store.facts(subject, status=None) if fact.fact_id == key]:
            writer.forget(subject, predicate=named[0].predicate, value=named[0].object)
        else:
            writer.forget(subject, predicate=None if key == "*" else key)

    async def aput(
        self, namespace: Namespace, key: str, value: Mapping[str, Any], *_: Any, **__: Any
    ) -> None:
        await asyncio.to_thread(self.put, namespace, key, value)

    async def adelete(self, namespace: Namespace, key: str, *_: Any, **__: Any) -> None:
        await asyncio.to_thread(self.delete, namespace, key)

    def _writable(self) -> Writer:
        if self._writer is None:
            raise ConfigError("This store is read-only. To write, give it a `factfold.MemoryWriter`.")
        return self._writer

    def _under(self, prefix: Namespace, query: str | None) -> list[Namespace]:
        if len(prefix) > 1:
            return [_parts(prefix)]
        kind, _ = _parts((*(prefix or ("facts",)), ""))
        subjects = self._store.subjects()
        if query and len(subjects) > _MOST_SUBJECTS_SEARCHED:
            raise ConfigError(
                f"A query searches up to {_MOST_SUBJECTS_SEARCHED:,} subjects. Name one of them."
            )
        return [(kind, subject) for subject in subjects]

    def _found(self, namespace: Namespace, query: str | None, limit: int) -> Iterable[Fact | Hit]:
        kind, subject = namespace
        if kind == "facts":
            return self._store.search(subject, query, limit) if query else self._store.facts(subject)
        if not query:
            raise ConfigError("Searching messages needs a `query`.")
        return self._store.recall(subject, query, limit)

    def _run(self, op: base.Op) -> base.Result:
        match op:
            case base.GetOp():
                return self.get(op.namespace, op.key)
            case base.SearchOp():
                return self.search(
                    op.namespace_prefix, query=op.query, filter=op.filter, limit=op.limit, offset=op.offset
                )
            case base.ListNamespacesOp():
                paths: dict[str, Any] = {each.match_type: each.path for each in op.match_conditions or ()}
                return self.list_namespaces(**paths, max_depth=op.max_depth, limit=op.limit, offset=op.offset)
            case _ if op.value is None:
                self.delete(op.namespace, op.key)
            case _:
                self.put(op.namespace, op.key, op.value or {})
        return None


def _parts(namespace: Namespace, kinds: Namespace = _KINDS) -> Namespace:
    if len(namespace) != 2 or namespace[0] not in kinds:
        known = " or ".join(f'("{kind}", subject)' for kind in kinds)
        raise ConfigError(f"A namespace is {known}, not {namespace!r}.")
    return namespace


def _check_keys(value: Mapping[str, Any], needed: set[str], optional: set[str]) -> None:
    if not needed <= value.keys() <= needed | optional:
        raise ConfigError(
            f"A value in this namespace needs the keys {sorted(needed)}, and may have {sorted(optional)}."
        )


def _begins(namespace: Namespace, path: Namespace) -> bool:
    pairs = zip(namespace, path, strict=False)
    return len(path) <= len(namespace) and all(wanted in (label, "*") for label, wanted in pairs)


def _item(namespace: Namespace, record: Fact | Hit) -> base.SearchItem:
    value = {name: v.isoformat() if isinstance(v, datetime) else v for name, v in asdict(record).items()}
    score: Any = value.pop("score", None)
    if isinstance(record, Hit):
        return base.SearchItem(namespace, record.id, value, record.time, record.time, score)
    return base.SearchItem(
        namespace, record.fact_id, value, record.valid_from, record.last_supported_at, score
    )


def _passes(value: Mapping[str, Any], conditions: Mapping[str, Any]) -> bool:
    return all(
        _holds(value.get(name), test, operand)
        for name, wanted in conditions.items()
        for test, operand in (wanted if isinstance(wanted, dict) else {"$eq": wanted}).items()
    )


def _holds(value: Any, test: str, operand: Any) -> bool:
    if test in ("$eq", "$ne"):
        return bool(value == operand) == (test == "$eq")
    if test not in _COMPARISONS:
        raise ConfigError(f"There is no filter {test!r}. Choose from $eq, $ne, {', '.join(_COMPARISONS)}.")
    return value is not None and bool(_COMPARISONS[test](value, operand))
