"""Amounts as people and spreadsheets write them."""

from decimal import Decimal

import pyarrow as pa
import pytest

from factfold.config.settings import Config
from factfold.engine.graph import session
from factfold.ingest.amounts import amount_paths
from tests.ingest.parsing import TIME, column, parsed, write

AMOUNTS = {
    "1250": ["1,250.00", "1.250,00", "1 250", "1\u202f250,00", "1'250.00", "$1,250.00", "1.250,00 €", " 1.25e3 "],
    "84.5": ["84,50", "84,5", "84.50", "€ 84,50", "+84,5", "\uff18\uff14.\uff15"],
    "-1250": ["-1,250.00", "(1,250.00)", "1.250,00-", "-$1,250.00", "\u22121.250,00"],
    "1250000": ["1,250,000", "1.250.000", "12,50,000"],
    "0.125": ["0,125", ".125"],
    "1250.125": ["1250,125", "1 250,125", "1,250.125"],
    "1.25": ["1.250"],
    None: ["1,250", "1,2,3", "12 34", "1.2.3", "1,25.00", "10.0.0.1", "many", "", "$", "(3"],
}  # fmt: skip


def numbers(texts):
    with session() as graph:
        graph.give(texts=pa.table({"raw": pa.array(texts, pa.string())}))
        return graph.arrow("select as_number(raw) from texts")[0].to_pylist()


def table(path, delimiter, *amounts):
    rows = [("subject", "time", "amount"), *(("ana", TIME, f'"{amount}"') for amount in amounts)]
    return write(path, "".join(delimiter.join(row) + "\n" for row in rows))


def stored(result, name="amount"):
    return [row["fields"].get(name) for row in result.events]


def test_a_spelling_with_one_reading_is_that_number():
    expected = {text: number and Decimal(number) for number, texts in AMOUNTS.items() for text in texts}
    assert dict(zip(expected, numbers(list(expected)), strict=True)) == expected


def test_a_spelling_with_two_readings_is_rejected_with_its_remedy(tmp_path):
    files = [
        table(tmp_path / "a.csv", ",", "1,250", "1.250", "1,250.00", "1.250 €"),
        table(tmp_path / "b.csv", ";", "1.250", "84,50", "0.125"),
        write(
            tmp_path / "c.jsonl",
            [{"subject": "ana", "time": TIME, "amount": ["2", "$3,000"]}, {"amount": "1,250"}],
        ),
    ]
    result = parsed(*files, rules=["amount"], amounts=("amount",))

    assert stored(result) == ["1.250", "1,250.00", "84,50", "0.125"]
    assert column(result.rejects, "reason") == [
        f"an amount in `amount` is written like 1{mark}250, which could have decimals or thousands. "
        "Set the source's `decimal_mark` to '.' or ','"
        for mark in ",..,"
    ]
    assert parsed(*files, rules=["amount"]).rejects == []


def test_the_decimal_mark_settles_them_and_leaves_json_numbers_alone(tmp_path):
    files = [
        table(tmp_path / "a.csv", ";", "1,250", "1.250", "€1.250"),
        write(tmp_path / "b.jsonl", [{"subject": "ana", "time": TIME, "amount": 1.125}]),
    ]
    for mark, expected in ((",", [1.25, 1250, 1250, 1.125]), (".", [1250, 1.25, 1.25, 1.125])):
        result = parsed(*files, rules=["amount"], amounts=("amount",), decimal_mark=mark)
        assert numbers(map(str, stored(result))) == expected


def test_derive_reads_amounts_as_rules_do(tmp_path):
    path = table(tmp_path / "a.csv", ";", "84,50", "1.250,00", "1.250", "#N/A")
    settings = {"rules": ["twice"], "derive": {"twice": "amount * 2"}}

    result = parsed(path, **settings)

    assert stored(result, "twice") == [169, 2500, None]
    assert [(row["line"], "`decimal_mark`" in row["reason"]) for row in result.rejects] == [(4, True)]
    assert stored(parsed(path, **settings, decimal_mark=","), "twice") == [169, 2500, 2500, None]


def test_only_fields_that_a_rule_reads_as_numbers_are_amounts():
    bins = {"small": 0, "large": 5}
    predicates = {
        "a": {
            "from": "summed",
            "vote": "sum",
            "bins": bins,
            "where": {"bounded": {"gt": 0}, "named": {"not": "x"}},
        },
        "b": {"from": "binned", "bins": bins, "where": {"equal": "1"}},
        "c": {"from": "counted", "vote": "count", "bins": bins},
        "d": {"from": "equal", "bins": bins, "source": "other"},
    }
    config = Config(sources={"app": {"path": "a"}, "other": {"path": "b"}}, predicates=predicates)
    assert amount_paths(config, config.sources["app"]) == ("binned", "bounded", "summed")


@pytest.mark.slow
def test_a_sum_takes_every_amount_that_can_be_read_and_warns_of_the_others(project):
    rows = [
        f'ana,2026-01-0{day},o{day},"{amount}"'
        for day in "123"
        for amount in ("1,250.00", "4,90", "#N/A", "none")
    ]
    (project.folder / "logs").mkdir(exist_ok=True)
    write(
        project.folder / "logs/a.csv",
        "\n".join(["subject,time,episode,amount", *rows, "bo,2026-01-01,o,12 kg", ""]),
    )
    basket = {"from": "amount", "vote": "sum", "bins": {"small": 0, "exact": 1254.9, "large": 1254.91}}
    project.configure(sources={"app": {"path": "logs"}}, predicates={"basket": basket})

    (warning,) = project.run()["warnings"]

    assert project.facts() == [("ana", "exact")]
    assert warning["code"] == "amounts_unread"
    assert warning["message"].startswith("In 1 record(s), such as line 14 of ")
