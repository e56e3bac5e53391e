"""The pages about a tenant and about the store: people, facts to review, versions and the last run."""

from typing import Annotated, Literal

import polars as pl
from fastapi import APIRouter, Query

from factfold.common.names import COHORT_SUBJECT
from factfold.consolidate import evidence
from factfold.engine import graph
from factfold.privacy.decision_log import decision_log
from factfold.publish.candidate import changes_between
from factfold.publish.sinks.delivery import sink_states
from factfold.serve.console.hiding import Hider, Row
from factfold.serve.http.access import IN_TURN, Caller, Calling
from factfold.serve.http.gate import Json
from factfold.store.manifest import Manifest
from factfold.store.status import read_status
from factfold.store.store import Store

router = APIRouter()

Offset = Annotated[int, Query(ge=0, le=1 << 31)]

_PAGE = 50
_MOST_TENANTS = 200
_COUNTS = ("facts", "active", "contested", "stale", "added", "updated", "deleted")
_LISTED = [
    "subject",
    "entity",
    "predicate",
    "object",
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


@router.get("/versions")
def versions(caller: Calling) -> Json:
    """The counts are of all tenants, so a token for one gets none."""
    names = _COUNTS if caller.grant.tenant is None else ()
    return Json([_about(manifest, names) for manifest in reversed(caller.service.table.manifests())])


@router.get("/comparison")
def comparison(caller: Calling, older: int, newer: int, offset: Offset = 0) -> Json:
    """For each person's predicate that differs, its facts in both versions."""
    table = caller.service.table
    manifests = [table.manifest(version) for version in (older, newer)]
    sides = [_facts(caller, manifest) for manifest in manifests]
    with graph.session() as memory:
        changes = pl.DataFrame(changes_between(memory, *(side.to_arrow() for side in sides)))
    key = ["subject", "predicate"]
    # Facts that began or ended come before those that only gained evidence.
    changed = (
        changes.group_by(key).agg(is_slight=(pl.col("change") == "UPDATE").all()).sort("is_slight", *key)
    )
    page = _page(changed, offset)
    hider = Hider(table.manifest())
    for name, side in zip(("older", "newer"), sides, strict=True):
        shown = (
            side.join(changed.slice(offset, _PAGE), on=key, how="semi")
            .select(_LISTED)
            .rows_by_key(key, named=True, include_key=True)
        )
        for row in page["rows"]:
            row[name] = [*map(hider.row, shown.get((row["subject"], row["predicate"]), ()))]
    return Json(page | {"changes": dict(changes["change"].value_counts().rows())})


@router.get("/run")
def last_run(caller: Calling) -> Json:
    caller.check_sees_store()
    service, manifest = caller.service, caller.service.table.latest()
    store = Store(service.folder)
    return Json(
        {
            "newest": manifest and _about(manifest, _COUNTS),
            "run": read_status(store, "run") or None,
            "sinks": sink_states(service.config, store) if service.config else [],
            "trail": [
                {name: entry[name] for name in ("at", "action", "predicate", "subject_key")}
                for entry in decision_log(service.folder, caller.tenant, None)[::-1][:_PAGE]
            ],
        }
    )


@router.get("/rejects", dependencies=IN_TURN)
def rejects(caller: Calling, offset: Offset = 0) -> Json:
    caller.check_sees_store()
    rows = evidence.rejects(caller.service.folder)
    return Json({"total": len(rows), "size": _PAGE, "rows": rows[offset : offset + _PAGE]})


def _facts(
    caller: Caller, manifest: Manifest, columns: list[str] | None = None, *, every_tenant: bool = False
) -> pl.DataFrame:
    """As they are published, so sensitive values are still sealed."""
    facts = pl.DataFrame(caller.service.table.read(manifest, "facts", columns and [*{"tenant", *columns}]))
    return facts if every_tenant else facts.filter(tenant=caller.tenant)


def _about(manifest: Manifest, counts: tuple[str, ...]) -> Row:
    about = {
        name: getattr(manifest, name)
        for name in ("version", "as_of", "published_at", "is_interim", "restored_from")
    }
    return about | {name: manifest.counts.get(name, 0) for name in counts}


def _page(rows: pl.DataFrame, offset: int, hider: Hider | None = None) -> Row:
    shown = rows.slice(offset, _PAGE).to_dicts()
    return {"total": len(rows), "size": _PAGE, "rows": [*map(hider.row, shown)] if hider else shown}
