"""The pages about one tenant: its people, its facts to review, its shared facts and its versions."""

from typing import Annotated, Literal

import polars as pl
from fastapi import APIRouter, Query

from factfold.common.names import COHORT_SUBJECT
from factfold.engine import graph
from factfold.publish.candidate import changes_between
from factfold.serve.console.hiding import Hider, Row
from factfold.serve.http.access import Caller, Calling
from factfold.serve.http.gate import Json
from factfold.store.manifest import Manifest

router = APIRouter()

Offset = Annotated[int, Query(ge=0, le=1 << 31)]

PAGE = 50
_MOST_TENANTS = 200
_LISTED = [
    "fact_id",
    "subject",
    "entity",
    "predicate",
    "object",
    "basis",
    "status",
    "confidence",
    "evidence_count",
    "total_count",
]


@router.get("/session")
def session(caller: Calling) -> Json:
    """What this token may see and do."""
    tenants = [caller.tenant]
    if caller.grant.tenant is None and (manifest := caller.service.table.latest()):
        tenants = _facts(caller, manifest, ["tenant"], every_tenant=True)["tenant"].unique().sort().to_list()
    return Json(
        {
            "tenants": tenants[:_MOST_TENANTS],
            "sees_store": caller.grant.tenant is None,
            "may_write": caller.grant.access == "write" and caller.service.config is not None,
            "why_not": "This token may only read." if caller.service.config else "This server only reads.",
        }
    )


@router.get("/people")
def people(caller: Calling, text: str = "", offset: Offset = 0) -> Json:
    """Those who have a fact, and whose id holds the text."""
    facts = _facts(caller, caller.service.table.manifest(), ["subject", "status"]).filter(
        pl.col("subject").str.to_lowercase().str.contains(text.strip().lower(), literal=True),
        pl.col("subject") != COHORT_SUBJECT,
    )
    counts = {name: (pl.col("status") == name).sum() for name in ("active", "contested", "stale")}
    return Json(_page(facts.group_by("subject").agg(**counts).sort("subject"), offset))


@router.get("/review")
def review(caller: Calling, status: Literal["contested", "stale"], offset: Offset = 0) -> Json:
    """The most recently supported first, since those people are the likeliest to come back."""
    manifest = caller.service.table.manifest()
    facts = _facts(caller, manifest, [*_LISTED, "last_supported_at"])
    rows = facts.filter(status=status).sort("last_supported_at", descending=True, maintain_order=True)
    totals = dict(facts["status"].value_counts().rows())
    return Json(_page(rows, offset, Hider(manifest)) | {"totals": totals})


@router.get("/shared")
def shared(caller: Calling, offset: Offset = 0) -> Json:
    """The facts that belong to no one person: the agent's experience, and defaults."""
    manifest = caller.service.table.manifest()
    facts = _facts(caller, manifest, [*_LISTED, "last_supported_at"]).filter(subject=COHORT_SUBJECT)
    rows = facts.sort("basis", "evidence_count", descending=True, maintain_order=True)
    return Json(_page(rows, offset, Hider(manifest)))


@router.get("/versions")
def versions(caller: Calling) -> Json:
    """The counts are of all tenants, so a token for one gets none."""
    manifests = reversed(caller.service.table.manifests())
    return Json([about(each) | (each.counts if caller.grant.tenant is None else {}) for each in manifests])


@router.get("/comparison")
def comparison(caller: Calling, older: int, newer: int, offset: Offset = 0) -> Json:
    """For each person's predicate that differs, its facts in both versions."""
    table = caller.service.table
    manifests = [table.manifest(version) for version in (older, newer)]
    sides = [_facts(caller, manifest) for manifest in manifests]
    changes = _changes(*sides)
    key = ["subject", "predicate"]
    # Facts that began or ended come before those that only gained evidence.
    changed = (
        changes.group_by(key).agg(is_slight=(pl.col("change") == "UPDATE").all()).sort("is_slight", *key)
    )
    page = _page(changed, offset)
    hider = Hider(table.manifest())
    for name, side in zip(("older", "newer"), sides, strict=True):
        shown = (
            side.join(changed.slice(offset, PAGE), on=key, how="semi")
            .select(_LISTED)
            .rows_by_key(key, named=True, include_key=True)
        )
        for row in page["rows"]:
            row[name] = [*map(hider.row, shown.get((row["subject"], row["predicate"]), ()))]
    return Json(page | {"changes": dict(changes["change"].value_counts().rows())})


def tenant_figures(caller: Caller) -> Row:
    """The tenant's facts by status, and their changes since the night before."""
    *earlier, newest = caller.service.table.manifests()
    full = [each for each in reversed(earlier) if not each.is_interim]
    # A correction publishes at the same `as_of`, and must not hide what the night changed.
    nights = [each for each in full if each.as_of < newest.as_of and newest.restored_from is None]
    before = next(iter(nights or full), None)
    facts = _facts(caller, newest)
    changes = _changes(_facts(caller, before) if before else facts.clear(), facts)
    return {
        "statuses": dict(facts["status"].value_counts().rows()),
        "changes": dict(changes["change"].value_counts().rows()),
        "since": before and before.version,
    }


def about(manifest: Manifest) -> Row:
    names = ("version", "as_of", "published_at", "is_interim", "restored_from")
    return {name: getattr(manifest, name) for name in names}


def _changes(older: pl.DataFrame, newer: pl.DataFrame) -> pl.DataFrame:
    """The published kinds of change, and STALE for each fact that agents have lost to decay."""
    with graph.session() as memory:
        changes = pl.DataFrame(changes_between(memory, older.to_arrow(), newer.to_arrow()))
    faded = newer.filter(status="stale").join(
        older.filter(pl.col("status") != "stale"), on="fact_id", how="semi"
    )
    columns = ["subject", "predicate", "change"]
    others = changes.join(faded, on="fact_id", how="anti").select(columns)
    return pl.concat([others, faded.with_columns(change=pl.lit("STALE")).select(columns)])


def _facts(
    caller: Caller, manifest: Manifest, columns: list[str] | None = None, *, every_tenant: bool = False
) -> pl.DataFrame:
    """As they are published, so sensitive values are still sealed."""
    facts = pl.DataFrame(caller.service.table.read(manifest, "facts", columns and [*{"tenant", *columns}]))
    return facts if every_tenant else facts.filter(tenant=caller.tenant)


def _page(rows: pl.DataFrame, offset: int, hider: Hider | None = None) -> Row:
    shown = rows.slice(offset, PAGE).to_dicts()
    return {"total": len(rows), "size": PAGE, "rows": [*map(hider.row, shown)] if hider else shown}
