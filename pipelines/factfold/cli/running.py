"""Commands that build the table."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from factfold.cli.options import ConfigOption, Format, FormatOption, StoreOption, configuration
from factfold.cli.output import counted, note, print_record, printable
from factfold.cli.runs import store_despite_errors
from factfold.common.names import DEFAULT_TENANT
from factfold.errors import ConfigError

if TYPE_CHECKING:
    from factfold.config.settings import Config

AsOfOption = Annotated[
    str | None, typer.Option("--as-of", help="The table's time. A date is the end of that UTC day.")
]
AcceptRejects = Annotated[bool, typer.Option("--accept-rejects", help="Publish despite many rejects.")]
AcceptDeletes = Annotated[
    bool, typer.Option("--accept-deletes", help="Publish although most facts end or are contested.")
]
AllowOwed = Annotated[bool, typer.Option("--allow-owed-calls", help="Publish without some model replies.")]
Strict = Annotated[bool, typer.Option("--strict", help="Exit with 1 on a warning that is not accepted.")]


def run(
    config: ConfigOption = None,
    store: StoreOption = None,
    as_of: AsOfOption = None,
    scheduler: Annotated[str | None, typer.Option(help="A Dask scheduler's address.")] = None,
    accept_rejects: AcceptRejects = False,
    accept_deletes: AcceptDeletes = False,
    allow_owed_calls: AllowOwed = False,
    accept_new_ids: Annotated[
        bool,
        typer.Option("--accept-new-ids", help="Publish although erasures could not follow `fields.subject`."),
    ] = False,
    dry_run: Annotated[
        bool,
        typer.Option("--dry-run", help="Show what the run would change; call no model and change nothing."),
    ] = False,
    strict: Strict = False,
    output: FormatOption = Format.table,
) -> None:
    """Read new logs, count the votes, check the result and publish it."""
    from factfold import pipeline
    from factfold.publish.checks import Consent

    settings = configuration(config, store).at(as_of) if dry_run else _for_a_run(config, store, as_of)
    if scheduler:
        settings = settings.model_copy(update={"scheduler": scheduler})
    consent = Consent(accept_rejects, accept_deletes, allow_owed_calls, accept_new_ids)
    if not dry_run:
        report(pipeline.run(settings, consent, started_by="cli"), output, strict=settings if strict else None)
        return
    from factfold.pipeline.preview import preview

    summary = preview(settings, consent)
    print_record(summary, output, f"{_reading(summary)}\n{_forecast(summary)}")
    for reason in summary["blocked"]:
        note(f"The run would be blocked: {reason}")
    if strict and (summary["blocked"] or _unaccepted(summary, settings)):
        raise typer.Exit(1)


def rebuild(
    config: ConfigOption = None,
    store: StoreOption = None,
    as_of: AsOfOption = None,
    accept_rejects: AcceptRejects = False,
    accept_deletes: AcceptDeletes = False,
    allow_owed_calls: AllowOwed = False,
    output: FormatOption = Format.table,
) -> None:
    """Derive everything again from the stored evidence, by default at the last version's time."""
    from factfold.pipeline import open_pipeline
    from factfold.publish.checks import Consent
    from factfold.store.runs import Run

    consent = Consent(accept_rejects, accept_deletes, allow_owed_calls)
    settings = _for_a_run(config, store, as_of)
    with open_pipeline(settings, consent, run=Run(started_by="cli"), create=False) as steps:
        steps.discard_derived()
        steps.finish(None if as_of else steps.published_as_of())
    report(steps.summary(), output)


def drop(
    source: Annotated[str, typer.Option(help="The source's name, now or in the past.")],
    file: Annotated[str | None, typer.Option(help="Only this file of it.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Let the next run read dropped files again.")] = False,
    config: ConfigOption = None,
    store: StoreOption = None,
    output: FormatOption = Format.table,
) -> None:
    """Remove the evidence that came from a bad file or source."""
    from factfold.engine.workers import Workers
    from factfold.ingest import ledger
    from factfold.ingest.reconcile import reconcile
    from factfold.pipeline import open_pipeline

    paths = None
    if file:
        # As typed, or relative to the configuration, as paths in it are.
        folders = (Path(), config.resolve().parent if config else Path())
        paths = [file, *(os.path.normpath(folder.resolve() / file) for folder in folders)]
    with open_pipeline(configuration(config, store), create=False) as steps:
        with steps.warehouse.open() as shard:
            files = ledger.drop(shard, source, paths, undo=undo)
        reconcile(steps.warehouse, Workers())
    text = (
        f"The next `factfold run` reads {files:,} file(s) again."
        if undo
        else f"Dropped the evidence of {files:,} file(s). The next `factfold run` publishes the table without it.\n"
        "A dropped file is read again only when its content changes, or after `drop --undo`."
    )
    print_record({"source": source, "files": files}, output, text)


def report(summary: dict[str, Any], output: Format, *, strict: "Config | None" = None) -> None:
    """Prints a run's summary. Exits with 1 if it was blocked, or on a warning that `strict` does not accept."""
    lines = _reading(summary), _usage(summary), outcome(summary)
    print_record(summary, output, "\n".join(filter(None, lines)))
    for reason in summary["blocked"]:
        note(f"Blocked: {reason}")
    if strict and (codes := _unaccepted(summary, strict)):
        note(
            f"--strict fails on {', '.join(codes)}. To live with a warning, list it under `accept_warnings`."
        )
        raise typer.Exit(1)
    if summary["blocked"]:
        raise typer.Exit(1)


def _unaccepted(summary: dict[str, Any], config: "Config") -> list[str]:
    return sorted({warning["code"] for warning in summary["warnings"]} - {*config.accept_warnings})


def _for_a_run(config: Path | None, store: str | None, as_of: str | None) -> "Config":
    """Loads the configuration. A run that fails on it goes on record too."""
    from factfold.pipeline.recording import recording_failure
    from factfold.store.runs import Run

    try:
        return configuration(config, store).at(as_of)
    except ConfigError:
        with recording_failure(store_despite_errors(config, store), Run(started_by="cli")):
            raise


def outcome(summary: dict[str, Any]) -> str:
    if summary["published"]:
        return (
            "Published version {version} as of {as_of:%Y-%m-%d %H:%M} UTC: {total} "
            "({added:,} added, {updated:,} updated, {deleted:,} deleted)."
        ).format(total=counted(summary["facts"], "fact"), **summary)
    is_held = any(warning["code"] == "held" for warning in summary["warnings"])
    why = "Nothing was published" if summary["blocked"] or is_held else "Nothing has changed"
    return f"{why}. Version {summary['version']} stays current." if summary["version"] else f"{why}."


def _forecast(summary: dict[str, Any]) -> str:
    counts = "{added:,} added, {updated:,} updated, {deleted:,} deleted"
    lines = [f"A run would give {counted(summary['facts'], 'fact')} ({counts.format_map(summary)})."]
    if summary["undecided"]:
        lines.append(
            f"That includes {counted(summary['undecided'], 'fact')} of today that the model has yet to confirm."
        )
    for row in summary["predicates"]:
        lines.append(f"\n{printable(row['predicate'])}: {counts.format_map(row)}")
        for example in row["examples"]:
            tenant = None if example["tenant"] == DEFAULT_TENANT else example["tenant"]
            owner = " / ".join(filter(None, (tenant, example["subject"], example["entity"])))
            lines.append(printable(f"  {example['change']:6} {owner}: {example['object'] or '(sensitive)'}"))
    lines += [""] * bool(summary["predicates"])
    if summary["llm_owed"]:
        lines.append(
            "A run needs {llm_owed:,} call(s) to a model, with about {llm_owed_tokens:,} input tokens. "
            "What they find is not counted here.".format_map(summary)
        )
    return "\n".join([*lines, "Nothing was published, and the store is as it was."])


def _reading(summary: dict[str, Any]) -> str:
    if not summary["files_read"]:
        return "No new log was read."
    labels = {
        "duplicates": "duplicate{s}",
        "conflicts": "id{s} with conflicting records",
        "skipped": "skipped for having no subject",
        "rejected": "rejected",
        "erased": "kept out by an erasure",
    }
    events = counted(summary["events_read"], "event")
    read = f"Read {events} from {summary['files_read']:,} file(s): {summary['events_new']:,} new"
    return f"{read}{_figures(summary, labels)}."


def _usage(summary: dict[str, Any]) -> str:
    labels = {
        "llm_input_tokens": "input token{s}",
        "llm_output_tokens": "output token{s}",
        "llm_refused": "message{s} refused",
        "llm_ungrounded": "ungrounded claim{s}",
    }
    calls = summary["llm_calls"]
    return f"The model: {calls:,} call(s){_figures(summary, labels)}." if calls else ""


def _figures(summary: dict[str, Any], labels: dict[str, str]) -> str:
    return "".join(
        f", {summary[name]:,} {label.format(s='s' * (summary[name] != 1))}"
        for name, label in labels.items()
        if summary[name]
    )
