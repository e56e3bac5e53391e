"""Cuts chunks of bytes into lines, without holding one that is too long."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc


class Lines(NamedTuple):
    """Consecutive lines, without their line breaks and not yet checked to be UTF-8."""

    first: int
    # A line over the limit is null.
    texts: pa.StringArray
    # False for a last line with no line break, which comes alone.
    is_ended: bool = True


def split_lines(chunks: Iterable[bytes], max_bytes: int) -> Iterator[Lines]:
    """Yield the lines in blocks. No chunk may be longer than `max_bytes`."""
    number = 1
    # The pieces of a line whose end is still to come. Past the limit, only their size is kept.
    pending: list[bytes] = []
    size = 0
    for chunk in chunks:
        pieces = pc.split_pattern(_as_array(chunk), b"\n").values
        if size and len(pieces) > 1:
            end = pieces[0].as_py()
            yield Lines(number, _joined([*pending, end], size + len(end), max_bytes))
            number, pieces, pending, size = number + 1, pieces[1:], [], 0
        if len(pieces) > 1:
            lines = pieces[:-1].view(pa.string())
            # Python's csv module writes two carriage returns on Windows, unless it is told not to.
            yield Lines(number, pc.ascii_rtrim(lines, "\r") if b"\r" in chunk else lines)
            number += len(lines)
        start = pieces[-1].as_py()
        size += len(start)
        pending = [*pending, start] if size <= max_bytes else []
    if size:
        yield Lines(number, _joined(pending, size, max_bytes), is_ended=False)


def _as_array(chunk: bytes) -> pa.BinaryArray:
    """An array whose one value is the chunk, which is not copied."""
    offsets = pa.array([0, len(chunk)], pa.int32()).buffers()[1]
    return pa.Array.from_buffers(pa.binary(), 1, [None, offsets, pa.py_buffer(chunk)])


def _joined(parts: list[bytes], size: int, max_bytes: int) -> pa.StringArray:
    line = b"".join(parts).rstrip(b"\r") if size <= max_bytes else None
    return pa.array([line], pa.binary()).view(pa.string())


def is_utf8(texts: pa.StringArray) -> bool:
    try:
        texts.validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True
