"""How many events and rejects the store holds for each UTC day."""

from dataclasses import dataclass

import polars as pl

from factfold.store.warehouse import Warehouse

_PLACED_REJECTS = (
    "select row_number() over () as reject_no, file_id, line from rejected_lines join reads using (read_id)"
)
_READS = "select read_id, file_id from reads semi join placed_rejects using (file_id)"


@dataclass(frozen=True)
class DayCounts:
    events: int = 0
    rejects: int = 0


def day_counts(warehouse: Warehouse) -> dict[str, DayCounts]:
    """By ISO date. A reject may have no readable time, so it takes the day of the nearest event in its file."""
    with warehouse.open() as first:
        first.give(placed_rejects=(rejects := first.arrow(_PLACED_REJECTS)))
        reads = first.arrow(_READS)
    events, neighbours = [], []
    for number in warehouse.shards:
        with warehouse.open(number) as shard:
            shard.give(placed_rejects=rejects, reads_with_rejects=reads)
            events.append(shard.frame("daily_events"))
            neighbours.append(shard.frame("reject_neighbours"))
    dated = pl.concat(neighbours).sort("distance", "day").unique("reject_no", keep="first")
    counts = (
        pl.concat([*events, dated.select("day", rejects=1)], how="diagonal")
        .group_by(pl.col("day").cast(pl.String))
        .agg(pl.col("events", "rejects").sum())
    )
    return {day: DayCounts(*figures) for day, *figures in counts.iter_rows()}
