"""What every extractor takes and gives. `extract.step` stores the result, and asks only for what has changed."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, tzinfo
from typing import NamedTuple

from factfold.extract.claims import Claim


class Message(NamedTuple):
    key: str
    # user or assistant.
    role: str
    time: datetime
    # Masked.
    text: str


class Conversation(NamedTuple):
    """One subject's messages in one episode, in order. Those whose text has expired or been erased are absent."""

    tenant: str
    subject: str
    name: str
    messages: list[Message]
    # The source's. Dates, weekdays and "this week" are meant in it.
    timezone: tzinfo = UTC

    @property
    def user_messages(self) -> list[Message]:
        return [message for message in self.messages if message.role == "user"]


# A conversation, with the claims of each user message by its key. One that is left out stays owed.
Extraction = tuple[Conversation, Mapping[str, Sequence[Claim]]]
