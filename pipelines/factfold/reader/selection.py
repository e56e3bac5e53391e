"""Which facts a call wants, and how they look at a later time."""

import math
from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from typing import TypedDict, Unpack

from factfold.common.times import parse_instant
from factfold.errors import ConfigError
from factfold.reader.records import CoveredFact, Fact
from factfold.store.manifest import Manifest

STATUSES = ("active", "contested", "stale")
_DAY = timedelta(days=1)


class Filters(TypedDict, total=False):
    """The keyword arguments of every call that returns facts."""

    # One status, several, or None for all. The default is "active".
    status: str | Collection[str] | None
    min_confidence: float | None
    # A fact that has no calibrated confidence does not pass.
    min_calibrated_confidence: float | None
    # Decay further, to this time, before filtering.
    as_of: str | date | None


def select(facts: Iterable[Fact], manifest: Manifest, **filters: Unpack[Filters]) -> list[Fact]:
    if unknown := filters.keys() - Filters.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    statuses = _statuses(filters.get("status", "active"))
    if (as_of := filters.get("as_of")) is None:
        facts = holding(facts, datetime.now(UTC))
    else:
        instant = _later(as_of, manifest)
        facts = [_decayed(fact, instant, manifest) for fact in holding(facts, instant)]
    chosen = [fact for fact in facts if fact.status in statuses]
    if (least := filters.get("min_confidence")) is not None:
        chosen = [fact for fact in chosen if fact.confidence >= least]
    if (least := filters.get("min_calibrated_confidence")) is not None:
        chosen = [
            f for f in chosen if f.calibrated_confidence is not None and f.calibrated_confidence >= least
        ]
    return chosen


def holding(facts: Iterable[Fact], instant: datetime) -> list[Fact]:
    """The facts without those that have expired by then, and with the lasting ones that those hid."""
    held = []
    for fact in facts:
        if isinstance(fact, CoveredFact):
            if fact.valid_from <= instant:
                held.append(Fact(**{name: getattr(fact, name) for name in Fact.__slots__}))
        elif fact.expires_at is None or instant < fact.expires_at:
            held.append(fact)
    return held


def _statuses(wanted: str | Collection[str] | None) -> Collection[str]:
    statuses = STATUSES if wanted is None else [wanted] if isinstance(wanted, str) else wanted
    for status in statuses:
        if status not in STATUSES:
            raise ConfigError(f"There is no status {status!r}. Choose from {', '.join(STATUSES)}.")
    return statuses


def _later(as_of: str | date, manifest: Manifest) -> datetime:
    instant = parse_instant(as_of)
    # A version may be dated the end of today, and a caller who passes the present is not wrong then.
    if instant < manifest.as_of - _DAY:
        raise ConfigError(
            f"`as_of` can only decay further than version {manifest.version}, which is as of "
            f"{manifest.as_of:%Y-%m-%d %H:%M} UTC. For the past, use `history(..., at=...)`."
        )
    return max(instant, manifest.as_of)


def _decayed(fact: Fact, as_of: datetime, manifest: Manifest) -> Fact:
    if not fact.decay_rate:
        return replace(fact, as_of=as_of)
    days = (as_of - fact.last_supported_at) // _DAY
    if fact.basis in ("stated", "concluded"):
        # The statement's own confidence is not a column, so go on from the published figure.
        further = days - (fact.as_of - fact.last_supported_at) // _DAY
        confidence = fact.confidence * math.exp(-fact.decay_rate * further)
    else:
        confidence = fact.support * math.exp(-fact.decay_rate * days)
    has_faded = fact.status == "active" and confidence < manifest.predicate(fact.predicate).review_below
    return replace(fact, as_of=as_of, confidence=confidence, status="stale" if has_faded else fact.status)
