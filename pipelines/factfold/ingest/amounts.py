"""Finds the fields that rules read as numbers, and checks that each amount in them has one reading."""

from collections.abc import Iterable

from factfold.config.conditions import Comparison
from factfold.config.settings import Config
from factfold.config.source import Source
from factfold.engine.connections import literal


def amount_paths(config: Config, source: Source, among: Iterable[str] | None = None) -> tuple[str, ...]:
    """The paths that some rule sums, puts into bins, or compares with a bound: by default, of the source's fields."""
    paths = set()
    for rule in config.rules.values():
        if rule.source and source not in [config.sources[name] for name in rule.source]:
            continue
        if rule.vote == "sum" or (rule.bins and rule.vote != "count"):
            paths.add(rule.path)
        for path, test in rule.where.items():
            if isinstance(test, Comparison) and {test.gt, test.gte, test.lt, test.lte} != {None}:
                paths.add(path)
    return tuple(path for path in (config.field_paths(source) if among is None else among) if path in paths)


def settled(source: Source, stored: str) -> str:
    """SQL for the stored value, with its ambiguous amounts read as the source's `decimal_mark` says."""
    return f"with_decimal_mark({stored}, {literal(source.decimal_mark)})" if source.decimal_mark else stored


def ambiguity(source: Source, stored: str, path: str) -> str:
    """SQL for the reason to reject the stored value, or null. It reads the column `has_semicolons`."""
    if source.decimal_mark:
        return "null"
    return f"ambiguity_reason(ambiguous_amount({stored}, has_semicolons), {literal(path)})"
