"""The page about the store: its runs, a hold or a rollback, its sinks and its rejects."""

from datetime import UTC, datetime, timedelta

from fastapi import APIRouter

from factfold.common.warnings import REMEDIES
from factfold.consolidate import evidence
from factfold.privacy.decision_log import decision_log
from factfold.publish.sinks.delivery import sink_states
from factfold.serve.console.hiding import Row
from factfold.serve.console.tenant import PAGE, Offset, about, tenant_figures
from factfold.serve.http.access import IN_TURN, Calling
from factfold.serve.http.gate import Json
from factfold.store.decisions import Decisions
from factfold.store.manifest import Manifest
from factfold.store.runs import Run, list_runs
from factfold.store.store import Store

router = APIRouter()

# A run may be stuck once it has taken this many times as long as any before it, and at least this long.
_STUCK_FACTOR, _STUCK_AFTER = 3, timedelta(minutes=15)


@router.get("/store")
def overview(caller: Calling) -> Json:
    """It takes no lock, so it answers while a run is stuck."""
    caller.check_sees_store()
    service, manifest = caller.service, caller.service.table.latest()
    store = Store(service.folder)
    return Json(
        {
            "newest": manifest and about(manifest) | manifest.counts,
            "tenant": manifest and tenant_figures(caller),
            "held_at": Decisions.load(store).held_at,
            "is_rollback": manifest and _is_rollback(manifest, service.table.manifests()),
            "runs": _shown(list_runs(store)),
            "sinks": sink_states(service.current_config(), store) if service.config else [],
            "sink_remedy": REMEDIES["sink_behind"],
            "trail": [
                {name: entry[name] for name in ("at", "action", "predicate", "subject_key")}
                for entry in decision_log(service.folder, caller.tenant, None)[::-1][:PAGE]
            ],
        }
    )


@router.get("/rejects", dependencies=IN_TURN)
def rejects(caller: Calling, offset: Offset = 0) -> Json:
    caller.check_sees_store()
    rows = evidence.rejects(caller.service.folder)
    return Json({"total": len(rows), "size": PAGE, "rows": rows[offset : offset + PAGE]})


def _is_rollback(newest: Manifest, manifests: list[Manifest]) -> bool:
    """A correction during a hold also restores a version, but passes over none."""
    if (restored := newest.restored_from) is None:
        return False
    sources = {each.version: each.restored_from for each in manifests}
    return any(sources.get(number) != restored for number in range(restored + 1, newest.version))


def _shown(runs: list[Run]) -> list[Row]:
    longest = max((run.finished_at - run.started_at for run in runs if run.finished_at), default=timedelta())
    overdue = datetime.now(UTC) - max(_STUCK_FACTOR * longest, _STUCK_AFTER)
    return [
        run.model_dump()
        | ({"outcome": "stuck"} if run.outcome == "running" and run.started_at < overdue else {})
        for run in runs
    ]
