import json

import pyarrow as pa
import pytest
from pydantic import ValidationError

from factfold.config.source import Source
from factfold.engine.graph import session
from factfold.ingest.mapping import Mapper
from factfold.ingest.readers.records import records
from factfold.store.fields import field_column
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


def mapped(derive, rows, **settings):
    source = Source(path="logs", derive=derive, **settings)
    batch = records(
        list(range(len(rows))), [row if isinstance(row, str) else json.dumps(row) for row in rows]
    )
    with session() as graph:
        table = pa.table(batch.append_column("read_id", pa.array([1] * len(rows), pa.int32())))
        return Mapper(graph, source, [*derive]).checked_rows(table).to_pylist()


def test_a_field_takes_the_type_that_its_place_in_the_expression_needs():
    derive = {f"d{number}": expression for number, expression in enumerate(VALUES)}
    (row,) = mapped(derive, [RECORD], timezone="America/Chicago", null_values="NA")

    assert row["problem"] is None
    assert {expression: row[field_column(name)] for name, expression in derive.items()} == VALUES


def test_an_expression_that_fails_rejects_that_record_alone_and_may_give_a_role():
    rows = [RECORD, RECORD | {"qty": "many"}, RECORD | {"qty": None}, "{broken", "[]"]
    fields = {"subject": "subject", "time": "time", "episode": "visit"}
    found = mapped({"qty": "qty * 2", "visit": "local_time::date"}, rows, fields=fields)

    assert [(row["problem"] or "")[:22] for row in found] == [
        "", "`derive.qty` cannot be", "", "the record is not vali", "the record is not a JS",
    ]  # fmt: skip
    assert (found[0][field_column("qty")], found[0]["episode"]) == ("6.0", "2026-03-02")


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
