"""Opens the sensitive values of a published table, for every reader."""

import pyarrow as pa

from factfold.errors import ConfigError
from factfold.store.manifest import FORMAT_VERSION, Manifest
from factfold.store.sealing import KEY_VARIABLE, SEALED, Sealer


def key_of(manifest: Manifest) -> Sealer | None:
    """The key in the environment, if any. Raises if it is another store's."""
    sealer = Sealer.from_environment()
    if sealer and manifest.key_id not in (None, sealer.key_id):
        raise ConfigError(
            f"{KEY_VARIABLE} is not the key of version {manifest.version}. "
            "Set the right key, or unset it to read without the sensitive facts."
        )
    return sealer


def unsealed(manifest: Manifest, rows: pa.Table, sealer: Sealer | None) -> pa.Table:
    """The rows in their order, with sensitive objects and entities opened or, without the key, left out."""
    import pyarrow.compute as pc

    is_sealed = pc.is_in(
        rows["predicate"], pa.array(manifest.sensitive_predicates, pa.string())
    ).combine_chunks()
    sealed = rows.filter(is_sealed)
    if not sealed.num_rows:
        return rows
    if sealer is None:
        return rows.filter(pc.invert(is_sealed))
    owners = sealed["tenant"].to_pylist(), sealed["subject"].to_pylist()
    for column in ("object", "entity"):
        texts = zip(sealed[column].to_pylist(), *owners, strict=True)
        # Until the store is migrated, its versions may have entities that format 1 left in the clear.
        is_old = column == "entity" and manifest.format_version < FORMAT_VERSION
        opened = pa.array(
            [
                text
                if text is None or (is_old and not text.startswith(SEALED))
                else sealer.unseal(text, *owner)
                for text, *owner in texts
            ],
            pa.string(),
        )
        values = pc.replace_with_mask(rows[column].combine_chunks(), is_sealed, opened)
        rows = rows.set_column(rows.schema.get_field_index(column), column, values)
    return rows
