"""The pipeline as a Dagster resource, with the settings of one run."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from pathlib import Path
from typing import Any, Self

import dagster as dg
from pydantic import Field, PrivateAttr

from factfold.common.times import parse_instant
from factfold.config.settings import Config
from factfold.ingest.plan import Period
from factfold.orchestration.names import Names
from factfold.orchestration.redaction import forwarded_log, plain_failures
from factfold.pipeline import Pipeline, open_pipeline
from factfold.pipeline.impersonal import known_names
from factfold.publish.candidate import Candidate
from factfold.publish.checks import Consent
from factfold.store.ownership import config_for
from factfold.store.runs import Run, list_runs
from factfold.store.store import Store

Context = dg.AssetExecutionContext | dg.AssetCheckExecutionContext | dg.OpExecutionContext


@dataclass(frozen=True)
class Location:
    config_file: Path
    store: Path | None

    @classmethod
    def of(cls, config_file: Path | str, store: Path | str | None) -> Self:
        return cls(
            Path(config_file).expanduser().resolve(), Path(store).expanduser().resolve() if store else None
        )

    def load(self) -> Config:
        return config_for(self.config_file, self.store)


class Factfold(dg.ConfigurableResource["Factfold"]):
    """One pipeline for the steps that share a process. It holds the store's lock from the first to the last."""

    # Not a setting, because a run's config replaces all of those at once.
    location: dg.ResourceDependency[Location]
    as_of: str | None = Field(
        default=None,
        description="The table's time: `now`, `latest`, a time, or a date for that UTC day's end.",
    )
    new_records_only: bool = Field(default=False, description="Do not read the partitions' files again.")
    accept_rejects: bool = Field(default=False, description="Publish despite many rejects.")
    accept_deletes: bool = Field(default=False, description="Publish although most facts end.")
    accept_new_ids: bool = Field(
        default=False, description="Publish although erasures could not follow new ids."
    )
    allow_owed_calls: bool = Field(default=False, description="Publish without some model replies.")

    _closing: ExitStack = PrivateAttr()
    _pipeline: Pipeline | None = PrivateAttr(default=None)

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Self]:
        self._pipeline = None
        with ExitStack() as self._closing:
            yield self

    @contextmanager
    def pipeline(
        self,
        context: Context,
        *,
        create: bool = True,
        is_step_of_run: bool = False,
        is_preview: bool = False,
        is_erasure: bool = False,
        is_last: bool = False,
    ) -> Iterator[Pipeline]:
        """Gives the run's pipeline. Inside, its log and its errors reach Dagster without personal values.

        The steps of a run go on the record of runs. The last step closes the pipeline, so that a backup that
        fails is that step's failure.
        """
        with plain_failures(lambda: _is_cancelled(context)):
            config = self._pipeline.config if self._pipeline else self.location.load().at(self.as_of)
            with forwarded_log(context.log, known_names(config)):
                if self._pipeline is None:
                    consent = Consent(
                        self.accept_rejects, self.accept_deletes, self.allow_owed_calls, self.accept_new_ids
                    )
                    run = _run_of(context, Store(config.store)) if is_step_of_run else None
                    opening = open_pipeline(
                        config, consent, run=run, create=create, is_preview=is_preview, is_erasure=is_erasure
                    )
                    self._pipeline = self._closing.enter_context(opening)
                pipeline, self._pipeline = self._pipeline, None
                # An error closes the pipeline, which puts it on record.
                with self._closing:
                    yield pipeline
                    if is_last or _queues_between_steps(context):
                        return
                    kept = self._closing.pop_all()
                self._closing.push(kept)
                self._pipeline = pipeline

    def period_to_read_again(self, context: Context) -> Period | None:
        if self.new_records_only or not (days := chosen_days(context)):
            return None
        start, end = (datetime.combine(parse_instant(day), time.min, UTC) for day in days)
        return start, end + timedelta(days=1)

    def candidate(self, context: Context, pipeline: Pipeline) -> Candidate:
        """Gives the candidate. The first step that needs it makes it, so that any selection of steps can run."""
        # A backfill of loose assets gives the unpartitioned ones a run of their own, with no days.
        is_backfill = bool(self.period_to_read_again(context)) or "dagster/backfill" in context.run.tags
        return pipeline.candidate or pipeline.consolidate(never_earlier=is_backfill and not self.as_of)


def step_options(names: Names) -> dict[str, Any]:
    """Gives the options of every op and asset that opens the store."""
    return {"required_resource_keys": {names.store}, "pool": names.store}


def factfold_of(context: Context, names: Names) -> Factfold:
    factfold: Factfold = getattr(context.resources, names.store)
    return factfold


def chosen_days(context: Context) -> tuple[str, str] | None:
    """Gives the first and the last of the run's partitions."""
    tags = context.run.tags
    first, last = (
        tags.get(f"dagster/asset_partition_range_{end}") or tags.get("dagster/partition")
        for end in ("start", "end")
    )
    return (first, last) if first and last else None


def _run_of(context: Context, store: Store) -> Run:
    """Gives the entry in the record of runs, which has Dagster's id and which an earlier step may have begun."""
    new = Run(run_id=context.run.run_id, started_by="dagster")
    begun = next((run for run in list_runs(store) if run.run_id == new.run_id), new)
    return begun.model_copy(update={"outcome": "running", "reason": None, "finished_at": None})


def _is_cancelled(context: Context) -> bool:
    run = context.instance.get_run_by_id(context.run.run_id)
    return run is not None and run.status in (dg.DagsterRunStatus.CANCELING, dg.DagsterRunStatus.CANCELED)


def _queues_between_steps(context: Context) -> bool:
    """Says whether steps queue singly. They must then let the lock go, or the next run would wait for ever."""
    instance = context.instance
    pools, storage = instance.get_concurrency_config().pool_config, instance.event_log_storage
    if pools.pool_granularity and pools.pool_granularity.value == "run":
        return False
    return storage.supports_global_concurrency_limits and (
        pools.default_pool_limit is not None or context.op_def.pool in storage.get_concurrency_keys()
    )
