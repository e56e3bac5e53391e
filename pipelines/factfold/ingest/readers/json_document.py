"""Reads JSON whose records are not lines: the items of an array, or indented objects."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from factfold.errors import UnreadableFileError
from factfold.ingest.limits import oversize_reason
from factfold.ingest.readers.brackets import Brackets
from factfold.ingest.readers.records import records, rejected


def read_json_document(chunks: Iterable[bytes], is_array: bool, max_bytes: int) -> Iterator[pa.RecordBatch]:
    """Yield the records. Those that share a line are numbered on from it, so that each has its own number."""
    line, last = 1, 0
    for pieces in _cut(chunks, is_array, max_bytes):
        if isinstance(pieces, int):
            last = max(line, last + 1)
            yield rejected(last, oversize_reason(max_bytes))
            line += pieces
            continue
        texts = pc.ascii_ltrim(pieces, " \t\r\n,")
        ends = line + np.cumsum(_line_breaks(pieces))
        starts = ends - _line_breaks(texts)
        line = int(ends[-1])
        is_record = pc.not_equal(texts, "")
        if is_record.true_count:
            steps = np.arange(1, is_record.true_count + 1)
            starts = starts[is_record.to_numpy(zero_copy_only=False)]
            numbers = np.maximum.accumulate(np.maximum(starts - steps, last)) + steps
            last = int(numbers[-1])
            yield records(numbers, pc.ascii_rtrim_whitespace(texts.filter(is_record)))


def _line_breaks(texts: pa.StringArray) -> np.ndarray:
    return np.asarray(pc.count_substring(texts, "\n"))


def _cut(chunks: Iterable[bytes], is_array: bool, max_bytes: int) -> Iterator[pa.StringArray | int]:
    """The whole text, cut after each record. For a piece that is too long, only its number of line breaks."""
    brackets = Brackets()
    pending: list[bytes] = []
    size = breaks = 0
    for chunk in chunks:
        places, steps, depths = brackets.scan(chunk)
        if depths.min(initial=0) < 0:
            raise UnreadableFileError("it is not valid JSON: a bracket closes that was never opened")
        if is_array:
            cuts = places[(depths == 0) | ((depths == 1) & (steps >= 0))]
            blanked = np.frombuffer(chunk, np.uint8).copy()
            blanked[cuts] = ord(" ")
            chunk = blanked.tobytes()
        else:
            cuts = places[(depths == 0) & (steps < 0)] + 1
        if len(cuts):
            head, tail = chunk[: cuts[0]], chunk[cuts[-1] :]
            is_long = size + len(head) > max_bytes
            yield breaks + head.count(b"\n") if is_long else pa.array([b"".join([*pending, head]).decode()])
            if len(cuts) > 1:
                chunk[cuts[0] : cuts[-1]].decode()
                offsets = pa.py_buffer(cuts.astype(np.int32))
                yield pa.StringArray.from_buffers(len(cuts) - 1, offsets, pa.py_buffer(chunk))
            chunk, pending, size, breaks = tail, [], 0, 0
        size += len(chunk)
        breaks += chunk.count(b"\n")
        pending = [*pending, chunk] if size <= max_bytes else []
    if brackets.depth or size > max_bytes or b"".join(pending).strip():
        raise UnreadableFileError("it is not valid JSON: it is cut short, or a quote or bracket is missing")
