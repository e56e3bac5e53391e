"""A read-only LangGraph store, with the namespaces ("facts", subject) and ("messages", subject)."""

import asyncio
import operator
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from datetime import datetime
from typing import Any, NoReturn

from factfold.errors import ConfigError, MissingExtraError
from factfold.serve.records import Fact, Hit
from factfold.serve.store import FactStore

try:
    from langgraph.store import base
except ImportError:
    raise MissingExtraError("The LangGraph store", "langgraph") from None

Namespace = tuple[str, ...]

_KINDS = ("facts", "messages")
# How much further down a ranking a filter looks.
_FILTER_DEPTH = 500
_COMPARISONS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


class LangGraphStore(base.BaseStore):
    """Offers a FactStore's active facts and messages. An item's value has the fields of a Fact or a Hit."""

    def __init__(self, store: FactStore) -> None:
        self._store = store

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
        kind, subject = _parts(namespace_prefix)
        needed = offset + limit + (_FILTER_DEPTH if filter else 0)
        found: Iterable[Fact | Hit]
        if kind == "facts":
            found = self._store.search(subject, query, needed) if query else self._store.facts(subject)
        elif query:
            found = self._store.recall(subject, query, needed)
        else:
            raise ConfigError("Searching messages needs a `query`.")
        items = (_item(namespace_prefix, record) for record in found)
        return [item for item in items if _passes(item.value, filter or {})][offset : offset + limit]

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

    def put(self, *_: Any, **__: Any) -> NoReturn:
        raise ConfigError("Factfold's store is read-only. Record what happened with `EpisodeLog`.")

    async def aput(self, *_: Any, **__: Any) -> None:
        self.put()

    delete = put
    adelete = aput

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
            case _:
                return self.put()


def _parts(namespace: Namespace) -> Namespace:
    if len(namespace) != 2 or namespace[0] not in _KINDS:
        raise ConfigError(f'A namespace is ("facts", subject) or ("messages", subject), not {namespace!r}.')
    return namespace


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
