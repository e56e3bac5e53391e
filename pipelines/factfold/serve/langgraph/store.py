"""A LangGraph store, with the namespaces ("facts", subject), ("messages", subject) and ("corrections", subject)."""

import asyncio
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import TYPE_CHECKING, Any

from langgraph.store import base

from factfold.errors import ConfigError
from factfold.reader.store import FactStore
from factfold.serve.langgraph.filters import passes
from factfold.serve.langgraph.namespaces import Corrections, Facts, Messages

if TYPE_CHECKING:
    from factfold.serve.memory_writer import MemoryWriter

Namespace = tuple[str, ...]

_SPACES: dict[str, type[Facts | Messages | Corrections]] = {
    "facts": Facts,
    "messages": Messages,
    "corrections": Corrections,
}
_LISTED = ("facts", "messages")
# How much further down a ranking a filter looks.
_FILTER_DEPTH = 500
# A query ranks one subject at a time.
_MOST_SUBJECTS_SEARCHED = 1000


class LangGraphStore(base.BaseStore):
    """Offers a FactStore's active facts and messages, and what was put. It is read-only without a `writer`.

    BaseStore's own methods refuse a label with a full stop, and so every e-mail address. These take it.
    """

    def __init__(self, store: FactStore, writer: "MemoryWriter | None" = None) -> None:
        self._store = store
        self._writer = writer

    def batch(self, ops: Iterable[base.Op]) -> list[base.Result]:
        return [*map(self._run, ops)]

    async def abatch(self, ops: Iterable[base.Op]) -> list[base.Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    def get(self, namespace: Namespace, key: str, **_: Any) -> base.Item | None:
        """What was put under the key; or else the fact with this `fact_id`, or on this predicate."""
        return self._space(namespace).get(str(key))

    def put(
        self, namespace: Namespace, key: str, value: Mapping[str, Any], index: Any = None, *, ttl: Any = None
    ) -> None:
        """Keep a conclusion, log a message or correct a fact, in place of what the key held."""
        if ttl not in (None, base.NOT_PROVIDED):
            raise NotImplementedError("TTL is not supported by LangGraphStore. Set ttl=None.")
        self._space(namespace).put(str(key), value, is_indexed=index is not False)

    def delete(self, namespace: Namespace, key: str) -> None:
        """Remove what the key holds, if anything. In `facts`, the key `*` erases the whole subject."""
        self._space(namespace).delete(str(key))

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
        spaces = self._under(namespace_prefix, query)
        needed = offset + limit + (_FILTER_DEPTH if filter else 0)
        items: Iterable[base.SearchItem] = (
            item
            for space in spaces
            for item in space.search(query, needed)
            if passes(item.value, filter or {})
        )
        if query and len(spaces) > 1:
            items = sorted(items, key=lambda item: -(item.score or 0))
        return [*islice(items, offset, offset + limit)]

    def list_namespaces(
        self,
        *,
        prefix: Namespace | None = None,
        suffix: Namespace | None = None,
        max_depth: int | None = None,
        limit: int = 100,
        offset: int = 0,
    ) -> list[Namespace]:
        """Those of the subjects who have facts, or for whom something was put."""
        conditions = base.MatchCondition("prefix", prefix or ()), base.MatchCondition("suffix", suffix or ())
        return self._listed(base.ListNamespacesOp(conditions, max_depth, limit, offset))

    async def aget(self, namespace: Namespace, key: str, **_: Any) -> base.Item | None:
        return await asyncio.to_thread(self.get, namespace, key)

    async def aput(
        self, namespace: Namespace, key: str, value: Mapping[str, Any], index: Any = None, *, ttl: Any = None
    ) -> None:
        await asyncio.to_thread(self.put, namespace, key, value, index, ttl=ttl)

    async def adelete(self, namespace: Namespace, key: str) -> None:
        await asyncio.to_thread(self.delete, namespace, key)

    async def asearch(self, namespace_prefix: Namespace, /, **arguments: Any) -> list[base.SearchItem]:
        return await asyncio.to_thread(self.search, namespace_prefix, **arguments)

    async def alist_namespaces(self, **arguments: Any) -> list[Namespace]:
        return await asyncio.to_thread(self.list_namespaces, **arguments)

    def _space(self, namespace: Namespace) -> Facts | Messages | Corrections:
        if len(namespace) != 2 or namespace[0] not in _SPACES:
            known = " or ".join(f'("{kind}", subject)' for kind in _SPACES)
            raise ConfigError(f"A namespace is {known}, not {namespace!r}.")
        return _SPACES[namespace[0]](tuple(namespace), self._store, self._writer)

    def _under(self, prefix: Namespace, query: str | None) -> list[Facts | Messages | Corrections]:
        if len(prefix) > 1:
            return [self._space(prefix)]
        kind, _ = self._space((*(prefix or ("facts",)), "")).namespace
        subjects, written = self._subjects()
        if query and len(subjects) > _MOST_SUBJECTS_SEARCHED:
            raise ConfigError(
                f"A query searches up to {_MOST_SUBJECTS_SEARCHED:,} subjects. Name one of them."
            )
        # Without the writer, a space spares itself a pass over the inbox.
        return [
            _SPACES[kind]((kind, subject), self._store, self._writer if subject in written else None)
            for subject in subjects
        ]

    def _subjects(self) -> tuple[list[str], set[str]]:
        """Everyone in order, and those of them who have statements in the inbox."""
        has_inbox = self._writer and self._writer.has_inbox
        records = self._writer.inbox.records("statements") if self._writer and has_inbox else []
        written = {record["subject"] for record in records}
        return sorted({*self._store.subjects(), *written}), written

    def _listed(self, op: base.ListNamespacesOp) -> list[Namespace]:
        subjects, _ = self._subjects()
        namespaces = dict.fromkeys(
            namespace[: op.max_depth]
            for namespace in ((kind, subject) for kind in _LISTED for subject in subjects)
            if all(_matches(namespace, condition) for condition in op.match_conditions or ())
        )
        return [*namespaces][op.offset : op.offset + op.limit]

    def _run(self, op: base.Op) -> base.Result:
        match op:
            case base.GetOp():
                return self.get(op.namespace, op.key)
            case base.SearchOp():
                return self.search(
                    op.namespace_prefix, query=op.query, filter=op.filter, limit=op.limit, offset=op.offset
                )
            case base.ListNamespacesOp():
                return self._listed(op)
            case _ if op.value is None:
                self.delete(op.namespace, op.key)
            case _:
                self.put(op.namespace, op.key, op.value or {}, op.index, ttl=op.ttl)
        return None


def _matches(namespace: Namespace, condition: base.MatchCondition) -> bool:
    step = 1 if condition.match_type == "prefix" else -1
    pairs = zip(namespace[::step], condition.path[::step], strict=False)
    return len(condition.path) <= len(namespace) and all(wanted in (label, "*") for label, wanted in pairs)
