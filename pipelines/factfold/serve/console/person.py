"""One person's page. What is published comes at once; the evidence waits for a run to end."""

from collections import Counter
from dataclasses import asdict

from fastapi import APIRouter

from factfold.analysis.explain.explanation import why_ended
from factfold.analysis.explain.overview import claim_keys, overview
from factfold.common.values import trimmed
from factfold.privacy.decision_log import decision_log
from factfold.privacy.requests import requests_to_forget
from factfold.serve.console.absences import absent_values, left_out
from factfold.serve.console.hiding import Hider, Row, hider_for
from factfold.serve.http.access import IN_TURN, Caller, Calling
from factfold.serve.http.gate import Json
from factfold.serve.http.reading import Subject
from factfold.store.manifest import Manifest

router = APIRouter()

# Of the votes, or of the statements, behind one claim. The export has all.
_NEWEST_SHOWN = 50


@router.get("/person")
def person(caller: Calling, subject: Subject, reveal: bool = False) -> Json:
    manifest, hider = caller.service.table.manifest(), hider_for(caller, subject, reveal)
    facts = [asdict(fact) for fact in caller.reader.facts(subject, status=None)]
    history = _history(caller, subject, manifest)
    declared = caller.service.config.rules if caller.service.config else {}
    return Json(
        {
            "version": manifest.version,
            "as_of": manifest.as_of,
            "other_ids": [name for name in caller.reader.ids(subject) if name != trimmed(subject)],
            "facts": [
                hider.row(fact | claim_keys(manifest, fact["predicate"], fact))
                for fact in sorted(facts, key=lambda fact: fact["status"])
            ],
            "history": [*map(hider.row, history)],
            "has_sensitive": any(info.sensitive for info in manifest.predicates.values()),
            "contexts": {name: info.per for name, info in manifest.predicates.items() if info.per},
            "predicates": {
                name: manifest.predicate(name).values
                for name in sorted({*declared, *(each["predicate"] for each in history)})
            },
        }
    )


@router.get("/prompt")
def prompt(caller: Calling, subject: Subject, query: str = "", reveal: bool = False) -> Json:
    return Json(hider_for(caller, subject, reveal).block(caller.reader.context(subject, query)))


@router.get("/evidence", dependencies=IN_TURN)
def evidence(caller: Calling, subject: Subject, reveal: bool = False) -> Json:
    """Each predicate of which the subject has evidence, a fact or a correction; and the trail of decisions."""
    folder, hider = caller.service.folder, hider_for(caller, subject, reveal)
    found, manifest = overview(folder, caller.tenant, subject), caller.service.table.manifest()
    history = _history(caller, subject, manifest)
    for each in found:
        each["misses"] = absent_values(each, manifest, history)
        hider.learn(each["predicate"], [*each["episodes"], *each["statements"], *each["corrections"]])
    return Json(
        {
            "predicates": [_shown(each, manifest, hider) for each in found],
            "trail": [hider.row(entry) for entry in reversed(decision_log(folder, caller.tenant, subject))],
        }
    )


@router.get("/left-out", dependencies=IN_TURN)
def excluded(caller: Calling, subject: Subject) -> Json:
    as_of = caller.service.table.manifest().as_of
    return Json(left_out(caller.service.folder, caller.tenant, subject, as_of))


@router.get("/requests", dependencies=IN_TURN)
def requests(caller: Calling, subject: str | None = None, reveal: bool = False) -> Json:
    """The requests to forget that the subject, or anyone of the tenant, made in chat. The newest come first."""
    shown = []
    for request in requests_to_forget(caller.service.folder, caller.tenant, subject):
        hider = hider_for(caller, request["subject"], reveal)
        for fact in request["facts"]:
            hider.learn(fact["predicate"], [fact])
        shown.append(hider.row(request) | {"facts": [*map(hider.row, request["facts"])]})
    return Json(sorted(shown, key=lambda request: request["asked_at"], reverse=True))


def _history(caller: Caller, subject: str, manifest: Manifest) -> list[Row]:
    rows = sorted(map(asdict, caller.reader.history(subject)), key=lambda row: row["valid_from"])
    return [row | claim_keys(manifest, row["predicate"], row) for row in rows]


def _shown(explained: Row, manifest: Manifest, hider: Hider) -> Row:
    predicate = explained["predicate"]
    lists = {name: _newest(explained, explained[name]) for name in ("ballot", "episodes", "statements")}
    for row in lists["statements"]:
        row["why"] = why_ended(row) if row["op"] == "retract" else None
        row["is_rewording"] = row["reason"] == "verdict_same"
    lists |= {name: explained[name] for name in ("corrections", "misses")}
    return {
        "predicate": predicate,
        "rule": explained["rule"],
        "is_shared": manifest.predicate(predicate).min_subjects > 0,
        "reasons": {key: hider.text(why, predicate) for key, why in explained["reasons"].items()},
        **{name: [hider.row(row, predicate) for row in rows] for name, rows in lists.items()},
    }


def _newest(explained: Row, rows: list[Row]) -> list[Row]:
    """The first rows that bear on each fact and near miss. A basket's predicate may have thousands of others."""

    def claim_of(row: Row) -> tuple[str, str | None]:
        return row["entity_key"], row["value_key"] if explained["rule"]["values"] == "many" else None

    claims = {*map(claim_of, [*explained["facts"], *explained["misses"]])}
    totals, shown, kept = Counter(map(claim_of, rows)), Counter[object](), []
    for row in rows:
        shown[claim := claim_of(row)] += 1
        if claim in claims and shown[claim] <= _NEWEST_SHOWN:
            kept.append(row | {"has_older": totals[claim] > _NEWEST_SHOWN})
    return kept
