"""Takes erased and expired records out of the inbox."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Any

import orjson

from factfold.common.names import DEFAULT_TENANT
from factfold.common.times import parse_instant
from factfold.common.values import trimmed
from factfold.config.settings import Config
from factfold.consolidate.evidence import held_events
from factfold.engine.graph import Row
from factfold.errors import ConfigError
from factfold.inbox.episode_log import locked
from factfold.inbox.files import files_in
from factfold.store.decisions import Decisions, Erasure
from factfold.store.objects import Folder
from factfold.store.status import read_status, write_status
from factfold.store.warehouse import Warehouse
from factfold.text.masking import mask

Person = tuple[str, str]


@dataclass(frozen=True)
class _Line:
    text: bytes
    # Empty where the line is blank, or a killed writer left it unfinished.
    record: dict[str, Any]

    @property
    def person(self) -> Person:
        return trimmed(self.record.get("tenant")) or DEFAULT_TENANT, trimmed(self.record.get("subject"))

    def is_within(self, erasure: Erasure) -> bool:
        try:
            time = parse_instant(str(self.record.get("time")))
            return erasure.cutoff is None or time <= erasure.cutoff or time in erasure.later_times
        except ConfigError:
            return True


def erase_from_inbox(
    config: Config, warehouse: Warehouse, decisions: Decisions, read_inbox: Callable[[], object]
) -> None:
    """Apply the erasures that the inbox has not met. The warehouse has, so it says what may stay.

    A record that an erasure touched goes whole: the warehouse keeps the rest of its evidence.
    """
    if config.inbox is None or not decisions.erasures:
        return
    inbox = config.inbox.path
    met = read_status(warehouse.store, "inbox").get(str(inbox), 0)
    if met == len(decisions.erasures):
        return
    if inbox.is_dir():
        with locked(inbox):
            erasures = _by_person(inbox, decisions, decisions.erasures[met:] or decisions.erasures)
            in_part = [person for person, own in erasures.items() if any(map(_is_partial, own))]
            if in_part:
                read_inbox()
            held = {person: _by_id(held_events(warehouse, decisions, *person)) for person in in_part}

            def is_erased(kind: str, line: _Line) -> bool:
                return any(
                    line.is_within(erasure)
                    and not (
                        _is_partial(erasure) and _is_whole(config, kind, line, erasure, held[line.person])
                    )
                    for erasure in erasures.get(line.person, ())
                )

            for file in files_in(inbox):
                _rewrite(file, is_erased)
    write_status(warehouse.store, "inbox", {str(inbox): len(decisions.erasures)})


def expire_inbox(inbox: Path, before: datetime) -> None:
    """Delete the messages of the days that ended before this time. The caller has read them."""
    for file in (inbox / "messages").glob("????-??-??.jsonl"):
        if date.fromisoformat(file.stem) < before.date():
            file.unlink()


def _is_partial(erasure: Erasure) -> bool:
    return erasure.predicate is not None or erasure.episode_key is not None


def _by_person(inbox: Path, decisions: Decisions, erasures: list[Erasure]) -> dict[Person, list[Erasure]]:
    subjects, by_key = defaultdict(set), defaultdict(list)
    for file in files_in(inbox):
        for tenant, subject in {line.person for line in _lines(file)}:
            subjects[tenant].add(subject)
    for erasure in erasures:
        by_key[erasure.subject_key].append(erasure)
    return {
        (tenant, subject): by_key[key]
        for tenant, names in subjects.items()
        for subject, key in decisions.subject_keys(tenant, list(names)).items()
        if key in by_key
    }


def _by_id(events: list[Row]) -> dict[tuple[str, str], Row]:
    return {(event["source"], event["id"]): event for event in events}


def _is_whole(
    config: Config, kind: str, line: _Line, erasure: Erasure, held: dict[tuple[str, str], Row]
) -> bool:
    """Whether the warehouse still holds all that the line says."""
    event = held.get((f"inbox.{kind}", trimmed(line.record.get("id"))))
    if event is None:
        return False
    if kind == "messages":
        content = line.record.get("content")
        return isinstance(content, str) and event["text"] == mask(content.strip(), config.mask)
    return kind == "statements" or not {*map(_first_name, erasure.paths)} & {*map(_first_name, line.record)}


def _first_name(path: str) -> str:
    return re.split(r"[.\[]", path)[0]


def _lines(file: Path) -> Iterator[_Line]:
    with file.open("rb") as content:
        for text in content:
            try:
                record = orjson.loads(text)
            except orjson.JSONDecodeError:
                record = None
            yield _Line(text, record if isinstance(record, dict) else {})


def _rewrite(file: Path, is_erased: Callable[[str, _Line], bool]) -> None:
    """An erased line stays as a blank one, so that the others keep their numbers.

    An unfinished line goes too: it was never acknowledged, and no one can tell whose it is.
    """
    content = b"".join(
        line.text if line.record and not is_erased(file.parent.name, line) else b"\n" for line in _lines(file)
    )
    for draft in file.parent.glob(".*.tmp"):
        draft.unlink()
    if not content.strip():
        file.unlink()
    elif len(content) != file.stat().st_size:
        Folder(file.parent).put(file.name, content, replace=True)
