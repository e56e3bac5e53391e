"""Which ids are one person's, as the last run found. A person's rows are all stored under their own id."""

import unicodedata
from collections.abc import Iterable
from typing import Any

import pyarrow as pa

from factfold.store.warehouse import Warehouse

LINKED_IDS = pa.schema(dict.fromkeys(("tenant", "alias", "subject"), pa.string()))
# The first shard has this setting while the store has links, so that other stores need not look.
LINKS_SETTING = "links"


def linked_ids(warehouse: Warehouse) -> pa.Table:
    """Each alias with its person, sorted by tenant and alias. No person is an alias too."""
    return _linked(warehouse, "true").sort_by([("tenant", "ascending"), ("alias", "ascending")])


def persons(warehouse: Warehouse, tenant: str, ids: Iterable[str]) -> dict[str, str]:
    """The person whom each id stands for. An id that is no alias stands for itself, in NFC."""
    found = {name: unicodedata.normalize("NFC", name) for name in ids}
    condition = "tenant = $tenant and alias in (from unnest($ids::varchar[]))"
    linked = _linked(warehouse, condition, tenant=tenant, ids=list(found.values()))
    owners = {row["alias"]: row["subject"] for row in linked.to_pylist()}
    return {name: owners.get(normal, normal) for name, normal in found.items()}


def other_ids(warehouse: Warehouse, tenant: str, subject: str) -> list[str]:
    """The aliases of a person, in order."""
    linked = _linked(warehouse, "tenant = $tenant and subject = $subject", tenant=tenant, subject=subject)
    return sorted(linked["alias"].to_pylist())


def _linked(warehouse: Warehouse, condition: str, **variables: Any) -> pa.Table:
    parts = [LINKED_IDS.empty_table()]
    for number in warehouse.shards if warehouse.setting(LINKS_SETTING) else ():
        with warehouse.open_as_stored(number) as shard:
            parts.append(shard.arrow(f"from identities where {condition}", **variables).cast(LINKED_IDS))
    return pa.concat_tables(parts)
