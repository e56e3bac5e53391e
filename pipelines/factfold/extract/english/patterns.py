"""The built-in extractor: claims from the vocabulary's phrasings and from notes, with no language model.

`exchanges` follows a conversation, `prose` finds a message's own sentences, and `messages` reads its requests to
forget. `sentences` reads each `part` of the rest as an instruction, or as `typed` facts and `endings`. A sentence that
tells of one of the `changes`, or says more that will last, becomes a note.
"""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from functools import cached_property
from pathlib import Path

from factfold.common.bundled import DATA
from factfold.config.text import Term
from factfold.extract.claims import Claim
from factfold.extract.english.classifier import WEIGHTS
from factfold.extract.english.exchanges import UNQUOTABLE, Exchange
from factfold.extract.english.foreign import is_foreign
from factfold.extract.english.sentences import SentenceReader
from factfold.extract.extractor import Conversation, Extraction

_PACKAGE = Path(__file__).parents[2]
# All that the extractor runs. A test holds this to what it imports.
LOGIC = [
    *sorted((_PACKAGE / "extract" / "english").rglob("*.py")),
    *(_PACKAGE / "extract" / f"{name}.py" for name in ("claims", "extractor", "batches")),
    *(_PACKAGE / "text" / f"{name}.py" for name in ("masking", "speakers", "words")),
    *(_PACKAGE / "config" / f"{name}.py" for name in ("phrasing", "text", "vocabulary")),
    *(_PACKAGE / "common" / f"{name}.py" for name in ("invisible", "names", "values")),
    *(DATA / name for name in ("english.toml", "vocabulary.toml")),
    WEIGHTS,
]


class PatternExtractor:
    def __init__(
        self, terms: Mapping[str, Term], *, keeps_notes: bool = True, counts: Counter[str] | None = None
    ) -> None:
        self._terms = terms
        self._keeps_notes = keeps_notes
        self._counts = Counter() if counts is None else counts

    @cached_property
    def fingerprint(self) -> str:
        parts = [path.read_text(encoding="utf-8") for path in LOGIC] + [repr(self._keeps_notes)]
        parts += [
            repr((name, term.phrasings, term.endings, term.values)) for name, term in self._terms.items()
        ]
        return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]

    @cached_property
    def _reader(self) -> SentenceReader:
        return SentenceReader(self._terms)

    def read(self, conversations: Iterable[Conversation]) -> Iterator[Extraction]:
        for conversation in conversations:
            exchange = Exchange(self._reader, conversation.subject)
            found = {key: self._kept(claims) for key, claims in exchange.read(conversation).items()}
            self._counts["messages_not_english"] += sum(
                found[each.key] in ([], [UNQUOTABLE]) and is_foreign(each.text)
                for each in conversation.user_messages
            )
            yield conversation, found

    def extract(self, text: str, said_at: datetime | None = None, subject: str = "") -> list[Claim]:
        """Gives what a message states as a conversation of its own, with dates in the time zone of `said_at`.

        Without `said_at` nothing expires, and without `subject` any sender's name is the subject's.
        """
        exchange = Exchange(self._reader, subject)
        exchange.scene.said_at = said_at
        return [claim for claim in self._kept(exchange.claims(text)) if claim != UNQUOTABLE]

    def _kept(self, claims: list[Claim]) -> list[Claim]:
        return claims if self._keeps_notes else [claim for claim in claims if not claim.is_note]
