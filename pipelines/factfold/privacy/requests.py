"""The requests to forget that users made in their messages."""

import logging
from datetime import datetime
from typing import Any

from factfold.consolidate.counting import REQUESTING, evidence_in
from factfold.consolidate.evidence import reading
from factfold.errors import ConfigError
from factfold.store.store import Store
from factfold.store.warehouse import Warehouse

log = logging.getLogger("factfold")


def requests_to_forget(location: str, tenant: str, as_of: datetime) -> list[dict[str, Any]]:
    """In the columns of an audit's findings. They are evidence, so a copy of the versions alone has none."""
    if "://" in location or not Warehouse(Store(location)).shards:
        return []
    found = []
    try:
        with reading(location) as (warehouse, decisions):
            for number in warehouse.shards:
                with evidence_in(
                    warehouse, decisions, number, f"(from counted_events {REQUESTING})", as_of, tenant=tenant
                ) as shard:
                    found += shard.rows("request_findings")
    except ConfigError as error:
        log.warning("Requests to forget are not listed. %s", error)
    return sorted(found, key=lambda row: (row["subject"], row["last_supported_at"], row["object"]))
