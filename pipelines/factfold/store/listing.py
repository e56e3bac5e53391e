"""Rows of a published table, across tenants, for operators."""

import logging
import unicodedata
from functools import reduce
from operator import or_

import pyarrow as pa
import pyarrow.compute as pc

from factfold.common.schema import with_later_columns
from factfold.common.values import compared, trimmed
from factfold.errors import DamagedFileError, StoreError
from factfold.store.manifest import Manifest
from factfold.store.ordering import in_order
from factfold.store.part_file import PartFile
from factfold.store.sealing import KEY_VARIABLE
from factfold.store.table import VersionedTable
from factfold.store.unsealing import key_of, unsealed

log = logging.getLogger("factfold")


def published_rows(
    location: str, version: int | None, name: str, **equal_to: str | None
) -> tuple[Manifest, pa.Table]:
    """The rows whose columns have those values. A `subject` may be any of a person's ids.

    Sensitive rows are unsealed or, without the key, left out.
    """
    table = VersionedTable(location)
    wanted = {column: trimmed(value) for column, value in equal_to.items() if value is not None}
    manifest = table.manifest(version)
    while True:
        try:
            parts = [
                _read(table.open(part), each)
                for each in _for_each_person(table, manifest, wanted)
                for part in manifest.tables[name].files
            ]
            rows = parts[0] if len(parts) == 1 else in_order(name, pa.concat_tables(parts))
            return manifest, _unsealed(manifest, with_later_columns(name, rows))
        except (FileNotFoundError, DamagedFileError) as error:
            # An erasure or a prune may have deleted the file since the manifest was read.
            failed, manifest = manifest, table.manifest(version)
            if manifest == failed:
                if isinstance(error, DamagedFileError):
                    raise
                raise StoreError(
                    f"Cannot read version {failed.version}: {error}. Run `factfold verify`."
                ) from None


def with_value(manifest: Manifest, rows: pa.Table, value: str) -> pa.Table:
    """The rows whose object is this value, compared as its predicate's votes are."""
    objects = rows["object"].unique().to_pylist()
    exact = [
        name for name in rows["predicate"].unique().to_pylist() if manifest.predicate(name).case_sensitive
    ]
    is_exact = pc.field("predicate").isin(pa.array(exact, pa.string()))
    matches = (
        applies
        & pc.field("object").isin(
            pa.array([text for text in objects if compared(text, case) == compared(value, case)], pa.string())
        )
        for case, applies in ((True, is_exact), (False, ~is_exact))
    )
    return rows.filter(reduce(or_, matches))


def with_entity(rows: pa.Table, entity: str | None) -> pa.Table:
    """The rows about this thing or context. All of them, for None."""
    if entity is None:
        return rows
    names = [name for name in rows["entity"].unique().to_pylist() if compared(name) == compared(entity)]
    return rows.filter(pc.field("entity").isin(pa.array(names, pa.string())))


def _for_each_person(
    table: VersionedTable, manifest: Manifest, wanted: dict[str, str]
) -> list[dict[str, str]]:
    """The wanted values as they are, and with the person of each tenant in which the subject is an alias."""
    if "subject" not in wanted:
        return [wanted]
    alias = unicodedata.normalize("NFC", wanted["subject"])
    found = [wanted | {"subject": subject} for subject in sorted({wanted["subject"], alias})]
    whose = {"alias": alias} | {name: wanted[name] for name in wanted.keys() & {"tenant"}}
    for part in manifest.tables["identities"].files if "identities" in manifest.tables else ():
        links = _read(table.open(part), whose).select(["tenant", "subject"])
        found += [wanted | link for link in links.to_pylist()]
    return found


def _read(file: PartFile, wanted: dict[str, str]) -> pa.Table:
    groups = list(file.groups)
    if subject := wanted.get("subject"):
        bounds = [file.bounds(group, "subject") for group in groups]
        groups = [group for group, (lowest, highest) in enumerate(bounds) if lowest <= subject <= highest]
    rows = file.read(groups=groups)
    for column, value in wanted.items():
        rows = rows.filter(pc.equal(rows[column], value))
    return rows


def _unsealed(manifest: Manifest, rows: pa.Table) -> pa.Table:
    if not manifest.sensitive_predicates:
        return rows
    readable = unsealed(manifest, rows, key_of(manifest))
    if left_out := rows.num_rows - readable.num_rows:
        log.warning("%d sensitive row(s) are left out, since %s is not set.", left_out, KEY_VARIABLE)
    return readable
