"""Loads conversation files as a run does, and keeps the earliest row of each item, as the warehouse does."""

import json
from functools import cache
from pathlib import Path
from types import SimpleNamespace

from factfold.config.source import Source
from factfold.config.text import Mask
from factfold.engine.connections import connect
from factfold.engine.graph import Graph
from factfold.ingest.batches import FileRead, ParseOrder
from factfold.ingest.parse import parse
from tests.ingest.parsing import with_json_fields

FIXTURES = Path(__file__).parent / "fixtures"
FORMAT = "tool.export.format"
_graph = cache(lambda: Graph(connect()))


def load(*files, others=(), rules=(FORMAT,), first_line=1, mask=None, **settings):
    reads = tuple(FileRead(i, str(file), file.stat().st_size, first_line) for i, file in enumerate(files))
    source = Source(path="logs", **{"format": "chat"} | settings)
    order = ParseOrder(source, tuple(rules), mask or Mask(), reads, tuple(map(str, (*files, *others))))
    batches = list(parse(_graph(), order))
    events = [row for batch in batches for row in with_json_fields(batch.events)]
    # Two spans of one instant may show the same message.
    events.sort(key=lambda row: row["copy_key"] or 0)
    events.sort(key=lambda row: (row["occurred_at"], row["event_id"] or "", row["place"], row["message_key"]))
    first = {}
    for row in events:
        row["time"] = row["occurred_at"].isoformat()[:19]
        first.setdefault((row["tenant"], row["subject"], row["message_key"]), row)
    rows = list(first.values())
    outcomes = [outcome for batch in batches for outcome in batch.outcomes]
    of = {
        kind: [row for row in rows if row["kind"] == kind] for kind in ("user", "assistant", "call", "memory")
    }
    return SimpleNamespace(
        rows=rows,
        said=[row["text"] for row in of["user"]],
        answered=[row["text"] for row in of["assistant"]],
        calls=of["call"],
        formats=[row["fields"].get(FORMAT) for row in of["call"]],
        memory={(row["fields"]["predicate"], row["fields"]["object"]) for row in of["memory"]},
        who={(row["subject"], row["episode"]) for row in rows},
        rejects={row["line"]: row["reason"] for batch in batches for row in batch.rejects.to_pylist()},
        records=sum(outcome.records for outcome in outcomes),
        skipped=sum(outcome.skipped for outcome in outcomes),
        errors=[outcome.error for outcome in outcomes if outcome.error],
    )


def evidence(loaded):
    """The rows without the place in the files that they came from."""
    return [{key: row[key] for key in row.keys() - {"read_id", "line", "record_key"}} for row in loaded.rows]


def user(text):
    return {"role": "user", "content": text}


def assistant(text):
    return {"role": "assistant", "content": text}


def export(value, call_id="c1"):
    function = {"name": "export", "arguments": json.dumps({"format": value})}
    return {"role": "assistant", "content": None, "tool_calls": [{"id": call_id, "function": function}]}
