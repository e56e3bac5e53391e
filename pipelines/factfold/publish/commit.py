"""Turns a checked candidate into the newest version."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

import pyarrow as pa

from factfold.common.schema import OPTIONAL_TABLES, TABLES
from factfold.common.warnings import warn
from factfold.config.settings import Config, fingerprint
from factfold.engine.workers import Workers
from factfold.errors import DamagedFileError
from factfold.publish.candidate import Candidate
from factfold.publish.changed_messages import MessageSource
from factfold.publish.files import Writer, table_counts
from factfold.publish.history import history_parts
from factfold.store.backup import check_not_overtaken
from factfold.store.decisions import Decisions
from factfold.store.manifest import Manifest, Part, PredicateInfo, TableFile
from factfold.store.store import Store
from factfold.store.table import VersionedTable
from factfold.store.warehouse import Warehouse

_NO_RULES: dict[str, Any] = {
    **dict.fromkeys(("path", "database", "cursor", "expect_every"), True),
    "lookups": {"__all__": {"path"}},
}


def publish(
    config: Config,
    warehouse: Warehouse,
    decisions: Decisions,
    workers: Workers,
    candidate: Candidate,
    owed_calls: int,
    is_interim: bool = False,
) -> Manifest | None:
    """Gives the new version, or None if readers would see no difference."""
    store, previous = warehouse.store, candidate.previous
    writer = Writer.of(store, candidate.version, config.share_files_on_s3)
    source = MessageSource(warehouse, decisions, workers, candidate.as_of, config_hash(config))
    manifest = Manifest(
        version=candidate.version,
        as_of=candidate.as_of,
        published_at=datetime.now(UTC),
        config_hash=config_hash(config),
        tables={},
        counts={**table_counts(candidate.tables), "llm_calls_owed": owed_calls},
        predicates={
            rule.predicate: PredicateInfo(
                **{name: getattr(rule, name) for name in PredicateInfo.__annotations__}
            )
            for rule in config.all_rules.values()
        },
        key_id=store.key_id,
        has_messages=config.publish_messages,
        is_interim=is_interim,
        timezones=tuple(sorted({source.timezone for source in config.sources.values()})),
    )
    optional = {name: rows for name in OPTIONAL_TABLES if (rows := candidate.tables.get(name))}
    own = {name: candidate.tables[name] for name in ("facts", "changes")} | optional
    is_same = (
        previous is not None
        and _has_same_facts(writer.table, previous, manifest, candidate.tables["facts"])
        and _has_same_optional_tables(writer.table, previous, optional)
    )
    messages, model = _messages(config, writer, source, previous)
    with ThreadPoolExecutor() as pool, warehouse.connect() as graph:
        # Once a new version is certain, its own tables are written while the history is compared.
        early = {
            name: pool.submit(writer.write_table, name, rows) for name, rows in own.items() if not is_same
        }
        history = _shared(
            writer, "history", previous, partial(history_parts, graph, writer, candidate.tables["history"])
        )
    files = {"history": history, "messages": messages}
    if previous and is_same and all(previous.tables[name] == file for name, file in files.items()):
        return None
    files |= {name: file.result() for name, file in early.items()}
    return commit(store, replace(manifest, tables=files, embedding_model=model), own if is_same else {})


def commit(store: Store, manifest: Manifest, new_tables: dict[str, pa.Table]) -> Manifest:
    """Writes the tables that the manifest does not name yet, and then the manifest."""
    writer = Writer.of(store, manifest.version)
    files = manifest.tables | {name: writer.write_table(name, rows) for name, rows in new_tables.items()}
    manifest = replace(
        manifest, tables={name: files[name] for name in (*TABLES, *OPTIONAL_TABLES) if name in files}
    )
    check_not_overtaken(store)
    store.table.commit(manifest)
    store.table.sweep()
    return manifest


def _has_same_facts(table: VersionedTable, previous: Manifest, manifest: Manifest, facts: pa.Table) -> bool:
    columns = [name for name in facts.column_names if name != "version"]
    return (
        (previous.as_of, previous.has_messages) == (manifest.as_of, manifest.has_messages)
        and not any(table.fault(previous.tables[name].files[0]) for name in ("facts", "changes"))
        and table.read(previous, "facts", columns).equals(facts.select(columns))
        and all(
            previous.predicate(name) == manifest.predicate(name)
            for name in facts["predicate"].unique().to_pylist()
        )
    )


def _has_same_optional_tables(
    table: VersionedTable, previous: Manifest, optional: dict[str, pa.Table]
) -> bool:
    if previous.tables.keys() & OPTIONAL_TABLES.keys() != optional.keys():
        return False
    for name, rows in optional.items():
        columns = [column for column in rows.column_names if column != "version"]
        is_sound = table.fault(previous.tables[name].files[0]) is None
        if not (is_sound and table.read(previous, name, columns).equals(rows.select(columns))):
            return False
    return True


def _shared(
    writer: Writer, name: str, previous: Manifest | None, next_parts: Callable[[Sequence[Part]], list[Part]]
) -> TableFile:
    """Gives the table whose parts follow from the previous version's. What a damaged part held is written anew."""
    if previous is None:
        return writer.table_of(name, next_parts([]))
    file = previous.tables[name]
    try:
        parts = next_parts(file.files)
    except (DamagedFileError, FileNotFoundError):
        sound = [part for part in file.files if writer.table.fault(part) is None]
        if len(sound) == len(file.files):
            raise
        warn(
            "version_damaged",
            "Version %d has a damaged file, which the next does without. `factfold verify` names it.",
            previous.version,
        )
        return writer.table_of(name, next_parts(sound))
    is_same = tuple(parts) == file.files
    if is_same and len(parts) > 1 and not writer.may_split:
        return writer.table_of(name, writer.merge(name, [writer.table.open(part).chunks() for part in parts]))
    return file if is_same and not writer.table.folder_fault(file) else writer.table_of(name, parts)


def _messages(
    config: Config, writer: Writer, source: MessageSource, previous: Manifest | None
) -> tuple[TableFile, str | None]:
    """Gives the table, and the model that made its vectors."""
    if not (config.publish_messages and any(each.has_messages for each in config.sources.values())):
        return _shared(writer, "messages", previous, partial(_no_parts, writer.table)), None
    from factfold.publish.messages import MessageParts, model_for

    file, known = (previous.tables["messages"], previous.embedding_model) if previous else (None, None)
    model, may_fill = model_for(file.files if file else (), known) if config.embed_messages else (None, False)
    changes = []

    def next_parts(old: Sequence[Part]) -> list[Part]:
        whole = file if file and tuple(old) == file.files else None
        # A night reads little of a part, and would hand on damage to the rest.
        if whole and not source.knows(whole):
            writer.table.check(old)
        parts = MessageParts(writer, old, model, known)
        outdated = parts.with_wrong_vectors(may_fill)
        changes.append(source.changes_since(None if outdated else whole))
        return parts.after(changes[-1], outdated)

    messages = _shared(writer, "messages", previous, next_parts)
    source.remember(changes[-1], messages)
    return messages, model if messages.rows else None


def _no_parts(table: VersionedTable, old: Sequence[Part]) -> list[Part]:
    table.check(empty := [part for part in old if not part.rows])
    return empty


def config_hash(config: Config) -> str:
    """Gives a hash of what decides the table, and not of where its files are or which machines do the work."""
    settings = config.model_dump(
        include={"defaults", "predicates", "vocabulary", "mask"}, exclude_defaults=True
    )
    sources = {
        name: source.model_dump(exclude=_NO_RULES, exclude_defaults=True)
        for name, source in config.sources.items()
    }
    return fingerprint([settings, sources])
