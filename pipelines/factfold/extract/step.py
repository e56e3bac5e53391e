"""The extract step: claims for each stored conversation that its source's extractor has not seen yet."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

import pyarrow as pa

from factfold.common.warnings import warn
from factfold.config.settings import Config
from factfold.store.kept_claims import restore_kept_claims
from factfold.store.shard import Shard
from factfold.store.warehouse import Warehouse

if TYPE_CHECKING:
    from factfold.extract.batches import Batch, Batcher

log = logging.getLogger("factfold")

Item = TypeVar("Item")

_BATCHES_A_COMMIT = 50
_CONVERSATIONS_A_BATCH = 1000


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
    """Stores the claims that are owed. Without `may_call`, the model's come from the cache alone."""
    names = {source.extract for source in config.sources.values()}
    counts: Counter[str] = Counter()
    llm_error = None
    if "patterns" in names:
        _extract_with_patterns(config, warehouse, counts)
    # The model comes last, since it compares its claims with those of every source.
    if "llm" in names:
        llm_error = _extract_with_model(config, warehouse, counts, may_call)
    if counts["messages_not_english"]:
        warn(
            "not_english",
            "%d message(s) were not in English, and gave no facts. `extract: llm` reads other languages.",
            counts["messages_not_english"],
        )
    return Extracted(**counts, llm_error=llm_error)


def _extract_with_patterns(config: Config, warehouse: Warehouse, counts: Counter[str]) -> None:
    from factfold.extract.english.patterns import PatternExtractor

    keeps_notes = any(source.notes for source in config.sources.values() if source.extract == "patterns")
    fingerprint = PatternExtractor(config.terms, keeps_notes=keeps_notes).fingerprint
    for number in warehouse.shards:
        with warehouse.open(number) as shard:
            if batcher := _owed(shard, config, "patterns", fingerprint):
                batches = batcher.with_patterns(shard.arrow("owed_messages"), config.terms, keeps_notes)
                _record(shard, batches, counts)
            restore_kept_claims(shard, warehouse.store)


def _extract_with_model(
    config: Config, warehouse: Warehouse, counts: Counter[str], may_call: bool
) -> str | None:
    from factfold.extract.llm.cache import CachedModel

    model = CachedModel(config, may_call, counts)
    for number in warehouse.shards:
        with warehouse.open(number) as shard:
            extractor = model.on(shard)
            if batcher := _owed(shard, config, "llm", extractor.fingerprint):
                results = extractor.read(batcher.conversations(shard.arrow("owed_messages")))
                _record(shard, map(batcher.batch, _groups(results, _CONVERSATIONS_A_BATCH)), counts)
            restore_kept_claims(shard, warehouse.store)
    return model.conclude(warehouse)


def _owed(shard: Shard, config: Config, extractor: str, fingerprint: str) -> "Batcher | None":
    """Sets the graph up to give this extractor's `owed_messages`. Returns None if there are none."""
    zones = {name: source.timezone for name, source in config.sources.items() if source.timezone != "UTC"}
    shard.bind(extractor=extractor, fingerprint=f"{fingerprint} {sorted(zones.items())}")
    if not shard.scalar("select exists (from owed_conversations)"):
        return None
    from factfold.extract.batches import Batcher

    log.info("Looking for statements in %d message(s).", shard.scalar("select count(*) from owed_messages"))
    # A conversation with no text left has nothing more to give.
    _mark_read(shard, "from owed_conversations anti join owed_messages using (tenant, subject, conversation)")
    return Batcher(extractor, config.mask, zones, shard.arrow("from main.claims limit 0").schema)


def _record(shard: Shard, batches: Iterable["Batch"], counts: Counter[str]) -> None:
    """Replaces the claims of the messages that were read, and has their subjects counted again."""
    texts: set[int] = set()
    for group in _groups(batches, _BATCHES_A_COMMIT):
        shard.give(
            extracted_messages=pa.concat_tables(batch.messages for batch in group),
            finished=pa.concat_tables(batch.finished for batch in group),
            new_claims=pa.concat_tables(batch.claims for batch in group),
        )
        with shard.transaction():
            shard.insert("stale_subjects", "reclaimed_subjects")
            shard.delete("claims", "extracted_messages", ("tenant", "subject", "message_key", "extractor"))
            shard.insert("claims", "new_claims")
            _mark_read(
                shard, "from owed_conversations semi join finished using (tenant, subject, conversation)"
            )
        for batch in group:
            texts |= batch.text_hashes
            counts.update(batch.counts)
    counts["texts_extracted"] += len(texts)


def _mark_read(shard: Shard, conversations: str) -> None:
    shard.delete("extractions", conversations, ("tenant", "subject", "conversation", "extractor"))
    shard.insert("extractions", conversations)


def _groups(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    rest = iter(items)
    return iter(lambda: list(islice(rest, size)), [])
