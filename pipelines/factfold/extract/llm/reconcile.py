"""Pairs a model's claims with the subject's earlier statements, and has the model judge each pair once."""

import logging
from collections import Counter
from collections.abc import Collection, Sequence

import pyarrow as pa

from factfold.config.settings import fingerprint
from factfold.consolidate.counting import END_OF_TIME, choose_events
from factfold.extract.llm.asking import Caller
from factfold.extract.llm.pairs import MOST_PAIRS, Pair, PairCall, Side, Verdict, pair_calls
from factfold.extract.llm.prompt import RECONCILING
from factfold.store.decisions import Decisions
from factfold.store.shard import Shard

log = logging.getLogger("factfold")

_SUBJECT = ("tenant", "subject")
_PAIR = (*_SUBJECT, "message_key", "later_key", "earlier_key")


class Reconciler:
    """A refusal is kept under its own key, so that it stands only until a setting of the request changes."""

    def __init__(self, caller: Caller, may_call: bool, prompt_key: str, refusal_key: str) -> None:
        self._caller = caller
        self._may_call = may_call
        self._prompt_key = prompt_key
        self._refusal_key = refusal_key
        # Why the model gave no verdict, with the number of such pairs.
        self.refusals: Counter[str] = Counter()

    def reconcile(self, shard: Shard, decisions: Decisions, unread: Collection[tuple[str, str]]) -> None:
        """Nothing is asked about the `unread` subjects, whose pairs will change once all their turns are read."""
        keys = [self._prompt_key, self._refusal_key]
        code = [shard.fingerprint(["statement_pairs"]), shard.setting("voting_rules")]
        shard.bind(fingerprint=fingerprint([keys, code]), prompt_keys=keys)
        if not shard.scalar("select exists (from unreconciled_subjects)"):
            return
        owed = _owed_pairs(shard, decisions)
        judged = (
            self._judged(shard, [pair for pair in owed if pair[:2] not in unread])
            if self._may_call
            else set()
        )
        left = [pair for pair in owed if pair not in judged]
        self._caller.owe(RECONCILING, {call.content for call in pair_calls(left)})
        _settle(shard, {pair[:2] for pair in left})

    def _judged(self, shard: Shard, pairs: Sequence[Pair]) -> set[Pair]:
        """Each reply is committed as it arrives, so that a killed run pays for none twice."""
        if pairs:
            log.info("Asking the model about %d pair(s) of a claim and an earlier statement.", len(pairs))
        judged: set[Pair] = set()
        for call, outcome in self._caller.ask(RECONCILING, pair_calls(pairs)):
            if outcome.kind == "refused":
                self.refusals[outcome.failure] += 1
                _keep(shard, call, ["unrelated"], self._refusal_key)
            else:
                _keep(shard, call, call.verdicts(outcome.reply), self._prompt_key)
            judged.update(call.pairs)
        return judged


def _owed_pairs(shard: Shard, decisions: Decisions) -> list[Pair]:
    shard.bind(as_of=END_OF_TIME, most_pairs=MOST_PAIRS)
    choose_events(
        shard, decisions, "from counted_events semi join unreconciled_subjects using (tenant, subject)"
    )
    # No verdict may decide which pairs there are, or the order of arrival would.
    shard.give(applied_verdicts="from main.llm_verdicts limit 0")
    return [
        Pair._make([*(row[name] for name in _PAIR), Side(**row["later"]), Side(**row["earlier"])])
        for row in shard.rows("owed_pairs")
    ]


def _keep(shard: Shard, call: PairCall, verdicts: Sequence[Verdict], prompt_key: str) -> None:
    rows = [
        {name: getattr(pair, name) for name in _PAIR}
        | {"prompt_key": prompt_key, "verdict": verdict, "is_applied": False}
        for pair, verdict in zip(call.pairs, verdicts, strict=True)
    ]
    shard.give(new_verdicts=pa.Table.from_pylist(rows))
    shard.insert("llm_verdicts", "new_verdicts")


def _settle(shard: Shard, unfinished: Collection[tuple[str, str]]) -> None:
    """Apply the verdicts on today's pairs and no others, and have their subjects counted again."""
    rows = [dict(zip(_SUBJECT, subject, strict=True)) for subject in unfinished]
    shard.give(unfinished=pa.Table.from_pylist(rows, pa.schema(dict.fromkeys(_SUBJECT, pa.string()))))
    shard.build("settled_verdicts")
    with shard.transaction():
        shard.insert("stale_subjects", "select distinct tenant, subject from settled_verdicts")
        shard.delete("llm_verdicts", "settled_verdicts", (*_SUBJECT, "message_key"))
        shard.insert("llm_verdicts", "settled_verdicts")
        shard.delete("extractions", "unreconciled_subjects", (*_SUBJECT, "extractor"))
        shard.insert("extractions", "from unreconciled_subjects anti join unfinished using (tenant, subject)")
