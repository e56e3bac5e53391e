"""Guesses which fields say who, when and which, from their names and values."""

import re
from collections.abc import Mapping, Sequence

from factfold.analysis.propose.sample import Column
from factfold.engine.graph import session

# In order of preference, as `bare` spells them.
NAMES = {
    "subject": (
        "subject userid distinctid customerid user customer enduserid memberid personid uid username "
        "userkey accountid clientid author authorid actor actorid member person visitorid userpseudoid useremail email "
        "householdid householdkey household hshdnum shopperid buyerid playerid patientid studentid subscriberid"
    ),
    "time": (
        "time timestamp eventtime eventtimestamp occurredat ts createdat datetime starttime created date day"
    ),
    "id": "eventid messageid uuid insertid eventuuid id",
    "episode": (
        "episode episodeid sessionid conversationid threadid chatid session conversation visitid traceid "
        "runid orderid ordernumber invoiceno invoiceid invoicenumber invoice transactionid "
        "basketid basket basketnum cartid receiptid checkoutid"
    ),
    "tenant": "tenant tenantid",
}
_NULL_SPELLINGS = (
    "NA",
    "N/A",
    "n/a",
    "#N/A",
    "NaN",
    "nan",
    "NULL",
    "null",
    "None",
    "\\N",
    "<NA>",
    "undefined",
)
_TIME_WORD = re.compile(r"time|date|day|when|(?:^|[_.])(?:at|ts|on)$|[a-z]At$|epoch", re.IGNORECASE)
_NOT_WHEN_IT_HAPPENED = re.compile(r"birth|dob|signup|joined|expir|due|receiv|upload|sync|ingest|process")
_NUMERIC_DATE = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)\b")


def bare(path: str) -> str:
    return re.sub(r"[\W_]", "", path.lower())


def named(role: str, columns: Mapping[str, Column]) -> list[str]:
    """Gives the paths with a usual name for the role, best first. `user.id` is as good as `user_id`."""
    names = NAMES[role].split()
    ranks = {}
    for path, column in columns.items():
        keys = path.split(".")
        # A nested `id`, `subject` or `user` is more likely another thing's.
        ends = [bare("".join(keys[start:])) for start in range(len(keys))]
        ends = ends[:1] + [end for end in ends[1:] if role != "id" and len(end) > 2 and end != "subject"]
        places = [(start > 0, names.index(end)) for start, end in enumerate(ends) if end in names]
        if places and column.count and not column.has_lists:
            ranks[path] = min(places)
    return sorted(ranks, key=ranks.__getitem__)


def guess_subject(columns: Mapping[str, Column]) -> str | None:
    paths = named("subject", columns)
    # In a help desk's log, `subject` is a title.
    titles = [path for path in paths if any(value.count(" ") > 2 for value in columns[path].values)]
    return next((path for path in paths if path not in titles), None)


def likely_subjects(columns: Mapping[str, Column]) -> list[str]:
    """Gives the fields whose values are many, and yet repeat."""
    paths = [path for path, column in columns.items() if 1 < len(column.values) < column.count]
    is_number = {
        path: all(re.fullmatch(r"[-\d.]{1,4}|NA", v) for v in columns[path].values) for path in paths
    }
    return sorted(paths, key=lambda path: (is_number[path], -len(columns[path].values)))[:5]


def likely_episodes(columns: Mapping[str, Column], total: int) -> list[str]:
    """Gives the fields that nearly every record has, whose values are many, and yet repeat."""
    return [
        path
        for path, column in columns.items()
        if column.count >= 0.9 * total
        and total / 100 < len(column.values) < column.count / 1.4
        and not column.has_lists
    ]


def guess_id(columns: Mapping[str, Column], total: int) -> str | None:
    """A wrong id would fold different events into one, so it must be all but unique."""
    paths = [path for path in named("id", columns) if len(columns[path].values) >= 0.95 * total]
    # A number may be a counter that starts again. Amplitude's `event_id` does, on each device.
    numbers = [path for path in paths if all(map(str.isdigit, columns[path].values))]
    has_devices = "deviceid" in map(bare, columns)
    trusted = [path for path in numbers if not (has_devices and bare(path) == "eventid")]
    return next((path for path in paths if path not in numbers), next(iter(trusted), None))


def guess_alias(columns: Mapping[str, Column]) -> str | None:
    """Gives the id that Segment, PostHog or Amplitude uses for a person who has not signed in."""
    paths = {bare(path): path for path, column in columns.items() if column.count and not column.has_lists}
    # Elsewhere a device may be a till or a sensor, which is no one's other name.
    is_amplitude = "amplitudeid" in paths or paths.keys() >= {"eventtype", "eventtime"}
    names = ["anonymousid", "propertiesanondistinctid", *["deviceid"] * is_amplitude]
    return next((paths[name] for name in names if name in paths), None)


def guess_shared(role: str, columns: Mapping[str, Column], total: int) -> str | None:
    """Guesses the field of the episode or the tenant."""
    return next((path for path in named(role, columns) if columns[path].count >= total / 2), None)


def guess_time(times: Sequence[str]) -> str | None:
    """`times` are as `time_paths` ranks them. No event happens when something will expire."""
    return next((path for path in times if "expir" not in path.lower()), None)


def time_paths(columns: Mapping[str, Column]) -> list[str]:
    """Gives the fields that hold times, the likeliest to be the event's own first."""
    usual = named("time", columns)
    found = []
    with session() as graph:
        values = {path: [v[:100] for v in list(column.values)[:20]] for path, column in columns.items()}
        query = (
            "select list(raw) from unnest($texts::text[]) as t (raw) where year(any_time(raw, 'UTC')) >= 1900"
        )
        times = set(graph.scalar(query, texts=sorted({v for some in values.values() for v in some})) or ())
    for path, some in values.items():
        # A number is a time only in a field that is named like one.
        is_named = path in usual or _TIME_WORD.search(path)
        read = [v for v in some if (v in times and (is_named or not v.isdigit())) or _NUMERIC_DATE.match(v)]
        if (
            (is_named or len(some) > 1)
            and some
            and len(read) >= 0.6 * len(some)
            and not columns[path].has_lists
        ):
            found.append(path)
    most = max((columns[path].count for path in found), default=0)

    def rank(path: str) -> tuple[bool, bool, int, int]:
        place = usual.index(path) if path in usual else len(usual)
        is_other = bool(_NOT_WHEN_IT_HAPPENED.search(path.lower()))
        return columns[path].count < most / 2, is_other, place, -len(columns[path].values)

    return sorted(found, key=rank)


def time_formats(column: Column) -> list[str]:
    """Gives the formats that fit dates such as 01/02/2026: one if the values settle the order, else two."""
    dates = [match for value in column.values if (match := _NUMERIC_DATE.match(value))]
    if not dates:
        return []
    mark, year = dates[0][2], "%Y" if len(dates[0][4]) == 4 else "%y"
    orders = {f"%d{mark}%m{mark}{year}": 3, f"%m{mark}%d{mark}{year}": 1}
    fitting = [order for order, month in orders.items() if all(int(date[month]) <= 12 for date in dates)]
    return fitting[:1] if mark == "." and fitting else fitting or list(orders)


def null_values(columns: Mapping[str, Column], ids: Sequence[str]) -> list[str]:
    """`NA` may be North America and `None` a choice, but not as an id or among numbers."""
    found = set()
    for path, column in columns.items():
        if spelled := column.values.keys() & _NULL_SPELLINGS:
            others = column.values.keys() - spelled
            is_numeric = others and all(re.fullmatch(r"[-+\d.:eE]+", value) for value in others)
            found |= spelled if path in ids or is_numeric else spelled - {"NA", "None"}
        # Amplitude's session for an event outside any session.
        if path in ids and "-1" in column.values:
            found.add("-1")
    return sorted(found)
