"""Picks the fields that are worth voting on."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from factfold.analysis.propose.sample import Column

_MAX_PREDICATES = 12
_MAX_VALUES = 100
# Numbers with more values than a small menu are amounts.
_MAX_NUMBERS = 12
_MAX_LENGTH = 80
_NO_HABIT = re.compile(
    r"(^|_)(year|month|day|hour|minute|second|ms|id|ids|uuid|ip|email|phone|password|secret|token|tokens|key"
    r"|ip_address|first_name|last_name|count|price|amount|total|latency|duration)$"
)
# What happened, rather than what the subject chose.
_OUTCOME = re.compile(r"(event|event_type|event_name|type|level|status|status_code|ok|success|error)")


@dataclass
class Candidate:
    name: str
    path: str
    is_many: bool
    examples: list[str]
    # Null where no trial could run.
    facts: int | None = None
    per: str | None = None
    vote: str | None = None
    # How well it predicted on the sample, and whether better than one value for all. Null for too small a sample.
    prediction: str | None = None
    predicts: bool | None = None
    # Of the agent's experience, which is proposed even before it gives a fact.
    purpose: str | None = None
    where: dict[str, str] = field(default_factory=dict)
    is_shared: bool = False


def candidates(
    columns: Mapping[str, Column], taken: Collection[str], nulls: Collection[str]
) -> list[Candidate]:
    """Gives the fields with a few short values. Those that never vary or only tell outcomes are a last resort."""
    usable = {}
    for path, column in columns.items():
        values = Counter({value: count for value, count in column.values.items() if value not in nulls})
        if path not in taken and not column.has_objects and _is_choice(_snake(_plain(path)), values):
            usable[path] = values
    telling = [path for path, values in usable.items() if not _OUTCOME.fullmatch(_snake(path))]
    varied = [path for path in telling if len(usable[path]) > 1]
    ranked = sorted(varied or telling or usable, key=lambda path: -usable[path].total())[:_MAX_PREDICATES]
    short = Counter(map(_short_name, ranked))
    found: dict[str, Candidate] = {}
    for path in ranked:
        name = _short_name(path) if short[_short_name(path)] == 1 else _snake(path.removeprefix("tool."))
        examples = [value for value, _ in usable[path].most_common(3)]
        name = path if name in found or not name else name
        found[name] = Candidate(name, path, columns[path].has_lists, examples)
    return list(found.values())


def _is_choice(name: str, values: Counter[str]) -> bool:
    if not values or _NO_HABIT.search(name) or max(map(len, values)) > _MAX_LENGTH:
        return False
    if all(re.fullmatch(r"-?[\d.]+", value) for value in values):
        return len(values) <= min(_MAX_NUMBERS, values.total() / 2) and all("." not in v for v in values)
    return len(values) <= min(_MAX_VALUES, max(values.total() / 2, 2))


def _short_name(path: str) -> str:
    return _snake(_plain(path).rpartition(".")[2])


def _plain(path: str) -> str:
    """GA4's `event_params[key=format].value.string_value` is named as `event_params.format` would be."""
    return re.sub(r"\[key=([^\]]*)\]\.value(\.\w+_value)?$", r".\1", path)


def _snake(path: str) -> str:
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", path)).strip("_").lower()
