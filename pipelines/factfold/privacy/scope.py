"""Finds what an erasure must remove, and notes it by keyed hashes that name no one."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime, timedelta

from factfold.consolidate.counting import choose_events
from factfold.engine.graph import Row
from factfold.store.decisions import Decisions, Erasure
from factfold.store.shard import Shard
from factfold.store.warehouse import Warehouse

_IS_IN_EPISODE = "episode_id_of(episode, event_id, occurred_at) = $episode"


def footprints(warehouse: Warehouse, tenant: str, subjects: Sequence[str]) -> dict[str, Row]:
    """By subject: how many `events` and `messages` the store holds, and the time of the newest.

    A clock or a time zone may be a day ahead. Times beyond that are listed apart, in `later_times`.
    """
    horizon = datetime.now(UTC) + timedelta(days=1)
    found: dict[str, Row] = {}
    for number in warehouse.shards:
        with warehouse.open(number) as shard:
            found |= {
                row["subject"]: row
                for row in shard.rows("footprints", horizon=horizon, tenant=tenant, subjects=subjects)
            }
    return found


def narrow_to_predicate(
    shard: Shard, erasure: Erasure, predicate: str, value: str | None, needed_paths: Collection[str | None]
) -> Row:
    """`shard` has one subject's events chosen. Returns how many events and messages the erasure touches."""
    erasure.predicate = predicate
    erasure.paths = sorted(
        path for path in shard.setting("predicate_paths").get(predicate, ()) if path not in needed_paths
    )
    shard.bind(concealed=[predicate], concealed_value=value)
    erasure.note_keys = _keys(shard, "value", "(select distinct value from revealing_notes)")
    if value is not None:
        wordings = "(select wording from concealed_values union select $concealed_value)"
        erasure.value_keys = sorted({*_keys(shard, "compared(wording, false)", wordings)})
    erasure.text_keys = _keys(shard, "text", "revealing_messages")
    erasure.thing_keys = _keys(shard, "entity_key", "concealed_things")
    events = shard.scalar("predicate_events", predicate=predicate, paths=erasure.paths)
    return {"events": events, "messages": len(erasure.text_keys)}


def narrow_to_episode(shard: Shard, decisions: Decisions, erasure: Erasure, episode: str) -> Row:
    """`shard` has one subject's events chosen. Returns how many events and messages the erasure touches."""
    shard.bind(episode=episode)
    erasure.cutoff = None
    (erasure.episode_key,) = _keys(shard, "$episode", "(select 1)")
    is_inside = _IS_IN_EPISODE
    if "gaps" in shard.features:
        own_id = "episode_id_of(null, event_id, occurred_at)"
        members = f"(select distinct {own_id} as id from distinct_events where episode = $episode)"
        erasure.event_keys = _keys(shard, "id", members)
        shard.bind(member_ids=shard.scalar(f"select array(from {members})"))
        is_inside = f"({is_inside} or (episode is null and list_contains($member_ids::varchar[], {own_id})))"
    (footprint,) = shard.rows(
        f"select count(*) as events, count(text) as messages from chosen_events where {is_inside}"
    )
    with_it = set(_keys(shard, "fact_id", "round_intervals"))
    choose_events(shard, decisions, f"from chosen_events where not {is_inside}")
    # Without the episode, these were never facts.
    erasure.text_keys = sorted(with_it - set(_keys(shard, "fact_id", "round_intervals")))
    return footprint


def _keys(shard: Shard, part: str, relation: str) -> list[str]:
    keys: list[str] = shard.scalar(
        f"select array(select keyed_name($secret, $tenant, $subject, {part}) from {relation})"
    )
    return keys
