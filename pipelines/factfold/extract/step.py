"""The extract step: claims for each stored conversation that its source's extractor has not seen yet."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import groupby, islice

import pyarrow as pa

from factfold.common.invisible import visible
from factfold.common.warnings import warn
from factfold.config.settings import Config
from factfold.config.text import Mask
from factfold.extract.extractor import Conversation, Extraction, Extractor, Message
from factfold.store.shard import Shard
from factfold.store.warehouse import Warehouse
from factfold.text.masking import mask

log = logging.getLogger("factfold")

_CONVERSATIONS_A_COMMIT = 50_000
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MESSAGE = ("tenant", "subject", "message_key")
_CONVERSATION = ("tenant", "subject", "conversation")


@dataclass(frozen=True)
class Extracted:
    texts_extracted: int = 0
    messages_not_english: int = 0
    llm_calls: int = 0
    llm_failed: int = 0
    llm_refused: int = 0
    llm_ungrounded: int = 0
    llm_input_tokens: int = 0
    llm_output_tokens: int = 0
    llm_owed: int = 0
    llm_owed_messages: int = 0
    llm_owed_tokens: int = 0
    # Why no call can succeed until a setting changes.
    llm_error: str | None = None


def extract(config: Config, warehouse: Warehouse, *, may_call: bool) -> Extracted:
    """Without `may_call`, the model's claims come from the cache alone, and the rest are counted as owed."""
    names = {source.extract for source in config.sources.values()} - {"none"}
    counts: Counter[str] = Counter()
    llm_error = None
    # The model comes last, since it compares its claims with those of every source.
    for name in sorted(names, key="llm".__eq__):
        extractor_on, conclude = _extractor(name, config, may_call, counts)
        for number in warehouse.shards:
            with warehouse.open(number) as shard:
                counts["texts_extracted"] += _extract_owed(shard, name, extractor_on(shard), config.mask)
        llm_error = conclude(warehouse) or llm_error
    if counts["messages_not_english"]:
        warn(
            "not_english",
            "%d message(s) were not in English, and gave no facts. `extract: llm` reads other languages.",
            counts["messages_not_english"],
        )
    return Extracted(**counts, llm_error=llm_error)


def _extractor(
    name: str, config: Config, may_call: bool, counts: Counter[str]
) -> tuple[Callable[[Shard], Extractor], Callable[[Warehouse], str | None]]:
    """The extractor for a shard, and what to call after the last. A new one is named here, and in `Source.extract`."""
    if name == "llm":
        from factfold.extract.llm.cache import CachedModel

        model = CachedModel(config, may_call, counts)
        return model.on, model.conclude
    from factfold.extract.english.patterns import PatternExtractor

    keeps_notes = any(source.notes for source in config.sources.values() if source.extract == name)
    patterns = PatternExtractor(config.terms, keeps_notes=keeps_notes, counts=counts)
    return lambda _: patterns, lambda _: None


def _extract_owed(shard: Shard, name: str, extractor: Extractor, masking: Mask) -> int:
    """Returns how many different texts were read."""
    shard.bind(extractor=name, fingerprint=extractor.fingerprint)
    if not shard.scalar("select exists (from owed_conversations)"):
        return 0
    messages = shard.arrow("owed_messages")
    log.info("Looking for statements in %d message(s).", messages.num_rows)
    # A conversation with no text left has nothing more to give.
    _mark_read(shard, "from owed_conversations anti join owed_messages using (tenant, subject, conversation)")
    results = extractor.read(_conversations(messages, masking))
    texts = set()
    while part := list(islice(results, _CONVERSATIONS_A_COMMIT)):
        _record(shard, name, part)
        texts |= {hash(said.text) for each, claims in part for said in each.messages if said.key in claims}
    return len(texts)


def _conversations(messages: pa.Table, masking: Mask) -> Iterator[Conversation]:
    # A message whose log is gone was stored before the setting was turned on.
    is_masked_again = masking != Mask()
    rows = (
        row for batch in messages.to_batches(10_000) for row in zip(*batch.to_pydict().values(), strict=True)
    )
    for (tenant, subject, name), own in groupby(rows, lambda row: row[:3]):
        yield Conversation(
            tenant,
            subject,
            name,
            [
                Message(
                    key,
                    role,
                    _EPOCH + timedelta(microseconds=time),
                    _readable(text, masking, is_masked_again),
                )
                for *_, key, role, time, text in own
            ],
        )


def _readable(text: str, masking: Mask, is_masked_again: bool) -> str:
    """Invisible characters may have hidden a secret from the mask."""
    shown = visible(text)
    return mask(shown, masking) if is_masked_again or shown != text else shown


def _record(shard: Shard, extractor: str, results: list[Extraction]) -> None:
    """Replace the claims of the messages that were read, and have their subjects counted again."""
    messages, claims, finished = [], [], []
    for conversation, found in results:
        owner = {"tenant": conversation.tenant, "subject": conversation.subject, "extractor": extractor}
        for key, own in found.items():
            messages.append({**owner, "message_key": key})
            claims += [
                {**messages[-1], "claim_no": number, **claim._asdict()} for number, claim in enumerate(own)
            ]
        if all(message.key in found for message in conversation.user_messages):
            finished.append({**owner, "conversation": conversation.name})
    shard.give(
        extracted_messages=pa.Table.from_pylist(messages, _texts(*_MESSAGE, "extractor")),
        finished=pa.Table.from_pylist(finished, _texts(*_CONVERSATION)),
        new_claims=pa.Table.from_pylist(claims, shard.arrow("from main.claims limit 0").schema),
    )
    with shard.transaction():
        shard.insert("stale_subjects", "reclaimed_subjects")
        shard.delete("claims", "extracted_messages", (*_MESSAGE, "extractor"))
        shard.insert("claims", "new_claims")
        _mark_read(shard, "from owed_conversations semi join finished using (tenant, subject, conversation)")


def _mark_read(shard: Shard, conversations: str) -> None:
    shard.delete("extractions", conversations, (*_CONVERSATION, "extractor"))
    shard.insert("extractions", conversations)


def _texts(*names: str) -> pa.Schema:
    return pa.schema(dict.fromkeys(names, pa.string()))
