"""What `forget` is asked, and what it answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from factfold.common.names import COHORT_SUBJECT
from factfold.common.values import trimmed
from factfold.errors import ConfigError

OUT_OF_REACH = (
    "the source logs",
    "backups and snapshots of the store other than `backup_to`, and old object versions in a versioned bucket",
    "exports, reports and other copies that were made from it",
    "text that was sent to a language model's provider",
    "mentions of the subject in other subjects' messages and facts",
)


@dataclass(frozen=True)
class Request:
    subjects: Sequence[object]
    tenant: str
    predicate: str | None = None
    episode: str | None = None
    is_opt_out: bool = False
    value: str | None = None
    entity: str | None = None
    fact_id: str | None = None
    # It names one row, so no `entity` means the subject's own value, and not that of every entity.
    is_one_row: bool = False

    @property
    def scope(self) -> str:
        """The narrowest thing that it names."""
        return next((name for name, given in self._parts.items() if given is not None), "subject")

    def check(self) -> None:
        """Raise unless it plainly names one thing. A part that is blank must not widen it to the whole person."""
        if blank := [name for name, given in self._parts.items() if given is not None and not trimmed(given)]:
            raise ConfigError(f"The {blank[0]} to forget cannot be empty.")
        if (
            self.is_opt_out + sum(part is not None for part in (self.fact_id, self.predicate, self.episode))
            > 1
        ):
            raise ConfigError("Choose one of a fact, a predicate, an episode and an opt-out.")
        if self.predicate is None and (self.value is not None or self.entity is not None):
            raise ConfigError(
                f"{'A value' if self.value is not None else 'An entity'} to forget needs its predicate."
            )
        if not self.subjects or not all(map(trimmed, self.subjects)):
            raise ConfigError("Name at least one subject, and no empty one.")
        if COHORT_SUBJECT in map(trimmed, self.subjects):
            raise ConfigError(
                f"`{COHORT_SUBJECT}` is no person. Forget the people behind its facts, or remove the rule."
            )

    @property
    def _parts(self) -> dict[str, str | None]:
        return {
            "fact": self.fact_id,
            "value": self.value,
            "entity": self.entity,
            "predicate": self.predicate,
            "episode": self.episode,
        }


@dataclass(frozen=True)
class Receipt:
    """What an erasure removed, or would remove. Once it is `erased` it names no one, so that it can be kept."""

    erased: bool
    tenant: str
    subjects: int
    scope: str
    events: int
    messages: int
    corrections: int
    versions: int
    cutoff: datetime | None
    out_of_reach: tuple[str, ...] = OUT_OF_REACH
    # Why the counts without a forgotten episode could not be published.
    blocked: tuple[str, ...] = ()
    # Each sink that could not be reached, and why. It stays owed the erasure until a later command reaches it.
    owed: tuple[str, ...] = ()
    facts: int = 0
    sentences: int = 0
    # In a preview: each fact's `subject`, `fact_id`, `entity`, `predicate`, `object` and `is_current`.
    listed_facts: tuple[dict[str, Any], ...] = ()
    # In a preview: each sentence's `subject`, `time`, `role` and `text`.
    listed_sentences: tuple[dict[str, Any], ...] = ()
    # In the preview of an opt-out: the ids that the store has never seen.
    listed_unknown: tuple[str, ...] = ()
