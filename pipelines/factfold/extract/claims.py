"""What an extractor finds in one message."""

from datetime import datetime
from typing import Literal, NamedTuple

from factfold.common.names import NOTE

# The contract's default for what a subject says outright.
STATED_CONFIDENCE = 0.9
# What people say of themselves comes early and is short. The rest is pasted, and is not read.
MAX_MESSAGE_LENGTH = 10_000
# Ends the predicate whose objects are the names of another's: `has_pet_named`.
NAMED = "_named"

# The objects of a request that names nothing. It covers everything, the conversation, the user's last or next
# message in it, their last in any conversation, or the claims that share its quote.
EVERYTHING, CONVERSATION, LAST_TURN, NEXT_TURN, LAST_SAID, BESIDE = "*", "=", "^", ">", "<", "."

# `forget` and `withhold` are requests to forget and not to store, and `remember` takes the second back. `introduce`
# only makes its entity the subject's own. `unquotable` says that the message is not all the user's own, sincere words.
Op = Literal["assert", "retract", "forget", "withhold", "remember", "introduce", "unquotable"]


class Claim(NamedTuple):
    """One thing that a message states, ends or asks. A message's claims are listed in the order in which they apply.

    `introduces` names a thing that the claim makes the subject's own. A claim with an `entity` is only a
    candidate: it counts if the same subject introduced that name.
    """

    predicate: str
    object: str
    op: Op
    confidence: float
    quote: str
    entity: str | None = None
    introduces: str | None = None
    until: datetime | None = None
    # It denies, stops or replaces something, so readers show it beside the earlier facts that it may be about.
    is_change: bool = False
    # The predicates that a note is about, with spaces between them.
    topics: str | None = None
    # What a request searches for: "son|sons allergy|allergic" needs one form of each. By default, its object's words.
    words: str | None = None

    @property
    def is_request(self) -> bool:
        return self.op in ("forget", "withhold")

    @property
    def is_note(self) -> bool:
        return self.predicate == NOTE and self.op == "assert"

    def named(self, name: str) -> list["Claim"]:
        """Gives the claims for a named object: the subject has a cat, and a pet named Mochi; and Mochi is a cat."""
        claim = self._replace(introduces=name if self.op == "assert" else None)
        link = claim._replace(predicate=self.predicate + NAMED, object=name)
        kind = self._replace(predicate="is_a", entity=name, introduces=None)
        return [claim, link, kind] if self.op == "assert" else [claim, link]
