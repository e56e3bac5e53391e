"""JSON Lines."""

import json
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from factfold.ingest.limits import oversize_reason
from factfold.ingest.readers.lines import Lines, is_utf8
from factfold.ingest.readers.records import Ending, records, rejected


def read_json_lines(blocks: Iterable[Lines], max_bytes: int, ending: Ending) -> Iterator[pa.RecordBatch]:
    for first, texts, is_ended in blocks:
        ending.next_line = first + len(texts) if is_ended else first
        if texts.null_count:
            yield rejected(first, oversize_reason(max_bytes))
            continue
        if not is_utf8(texts):
            texts = pa.array(map(_decoded, texts.view(pa.binary()).to_pylist()), pa.string())
        numbers = np.arange(first, first + len(texts))
        if pc.starts_with(texts, "{").false_count:
            # Joined files have a byte-order mark in the middle.
            texts = pc.utf8_ltrim(texts, "\ufeff \t\r")
            is_filled = np.asarray(pc.binary_length(texts)) > 0
            numbers, texts = numbers[is_filled], texts.filter(is_filled)
        if len(texts) and not is_ended and not is_json(texts[0].as_py()):
            ending.is_unfinished = True
        else:
            yield records(numbers, texts)


def is_json(text: str | bytes) -> bool:
    try:
        json.loads(text, parse_int=str)
    except RecursionError:
        # Whole or not, it is past the limit on nesting.
        return True
    except ValueError:
        return False
    return True


def _decoded(line: bytes) -> str:
    """A line torn inside a character is one bad record. A whole line with bad bytes is a wrong encoding."""
    text = line.decode(errors="replace")
    return line.decode() if "\ufffd" in text and is_json(text) else text
