"""The days that episodes are partitioned by, the main job, and what starts it."""

from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import cache
from typing import Any

import dagster as dg
import pyarrow.compute as pc
from dagster._utils.schedules import cron_string_iterator

from factfold.config.settings import Config, fingerprint
from factfold.errors import ConfigError, FactfoldError
from factfold.ingest.files import find_files
from factfold.orchestration.names import Names
from factfold.orchestration.redaction import plain_failures
from factfold.orchestration.resources import Location
from factfold.store.store import Store
from factfold.store.table import VersionedTable

FIRST_YEAR = 2000
_UNFINISHED = [dg.DagsterRunStatus[name] for name in ("QUEUED", "NOT_STARTED", "STARTING", "STARTED")]


def publish_job(names: Names) -> Any:
    return dg.define_asset_job(
        names.of("publish_facts"),
        selection=[names.key(asset) for asset in ("episodes", "statements", "candidate_facts", "facts")],
        description="Read the logs, count the votes, check the result and publish it.",
        executor_def=dg.in_process_executor,
    )


def event_days(config: Config, year: int) -> dg.DailyPartitionsDefinition:
    """Gives the UTC days from the configured one or the start of the year, up to and including today."""
    today = datetime.now(UTC).date()
    start = config.dagster.start_date or date(min(year, today.year), 1, 1)
    if start > today:
        raise ConfigError(f"`dagster.start_date` is {start}, which is still to come.")
    return dg.DailyPartitionsDefinition(start_date=start.isoformat(), end_offset=1)


def first_year(config: Config) -> int:
    """Gives the oldest evidence's year from the published table, which can be read during a run."""
    years = []
    with suppress(FactfoldError, OSError):
        table = VersionedTable(config.store)
        manifest = table.manifest()
        for name, column in (("facts", "first_supported_at"), ("history", "valid_from")):
            if first := pc.min(table.read(manifest, name, [column])[column]).as_py():
                years.append(first.year)
    return max(min(years, default=FIRST_YEAR), FIRST_YEAR)


def nightly(
    names: Names, job: Any, config: Config, days: dg.DailyPartitionsDefinition
) -> dg.ScheduleDefinition:
    def request(context: dg.ScheduleEvaluationContext) -> dg.RunRequest:
        # The run reports every day that it loads. This one is reported even if it is empty.
        yesterday = max(context.scheduled_execution_time - timedelta(days=1), days.start)
        return _take_new_records(names, f"{yesterday:%Y-%m-%d}")

    try:
        return dg.ScheduleDefinition(
            name=names.of("nightly"),
            job=job,
            cron_schedule=config.dagster.schedule,
            execution_timezone="UTC",
            execution_fn=request,
            default_status=dg.DefaultScheduleStatus.RUNNING,
            description="Takes every new record, whatever its date, and publishes.",
        )
    except dg.DagsterInvalidDefinitionError:
        raise ConfigError(
            f"`dagster.schedule` must be a cron line such as `0 2 * * *`, not {config.dagster.schedule!r}."
        ) from None


def new_files(
    names: Names, job: Any, location: Location, days: dg.DailyPartitionsDefinition
) -> dg.SensorDefinition:
    @dg.sensor(name=names.of("new_files"), job_name=job.name, minimum_interval_seconds=60)
    def sensor(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Publishes when a source's files or lookup tables are new or have changed."""
        with plain_failures():
            config = location.load()
            patterns = [pattern for source in config.sources.values() for pattern in source.path]
            patterns += [each.path for source in config.sources.values() for each in source.lookups.values()]
            patterns += [config.identities.path] if config.identities else []
            files = find_files(patterns, Store(config.store).own_paths)
        # A hash, since a file may be named after a person.
        listing = fingerprint(files)
        if not files or listing == context.cursor:
            return dg.SkipReason("No file is new.")
        if context.instance.get_runs(dg.RunsFilter(job_name=job.name, statuses=_UNFINISHED), limit=1):
            return dg.SkipReason("Files are new, and wait for the run in progress to end.")
        context.update_cursor(listing)
        return _take_new_records(names, days.get_last_partition_key())

    return sensor


@cache
def freshness(schedule: str) -> dg.FreshnessPolicy:
    """Warns half a period after a scheduled run is due, and fails when two have been missed."""
    ticks = cron_string_iterator(datetime(FIRST_YEAR, 1, 1, tzinfo=UTC).timestamp(), schedule, "UTC")
    first = previous = next(ticks)
    period = timedelta()
    # The longest pause may be a weekend, or a long month.
    for count, tick in enumerate(ticks):
        period, previous = max(period, tick - previous), tick
        if count >= 12 and tick - first >= timedelta(weeks=1):
            break
    return dg.FreshnessPolicy.time_window(fail_window=period * 2.5, warn_window=period * 1.5)


def _take_new_records(names: Names, day: str | None) -> dg.RunRequest:
    return dg.RunRequest(
        partition_key=day, run_config={"resources": {names.store: {"config": {"new_records_only": True}}}}
    )
