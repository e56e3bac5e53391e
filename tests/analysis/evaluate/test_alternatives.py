import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from factfold.analysis.evaluate.alternatives import running_scores


@given(st.lists(st.sampled_from([-1, *[0] * 12, 1, 2, 3, 12]), max_size=200))
def test_running_scores_equal_a_plain_loop(later):
    expected, score = [], 0
    for missed in [-1, *later]:
        score = 50 if missed < 0 else min(100, max(0, score - 10 * missed) + 5)
        expected.append(score)

    assert running_scores(np.array([-1, *later])).tolist() == expected
