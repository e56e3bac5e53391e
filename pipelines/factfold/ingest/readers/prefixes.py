"""Lines as a platform logs them: its own words first, and then what the program printed."""

import re
from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from factfold.ingest.readers.lines import Lines
from factfold.ingest.readers.records import Ending

LOG_TIME = "log_time"

_HEAD_LINES = 200
_TIME = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?"
# After the object may come a terminal's colour codes, or Monolog's empty list.
_PREFIXED = r'^(?P<prefix>[^{].*?)??(?P<json>\{\s*".*\})(?:\s|\x1b\[[\d;]*m|\[\])*$'
# Lambda's own reports, and text that follows a time or a level.
_LAMBDA = r"(?:START|END|REPORT) RequestId:|(?:INIT|RESTORE)_(?:START|REPORT)|XRAY "
_PROSE = rf"^(?:{_LAMBDA}|(?:\[\w+\]\s)?\[?{_TIME})[^{{]*$"
# A container runtime cuts a long line into parts, and marks all but the last with P.
_CONTAINER_PART = re.compile(rf"({_TIME} std(?:out|err)) ([PF]) ".encode())


def has_prefixes(head: bytes) -> bool:
    """Whether the text is a log of JSON behind prefixes, and not a table whose last column is JSON."""
    lines = head.decode(errors="replace").strip().splitlines()[:_HEAD_LINES]
    prefixes = pc.extract_regex(pa.array(lines, pa.string()), _PREFIXED).flatten()[0].to_pylist()
    prefix = next(filter(None, prefixes), None)
    if prefix is None:
        return False
    above = lines[: prefixes.index(prefix)]
    mark = prefix.rstrip(" ")[-1:]
    return mark not in ",;\t|" or not any(
        line.count(mark) == prefix.count(mark) and not re.match(_PROSE, line) for line in above
    )


def without_prefixes(texts: pa.StringArray) -> tuple[pa.StringArray, pa.StringArray]:
    """Each line's JSON, and the time in its prefix. A line of prose is an empty record, which is skipped."""
    parts = pc.extract_regex(pc.if_else(pc.starts_with(texts, "{"), None, texts), _PREFIXED)
    prefixes, objects = parts.flatten()
    others = pc.if_else(pc.match_substring_regex(texts, _PROSE), "{}", texts)
    (times,) = pc.extract_regex(prefixes, f"(?P<time>{_TIME})").flatten()
    return pc.coalesce(objects, others), pc.replace_substring(times, ",", ".")


def with_parts_joined(blocks: Iterable[Lines], max_bytes: int, ending: Ending) -> Iterator[Lines]:
    """Join the lines that a container runtime cut. Each stands at its last part, and its other parts are blank."""
    held: dict[bytes, bytes] = {}
    for block in blocks:
        texts = block.texts.view(pa.binary())
        if texts.null_count or not (held or _may_have_parts(texts)):
            yield block
            continue
        lines = texts.to_pylist()
        for index, line in enumerate(lines):
            if part := _CONTAINER_PART.match(line):
                stream = part[1][-3:]
                # What is cut off past the limit leaves a record that is rejected.
                text = (held.pop(stream, b"") + line[part.end() :])[:max_bytes]
                lines[index] = b"" if part[2] == b"P" else part[0] + text
                if part[2] == b"P":
                    held[stream] = text
        yield block._replace(texts=pa.array(lines, pa.binary()).view(pa.string()))
    ending.is_unfinished |= bool(held)


def _may_have_parts(texts: pa.BinaryArray) -> bool:
    return bool(pc.starts_with(texts, "{").false_count and pc.match_substring(texts, " P ").true_count)
