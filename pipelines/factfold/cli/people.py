"""Commands with which people see, correct and erase what is known about them."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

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
from factfold.common.names import COHORT_SUBJECT, DEFAULT_TENANT
from factfold.errors import ConfigError

if TYPE_CHECKING:
    from factfold.config.settings import Config
    from factfold.privacy.receipt import Receipt

Subjects = Annotated[
    list[str] | None, typer.Argument(help="Whom, as the logs name them.", show_default=False)
]
SubjectsFile = Annotated[
    Path | None,
    typer.Option(
        "--from-file", help="More subjects: one on each line, or a CSV file with a `subject` column."
    ),
]
Yes = Annotated[bool, typer.Option("--yes", help="Erase. Without this, only show what would go.")]


def forget(
    subjects: Subjects = None,
    from_file: SubjectsFile = None,
    fact: Annotated[
        str | None, typer.Option(help="Only the fact with this id, which `facts SUBJECT` shows.")
    ] = None,
    predicate: Annotated[str | None, typer.Option(help="Only this predicate.")] = None,
    entity: Annotated[str | None, typer.Option(help="Only for this entity or context.")] = None,
    value: Annotated[str | None, typer.Option(help="Only this value of the predicate.")] = None,
    episode: Annotated[str | None, typer.Option(help="Only this episode.")] = None,
    yes: Yes = False,
    config: ConfigOption = None,
    store: StoreOption = None,
    tenant: TenantOption = DEFAULT_TENANT,
    output: FormatOption = Format.table,
) -> None:
    """Erase people, or one thing about them, from the store and all its versions."""
    from factfold.pipeline.forget import Request, forget_with

    settings = configuration(config, store)
    named = _named(subjects, from_file, settings, tenant)
    request = Request(named, tenant, predicate, episode, value=value, entity=entity, fact_id=fact)
    _print_receipt(forget_with(settings, request, confirmed=yes), output)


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
    from factfold.pipeline.forget import Request, forget_with

    settings = configuration(config, store)
    request = Request(_named(subjects, from_file, settings, tenant), tenant, is_opt_out=True)
    _print_receipt(forget_with(settings, request, confirmed=yes), output)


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
        forgetting.opt_in(pipeline.store, pipeline.decisions, tenant, subjects)
    say("Events from now on count again. Earlier ones stay forgotten.")


def correct(
    subject: SubjectArgument,
    predicate: Annotated[str, typer.Argument(help="The predicate.")],
    value: Annotated[
        str | None, typer.Argument(help="The value. --remove and --undo can do without.")
    ] = None,
    reason: Annotated[str | None, typer.Option(help="Why. `explain` and `decisions` show it.")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Keep the value out of the table.")] = False,
    replaces: Annotated[
        str | None, typer.Option(help="The value that the pinned one takes the place of.")
    ] = None,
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
    from factfold.pipeline import forget as deciding
    from factfold.pipeline import open_pipeline

    if remove and undo:
        raise ConfigError("Pass either --remove or --undo.")
    action: deciding.Action = "undo" if undo else "remove" if remove else "pin"
    with open_pipeline(configuration(config, store), create=False) as pipeline:
        summary = deciding.correct(
            pipeline, action, tenant, subject, predicate, value, entity, reason, replaces=replaces
        )
    _print_outcome(summary, output)


def requests(
    subject: Annotated[str | None, typer.Argument(help="Only this subject's.", show_default=False)] = None,
    dismiss: Annotated[
        str | None, typer.Option(metavar="ID", help="This request was misread: bring back what it took out.")
    ] = None,
    config: ConfigOption = None,
    store: StoreOption = None,
    tenant: TenantOption = DEFAULT_TENANT,
    output: FormatOption = Format.table,
) -> None:
    """List the requests to forget that users made in chat, or dismiss one."""
    from factfold.pipeline import open_pipeline
    from factfold.pipeline.forget import dismiss_request
    from factfold.privacy.requests import requests_to_forget

    if dismiss is not None:
        with open_pipeline(configuration(config, store), create=False) as pipeline:
            summary = dismiss_request(pipeline, dismiss)
        _print_outcome(summary, output)
        return
    rows = requests_to_forget(store_location(config, store), tenant, subject)
    if output is not Format.json:
        rows = [row | {"facts": "; ".join(map(_in_words, row["facts"]))} for row in rows]
    columns = ["id", "subject", "asked_at", "status", "erase_at", "quote", "facts", "messages"]
    print_rows(rows, output, columns, empty="No one has asked in chat to have something forgotten.")


def rekey(
    yes: Annotated[
        bool, typer.Option("--yes", help="Change the key. Without this, only check both keys.")
    ] = False,
    config: ConfigOption = None,
    store: StoreOption = None,
) -> None:
    """Move the store from the key in FACTFOLD_KEY to the one in FACTFOLD_NEW_KEY."""
    from factfold.pipeline.rekeying import change_key

    owed = change_key(configuration(config, store), confirmed=yes)
    if not yes:
        note("Both keys are fine. Nothing was changed: pass --yes to go ahead.")
        raise typer.Exit(1)
    say("The store has the new key. Set FACTFOLD_KEY to it everywhere, and restart servers and readers.")
    _print_owed(owed)
    if owed:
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


def _named(subjects: list[str] | None, file: Path | None, config: "Config", tenant: str) -> list[str]:
    from factfold.privacy.subjects import subjects_in

    return [*(subjects or ()), *(subjects_in(file.read_bytes(), config, tenant, str(file)) if file else ())]


def _in_words(fact: dict[str, Any]) -> str:
    whose = f" of {fact['entity']}" if fact["entity"] else ""
    return f"{fact['predicate']}{whose}: {fact['object']}"


def _print_outcome(summary: dict[str, Any], output: Format) -> None:
    print_record(summary, output, f"Recorded. {outcome(summary)}")
    for blocked in summary["blocked"]:
        note(f"Blocked: {blocked}")
    if summary["blocked"]:
        raise typer.Exit(1)


def _print_owed(owed: Sequence[str]) -> None:
    for reason in owed:
        note(f"Still owed: {reason}")


def _print_receipt(receipt: "Receipt", output: Format) -> None:
    part = "" if receipt.scope == "subject" else f"one {receipt.scope} of "
    kept_out = f"up to {receipt.cutoff:%Y-%m-%d %H:%M:%S} UTC" if receipt.cutoff else "of any date"
    lines = [
        f"{'Erased' if receipt.erased else 'This would erase'} {part}{receipt.subjects:,} subject(s) of the tenant "
        f"`{receipt.tenant}` from the warehouse and {receipt.versions:,} version(s):",
        f"{receipt.facts:,} fact(s), {receipt.events:,} event(s), {receipt.sentences:,} sentence(s) of "
        f"{receipt.messages:,} message(s), and {receipt.corrections:,} correction(s).",
        *map(printable, _listing(receipt)),
        f"Such evidence {kept_out} {'is' if receipt.erased else 'would be'} kept out if the logs are read again.",
        "Factfold cannot reach:",
        *(f"- {place}" for place in receipt.out_of_reach),
    ]
    record = asdict(receipt)
    if receipt.erased:
        del record["listed_facts"], record["listed_sentences"], record["listed_unknown"]
    print_record(record, output, "\n".join(lines))
    if not receipt.erased:
        note("Nothing was erased. Pass --yes to go ahead; it cannot be undone.")
    for reason in receipt.blocked:
        note(f"The published counts still include the episode, since the next version is blocked: {reason}")
    _print_owed(receipt.owed)
    if receipt.blocked or receipt.owed or not receipt.erased:
        raise typer.Exit(1)


def _listing(receipt: "Receipt") -> Iterator[str]:
    def whose(row: dict[str, Any]) -> str:
        if row["subject"] == COHORT_SUBJECT:
            return "shared, "
        return f"{row['subject']}, " if receipt.subjects > 1 else ""

    if receipt.listed_unknown:
        names = ", ".join(f"`{name}`" for name in receipt.listed_unknown)
        yield f"The store has never seen {names}. Check the spelling; the opt-out would hold all the same."
    yield from ["Facts:"] * bool(receipt.listed_facts)
    for fact in receipt.listed_facts:
        yield f"- {whose(fact)}{_in_words(fact)}{'' if fact['is_current'] else ' (not current)'}"
    yield from ["Sentences:"] * bool(receipt.listed_sentences)
    for said in receipt.listed_sentences:
        yield f"- {whose(said)}{said['time']:%Y-%m-%d}, {said['role']}: {said['text']}"
