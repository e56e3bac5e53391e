"""Seals what was published or decided before a predicate became sensitive."""

from dataclasses import replace
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from factfold.config.settings import Config
from factfold.errors import ConfigError
from factfold.privacy.concealed import Concealment
from factfold.privacy.republishing import FACT_TABLES
from factfold.publish.rewriting import rewrite_versions
from factfold.store.decisions import Decisions
from factfold.store.encryption import Sealing
from factfold.store.manifest import Manifest, Part
from factfold.store.sealing import KEY_VARIABLE, Sealer
from factfold.store.store import Store
from factfold.store.warehouse import Warehouse


def key_for(config: Config) -> Sealer | None:
    """The key that the configuration's sensitive predicates need, if it has any."""
    if not config.sensitive_predicates:
        return None
    if sealer := Sealer.from_environment():
        return sealer
    raise ConfigError(
        f"`{config.sensitive_predicates[0]}` is sensitive, so {KEY_VARIABLE} must hold the store's key. "
        "For a new store, make one with `openssl rand -hex 32`, and keep it safe."
    )


def sealing_for(config: Config, warehouse: Warehouse) -> Sealing:
    """A field stays sealed for good, since it stays stored after its rule has changed or gone."""
    earlier = warehouse.setting("predicate_paths", {})
    paths = set(Sealing.of(warehouse.setting("layout")).paths)
    for name in config.sensitive_predicates:
        rule = config.rules[name]
        paths |= {*earlier.get(name, ()), *rule.paths, *config.stored_paths(rule, rule.paths)}
    return Sealing(
        warehouse.store.key_id is not None, tuple(config.sensitive_predicates), tuple(sorted(paths))
    )


def seal_the_past(warehouse: Warehouse, decisions: Decisions, sensitive: list[str]) -> None:
    store = warehouse.store
    if sealer := store.sealer():
        _seal_decisions(store, decisions, sealer)
    if not sensitive:
        return

    def in_the_clear(manifest: Manifest) -> list[str]:
        return [name for name in sensitive if not manifest.predicate(name).sensitive]

    def edit_table(
        concealment: Concealment, manifest: Manifest, name: str, part: Part
    ) -> list[pa.Table] | None:
        if not in_the_clear(manifest) or name not in ("messages", *FACT_TABLES):
            return None
        rows = store.table.open(part).read()
        if name == "messages":
            publishable = concealment.still_publishable(rows)
            return None if publishable is None else [publishable]
        sealed = _sealed_rows(warehouse, rows, in_the_clear(manifest), concealment)
        order = ["tenant", "subject", "predicate", *["valid_from"] * (name == "history"), "object", "entity"]
        return None if sealed is None else [sealed.sort_by([(key, "ascending", "at_start") for key in order])]

    def edit_manifest(manifest: Manifest) -> Manifest:
        sealed = {name: replace(manifest.predicate(name), sensitive=True) for name in sensitive}
        return replace(manifest, predicates=manifest.predicates | sealed, key_id=store.key_id)

    if any(in_the_clear(manifest) for manifest in store.table.manifests(skip_damaged=True)):
        rewrite_versions(store, partial(edit_table, Concealment.of(warehouse, decisions)), edit_manifest)
    # A kill may have come between the last manifest and the deletion of the files in the clear.
    store.table.sweep()


def _seal_decisions(store: Store, decisions: Decisions, sealer: Sealer) -> None:
    lists = [decisions.corrections, *(request.corrections for request in decisions.requests)]
    if all(each.is_sealed for own in lists for each in own) and all(
        each.is_sealed for each in decisions.kept_messages
    ):
        return
    for corrections in lists:
        corrections[:] = [correction.sealed(sealer) for correction in corrections]
    decisions.kept_messages = [
        each if each.is_sealed else each.under(sealer) for each in decisions.kept_messages
    ]
    decisions.save(store)


def _sealed_rows(
    warehouse: Warehouse, rows: pa.Table, predicates: list[str], concealment: Concealment
) -> pa.Table | None:
    is_sensitive = pc.is_in(rows["predicate"], pa.array(predicates))
    if not (pc.any(is_sensitive).as_py() or concealment.things.num_rows or concealment.notes.num_rows):
        return None
    with warehouse.connect() as graph:
        graph.give(concealed_things=concealment.things, revealing_notes=concealment.notes)
        graph.give(published=rows.append_column("is_sensitive", is_sensitive))
        return graph.arrow("sealed_rows").cast(rows.schema)
