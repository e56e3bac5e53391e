"""Reads a sample of conversations with no mapping, to see what it holds."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from factfold.analysis.propose.sample import Sample
from factfold.config.source import Constants, Source
from factfold.config.text import Mask
from factfold.errors import UnreadableFileError
from factfold.ingest.batches import ParseOrder
from factfold.ingest.conversations.call_fields import error_line
from factfold.ingest.conversations.mapping import Mapping
from factfold.ingest.conversations.rows import read_transcripts
from factfold.ingest.conversations.transcript import Transcript
from factfold.ingest.conversations.values import as_object
from factfold.ingest.readers.reader import Reader

_MAX_TRANSCRIPTS = 5000


class Findings(NamedTuple):
    # The roles that the format's usual fields fill.
    roles: set[str]
    # Each tool call as `{"tool": {name: arguments}}`, so that its paths are those of a rule.
    calls: list[dict[str, Any]]
    # The kinds of item that were found, and why files could not be read.
    kinds: set[str]
    errors: list[str]
    # What tools failed with, as `call.error` has it.
    failures: Counter[str]

    @property
    def warning(self) -> str | None:
        if self.kinds & {"user", "call"}:
            return None
        cause = next(
            iter(self.errors), "commands' output, tools' results and system prompts are not evidence."
        )
        return f"these logs show no message from a user and no tool call: {cause}"


def findings(source: Source, sample: Sample) -> Findings:
    found = _findings(source, sample)
    if "subject" not in found.roles:
        # Adapters pass over a trace that is nobody's.
        found = _findings(source.model_copy(update={"constants": Constants(subject="anyone")}), sample)
        found.roles.discard("subject")
    return found


def _findings(source: Source, sample: Sample) -> Findings:
    found = Findings(set(), [], set(), [], Counter())
    for mapping, transcript in islice(_transcripts(source, sample, found.errors), _MAX_TRANSCRIPTS):
        record = transcript.record
        values = {
            "subject": mapping.subject.read(record),
            "episode": mapping.episode.read(record) or transcript.name,
            "time": transcript.time or any(item.time for item in transcript.items),
        }
        found.roles.update(role for role, value in values.items() if value)
        found.kinds.update(item.kind for item in transcript.items)
        failed = (item.outcome.error for item in transcript.items if item.outcome and item.outcome.error)
        found.failures.update(error_line(error, Mask()) for error in failed)
        calls = (item for item in transcript.items if item.kind == "call")
        found.calls.extend({"tool": {call.text: as_object(call.arguments)}} for call in calls)
    return found


def _transcripts(source: Source, sample: Sample, errors: list[str]) -> Iterator[tuple[Mapping, Transcript]]:
    reader = Reader(source)
    order = ParseOrder(source, (), Mask(), ())
    for records in map(reader.texts, sample.paths) if sample.paths else [enumerate(sample.texts.to_pylist())]:
        mapping, results = read_transcripts(order, 0, records, reader.texts)
        try:
            yield from ((mapping, result) for result in results if isinstance(result, Transcript))
        except UnreadableFileError as error:
            errors.append(str(error))
