"""What a change at a source leaves for an operator to decide. Nothing is published until they have."""

from typing import Literal

from factfold.common.quoting import Quoting
from factfold.engine.graph import Row
from factfold.engine.workers import Workers
from factfold.ingest.reconcile import reconcile
from factfold.store.decisions import Decisions
from factfold.store.warehouse import Warehouse


def failed_checks(warehouse: Warehouse, decisions: Decisions, accept_new_ids: bool) -> dict[str, str]:
    """Why a run must not publish, by the name of the check."""
    failures: dict[str, str] = {}
    if files := missing_records(warehouse):
        failures["edits_decided"] = Quoting.of(
            f"{sum(file['records'] for file in files):,} stored record(s) are missing from an edited file or "
            f"query of the source `{files[0]['source']}`",
            f", such as line {files[0]['first_line']} of {files[0]['file']}",
            ". They still count. `factfold missing` lists them; decide with `factfold missing --keep` or "
            "`factfold missing --drop`, and run again.",
        )
    if accept_new_ids and decisions.links.unmatched_sources:
        decisions.links.accept()
        decisions.save(warehouse.store)
    for source in decisions.links.unmatched_sources[:1]:
        failures["erasures_carried"] = (
            f"`fields.subject` of the source `{source}` has changed, and its records do not show which new id "
            "belongs to someone who was forgotten or opted out under the old one, in whole or in part. Change "
            "it back, or list each old id as an `alias` of the new in `identities`. Or repeat those erasures "
            "under the new ids, and pass --accept-new-ids."
        )
    return failures


def missing_records(warehouse: Warehouse) -> list[Row]:
    """Each source and file with stored records that an edit has left out."""
    with warehouse.open() as shard:
        return shard.rows("missing_records") if shard.scalar("select exists (from edited_rows)") else []


def decide(warehouse: Warehouse, files: list[Row], choice: Literal["keep", "drop"]) -> None:
    """Keep the missing records of these files as evidence, or delete them."""
    action = "delete from edited_rows" if choice == "keep" else "update edited_rows set is_removed = true"
    with warehouse.open() as shard:
        shard.con.execute(
            f"{action} where not is_removed and list_contains(?::integer[], read_id)",
            [[read_id for file in files for read_id in file["read_ids"]]],
        )
    reconcile(warehouse, Workers())
