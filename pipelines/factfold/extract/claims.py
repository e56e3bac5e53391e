"""What an extractor finds in one message."""

from typing import Literal, NamedTuple

# The contract's default for what a subject says outright.
STATED_CONFIDENCE = 0.9


class Claim(NamedTuple):
    """A text's claims are listed in the order in which they apply.

    `introduces` names a thing that the claim makes the subject's own. A claim with an `entity` is only a
    candidate: it counts if the same subject introduced that name.
    """

    predicate: str
    object: str
    op: Literal["assert", "retract"]
    confidence: float
    quote: str
    entity: str | None = None
    introduces: str | None = None
