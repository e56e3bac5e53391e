"""What Dagster shows of each table's columns: their meaning, and where they come from."""

from collections.abc import Mapping
from typing import Any

import dagster as dg

from factfold.common.schema import FACTS, TIMESTAMP
from factfold.orchestration.names import Names

_WHO = {"tenant": "The customer or application.", "subject": "Whom it is about, within the tenant."}
_EPISODES = {
    "source": "The source's name in the configuration.",
    **_WHO,
    "event_id": "The record's own id, if it has one.",
    "episode": "The session or task. An episode has one vote.",
    "occurred_at": "When it happened. Its UTC day is the partition.",
    "fields": "The record's fields that predicates read. No others are stored.",
    "text": "A message's words, masked.",
}
# Each with its meaning, and the columns of `episodes` that it comes from.
_STATEMENTS = {
    **{name: (_EPISODES[name], name) for name in ("tenant", "subject", "episode", "occurred_at")},
    "predicate": ("What kind of thing was said.", "text fields"),
    "object": ("The value that was said.", "text fields"),
    "entity": ("The thing of the subject's that it is about, if any.", "text fields"),
    "op": ("Whether it asserts the value or takes it back.", "text fields"),
    "confidence": ("How sure the extractor was.", "text fields"),
}
# Each with its meaning, and the columns of `episodes` and of `statements` that it comes from.
_FACTS = {
    "fact_id": ("A hash of who and what. The same in every version.", "tenant subject fields", "object"),
    **{name: (meaning, name, name) for name, meaning in _WHO.items()},
    "predicate": ("What kind of fact it is.", "fields", "predicate"),
    "object": ("The value. Sealed, if the predicate is sensitive.", "fields", "object"),
    "entity": ("Null for a fact about the subject; else the thing that it is about.", "", "entity"),
    "basis": ("`voted`, `stated`, `concluded`, `pinned`, `shared` or `cohort`.", "fields", "op"),
    "status": ("`active`, `contested` or `stale`.", "fields occurred_at", "op occurred_at"),
    "confidence": ("From 0 to 1, after decay up to `as_of`.", "fields occurred_at", "confidence occurred_at"),
    "support": ("The value's share of the ballot's votes.", "fields episode", "object"),
    "decay_rate": ("How fast confidence falls, for each day without support.", "", ""),
    "calibrated_confidence": (
        "The chance that the next episode agrees. Null until `factfold tune` has fitted it.",
        "fields occurred_at",
        "",
    ),
    "evidence_count": ("Episodes for the value.", "fields episode", "episode"),
    "total_count": ("Episodes in the ballot.", "episode", "episode"),
    "first_supported_at": ("The oldest evidence in the ballot.", "occurred_at", "occurred_at"),
    "last_supported_at": ("The newest evidence.", "occurred_at", "occurred_at"),
    "valid_from": ("Since when it has been a fact without a break.", "occurred_at", "occurred_at"),
    "last_episode_id": ("The episode of its newest evidence.", "episode event_id", "episode"),
    "as_of": ("The time at which this version holds.", "", ""),
    "version": ("The number of this version.", "", ""),
    "expires_at": ("When a fact that was stated for a while ends. Else null.", "text fields", ""),
    "is_change": ("Whether its statement denied, stopped or replaced something.", "text", ""),
    "segment": (
        "Of a cohort default, the value of `cohort.by` that it is for. Else null.",
        "fields",
        "object",
    ),
}
_TYPES = {"occurred_at": str(TIMESTAMP), **{field.name: str(field.type) for field in FACTS}}


def of_episodes() -> dict[str, Any]:
    return _described(_EPISODES, {})


def of_statements(names: Names) -> dict[str, Any]:
    return _described(
        {name: meaning for name, (meaning, _) in _STATEMENTS.items()},
        {name: _columns(names, episodes=origins) for name, (_, origins) in _STATEMENTS.items()},
    )


def of_candidate_facts(names: Names) -> dict[str, Any]:
    lineage = {
        name: _columns(names, episodes=_FACTS[name][1], statements=_FACTS[name][2]) for name in FACTS.names
    }
    return _described({name: _FACTS[name][0] for name in FACTS.names}, lineage)


def of_facts(names: Names) -> dict[str, Any]:
    lineage = {name: _columns(names, candidate_facts=name) for name in FACTS.names}
    return _described({name: _FACTS[name][0] for name in FACTS.names}, lineage)


def _columns(names: Names, **by_asset: str) -> list[dg.TableColumnDep]:
    return [
        dg.TableColumnDep(names.key(asset), column)
        for asset, listed in by_asset.items()
        for column in listed.split()
    ]


def _described(meanings: Mapping[str, str], lineage: Mapping[str, list[dg.TableColumnDep]]) -> dict[str, Any]:
    columns = [dg.TableColumn(name, _TYPES.get(name, "string"), text) for name, text in meanings.items()]
    described: dict[str, Any] = {"dagster/column_schema": dg.TableSchema(columns)}
    return described | ({"dagster/column_lineage": dg.TableColumnLineage(lineage)} if lineage else {})
