"""Finds the months and days that a query names, such as "in May", "3 June 2025" or "2025-06-03"."""

import re

import numpy as np
from numpy.typing import NDArray

from factfold.text.words import Scores

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_DAY = r"\d\d?(?=(?:st|nd|rd|th)?\b)"
_IN_WORDS = re.compile(
    rf"\b(?:(?P<lead>in|of|during|last)\s+|(?P<day>{_DAY})\w*\s+(?:of\s+)?)?(?P<month>{'|'.join(_MONTHS)})\b"
    rf"(?:\s+(?P<later_day>{_DAY})\w*)?(?:,?\s*(?P<year>\d{{4}})\b)?"
)
_IN_DIGITS = re.compile(r"\b(\d{4})-(\d\d)(?:-(\d\d))?\b")


def date_matches(query: str, times: NDArray[np.datetime64]) -> Scores:
    """For each time: 2 on a day that the query names, 1 in a month that it names, else 0."""
    scores = np.zeros(len(times))
    for year, month, day in _dates(query.lower()):
        months = times.astype("datetime64[M]")
        years, month_numbers = np.divmod(months.astype(int), 12)
        in_month = (month_numbers + 1 == month) & ((years + 1970 == year) | (not year))
        on_day = in_month & ((times - months).astype("timedelta64[D]").astype(int) + 1 == day)
        scores = np.maximum(scores, in_month * 1.0 + on_day)
    return scores


def _dates(query: str) -> set[tuple[int, int, int]]:
    """Year, month and day, with 0 for a part that is not given."""
    dates = {(int(year), int(month), int(day or 0)) for year, month, day in _IN_DIGITS.findall(query)}
    for match in _IN_WORDS.finditer(query):
        # Alone, "may" is a verb and "April" may be a person.
        if match[0] != match["month"]:
            day = match["day"] or match["later_day"] or 0
            dates.add((int(match["year"] or 0), _MONTHS.index(match["month"]) + 1, int(day)))
    return dates
