"""How an erasure names what it keeps out: by keyed hashes, from which nothing can be read."""

import hashlib
import json
import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any, Self

import pyarrow as pa
from pydantic import BaseModel

from factfold.common.schema import TIMESTAMP
from factfold.store.sealing import Sealer

# Starts the value that takes an erased one's place in its ballot. `is_stand_in` in SQL knows it too.
STAND_IN = "[erased:"
# The predicate of an erasure that holds only words and endings. No fact has it.
NO_PREDICATE = ""
_as_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
_ESCAPE = re.compile(r"\\(?:u([0-9a-f]{4})|.)")
_TEXTS = ("subject_key", "request_id", "predicate", "episode_key", "entity_key", "stand_in", "context_path")
_LISTS = ("paths", "text_keys", "thing_keys", "value_keys", "note_keys", "event_keys")
_ENDING = pa.struct(
    {"predicate": pa.string(), "fact_key": pa.string(), "ended_at": TIMESTAMP, "until": TIMESTAMP}
)
_SCHEMA = pa.schema(
    {
        **dict.fromkeys(_TEXTS, pa.string()),
        **dict.fromkeys(_LISTS, pa.list_(pa.string())),
        **dict.fromkeys(("since", "cutoff"), TIMESTAMP),
        "later_times": pa.list_(TIMESTAMP),
        "endings": pa.list_(_ENDING),
    }
)


def keyed_name(secret: str, tenant: str, subject: str, part: str | None) -> str:
    """The same hash as the SQL macro of this name gives."""
    text = _as_json([secret, tenant, subject, part])
    # DuckDB writes the code of a control character in capitals.
    text = _ESCAPE.sub(lambda escape: f"\\u{escape[1].upper()}" if escape[1] else escape[0], text)
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


class Ending(BaseModel, frozen=True):
    """A retraction that followed from something erased. It stays, so that what it ended does not come back."""

    predicate: str
    # Of the entity and the value.
    fact_key: str
    ended_at: datetime
    until: datetime | None = None


class Erasure(BaseModel):
    """Keeps out a subject, or an episode, a predicate, a value or some sentences of theirs.

    Every key is a `keyed_name`. Erasing one fact makes several of these: one for each value that goes with it, and
    one for the words.
    """

    subject_key: str
    # Evidence up to this time is kept out. None keeps out all of it: an opt-out, or an episode.
    cutoff: datetime | None
    # Evidence before this time stays, and so does the fact that it gave.
    since: datetime | None = None
    # The times of stored events far in the future. They are kept out too, and do not move the cut-off.
    later_times: list[datetime] = []
    # Of a whole subject: finds their id in a file's name, whatever the tenant.
    name_key: str | None = None
    # The `subject_key` of the person, where this only extends their erasure to another id.
    alias_of: str | None = None

    episode_key: str | None = None
    # Its events that may be stored without its name: those that `episode_gap` joined, and a fork's copies.
    event_keys: list[str] = []

    predicate: str | None = None
    # The one entity or context. That of the empty text is the subject's own. Without it, all are meant.
    entity_key: str | None = None
    # The wordings of the one value. Without any, every value is meant.
    value_keys: list[str] = []
    # Takes the value's place in its ballot, so that the other values keep their counts. It is never a fact.
    stand_in: str | None = None
    # The fields that the predicate reads or once read, and no other rule does.
    paths: list[str] = []
    # The field that must show the context, where another context still needs the value.
    context_path: str | None = None
    # Named things, with every fact about them.
    thing_keys: list[str] = []
    note_keys: list[str] = []

    # Whole messages. Of an episode: the ids of the facts that rested on it, and the copies of its messages.
    text_keys: list[str] = []
    # A sentence goes if it is one of `sentence_keys`, or holds one of these and is not one of `spared_keys`.
    phrase_keys: list[str] = []
    # How many words the phrases have.
    phrase_lengths: list[int] = []
    sentence_keys: list[str] = []
    spared_keys: list[str] = []
    endings: list[Ending] = []
    # What `forget` was given, so that repeating it is no error.
    asked_key: str | None = None

    is_done: bool = False

    @property
    def is_of_whole_subject(self) -> bool:
        return self.predicate is None and self.episode_key is None

    @property
    def is_opt_out(self) -> bool:
        return self.is_of_whole_subject and self.cutoff is None


class KeptMessage(BaseModel):
    """The claims that remain of a message which an erasure cut, or whose conversation it cut.

    An extractor could not find them again in what is left.
    """

    subject_key: str
    episode_key: str
    # As the warehouse has it.
    message_key: str
    # JSON. A quote is given by its place in the text.
    claims: str
    is_sealed: bool = False

    def opened_claims(self, sealer: Sealer | None) -> list[dict[str, Any]]:
        text = sealer.unseal(self.claims, "", self.subject_key) if sealer and self.is_sealed else self.claims
        claims: list[dict[str, Any]] = json.loads(text)
        return claims

    def with_claims(self, claims: list[dict[str, Any]], sealer: Sealer | None) -> Self:
        text = json.dumps(claims, ensure_ascii=False, default=datetime.isoformat)
        sealed = sealer.seal(text, "", self.subject_key) if sealer else text
        return self.model_copy(update={"claims": sealed, "is_sealed": sealer is not None})

    def under(self, key: Sealer, earlier: Sealer | None = None) -> Self:
        """The message as a store keeps it that has just taken this key."""
        moved = self.with_claims(self.opened_claims(earlier), key)
        return moved.model_copy(update={"message_key": key.blind(self.message_key)})


def erasures_table(erasures: Iterable[tuple[Erasure, str | None]]) -> pa.Table:
    """One row for each erasure, with the id of the request in chat that it comes from, if any."""
    rows = [
        vars(erasure) | {"request_id": request_id, "endings": [vars(each) for each in erasure.endings]}
        for erasure, request_id in erasures
    ]
    return pa.Table.from_pylist(rows, _SCHEMA)
