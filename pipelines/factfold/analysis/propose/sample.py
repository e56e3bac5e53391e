"""Takes a bounded sample of logs."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa

from factfold.config.source import Source
from factfold.errors import UnreadableFileError
from factfold.ingest.batches import FileRead
from factfold.ingest.missing_fields import json_object, leaves
from factfold.ingest.readers.reader import Reader
from factfold.ingest.readers.records import Ending
from factfold.ingest.tables.finding import Found

MAX_RECORDS = 600_000
_MAX_BYTES = 200 << 20
_MAX_FILES = 2000
# Python looks at runs of neighbouring records, which show repeated ids as single records would not.
_RUNS = 40
_RUN_RECORDS = 250
_RUN_BYTES = 1 << 20


@dataclass
class Sample:
    """The records of the last files by name, which are usually the newest."""

    texts: pa.ChunkedArray
    is_whole: bool
    # The files that gave records, unless some came from a table.
    paths: list[str]
    # What was wrong with each file that could not be read.
    errors: dict[str, str]

    def records(self) -> list[dict[str, Any]]:
        stride = max(len(self.texts) // _RUNS, _RUN_RECORDS)
        length = min(_RUN_RECORDS, _RUN_BYTES * len(self.texts) // (self.texts.nbytes + 1) + 1)
        runs = (self.texts[start : start + length] for start in range(0, len(self.texts), stride))
        return [record for run in runs for text in run.to_pylist() if (record := _record(text))]

    def write(self, path: Path) -> None:
        with path.open("w", encoding="utf-8") as file:
            for chunk in self.texts.chunks:
                file.writelines(text.replace("\n", " ") + "\n" for text in chunk.to_pylist())


def take_sample(found: Found, source: Source, wanted: Sequence[str]) -> Sample:
    reader = Reader(source, wanted)
    reads = [FileRead(0, file.path, file.size) for file in found.files if not file.is_archived]
    reads += [FileRead(0, table.name, 0, change=table.change_since(None)) for table in found.tables]
    parts: list[pa.Array] = []
    paths, errors = [], {}
    count = size = 0
    is_whole = len(reads) <= _MAX_FILES
    for read in reversed(reads[-_MAX_FILES:]):
        texts = []
        try:
            for batch in reader.read(read, Ending()):
                if count >= MAX_RECORDS or size >= _MAX_BYTES:
                    is_whole = False
                    break
                texts.append(batch["record"].drop_null())
                count, size = count + len(batch), size + texts[-1].nbytes
        except UnreadableFileError as error:
            errors[read.path] = str(error)
        else:
            parts += texts
            paths += [read.path] * bool(texts)
        if count >= MAX_RECORDS or size >= _MAX_BYTES:
            is_whole = is_whole and read is reads[0]
            break
    return Sample(pa.chunked_array(parts, pa.string()), is_whole, [] if found.tables else paths, errors)


def _record(text: str) -> dict[str, Any] | None:
    """A list may be the messages of a chat."""
    return json_object(f'{{"messages": {text}}}' if text.startswith("[") else text)


@dataclass
class Column:
    """The values that one path has in a sample."""

    values: Counter[str] = field(default_factory=Counter)
    # The records that have a value.
    count: int = 0
    has_lists: bool = False
    has_objects: bool = False


def columns(records: Iterable[dict[str, Any]]) -> dict[str, Column]:
    found: defaultdict[str, Column] = defaultdict(Column)
    for record in records:
        for path, value in leaves(record):
            column = found[path]
            if isinstance(value, str) and value.startswith("["):
                value = (json_object(f'{{"list": {value}}}') or {}).get("list", value)
            items = value if isinstance(value, list) else [value]
            texts = [text for item in items if (text := _text(item))]
            column.values.update(texts)
            column.count += bool(texts)
            column.has_lists |= items is value
            column.has_objects |= any(isinstance(item, dict | list) for item in items)
    return dict(found)


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value.strip()
    # NaN differs from itself.
    return "" if value is None or value != value else json.dumps(value).removesuffix(".0")
