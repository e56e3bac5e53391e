"""Moves a store to a new key.

One write of `store.json` decides it, and keeps the old key there, sealed with the new one. From then on any command
that has the new key finishes the work, so a kill loses nothing.
"""

from dataclasses import replace

import pyarrow as pa

from factfold.privacy.republishing import FACT_TABLES, republished
from factfold.publish.rewriting import rewrite_versions
from factfold.store.decisions import Decisions
from factfold.store.manifest import Manifest, Part
from factfold.store.sealing import Sealer
from factfold.store.store import Store
from factfold.store.warehouse import Warehouse, working_key


def begin_rekey(store: Store, old: Sealer, new: Sealer) -> None:
    store.note(key_id=new.key_id, replaced_key=new.wrapped(old))


def finish_rekey(warehouse: Warehouse, decisions: Decisions) -> None:
    """Bring the decisions and the versions to the new key. The warehouse and the inbox have it already."""
    store, sealer = warehouse.store, working_key(warehouse.store)
    if sealer is None or sealer.replaces is None:
        return
    if (wrapped := sealer.wrapped(sealer.replaces)) not in decisions.earlier_keys:
        for corrections in (decisions.corrections, *(request.corrections for request in decisions.requests)):
            corrections[:] = [each.opened(sealer).sealed(sealer) for each in corrections]
        decisions.kept_messages = [each.under(sealer, sealer) for each in decisions.kept_messages]
        decisions.earlier_keys = [
            *(sealer.wrapped(sealer.unwrapped(key)) for key in decisions.earlier_keys),
            wrapped,
        ]
        decisions.save(store)

    def edit_part(manifest: Manifest, name: str, part: Part) -> list[pa.Table] | None:
        if name not in FACT_TABLES:
            return None
        rows = republished(warehouse, manifest, store.table.open(part).read(), sealer)
        return None if rows is None else [rows]

    rewrite_versions(
        store, edit_part, lambda manifest: replace(manifest, key_id=manifest.key_id and sealer.key_id)
    )
    store.note(replaced_key=None)
