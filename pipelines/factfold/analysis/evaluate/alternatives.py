"""The simpler rules that the table is compared with."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from factfold.engine.graph import Step

# In hundredths, so that the sums are exact.
_START, _AGREEMENT, _AGAINST, _HIGHEST = 50, 5, 10, 100


def _scored(runs: pa.Table) -> tuple[pa.Table]:
    scores = running_scores(runs["turns_missed"].fill_null(-1).to_numpy())
    return (runs.append_column("score", pa.array(scores)),)


SCORING = Step(_scored, ("value_runs",), ("scored_votes",))


def running_scores(turns_missed: NDArray[np.int64]) -> NDArray[np.int64]:
    """A value's score after each of its votes. -1 marks the first vote of a value.

    No SQL window can keep a sum between two bounds. But each vote is a function of the form
    `clip(score + step, low, high)`, and two of those make a third, so doubling finds all in a few passes.
    """
    is_first = turns_missed < 0
    step = _AGREEMENT - _AGAINST * turns_missed
    low, high = np.where(is_first, _START, _AGREEMENT), np.where(is_first, _START, _HIGHEST)
    reach = 1
    while (low != high).any():
        later, earlier = slice(reach, None), slice(None, -reach)
        low[later], high[later] = [
            np.clip(bound[earlier] + step[later], low[later], high[later]) for bound in (low, high)
        ]
        step[later] = step[later] + step[earlier]
        reach *= 2
    return low
