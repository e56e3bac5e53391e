"""The report's part on one subject: for each predicate, its votes and statements, and when each value held."""

from collections.abc import Iterator
from datetime import datetime, timedelta

import polars as pl

from factfold.analysis.evaluate.page import around, element
from factfold.analysis.evaluate.replay import Evidence
from factfold.common.values import compared
from factfold.consolidate.counting import evidence_in, shard_holding
from factfold.errors import FactfoldError
from factfold.store.listing import published_rows
from factfold.store.manifest import Manifest
from factfold.store.people import persons

_VALUES = 20
_KEY = {"held": "a fact", "vote": "a vote", "assert": "said", "retract": "taken back"}


def timelines(evidence: Evidence, manifest: Manifest, tenant: str, subject: str) -> Iterator[str]:
    warehouse = evidence.warehouse
    subject = persons(warehouse, tenant, [subject])[subject]
    whose = {"tenant": tenant, "subject": subject}
    number = shard_holding(warehouse, tenant, subject)
    with evidence_in(
        warehouse, evidence.decisions, number, "counted_events", manifest.as_of, **whose
    ) as shard:
        marks = _in_rows(shard.frame("timeline_marks"), manifest)
    _, history = published_rows(str(warehouse.store.root), manifest.version, "history", **whose)
    facts = _in_rows(pl.DataFrame(history), manifest).with_columns(
        pl.col("valid_to").fill_null(manifest.as_of)
    )
    if marks.is_empty() and facts.is_empty():
        raise FactfoldError(f"The tenant `{tenant}` has no vote or fact of `{subject}`.")
    yield element("h2", f"Votes and facts of {subject}")
    yield around("p", *(element(f"span.key.{kind}", meaning) for kind, meaning in _KEY.items()))
    # Asserting one predicate retracts its opposite, of which there may be nothing else to show.
    for name in sorted({*marks.filter(pl.col("op") != "retract")["predicate"], *facts["predicate"]}):
        yield element("h3", name)
        yield around(
            "div.timeline", *_rows(marks.filter(predicate=name), facts.filter(predicate=name), manifest.as_of)
        )


def _rows(marks: pl.DataFrame, facts: pl.DataFrame, end: datetime) -> Iterator[str]:
    """The values that were facts come first, and then the newest."""
    start = min(*marks["time"], *facts["valid_from"], end - timedelta(days=1))

    def place(time: datetime) -> float:
        return round((time - start) / (end - start), 3)

    newest = [facts.select("row", "label", time="valid_to"), marks.select("row", "label", "time")]
    ordered = pl.concat(part.sort("time", "row", "label", descending=True) for part in newest)
    values = ordered.unique("row", keep="first", maintain_order=True)
    for row, label, _ in values.head(_VALUES).rows():
        spans = facts.filter(row=row).select("valid_from", "valid_to").rows()
        held = (
            around("i.held", style=f"left:{place(a):.1%};width:{place(b) - place(a):.1%}") for a, b in spans
        )
        # Marks that would fall on one spot are drawn once.
        spots = sorted({(op, place(time)) for op, time in marks.filter(row=row).select("op", "time").rows()})
        drawn = (around(f"i.{op}", style=f"left:{spot:.1%}") for op, spot in reversed(spots))
        yield around("div.row", element("bdi", label), around("div.track", *held, *drawn))
    ends = (element("span", f"{time:%Y-%m-%d}") for time in (start, end))
    yield around("div.row", around("div"), around("div.axis", *ends))
    if len(values) > _VALUES:
        yield element("p", f"{_VALUES} of {len(values):,} values.")


def _in_rows(rows: pl.DataFrame, manifest: Manifest) -> pl.DataFrame:
    """A timeline has one row for all the spellings of a value."""
    rows = rows.with_columns(label=pl.concat_str("entity", "object", separator=": ", ignore_nulls=True))
    keys = [
        compared(label, manifest.predicate(name).case_sensitive)
        for name, label in rows.select("predicate", "label").rows()
    ]
    return rows.with_columns(row=pl.Series(keys, dtype=pl.String))
