"""Moves rows to the person whom their id stands for, and to that person's shard."""

from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from factfold.store.fields import field_paths
from factfold.store.intake import Intake
from factfold.store.rewriting import copy_with_messages
from factfold.store.segments import Segment, copy_to_segments, read_segments
from factfold.store.shard import Shard
from factfold.store.tables import TABLES
from factfold.store.warehouse import Warehouse

_ROWS_AT_ONCE = 1_000_000
_OF_MESSAGES = [name for name, table in TABLES.items() if table.owner == "message"]


def move_to_persons(warehouse: Warehouse, intake: Intake, linked: pa.Table) -> None:
    """A row is added to its new shard before it leaves the old, and never twice, so a kill loses nothing."""
    for number in warehouse.shards:
        with warehouse.open(number) as shard:
            shard.give(linked_ids=linked)
            moves = shard.arrow("moves", shards=len(warehouse.shards))
            read_ids = moves["read_id"].unique().to_pylist()
            segments = [
                each
                for each in shard.segments
                if any(each.first_read_id <= read_id <= each.last_read_id for read_id in read_ids)
            ]
        if not segments:
            continue
        for group in _groups(segments):
            with warehouse.open(number) as shard:
                tables = _leaving(shard, moves, group)
                looked_up = shard.arrow("lookup_values")
            for target in tables["events"]["shard"].unique().to_pylist():
                own = {name: rows.filter(pc.field("shard") == target) for name, rows in tables.items()}
                with warehouse.open(target) as shard, shard.transaction():
                    _arrive(shard, intake, {name: rows.drop_columns("shard") for name, rows in own.items()})
                    if looked_up.num_rows and target != number:
                        shard.give(
                            offered=looked_up, incoming_lookup_values="from offered except from lookup_values"
                        )
                        shard.insert("lookup_values", "permitted_lookup_values")
        with warehouse.open(number) as shard:
            with shard.transaction():
                _leave(shard, moves)
            shard.sweep()


def _groups(segments: Sequence[Segment]) -> Iterator[list[Segment]]:
    group: list[Segment] = []
    for segment in segments:
        group.append(segment)
        if segment is segments[-1] or sum(each.row_count for each in group) >= _ROWS_AT_ONCE:
            yield group
            group = []


def _leaving(shard: Shard, moves: pa.Table, segments: Sequence[Segment]) -> dict[str, pa.Table]:
    """By table: the rows that move, in the clear and under their person, each with its new `shard`."""
    paths = sorted({path for segment in segments for path in segment.paths})
    stored = read_segments(shard.folder / segment.name for segment in segments)
    shard.give(moves=moves, stored_rows=shard.sealing.opened("events", stored, paths))
    tables = {"events": shard.arrow("moving_events")}
    shard.give(moved_events=tables["events"])
    for name in _OF_MESSAGES:
        tables[name] = shard.arrow(
            "select kept.* replace (moved.subject as subject), moved.shard "
            f"from {name} as kept join moved_messages as moved on kept.tenant = moved.tenant "
            "and kept.subject = moved.old_subject and kept.message_key = moved.message_key"
        )
    return tables | {"events": tables["events"].drop_columns("old_subject")}


def _arrive(shard: Shard, intake: Intake, tables: dict[str, pa.Table]) -> None:
    """The rows pass the gate again, since the person's erasures now hold for them."""
    shard.give(arriving_events=tables["events"], incoming_events="from absent_events")
    intake.decisions.apply_to(shard, "arriving_events")
    intake.admit_events(
        shard, field_paths(tables["events"].column_names), is_new_to_key=False, is_stored=True
    )
    arrived = copy_to_segments(shard, "from keyed_events order by read_id, line, place", shard.folder)
    if not arrived:
        return
    shard.replace_segments([], arrived)
    shard.give(arrived_events=f"from {read_segments(shard.folder / segment.name for segment in arrived)}")
    shard.insert("stale_subjects", "select distinct tenant, subject from arrived_events")
    shard.insert("repeated_keys", "arrived_repeats")
    for name in _OF_MESSAGES:
        if tables[name].num_rows:
            shard.give(arriving_rows=tables[name], old_events="from arriving_events")
            absent = f"from arriving_rows anti join main.{name} using (tenant, subject, message_key)"
            copy_with_messages(shard, name, TABLES[name], absent)


def _leave(shard: Shard, moves: pa.Table) -> None:
    shard.give(moves=moves)
    shard.insert("stale_subjects", "select distinct tenant, subject from moves")
    shard.remove_events(moves.select(["read_id", "tenant", "subject", "logged_as"]))
    for name in _OF_MESSAGES:
        gone = (
            f"from main.{name} semi join moves using (tenant, subject) "
            "anti join events using (tenant, subject, message_key)"
        )
        shard.delete(name, gone, ("tenant", "subject", "message_key"))
    shard.delete("extractions", "from moves", ("tenant", "subject"))
