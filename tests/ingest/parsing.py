"""Parses files for a test, and gathers the batches."""

import json
from pathlib import Path
from types import SimpleNamespace

from factfold.config.source import Source
from factfold.config.text import Mask
from factfold.engine.connections import connect
from factfold.engine.graph import Graph
from factfold.ingest.batches import FileRead, ParseOrder
from factfold.ingest.parse import parse
from factfold.store.fields import field_paths, with_fields

_GRAPH, _PARSING = Graph(connect()), Graph(connect())
TIME = "2026-01-02T09:00:00Z"


def parsed(*files, rules=("format",), amounts=(), is_inbox=False, **settings):
    """Each file is a path or a `FileRead`."""
    reads = tuple(
        FileRead(index, str(file), file.stat().st_size) if isinstance(file, Path) else file
        for index, file in enumerate(files)
    )
    order = ParseOrder(
        Source(path="logs", **settings), tuple(rules), Mask(), reads, amount_paths=amounts, is_inbox=is_inbox
    )
    batches = list(parse(_PARSING, order))
    return SimpleNamespace(
        events=[row for batch in batches for row in with_json_fields(batch.events)],
        rejects=[row for batch in batches for row in batch.rejects.to_pylist()],
        outcomes=[outcome for batch in batches for outcome in batch.outcomes],
        found={path for batch in batches for path in batch.found_paths},
        tables=[batch.events for batch in batches if batch.events.num_rows],
    )


def with_json_fields(events):
    """The rows, with their fields as `export` shows them."""
    if not events.num_rows:
        return []
    shown = "record_json(kind, fields, predicate, object, op, confidence, entity, until)"
    _GRAPH.give(
        parsed=events,
        packed=with_fields("(select *, null as source from parsed)", field_paths(events.column_names)),
    )
    rows = _GRAPH.rows(f"select * exclude (source) replace ({shown} as fields) from packed")
    return [{**row, "fields": json.loads(row["fields"] or "null")} for row in rows]


def write(path, content):
    """Content is bytes, text, or records for JSON Lines."""
    if isinstance(content, list):
        content = "".join(json.dumps(record) + "\n" for record in content)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def column(rows, name):
    return [row[name] for row in rows]
