"""Reads JSON Lines, also with a prefix before each line, or with a line break missing."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from factfold.ingest.limits import oversize_reason
from factfold.ingest.readers.added_fields import with_field
from factfold.ingest.readers.brackets import Brackets
from factfold.ingest.readers.lines import Lines, is_utf8
from factfold.ingest.readers.prefixes import LOG_TIME, with_parts_joined, without_prefixes
from factfold.ingest.readers.records import Ending, holds_pair, records, rejected

_JOINT = re.compile(r"\}\s*\{")


def read_json_lines(
    blocks: Iterable[Lines], max_bytes: int, ending: Ending, *, adds_time: bool
) -> Iterator[pa.RecordBatch]:
    for first, texts, is_ended in with_parts_joined(blocks, max_bytes, ending):
        ending.next_line = first + len(texts) if is_ended else first
        if texts.null_count:
            yield rejected(first, oversize_reason(max_bytes))
            continue
        if not is_utf8(texts):
            texts = pa.array(map(_decoded, texts.view(pa.binary()).to_pylist()), pa.string())
        numbers = np.arange(first, first + len(texts))
        times = originals = None
        if pc.starts_with(texts, "{").false_count:
            # Joined files have a byte-order mark in the middle.
            texts = pc.utf8_ltrim(texts, "\ufeff \t\r\0")
            is_filled = np.asarray(pc.binary_length(texts)) > 0
            numbers, texts = numbers[is_filled], texts.filter(is_filled)
            texts, times = without_prefixes(texts)
        if holds_pair(texts, b"}{"):
            pieces = pa.array(map(objects_of, texts.to_pylist()), pa.list_(pa.string()))
            owners = pc.list_parent_indices(pieces)
            numbers, texts, times = numbers[owners], pieces.flatten(), times and times.take(owners)
        if adds_time and times and times.null_count < len(times):
            quoted = pc.binary_join_element_wise('"', times, '"', "")
            originals, texts = texts, with_field(texts, LOG_TIME, quoted)
        if len(texts) and not is_ended and not is_json(texts[-1].as_py()):
            ending.is_unfinished = True
        else:
            yield records(numbers, texts, originals)


def objects_of(line: str) -> list[str]:
    """The objects that follow one another on a line."""
    if not _JOINT.search(line):
        return [line]
    data = line.encode()
    places, steps, depths = Brackets().scan(data)
    cuts = [0, *places[(depths == 1) & (steps > 0)][1:].tolist(), len(data)]
    return [data[start:stop].decode().rstrip() for start, stop in pairwise(cuts)]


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
    """The line as text. One torn inside a character is a bad record; whole JSON with bad bytes raises an error."""
    text = line.decode(errors="replace")
    return line.decode() if "\ufffd" in text and is_json(text) else text
