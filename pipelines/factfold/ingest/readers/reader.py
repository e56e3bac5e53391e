"""Tells what kind a file is, from its first bytes and its name, and reads it."""

import codecs
import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import chain

import pyarrow as pa

from factfold.config.source import Source
from factfold.config.text import Mask
from factfold.engine.connections import Connection, connect
from factfold.errors import UnreadableFileError
from factfold.ingest.batches import FileRead
from factfold.ingest.files import database_kind, open_file
from factfold.ingest.limits import max_record_bytes
from factfold.ingest.readers.added_fields import folder_fields, with_folder_fields
from factfold.ingest.readers.brackets import reject_deep_records
from factfold.ingest.readers.delimited import read_delimited
from factfold.ingest.readers.header import column_names, find_header, named_columns
from factfold.ingest.readers.json_document import read_json_document
from factfold.ingest.readers.json_lines import is_json, objects_of, read_json_lines
from factfold.ingest.readers.lines import Lines, split_lines
from factfold.ingest.readers.parquet import read_parquet
from factfold.ingest.readers.prefixes import LOG_TIME, has_prefixes
from factfold.ingest.readers.records import Ending, texts_of
from factfold.ingest.readers.rows import read_rows
from factfold.ingest.readers.sealed import with_seals_opened
from factfold.ingest.readers.stream import (
    HashedPrefix,
    compression,
    unpacked_chunks,
    utf8_chunks,
    without_padding,
)

_HEAD_BYTES = 256 << 10
_HEAD_LINES = 200
_NAMED_KIND = re.compile(r"\.(csv|tsv|json|jsonl|ndjson|parquet)(?![a-z])[^/]*$", re.IGNORECASE)
_ARRAY_START = re.compile(rb"\s*\[\s*(\{|\]|\n|$)")
# As in `[pod/web-1] {"user": "ana"}`.
_BRACKETED_PREFIX = re.compile(rb'\[[^\]{"]*\][^{]*\{')
_OBJECT_LINE = re.compile(rb'^\{\s*".*\}\s*$', re.MULTILINE)
_UNSUPPORTED = {
    b"PK\x03\x04": "a zip archive or an Excel workbook",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"BZh9": "packed with bzip2",
    b"\xfd7zXZ": "packed with xz",
    b"PAR1": "Parquet inside gzip or zstd",
}


class Reader:
    """Reads one source's files. Of a CSV it keeps the columns that `paths` need, or all with `keep_all`."""

    def __init__(
        self,
        source: Source,
        paths: Collection[str] = (),
        *,
        keep_all: bool = True,
        mask: Mask | None = None,
        is_inbox: bool = False,
    ) -> None:
        self._source, self._mask, self._is_inbox = source, mask or Mask(), is_inbox
        self._encoding = source.encoding
        self._max_bytes = max_record_bytes(source)
        self._wanted = column_names(paths)
        self._keep_all = keep_all or source.is_import
        self._adds_time = LOG_TIME in paths or (keep_all and not source.has_messages)

    @cached_property
    def _con(self) -> Connection:
        return connect()

    def read(self, read: FileRead, ending: Ending) -> Iterator[pa.RecordBatch]:
        """The `RECORDS` of a file or a table. `ending` then says where the next read goes on."""
        batches = (
            self._table_batches(read, ending) if read.change else self.batches(read.path, read.size, ending)
        )
        if not self._source.is_import:
            return batches
        from factfold.ingest.readers.memories import as_statements

        return as_statements(batches, self._source, self._mask)

    def _table_batches(self, read: FileRead, ending: Ending) -> Iterator[pa.RecordBatch]:
        assert read.change and read.change.rows
        ending.digest, ending.next_line = read.change.position, read.first_line
        for batch in read_rows(self._con, read.change.rows(), read.first_line, self._max_bytes):
            ending.next_line += len(batch)
            yield reject_deep_records(batch)

    def batches(self, path: str, size: int | None, ending: Ending) -> Iterator[pa.RecordBatch]:
        """The `RECORDS` in the first `size` bytes. Raises `UnreadableFileError`, perhaps after some."""
        try:
            with open_file(path) as file:
                size = file.size() if size is None else size
                fields = folder_fields(path)
                for batch in self._read(file, path, size, ending):
                    batch = with_seals_opened(batch) if self._is_inbox else batch
                    yield with_folder_fields(reject_deep_records(batch), fields)
        except UnicodeError:
            raise UnreadableFileError(
                f"its bytes are not {self._encoding}. Set its `encoding` to the one that it was "
                "saved in, such as utf-8, utf-16 or cp1252"
            ) from None
        except FileNotFoundError:
            raise UnreadableFileError("it is no longer there") from None
        except OSError as error:
            raise UnreadableFileError(str(error)) from None

    def texts(self, path: str) -> Iterator[tuple[int, str]]:
        return texts_of(self.batches(path, None, Ending()))

    def _read(self, file: pa.NativeFile, path: str, size: int, ending: Ending) -> Iterator[pa.RecordBatch]:
        start = file.read(min(size, 16))
        file.seek(0)
        if database := database_kind(start):
            raise UnreadableFileError(
                f"it is a {database} database. Name it in `database`, with a `query`, and not in `path`"
            )
        magic = start[:4]
        raw = HashedPrefix(file, size)
        named = _NAMED_KIND.search(path)
        kind = named[1].lower() if named else None
        codec = compression(magic, path)
        if magic == b"PAR1" or (kind == "parquet" and size and not codec):
            yield from read_parquet(self._con, file, self._max_bytes)
            file.seek(0)
        else:
            chunks = without_padding(utf8_chunks(unpacked_chunks(raw, codec), self._encoding))
            yield from self._read_text(chunks, kind, may_grow=not codec, ending=ending)
        ending.digest = raw.digest()

    def _read_text(
        self, chunks: Iterator[bytes], kind: str | None, may_grow: bool, ending: Ending
    ) -> Iterable[pa.RecordBatch]:
        first = next(chunks, b"").lstrip(b"\0").removeprefix(codecs.BOM_UTF8)
        head = first[:_HEAD_BYTES]
        _check_is_text(head)
        chunks = chain([first], chunks)
        if b"\r" in head and b"\n" not in first:
            chunks = (chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n") for chunk in chunks)
            head = head.replace(b"\r", b"\n")
        blocks: Iterable[Lines] = split_lines(chunks, self._max_bytes)
        if not may_grow:
            blocks = (block._replace(is_ended=True) for block in blocks)
        is_table = kind in ("csv", "tsv")
        if not is_table and _is_document(head, kind):
            return read_json_document(chunks, head.lstrip().startswith(b"["), self._max_bytes)
        if is_table or not (kind or _is_log(head)):
            lines = head.split(b"\n", _HEAD_LINES)[:_HEAD_LINES]
            header = find_header([_line_text(line) for line in lines], self._wanted)
            if header and (is_table or header.matches or (self._keep_all and len(header.cells) > 1)):
                _check_header(b"\n".join(lines[: header.line]))
                columns = named_columns(header, self._wanted, keep_all=self._keep_all)
                ending.has_semicolons = header.delimiter == ";"
                return read_delimited(blocks, header, columns, self._max_bytes, ending)
            if is_table and len(head) < _HEAD_BYTES and len(lines) < _HEAD_LINES:
                return ()
            if is_table:
                raise UnreadableFileError(f"its first {_HEAD_LINES} lines hold no header")
        return read_json_lines(blocks, self._max_bytes, ending, adds_time=self._adds_time)


def _is_log(head: bytes) -> bool:
    return bool(head.lstrip().startswith(b"{") or _OBJECT_LINE.search(head) or has_prefixes(head))


def _line_text(line: bytes) -> str:
    return line.decode(errors="replace").replace("\r", "") + "\n"


def _check_header(text: bytes) -> None:
    if len(text) >= _HEAD_BYTES:
        raise UnreadableFileError(f"its header is over the limit of {_HEAD_BYTES >> 10} KiB")
    text.decode()


def _check_is_text(head: bytes) -> None:
    for magic, what in _UNSUPPORTED.items():
        if head.startswith(magic):
            raise UnreadableFileError(
                f"it is {what}. Factfold reads JSON, CSV and TSV (plain, gzip, zstd or Brotli) and Parquet"
            )
    # UTF-16 and UTF-32 put zeros beside each ASCII letter.
    if b"\0" in head[:8]:
        raise UnicodeError


def _is_document(head: bytes, kind: str | None) -> bool:
    """Whether the text is one JSON document. JSON Lines may start with a broken line, or with an array."""
    first, _, rest = head.lstrip().partition(b"\n")
    if first.startswith(b"["):
        is_one_line = is_json(first) and _OBJECT_LINE.search(rest)
        is_named = kind == "json" and not _BRACKETED_PREFIX.match(first)
        return not is_one_line and bool(is_named or _ARRAY_START.match(head))
    if first.startswith(b"{") and not rest.strip() and len(objects_of(first.decode(errors="replace"))) > 1:
        # Firehose writes no line breaks at all.
        return True
    if not first.startswith(b"{") or not rest.strip() or first.rstrip().endswith(b"}"):
        return False
    return first.rstrip().endswith(b"[") or not (rest.startswith(b"{") or _OBJECT_LINE.search(rest))
