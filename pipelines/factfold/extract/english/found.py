"""What has been found so far in one part of a sentence."""

import re
from dataclasses import dataclass, field
from datetime import datetime

from factfold.extract.claims import STATED_CONFIDENCE, Claim, Op
from factfold.extract.english.others import Other
from factfold.extract.english.parts import Part
from factfold.extract.english.words import Words, listed

_CHANGE_WORDS = listed("change_words")
_CHANGE = re.compile(r"\b(?:these days|(?:went|gone|is) (?:up|down)|as of|brought forward|put back)\b")
# With one of these, a new value joins the earlier ones and does not replace them.
ADDING = frozenset(["also", "too", "another", "second", "well", "one"])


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

    def claim(self, predicate: str, value: str, op: Op, other: Other | None = None) -> Claim:
        return Claim(predicate, value, op, STATED_CONFIDENCE, self.quote, other.entity if other else None)

    def introduction(self, other: Other | None) -> list[Claim]:
        """The claims that make someone the subject's own, so that facts about them count."""
        if not other or not other.role or not other.tie:
            return []
        tie = self.claim(other.tie, other.role, "assert")
        return (
            [tie._replace(introduces=other.role)] if other.entity == other.role else tie.named(other.entity)
        )


def tells_of_change(text: Words) -> bool:
    return not _CHANGE_WORDS.isdisjoint(text.words) or bool(_CHANGE.search(text.plain))
