"""What a reader returns."""

from dataclasses import dataclass, field
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Fact:
    """One row of the published table."""

    fact_id: str
    tenant: str
    subject: str
    predicate: str
    object: str
    entity: str | None
    basis: str
    status: str
    confidence: float
    support: float
    decay_rate: float
    calibrated_confidence: float | None
    evidence_count: int
    total_count: int
    first_supported_at: datetime
    last_supported_at: datetime
    valid_from: datetime
    last_episode_id: str | None
    as_of: datetime
    version: int
    # When a fact that was stated for a time ends.
    expires_at: datetime | None = field(default=None, kw_only=True)
    # Whether the statement denied, stopped or replaced something.
    is_change: bool | None = field(default=None, kw_only=True)
    # Of a cohort default: whose it is, or None for the whole tenant's.
    segment: str | None = field(default=None, kw_only=True)


@dataclass(frozen=True, slots=True)
class CoveredFact(Fact):
    """A lasting fact that a temporary statement hides. It holds again from `valid_from`."""


@dataclass(frozen=True, slots=True)
class ScoredFact(Fact):
    """A fact that a search found. Scores order the results of one call and mean nothing across calls."""

    score: float


@dataclass(frozen=True, slots=True)
class Interval:
    """A time during which a fact held. `valid_to` is None while it holds."""

    fact_id: str
    tenant: str
    subject: str
    predicate: str
    object: str
    entity: str | None
    valid_from: datetime
    valid_to: datetime | None


@dataclass(frozen=True, slots=True)
class Hit:
    """A past message that `recall` found."""

    id: str
    episode: str
    time: datetime
    role: str
    text: str
    score: float
