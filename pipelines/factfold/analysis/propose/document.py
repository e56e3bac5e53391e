"""Writes a proposal as the commented text of `factfold.yaml`."""

import json
import re
from collections.abc import Iterator, Sequence

from factfold.analysis.propose.predicates import Candidate
from factfold.analysis.propose.proposal import Proposal
from factfold.common.names import PLACEHOLDER
from factfold.config.vocabulary import merged_terms

_COMMENT_COLUMN = 32
_ROLES = {
    "subject": "whose record it is",
    "alias": "their other id, such as that before signing in",
    "time": "when it happened",
    "id": "records with one id are one event",
    "episode": "an episode votes once; without it, each record does",
    "tenant": "keeps customers' subjects apart",
}
_LLM_SECTION = [
    "",
    "# To have a model read the chats, set `extract: llm` above and take the # off these lines.",
    "# The key comes from OPENAI_API_KEY. `factfold run --dry-run` counts the calls, and makes none.",
    "# llm:",
    "#   base_url: http://127.0.0.1:8080/v1   # any OpenAI-compatible endpoint; masked messages are sent there",
    "#   model: my-model",
    "#   token_budget: 2000000                # for one run",
]


def document(proposal: Proposal, paths: Sequence[str], *others: tuple[Proposal, Sequence[str]]) -> str:
    """`others` are further sources. Each is then named after its format."""
    sources = [(proposal, paths), *others]
    proposals = [each for each, _ in sources]
    as_of = "latest" if all(each.as_of == "latest" for each in proposals) else "now"
    lines = [
        "# Factfold's configuration. Paths are relative to this file.",
        _line(f"store: {_scalar(proposal.store)}", "the evidence and the published facts"),
        _line(f"as_of: {as_of}", "facts fade up to `now`, or up to the `latest` event"),
        "",
        "sources:",
        *(
            line
            for each, own in sources
            for line in (
                f"  {each.format if others else 'logs'}:",
                *(f"    {setting}" for setting in _source(each, own)),
            )
        ),
        "",
        "# A value is a fact once 3 episodes, and 70% of all, show it. To change that:",
        "# defaults: {min_episodes: 3, min_support: 0.70, decay_rate: 0.01}",
        "",
        *_predicates(proposals),
        "",
        "retention:",
        _line("  version_days: 30", "older versions are deleted; the facts and their history stay"),
        *_LLM_SECTION * any(each.has_messages for each in proposals),
    ]
    return "\n".join(lines) + "\n"


def _source(proposal: Proposal, paths: Sequence[str]) -> Iterator[str]:
    if proposal.database:
        yield from (f"{key}: {_scalar(value)}" for key, value in proposal.database.items())
        if "cursor" not in proposal.database:
            yield _line("# cursor: id", "a column that grows; without it, each run reads every row")
    else:
        yield _line(f"path: {_value(paths)}", "files, folders or globs")
    yield f"format: {proposal.format}"
    if proposal.imported_at:
        yield _line(f"imported_at: {proposal.imported_at}", "what still held fades from this time")
    yield _line("timezone: UTC", "of times that carry no offset")
    if advice := proposal.open_settings.get("time_format"):
        yield _line(f"time_format: {PLACEHOLDER}", advice)
    elif proposal.time_format:
        yield f"time_format: {_scalar(proposal.time_format)}"
    if proposal.encoding != "utf-8":
        yield f"encoding: {proposal.encoding}"
    if proposal.null_values:
        yield _line(f"null_values: {_list(proposal.null_values)}", "these mean that there is no value")
    if proposal.has_messages:
        yield _line("extract: patterns", "facts from what users say: none, patterns or llm")
    if proposal.constants:
        yield "constants:"
        for role, value in proposal.constants.items():
            is_guess = role == "time" and proposal.is_dated_today
            yield _line(f"  {role}: {_scalar(value)}", "these logs have no times of their own" * is_guess)
    yield _line(
        "fields:",
        "only where the format's usual ones do not fit" * (proposal.format not in ("events", "statements")),
    )
    for role in dict.fromkeys([*_ROLES, *proposal.fields]):
        if role in proposal.fields:
            yield _line(f"  {role}: {_value(proposal.fields[role])}", _ROLES.get(role, ""))
        elif role in proposal.open_settings:
            yield _line(f"  {role}: {PLACEHOLDER}", proposal.open_settings[role])
        elif role not in proposal.constants:
            yield _line(f"  # {role}:", _ROLES[role])


def _predicates(proposals: Sequence[Proposal]) -> Iterator[str]:
    proposal = proposals[0]
    if not any(each.predicates for each in proposals):
        if proposal.has_statements:
            yield "# A stated predicate may have many values. To let a new value replace the old one:"
            yield "# predicates: {works_at: {values: one}}"
        else:
            path = "tool.export_report.format" if proposal.has_messages else "input.format"
            yield "# Name the fields to vote on, like this:"
            yield f"# predicates: {{export_format: {{from: {path}}}}}"
        return
    yield "predicates:"
    for proposal in proposals:
        yield from _own_predicates(proposal)


def _own_predicates(proposal: Proposal) -> Iterator[str]:
    has_facts = any(candidate.facts and not candidate.purpose for candidate in proposal.predicates)
    has_habits = any(candidate.facts and candidate.predicts for candidate in proposal.predicates)
    for candidate in proposal.predicates:
        is_outdone = has_habits and candidate.predicts is False
        is_idle = has_facts and not (candidate.facts or candidate.purpose)
        mark = "# " if is_idle or is_outdone else ""
        yield from (f"  {mark}{line}" for line in _predicate(candidate))


def _predicate(candidate: Candidate) -> Iterator[str]:
    count = "" if candidate.facts is None else f"{candidate.facts:,} fact{'s' * (candidate.facts != 1)}; "
    about = candidate.purpose or f"values such as {', '.join(candidate.examples)}"
    yield _line(f"{_scalar(candidate.name)}:", count + about)
    yield _line(f"  from: {_scalar(candidate.path)}", candidate.prediction or "")
    if candidate.per:
        yield _line(f"  per: {_scalar(candidate.per)}", "a ballot for each of its values")
    yield from (f"  where: {{{_scalar(path)}: {_scalar(value)}}}" for path, value in candidate.where.items())
    if candidate.is_shared:
        yield _line("  shared: true", "everyone's episodes vote together; a value needs 3 subjects")
    if candidate.vote:
        yield _line(f"  vote: {candidate.vote}", "many episodes show several values")
    if candidate.is_many:
        yield "  values: many"
    elif candidate.name in merged_terms({}):
        # The vocabulary may give this name many values.
        yield "  values: one"


def _line(setting: str, comment: str) -> str:
    shown = "".join(character if character.isprintable() else " " for character in comment)
    return f"{setting:<{_COMMENT_COLUMN}} # {shown}" if comment else setting


def _value(texts: Sequence[str]) -> str:
    return _scalar(texts[0]) if len(texts) == 1 else _list(texts)


def _list(texts: Sequence[str]) -> str:
    return f"[{', '.join(map(_scalar, texts))}]"


def _scalar(text: str) -> str:
    """JSON's quoting is also YAML's."""
    if re.fullmatch(r"[\w./][\w./*-]*", text) and text.lower() != "null":
        return text
    return json.dumps(text.replace("${", "$${"), ensure_ascii=not text.isprintable())
