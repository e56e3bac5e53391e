"""Brings a store of an earlier release up to this one's format."""

import logging

from factfold.store.decisions import Decisions
from factfold.store.manifest import FORMAT_VERSION
from factfold.store.migrations import from_format_1, from_format_2
from factfold.store.warehouse import Warehouse

log = logging.getLogger("factfold")

# By the format that each starts from. Each replaces the warehouse at once, so a kill leaves it old or new.
MIGRATIONS = {1: from_format_1.migrate, 2: from_format_2.migrate}


def migrate(warehouse: Warehouse, decisions: Decisions) -> None:
    """The caller holds the store's lock. Published versions stay as they are: readers know every format."""
    warehouse.finish_rewrite()
    if (layout := warehouse.setting("layout")) and (found := layout.get("format", 1)) < FORMAT_VERSION:
        log.info("Migrating the store from format %d to %d.", found, FORMAT_VERSION)
        warehouse.store.raise_format()
        MIGRATIONS[found](warehouse, decisions)
    warehouse.store.raise_format()
