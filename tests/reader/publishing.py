"""Publishes hand-made versions, so that the reader is tested apart from the pipeline."""

import hashlib
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from factfold.common.schema import OPTIONAL_TABLES, TABLES
from factfold.store.manifest import Manifest
from factfold.store.table import VersionedTable
from factfold.text.embedding import with_embeddings

AS_OF = datetime(2026, 3, 1, tzinfo=UTC)


def days(count):
    return AS_OF + timedelta(days=count)


def fact(subject, predicate, value, **columns):
    row = {
        "tenant": "default",
        "subject": subject,
        "predicate": predicate,
        "object": value,
        "entity": None,
        "basis": "voted",
        "status": "active",
        "confidence": 0.8,
        "support": 0.8,
        "decay_rate": 0.01,
        "evidence_count": 4,
        "total_count": 5,
        "first_supported_at": days(-30),
        "last_supported_at": AS_OF,
        "valid_from": days(-10),
        "last_episode_id": "e1",
        "as_of": AS_OF,
    } | columns
    name = repr([row[key] for key in ("tenant", "subject", "entity", "predicate", "object")])
    return row | {"fact_id": hashlib.md5(name.encode()).hexdigest()}


def conversation(subject, episode, *texts, day=-1, tenant="default"):
    return [
        {
            "tenant": tenant,
            "subject": subject,
            "id": f"{episode}/{place}",
            "episode": episode,
            "time": days(day) + timedelta(seconds=place),
            "role": ("user", "assistant")[place % 2],
            "text": text,
            "is_quotable": place % 2 == 0,
        }
        for place, text in enumerate(texts)
    ]


def publish(
    folder, facts=(), *, history=None, messages=(), more=None, rewrite=None, group_rows=3, **settings
):
    """A new version or, with `rewrite`, new content for an old one, as an erasure gives it."""
    table = VersionedTable(folder)
    version = rewrite or max(table.versions(), default=0) + 1
    manifest = Manifest(version, AS_OF, AS_OF, "hash", {})
    given = {
        "facts": sorted(facts, key=lambda row: (row["predicate"], row["object"])),
        "history": facts if history is None else history,
        "messages": messages,
        **(more or {}),
    }
    for name, schema in (TABLES | {name: OPTIONAL_TABLES[name] for name in more or ()}).items():
        ordered = sorted(given.get(name, ()), key=lambda row: (row["tenant"], row["subject"]))
        rows = pa.Table.from_pylist([row | {"version": version} for row in ordered], schema)
        if name == "messages":
            rows, model = with_embeddings(rows, None, None)
            manifest = replace(manifest, embedding_model=model)
        draft = Path(folder) / "draft.parquet"
        pq.write_table(rows, draft, row_group_size=group_rows)
        manifest.tables[name] = table.join(name, [table.add_file(name, draft)], version)
    table.commit(replace(manifest, **settings), replace=bool(rewrite))
    table.sweep()
    return folder
