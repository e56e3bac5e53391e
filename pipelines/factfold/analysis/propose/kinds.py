"""Sorts files by the kind of log that they hold, so that each kind can be a source."""

import glob
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice

import pyarrow as pa

from factfold.analysis.propose.conversations import findings
from factfold.analysis.propose.proposal import format_of
from factfold.analysis.propose.sample import Sample
from factfold.config.source import Format, Source
from factfold.errors import UnreadableFileError
from factfold.ingest.files import LogFile, find_files
from factfold.ingest.readers.reader import Reader
from factfold.ingest.tables.finding import Found

_MAX_FILES = 200
_RECORDS = 200
_NUMBERED = re.compile(r"[^\W_]*\d[^\W_]*")


def by_kind(found: Found, source: Source) -> dict[Format, list[LogFile]]:
    """The files of each format. One that shows none is left out. Empty where all are of one kind."""
    if found.tables or len(found.files) < 2:
        return {}
    # Of many files, the last stands for those whose paths differ from it only in numbers and ids.
    families = defaultdict(list)
    for file in (each for each in found.files if each.size and not each.is_archived):
        families[_NUMBERED.sub("*", file.path) if len(found.files) > _MAX_FILES else file.path].append(file)
    if len(families) > _MAX_FILES:
        return {}
    reader, heads = Reader(source), []
    for files in families.values():
        with suppress(UnreadableFileError):
            texts = [text for _, text in islice(reader.texts(files[-1].path), _RECORDS)]
            head = Sample(pa.chunked_array([texts], pa.string()), False, [], {})
            if records := head.records():
                heads.append((format_of(records), head, files))
    chats = source.model_copy(update={"format": "chat"})
    has_chats = any(kind == "chat" for kind, _, _ in heads)
    kinds: defaultdict[Format, list[LogFile]] = defaultdict(list)
    for kind, head, files in heads:
        # A chat's file may have only headers or tool calls, and so look like events.
        is_chat = kind == "events" and has_chats and not findings(chats, head).errors
        kinds["chat" if is_chat else kind] += files
    return {kind: sorted(files) for kind, files in sorted(kinds.items())} if len(kinds) > 1 else {}


def patterns_for(own: Sequence[LogFile], others: Sequence[LogFile], given: Sequence[str]) -> list[str]:
    """For each file, the widest folder or glob that takes none of the others, so that later files are read too."""
    taken = cache(lambda pattern: {file.path for file in find_files([pattern])})
    barred, left, found = {file.path for file in others}, {file.path for file in own}, []
    for path in sorted(left):
        if path in left:
            fitting = (
                each for each in _around(path, given) if path in taken(each) and not taken(each) & barred
            )
            found.append(next(fitting, glob.escape(path)))
            left -= taken(found[-1])
    return found


def _around(path: str, given: Sequence[str]) -> Iterator[str]:
    """Ever narrower patterns for the file. Only within a folder that was given is a folder taken whole."""
    yield from given
    path = glob.escape(path)
    for root in (each for each in given if path.startswith(f"{each}/")):
        steps = path.removeprefix(f"{root}/").split("/")
        for depth in range(1, len(steps) + 1):
            yield "/".join([root, *map(_starred, steps[:depth])])
            yield "/".join([root, *steps[:depth]])
    folder, _, name = path.rpartition("/")
    yield f"{folder}/{_starred(name)}"


def _starred(name: str) -> str:
    """`app-2026-01-31.jsonl` gives `app-*.jsonl`."""
    return re.sub(r"\*([-_.]\*)+", "*", _NUMBERED.sub("*", name))
