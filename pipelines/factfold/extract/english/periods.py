"""Reads how long a statement holds: "until Friday", "for the next two weeks"."""

import calendar
import re
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from factfold.extract.english.words import Words, in_order, listed

_CHANGES = listed("changes") | {"gone", "went"}
_PAST = listed("past")
_CUES = frozenset(
    ["until", "till", "til", "through", "thru", "for", "this", "all", "over", "during", "today"]
)
_MONTHS = in_order("months")
_WEEKDAYS = in_order("weekdays")
_COUNTS = {word: count for count, word in enumerate(in_order("counts"), 1)}
_COUNTS |= {"a": 1, "an": 1, "couple of": 2, "couple": 2, "few": 3, "thirty": 30}
_DAYS = {"day": 1, "night": 1, "week": 7, "fortnight": 14}

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_WEEKDAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|wed|thu(?:rs)?|fri)"
_ORDINAL = r"(?:st|nd|rd|th)"
_PERIOD = re.compile(
    rf"""(?<!\S)(?:(?:just|only)\ )?(?:
        (?:up\ )?(?:until|till?|through|thru)\ (?:the\ )?(?P<edge>end\ of\ |mid[\ -])?(?:the\ |this\ )?
        (?P<next>next\ )?(?:
            (?P<iso>\d{{4}}-\d\d-\d\d)
          | (?:{_WEEKDAY}\ (?:,\ )?(?:the\ )?)?(?:
                (?:(?P<day>\d\d?){_ORDINAL}?\ (?:of\ )?)?(?P<month>{_MONTH})
                (?:\ (?:the\ )?(?P<late_day>\d\d?){_ORDINAL}?)?(?:\ (?:,\ )?(?P<year>20\d\d))?
              | (?P<lone_day>\d\d?){_ORDINAL})
          | (?P<weekday>{_WEEKDAY})(?:\ (?:morning|afternoon|evening|night))?
          | (?P<lone_year>20\d\d) | (?P<named>tomorrow|tonight|christmas|weekend|week|month|year))
      | (?:for|over(?=\ the\ next)|during(?=\ the\ next))\ (?P<ahead>the\ (?:next|coming)\ |another\ )?
        (?:about\ |around\ |just\ )?(?:a\ (?=few|couple))?
        (?:(?P<count>\d{{1,3}}|{"|".join(map(re.escape, _COUNTS))})\ )?(?:more\ )?
        (?P<unit>day|night|week|fortnight|month|year)(?(count)s?|(?(ahead)|(?!)))
      | (?:for\ (?:the\ rest\ of\ )?(?:the|this)|(?:all\ )?(?<!of\ )(?<!for\ )this|all)\ (?P<current>weekend|week|month)
      | for\ the\ rest\ of\ (?:the|this)\ (?P<rest>day|year)
      | (?P<today>(?<=just\ )for\ today|(?:for\ )?today\ only|for\ today(?=\ ,))
      | for\ (?:the\ month\ of\ |all\ of\ |the\ rest\ of\ )(?P<whole>{_MONTH})
    )(?!\S)(?!\ 's|\ ago)""",
    re.VERBOSE,
)
# The time is a habit's, or does not start now.
_NOT_FROM_NOW = re.compile(
    rf"\b(?:every|each|always|usually|often|at a time|next (?:week|month|year|summer|winter)|starting"
    rf"|(?:in|from|on) (?:the \d|\d+\w* )?{_MONTH}|{_WEEKDAY}s? (?:through|thru))\b"
)


class Period(NamedTuple):
    """Where its words stand, and the instant at which it is over."""

    start: int
    end: int
    until: datetime


def period_in(text: Words, said_at: datetime) -> Period | None:
    """Finds a period. It ends with its last day, in the time zone of `said_at`."""
    if _CUES.isdisjoint(text.words) or not (found := _PERIOD.search(text.plain)):
        return None
    start = text.plain.count(" ", 0, found.start())
    if _is_past(text.words[:start], found) or _NOT_FROM_NOW.search(
        text.plain.replace(found[0], "through", 1)
    ):
        return None
    today = said_at.date()
    try:
        until = datetime.combine(
            _last_day(found, today) + timedelta(days=1), time(), said_at.tzinfo
        ).astimezone(UTC)
    except (ValueError, OverflowError):
        return None
    return Period(start, start + found[0].count(" ") + 1, until) if until > said_at else None


def _is_past(before: list[str], found: re.Match[str]) -> bool:
    """Returns whether the period looks back, as in "I have been vegan for a week"."""
    if found["ahead"]:
        return False
    if not _CHANGES.isdisjoint(before):
        return bool(found["current"]) and not found[0].startswith("for")
    is_state = not {"am", "are", "is", "be"}.isdisjoint(before)
    return not _PAST.isdisjoint(before) or (not is_state and any(map(_is_past_form, before)))


def _is_past_form(word: str) -> bool:
    return word.endswith("ed") and not word.endswith("eed")


def _last_day(found: re.Match[str], today: date) -> date:
    if unit := found["unit"]:
        count = int(_COUNTS.get(found["count"], found["count"]) or 1)
        if unit in _DAYS:
            return today + timedelta(days=count * _DAYS[unit])
        return _in_month(today, count * (12 if unit == "year" else 1), today.day)
    if found["iso"]:
        return date.fromisoformat(found["iso"])
    if found["lone_year"]:
        return date(int(found["lone_year"]), 12, 31)
    if found["weekday"]:
        days = (_WEEKDAYS.index(found["weekday"][:3]) - today.weekday() - 1) % 7 + 1
        return today + timedelta(days=days + 7 * bool(found["next"] and today.weekday() + days < 7))
    if found["lone_day"]:
        return _in_month(today, int(found["lone_day"]) < today.day, int(found["lone_day"]))
    if name := found["month"] or found["whole"]:
        month = _MONTHS.index(name[:3]) + 1
        day = int(found["day"] or found["late_day"] or (15 if "mid" in (found["edge"] or "") else 31))
        year = int(found["year"] or today.year + ((month, day) < (today.month, today.day)))
        return _in_month(date(year, month, 1), 0, day)
    return _end_of(found["named"] or found["current"] or found["rest"] or "day", today, bool(found["next"]))


def _end_of(name: str, today: date, is_next: bool) -> date:
    match name:
        case "week" | "weekend":
            return today + timedelta(days=6 - today.weekday() + 7 * is_next)
        case "month":
            return _in_month(today, is_next, 31)
        case "year":
            return date(today.year + is_next, 12, 31)
        case "christmas":
            return date(today.year + (today > date(today.year, 12, 25)), 12, 25)
    return today + timedelta(days=name == "tomorrow")


def _in_month(start: date, months_later: int, day: int) -> date:
    """That day of the month, or its last."""
    year, month = divmod(start.year * 12 + start.month - 1 + months_later, 12)
    return date(year, month + 1, min(day, calendar.monthrange(year, month + 1)[1]))
