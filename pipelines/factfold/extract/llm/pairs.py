"""Cuts the pairs that await a verdict into calls, and reads the model's verdicts on them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Literal, NamedTuple

from pydantic import BaseModel

# The earlier statements that one claim is compared with.
MOST_PAIRS = 24
# With the instructions and a reply, a call of this size fits a context of 8,000 tokens.
_MAX_CLAIMS, _MAX_CHARACTERS = 12, 12_000
_MAX_TEXT = 300
# What a statement takes beside its words.
_FRAME = 100

Verdict = Literal["unrelated", "same", "replaces", "ends"]


class Judgement(BaseModel):
    later: int
    earlier: int
    verdict: Verdict


class Judgements(BaseModel):
    verdicts: list[Judgement]


class Side(NamedTuple):
    """A statement as the model sees it."""

    number: int
    date: str
    about: str | None
    predicate: str
    object: str
    op: str
    quote: str | None

    def shown(self) -> dict[str, str]:
        texts = {
            "date": self.date,
            "about": self.about,
            "predicate": self.predicate,
            "object": self.object,
            "op": None if self.op == "assert" else self.op,
            "quote": None if self.quote == self.object else self.quote,
        }
        return {name: text[:_MAX_TEXT] for name, text in texts.items() if text}


class Pair(NamedTuple):
    tenant: str
    subject: str
    message_key: str
    later_key: str
    earlier_key: str
    later: Side
    earlier: Side


@dataclass(frozen=True)
class PairCall:
    """Some pairs of one subject. No call has two people's words."""

    pairs: Sequence[Pair]

    @cached_property
    def content(self) -> str:
        """JSON, so that no statement can pass for another or for an instruction."""
        statements: list[dict[str, object]] = []
        for side, number in self._ids.items():
            earlier = sorted(self._ids[pair.earlier] for pair in self.pairs if pair.later == side)
            statements.append(
                {"id": number, **side.shown(), **({"compare_with": earlier} if earlier else {})}
            )
        return json.dumps({"statements": statements}, ensure_ascii=False)

    def smaller(self) -> list["PairCall"]:
        middle = len(self.pairs) // 2
        return [PairCall(self.pairs[:middle]), PairCall(self.pairs[middle:])] if middle else []

    def verdicts(self, reply: Judgements) -> list[Verdict]:
        """One for each pair. A pair that the reply leaves out, or judges in two ways, is unrelated."""
        given: dict[tuple[int, int], set[Verdict]] = {}
        for each in reply.verdicts:
            given.setdefault((each.later, each.earlier), set()).add(each.verdict)
        found = (given.get((self._ids[pair.later], self._ids[pair.earlier]), set()) for pair in self.pairs)
        return [min(own) if len(own) == 1 or own == {"ends", "replaces"} else "unrelated" for own in found]

    @cached_property
    def _ids(self) -> dict[Side, int]:
        sides = {side for pair in self.pairs for side in (pair.earlier, pair.later)}
        return {side: number for number, side in enumerate(sorted(sides, key=lambda side: side.number), 1)}


def pair_calls(pairs: Sequence[Pair]) -> Iterator[PairCall]:
    """The pairs come in the order of their subject and their later statement."""
    for _, own in groupby(pairs, lambda pair: (pair.tenant, pair.subject)):
        batch: list[Pair] = []
        for count, claim in enumerate(list(group) for _, group in groupby(own, lambda pair: pair.later)):
            if batch and (count % _MAX_CLAIMS == 0 or _size([*batch, *claim]) > _MAX_CHARACTERS):
                yield PairCall(batch)
                batch = []
            batch += claim
        yield PairCall(batch)


def expected_calls(turns: Sequence[str], earlier: int) -> Iterator[str]:
    """Stand-ins for the calls that a subject's unread turns will need, if each turn gives one claim."""
    for start in range(0 if earlier else 1, len(turns), _MAX_CLAIMS):
        size = sum(min(len(text), _MAX_TEXT) + _FRAME for text in turns[start : start + _MAX_CLAIMS])
        yield " " * min(size + min(earlier + start, MOST_PAIRS) * 2 * _FRAME, _MAX_CHARACTERS)


def _size(pairs: Sequence[Pair]) -> int:
    return sum(
        len(str(side.shown())) for side in {side for pair in pairs for side in (pair.earlier, pair.later)}
    )
