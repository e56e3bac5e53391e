import numpy as np
import pytest

from factfold.reader.mentioned_dates import date_matches

TIMES = np.array(["2025-05-03T23:59", "2025-05-20", "2024-05-03", "2025-06-03"], "datetime64[us]")


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("what broke in May?", [1, 1, 1, 0]),
        ("in May 2025", [1, 1, 0, 0]),
        ("on the 3rd of May, 2025", [2, 1, 0, 0]),
        ("May 3", [2, 1, 2, 0]),
        ("2025-06-03", [0, 0, 0, 2]),
        ("may I ask June?", [0, 0, 0, 0]),
        ("order 2025-99-99", [0, 0, 0, 0]),
    ],
)
def test_days_count_twice_and_months_once(query, expected):
    assert date_matches(query, TIMES).tolist() == expected
