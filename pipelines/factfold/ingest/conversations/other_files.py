"""Looks into the other files of a source: a rotation, or Langfuse's export, splits a trace among them."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from weakref import finalize

from factfold.errors import UnreadableFileError
from factfold.ingest.batches import ParseOrder
from factfold.ingest.conversations.records import Read, Records, read_each
from factfold.ingest.conversations.span import Span, TraceFormat
from factfold.ingest.conversations.transcript import Line, Unused


@dataclass
class _Findings:
    trace_ids: dict[str, set[str]] = field(default_factory=dict)
    has_content: bool | None = None


# Kept while an order lives, so that its files do not each search all the others again.
_FINDINGS: dict[int, _Findings] = {}


class OtherFiles:
    def __init__(
        self, adapter: TraceFormat, order: ParseOrder, read_id: int, read_other: Callable[[str], Records]
    ) -> None:
        self._adapter, self._read_other = adapter, read_other
        self._paths = sorted(set(order.all_paths) - {r.path for r in order.reads if r.read_id == read_id})
        if id(order) not in _FINDINGS:
            _FINDINGS[id(order)] = _Findings()
            finalize(order, _FINDINGS.pop, id(order))
        self._findings = _FINDINGS[id(order)]

    def spans_of(self, wanted: set[str], read: Callable[[Any], Span]) -> Iterator[tuple[str, str, Span]]:
        """The path, the trace's id and each span of the wanted traces."""

        def ids_in(_: Line, record: Any) -> list[str]:
            return [trace_id for trace_id, _ in self._adapter.split(record)]

        def spans_in(_: Line, record: Any) -> list[tuple[str, Span]]:
            return [
                (trace_id, read(raw)) for trace_id, raw in self._adapter.split(record) if trace_id in wanted
            ]

        known = self._findings.trace_ids
        for path in self._paths if wanted else ():
            if path not in known:
                known[path] = {trace_id for ids in self._each(path, ids_in) for trace_id in ids}
            if not wanted.isdisjoint(known[path]):
                for spans in self._each(path, spans_in):
                    yield from ((path, trace_id, span) for trace_id, span in spans)

    def have_content(self) -> bool:
        def has_content(_: Line, record: Any) -> bool:
            return any(self._adapter.read_span(raw).has_content for _, raw in self._adapter.split(record))

        if self._findings.has_content is None:
            self._findings.has_content = any(any(self._each(path, has_content)) for path in self._paths)
        return self._findings.has_content

    def _each(self, path: str, read: Callable[[Line, Any], Read]) -> Iterator[Read]:
        # What cannot be read is reported in that file's own turn.
        with suppress(UnreadableFileError):
            for result in read_each(self._read_other(path), read):
                if not isinstance(result, Unused):
                    yield result
