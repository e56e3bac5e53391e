"""Follows the nesting of JSON text without parsing it."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from factfold.ingest.limits import MAX_NESTING
from factfold.ingest.readers.records import records
from factfold.ingest.readers.stream import CHUNK_BYTES

_IS_MARK = bytes(byte in b'"[]{},' for byte in range(256))
_STEPS = np.array([(byte in b"[{") - (byte in b"]}") for byte in range(256)], np.int8)


class Brackets:
    """Follows the depth of one text, a chunk at a time."""

    def __init__(self) -> None:
        self.depth = 0
        self._quotes = 0
        self._is_escaped = False

    def scan(self, chunk: bytes) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each bracket and comma outside strings: its place, its step (1, -1, 0), the depth after it."""
        if self._is_escaped:
            chunk = b"_" + chunk[1:]
        chunk = chunk.replace(b"\\\\", b"__").replace(b'\\"', b"__")
        self._is_escaped = chunk.endswith(b"\\")
        places = np.flatnonzero(np.frombuffer(chunk.translate(_IS_MARK), np.bool_))
        marks = np.frombuffer(chunk, np.uint8)[places]
        is_quote = marks == ord('"')
        is_outside = ~is_quote & (np.cumsum(is_quote, dtype=np.uint8) % 2 == self._quotes % 2)
        steps = _STEPS[marks[is_outside]]
        depths = np.cumsum(steps, dtype=np.int64) + self.depth
        self._quotes += int(is_quote.sum())
        self.depth += int(steps.sum())
        return places[is_outside], steps, depths


def reject_deep_records(batch: pa.RecordBatch) -> pa.RecordBatch:
    texts = batch["record"]
    if texts.null_count == len(texts):
        return batch
    offsets = np.frombuffer(texts.buffers()[1], np.int32, len(texts) + 1, 4 * texts.offset)
    if (offsets[1:] - offsets[:-1]).max() <= 2 * MAX_NESTING:
        return batch
    # Only a record with that many opening brackets can be so deep. The two kinds differ in one bit.
    openings = np.flatnonzero(np.frombuffer(texts.buffers()[2], np.uint8) | 0x20 == ord("{"))
    is_deep = np.diff(np.searchsorted(openings, offsets)) > MAX_NESTING
    for index in np.flatnonzero(is_deep):
        is_deep[index] = texts[int(index)].is_valid and _is_deep(texts[int(index)].as_buffer())
    if not is_deep.any():
        return batch
    reason = f"the record is nested over the limit of {MAX_NESTING} levels"
    problems = pc.if_else(is_deep, reason, batch["problem"])
    return records(batch["line"], pc.if_else(is_deep, None, texts), batch["original"], problems)


def _is_deep(text: pa.Buffer) -> bool:
    brackets = Brackets()
    chunks = (text[start : start + CHUNK_BYTES].to_pybytes() for start in range(0, len(text), CHUNK_BYTES))
    return any(brackets.scan(chunk)[2].max(initial=0) > MAX_NESTING for chunk in chunks)
