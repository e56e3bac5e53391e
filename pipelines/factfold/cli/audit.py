"""Commands with which an operator reviews the table and the decisions about it."""

from typing import Annotated, Any

import typer

from factfold.cli.options import (
    ConfigOption,
    Format,
    FormatOption,
    StoreOption,
    TenantOption,
    VersionOption,
    configuration,
    store_location,
)
from factfold.cli.output import print_json, print_rows, print_table, say
from factfold.common.names import DEFAULT_TENANT

_SCREEN_ROWS = 50
_FINDINGS = {
    "contested": "Contested: the last three votes went to other values",
    "stale": "Stale: confidence has decayed below `review_below`",
    "protected": "Inferred on a protected predicate",
    "asked to forget": "Asked to forget: no longer served, and erased after 30 days. See `factfold requests`",
}
_FACT_COLUMNS = [
    *("subject", "entity", "predicate", "object", "basis", "status"),
    *("confidence", "evidence_count", "total_count", "last_supported_at"),
]
_GROUP_COLUMNS = ["predicate", "object", "group", "group_size", "subjects", "share", "overall_share"]


def audit(
    group_by: Annotated[
        str | None, typer.Option(help="Compare the groups that this predicate's values make.")
    ] = None,
    min_group: Annotated[int, typer.Option(min=1, help="Hide groups of fewer subjects.")] = 10,
    config: ConfigOption = None,
    store: StoreOption = None,
    tenant: TenantOption = DEFAULT_TENANT,
    version: VersionOption = None,
    output: FormatOption = Format.table,
) -> None:
    """List doubtful and protected facts, requests to forget, and how often each group gets each inferred fact."""
    from factfold.analysis import audit

    protected = None
    if config or not store:
        settings = configuration(config, None)
        protected = [name for name, rule in settings.rules.items() if rule.protected]
        store = store or str(settings.store)
    report = audit.audit(store, tenant, version, protected, group_by, min_group)
    if output is Format.json:
        print_json(report)
    elif output is Format.table:
        _print_report(report, min_group)
    elif group_by is None:
        print_rows(report["findings"], output, ["finding", "fact_id", *_FACT_COLUMNS])
    else:
        print_rows(report["groups"], output, _GROUP_COLUMNS)


def decisions(
    subject: Annotated[str | None, typer.Argument(help="Only this subject's, even if forgotten.")] = None,
    config: ConfigOption = None,
    store: StoreOption = None,
    tenant: TenantOption = DEFAULT_TENANT,
    output: FormatOption = Format.table,
) -> None:
    """List erasures, opt-outs and corrections. People appear as keyed hashes."""
    from factfold.privacy.decision_log import decision_log

    rows = decision_log(store_location(config, store), tenant, subject)
    print_rows(
        rows, output, ["at", "action", "subject_key", "predicate", "reason"], empty="No decision is recorded."
    )


def _print_report(report: dict[str, Any], min_group: int) -> None:
    say(f"Version {report['version']}, as of {report['as_of']:%Y-%m-%d}, tenant `{report['tenant']}`.")
    for finding, title in _FINDINGS.items():
        rows = [row for row in report["findings"] if row["finding"] == finding]
        has_entity = any(row["entity"] for row in rows)
        _print_section(title, rows, [name for name in _FACT_COLUMNS if name != "entity" or has_entity])
    if report["group_by"] is not None:
        _print_section(f"Inferred facts by `{report['group_by']}`", report["groups"], _GROUP_COLUMNS)
        if report["hidden_groups"]:
            say(f"{report['hidden_groups']:,} group(s) of fewer than {min_group} subjects are hidden.")


def _print_section(title: str, rows: list[dict[str, Any]], columns: list[str]) -> None:
    say(f"\n{title} ({len(rows):,})")
    if rows:
        print_table(rows[:_SCREEN_ROWS], columns)
    if len(rows) > _SCREEN_ROWS:
        say(f"These are the first {_SCREEN_ROWS}. `--format csv` prints all.")
