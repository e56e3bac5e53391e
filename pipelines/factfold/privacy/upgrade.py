"""The part of a migration that needs the configuration: the published versions, and the model's oldest replies."""

import os
import unicodedata
from collections.abc import Callable
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from factfold.config.settings import Config, fingerprint
from factfold.config.text import Mask
from factfold.privacy.holdings import holdings_in
from factfold.privacy.keeping import kept_message
from factfold.privacy.republishing import FACT_TABLES, republished
from factfold.publish.rewriting import rewrite_versions
from factfold.store.decisions import Decisions
from factfold.store.kept_claims import as_kept
from factfold.store.manifest import FORMAT_VERSION, Manifest, Part
from factfold.store.migrations import UNLABELLED, UPGRADE_OWED
from factfold.store.ordering import in_order
from factfold.store.warehouse import Warehouse
from factfold.text.masking import MASKS, mask


def finish_upgrade(config: Config, warehouse: Warehouse, decisions: Decisions) -> None:
    store = warehouse.store
    if store.noted().get(UPGRADE_OWED):
        _upgrade_versions(config, warehouse)
        _keep_claims_of_erased_messages(warehouse, decisions)
        store.note(**{UPGRADE_OWED: None})
    if warehouse.setting(UNLABELLED) and (
        model := config.llm.model or os.environ.get("FACTFOLD_LLM_MODEL", "").strip()
    ):
        # Format 1 did not note which model gave a reply, so it passes for the first that is configured.
        for number in reversed(warehouse.shards):
            with warehouse.open(number) as shard, shard.transaction():
                query = "update main.llm_replies set prompt_key = ? where prompt_key = 'format 1'"
                shard.con.execute(query, [fingerprint([model, None])])
                shard.save_settings(**{UNLABELLED: None})


def _keep_claims_of_erased_messages(warehouse: Warehouse, decisions: Decisions) -> None:
    """An earlier release erased a whole message, and left its other claims in the warehouse alone."""
    if not any(erasure.predicate and erasure.text_keys for erasure in decisions.erasures):
        return
    known = {(each.subject_key, each.message_key) for each in decisions.kept_messages}
    for number in warehouse.shards:
        with warehouse.open(number) as shard:
            decisions.apply_to(shard, "events")
            people = shard.arrow(
                "select distinct tenant, subject from matching_erasures where predicate is not null"
            )
            decisions.kept_messages += [
                kept_message(held, key, [as_kept(claim, None) for claim in claims], warehouse.store.sealer())
                for held in (holdings_in(shard, decisions, people) if people.num_rows else ())
                for key, claims in held.claims.items()
                if held.messages[key][0]["text"] is None and (held.subject_key, key) not in known
            ]
    decisions.save(warehouse.store)


def _upgrade_versions(config: Config, warehouse: Warehouse) -> None:
    """Apply today's default masks, put ids in NFC, and seal the entities that format 1 left in the clear."""
    store = warehouse.store
    # What a rule reads from a plain event is never masked.
    unmasked = [
        name
        for name, rule in config.rules.items()
        if rule.path and not rule.path.startswith(("tool.", "call."))
    ]

    def masked_facts(rows: pa.Table) -> pa.Table:
        is_kept = pc.is_in(rows["predicate"], pa.array(unmasked, pa.string()))
        if "basis" in rows.column_names:
            is_kept = pc.or_(
                pc.and_(is_kept, pc.not_equal(rows["basis"], "stated")), pc.equal(rows["basis"], "pinned")
            )
        objects = pc.if_else(is_kept, rows["object"], _each(rows["object"], _masked))
        if objects.equals(rows["object"]):
            return _in_nfc(rows)
        rows = _with(_in_nfc(rows), object=objects).filter(~pc.field("object").isin(MASKS))
        # Two secrets may now be one value.
        names = ["tenant", "subject", "predicate", "entity", "object", *{"valid_to"} & {*rows.column_names}]
        firsts = (
            rows.append_column("no", pa.arange(0, rows.num_rows)).group_by(names).aggregate([("no", "min")])
        )
        return rows.take(firsts["no_min"])

    def edit_part(manifest: Manifest, name: str, part: Part) -> list[pa.Table] | None:
        rows = store.table.open(part).read()
        if name in FACT_TABLES:
            new = republished(warehouse, manifest, rows, store.sealer(), masked_facts)
            return None if new is None else [new]
        if name != "messages":
            return None
        texts = _each(rows["text"], _masked)
        vectors = pc.if_else(pc.equal(texts, rows["text"]), rows["embedding"], None)
        new = _with(_in_nfc(rows), text=texts)
        return None if new.equals(rows) else [in_order(name, _with(new, embedding=vectors))]

    rewrite_versions(store, edit_part, lambda manifest: replace(manifest, format_version=FORMAT_VERSION))


def _masked(text: str) -> str:
    return mask(text, Mask())


def _in_nfc(rows: pa.Table) -> pa.Table:
    return _with(
        rows,
        **{
            name: _each(rows[name], lambda text: unicodedata.normalize("NFC", text))
            for name in ("tenant", "subject")
        },
    )


def _each(column: pa.ChunkedArray, function: Callable[[str], str]) -> pa.ChunkedArray:
    """The function's result for each text. It is called once for equal ones."""
    distinct = column.drop_null().unique()
    return pc.take(pa.array(map(function, distinct.to_pylist()), pa.string()), pc.index_in(column, distinct))


def _with(rows: pa.Table, **columns: pa.ChunkedArray) -> pa.Table:
    for name, column in columns.items():
        rows = rows.set_column(rows.schema.get_field_index(name), rows.schema.field(name), column)
    return rows
