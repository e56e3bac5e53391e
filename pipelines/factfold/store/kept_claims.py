"""Puts the claims that an erasure kept in the place of those that an extractor finds in a cut conversation."""

from datetime import datetime
from typing import Any

import pyarrow as pa

from factfold.common.invisible import visible
from factfold.store.decisions import Decisions
from factfold.store.shard import Shard
from factfold.store.store import Store

_MESSAGE = ("tenant", "subject", "message_key")


def restore_kept_claims(shard: Shard, store: Store, decisions: Decisions | None = None) -> None:
    """Give each kept message of the shard its kept claims. It is safe to repeat, also after a kill."""
    decisions = decisions or Decisions.load(store)
    kept = {(each.subject_key, each.message_key): each for each in decisions.kept_messages}
    if not kept:
        return
    shard.give(kept_keys=pa.table({"message_key": [key for _, key in kept]}))
    sealer, messages, claims = store.sealer(), [], []
    for row in shard.rows("kept_messages"):
        if message := kept.get((decisions.subject_key(row["tenant"], row["subject"]), row["message_key"])):
            text = row.pop("text")
            messages.append(row)
            claims += [_as_stored(claim, text) | row for claim in message.opened_claims(sealer)]
    if not messages:
        return
    shard.give(
        restored_messages=pa.Table.from_pylist(messages),
        restored_claims=pa.Table.from_pylist(claims, shard.arrow("from main.claims limit 0").schema),
    )
    if (changed := shard.arrow("restored_subjects")).num_rows:
        shard.give(changed_subjects=changed)
        shard.insert("stale_subjects", "changed_subjects")
        shard.delete("claims", "restored_messages", _MESSAGE)
        shard.insert("claims", "restored_claims")


def as_kept(claim: dict[str, Any], text: str | None) -> dict[str, Any]:
    """A row of `claims` without its owner, and with the place of its quote if the text still has that."""
    quote = claim["quote"]
    start = visible(text).find(quote) if text and quote else -1
    own = claim | {"quote": [start, start + len(quote)] if start >= 0 else None}
    return {
        name: value
        for name, value in own.items()
        if value is not None and name not in (*_MESSAGE, "extractor")
    }


def _as_stored(claim: dict[str, Any], text: str | None) -> dict[str, Any]:
    return claim | {
        "quote": visible(text)[slice(*claim["quote"])] if text and "quote" in claim else None,
        "until": datetime.fromisoformat(claim["until"]) if "until" in claim else None,
    }
