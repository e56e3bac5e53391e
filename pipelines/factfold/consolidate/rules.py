"""Hands the configuration's rules to SQL, as the tables `rules` and `sources`."""

from collections.abc import Iterable
from datetime import timedelta
from decimal import Decimal

import pyarrow as pa

from factfold.config.conditions import Comparison
from factfold.config.predicate import Rule
from factfold.config.settings import Config, fingerprint
from factfold.store.shard import Shard

# These only matter once the votes are counted, so changing one needs no new count.
_AFTER_VOTING = {
    "decay_rate": pa.float64(),
    "review_below": pa.float64(),
    "cohort_min_subjects": pa.int32(),
    "cohort_by": pa.string(),
    "calibration": pa.map_(pa.string(), pa.float64()),
}
_NUMBER = pa.decimal128(38, 18)
_CONDITION = pa.struct(
    {
        "path": pa.string(),
        **dict.fromkeys(("accepted", "refused"), pa.list_(pa.string())),
        **dict.fromkeys(("gt", "gte", "lt", "lte"), _NUMBER),
    }
)
_SOURCES = pa.schema(
    {
        **dict.fromkeys(("source", "extractor", "timezone"), pa.string()),
        "has_notes": pa.bool_(),
        "gap_microseconds": pa.int64(),
    }
)
_SCHEMA = pa.schema(
    {
        "predicate": pa.string(),
        "path": pa.string(),
        "conditions": pa.list_(_CONDITION),
        "sources": pa.list_(pa.string()),
        "context_path": pa.string(),
        "is_paired": pa.bool_(),
        "vote": pa.string(),
        "bins": pa.list_(pa.struct({"bound": _NUMBER, "label": pa.string()})),
        "aliases": pa.list_(pa.struct({"name": pa.string(), "alias": pa.string()})),
        "is_many": pa.bool_(),
        "support_billionths": pa.int64(),
        "min_episodes": pa.int32(),
        "min_statements": pa.int32(),
        "window_size": pa.int32(),
        "is_shared": pa.bool_(),
        "min_subjects": pa.int32(),
        "skips_declined_calls": pa.bool_(),
        "is_case_sensitive": pa.bool_(),
        "counts_memory_uses": pa.bool_(),
        "is_sensitive": pa.bool_(),
        "opposite": pa.string(),
        "varies_after": pa.string(),
        "varies_unless": pa.list_(pa.string()),
        **_AFTER_VOTING,
    }
)


def rules_table(config: Config) -> pa.Table:
    rules = config.all_rules.values()
    return pa.Table.from_pylist(
        [_row(rule) | {"is_paired": _is_paired(config, rule)} for rule in rules], _SCHEMA
    )


def rule_rows(rules: Iterable[Rule]) -> pa.Table:
    return pa.Table.from_pylist([_row(rule) for rule in rules], _SCHEMA)


def store_rules(shard: Shard, config: Config) -> None:
    """Keep the rules in a shard. Its setting `voting_rules` changes when the votes must be counted again."""
    rules = rules_table(config)
    sources = [
        {
            "source": name,
            "extractor": source.extract,
            "timezone": source.timezone,
            "has_notes": source.notes,
            "gap_microseconds": source.episode_gap and source.episode_gap // timedelta(microseconds=1),
        }
        for name, source in sorted(config.sources.items())
    ]
    has_lookups = any(source.lookups for source in config.sources.values())
    paths = {
        name: sorted(config.stored_paths(rule, [rule.path, rule.per]))
        for name, rule in config.rules.items()
        if rule.path
    }
    everything = fingerprint([rules.to_pylist(), sources, has_lookups, paths])
    if shard.setting("rules") != everything:
        shard.give(new_rules=rules, new_sources=pa.Table.from_pylist(sources, _SOURCES))
        for table in ("rules", "sources"):
            shard.con.execute(f"delete from {table}")
            shard.insert(table, f"new_{table}")
        voting = fingerprint([rules.drop_columns(list(_AFTER_VOTING)).to_pylist(), sources, has_lookups])
        if not has_lookups:
            shard.con.execute("delete from lookup_values")
            shard.save_settings(lookups=None)
        # A field stays stored after its rule has gone, and an erasure of the predicate must find it.
        for name, earlier in shard.setting("predicate_paths", {}).items():
            paths[name] = sorted({*paths.get(name, ()), *earlier})
        shard.save_settings(rules=everything, voting_rules=voting, predicate_paths=paths)


def _is_paired(config: Config, rule: Rule) -> bool:
    """Whether the values and the contexts come from the items of one list, so that each has its own."""
    lists = [
        {path.rpartition(".*")[0] or path for path in config.stored_paths(rule, [own])}
        for own in (rule.path, rule.per)
    ]
    return not lists[0].isdisjoint(lists[1])


def _row(rule: Rule) -> dict[str, object]:
    return {
        **vars(rule),
        "conditions": [
            {"path": path, **(dict(test) if isinstance(test, Comparison) else {"accepted": test})}
            for path, test in rule.where.items()
        ],
        "sources": sorted(rule.source) or None,
        "context_path": rule.per,
        "bins": sorted((bound, label) for label, bound in rule.bins.items()) or None,
        "aliases": [
            {"name": name, "alias": alias}
            for name, aliases in sorted(rule.aliases.items())
            for alias in (name, *aliases)
        ],
        "is_many": rule.values == "many",
        "support_billionths": max(1, int(Decimal(str(rule.min_support)) * 1_000_000_000)),
        "window_size": rule.window,
        "is_case_sensitive": rule.case_sensitive,
        "counts_memory_uses": rule.count_memory_uses,
        "is_sensitive": rule.sensitive,
        "is_shared": rule.shared is not None,
        "min_subjects": rule.min_subjects,
        "skips_declined_calls": rule.skips_declined_calls,
        "cohort_min_subjects": rule.cohort and rule.cohort.min_subjects,
        "cohort_by": rule.cohort_by,
        "calibration": sorted(rule.calibration.items()) or None,
    }
