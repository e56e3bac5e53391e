"""The versioned table: immutable Parquet files, and a numbered manifest for each version."""

import hashlib
import re
import uuid
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from factfold.errors import DamagedFileError, StoreError
from factfold.store.manifest import Manifest, Part, TableFile
from factfold.store.objects import PRIVATE, Folder, Objects

# Arrow takes a third of a short command's time, so only the methods that read rows import it.
if TYPE_CHECKING:
    import pyarrow as pa

    from factfold.store.part_file import PartFile

_BLOCK = 8 << 20
_MANIFEST_NAME = re.compile(r"versions/(\d+)\.json")
_FILE_NAME = re.compile(r"tables/[a-z]+-(\d+)-[0-9a-f]{32}\.parquet")
# A store whose versions are on S3 holds this file, with their address.
REMOTE_POINTER = "published-to.txt"
# A store whose versions other accounts may read holds this file, with their mode.
MODE_MARKER = "file-mode.txt"


class VersionedTable:
    """Erasure and pruning delete files. A reader that meets FileNotFoundError asks for the manifest again."""

    def __init__(self, location: Path | str, *, follow_pointer: bool = True) -> None:
        self.location = str(location)
        pointer = Path(location, REMOTE_POINTER).expanduser()
        if follow_pointer and pointer.is_file():
            self.location = pointer.read_text(encoding="utf-8", errors="replace").strip()
            if not re.match(r"s3://[\w.-]+(/|$)", self.location):
                raise StoreError(f"{pointer} is damaged. Delete it, and `factfold run` writes it again.")
        self.objects = _objects_at(self.location)
        self.has_links = isinstance(self.objects, Folder)

    def versions(self) -> list[int]:
        matches = map(_MANIFEST_NAME.fullmatch, self.objects.names("versions"))
        return sorted(int(match[1]) for match in matches if match)

    def latest(self) -> Manifest | None:
        while versions := self.versions():
            try:
                return self._read_manifest(versions[-1])
            except FileNotFoundError:
                if self.versions() == versions:
                    raise
        return None

    def manifest(self, version: int | None = None) -> Manifest:
        """Gives that version's manifest, or the newest."""
        if version is None:
            if manifest := self.latest():
                return manifest
        else:
            try:
                return self._read_manifest(version)
            except FileNotFoundError:
                if kept := self.versions():
                    raise StoreError(
                        f"There is no version {version}: the store has {kept[0]} to {kept[-1]}."
                    ) from None
        raise StoreError(f"Nothing has been published in {self.location}. Run `factfold run` first.")

    def manifests(self, *, skip_damaged: bool = False) -> list[Manifest]:
        found = []
        for version in self.versions():
            with suppress(*[DamagedFileError] * skip_damaged):
                found.append(self.manifest(version))
        return found

    def stamp(self, version: int) -> object | None:
        """Gives a cheap value that changes when an erasure rewrites the version, or None if there is none."""
        return self.objects.stamp(_manifest_name(version))

    def file_stamps(self, file: TableFile) -> str:
        """Gives a hash that changes when one of the table's files is lost or written to. It reads none of them."""
        paths = {file.path, *(part.path for part in file.files)}
        stamps = [self.objects.stamp(path) for path in sorted(filter(None, paths))]
        return hashlib.sha256(f"{file.sha256}{stamps}".encode()).hexdigest()

    def open(self, part: Part, *, in_ranges: bool = False) -> "PartFile":
        """Opens a part. On S3, the whole file is fetched at once, unless it is read in ranges."""
        from factfold.store.part_file import PartFile

        opener = self.objects.open_in_ranges if in_ranges else self.objects.open
        return PartFile(partial(opener, part.path), self.objects.address(part.path))

    def read(self, manifest: Manifest, name: str, columns: Sequence[str] | None = None) -> "pa.Table":
        """Gives the whole table, in its order."""
        import pyarrow as pa

        from factfold.common.schema import with_later_columns

        files = [self.open(part) for part in manifest.tables[name].files]
        if len(files) == 1:
            stored = columns and [column for column in columns if column in files[0].schema.names]
            return with_later_columns(name, files[0].read(stored), columns)
        from factfold.store.ordering import in_order

        rows = in_order(name, pa.concat_tables(file.read() for file in files))
        return rows.select(columns) if columns else rows

    def add_file(self, name: str, file: Path, version: int = 0) -> Part:
        """Moves a Parquet file in, for that version. No reader sees it until a manifest names it."""
        import pyarrow.parquet as pq

        with file.open("rb") as content:
            checksum = hashlib.file_digest(content, "sha256").hexdigest()
        added = Part(_new_name(name, version), pq.read_metadata(file).num_rows, checksum)
        self.objects.move_in(added.path, file)
        return added

    def join(self, name: str, parts: Sequence[Part], version: int, *, is_whole: bool = True) -> TableFile:
        """Makes a table of parts. Several get a folder of links, through which any engine reads them as one table."""
        if len(parts) == 1:
            return TableFile(parts[0].path, parts[0].rows, parts[0].sha256, tuple(parts))
        checksum = hashlib.sha256("".join(part.sha256 for part in parts).encode()).hexdigest()
        path = _new_name(name, version) if self.has_links else None
        if path and is_whole and isinstance(self.objects, Folder):
            self.objects.link(path, {_link_name(number): part.path for number, part in enumerate(parts)})
        return TableFile(path, sum(part.rows for part in parts), checksum, tuple(parts))

    def fault(self, part: Part) -> str | None:
        """Says what is wrong with the file. It reads every byte."""
        import pyarrow.parquet as pq

        checksum = hashlib.sha256()
        try:
            with self.objects.open_in_ranges(part.path) as content:
                while block := content.read_buffer(_BLOCK):
                    checksum.update(block)
                if checksum.hexdigest() != part.sha256:
                    return "does not have its checksum"
                return (
                    None if pq.read_metadata(content).num_rows == part.rows else "has another number of rows"
                )
        except FileNotFoundError:
            return "is missing"

    def check(self, parts: Iterable[Part]) -> None:
        for part in parts:
            if fault := self.fault(part):
                raise DamagedFileError(f"{self.objects.address(part.path)} {fault}. Run `factfold verify`.")

    def folder_fault(self, file: TableFile) -> str | None:
        """Says what is wrong with the table's folder, if it has one. A copy in the place of a link is no fault."""
        if file.path is None or len(file.files) == 1:
            return None
        links = {f"{file.path}/{_link_name(number)}": part for number, part in enumerate(file.files)}
        if (found := set(self.objects.names(file.path))) != links.keys():
            return "does not hold exactly its parts" if found else "is missing"
        copies = (
            link for link, part in links.items() if self.objects.stamp(link) != self.objects.stamp(part.path)
        )
        if any(self.fault(replace(links[link], path=link)) for link in copies):
            return "holds a damaged part"
        return None

    def commit(self, manifest: Manifest, *, replace: bool = False) -> None:
        try:
            self.objects.put(_manifest_name(manifest.version), manifest.to_json(), replace=replace)
        except FileExistsError:
            raise StoreError(
                f"Another writer published version {manifest.version} first. Run again."
            ) from None

    def remove(self, versions: Sequence[int]) -> None:
        # Oldest first, so that the versions left never have a gap.
        for version in sorted(versions):
            self.objects.delete(_manifest_name(version))
        self.sweep()

    def sweep(self, *, spare_next: bool = True) -> None:
        """Deletes the files that no manifest names.

        On S3 another writer may be about to commit the next version, so its files are spared. So are those
        that a damaged manifest may name.
        """
        manifests = self.manifests(skip_damaged=True)
        files = [file for manifest in manifests for file in manifest.tables.values()]
        named = {file.path for file in files} | {part.path for file in files for part in file.files}
        newest = manifests[-1].version if manifests else 0
        damaged = max({*self.versions()} - {manifest.version for manifest in manifests}, default=-1)
        for name in self.objects.names("tables") + self.objects.names("versions"):
            match = _FILE_NAME.fullmatch(name)
            is_unused = match and name not in named and (not spare_next or damaged < int(match[1]) <= newest)
            if is_unused or name.endswith(".tmp"):
                self.objects.delete(name)

    def _read_manifest(self, version: int) -> Manifest:
        name = _manifest_name(version)
        return Manifest.from_json(self.objects.read(name), self.objects.address(name))


def _new_name(table: str, version: int) -> str:
    """Gives a name for a file or a folder. Some engines tell a path's format by its ending."""
    return f"tables/{table}-{version:06}-{uuid.uuid4().hex}.parquet"


def _link_name(number: int) -> str:
    return f"part-{number:05}.parquet"


def _manifest_name(version: int) -> str:
    return f"versions/{version:06}.json"


def _objects_at(location: str) -> Objects:
    if location.startswith("s3://"):
        from factfold.store.s3 import Bucket

        return Bucket(location)
    root = Path(location).expanduser()
    return Folder(root, published_mode(root))


def published_mode(root: Path) -> int:
    marker = root / MODE_MARKER
    mode = marker.read_bytes().strip() if marker.is_file() else b""
    # The next run writes a damaged one again.
    return int(mode, 8) if re.fullmatch(rb"6[04][04]", mode) else PRIVATE
