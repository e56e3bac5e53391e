"""Finds the event keys that several rows have. Only those rows then need an exact comparison."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from factfold.engine.graph import Step


def _repeats(new_keys: pa.Table, known_keys: pa.Table) -> tuple[pa.Table]:
    """One row for each key of a new row that some other row has too, with how many new rows are `duplicates`."""
    chunks = [chunk.to_numpy() for chunk in (*new_keys[0].chunks, *known_keys[0].chunks, _NO_KEYS)]

    def repeated(part: int) -> NDArray[Any]:
        # Nearly every key differs, so a sort costs a tenth of what grouping does.
        keys = np.concatenate([chunk[chunk & (_PARTS - 1) == part] for chunk in chunks])
        keys.sort()
        return np.compress(keys[1:] == keys[:-1], keys[1:])

    with ThreadPoolExecutor(pa.cpu_count()) as threads:
        counts = pc.value_counts(np.concatenate(list(threads.map(repeated, range(_PARTS)))))
    return (pa.table(counts.flatten(), ["event_key", "duplicates"]),)


# A power of two, so that a key's last bits say which part it is sorted in.
_PARTS = 2
_NO_KEYS = pa.array([], pa.uint64())
REPEATS = Step(_repeats, inputs=("new_keys", "known_keys"), outputs=("repeats",))
