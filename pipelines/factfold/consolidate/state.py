"""Consolidates one shard: counts again where the evidence changed, and returns all that the shard knows."""

from dataclasses import dataclass
from datetime import datetime

import pyarrow as pa

from factfold.consolidate.counting import choose_events
from factfold.consolidate.fold.compiling import loading_for
from factfold.store.decisions import Decisions
from factfold.store.shard import Shard
from factfold.store.warehouse import Warehouse

# What a count leaves for the next. `sql/consolidate/state/` has the query for each, as `new_<table>`.
_STATE_TABLES = ("tallies", "fact_intervals", "current_facts", "stated_subjects", "shared_votes")
_NEW_STATE = tuple(f"new_{table}" for table in _STATE_TABLES)
# How many values the macro `slice_key_of` has.
_SLICE_KEYS = 1024
_IS_OUTDATED = "gone.is_whole or predicate in (select predicate from main.rules where path is not null)"


@dataclass(frozen=True)
class ShardResult:
    facts: pa.Table
    intervals: pa.Table
    shared_votes: pa.Table
    subjects_voted: int


def consolidate_shard(
    warehouse: Warehouse, decisions: Decisions, as_of: datetime, number: int
) -> ShardResult:
    with warehouse.open(number) as shard:
        shard.bind(as_of=as_of)
        with shard.transaction():
            subjects_voted = _vote(shard, decisions, as_of)
            shard.con.execute(
                "reset max_vacuum_tasks" if shard.scalar("is_vacuum_due") else "set max_vacuum_tasks = 0"
            )
        return ShardResult(
            shard.arrow("from main.current_facts"),
            shard.arrow("select * exclude (value) from main.fact_intervals"),
            shard.arrow("from main.shared_votes"),
            subjects_voted,
        )


def counting_code(shard: Shard, decisions: Decisions) -> str:
    """A hash of the SQL and Python that the stored state comes from. A release that changes it counts again."""
    choose_events(shard, decisions, "from counted_events")
    return shard.fingerprint([*_NEW_STATE, "changed_events", "outdated_state"])


def _vote(shard: Shard, decisions: Decisions, as_of: datetime) -> int:
    """Bring the stored state up to `as_of`. Returns how many subjects that took."""
    rules = [shard.setting("voting_rules"), counting_code(shard, decisions)]
    last = shard.setting("last_vote")
    if last and last["rules"] == rules:
        shard.bind(voted_read_id=last["read_id"], voted_as_of=datetime.fromisoformat(last["as_of"]))
        shard.give(carried_subjects="from extended_subjects")
        subjects = _count(shard, decisions, "changed_events", is_addition=True)
    else:
        for table in _STATE_TABLES:
            shard.con.execute(f"delete from {table}")
        subjects = _count(shard, decisions, "counted_events", is_addition=False)
    shard.con.execute("delete from stale_subjects")
    vote = {"rules": rules, "read_id": shard.setting("settled_read_id", 0), "as_of": as_of.isoformat()}
    shard.save_settings(last_vote=vote)
    return subjects


def _count(shard: Shard, decisions: Decisions, events: str, *, is_addition: bool) -> int:
    """Store the state that the events give, for as many subjects at a time as memory holds."""
    event_count = shard.scalar(f"select count(*) from {events}")
    budget = shard.scalar("select getvariable('memory_budget')")
    slices = shard.scalar("slices", event_count=event_count, memory_budget=budget)
    has_shared = shard.scalar("select bool_or(is_shared) from rules")
    tables = [table for table in _STATE_TABLES if has_shared or table != "shared_votes"]
    subjects = 0
    for number in range(max(slices, 1)):
        # DuckDB tests a range as it reads the files, and a remainder only afterwards.
        first, end = (_SLICE_KEYS * each // max(slices, 1) for each in (number, number + 1))
        is_inside = f"slice_key between {first} and {end - 1}" if slices > 1 else "true"
        if slices:
            choose_events(shard, decisions, f"from {events} where {is_inside}")
            with loading_for(event_count):
                shard.build(*_NEW_STATE)
            subjects += shard.scalar("select count(*) from subjects")
        for table in tables:
            if is_addition:
                outdated = "gone.is_whole" if table == "shared_votes" else _IS_OUTDATED
                gone = f"select *, slice_key_of(subject) as slice_key from outdated_state where {is_inside}"
                shard.delete(table, gone, ("tenant", "subject"), outdated)
            if slices:
                shard.insert(table, f"new_{table}")
    return subjects
