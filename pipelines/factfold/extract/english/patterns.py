"""The built-in extractor: claims from the vocabulary's phrasings and from notes, with no language model.

`prose` finds the sender's own sentences, and `messages` sets aside those that they ask to have forgotten. `sentences`
reads each `part` of the rest as an instruction, or as `typed` facts and `unlearning`. What is left may become a note.
"""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from pathlib import Path

from factfold.common.bundled import DATA
from factfold.common.names import NOTE
from factfold.config.text import Term
from factfold.extract.claims import Claim
from factfold.extract.english.classifier import WEIGHTS
from factfold.extract.english.errands import without_choices
from factfold.extract.english.foreign import is_foreign
from factfold.extract.english.messages import MessageClaims
from factfold.extract.english.prose import Prose
from factfold.extract.english.sentences import SentenceReader
from factfold.extract.english.words import Words
from factfold.extract.extractor import Conversation, Extraction

_HERE = Path(__file__).parent
_LOGIC = [
    *sorted(_HERE.rglob("*.py")),
    *sorted((_HERE.parents[1] / "text").glob("*.py")),
    _HERE.parent / "claims.py",
    _HERE.parents[1] / "config" / "phrasing.py",
    *(DATA / name for name in ("english.toml", "gist.toml", "vocabulary.toml")),
    WEIGHTS,
]


class PatternExtractor:
    def __init__(
        self, terms: Mapping[str, Term], *, keeps_notes: bool = True, counts: Counter[str] | None = None
    ) -> None:
        self._keeps_notes = keeps_notes
        self._counts = Counter() if counts is None else counts
        self._reader = SentenceReader(terms)
        parts = [path.read_text(encoding="utf-8") for path in _LOGIC] + [repr(keeps_notes)]
        parts += [repr((name, term.phrasings, term.endings, term.values)) for name, term in terms.items()]
        self.fingerprint = hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]

    def read(self, conversations: Iterable[Conversation]) -> Iterator[Extraction]:
        for conversation in conversations:
            found = {}
            for message in conversation.user_messages:
                found[message.key] = claims = self.extract(message.text, message.time, conversation.subject)
                self._counts["messages_not_english"] += not claims and is_foreign(message.text)
            yield conversation, found

    def extract(self, text: str, said_at: datetime | None = None, subject: str = "") -> list[Claim]:
        """Without `said_at` nothing expires, and without `subject` any sender's name is the subject's."""
        prose = Prose(text, subject)
        claims = self._read(prose.sentences(*prose.span), said_at)
        # Few messages state anything, so only those are searched for texts to work on and for takebacks.
        if claims and (span := prose.own_span()) != prose.span:
            requests = [
                claim for claim in claims if claim.is_request and claim.quote in prose.before(span[1])
            ]
            claims = requests or self._read(prose.sentences(*span), said_at)
        if not claims:
            return []
        claims = without_choices(claims, text)
        if is_foreign(text):
            claims = [claim for claim in claims if claim.predicate != NOTE]
        elif not self._keeps_notes:
            claims = [claim for claim in claims if (claim.predicate, claim.op) != (NOTE, "assert")]
        # Of repeats, the last one stands, since a retraction may lie between them.
        last = {(*claim[:3], claim.entity, claim.introduces): claim for claim in reversed(claims)}
        return [*reversed(last.values())]

    def _read(self, sentences: Iterable[tuple[str, str]], said_at: datetime | None) -> list[Claim]:
        message = MessageClaims(self._reader, said_at)
        for sentence, quote in sentences:
            message.add(Words.of(sentence), quote)
        return message.claims
