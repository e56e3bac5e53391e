"""The days that episodes are partitioned by, the main job, and its schedule."""

from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

import dagster as dg
import pyarrow.compute as pc

from factfold.config.settings import Config
from factfold.errors import ConfigError, FactfoldError
from factfold.storage.table import VersionedTable

_FIRST_YEAR = 2000

publish_facts = dg.define_asset_job(
    "publish_facts",
    selection=["episodes", "statements", "candidate_facts", "facts"],
    description="Read the logs, count the votes, check the result and publish it.",
)


def event_days(config: Config, year: int) -> dg.DailyPartitionsDefinition:
    """UTC days, from the configured one or the start of the year, up to and including today."""
    today = datetime.now(UTC).date()
    start = config.dagster.start_date or date(min(year, today.year), 1, 1)
    if start > today:
        raise ConfigError(f"`dagster.start_date` is {start}, which is still to come.")
    return dg.DailyPartitionsDefinition(start_date=start.isoformat(), end_offset=1)


def first_year(config: Config) -> int:
    """Of the evidence in the published table, which can be read while a run holds the warehouse."""
    years = []
    with suppress(FactfoldError, OSError):
        table = VersionedTable(config.store)
        manifest = table.manifest()
        for name, column in (("facts", "first_supported_at"), ("history", "valid_from")):
            if first := pc.min(table.read(manifest, name, [column])[column]).as_py():
                years.append(first.year)
    return max(min(years, default=_FIRST_YEAR), _FIRST_YEAR)


def nightly(config: Config, days: dg.DailyPartitionsDefinition) -> dg.ScheduleDefinition:
    def request(context: dg.ScheduleEvaluationContext) -> dg.RunRequest:
        # The day only fills the calendar of `episodes`.
        yesterday = max(context.scheduled_execution_time - timedelta(days=1), days.start)
        return dg.RunRequest(
            partition_key=f"{yesterday:%Y-%m-%d}",
            run_config={"resources": {"factfold": {"config": {"new_records_only": True}}}},
        )

    try:
        return dg.ScheduleDefinition(
            name="nightly",
            job=publish_facts,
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
