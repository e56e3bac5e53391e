"""Makes one call of a model's request for a tool and that tool's span, and gives it its outcome."""

from collections import Counter, defaultdict, deque

from factfold.ingest.conversations.results import with_results_joined
from factfold.ingest.conversations.span import Span
from factfold.ingest.conversations.transcript import DECLINED, Item, Outcome
from factfold.ingest.conversations.values import canonical, decoded

_Key = tuple[str, str, str | None]
# A call's keys, which occurrence of them it is, and the list and place where a span shows it.
_Showing = tuple[tuple[_Key, ...], int, list[Item], int]


def settle_calls(spans: list[Span]) -> dict[int, list[Item]]:
    """Takes the results out of the spans, and each tool's call that a model requested.

    `spans` are in order of time. It returns, by `id(span)`, the results whose calls lie elsewhere.
    """
    loose: dict[int, list[Item]] = defaultdict(list)
    for span in spans:
        for items in span.inputs, span.outputs:
            joined = with_results_joined(items)
            loose[id(span)] += [item for item in joined if item.kind == "result"]
            items[:] = [item for item in joined if item.kind != "result"]

    talking = [span for span in spans if span.kind != "tool"]
    requested = {key for span in talking for item in span.inputs + span.outputs for key in _keys(item)}
    runs: dict[_Key, deque[Outcome | None]] = defaultdict(deque)
    for span in spans:
        for call in span.outputs if span.kind == "tool" else ():
            keys = _keys(call)[: 3 if call.arguments is None else 2]
            if key := next((key for key in keys if key in requested), None):
                runs[key].append(call.outcome)
                span.outputs = []
    if runs:
        _hand_out(runs, talking)
    return loose


def _hand_out(runs: dict[_Key, deque[Outcome | None]], spans: list[Span]) -> None:
    """Gives each request, and its copies in later prompts, the outcome of its run."""
    requests, copies = list[_Showing](), list[_Showing]()
    for span in spans:
        seen: Counter[tuple[_Key, ...]] = Counter()
        for items in span.inputs, span.outputs:
            if any(item.kind == "user" for item in items):
                # The conversation starts again from its beginning.
                seen.clear()
            showings = requests if span.kind == "model" and items is span.outputs else copies
            for place, keys in enumerate(map(_keys, items)):
                seen[keys] += 1
                showings += [(keys, seen[keys], items, place)] if keys else []
    outcomes: dict[tuple[tuple[_Key, ...], int], Outcome | None] = {}
    # A prompt's history may hold an equal call of an earlier trace, so the requests are served first.
    for keys, occurrence, items, place in requests + copies:
        if (keys, occurrence) not in outcomes:
            queue = next(filter(None, map(runs.get, keys)), None)
            outcomes[keys, occurrence] = queue.popleft() if queue else None
        if (outcome := outcomes[keys, occurrence]) and items[place].outcome != DECLINED:
            items[place] = items[place]._replace(outcome=outcome)


def _keys(item: Item) -> tuple[_Key, ...]:
    """A tool's span is a model's call if it has its id or its arguments, or else shows none."""
    if item.kind != "call":
        return ()
    arguments = canonical(decoded(item.arguments))
    return ("id", item.text, item.call_id), ("arguments", item.text, arguments), ("name", item.text, None)
