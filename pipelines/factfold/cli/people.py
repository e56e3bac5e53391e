"""Commands with which people see, correct and erase what is known about them."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from factfold.cli.options import (
    ConfigOption,
    Format,
    FormatOption,
    StoreOption,
    SubjectArgument,
    TenantOption,
    configuration,
    store_location,
)
from factfold.cli.output import note, print_json, print_record, print_rows, printable, say
from factfold.cli.running import outcome
from factfold.common.names import DEFAULT_TENANT
from factfold.errors import ConfigError

if TYPE_CHECKING:
    from factfold.privacy.forgetting import Receipt

Subjects = Annotated[
    list[str] | None, typer.Argument(help="Whom, as the logs name them.", show_default=False)
]
SubjectsFile = Annotated[Path | None, typer.Option("--from-file", help="More subjects, one on each line.")]
Yes = Annotated[bool, typer.Option("--yes", help="Erase. Without this, only show what would go.")]


def forget(
    subjects: Subjects = None,
    from_file: SubjectsFile = None,
    predicate: Annotated[str | None, typer.Option(help="Only this predicate.")] = None,
    value: Annotated[str | None, typer.Option(help="Only this value of the predicate.")] = None,
    episode: Annotated[str | None, typer.Option(help="Only this episode.")] = None,
    yes: Yes = False,
    config: ConfigOption = None,
    store: StoreOption = None,
    tenant: TenantOption = DEFAULT_TENANT,
    output: FormatOption = Format.table,
) -> None:
    """Erase people from the store and all its versions."""
    from factfold.pipeline import open_pipeline
    from factfold.privacy.forgetting import Request, forget_in

    request = Request(_named(subjects, from_file), tenant, predicate, episode, value=value)
    with open_pipeline(configuration(config, store), create=False, is_preview=not yes) as pipeline:
        receipt = forget_in(pipeline, request, confirmed=yes)
    _print_receipt(receipt, output)


def opt_out(
    subjects: Subjects = None,
    from_file: SubjectsFile = None,
    yes: Yes = False,
    config: ConfigOption = None,
    store: StoreOption = None,
    tenant: TenantOption = DEFAULT_TENANT,
    output: FormatOption = Format.table,
) -> None:
    """Forget people, and ignore their future events too."""
    from factfold.pipeline import open_pipeline
    from factfold.privacy.forgetting import Request, forget_in

    request = Request(_named(subjects, from_file), tenant, is_opt_out=True)
    with open_pipeline(configuration(config, store), is_preview=not yes) as pipeline:
        receipt = forget_in(pipeline, request, confirmed=yes)
    _print_receipt(receipt, output)


def opt_in(
    subjects: Annotated[list[str], typer.Argument(help="Who had opted out.")],
    config: ConfigOption = None,
    store: StoreOption = None,
    tenant: TenantOption = DEFAULT_TENANT,
) -> None:
    """Count people's events again from now on."""
    from factfold.pipeline import open_pipeline
    from factfold.privacy import forgetting

    with open_pipeline(configuration(config, store), create=False) as pipeline:
        forgetting.opt_in(pipeline, tenant, subjects)
    say("Events from now on count again. Earlier ones stay forgotten.")


def correct(
    subject: SubjectArgument,
    predicate: Annotated[str, typer.Argument(help="The predicate.")],
    value: Annotated[
        str | None, typer.Argument(help="The value. --remove and --undo can do without.")
    ] = None,
    reason: Annotated[str | None, typer.Option(help="Why. `explain` and `decisions` show it.")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Keep the value out of the table.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take a correction back.")] = False,
    entity: Annotated[
        str | None, typer.Option(help="The context, or the subject's thing, that the fact is about.")
    ] = None,
    config: ConfigOption = None,
    store: StoreOption = None,
    tenant: TenantOption = DEFAULT_TENANT,
    output: FormatOption = Format.table,
) -> None:
    """Pin a fact or remove one, whatever the evidence says, and publish that."""
    from factfold.pipeline import open_pipeline
    from factfold.privacy import corrections

    if remove and undo:
        raise ConfigError("Pass either --remove or --undo.")
    action: corrections.Action = "undo" if undo else "remove" if remove else "pin"
    with open_pipeline(configuration(config, store), create=False) as pipeline:
        summary = corrections.correct(pipeline, action, tenant, subject, predicate, value, entity, reason)
    print_record(summary, output, f"Recorded. {outcome(summary)}")
    for blocked in summary["blocked"]:
        note(f"Blocked: {blocked}")
    if summary["blocked"]:
        raise typer.Exit(1)


def export(
    subject: SubjectArgument,
    config: ConfigOption = None,
    store: StoreOption = None,
    tenant: TenantOption = DEFAULT_TENANT,
    output: FormatOption = Format.table,
) -> None:
    """Give everything held about a person: in sentences, or with all its evidence as JSON."""
    from factfold.privacy import export

    held = export.export(store_location(config, store), tenant, subject)
    if output is Format.json:
        print_json(held)
    elif output.is_csv:
        print_rows([{"sentence": sentence} for sentence in held["sentences"]], output, ["sentence"])
    else:
        for sentence in held["sentences"] or ["No fact is known."]:
            say(printable(sentence))
        messages = sum(event["text"] is not None for event in held["events"])
        say(
            f"\nThe store holds {len(held['events']):,} event(s) of this subject, {messages:,} of them messages. "
            "`--format json` gives them all."
        )


def _named(subjects: list[str] | None, file: Path | None) -> list[str]:
    try:
        lines = file.read_text(encoding="utf-8-sig").splitlines() if file else []
    except UnicodeDecodeError:
        raise ConfigError(f"{file} is not in UTF-8.") from None
    return [*(subjects or ()), *filter(str.strip, lines)]


def _print_receipt(receipt: "Receipt", output: Format) -> None:
    part = "" if receipt.scope == "subject" else f"one {receipt.scope} of "
    kept_out = f"up to {receipt.cutoff:%Y-%m-%d %H:%M:%S} UTC" if receipt.cutoff else "of any date"
    lines = [
        f"{'Erased' if receipt.erased else 'This would erase'} {part}{receipt.subjects:,} subject(s) of the tenant "
        f"`{receipt.tenant}` from the warehouse and {receipt.versions:,} version(s):",
        f"{receipt.events:,} event(s), {receipt.messages:,} message(s) and {receipt.corrections:,} correction(s).",
        f"Such evidence {kept_out} {'is' if receipt.erased else 'would be'} kept out if the logs are read again.",
        "Factfold cannot reach:",
        *(f"- {place}" for place in receipt.out_of_reach),
    ]
    print_record(asdict(receipt), output, "\n".join(lines))
    if not receipt.erased:
        note("Nothing was erased. Pass --yes to go ahead; it cannot be undone.")
    for reason in receipt.blocked:
        note(f"The published counts still include the episode, since the next version is blocked: {reason}")
    for reason in receipt.owed:
        note(f"Still owed: {reason} The next run tries again, and so does `factfold sinks --sync`.")
    if receipt.blocked or receipt.owed or not receipt.erased:
        raise typer.Exit(1)
