"""Makes a run's calls to the model, within its limits, and tells one message's failure from everyone's."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import TYPE_CHECKING, Protocol, Self, TypeVar

from factfold.config.text import Llm
from factfold.extract.llm.endpoint import Endpoint, Outcome, Task

if TYPE_CHECKING:
    from openai import OpenAI

# Calls in a row that fail for the endpoint's own reasons, each after its retries, before a run gives up.
_OUTAGE = 5
# Refusals in a row, after which the filter may be objecting to the instructions.
_REFUSALS = 8
# Calls at a time until one has been answered, so that a wrong setting costs few requests.
_FIRST_CALLS = 8


class Question(Protocol):
    @property
    def content(self) -> str:
        """The input that the model gets."""

    def smaller(self) -> Sequence[Self]:
        """What to ask after a refusal, so that only its cause is lost. Empty if this is the cause."""


Asked = TypeVar("Asked", bound=Question)


class Caller:
    """One serves a whole run, so that the shards and the tasks share its limits."""

    def __init__(self, settings: Llm, model: str, counts: Counter[str]) -> None:
        self._settings = settings
        self._endpoint = Endpoint(settings, model)
        self._counts = counts
        self._outage = 0
        self._refusals = 0
        self._has_answered = False
        # Why no call can succeed until someone changes a setting.
        self.error: str | None = None
        # Of the calls that stay owed.
        self.failures: Counter[str] = Counter()

    def ask(self, task: Task, calls: Iterable[Asked]) -> Iterator[tuple[Asked, Outcome]]:
        """Each call as it ends: `answered` or, if it cannot be smaller, `refused`. The others stay owed."""
        waiting = deque(_alike(calls))
        if not waiting or not self._may_start(task, [waiting[0]]):
            return
        running: dict[Future[Outcome], list[Asked]] = {}
        with self._endpoint.connect() as client, ThreadPoolExecutor(self._settings.concurrency) as pool:
            while True:
                while waiting and self._may_start(task, [waiting[0], *running.values()]):
                    self._counts["llm_calls"] += 1
                    alike = waiting.popleft()
                    running[pool.submit(self._endpoint.send, client, task, alike[0].content)] = alike
                if not running:
                    return
                for ended in wait(running, return_when=FIRST_COMPLETED).done:
                    alike = running.pop(ended)
                    outcome = self._judged(client, task, ended.result())
                    if outcome.kind == "outage":
                        self._counts["llm_failed"] += 1
                        self.failures[outcome.failure] += 1
                    elif outcome.kind == "refused" and alike[0].smaller():
                        waiting.extendleft(_alike(part for call in alike for part in call.smaller()))
                    else:
                        yield from ((call, outcome) for call in alike)

    def owe(self, task: Task, contents: Iterable[str]) -> None:
        """Count calls that are still to be made, and their input tokens."""
        for content in contents:
            self._counts.update(llm_owed=1, llm_owed_tokens=self._endpoint.estimate_tokens(task, content))

    def _may_start(self, task: Task, calls: Sequence[Sequence[Question]]) -> bool:
        """The first of the calls is the next one, and the rest are running."""
        settings, counts = self._settings, self._counts
        at_a_time = settings.concurrency if self._has_answered else min(settings.concurrency, _FIRST_CALLS)
        if self.error or self._outage >= _OUTAGE:
            return False
        if len(calls) > at_a_time or counts["llm_calls"] >= settings.max_calls:
            return False
        if not settings.token_budget:
            return settings.token_budget is None
        # A call in flight counts with the longest reply that it may get.
        needed = sum(
            self._endpoint.estimate_tokens(task, alike[0].content) + settings.max_reply_tokens
            for alike in calls
        )
        if needed > settings.token_budget and len(calls) == 1:
            self.error = (
                f"`llm.token_budget` is too small for the next call, which may take {needed:,} tokens."
            )
        return counts["llm_input_tokens"] + counts["llm_output_tokens"] + needed <= settings.token_budget

    def _judged(self, client: "OpenAI", task: Task, outcome: Outcome) -> Outcome:
        """A failure that may be everyone's becomes `refused` if the probe gets through, and otherwise stays owed."""
        self._count(outcome)
        if outcome.kind != "rejected" and (outcome.kind != "refused" or self._refusals < _REFUSALS):
            return outcome
        if not self.error:
            probe = self._endpoint.send(client, task, task.probe)
            self._count(probe)
            if probe.kind == "answered":
                return outcome._replace(kind="refused")
            if probe.kind != "outage":
                why = ": ".join(filter(None, [probe.failure, probe.reason])).rstrip(".")
                self.error = f"Every call to the model fails: {why}."
        return outcome._replace(kind="outage")

    def _count(self, outcome: Outcome) -> None:
        self._counts.update(llm_input_tokens=outcome.input_tokens, llm_output_tokens=outcome.output_tokens)
        self._has_answered |= outcome.kind == "answered"
        self._refusals = 0 if outcome.kind == "answered" else self._refusals + (outcome.kind == "refused")
        if outcome.kind != "rejected":
            self._outage = self._outage + 1 if outcome.kind == "outage" else 0


def _alike(calls: Iterable[Asked]) -> list[list[Asked]]:
    """Calls with the same content share one request."""
    groups: dict[str, list[Asked]] = {}
    for call in calls:
        groups.setdefault(call.content, []).append(call)
    return [*groups.values()]
