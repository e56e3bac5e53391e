"""The model as an extractor: it is asked once about each turn, and its replies are evidence that the shard keeps."""

import logging
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import pyarrow as pa

from factfold.common.warnings import REMEDIES, warn
from factfold.config.settings import Config, fingerprint
from factfold.errors import ConfigError
from factfold.extract.claims import Claim
from factfold.extract.english.patterns import PatternExtractor
from factfold.extract.extractor import Conversation, Extraction
from factfold.extract.llm.asking import Caller
from factfold.extract.llm.calls import Call, calls_for, says_nothing
from factfold.extract.llm.endpoint import Outcome
from factfold.extract.llm.meaning import claims_of
from factfold.extract.llm.pairs import expected_calls
from factfold.extract.llm.prompt import RECONCILING, reading_task
from factfold.extract.llm.reconcile import Reconciler
from factfold.extract.llm.replies import Reply, grounded, shared_out
from factfold.store.decisions import Decisions
from factfold.store.shard import Shard
from factfold.store.warehouse import Warehouse

log = logging.getLogger("factfold")

_NEW_PREDICATE = re.compile(r"[a-z][a-z0-9_]{0,63}")
_MAX_COINED = 50
_NO_MODEL = "`extract: llm` needs a model. Set `llm.model` or FACTFOLD_LLM_MODEL."
# A refusal stands until one of these changes.
_REQUEST_SETTINGS = {"max_reply_tokens", "reply_limit_field", "temperature", "extra_body", "instructions"}
_ADOPTED = ("forget", "withhold", "remember", "unquotable")
_LOGIC = [Path(__file__).with_name(f"{name}.py") for name in ("cache", "calls", "meaning", "replies")]


class CachedModel:
    """One serves a whole run, so that the shards share its limits. `on` chooses the shard."""

    def __init__(self, config: Config, may_call: bool, counts: Counter[str]) -> None:
        settings = self._settings = config.llm
        self._model = settings.model or os.environ.get("FACTFOLD_LLM_MODEL", "").strip()
        if may_call and not self._model:
            raise ConfigError(_NO_MODEL)
        self._terms = config.terms
        self._may_call = may_call
        self._counts = counts
        self._task = reading_task(config.terms, settings)
        self._caller = Caller(settings, self._model, counts)
        self._patterns = PatternExtractor(config.terms)
        # The subjects who have turns that the model has not answered.
        self._unread: set[tuple[str, str]] = set()
        self._refusals: Counter[str] = Counter()
        self._key = fingerprint([self._model, settings.revision])
        self._request_key = fingerprint(settings.model_dump(include=_REQUEST_SETTINGS))
        logic = [self._patterns.fingerprint, *(path.read_text(encoding="utf-8") for path in _LOGIC)]
        self.fingerprint = fingerprint([self._key, self._request_key, settings.allow_new_predicates, logic])

    def on(self, shard: Shard) -> "CachedModel":
        self._shard = shard
        return self

    def read(self, conversations: Iterable[Conversation]) -> Iterator[Extraction]:
        # The oldest first, since their text is the next to expire.
        owed = sorted(conversations, key=lambda each: each.messages[0].time)
        self._load()
        if self._may_call and (calls := self._calls(owed)):
            log.info("Asking the model about %d conversation(s) or parts of them.", len(calls))
            for call, outcome in self._caller.ask(self._task, calls):
                self._keep(call, outcome)
        self._owe(self._calls(owed))
        for each, built_in in self._patterns.read(owed):
            yield each, dict(self._claims(each, built_in))

    def conclude(self, warehouse: Warehouse) -> str | None:
        """Reconcile what was read, and warn of what went wrong. Returns why no call can succeed, if none can."""
        reconciler = Reconciler(self._caller, self._may_call, self._key, self._key + self._request_key)
        decisions = Decisions.load(warehouse.store)
        for number in warehouse.shards:
            with warehouse.open(number) as shard:
                reconciler.reconcile(shard, decisions, self._unread)
        for code, what, reasons in (
            ("calls_failed", "call(s) to the model failed, and stay owed", self._caller.failures),
            ("calls_refused", "message(s) got no answer, and give no facts", self._refusals),
            ("calls_refused", "pair(s) of statements got no verdict, and end nothing", reconciler.refusals),
        ):
            # The reasons are Factfold's own words. In the template, Dagster may be told them too.
            for reason, count in reasons.most_common():
                warn(code, f"%d {what}: {reason}. {REMEDIES[code]}", count)
        return _NO_MODEL if self._counts["llm_owed"] and not self._model else self._caller.error

    def _owe(self, calls: list[Call]) -> None:
        """Count these calls as owed, and those that will reconcile their claims."""
        self._caller.owe(self._task, {call.content for call in calls})
        turns: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for call in calls:
            turns[call.conversation.tenant, call.conversation.subject] += [turn.text for turn in call.turns]
        self._unread.update(turns)
        self._counts["llm_owed_messages"] += sum(map(len, turns.values()))
        counted = self._shard.rows("statement_counts") if turns else []
        earlier = {(row["tenant"], row["subject"]): row["statements"] for row in counted}
        for subject, texts in turns.items():
            self._caller.owe(RECONCILING, expected_calls(texts, earlier.get(subject, 0)))

    def _load(self) -> None:
        # By subject and message. None where the reply has expired or been erased, which no call makes up for.
        self._replies: defaultdict[tuple[str, str], dict[str, Reply | None]] = defaultdict(dict)
        for row in self._shard.rows("cached_replies", prompt_key=self._key):
            reply = Reply.model_validate_json(row["reply"]) if row["reply"] else None
            if not reply or reply.refused_under in (None, self._request_key):
                self._replies[row["tenant"], row["subject"]][row["message_key"]] = reply
        self._coined: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        if self._settings.allow_new_predicates:
            for row in self._shard.rows("coined_predicates", known=[*self._terms]):
                self._coined[row["tenant"], row["subject"]] = row["predicates"][:_MAX_COINED]

    def _calls(self, conversations: list[Conversation]) -> list[Call]:
        calls: list[Call] = []
        for each in conversations:
            replies = self._replies[each.tenant, each.subject]
            refused = {
                said.key for said in each.messages if (reply := replies.get(said.key)) and reply.refusal
            }
            calls += calls_for(each, replies, refused, self._coined[each.tenant, each.subject])
        return calls

    def _is_allowed(self, predicate: str) -> bool:
        return predicate in self._terms or (
            self._settings.allow_new_predicates and _NEW_PREDICATE.fullmatch(predicate) is not None
        )

    def _keep(self, call: Call, outcome: Outcome) -> None:
        """Each reply is committed as it arrives, so that a killed run pays for none twice."""
        if outcome.kind == "refused":
            replies = [Reply(claims=[], refusal=outcome.failure, refused_under=self._request_key)]
            self._counts["llm_refused"] += 1
            self._refusals[outcome.failure] += 1
        else:
            replies = shared_out(call, outcome.reply.claims, self._is_allowed)
            kept = sum(len(each.claims) for each in replies)
            self._counts["llm_ungrounded"] += len(outcome.reply.claims) - kept
        tenant, subject = call.conversation.tenant, call.conversation.subject
        new = {said.key: reply for said, reply in zip(call.turns, replies, strict=True)}
        self._replies[tenant, subject].update(new)
        owner = {"tenant": tenant, "subject": subject, "prompt_key": self._key}
        rows = [
            {
                **owner,
                "message_key": key,
                "reply": reply.model_dump_json(exclude_defaults=True),
                "has_pairs": True,
            }
            for key, reply in new.items()
        ]
        self._shard.give(new_replies=pa.Table.from_pylist(rows))
        with self._shard.transaction():
            self._shard.delete("llm_replies", "new_replies", [*owner, "message_key"])
            self._shard.insert("llm_replies", "new_replies")

    def _claims(
        self, conversation: Conversation, built_in: Mapping[str, Sequence[Claim]]
    ) -> Iterator[tuple[str, list[Claim]]]:
        """A message whose reply is owed, or rests on a text that has gone, keeps the claims that it has."""
        replies = self._replies[conversation.tenant, conversation.subject]
        for place, message in enumerate(conversation.messages):
            if message.role != "user":
                continue
            if not (reply := replies.get(message.key)):
                if says_nothing(conversation.messages, place):
                    yield message.key, []
                continue
            # The text may have been masked further since, and the vocabulary may have lost a predicate.
            found = (
                grounded(each, message.text) for each in reply.claims if self._is_allowed(each.predicate)
            )
            claims = claims_of([each for each in found if each], message, conversation, self._terms)
            if claims is None:
                continue
            # The built-in extractor gives only requests that are certain, and a model may miss one.
            adopted = ("unquotable",) if any(claim.is_request for claim in claims) else _ADOPTED
            yield message.key, claims + [each for each in built_in[message.key] if each.op in adopted]
