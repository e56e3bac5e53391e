"""Tells whether an erasure or an opt-out keeps a record out. A write pays the same however many there are."""

from collections import defaultdict
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from factfold.errors import ForgottenError
from factfold.store.decisions import Decisions
from factfold.store.erasures import Erasure
from factfold.store.store import Store


def check_is_wanted(store: Store, tenant: str, subject: str, time: datetime) -> None:
    path = Decisions.path_in(store)
    stat = path.stat() if path.exists() else None
    decisions, erasures = _erasures(store.root, stat and (stat.st_ino, stat.st_mtime_ns, stat.st_size))
    for erasure in (
        each for key in decisions.all_subject_keys(tenant, subject) for each in erasures.get(key, ())
    ):
        if time <= (erasure.cutoff or time):
            why = "has opted out" if erasure.is_opt_out else "was forgotten after this record's time"
            raise ForgottenError(f"The subject {why}, so the record was not kept.")


@lru_cache(8)
def _erasures(root: Path, _stamp: object) -> tuple[Decisions, dict[str, list[Erasure]]]:
    """The store's decisions, and its erasures of whole subjects by key. The stamp changes with the file."""
    decisions = Decisions.load(Store(root))
    by_key = defaultdict(list)
    for erasure in decisions.erasures:
        if erasure.is_of_whole_subject:
            by_key[erasure.subject_key].append(erasure)
    return decisions, by_key
