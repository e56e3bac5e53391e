"""The assets from the logs to the published table, and the checks on it."""

import warnings
from collections.abc import Callable, Collection, Iterator
from dataclasses import asdict
from typing import Any, cast

import dagster as dg

from factfold.errors import FactfoldError
from factfold.orchestration import columns
from factfold.orchestration.catalogue import (
    day_events,
    day_metadata,
    days_to_report,
    remove_outdated_previews,
    version_metadata,
)
from factfold.orchestration.day_counts import DayCounts, day_counts
from factfold.orchestration.names import Names
from factfold.orchestration.previews import preview
from factfold.orchestration.redaction import for_dagster, plain_failures
from factfold.orchestration.resources import chosen_days, factfold_of, step_options
from factfold.orchestration.run_warnings import NO_WARNINGS, keep_warnings, warnings_result
from factfold.publish.checks import CHECKS
from factfold.publish.files import table_counts


def store_asset(
    names: Names, asset: str, kind: str, **options: Any
) -> Callable[[Callable[..., Any]], dg.AssetsDefinition]:
    """The decorator of an asset that opens the store."""
    options |= step_options(names)
    decorate = dg.asset(key=names.key(asset), group_name=names.store, kinds={kind}, **options)
    return cast("Callable[[Callable[..., Any]], dg.AssetsDefinition]", decorate)


def logs(names: Names) -> dg.AssetSpec:
    description = "What the agents logged: the files of every source. Each run notes here what it read."
    return dg.AssetSpec(names.key("logs"), description=description, group_name=names.store)


def episodes(names: Names, days: dg.DailyPartitionsDefinition, upstream: list[Any]) -> dg.AssetsDefinition:
    def read(context: dg.AssetExecutionContext) -> dg.MaterializeResult[None]:
        """The logs' events, one row each, by UTC day. A run takes every new record, whatever its day."""
        factfold = factfold_of(context, names)
        with factfold.pipeline(context, is_step_of_run=True) as pipeline:
            totals = asdict(pipeline.ingest(factfold.period_to_read_again(context)))
            counts = day_counts(pipeline.warehouse)
            keep_warnings(context, names, pipeline)
        context.log_event(dg.AssetObservation(names.key("logs"), metadata=totals))
        chosen = context.partition_keys if chosen_days(context) else []
        for day in chosen:
            context.add_asset_metadata(day_metadata(counts.get(day, DayCounts())), partition_key=day)
        for event in day_events(names, days_to_report(context, names, days, counts, besides=chosen)):
            context.log_event(event)
        return dg.MaterializeResult(metadata=None if chosen else totals)

    with warnings.catch_warnings(action="ignore", category=dg.BetaWarning):
        return store_asset(
            names,
            "episodes",
            "duckdb",
            deps=[names.key("logs"), *upstream],
            partitions_def=days,
            backfill_policy=dg.BackfillPolicy.single_run(),
            metadata=columns.of_episodes(),
        )(read)


def statements(names: Names) -> dg.AssetsDefinition:
    @store_asset(
        names,
        "statements",
        "duckdb",
        deps=[names.key("episodes")],
        metadata=columns.of_statements(names),
    )
    def extract(context: dg.AssetExecutionContext) -> dg.MaterializeResult[None]:
        """What subjects said of themselves, one row for each claim in a message."""
        with factfold_of(context, names).pipeline(context, is_step_of_run=True) as pipeline:
            extracted = pipeline.extract()
            keep_warnings(context, names, pipeline)
            figures = asdict(extracted)
            if error := figures.pop("llm_error"):
                raise FactfoldError(error)
            return dg.MaterializeResult(metadata=figures)

    return extract


def candidate_facts(names: Names) -> dg.AssetsDefinition:
    @store_asset(
        names,
        "candidate_facts",
        "duckdb",
        deps=[names.key("episodes"), names.key("statements")],
        metadata=columns.of_candidate_facts(names),
    )
    def count_votes(context: dg.AssetExecutionContext) -> dg.MaterializeResult[None]:
        """The votes' result, one row a fact. It lasts for one run, and agents do not see it."""
        factfold = factfold_of(context, names)
        with factfold.pipeline(context, is_step_of_run=True) as pipeline:
            candidate = factfold.candidate(context, pipeline)
            return dg.MaterializeResult(
                metadata={
                    "dagster/row_count": candidate.tables["facts"].num_rows,
                    "as_of": candidate.as_of.isoformat(),
                    "subjects_voted": candidate.subjects_voted,
                    **table_counts(candidate.tables),
                }
            )

    return count_votes


def checks(names: Names) -> dg.AssetChecksDefinition:
    @dg.multi_asset_check(
        name=names.of("checks"),
        specs=[
            dg.AssetCheckSpec(name, asset=names.key("candidate_facts"), description=rule, blocking=True)
            for name, rule in CHECKS.items()
        ],
        can_subset=True,
        **step_options(names),
    )
    def check(context: dg.AssetCheckExecutionContext) -> Iterator[dg.AssetCheckResult]:
        factfold = factfold_of(context, names)
        with factfold.pipeline(context, is_step_of_run=True) as pipeline:
            factfold.candidate(context, pipeline)
            reasons = pipeline.check()
        selected = sorted(key.name for key in context.selected_asset_check_keys)
        failures = {name: for_dagster(reasons[name]) for name in selected if name in reasons}
        for name in selected:
            yield dg.AssetCheckResult(
                check_name=name, passed=name not in failures, description=failures.get(name)
            )
        with plain_failures():
            # Dagster's own error would name the checks, and not the remedy.
            _refuse(failures.values())

    return check


def facts(names: Names, freshness: dg.FreshnessPolicy) -> dg.AssetsDefinition:
    @store_asset(
        names,
        "facts",
        "parquet",
        deps=[names.key("candidate_facts")],
        metadata=columns.of_facts(names),
        freshness_policy=freshness,
        check_specs=[
            dg.AssetCheckSpec(
                NO_WARNINGS,
                asset=names.key("facts"),
                description="The run gave no warning that is not accepted.",
            )
        ],
    )
    def publish(context: dg.AssetExecutionContext) -> Iterator[dg.MaterializeResult[None]]:
        """The published table that agents read, one row for each current fact."""
        factfold = factfold_of(context, names)
        with factfold.pipeline(context, is_step_of_run=True, is_last=True) as pipeline:
            candidate = factfold.candidate(context, pipeline)
            _refuse(pipeline.check().values())
            published = pipeline.publish()
            outcome = "published" if published else "held" if pipeline.is_held else "unchanged"
            metadata: dict[str, Any] = {"published": published is not None, "outcome": outcome}
            # While publishing is held, the store may have no version yet.
            if current := pipeline.store.table.latest():
                metadata |= version_metadata(current, pipeline.decisions, is_new=published is not None)
            remove_outdated_previews(context, names, pipeline.decisions)
            metadata |= preview(pipeline.config, candidate.tables["facts"])
        keep_warnings(context, names, pipeline)
        verdict = warnings_result(context, names, pipeline.config.accept_warnings)
        yield dg.MaterializeResult(metadata=metadata, check_results=[verdict])

    return publish


def _refuse(reasons: Collection[str]) -> None:
    if reasons:
        raise FactfoldError(" ".join(["Nothing was published.", *map(for_dagster, reasons)]))
