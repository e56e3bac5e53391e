"""Brings a store of an earlier release up to this one's format."""

import logging
import unicodedata
from collections.abc import Sequence

from factfold.store.decisions import Correction, Decisions
from factfold.store.intake import Intake
from factfold.store.manifest import FORMAT_VERSION
from factfold.store.migrations import from_format_1, from_format_2
from factfold.store.migrations.cleaning import cleaned
from factfold.store.rewriting import rewrite_warehouse
from factfold.store.sealing import SEALED, Sealer
from factfold.store.shard import Shard
from factfold.store.warehouse import Warehouse

log = logging.getLogger("factfold")

# In `store.json`, until `privacy.upgrade` has brought the published versions to this format.
UPGRADE_OWED = "is_upgrade_owed"
# A setting of the warehouse, while it has replies that do not say which model gave them.
UNLABELLED = "has_unlabelled_replies"
# By format: how its warehouse is sealed, and how its tables are read.
_FORMATS = {1: from_format_1, 2: from_format_2}


def migrate(warehouse: Warehouse, decisions: Decisions) -> None:
    """The caller holds the store's lock. The warehouse is replaced at once, so a kill leaves it old or new."""
    store = warehouse.store
    warehouse.finish_rewrite()
    if store.noted()["format_version"] < FORMAT_VERSION:
        corrections = [_upgraded(each, store.sealer()) for each in decisions.corrections]
        if corrections != decisions.corrections:
            decisions.corrections = corrections
            decisions.save(store)
        (store.root / "status" / "run.json").unlink(missing_ok=True)
        store.note(format_version=FORMAT_VERSION, **{UPGRADE_OWED: True})
    if not (layout := warehouse.setting("layout")) or (found := layout.get("format", 1)) == FORMAT_VERSION:
        return
    log.info("Migrating the store from format %d to %d.", found, FORMAT_VERSION)
    old = _FORMATS[found]
    sealing = old.sealing(warehouse)

    def old_tables(shard: Shard, sources: Sequence[int]) -> tuple[dict[str, str], list[str]]:
        tables, paths = old.tables(warehouse, sealing, shard, sources)
        unlabelled = f"select '{UNLABELLED}' as name, 'true' as value"
        settings = f"from ({tables['settings']}) union all by name {unlabelled}"
        return cleaned(shard, tables, paths) | {"settings": settings}, paths

    rewrite_warehouse(
        warehouse,
        Intake(decisions, sealing),
        len(warehouse.shards),
        old_tables=old_tables,
    )


def _upgraded(correction: Correction, sealer: Sealer | None) -> Correction:
    """The correction with its ids in NFC, and with the entity sealed that format 1 left in the clear."""
    if sealer and correction.is_sealed and correction.entity and not correction.entity.startswith(SEALED):
        entity = sealer.seal(correction.entity, correction.tenant, correction.subject)
        correction = correction.model_copy(update={"entity": entity})
    ids = {name: unicodedata.normalize("NFC", getattr(correction, name)) for name in ("tenant", "subject")}
    return correction.opened(sealer).model_copy(update=ids).sealed(sealer)
