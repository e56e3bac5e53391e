"""Finds what goes with one episode, and keeps what it ended from coming back."""

from factfold.consolidate.counting import choose_events, evidence_in, shard_holding
from factfold.engine.graph import Row
from factfold.privacy.holdings import Holdings
from factfold.privacy.keeping import ending_of
from factfold.store.decisions import Decisions
from factfold.store.erasures import Erasure
from factfold.store.shard import Shard
from factfold.store.warehouse import Warehouse

_OWN_ID = "episode_id_of(null, event_id, occurred_at)"
_NAMES = "event_names(episode, event_id, occurred_at, copy_key, kind, text)"
_INTERVALS = "select fact_id, entity, predicate, object, valid_to, last_supported_at from round_intervals"


def erase_episode(
    warehouse: Warehouse, decisions: Decisions, held: Holdings, episode: str
) -> tuple[int, list[Row], list[Row]]:
    """Add the erasure to the decisions. Gives how many events go, their messages, and the facts that go."""
    keys, number = held.keys, shard_holding(warehouse, held.tenant, held.subject)
    erasure = Erasure(subject_key=held.subject_key, cutoff=None, episode_key=keys.of(episode))
    with evidence_in(
        warehouse, decisions, number, "events", tenant=held.tenant, subject=held.subject
    ) as shard:
        # An episode that `episode_gap` made is stored without its name.
        members = shard.scalar(
            f"select array(select distinct {_OWN_ID} from distinct_events where episode = $episode "
            f"and {_OWN_ID} in (select {_OWN_ID} from chosen_events where episode is null))",
            episode=episode,
        )
        members += [row["name"] for row in shard.rows("copied_records", episode=episode)]
        erasure.event_keys = sorted(map(keys.of, members))
        shard.bind(names=[episode, *members])
        is_inside = f"list_has_any($names::varchar[], {_NAMES})"
        inside = shard.rows(
            "select distinct event_key, message_key, episode, occurred_at, place, kind, text, "
            f"published_name(episode, occurred_at, text) as name from chosen_events where {is_inside} "
            "order by occurred_at, place, episode"
        )
        before = shard.rows(_INTERVALS)
        decisions.erasures.append(erasure)
        after = _without_comebacks(
            shard, decisions, held, before, f"from chosen_events where not {is_inside}"
        )
    # Without the episode, these were never facts.
    never = {row["fact_id"] for row in before} - {row["fact_id"] for row in after}
    copies = {row["name"] for row in inside if row["text"] and row["episode"] != episode}
    erasure.text_keys = sorted(map(keys.of, never | copies))
    gone = {(held.subject_key, row["message_key"]) for row in inside}
    decisions.kept_messages = [
        each
        for each in decisions.kept_messages
        if each.episode_key != erasure.episode_key and (each.subject_key, each.message_key) not in gone
    ]
    going = never | (_current(before) - _current(after))
    facts = {row["fact_id"]: row | {"is_current": row["fact_id"] in _current(before)} for row in before}
    return len(inside), [row for row in inside if row["text"]], [facts[fact_id] for fact_id in going]


def _without_comebacks(
    shard: Shard, decisions: Decisions, held: Holdings, before: list[Row], events: str
) -> list[Row]:
    """The intervals that these events give, once the newest erasure ends each fact that did not hold before."""
    erasure = decisions.erasures[-1]
    while True:
        choose_events(shard, decisions, events)
        after = shard.rows(_INTERVALS)
        endings = set()
        for row in after:
            if row["valid_to"] is None and row["fact_id"] not in _current(before):
                ends = [old["valid_to"] for old in before if old["fact_id"] == row["fact_id"]]
                fact = held.fact_of(row["predicate"], row["entity"], row["object"])
                endings.add(ending_of(held, fact, max([*ends, row["last_supported_at"]])))
        # An ending takes its value's votes out, which may lift another value.
        if endings <= {*erasure.endings}:
            return after
        erasure.endings += endings - {*erasure.endings}


def _current(intervals: list[Row]) -> set[str]:
    return {row["fact_id"] for row in intervals if row["valid_to"] is None}
