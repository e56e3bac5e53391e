"""The run's warnings, as a check. They travel in the run's tags, since each step may have its own process."""

import json
from collections.abc import Collection

import dagster as dg

from factfold.orchestration.names import Names
from factfold.orchestration.redaction import for_dagster
from factfold.pipeline import Pipeline
from factfold.pipeline.impersonal import impersonal_warning

NO_WARNINGS = "no_warnings"


def keep_warnings(context: dg.AssetExecutionContext, names: Names, pipeline: Pipeline) -> None:
    kept = _kept(context, names)
    given = (
        [each.code, for_dagster(impersonal_warning(each, pipeline.config))] for each in pipeline.warnings
    )
    if new := [warning for warning in given if warning not in kept]:
        context.instance.add_run_tags(context.run.run_id, {_tag(context, names): json.dumps(kept + new)})


def warnings_result(
    context: dg.AssetExecutionContext, names: Names, accepted: Collection[str]
) -> dg.AssetCheckResult:
    found = _kept(context, names)
    return dg.AssetCheckResult(
        check_name=NO_WARNINGS,
        passed=all(code in accepted for code, _ in found),
        severity=dg.AssetCheckSeverity.WARN,
        description=" ".join(message for _, message in found) or None,
        metadata={"warnings": len(found), "codes": ", ".join(dict.fromkeys(code for code, _ in found))},
    )


def _kept(context: dg.AssetExecutionContext, names: Names) -> list[list[str]]:
    run = context.instance.get_run_by_id(context.run.run_id) or context.run
    kept: list[list[str]] = json.loads(run.tags.get(_tag(context, names), "[]"))
    return kept


def _tag(context: dg.AssetExecutionContext, names: Names) -> str:
    # The UI hides this prefix. A re-execution inherits tags, so the run's id keeps its warnings apart.
    return f".dagster/{names.store}/{context.run.run_id[:8]}"
