"""A file's bytes: hashed, unpacked, and in UTF-8."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator

import pyarrow as pa

from factfold.errors import UnreadableFileError
from factfold.ingest.files import new_digest

CHUNK_BYTES = 4 << 20

_CODECS = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd", b"\x50\x2a\x4d\x18": "zstd"}


class HashedPrefix(io.RawIOBase):
    """The first `size` bytes of a file that may still be growing."""

    def __init__(self, file: pa.NativeFile, size: int) -> None:
        self._file = file
        self._left = size
        self._hasher = new_digest()

    def readable(self) -> bool:
        return True

    def read(self, size: int = CHUNK_BYTES, /) -> bytes:
        wanted = min(size, self._left)
        chunk: bytes = self._file.read(wanted) if wanted else b""
        if wanted and not chunk:
            raise UnreadableFileError("it became shorter while it was being read")
        self._left -= len(chunk)
        self._hasher.update(chunk)
        return chunk

    def digest(self) -> str:
        while self.read():
            pass
        return self._hasher.hexdigest()


def compression(magic: bytes, path: str) -> str | None:
    """The file's codec, by its first bytes. Brotli has no mark, and is known by its name."""
    by_name = "brotli" if path.lower().endswith(".br") and magic != b"PAR1" else None
    return next((name for start, name in _CODECS.items() if magic.startswith(start)), by_name)


def unpacked_chunks(raw: HashedPrefix, codec: str | None) -> Iterator[bytes]:
    stream = pa.CompressedInputStream(raw, codec) if codec else raw
    try:
        while chunk := stream.read(CHUNK_BYTES):
            yield chunk
    except OSError as error:
        if not codec:
            raise
        raise UnreadableFileError(f"its {codec} data is cut short or damaged ({error})") from None


def without_padding(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The chunks without the zero bytes that fill a file which `copytruncate` emptied while it was written."""
    for chunk in chunks:
        if kept := re.sub(rb"\0{8,}", b"", chunk) if b"\0" in chunk else chunk:
            yield kept


def utf8_chunks(chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    """The chunks in UTF-8. UTF-8 itself passes unchecked, since Arrow checks it faster once it is cut into lines."""
    if encoding.startswith("utf-8"):
        return iter(chunks)
    return (text.encode() for text in codecs.iterdecode(chunks, encoding))
