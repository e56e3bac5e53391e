"""What is known around a sentence, and what has been found so far in one of its parts."""

from dataclasses import dataclass, field
from datetime import datetime

from factfold.extract.claims import STATED_CONFIDENCE, Claim, Op
from factfold.extract.english.others import Other
from factfold.extract.english.parts import Part


@dataclass
class Scene:
    """What a conversation has shown up to a sentence."""

    # In the user's time zone. Without it, nothing expires.
    said_at: datetime | None = None
    # Whom "he" or "she" would mean.
    named: Other | None = None
    # The user's last sentence, to which "it" or "there" may point.
    earlier: str = ""
    # What their last message stated, which a correction may be about.
    stated: list[str] = field(default_factory=list)
    # The message opens the conversation and is short, so it is not about a task in hand.
    is_news: bool = True
    # The message sets a long task, so its orders and its "I" are most likely about that.
    is_brief: bool = False
    # The conversation has named a booking or a refund, or has given an id, so it is about a task.
    is_in_a_task: bool = False
    # The user has said that their orders are for this conversation only.
    is_scoped: bool = False


@dataclass
class Found:
    part: Part
    # The whole sentence as it was written, which every claim quotes.
    quote: str
    claims: list[Claim] = field(default_factory=list)
    until: datetime | None = None
    # Whom the part is about, if not the speaker.
    other: Other | None = None
    # The part says something that its claims do not, so it may become a note.
    says_more: bool = False
    # A phrasing or a health word was seen in it, so it needs a lower score to become a note.
    is_hinted: bool = False
    is_change: bool = False
    # It is addressed to the agent.
    is_order: bool = False

    def claim(self, predicate: str, value: str, op: Op, other: Other | None = None) -> Claim:
        return Claim(predicate, value, op, STATED_CONFIDENCE, self.quote, other.entity if other else None)

    def introduction(self, other: Other | None) -> list[Claim]:
        """Gives the claims that make someone the subject's own, so that facts about them count."""
        if not other or not other.role or not other.tie:
            return []
        tie = self.claim(other.tie, other.role, "assert")
        return (
            [tie._replace(introduces=other.role)] if other.entity == other.role else tie.named(other.entity)
        )
