import json

import pytest

from factfold.ingest.limits import SPREADSHEET_ERRORS
from tests.ingest.parsing import TIME, column, parsed, write


@pytest.fixture
def mapped(tmp_path):
    def run(records, **settings):
        full = [{"subject": "ana", "time": TIME} | record for record in records]
        return parsed(write(tmp_path / "a.jsonl", full), **settings)

    return run


def test_ids_stay_text(mapped):
    subjects = ["007", 2**63 + 1, 10**30 + 1, 17, 17.0, " 17\u00a0", "17.0", 1.5, "[bot]", "NaN"]
    assert column(mapped([{"subject": subject} for subject in subjects]).events, "subject") == [
        *("007", str(2**63 + 1), str(10**30 + 1), "17", "17", "17", "17.0", "1.5", "[bot]", "NaN")
    ]


def test_a_record_with_no_subject_is_skipped_whatever_its_time(mapped):
    subjects = [None, "", "  ", " NA", float("nan"), -1]
    result = mapped([{"subject": subject, "time": "?"} for subject in subjects], null_values=["NA", "-1"])
    assert (result.events, result.rejects) == ([], [])
    assert (result.outcomes[0].records, result.outcomes[0].skipped) == (6, 6)


def test_placeholders_are_no_ids_unless_the_source_says_so(mapped):
    records = [{"subject": "None"}, {"id": "undefined", "episode": " null", "format": "None"}]
    (event,) = mapped(records).events
    assert (event["event_id"], event["episode"], event["fields"]) == (None, None, {"format": "None"})
    assert column(mapped(records, placeholder_ids=[]).events, "subject") == ["None", "ana"]


def test_unusable_records_are_rejected_with_their_reason(mapped):
    deep = json.loads("[" * 201 + "]" * 201)
    cases = [
        ({"subject": {"id": 1}}, "the subject is an object or a list"),
        ({"subject": ["a"]}, "the subject is an object or a list"),
        ({"subject": " * "}, "reserved"),
        ({"subject": "x" * 1025}, "the subject is over the limit of 1024"),
        ({"episode": "x" * 1025}, "the episode is over the limit of 1024"),
        ({"time": None}, "no time"),
        ({"time": "1970-01-01T00:00:00+09:00"}, "clock was never set"),
        ({"format": "x" * 65_537}, "a value is over the limit of 64 KiB"),
        ({"other": deep}, "nested over the limit of 200"),
    ]
    fine = [{"subject": "é" * 1024, "format": "x" * 65_536, "other": ["[" * 300, *[[]] * 300]}]
    result = mapped([record for record, _ in cases] + fine)
    assert column(result.events, "line") == [10]
    for reject, (_, reason) in zip(result.rejects, cases, strict=True):
        assert reason in reject["reason"]


def test_only_objects_are_records(tmp_path):
    good = json.dumps({"subject": "a", "time": TIME})
    result = parsed(write(tmp_path / "a.jsonl", f'[1]\n  {good}\n \t\n"a"\nnull\n{good}]\n'))
    assert column(result.events, "line") == [2]
    assert [(row["line"], row["reason"].removeprefix("the record is not ")) for row in result.rejects] == [
        *((line, "a JSON object") for line in (1, 4, 5)),
        (6, "valid JSON"),
    ]


def test_a_dotted_path_is_found_however_it_is_held(mapped):
    records = [
        {"a": {"b": {"c": 17.0}}},
        {"a.b.c": 17},
        {"a": {"b.c": "17"}},
        {"a.b": {"c": 17}},
        {"a": json.dumps({"b": {"c": 17.0}})},
        {"a": json.dumps({"b": json.dumps({"c": 17})})},
        {"a": None, "a.b.c": 17},
    ]
    result = mapped([*records, {"a": 'not "JSON"'}], fields={"subject": "a.b.c"}, rules=["a.b.c"])
    assert column(result.events, "subject") == ["17"] * len(records)
    assert [row["fields"]["a.b.c"] for row in result.events] == [17, 17, "17", 17, 17, 17, 17]
    assert (result.rejects, result.outcomes[0].skipped) == ([], 1)


def test_paths_are_only_text(mapped):
    names = ["it's", 'say "x"', "a/b~c", "$browser", "*", "back\\slash", "{x}", "größe", "tool.x"]
    result = mapped([dict.fromkeys(names, "v") | {"items": [{"sku": "s"}]}], rules=[*names, "items.0.sku"])
    assert result.events[0]["fields"] == dict.fromkeys(names, "v") | {"items.0.sku": "s"}


def test_fields_keep_their_json_type(mapped):
    kept = [
        "csv",
        " Pdf ",
        'a"b\\\n',
        "17",
        17,
        17.5,
        "17.0",
        True,
        "true",
        [1, "a"],
        {"a": 1},
        "[x",
        "{x",
        "-",
        "é",
    ]
    dropped = [None, "", " ", "NA", float("nan"), []]
    values = [*kept, '["a", "b"]', *dropped]
    assert column(mapped([{"format": value} for value in values], null_values=["NA"]).events, "fields") == [
        *({"format": value} for value in [*kept, ["a", "b"]]),
        *[{}] * len(dropped),
    ]


def test_equal_content_gives_equal_text(tmp_path):
    start = f'{{"subject": "a", "time": "{TIME}", '
    text = start + '"a": "\\u00e9/", "b": [1, 2]}\n' + start + '"b":[1,2],"a":"é\\/"}\n'
    (table,) = parsed(write(tmp_path / "a.jsonl", text), rules=["a", "b"]).tables
    assert table.select(["field:a", "field:b"]).to_pylist() == [{"field:a": "é/", "field:b": "[1,2]"}] * 2


def test_several_paths_join_without_ambiguity(mapped):
    pairs = [(7, " x "), ("a/b", "c"), ("a", "b/c"), ("a", None), (None, "a"), (None, None)]
    result = mapped([{"p": p, "q": q} for p, q in pairs], fields={"episode": ["p", "q"]})
    assert column(result.events, "episode") == ["7/x", r"a\/b/c", r"a/b\/c", "a/", "/a", None]


def test_optional_roles_have_their_own_names_only_with_no_mapping(mapped):
    record = {"id": 1, "episode": "e", "tenant": " t "}
    names = ("event_id", "episode", "tenant")
    (bare,), (named,) = mapped([record]).events, mapped([record], fields={"time": "time"}).events
    assert [bare[name] for name in names] == ["1", "e", "t"]
    assert [named[name] for name in names] == [None, None, "default"]


def test_constants_fill_in_what_is_missing(mapped):
    constants = {"subject": "it's me", "time": "2020-01-01", "tenant": "shop"}
    events = mapped([{"org": "a"}, {}], fields={"tenant": "org"}, constants=constants).events
    assert [(row["subject"], row["occurred_at"].year, row["tenant"]) for row in events] == [
        ("it's me", 2020, "a"),
        ("it's me", 2020, "shop"),
    ]


def test_found_paths_are_those_with_a_value(mapped):
    result = mapped([{"a": 1, "b": None}], fields={"episode": "sesion"}, rules=["a", "b", "c"])
    assert result.found == {"subject", "time", "a"}


def test_statements(mapped):
    said = {"predicate": " pet ", "object": 7.0}
    changes = [{"object": None}, {"predicate": ""}, {"op": "delete"}, {"object": ["a"]}]
    changes += [{"confidence": confidence} for confidence in (1.5, "high", "nan")]
    full = said | {"op": " Retract", "confidence": "0.5", "entity": "Mochi"}
    result = mapped([said, full, *(said | change for change in changes)], format="statements", rules=[])
    assert column(result.events, "kind") == ["statement"] * 2
    assert column(result.events, "fields") == [
        {"predicate": "pet", "object": "7", "op": "assert", "confidence": None, "entity": None},
        {"predicate": "pet", "object": "7", "op": "retract", "confidence": 0.5, "entity": "Mochi"},
    ]
    reasons = [
        "no object",
        "no predicate",
        'op "delete"',
        "object is an object or a list",
        '"1.5"',
        '"high"',
        '"nan"',
    ]
    for reject, reason in zip(result.rejects, reasons, strict=True):
        assert reason in reject["reason"]


def test_a_spreadsheets_error_is_no_value(mapped):
    texts = [*SPREADSHEET_ERRORS, " #N/A", "#news"]
    result = mapped([{"subject": "#N/A"}, *({"format": text} for text in texts)])
    assert column(result.events, "fields") == [*[{}] * (len(texts) - 1), {"format": "#news"}]
    assert (result.rejects, result.outcomes[0].skipped) == ([], 1)


def test_a_record_with_only_an_alias_is_stored_under_it(mapped):
    records = [
        {"anon": " a1 "},
        {"anon": "ana"},
        {"anon": "undefined"},
        {"subject": None, "anon": 7.0},
        {"subject": None},
        {"anon": "*"},
        {"anon": ["a"]},
    ]
    result = mapped(records, fields={"alias": "anon"})
    assert [(row["subject"], row["alias"]) for row in result.events] == [
        *(("ana", "a1"), ("ana", None), ("ana", None), ("7", "7"))
    ]
    assert (column(result.rejects, "line"), result.outcomes[0].skipped) == ([6, 7], 1)


def test_a_change_feeds_marks_make_a_row_deleted(mapped, tmp_path):
    marked = [
        {"_sdc_deleted_at": TIME},
        {"__deleted": "true"},
        {"_FIVETRAN_DELETED": True},
        {"_change_type": "delete"},
    ]
    others = [
        {"_sdc_deleted_at": None},
        {"__deleted": "False"},
        {"_change_type": "insert"},
        {"_note": "deleted"},
    ]
    bare = [{"subject": None, "time": None, "__deleted": 1, "id": key} for key in (7, None)]

    result = mapped([*marked, *others, *bare])

    assert column(result.events, "kind") == ["deleted"] * 4 + ["event"] * 4 + ["deleted"]
    assert (result.events[-1]["subject"], result.events[-1]["event_id"], result.rejects) == ("", "7", [])
    own = mapped([{"gone": "yes"}, {"gone": 0, "__deleted": True}], fields={"deleted": "gone"})
    assert column(own.events, "kind") == ["deleted", "event"]
    table = write(tmp_path / "a.csv", f"subject,time,Deleted,__DELETED\na,{TIME},true,\nb,{TIME},,true\n")
    assert column(parsed(table).events, "kind") == ["event", "deleted"]


def test_a_statements_object_is_masked_and_a_mask_alone_is_rejected(mapped):
    objects = ["card 4111 1111 1111 1111 at Visa", "4111 1111 1111 1111", "tea"]
    result = mapped([{"predicate": "has", "object": text} for text in objects], format="statements", rules=[])
    masked, plain = column(result.events, "object")
    assert (masked.startswith("card "), "4111" in masked, plain) == (True, False, "tea")
    assert [(row["line"], row["reason"]) for row in result.rejects] == [
        (2, "the object is masked as a whole")
    ]
