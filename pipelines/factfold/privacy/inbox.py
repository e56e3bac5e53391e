"""Takes what is erased or expired out of the inbox, and keeps its lines masked and sealed."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import orjson
from xxhash import xxh3_64_intdigest

from factfold.common.names import DEFAULT_TENANT
from factfold.common.times import parse_instant
from factfold.common.values import trimmed
from factfold.config.settings import Config, fingerprint
from factfold.errors import ConfigError
from factfold.inbox.episode_log import locked
from factfold.inbox.files import files_in
from factfold.privacy.records import without_erased
from factfold.privacy.subjects import as_id
from factfold.store.decisions import Decisions
from factfold.store.erased import ErasedParts, Keys
from factfold.store.erasures import Erasure
from factfold.store.inbox_lines import Record, masked, opened, sealed
from factfold.store.manifest import FORMAT_VERSION
from factfold.store.objects import Folder
from factfold.store.people import linked_ids
from factfold.store.scratch import ScratchStore
from factfold.store.status import read_status, write_status
from factfold.store.store import Store
from factfold.store.warehouse import Warehouse, working_key

# Given the name of a line's folder and its record: the record as it must be, or None if it must go.
_Edit = Callable[[str, Record], Record | None]
_EPOCH = datetime.fromtimestamp(0, UTC)


def people_in_inbox(config: Config) -> set[tuple[str, str]]:
    files = files_in(config.inbox.path) if config.inbox else []
    return {_person(record) for file in files for _, record in _lines(file) if record}


def clear_inbox(config: Config, warehouse: Warehouse, decisions: Decisions) -> None:
    """Apply the erasures that the inbox has not met. A line loses what the warehouse lost, and keeps the rest."""
    store = warehouse.store
    if config.inbox is None or not decisions.erasures or isinstance(store, ScratchStore):
        return
    inbox = config.inbox.path
    met = read_status(store, "inbox").get(str(inbox), 0)
    if met == len(decisions.erasures):
        return
    erasures, sealer = decisions.erasures[met:] or decisions.erasures, store.sealer()
    parts, by_subject = ErasedParts(decisions, erasures, linked_ids(warehouse)), defaultdict(list)
    for erasure in erasures:
        by_subject[erasure.subject_key].append(erasure)
    read_paths = {path for rule in config.rules.values() for path in rule.paths}

    def edit(kind: str, record: Record) -> Record | None:
        logged = _person(record)
        person = parts.person(*logged)
        keys = {key for name in {logged, person} for key in decisions.all_subject_keys(*name)}
        own = [erasure for key in keys for erasure in by_subject.get(key, ())]
        time = _time(record)
        if own and _is_erased_whole(record, time, Keys(decisions.secret, *person), own):
            return None
        if not (erased := parts.of(*person)):
            return record
        kept = without_erased(kind, opened(record, sealer), time, erased, read_paths)
        return kept and sealed(kept, sealer)

    _rewrite(inbox, edit)
    write_status(store, "inbox", {str(inbox): len(decisions.erasures)})


def protect_inbox(config: Config, store: Store) -> None:
    """Mask and seal the lines that were written before today's masks, or before the store had its present key."""
    if config.inbox is None or isinstance(store, ScratchStore):
        return
    form = fingerprint([str(config.inbox.path), FORMAT_VERSION, store.key_id, config.mask.model_dump()])
    if read_status(store, "inbox_form").get("form") != form:
        sealer = working_key(store)
        _rewrite(
            config.inbox.path, lambda _, record: sealed(masked(opened(record, sealer), config.mask), sealer)
        )
        write_status(store, "inbox_form", {"form": form})


def expire_inbox(inbox: Path, before: datetime) -> None:
    """Delete the messages of the days that ended before this time. The caller has read them."""
    for file in (inbox / "messages").glob("????-??-??.jsonl"):
        if date.fromisoformat(file.stem) < before.date():
            file.unlink()


def _person(record: Record) -> tuple[str, str]:
    return as_id(record.get("tenant")) or DEFAULT_TENANT, as_id(record.get("subject"))


def _time(record: Record) -> datetime:
    """A record whose time cannot be read is taken to be older than any erasure."""
    try:
        return parse_instant(str(record.get("time")))
    except ConfigError:
        return _EPOCH


def _is_erased_whole(record: Record, time: datetime, keys: Keys, erasures: Sequence[Erasure]) -> bool:
    episode = keys.of(trimmed(record.get("episode")) or trimmed(record.get("id")))
    # As the SQL macro `copy_names` has it.
    copy_key = xxh3_64_intdigest(trimmed(record.get("id")).encode())
    copy = keys.of(f"{copy_key} {(time - _EPOCH) // timedelta(microseconds=1)}")
    return any(
        time in erasure.later_times
        or (erasure.is_of_whole_subject and time <= (erasure.cutoff or time))
        or episode in (erasure.episode_key, *erasure.event_keys)
        or ("role" in record and copy in erasure.event_keys)
        for erasure in erasures
    )


def _lines(file: Path) -> Iterator[tuple[bytes, Record]]:
    """Each line with its record, which is empty where the line is blank or a killed writer left it unfinished."""
    with file.open("rb") as content:
        for text in content:
            try:
                record = orjson.loads(text)
            except orjson.JSONDecodeError:
                record = None
            yield text, record if isinstance(record, dict) else {}


def _rewrite(inbox: Path, edit: _Edit) -> None:
    """A line that goes stays as a blank one, so that the others keep their numbers.

    An unfinished line goes too: it was never acknowledged, and no one can tell whose it is.
    """
    if not inbox.is_dir():
        return
    with locked(inbox):
        for file in files_in(inbox):
            lines = []
            for text, record in _lines(file):
                new = edit(file.parent.name, record) if record else None
                lines.append(b"\n" if new is None else text if new == record else orjson.dumps(new) + b"\n")
            content = b"".join(lines)
            for draft in file.parent.glob(".*.tmp"):
                draft.unlink()
            if not content.strip():
                file.unlink()
            elif content != file.read_bytes():
                Folder(file.parent).put(file.name, content, replace=True)
