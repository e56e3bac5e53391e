"""S3, through boto3: credentials and endpoint come from the usual AWS_* variables and files."""

import io
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa

from factfold.errors import MissingExtraError, StoreError

# A reader asks for stamps before every look-up, and must not pay for a request each time.
_STAMP_SECONDS = 1.0
_READ_AHEAD = 8 << 20
_WILDCARD = re.compile(r"\*\*/|\*\*|\*|\?|\[[^\]/]+\]")
_WILDCARD_REGEX = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


class Bucket:
    """The `Objects` under an `s3://bucket/prefix`."""

    def __init__(self, location: str) -> None:
        self._location = location.rstrip("/")
        self._stamps: dict[str, tuple[float, object | None]] = {}

    def names(self, folder: str) -> list[str]:
        return [address[len(self._location) + 1 :] for address, _, _ in _list(self.address(f"{folder}/"))]

    def open(self, name: str) -> pa.NativeFile:
        # Held in memory: a copy on the reader's disk would be out of an erasure's reach.
        with _request(self.address(name)) as (client, key):
            return pa.BufferReader(client.get_object(**key)["Body"].read())

    def stamp(self, name: str) -> object | None:
        asked_at, stamp = self._stamps.get(name, (-_STAMP_SECONDS, None))
        if time.monotonic() - asked_at >= _STAMP_SECONDS:
            try:
                with _request(self.address(name)) as (client, key):
                    stamp = client.head_object(**key)["ETag"]
            except FileNotFoundError:
                stamp = None
            self._stamps[name] = time.monotonic(), stamp
        return stamp

    def address(self, name: str) -> str:
        return f"{self._location}/{name}"

    def put(self, name: str, content: bytes, *, replace: bool = False) -> None:
        with _request(self.address(name)) as (client, key):
            client.put_object(**key, Body=content, **({} if replace else {"IfNoneMatch": "*"}))

    def move_in(self, name: str, file: Path) -> None:
        with _request(self.address(name)) as (client, key):
            client.upload_file(str(file), **key)
        file.unlink()

    def delete(self, name: str) -> None:
        with _request(self.address(name)) as (client, key):
            client.delete_object(**key)


def matching_objects(pattern: str) -> Iterator[tuple[str, int, str]]:
    """The address, size and ETag of each object that a glob names, or that lies in a folder that it names."""
    literals = _WILDCARD.split(pattern.rstrip("/"))
    wildcards = [
        _WILDCARD_REGEX.get(found, found.replace("[!", "[^")) for found in _WILDCARD.findall(pattern)
    ]
    regex = "".join(
        re.escape(text) + wild for text, wild in zip(literals, [*wildcards, "(/.*)?"], strict=True)
    )
    for address, size, tag in _list(literals[0]):
        if re.fullmatch(regex, address) and not address.endswith("/"):
            yield address, size, tag


def open_object(address: str) -> pa.NativeFile:
    return pa.PythonFile(io.BufferedReader(_Ranges(address), _READ_AHEAD), mode="r")


class _Ranges(io.RawIOBase):
    """An object read by ranges, so that a log of any size takes little memory."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._position = 0
        with _request(address) as (client, key):
            head = client.head_object(**key)
        self._size: int = head["ContentLength"]
        self._tag = head["ETag"]

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        end = min(self._position + len(buffer), self._size)
        if end <= self._position:
            return 0
        with _request(self._address) as (client, key):
            reply = client.get_object(**key, Range=f"bytes={self._position}-{end - 1}", IfMatch=self._tag)
            content = reply["Body"].read()
        buffer[: len(content)] = content
        self._position += len(content)
        return len(content)


def _list(prefix: str) -> Iterator[tuple[str, int, str]]:
    with _request(prefix) as (client, key):
        for page in client.get_paginator("list_objects_v2").paginate(Bucket=key["Bucket"], Prefix=key["Key"]):
            for entry in page.get("Contents", ()):
                yield f"s3://{key['Bucket']}/{entry['Key']}", entry["Size"], entry["ETag"]


@contextmanager
def _request(address: str) -> Iterator[tuple[Any, dict[str, str]]]:
    """The client and the object's name. S3's errors become those that a file would raise."""
    try:
        from boto3.exceptions import Boto3Error
        from botocore.exceptions import BotoCoreError, ClientError
    except ImportError:
        raise MissingExtraError("S3", "s3") from None
    bucket, _, key = address.removeprefix("s3://").partition("/")
    try:
        settings = tuple(sorted(entry for entry in os.environ.items() if entry[0].startswith("AWS_")))
        yield _client(settings), {"Bucket": bucket, "Key": key}
    except (ClientError, BotoCoreError, Boto3Error) as error:
        code = error.response["Error"].get("Code") if isinstance(error, ClientError) else None
        if code in ("404", "NoSuchKey"):
            raise FileNotFoundError(address) from None
        if code in ("PreconditionFailed", "ConditionalRequestConflict"):
            raise FileExistsError(f"{address} was written by someone else meanwhile") from None
        raise StoreError(f"Cannot use {address}: {error}") from None


@cache
def _client(settings: tuple[tuple[str, str], ...]) -> Any:
    """One client for each state of the environment."""
    import boto3

    return boto3.Session().client("s3")
