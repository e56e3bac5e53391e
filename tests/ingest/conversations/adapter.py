"""Gives the rows that a format's adapter makes of some records, with no file and no database."""

import json

from factfold.config.source import Source
from factfold.config.text import Mask
from factfold.ingest.batches import ParseOrder
from factfold.ingest.conversations.rows import conversation_rows

WHO = {"subject": "ana", "time": "2026-03-01T09:00:00Z"}


def rows_of(*records, paths=("call.tool", "call.status", "call.error"), **settings):
    source = Source(path="logs", **{"format": "chat", "constants": WHO} | settings)
    lines = enumerate(map(json.dumps, records), 1)
    tables = conversation_rows(ParseOrder(source, paths, Mask(), ()), 1, lines, lambda _: ())
    rows = [row for table in tables for row in table.to_pylist()]
    assert [row["problem"] for row in rows if row["problem"]] == []
    return [row | {"fields": json.loads(row["fields"] or "{}")} for row in rows if row["kind"]]


def texts(rows, kind="user"):
    return [row["text"] for row in rows if row["kind"] == kind]


def outcomes(rows, kind="call"):
    """Each status, with its error if it has one."""
    found = [row["fields"] for row in rows if row["kind"] == kind]
    return [": ".join(filter(None, [each.get("call.status"), each.get("call.error")])) for each in found]
