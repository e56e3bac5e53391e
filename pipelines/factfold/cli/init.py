"""`factfold init`."""

import os
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from factfold.cli.options import DEFAULT_CONFIG, ConfigOption, Format, FormatOption, StoreOption
from factfold.cli.output import note, print_json, print_rows, print_table, say
from factfold.common.names import PLACEHOLDER
from factfold.errors import ConfigError, FactfoldError

if TYPE_CHECKING:
    from factfold.analysis.propose.proposal import Proposal
    from factfold.analysis.propose.sample import Sample
    from factfold.analysis.propose.trial import Trial
    from factfold.config.source import Source
    from factfold.ingest.tables.finding import Found


@dataclass
class _Part:
    """One source of the configuration."""

    proposal: "Proposal"
    sample: "Sample"
    paths: list[str]
    trial: "Trial | None" = None


def init(
    logs: Annotated[
        list[str], typer.Argument(help="Files, folders or globs, or one database.", show_default=False)
    ],
    subject: Annotated[str | None, typer.Option(help="The field that says whose record it is.")] = None,
    time: Annotated[
        str | None, typer.Option(help="The field that says when, or a date for logs that have none.")
    ] = None,
    id_paths: Annotated[
        list[str] | None, typer.Option("--id", help="The field that names an event. May be repeated.")
    ] = None,
    episode: Annotated[
        list[str] | None, typer.Option(help="The field that names an episode. May be repeated.")
    ] = None,
    tenant: Annotated[str | None, typer.Option(help="The field that names the tenant.")] = None,
    time_format: Annotated[str | None, typer.Option(help="How times are written, such as %d/%m/%Y.")] = None,
    encoding: Annotated[str, typer.Option(help="The logs' text encoding.")] = "utf-8",
    config: ConfigOption = None,
    store: StoreOption = None,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing configuration.")] = False,
    output: FormatOption = Format.table,
    query: Annotated[str | None, typer.Option(help="What to read of a database.")] = None,
    cursor: Annotated[str | None, typer.Option(help="A column of the query that grows.")] = None,
    alias: Annotated[str | None, typer.Option(help="The field with a subject's other id.")] = None,
) -> None:
    """Look at logs and write a commented factfold.yaml for them."""
    from factfold.analysis.propose.document import document
    from factfold.ingest.tables.finding import find_logs

    target = config or DEFAULT_CONFIG
    if os.path.lexists(target) and not force:
        raise ConfigError(
            f"{target} already exists. Pass --force to replace it, or --config to write another."
        )
    folder = target.resolve().parent
    store_folder = Path(store).resolve() if store else folder / "factfold-store"
    source = _source(logs, query=query, cursor=cursor, encoding=encoding, time_format=time_format)
    single = {"subject": subject, "alias": alias, "time": time, "tenant": tenant}
    given = {role: [path] for role, path in single.items() if path} | {
        "id": id_paths or [],
        "episode": episode or [],
    }
    found_logs = find_logs(source, (str(store_folder), str(target.resolve())))
    parts = _parts(found_logs, source, given, logs)
    for part in parts:
        part.proposal.store = os.path.relpath(store_folder, folder)
        part.proposal.database = _database_settings(source, folder)
        for path, problem in part.sample.errors.items():
            note(f"Warning: cannot read {path}: {problem}.")
        if part.proposal.warning:
            note(f"Warning: {part.proposal.warning}")
        elif not part.proposal.open_settings:
            part.trial = _try(part.proposal, part.sample)
    folder.mkdir(parents=True, exist_ok=True)
    first, *others = ((part.proposal, [_from(folder, entry) for entry in part.paths]) for part in parts)
    target.write_text(document(*first, *others), encoding="utf-8")
    if output is Format.json:
        found = [_in_json(part) for part in parts]
        print_json({"config": str(target), **found[0], **({"other_sources": found[1:]} if others else {})})
    elif output.is_csv:
        rows = [row for part in parts for row in _predicate_rows(part)]
        print_rows(rows, output, ["predicate", "from", "facts", "examples"])
    else:
        for part in parts:
            _report(part)
        _say_what_follows([part.proposal for part in parts], target)


def _parts(found: "Found", source: "Source", given: dict[str, list[str]], logs: list[str]) -> list[_Part]:
    """What to propose for each kind of log."""
    from factfold.analysis.propose.kinds import by_kind, patterns_for
    from factfold.analysis.propose.proposal import propose
    from factfold.analysis.propose.sample import columns, take_sample

    wanted = [path for paths in given.values() for path in paths]
    if not (kinds := by_kind(found, source)):
        sample = take_sample(found, source, wanted)
        return [_Part(propose(sample, source, given), sample, logs)]
    samples = [take_sample(found._replace(files=files), source, wanted) for files in kinds.values()]
    fields = [{path.lower() for path in columns(sample.records())} for sample in samples]
    parts: list[_Part] = []
    for files, sample, own in zip(kinds.values(), samples, fields, strict=True):
        # An option is for the kinds that have its field.
        foreign = set().union(*fields) - own
        fitting = {
            role: [each for each in paths if each.lower() not in foreign] for role, paths in given.items()
        }
        proposal = propose(sample, source, fitting)
        if proposal.format == "events" and "subject" in proposal.open_settings:
            # An export has such files beside its conversations.
            note(
                f"Left out {len(files):,} file(s) that show no subject, such as {files[0].path}. "
                "If they are logs, name the field with --subject."
            )
            continue
        # A rule reads its field in every source.
        earlier = {each.name: each.path for part in parts for each in part.proposal.predicates}
        proposal.predicates = [each for each in proposal.predicates if earlier.get(each.name) != each.path]
        for each in (each for each in proposal.predicates if each.name in earlier):
            each.name = f"{proposal.format}_{each.name}"
        others = [file for each in kinds.values() if each is not files for file in each]
        parts.append(_Part(proposal, sample, patterns_for(files, others, source.path)))
    return parts


def _in_json(part: _Part) -> dict[str, object]:
    proposal = part.proposal
    found: dict[str, object] = {"format": proposal.format, "fields": proposal.fields}
    found["predicates"] = _predicate_rows(part)
    found |= {"extractors": _extractors(proposal, part.trial)} if proposal.has_messages else {}
    return found | {"open_settings": proposal.open_settings}


def _source(logs: list[str], **settings: str | None) -> "Source":
    from pydantic import ValidationError

    from factfold.analysis.propose.databases import database_among, only_query
    from factfold.config.load import anchored
    from factfold.config.source import Source
    from factfold.ingest.files import find_files

    place: dict[str, object]
    if database := database_among(logs):
        place = {"database": database, "query": settings["query"] or only_query(database)}
    else:
        place = {"path": (patterns := [anchored(entry, Path.cwd()) for entry in logs])}
        for entry, pattern in zip(logs, patterns, strict=True):
            if not find_files([pattern]):
                raise ConfigError(f"No file matches {entry}.")
    try:
        return Source.model_validate(settings | place)
    except ValidationError as error:
        raise ConfigError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None


def _database_settings(source: "Source", folder: Path) -> dict[str, str]:
    from factfold.config.source import is_postgres
    from factfold.ingest.tables.drivers import without_password

    if not source.database:
        return {}
    address = source.database.get_secret_value()
    written = without_password(source.database) if is_postgres(source.database) else _from(folder, address)
    if is_postgres(source.database) and written != address:
        note("The password is left out of the configuration. Put it in PGPASSWORD or ~/.pgpass.")
    settings = {"database": written, "query": source.query, "cursor": source.cursor}
    return {key: value for key, value in settings.items() if value}


def _from(folder: Path, entry: str) -> str:
    """Spells a path for a configuration in `folder`. One that shares only the root stays absolute."""
    if entry.startswith("s3://"):
        return entry
    path = os.path.normpath(Path.cwd() / Path(entry).expanduser())
    is_near = Path(path).parts[:2] == folder.parts[:2]
    return os.path.relpath(path, folder) if is_near else path


def _try(proposal: "Proposal", sample: "Sample") -> "Trial | None":
    from factfold.analysis.propose.trial import try_out

    note(f"Trying the rules on {len(sample.texts):,} record(s).")
    try:
        trial = try_out(proposal, sample)
    except FactfoldError as error:
        note(f"Warning: a trial run stopped. {error}")
        return None
    proposal.as_of = "latest" if trial.is_old else "now"
    for candidate in proposal.predicates:
        candidate.facts = trial.facts[candidate.name]
    return trial


def _extractors(proposal: "Proposal", trial: "Trial | None") -> list[dict[str, str]]:
    """Says what each extractor costs and finds. Every figure is the trial's."""
    found, cost = "", "calls to a model; `factfold run --dry-run` counts them"
    if trial:
        voted = {candidate.name for candidate in proposal.predicates}
        stated = sum(count for name, count in trial.facts.items() if name not in voted)
        found = f": {stated:,} fact(s) here"
        cost = f"about {trial.llm_calls:,} call(s) and {trial.llm_input_tokens:,} input tokens here"
    return [
        {
            "extract": "patterns",
            "costs": "no model and no key",
            "finds": f"plain statements in English{found}",
        },
        {
            "extract": "llm",
            "costs": cost,
            "finds": "statements in any wording or language, and which earlier facts they end",
        },
    ]


def _predicate_rows(part: _Part) -> list[dict[str, object]]:
    rows: dict[str, dict[str, object]] = {
        each.name: {
            "from": each.path,
            "facts": each.facts,
            "examples": ", ".join(each.examples),
            "per": each.per,
            "prediction": each.prediction,
        }
        for each in part.proposal.predicates
    }
    for name, count in sorted(part.trial.facts.items() if part.trial else ()):
        rows.setdefault(
            name, {"from": "(stated)", "facts": count, "examples": None, "per": None, "prediction": None}
        )
    return [{"predicate": name, **row} for name, row in rows.items()]


def _report(part: _Part) -> None:
    proposal, sample, trial, rows = part.proposal, part.sample, part.trial, _predicate_rows(part)
    facts = trial.facts if trial else None
    say(f"Format: {proposal.format}")
    for role, paths in proposal.fields.items():
        say(f"{role.capitalize()}: {', '.join(paths)}")
    say()
    if rows:
        contexts = ["per"] * any(row["per"] for row in rows)
        print_table(rows, ["predicate", "from", *contexts, *["facts"] * (facts is not None), "examples"])
        say()
    elif proposal.format == "events":
        say("No field has just a few short values. Name the fields to vote on under `predicates`.")
    if facts is not None and not facts:
        say("A trial run gave no facts. A habit needs 3 episodes of one subject that mostly agree.")
    if proposal.has_messages:
        for each in _extractors(proposal, trial):
            say(f"`extract: {each['extract']}` finds {each['finds']}. It needs {each['costs']}.")
        say("`patterns` is set. If you have a model, choose `llm`: its section is at the end of the file.\n")
    if proposal.is_dated_today:
        say("These logs have no times, so all are dated today. --time gives another date.")
    if facts is not None and not sample.is_whole:
        say(f"The counts are for a sample of {len(sample.texts):,} records. The whole logs will give others.")


def _say_what_follows(proposals: list["Proposal"], target: Path) -> None:
    open_settings = {name: advice for each in proposals for name, advice in each.open_settings.items()}
    if all(each.as_of == "latest" for each in proposals):
        say("These logs are old enough for facts to be stale today, so `as_of` is `latest`.")
    command = (
        "factfold run" if target == DEFAULT_CONFIG else f"factfold run --config {shlex.quote(str(target))}"
    )
    if not open_settings:
        say(f"Wrote {target}. Look it over, then type: {command}")
        return
    say(f"Wrote {target}. Fill in what it marks {PLACEHOLDER}:")
    for setting, advice in open_settings.items():
        say(f"  {setting}: {advice}.")
    flags = " and ".join(f"--{setting.replace('_', '-')}" for setting in open_settings)
    say(f"Then type: {command}\nOr run `factfold init` again with --force and {flags}.")
