"""The mappings in docs/reference/formats.md, as they are written there."""

import json
import re
from datetime import UTC, datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from factfold.config.load import load_config
from tests.ingest.parsing import column, parsed, write

PAGE = Path(__file__).parents[2] / "docs" / "reference" / "formats.md"
EVENT = "Report Exported"
SEGMENT = {
    "type": "track",
    "userId": "ana",
    "anonymousId": "a-1",
    "messageId": "m1",
    "timestamp": "2026-01-02T09:00:00.000Z",
    "receivedAt": "2026-01-05T00:00:00.000Z",
    "event": EVENT,
    "properties": {"format": "csv"},
}
POSTHOG = {
    "distinct_id": "ana",
    "uuid": "m1",
    "timestamp": "2026-01-02 09:00:00.000000+00:00",
    "event": EVENT,
    "properties": {"format": "csv", "$session_id": "s1"},
}
AMPLITUDE = {
    "user_id": "ana",
    "uuid": "m1",
    "event_id": 4,
    "session_id": -1,
    "event_time": "2026-01-02 09:00:00.000000",
    "event_type": EVENT,
    "event_properties": {"format": "csv"},
}


def documented(name, folder):
    (text,) = re.findall(
        rf"```yaml\n(sources:\n  {name}:.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL
    )
    config = load_config(write(folder / "factfold.yaml", text))
    source = config.sources[name]
    return {"fields": source.fields, "null_values": source.null_values, "rules": config.field_paths(source)}


@pytest.mark.parametrize(
    ("name", "record", "episode"),
    [("segment", SEGMENT, None), ("posthog", POSTHOG, "s1"), ("amplitude", AMPLITUDE, None)],
)
def test_the_documented_mapping_reads_json_and_parquet(tmp_path, name, record, episode):
    flat = {key: json.dumps(value) if isinstance(value, dict) else value for key, value in record.items()}
    pq.write_table(pa.Table.from_pylist([flat]), tmp_path / "a.parquet")
    result = parsed(
        write(tmp_path / "a.json", [record]), tmp_path / "a.parquet", **documented(name, tmp_path)
    )
    assert [
        (row["subject"], row["event_id"], row["episode"], row["occurred_at"], set(row["fields"].values()))
        for row in result.events
    ] == [("ana", "m1", episode, datetime(2026, 1, 2, 9, tzinfo=UTC), {"csv", EVENT})] * 2


@pytest.mark.slow
def test_a_real_amplitude_export(tmp_path, public_data):
    settings = documented("amplitude", tmp_path) | {"rules": ["user_properties.Cohort"]}
    result = parsed(public_data / "formats" / "amplitude_fivetran_events.csv", **settings)
    assert (len(result.events), result.rejects) == (10, [])
    first = result.events[0]
    assert first["occurred_at"] == datetime(2025, 3, 1, 19, 42, 58, 123000, tzinfo=UTC)
    assert first["fields"] == {"user_properties.Cohort": "Test A"}
    assert "-1" not in column(result.events, "episode")
