"""What each stored table holds of people. Erasure, sealing, export and retention all follow from this."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Table:
    # A subject's rows have a `tenant` and a `subject`. A message's have a `message_key` too, and go with it.
    owner: Literal["subject", "message", "nobody"]
    # The user's words. They go when their message's text expires or is erased.
    text: tuple[str, ...] = ()
    # Encrypted in a store with a key.
    sealed: tuple[str, ...] = ()
    # The columns that a sealed value is bound to.
    sealed_to: str = "tenant, subject"
    # Encrypted where the row's `predicate` is sensitive.
    sensitive: tuple[str, ...] = ()
    # Hashes of content, which could be guessed. A store with a key hashes them again with it.
    blinded: tuple[str, ...] = ()
    # Free text in which someone else's id may stand.
    may_name: tuple[str, ...] = ()
    # The query that takes from `incoming_<table>` what an erasure of less than a whole subject removes.
    permitted_by: str | None = None
    # The next run makes its rows again, so a subject whom an erasure touches loses them all.
    is_derived: bool = False
    # The first shard holds it for the whole store.
    is_ledger: bool = False
    # It follows from the shard's files, and is written anew with them.
    is_index: bool = False


TABLES = {
    "events": Table(
        "subject",
        text=("text",),
        sealed=("text", "object", "entity"),
        blinded=("message_key",),
        permitted_by="permitted_events",
    ),
    "claims": Table(
        "message",
        text=("quote",),
        sealed=("object", "quote", "entity", "introduces", "words", "topics"),
        blinded=("message_key",),
        permitted_by="permitted_claims",
    ),
    "llm_replies": Table(
        "message",
        text=("reply",),
        sealed=("reply",),
        blinded=("message_key",),
        permitted_by="permitted_replies",
    ),
    "llm_verdicts": Table(
        "message",
        sealed=("later_key", "earlier_key"),
        blinded=("message_key",),
        permitted_by="permitted_verdicts",
    ),
    "extractions": Table("subject", is_derived=True),
    "stale_subjects": Table("subject", is_derived=True),
    "stated_subjects": Table("subject", is_derived=True),
    "tallies": Table("subject", sensitive=("value", "spelling", "entity"), is_derived=True),
    "shared_votes": Table("subject", sensitive=("spelling", "entity"), is_derived=True),
    "fact_intervals": Table("subject", sensitive=("value", "object", "entity"), is_derived=True),
    "current_facts": Table("subject", sensitive=("object", "entity"), is_derived=True),
    "rejected_lines": Table(
        "subject", may_name=("reason",), permitted_by="permitted_rejects", is_ledger=True
    ),
    "files": Table("nobody", may_name=("path",), is_ledger=True),
    "edited_rows": Table("nobody", is_ledger=True),
    "reads": Table("nobody", is_ledger=True),
    "settings": Table("nobody"),
    "rules": Table("nobody"),
    "sources": Table("nobody"),
    # A key may be a person's id, so it stays only while an event has it.
    "lookup_values": Table(
        "nobody", sealed=("key", "value"), sealed_to="source, path", permitted_by="permitted_lookup_values"
    ),
    # These name people and events, so they stay only while the shard has those.
    "identities": Table("nobody", permitted_by="permitted_identities"),
    "deleted_keys": Table("nobody", permitted_by="permitted_deleted_keys"),
    "cuts": Table("nobody"),
    "segments": Table("nobody", is_index=True),
    "repeated_keys": Table("nobody", is_index=True),
}
