import json

from factfold.ingest.conversations.values import value_at
from tests.analysis.propose.test_samples import proposed
from tests.ingest.parsing import TIME, parsed, write

PARAMS = [{"key": "a.b", "value": {"int_value": 4}}, {"key": "who", "value": {"string_value": "ana"}}, 7]
ITEMS = [
    {"brand": "Ilo", "n": 1, "tags": ["x", "y"], "parts": [{"id": "p"}]},
    {"brand": "Vex", "tags": ["z"]},
    {},
]
FOUND = {
    "params[key=a.b].value.int_value": 4,
    "params[key='who'].value.string_value": "ana",
    "params[key=o'clock].value": None,
    "order.items.*.brand": ["Ilo", "Vex", None],
    "order.items.*.tags": ["x", "y", "z", None],
    "order.items.*.parts.*.id": ["p", None, None],
    "order.items[n=1].tags.*": ["x", "y"],
    "time.*.a": None,
}


def test_events_and_tool_calls_go_through_lists_alike(tmp_path):
    record = {"time": TIME, "params": PARAMS, "order": {"items": ITEMS}}
    as_text = record | {"params": json.dumps(PARAMS), "order": json.dumps(record["order"])}
    subject = "params[key=who].value.string_value"

    events = parsed(
        write(tmp_path / "a.jsonl", [record, as_text]), rules=FOUND, fields={"subject": subject}
    ).events

    present = {path: value for path, value in FOUND.items() if value is not None}
    assert [(event["subject"], event["fields"]) for event in events] == [("ana", present)] * 2
    assert {path: value_at(as_text, path) for path in FOUND} == FOUND


def test_init_proposes_ga4s_parameters(tmp_path):
    events = [
        {
            "user_pseudo_id": "1.2",
            "event_timestamp": 1767344400000000 + day,
            "event_params": [{"key": "format", "value": {"string_value": value, "int_value": None}}],
        }
        for day, value in enumerate(["csv", "csv", "csv", "pdf"])
    ]
    proposal = proposed(write(tmp_path / "a.jsonl", events))

    assert proposal.fields == {"subject": ["user_pseudo_id"], "time": ["event_timestamp"]}
    assert [(each.name, each.path) for each in proposal.predicates] == [
        ("format", "event_params[key=format].value.string_value")
    ]
