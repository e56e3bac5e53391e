"""Keeps what Dagster shows in step with the store, whoever changed it."""

from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any

import dagster as dg

from factfold.config.settings import fingerprint
from factfold.orchestration.day_counts import DayCounts, day_counts
from factfold.orchestration.names import Names
from factfold.orchestration.previews import remove_previews
from factfold.orchestration.redaction import plain_failures
from factfold.orchestration.resources import Context, Location, factfold_of, step_options
from factfold.pipeline import Pipeline
from factfold.store.decisions import Decisions
from factfold.store.manifest import Manifest
from factfold.store.runs import Run, list_runs
from factfold.store.store import Store

_PAGE = 500
_RUNS_NOTED = 20
_CHANGES = ("added", "updated", "deleted")


def version_metadata(manifest: Manifest, decisions: Decisions, *, is_new: bool) -> dict[str, Any]:
    return {
        "dagster/row_count": manifest.tables["facts"].rows,
        "version": manifest.version,
        "as_of": manifest.as_of.isoformat(),
        "published_at": manifest.published_at.isoformat(),
        **{name: count if is_new or name not in _CHANGES else 0 for name, count in manifest.counts.items()},
        "erasures": _erasures(decisions),
        "state": _state(manifest, decisions),
    }


def day_metadata(counts: DayCounts) -> dict[str, int]:
    return {"events": counts.events, "rejects": counts.rejects, "dagster/partition_row_count": counts.events}


def day_events(names: Names, counts: dict[str, DayCounts]) -> Iterator[dg.AssetMaterialization]:
    for day in sorted(counts):
        yield dg.AssetMaterialization(
            names.key("episodes"), partition=day, metadata=day_metadata(counts[day])
        )


def days_to_report(
    context: Context,
    names: Names,
    days: dg.DailyPartitionsDefinition,
    counts: dict[str, DayCounts],
    besides: Collection[str] = (),
) -> dict[str, DayCounts]:
    """Gives the days whose counts differ from those that Dagster shows."""
    shown = _shown_days(context.instance, names.key("episodes"))
    first, last = days.get_first_partition_key() or "", days.get_last_partition_key() or ""
    if outside := sum(found.events for day, found in counts.items() if not first <= day <= last):
        context.log.info(f"{outside:,} stored event(s) fall outside the days from {first} to {last}.")
    return {
        day: counts.get(day, DayCounts())
        for day in {*counts, *shown} - {*besides}
        if first <= day <= last and counts.get(day, DayCounts()) != shown.get(day)
    }


def remove_outdated_previews(context: Context, names: Names, decisions: Decisions) -> None:
    """Removes all previews, if there has been an erasure since Dagster last heard."""
    if _shown_version(context.instance, names).get("erasures", 0) != _erasures(decisions):
        remove_previews(context, names.key("facts"))


def catch_up(
    context: dg.OpExecutionContext, names: Names, days: dg.DailyPartitionsDefinition, pipeline: Pipeline
) -> None:
    """Reports the days and the version that have changed since Dagster last heard."""
    for event in day_events(names, days_to_report(context, names, days, day_counts(pipeline.warehouse))):
        context.log_event(event)
    manifest, shown = pipeline.store.table.latest(), _shown_version(context.instance, names)
    if manifest is None or shown.get("state") == _state(manifest, pipeline.decisions):
        return
    is_new = shown.get("version") != manifest.version
    metadata = version_metadata(manifest, pipeline.decisions, is_new=is_new)
    why = f"Version {manifest.version} was {'published outside the job' if is_new else 'changed in place'}."
    if is_new:
        context.log_event(dg.AssetMaterialization(names.key("statements"), why))
    for asset in ("candidate_facts", "facts"):
        context.log_event(dg.AssetMaterialization(names.key(asset), why, metadata))


def update_job(names: Names, days: dg.DailyPartitionsDefinition) -> dg.JobDefinition:
    @dg.op(name=names.of("report_store"), **step_options(names))
    def report_store(context: dg.OpExecutionContext) -> None:
        with factfold_of(context, names).pipeline(context, create=False) as pipeline:
            remove_outdated_previews(context, names, pipeline.decisions)
            catch_up(context, names, days, pipeline)

    @dg.job(name=names.of("update_catalogue"), executor_def=dg.in_process_executor)
    def update_catalogue() -> None:
        """Show what commands outside Dagster did to the store. It reads no log and publishes nothing."""
        report_store()

    return update_catalogue


def store_changes(names: Names, job: dg.JobDefinition, location: Location) -> dg.SensorDefinition:
    # By name, since Dagster warns of a beta feature when it copies a sensor that holds its job.
    @dg.sensor(
        name=names.of("store_changes"), job_name=job.name, default_status=dg.DefaultSensorStatus.RUNNING
    )
    def sensor(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Notes each run outside Dagster, and updates the catalogue after a command has published or erased."""
        with plain_failures():
            store = Store(location.load().store)
            manifest = store.table.latest()
            state = _state(manifest, Decisions.load(store)) if manifest else None
            runs = _runs_elsewhere(store)
        seen = (context.cursor or "").split()
        news: dict[str, Any] = {
            "asset_events": [_observation(names, run) for run in runs if run.run_id not in seen],
            "cursor": " ".join(run.run_id for run in runs),
        }
        if manifest is None:
            return dg.SensorResult(skip_reason="Nothing has been published.", **news)
        if state == _shown_version(context.instance, names).get("state"):
            return dg.SensorResult(
                skip_reason=f"The catalogue shows version {manifest.version} as it is.", **news
            )
        return dg.SensorResult(run_requests=[dg.RunRequest(run_key=state)], **news)

    return sensor


def _runs_elsewhere(store: Store) -> list[Run]:
    """Gives the last few ended runs that Dagster did not start, oldest first. Good interim runs are too many."""
    ended = (run for run in list_runs(store) if run.outcome != "running" and run.started_by != "dagster")
    return [run for run in ended if run.is_trouble or not run.is_interim][:_RUNS_NOTED][::-1]


def _observation(names: Names, run: Run) -> dg.AssetObservation:
    metadata = {
        "started_at": run.started_at.isoformat(),
        "started_by": run.started_by,
        "outcome": run.outcome,
        "warnings": ", ".join(dict.fromkeys(warning.code for warning in run.warnings)),
    }
    return dg.AssetObservation(names.key("facts"), run.reason, metadata=metadata)


def _erasures(decisions: Decisions) -> int:
    return sum(erasure.is_done for erasure in decisions.erasures)


def _state(manifest: Manifest, decisions: Decisions) -> str:
    """Gives a hash that changes with each publish and each erasure."""
    return fingerprint([manifest.to_json(), _erasures(decisions)])


def _shown_version(instance: dg.DagsterInstance, names: Names) -> dict[str, Any]:
    event = instance.get_latest_materialization_event(names.key("facts"))
    return _values(event and event.asset_materialization)


def _shown_days(instance: dg.DagsterInstance, key: dg.AssetKey) -> dict[str, DayCounts]:
    newest = instance.get_latest_storage_id_by_partition(key, dg.DagsterEventType.ASSET_MATERIALIZATION)
    ids, shown = iter(newest.values()), {}
    while page := list(islice(ids, _PAGE)):
        found = instance.fetch_materializations(dg.AssetRecordsFilter(key, storage_ids=page), limit=_PAGE)
        for record in found.records:
            values = _values(record.asset_materialization)
            # A day with no count of its own shows a whole run's totals, and must be reported again.
            shown[record.partition_key or ""] = DayCounts(values.get("events", -1), values.get("rejects", -1))
    return shown


def _values(event: dg.AssetMaterialization | None) -> dict[str, Any]:
    return {name: entry.value for name, entry in event.metadata.items()} if event else {}
