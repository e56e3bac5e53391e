"""Counts what an ingest step read, and warns of what it could not use."""

import logging
import re
from collections import Counter, defaultdict
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from factfold.common.invisible import path_as_text
from factfold.common.quoting import Quoting
from factfold.common.warnings import warn
from factfold.ingest.load import Parsed
from factfold.ingest.plan import PlannedRead, Reading

log = logging.getLogger("factfold")

# A few traces have no user, such as those of a scheduled job.
_MOST_SILENT_SHARE = 0.2


@dataclass(frozen=True)
class Ingested:
    """`events_read` is the sum of the next five. In a conversation, each message and call is an event."""

    events_read: int = 0
    events_new: int = 0
    duplicates: int = 0
    skipped: int = 0
    rejected: int = 0
    erased: int = 0
    conflicts: int = 0
    files_read: int = 0
    unreachable: int = 0
    silent_spans: int = 0


def summary_of(
    planned: dict[int, tuple[Reading, PlannedRead]], parsed: Parsed, stored: Counter[str], unreachable: int
) -> Ingested:
    failed = {outcome.read_id for outcome in parsed.outcomes if outcome.error}
    for outcome in parsed.outcomes:
        path = path_as_text(planned[outcome.read_id][1].log.path)
        if outcome.error:
            warn(
                "file_unreadable",
                "Cannot read %s: %s. Repair the file, or move it away.",
                _file_name(*planned[outcome.read_id]),
                _reason(path_as_text(outcome.error).rstrip(".")),
            )
        elif outcome.is_unfinished:
            log.warning("The last line of %s is unfinished. It will be read once the file grows.", path)
    rejects = pa.concat_tables(parsed.rejects)
    lines = rejects.filter(~pc.field("read_id").isin(pa.array(failed, pa.int32())))
    for first in lines.slice(0, 1).to_pylist():
        warn(
            "records_rejected",
            "%d record(s) rejected, such as line %d of %s: %s. `factfold rejects` lists them.",
            lines.num_rows,
            first["line"],
            _file_name(*planned[first["read_id"]]),
            _reason(first["reason"].rstrip(".")),
        )
    rejected = lines.num_rows + len(failed)
    skipped = sum(outcome.skipped for outcome in parsed.outcomes if not outcome.error)
    return Ingested(
        events_read=stored["rows"] + skipped + rejected + parsed.counts["erased"],
        events_new=stored["rows"] - stored["duplicates"],
        duplicates=stored["duplicates"],
        skipped=skipped,
        rejected=rejected,
        erased=parsed.counts["erased"],
        conflicts=stored["conflicts"],
        files_read=len(planned),
        unreachable=unreachable,
        silent_spans=_count_silent_spans(planned, parsed),
    )


def _count_silent_spans(planned: dict[int, tuple[Reading, PlannedRead]], parsed: Parsed) -> int:
    by_source: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for outcome in parsed.outcomes:
        by_source[planned[outcome.read_id][0].source].update(outcome.span_counts)
    for name, counts in by_source.items():
        if counts["silent_spans"] > _MOST_SILENT_SHARE * counts["spans"]:
            warn(
                "spans_silent",
                "%d of %d model and agent spans of the source `%s` gave no message from a user, nor did the "
                "rest of their traces. Content capture may be off, or their attributes unknown to Factfold. "
                "Turn it on where the traces are made.",
                counts["silent_spans"],
                counts["spans"],
                name,
            )
    return sum(counts["silent_spans"] for counts in by_source.values())


def _file_name(reading: Reading, read: PlannedRead) -> Quoting:
    return Quoting.either(path_as_text(read.log.path), f"a file of the source `{reading.source}`")


def _reason(reason: str) -> Quoting:
    """Our own reasons hold the record's words only in double quotes. A parser's may hold them anywhere."""
    is_own = reason.startswith(("cannot read the time", "the record ", "the time is", "an amount in `"))
    plain = re.sub(r'(?s) ".*"', "", reason) if is_own else "the reason may quote it, and is not kept"
    return Quoting.either(reason, plain)
