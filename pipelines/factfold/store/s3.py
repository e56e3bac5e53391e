"""S3, through boto3: credentials and endpoint come from the usual AWS_* variables and files."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from factfold.errors import MissingExtraError, StoreError

# A reader asks for stamps before every look-up, and must not pay for a request each time.
_STAMP_SECONDS = 1.0
_WILDCARD = re.compile(r"\*\*/|\*\*|\*|\?|\[[^\]/]+\]")
# As on a disk, no wildcard matches the dot that starts a hidden name.
_SHOWN = r"(?!(?<=/)\.)"
_NAME = f"{_SHOWN}[^/]*"
_BENEATH = f"(?:/{_NAME})*"
_WILDCARD_REGEX = {"**/": f"(?:{_NAME}/)*", "**": _NAME + _BENEATH, "*": _NAME, "?": f"{_SHOWN}[^/]"}
_ARCHIVES = ("GLACIER", "DEEP_ARCHIVE")
_AWS_HOST = re.compile(r"//s3[\w.-]*\.amazonaws\.com$")
# How long to wait before each new try, when S3 says that two writes of one name overlap.
_CONFLICT_SECONDS = (0.1, 0.4, 1.6)

Settings = tuple[tuple[str, str], ...]
_REGIONS: dict[tuple[Settings, str], str | None] = {}


class Access(NamedTuple):
    """What boto3 found, so that another library's client reaches the same server as the same user."""

    key: str
    secret: str
    token: str | None
    region: str
    endpoint: str | None


class _RefusedError(StoreError):
    """S3 answered 403."""


class _ConflictError(StoreError):
    """S3 answered 409: nothing was written, and the request may be sent again."""


class Bucket:
    """The `Objects` under an `s3://bucket/prefix`."""

    def __init__(self, location: str) -> None:
        self._location = location.rstrip("/")
        self._stamps: dict[str, tuple[float, object | None]] = {}

    def names(self, folder: str) -> list[str]:
        return [address[len(self._location) + 1 :] for address, _ in _list(self.address(f"{folder}/"))]

    def read(self, name: str) -> bytes:
        with _look_up(self.address(name)) as (client, key):
            content: bytes = client.get_object(**key)["Body"].read()
        return content

    def open(self, name: str) -> pa.NativeFile:
        # Held in memory: a copy on the reader's disk would be out of an erasure's reach.
        return pa.BufferReader(self.read(name))

    def open_in_ranges(self, name: str) -> pa.NativeFile:
        return open_object(self.address(name))

    def stamp(self, name: str) -> object | None:
        asked_at, stamp = self._stamps.get(name, (-_STAMP_SECONDS, None))
        if time.monotonic() - asked_at >= _STAMP_SECONDS:
            try:
                with _look_up(self.address(name)) as (client, key):
                    stamp = client.head_object(**key)["ETag"]
            except FileNotFoundError:
                stamp = None
            self._stamps[name] = time.monotonic(), stamp
        return stamp

    def address(self, name: str) -> str:
        return f"{self._location}/{name}"

    def put(self, name: str, content: bytes, *, replace: bool = False) -> None:
        try:
            for seconds in _CONFLICT_SECONDS:
                with suppress(_ConflictError):
                    return self._put(name, content, replace)
                time.sleep(seconds)
            self._put(name, content, replace)
        except FileExistsError:
            # If the answer to a write is lost, the client sends it again, and meets its own object.
            if self.read(name) != content:
                raise

    def _put(self, name: str, content: bytes, replace: bool) -> None:
        with _request(self.address(name)) as (client, key):
            client.put_object(**key, Body=content, **({} if replace else {"IfNoneMatch": "*"}))

    def move_in(self, name: str, file: Path) -> None:
        self.copy_in(name, file)
        file.unlink()

    def copy_in(self, name: str, file: Path) -> None:
        with _request(self.address(name)) as (client, key):
            client.upload_file(str(file), **key)

    def copy_out(self, name: str, file: Path) -> None:
        with _request(self.address(name)) as (client, key):
            client.download_file(**key, Filename=str(file))

    def delete(self, name: str) -> None:
        with _request(self.address(name)) as (client, key):
            client.delete_object(**key)


def matching_objects(pattern: str) -> Iterator[tuple[str, int, str, bool]]:
    """Finds each object that a glob names, or that lies in a folder that it names.

    Gives its address, size and ETag, and whether it is archived.
    """
    literals = _WILDCARD.split(pattern.rstrip("/"))
    wildcards = [
        _WILDCARD_REGEX.get(found, found.replace("[!", "[^")) for found in _WILDCARD.findall(pattern)
    ]
    regex = "".join(
        re.escape(text) + wild for text, wild in zip(literals, [*wildcards, _BENEATH], strict=True)
    )
    restored = cache(lambda: _restored(literals[0]))
    for address, entry in _list(literals[0]):
        if re.fullmatch(regex, address) and not address.endswith("/"):
            is_archived = entry.get("StorageClass") in _ARCHIVES and address not in restored()
            yield address, entry["Size"], entry["ETag"], is_archived


def _restored(prefix: str) -> set[str]:
    """Gives the archived objects that are restored. Other makers' servers may refuse the question."""
    entries = _list(prefix, OptionalObjectAttributes=["RestoreStatus"])
    return {address for address, entry in entries if "RestoreExpiryDate" in entry.get("RestoreStatus", ())}


def open_object(address: str) -> pa.NativeFile:
    """Opens an object to be read by ranges, so that a log of any size takes little memory."""
    return file_system(access(address)).open_input_file(address.removeprefix("s3://"))


def access(address: str) -> Access:
    with _request(address) as (client, key):
        place = _settings(), key["Bucket"]
        if place not in _REGIONS:
            # Under the object's own name, since a policy may allow listing one folder alone.
            listed = client.list_objects_v2(Bucket=key["Bucket"], Prefix=key["Key"], MaxKeys=1)
            _REGIONS[place] = listed["ResponseMetadata"]["HTTPHeaders"].get("x-amz-bucket-region")
        found = _session(_settings()).get_credentials().get_frozen_credentials()
        # Arrow does not follow AWS's redirect to a bucket's region, so it must name that host itself.
        endpoint = None if _AWS_HOST.search(client.meta.endpoint_url) else client.meta.endpoint_url
        return Access(
            found.access_key,
            found.secret_key,
            found.token,
            _REGIONS[place] or client.meta.region_name,
            endpoint,
        )


@lru_cache(maxsize=16)
def file_system(access: Access) -> Any:
    from pyarrow.fs import S3FileSystem

    names = ("access_key", "secret_key", "session_token", "region", "endpoint_override")
    return S3FileSystem(**dict(zip(names, access, strict=True)))


def _list(prefix: str, **options: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    with _request(prefix) as (client, key):
        pages = client.get_paginator("list_objects_v2")
        for page in pages.paginate(Bucket=key["Bucket"], Prefix=key["Key"], **options):
            for entry in page.get("Contents", ()):
                yield f"s3://{key['Bucket']}/{entry['Key']}", entry


@contextmanager
def _look_up(address: str) -> Iterator[tuple[Any, dict[str, str]]]:
    """Makes a request for an object that may be absent. Unless the whole bucket may be listed, AWS then says 403."""
    try:
        with _request(address) as request:
            yield request
    except _RefusedError:
        if any(found == address for found, _ in _list(address)):
            raise
        raise FileNotFoundError(address) from None


@contextmanager
def _request(address: str) -> Iterator[tuple[Any, dict[str, str]]]:
    """Gives the client and the object's name. S3's errors become those that a file would raise."""
    try:
        from boto3.exceptions import Boto3Error
        from botocore.exceptions import BotoCoreError, ClientError
    except ImportError:
        raise MissingExtraError("S3", "s3") from None
    bucket, _, key = address.removeprefix("s3://").partition("/")
    try:
        yield _client(_settings()), {"Bucket": bucket, "Key": key}
    except (ClientError, BotoCoreError, Boto3Error) as error:
        code = error.response["Error"].get("Code") if isinstance(error, ClientError) else None
        if code in ("404", "NoSuchKey"):
            raise FileNotFoundError(address) from None
        if code == "PreconditionFailed":
            raise FileExistsError(f"{address} was written by someone else meanwhile") from None
        message = f"Cannot use {address}: {error}"
        if code in ("403", "AccessDenied"):
            raise _RefusedError(
                f"{message}. Reading needs s3:ListBucket and s3:GetObject, and publishing also "
                "s3:PutObject and s3:DeleteObject."
            ) from None
        raise (_ConflictError if code == "ConditionalRequestConflict" else StoreError)(message) from None


def _settings() -> Settings:
    return tuple(sorted(entry for entry in os.environ.items() if entry[0].startswith("AWS_")))


@cache
def _session(settings: Settings) -> Any:
    """Gives one session for each state of the environment."""
    import boto3

    return boto3.Session()


@cache
def _client(settings: Settings) -> Any:
    from botocore.config import Config

    client = _session(settings).client("s3")
    if _AWS_HOST.search(client.meta.endpoint_url) or "AWS_REQUEST_CHECKSUM_CALCULATION" in dict(settings):
        return client
    # Google's server, among others, refuses the checksum that boto3 adds to an upload by default.
    return _session(settings).client("s3", config=Config(request_checksum_calculation="when_required"))
