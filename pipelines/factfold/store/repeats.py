"""Finds the event keys that several rows have. Only those rows then need an exact comparison."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from factfold.engine.graph import Step


def _repeats(new_keys: pa.Table, known_keys: pa.Table) -> tuple[pa.Table]:
    """One row for each key of a new row that some other row has too, with how many new rows are `duplicates`."""
    # Nearly every key differs, so a sort costs a tenth of what grouping does.
    keys = np.concatenate(
        [chunk.to_numpy() for chunk in (*new_keys[0].chunks, *known_keys[0].chunks, _NO_KEYS)]
    )
    keys.sort()
    counts = pc.value_counts(keys[1:][keys[1:] == keys[:-1]])
    return (pa.table(counts.flatten(), ["event_key", "duplicates"]),)


_NO_KEYS = pa.array([], pa.uint64())
REPEATS = Step(_repeats, inputs=("new_keys", "known_keys"), outputs=("repeats",))
