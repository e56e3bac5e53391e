"""Turns rows of `owed_messages` into conversations, and their claims into rows. Other processes can do this."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import groupby, pairwise
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import xxhash

from factfold.common.invisible import visible
from factfold.config.text import Mask, Term
from factfold.extract.claims import Claim
from factfold.extract.english.patterns import PatternExtractor
from factfold.extract.english.topics import topics_of
from factfold.extract.extractor import Conversation, Extraction, Message
from factfold.text.masking import mask

_MESSAGE = ("tenant", "subject", "message_key", "extractor")
_CONVERSATION = ("tenant", "subject", "conversation", "extractor")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MESSAGES_A_BATCH = 5000
# Starting a process takes as long as reading about so many messages.
_FEWEST_BATCHES_TO_SHARE = 4


class Batch(NamedTuple):
    """What an extractor found in some conversations."""

    # The messages that were read, and the conversations of which all were.
    messages: pa.Table
    finished: pa.Table
    claims: pa.Table
    text_hashes: set[int]
    counts: Counter[str]


@dataclass(frozen=True)
class Batcher:
    extractor: str
    masking: Mask
    # By source.
    timezones: Mapping[str, str]
    claims_schema: pa.Schema

    def conversations(self, messages: pa.Table) -> Iterator[Conversation]:
        rows = (
            row
            for batch in messages.to_batches(_MESSAGES_A_BATCH)
            for row in zip(*batch.to_pydict().values(), strict=True)
        )
        for (_, tenant, subject, name), group in groupby(rows, lambda row: row[:4]):
            own = list(group)
            said = [
                Message(key, role, _EPOCH + timedelta(microseconds=time), self._readable(text))
                for *_, key, role, time, text in own
            ]
            yield Conversation(tenant, subject, name, said, ZoneInfo(self.timezones.get(own[0][4], "UTC")))

    def batch(self, results: Iterable[Extraction]) -> Batch:
        messages, finished, hashes = [], [], set()
        claims: list[tuple[Any, ...]] = []
        for conversation, found in results:
            tenant, subject = conversation[:2]
            for key, own in found.items():
                messages.append(message := (tenant, subject, key, self.extractor))
                claims += [(*message, number, *_with_topics(claim)) for number, claim in enumerate(own)]
            said = conversation.user_messages
            hashes |= {xxhash.xxh3_64_intdigest(each.text.encode()) for each in said if each.key in found}
            if all(each.key in found for each in said):
                finished.append((tenant, subject, conversation.name, self.extractor))
        schema = pa.schema(map(self.claims_schema.field, (*_MESSAGE, "claim_no", *Claim._fields)))
        tables = (
            _table(messages, _texts(_MESSAGE)),
            _table(finished, _texts(_CONVERSATION)),
            _table(claims, schema),
        )
        return Batch(*tables, hashes, Counter())

    def with_patterns(
        self, messages: pa.Table, terms: Mapping[str, Term], keeps_notes: bool
    ) -> Iterable[Batch]:
        """Reads the messages with the built-in extractor, on every core if they are many."""
        numbers = messages["conversation_no"].to_numpy()
        starts = np.unique(np.searchsorted(numbers, numbers[::_MESSAGES_A_BATCH]))
        # A slice would take the whole table along to its process.
        parts = (messages.take(np.arange(*bounds)) for bounds in pairwise([*starts, len(numbers)]))
        if len(starts) < _FEWEST_BATCHES_TO_SHARE:
            return (self._with_patterns(part, terms, keeps_notes) for part in parts)
        from joblib import Parallel, delayed

        # With no `max_nbytes`, nothing passes through temporary files.
        on_every_core = Parallel(n_jobs=-1, return_as="generator", max_nbytes=None)
        batches: Iterable[Batch] = on_every_core(
            delayed(self._with_patterns)(part, terms, keeps_notes) for part in parts
        )
        return batches

    def _with_patterns(self, messages: pa.Table, terms: Mapping[str, Term], keeps_notes: bool) -> Batch:
        counts: Counter[str] = Counter()
        extractor = PatternExtractor(terms, keeps_notes=keeps_notes, counts=counts)
        return self.batch(extractor.read(self.conversations(messages)))._replace(counts=counts)

    def _readable(self, text: str) -> str:
        """Masks again where invisible characters may have hidden a secret, or a mask was turned on since."""
        shown = visible(text)
        is_masked_again = self.masking.emails or self.masking.phones or shown != text
        return mask(shown, self.masking) if is_masked_again else shown


def _with_topics(claim: Claim) -> Claim:
    if not claim.is_note:
        return claim
    return claim._replace(topics=" ".join(filter(None, [claim.topics, topics_of(claim.object)])) or None)


def _texts(names: Iterable[str]) -> pa.Schema:
    return pa.schema(dict.fromkeys(names, pa.string()))


def _table(rows: list[Any], schema: pa.Schema) -> pa.Table:
    return pa.table(list(zip(*rows, strict=True)), schema=schema) if rows else schema.empty_table()
