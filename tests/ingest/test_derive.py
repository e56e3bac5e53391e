import json

import pytest
from pydantic import ValidationError

from factfold.config.source import Source
from factfold.store.fields import field_column
from tests.ingest.parsing import column, parsed, write
from tests.project import CHATS

RECORD = {
    **{
        "subject": "ana",
        "time": "2026-03-02T03:00:00Z",
        "qty": "3",
        "price": 2.5,
        "rating": "4.4",
        "age": 37,
    },
    **{"cost": "10", "limit_": "9", "tags": ["a", "bb"], "name": " Ana ", "born": "1990-05-01", "ok": True},
    **{"in_": {"kind": "x"}, "items": [{"n": 1}, {"n": 2}], "gap": "NA"},
}
VALUES = {
    "qty * price": "7.5",
    "rating = 4": "false",
    "cost > limit_": "true",
    "age // 10 * 10": "30",
    "len(tags)": "2",
    "len(name)": "3",
    "tags[2] || upper(in_.kind)": "bbX",
    "year(local_time) - year(born)": "36",
    "strftime(local_time, '%a %H')": "Sun 21",
    "if(ok, 1, 0)": "1",
    "case when rating in (4, 5) then 'whole' else 'part' end": "part",
    "list_sum(list_transform(items, lambda record: record.n::int * qty))": "9.0",
    "coalesce(gap, absent, 'none')": "none",
    "d0 * 2": "15.0",
    "absent + 1": None,
}


def mapped(tmp_path, derive, rows, **settings):
    lines = "".join(f"{row if isinstance(row, str) else json.dumps(row)}\n" for row in rows)
    return parsed(write(tmp_path / "a.jsonl", lines), rules=derive, derive=derive, **settings)


def test_a_field_takes_the_type_that_its_place_in_the_expression_needs(tmp_path):
    derive = {f"d{number}": expression for number, expression in enumerate(VALUES)}
    (table,) = mapped(tmp_path, derive, [RECORD], timezone="America/Chicago", null_values="NA").tables
    (row,) = table.to_pylist()

    assert {expression: row[field_column(name)] for name, expression in derive.items()} == VALUES


def test_an_expression_that_fails_rejects_that_record_alone_and_may_give_a_role(tmp_path):
    rows = [RECORD, RECORD | {"qty": "many"}, RECORD | {"qty": None}, "{broken", "[]"]
    fields = {"subject": "subject", "time": "time", "episode": "visit"}
    found = mapped(tmp_path, {"qty": "qty * 2", "visit": "local_time::date"}, rows, fields=fields)

    assert column(found.events, "line") == [1, 3]
    assert [(row["line"], row["reason"][:22]) for row in found.rejects] == [
        (2, "`derive.qty` cannot be"), (4, "the record is not vali"), (5, "the record is not a JS"),
    ]  # fmt: skip
    assert (found.tables[0][field_column("qty")][0].as_py(), found.events[0]["episode"]) == (
        "6.0",
        "2026-03-02",
    )


@pytest.mark.parametrize(
    "expression",
    [
        *(
            "1 +",
            "no_such(a)",
            "a, b",
            "a from t",
            "1; select 2",
            "a where b",
            "sum(a)",
            "unnest(a)",
            "*",
            "$1",
        ),
        *(
            "now()",
            "current_date",
            "random()",
            "ago(interval 1 day)",
            "age(born)",
            "today() - born",
            "a.lower()",
        ),
        *(
            "(select content from read_text('logs/a'))",
            "read_text('logs/a')",
            "lag(a) over ()",
            "product.price",
        ),
    ],
)
def test_a_bad_expression_is_refused_by_name(expression):
    with pytest.raises(ValidationError, match=r"`derive\.bad` cannot be used|cannot read `product\.price`"):
        Source(
            path="logs",
            derive={"bad": expression},
            lookups={"product": dict.fromkeys(("path", "key", "field"), "a")},
        )


@pytest.mark.slow
def test_conversations_get_derived_fields_and_a_changed_expression_reads_again(project):
    call = {"id": "c", "type": "function", "function": {"name": "book", "arguments": '{"seat": "aisle"}'}}
    asked = {"role": "user", "content": "Book it."}
    talks = {"ana": [asked, {"role": "assistant", "tool_calls": [call]}], "bo": [asked]}
    project.write(
        "chats/a.jsonl",
        [
            {"user": user, "time": f"2026-01-0{day}", "session": day, "messages": messages}
            for user, messages in talks.items()
            for day in "123"
        ],
    )
    for expression, facts in (
        ("coalesce(tool.book.seat, 'none') || year", [("ana", "aisle2026")]),
        ("year + 1", [("ana", "2027"), ("bo", "2027")]),
    ):
        source = {**CHATS, "extract": "none", "derive": {"year": "year(local_time)", "seat": expression}}
        project.configure(sources={"chats": source}, predicates={"seat": {"from": "seat"}})
        project.run()
        assert project.facts() == facts
