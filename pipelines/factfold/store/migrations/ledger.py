"""Migrates the ledger of formats 1 and 2. That takes the configuration, so the first ingest does it."""

from collections.abc import Callable

from factfold.config.settings import Config, fingerprint
from factfold.config.source import Source
from factfold.store.warehouse import Warehouse


def adopt_ledger(
    warehouse: Warehouse,
    config: Config,
    mapping_of: Callable[[str], str],
    tables_of: Callable[[str], list[str]],
) -> None:
    """`mapping_of` gives a source's present hash, and `tables_of` the folders of its Delta and Iceberg tables."""
    if warehouse.setting("is_ledger_current"):
        return
    with warehouse.open() as shard, shard.transaction():
        for name in config.sources.keys() & shard.scalar("select array(select distinct source from files)"):
            # The files that were read under the present settings need not be read again.
            shard.con.execute(
                "update files set mapping = ? where source = ? and mapping = ?",
                [mapping_of(name), name, released_mapping(config, config.sources[name])],
            )
            # Format 1 read a table's files one by one, with the rows that had been deleted.
            for folder in tables_of(name):
                inside = "select file_id from files where source = ? and starts_with(path, ?)"
                for change in "reads set kept_below = 0", "files set is_dropped = true":
                    shard.con.execute(f"update {change} where file_id in ({inside})", [name, f"{folder}/"])
        shard.con.execute("update files set amount_paths = field_paths")
        # A database's position has gained a third part.
        shard.con.execute("update files set digest = digest[:-2] || ', []]' where starts_with(digest, '[')")
        shard.save_settings(is_ledger_current=True)


def released_mapping(config: Config, source: Source) -> str:
    unread = {"path", "database", "query", "cursor", "timeout", "expect_every", "rewrites"}
    later = {"extract", "notes", "lookups", "episode_gap"}
    settings = source.model_dump(exclude=unread | later, exclude_defaults=True)
    masks = config.mask.model_dump(exclude_defaults=True)
    is_masked = source.has_messages or (source.has_statements and bool(masks))
    return fingerprint([settings, is_masked and masks])
