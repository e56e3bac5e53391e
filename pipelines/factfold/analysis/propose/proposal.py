"""Decides what to propose for some logs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from factfold.analysis.propose import roles
from factfold.analysis.propose.conversations import findings
from factfold.analysis.propose.experience import experience
from factfold.analysis.propose.predicates import Candidate, candidates
from factfold.analysis.propose.prediction import episode_field, with_predictions
from factfold.analysis.propose.sample import Column, Sample, columns
from factfold.common.times import parse_instant
from factfold.config.source import Fields, Format, Source
from factfold.errors import ConfigError, FactfoldError
from factfold.ingest.conversations.agent_logs import is_personal_log
from factfold.ingest.conversations.detect import detect_format
from factfold.ingest.missing_fields import nearest_fields
from factfold.ingest.readers.memories import export_format, names_users

_STATEMENT_FIELDS = ("predicate", "object", "op", "confidence", "entity")


@dataclass
class Proposal:
    format: Format
    encoding: str
    fields: dict[str, list[str]] = field(default_factory=dict)
    constants: dict[str, str] = field(default_factory=dict)
    null_values: list[str] = field(default_factory=list)
    time_format: str | None = None
    predicates: list[Candidate] = field(default_factory=list)
    # Each setting that the user must fill in, with advice on how.
    open_settings: dict[str, str] = field(default_factory=dict)
    as_of: str = "now"
    store: str = "factfold-store"
    # `database`, `query` and `cursor`, where they stand in place of `path`.
    database: dict[str, str] = field(default_factory=dict)
    imported_at: str | None = None
    warning: str | None = None
    # The logs have no times, so `constants` gives them today's date.
    is_dated_today: bool = False

    @property
    def has_statements(self) -> bool:
        return self.format in ("statements", "mem0", "zep")

    @property
    def has_messages(self) -> bool:
        return self.format != "events" and not self.has_statements


def propose(sample: Sample, source: Source, given: Mapping[str, Sequence[str]]) -> Proposal:
    """`given` has the paths that the user named, by role. They win over every guess."""
    records = sample.records()
    if not records:
        causes = "".join(f"\n{path}: {error}" for path, error in list(sample.errors.items())[:5])
        raise FactfoldError(
            f"These logs have no record in JSON, CSV, TSV or Parquet that can be read.{causes}"
        )
    if exported_by := export_format(records[:200]):
        return _import(exported_by, records, source, given)
    found = columns(records)
    proposal = Proposal(_format(records, found), source.encoding, time_format=source.time_format)
    built_in: set[str] = set()
    choices = found
    seen = (
        findings(source.model_copy(update={"format": proposal.format}), sample)
        if proposal.has_messages
        else None
    )
    if seen:
        built_in, choices, proposal.warning = seen.roles, columns(seen.calls), seen.warning
    times = roles.time_paths(found | choices)
    for role, paths in given.items():
        _take_given(proposal, role, paths, found)
    if proposal.format not in ("events", "statements", "chat"):
        # The other formats fix where these are, and their records hold many spans or messages each.
        found = {}
    _guess_roles(proposal, found, records, [path for path in times if path in found], built_in)
    mapped = [path for paths in proposal.fields.values() for path in paths]
    proposal.null_values = roles.null_values({} if proposal.has_messages else found, mapped)
    can_try = proposal.format == "events" and not proposal.open_settings and not proposal.constants
    if can_try and "episode" not in proposal.fields:
        others = [
            path for path in roles.likely_episodes(found, len(records)) if path not in {*mapped, *times}
        ]
        if episode := episode_field(sample, _mapped(source, proposal), others):
            proposal.fields["episode"] = [episode]
            mapped.append(episode)
    if proposal.format != "statements":
        proposal.predicates = candidates(choices, {*mapped, *times}, proposal.null_values)
    if seen and seen.calls:
        names = [candidate.name for candidate in proposal.predicates]
        proposal.predicates += experience(seen.failures, names, is_shared="subject" not in proposal.constants)
    if can_try:
        proposal.predicates = with_predictions(sample, _mapped(source, proposal), proposal.predicates)
    return proposal


def _mapped(source: Source, proposal: Proposal) -> Source:
    fields = {
        role: paths if role in ("id", "episode") else paths[0] for role, paths in proposal.fields.items()
    }
    settings = {"time_format": proposal.time_format, "null_values": tuple(proposal.null_values)}
    return source.model_copy(update={"fields": Fields.model_validate(fields), **settings})


def _import(
    format: Format, records: list[dict[str, Any]], source: Source, given: Mapping[str, Sequence[str]]
) -> Proposal:
    proposal = Proposal(format, source.encoding, imported_at=f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}")
    proposal.fields = {role: list(paths) for role, paths in given.items() if paths}
    if not (given.get("subject") or names_users(records)):
        proposal.open_settings["subject"] = (
            "the export names no user. Write `constants: {subject: NAME}` in its place, "
            "or put each user's file in a folder named `user_id=NAME`"
        )
    return proposal


def format_of(records: list[dict[str, Any]]) -> Format:
    return export_format(records) or _format(records, columns(records))


def _format(records: list[dict[str, Any]], found: Mapping[str, Column]) -> Format:
    if {"predicate", "object"} <= set(map(roles.bare, found)):
        return "statements"
    return detect_format(records[:200]) or "events"


def _take_given(proposal: Proposal, role: str, paths: Sequence[str], found: Mapping[str, Column]) -> None:
    spellings = {path.lower(): path for path in found} | {path: path for path in found}
    for path in paths:
        if path in spellings or path.lower() in spellings:
            proposal.fields.setdefault(role, []).append(spellings.get(path) or spellings[path.lower()])
        elif role == "time" and path[:1].isdigit():
            parse_instant(path)
            proposal.constants[role] = path
        elif proposal.format in ("otlp", "langfuse", "langsmith"):
            # A trace's fields are its spans' attributes, which the records do not show as paths.
            proposal.fields.setdefault(role, []).append(path)
        else:
            raise ConfigError(
                f"--{role}: the logs have no field `{path}`. {nearest_fields(path, list(found))}"
            )


def _guess_roles(
    proposal: Proposal,
    found: Mapping[str, Column],
    records: list[dict[str, Any]],
    times: list[str],
    built_in: set[str],
) -> None:
    total = len(records)
    guesses = {"subject": roles.guess_subject(found), "time": roles.guess_time(times)}
    guesses["alias"] = roles.guess_alias(found)
    if not proposal.has_messages:
        guesses["id"] = roles.guess_id(found, total)
    guesses |= {role: roles.guess_shared(role, found, total) for role in ("episode", "tenant")}
    if proposal.format == "statements":
        guesses |= {roles.bare(path): path for path in found if roles.bare(path) in _STATEMENT_FIELDS}
    taken = {path for paths in proposal.fields.values() for path in paths}
    settled = built_in | {*proposal.fields, *proposal.constants}
    for role, path in guesses.items():
        if path and role not in settled and path not in taken:
            proposal.fields[role] = [path]
            settled.add(role)
    if "subject" not in settled and (proposal.format == "chatgpt" or is_personal_log(records)):
        # These are one person's own files.
        proposal.constants["subject"] = "me"
    elif "subject" not in settled:
        likely = ", ".join(f"`{path}`" for path in roles.likely_subjects(found) if path not in times)
        proposal.open_settings["subject"] = (
            f"the field that says whose record it is{f', perhaps {likely}' if likely else ''}. "
            "If all are one person's, write `constants: {subject: me}` in its place"
        )
    if "time" not in settled and proposal.format == "chat" and not times:
        proposal.constants["time"], proposal.is_dated_today = f"{datetime.now(UTC):%Y-%m-%d}", True
    elif "time" not in settled:
        proposal.open_settings["time"] = (
            "the field that says when it happened. "
            "If there is none, write `constants: {time: 2026-01-31}` in its place"
        )
    column = found.get(proposal.fields.get("time", [""])[0])
    formats = roles.time_formats(column) if column and not proposal.time_format else []
    if len(formats) == 1:
        proposal.time_format = formats[0]
    elif formats:
        proposal.open_settings["time_format"] = "'{}' if the day comes first, or '{}'".format(*formats)
