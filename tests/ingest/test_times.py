from datetime import UTC, datetime

import pytest

from factfold.errors import ConfigError
from tests.ingest.parsing import parsed, write

AFTERNOON = datetime(2026, 9, 3, 14, 5, tzinfo=UTC)
SECONDS = int(AFTERNOON.timestamp())


def read_times(tmp_path, times, **settings):
    """Each time's instant, or the reason that it was rejected."""
    result = parsed(write(tmp_path / "a.jsonl", [{"subject": "a", "time": t} for t in times]), **settings)
    by_line = {row["line"]: row.get("occurred_at") or row["reason"] for row in result.events + result.rejects}
    return {time: by_line[line] for line, time in enumerate(times, 1)}


def test_times_that_name_an_instant_ignore_the_timezone(tmp_path):
    times = [
        *(f"2026-09-03T14:05{end}" for end in ("Z", ":00Z", ":00z", ":00.000Z", ":00,000Z", ":00+00:00")),
        *(f"2026-09-03T16:05:00{end}" for end in ("+02", "+0200", "+02:00", "+02:00[Europe/Paris]")),
        "2026-09-03 19:35:00 +0530",
        "2026-09-03T10:35-03:30",
        "2026-09-03 14:05:00 UTC",
        "2026-09-03 16:05:00 +0200 CEST",
        "20260903T140500Z",
        "Thu, 03 Sep 2026 14:05:00 GMT",
        "Thu Sep 03 2026 16:05:00 GMT+0200 (Central European Summer Time)",
        "Thu Sep 3 16:05:00 2026 +0200",
        "Thu Sep  3 14:05:00 UTC 2026",
        "03/Sep/2026:07:05:00 -0700",
        f" {SECONDS} ",
        f"{SECONDS}.0",
        f"{SECONDS:.9e}",
        *(kind(SECONDS * 1000**power) for power in range(4) for kind in (int, str)),
    ]
    assert read_times(tmp_path, times, timezone="Asia/Tokyo") == dict.fromkeys(times, AFTERNOON)


def test_wall_times_are_in_the_timezone(tmp_path):
    times = [
        "2026-09-03T16:05:00",
        "2026-09-03 16:05",
        "2026/9/3 16:05:00",
        "2026-09-03 4:05 PM",
        "3.9.2026 16:05",
        "03.09.2026, 16:05:00",
        "3 Sep 2026 16:05",
        "3rd September 2026 16:05",
        "Sept. 3, 2026, 4:05 p.m.",
        "Thursday, September 3, 2026 at 4:05:00\u202fPM",
        "03-SEP-26 16:05",
        "20260903160500",
        202609031605,
    ]
    assert read_times(tmp_path, times, timezone="Europe/Paris") == dict.fromkeys(times, AFTERNOON)


def test_a_date_is_its_first_moment(tmp_path):
    times = [
        "2026-09-03",
        "2026/09/03",
        "2026-9-3",
        20260903,
        "Sep 3, 2026",
        "3-Sep-26",
        "03.09.2026",
        "3 Sep 2026",
    ]
    times.append("2026-09-03 12:00 AM")
    assert read_times(tmp_path, times) == dict.fromkeys(times, datetime(2026, 9, 3, tzinfo=UTC))


def test_fractions_keep_their_microseconds(tmp_path):
    times = [
        "2026-09-03T14:05:00.123456Z",
        "2026-09-03T14:05:00.123456111Z",
        "3 Sep 2026 14:05:00.123456",
        SECONDS + 0.123456,
        f"{SECONDS}123.456",
        f"{SECONDS}123456789",
    ]
    assert read_times(tmp_path, times) == dict.fromkeys(times, AFTERNOON.replace(microsecond=123456))


def test_what_is_no_time_is_rejected(tmp_path):
    times = [
        *(
            "infinity",
            "-infinity",
            "epoch",
            "now",
            "14:05",
            "2026",
            "2026-09",
            "2026-02-30",
            "Sep 3",
            "x" * 5000,
        ),
        *("0001-01-01T00:00:00Z", "9999-12-31", "2026-09-03 25:00", "2026-09-03 14:05 IST", "1.77E+12"),
        *("2026-09-03 14:05 PM", "2026-09-03T14:05:00+99:00", "2026-09-03T14:0", "9" * 40, "9" * 30 + ".5"),
        *(0, -1, 46268, 46268.5, True, 1e300, 2**63 - 1 + 10**18),
    ]
    for time, reason in read_times(tmp_path, times).items():
        assert str(reason).startswith("cannot read the time"), time
        assert len(reason) < 200


def test_no_date_with_slashes_is_guessed(tmp_path):
    times = ["01/02/2026", "25/12/2026", "12/25/2026 10:00", "01-02-2026", "01/02/26", "13.01.26"]
    for reason in read_times(tmp_path, times).values():
        assert "day and month" in reason
        assert "`time_format`" in reason


def test_time_format_settles_the_order(tmp_path):
    times = ["03/09/2026 16:05", "3/9/2026 4:05:00 PM", "2026-09-03T14:05:00Z"]
    found = read_times(
        tmp_path, [*times, "09/13/2026", "epoch"], time_format="%d/%m/%Y", timezone="Europe/Paris"
    )
    assert [found[time] for time in times] == [AFTERNOON] * 3
    assert "with the `time_format` %d/%m/%Y" in found["09/13/2026"]
    assert "cannot read" in found["epoch"]


def test_time_format_may_have_an_offset(tmp_path):
    time = "09/03/26 16h05 +0200"
    assert read_times(tmp_path, [time], time_format="%m/%d/%y %Hh%M %z", timezone="Asia/Tokyo") == {
        time: AFTERNOON
    }


def test_time_format_shuts_out_the_rival_order(tmp_path):
    found = read_times(tmp_path, ["09.03.2026 14:05", "13.01.2026"], time_format="%m.%d.%Y")
    assert found["09.03.2026 14:05"] == AFTERNOON
    assert "cannot read" in found["13.01.2026"]


def test_an_impossible_time_format_is_a_configuration_error(tmp_path):
    with pytest.raises(ConfigError, match="time_format"):
        read_times(tmp_path, ["1"], time_format="%Q")


def test_the_hours_that_summer_time_skips_and_repeats(tmp_path):
    assert read_times(tmp_path, ["2026-03-29 02:30", "2026-10-25 02:30"], timezone="Europe/Paris") == {
        "2026-03-29 02:30": datetime(2026, 3, 29, 1, 30, tzinfo=UTC),
        "2026-10-25 02:30": datetime(2026, 10, 25, 1, 30, tzinfo=UTC),
    }
