"""What every reader yields."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

# A slice of this size, and what is computed from it, stay in the processor's cache.
_CACHED_BYTES = 100_000

RECORDS = pa.schema(
    [
        ("line", pa.int64()),
        # JSON text, not yet checked. Null where there is a problem.
        ("record", pa.string()),
        # The record as the file has it, where that is not `record`.
        ("original", pa.string()),
        ("problem", pa.string()),
    ]
)


@dataclass
class Ending:
    """What a reader knows once it has yielded its last record. See `FileOutcome`."""

    digest: str = ""
    next_line: int = 1
    is_unfinished: bool = False
    span_counts: Counter[str] = field(default_factory=Counter)
    # A table with semicolons is likely to have decimal commas. This is known from the first record on.
    has_semicolons: bool = False


def records(lines: Any, texts: Any, originals: Any = None, problems: Any = None) -> pa.RecordBatch:
    nulls = pa.nulls(len(lines), pa.string())
    columns = [nulls if column is None else column for column in (texts, originals, problems)]
    return pa.RecordBatch.from_arrays([lines, *columns], schema=RECORDS)


def texts_of(batches: Iterable[pa.RecordBatch]) -> Iterator[tuple[int, str]]:
    """Each record that could be cut out, as its line and its JSON text."""
    for batch in batches:
        whole = batch.filter(batch["record"].is_valid())
        yield from zip(whole["line"].to_pylist(), whole["record"].to_pylist(), strict=True)


def rejected(line: int, reason: str) -> pa.RecordBatch:
    return records([line], None, problems=[reason])


def holds_pair(texts: pa.StringArray, pair: bytes) -> bool:
    """Whether these two bytes follow one another in some text. This is several times faster than a search."""
    if not len(texts):
        return False
    offsets = np.frombuffer(texts.buffers()[1], np.int32, len(texts) + 1, 4 * texts.offset)
    if offsets[0] == offsets[-1]:
        return False
    data = np.frombuffer(texts.buffers()[2], np.uint8)[: offsets[-1]]
    slices = (
        data[start : start + _CACHED_BYTES + 1] for start in range(offsets[0], len(data), _CACHED_BYTES)
    )
    found = sum(np.count_nonzero((part[:-1] == pair[0]) & (part[1:] == pair[1])) for part in slices)
    # A pair may also be the end of one text and the start of the next.
    starts = offsets[(offsets > offsets[0]) & (np.diff(offsets, append=0) > 0)] if found else offsets[:0]
    return bool(found > np.count_nonzero((data.take(starts - 1) == pair[0]) & (data.take(starts) == pair[1])))
