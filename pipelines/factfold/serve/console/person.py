"""One person's page. What is published comes at once; the evidence waits for a run to end."""

from collections import Counter
from dataclasses import asdict

from fastapi import APIRouter

from factfold.analysis.explain.overview import claim_keys, overview
from factfold.privacy.decision_log import decision_log
from factfold.serve.console.hiding import Hider, Row
from factfold.serve.http.access import IN_TURN, Caller, Calling
from factfold.serve.http.gate import Json
from factfold.serve.http.reading import Subject

router = APIRouter()

# Of the votes, or of the statements, behind one claim. The export has all.
_NEWEST_SHOWN = 50


@router.get("/person")
def person(caller: Calling, subject: Subject, reveal: bool = False) -> Json:
    manifest, hider = caller.service.table.manifest(), _hider(caller, subject, reveal)
    facts = [asdict(fact) for fact in caller.reader.facts(subject, status=None)]
    history = caller.reader.history(subject)
    declared = caller.service.config.rules if caller.service.config else {}
    return Json(
        {
            "version": manifest.version,
            "as_of": manifest.as_of,
            "facts": [
                hider.row(fact | claim_keys(manifest, fact["predicate"], fact))
                for fact in sorted(facts, key=lambda fact: fact["status"])
            ],
            "history": [hider.row(asdict(interval)) for interval in history],
            "has_sensitive": any(info.sensitive for info in manifest.predicates.values()),
            "predicates": {
                name: manifest.predicate(name).values
                for name in sorted({*declared, *(interval.predicate for interval in history)})
            },
        }
    )


@router.get("/prompt")
def prompt(caller: Calling, subject: Subject, query: str = "", reveal: bool = False) -> Json:
    return Json(_hider(caller, subject, reveal).block(caller.reader.context(subject, query)))


@router.get("/evidence", dependencies=IN_TURN)
def evidence(caller: Calling, subject: Subject, reveal: bool = False) -> Json:
    """Each predicate of which the subject has evidence, a fact or a correction; and the trail of decisions."""
    folder, hider = caller.service.folder, _hider(caller, subject, reveal)
    found = overview(folder, caller.tenant, subject)
    for each in found:
        hider.learn(each["predicate"], [*each["episodes"], *each["statements"], *each["corrections"]])
    return Json(
        {
            "predicates": [_shown(each, hider) for each in found],
            "trail": [hider.row(entry) for entry in reversed(decision_log(folder, caller.tenant, subject))],
        }
    )


def _shown(explained: Row, hider: Hider) -> Row:
    predicate = explained["predicate"]
    lists = {name: _newest(explained, explained[name]) for name in ("ballot", "episodes", "statements")}
    lists |= {name: explained[name] for name in ("corrections", "misses")}
    return {
        "predicate": predicate,
        "rule": explained["rule"],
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


def _hider(caller: Caller, subject: str, reveal: bool) -> Hider:
    hider = Hider(caller.service.table.manifest(), reveal=reveal)
    for interval in caller.reader.history(subject):
        hider.learn(interval.predicate, [{"object": interval.object}])
    return hider
