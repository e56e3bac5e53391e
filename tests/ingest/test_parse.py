import csv
import gzip
import io
import json
from collections import Counter
from datetime import UTC, date, datetime
from decimal import Decimal
from random import Random

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factfold.config.source import Source
from factfold.ingest import limits, loads
from factfold.ingest.batches import FileRead
from factfold.ingest.files import digest
from factfold.ingest.readers import stream
from factfold.ingest.readers.reader import Reader
from factfold.ingest.readers.records import Ending, holds_pair
from tests.ingest.parsing import TIME, column, parsed, write

RECORDS = [
    {"subject": "007", "time": TIME, "format": "csv"},
    {"subject": "zoë", "time": TIME, "format": "a,b"},
]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
TABLE = f'subject,time,format\n007,{TIME},csv\nzoë,{TIME},"a,b"\n'
SEMICOLONS = f"subject;time;format\n007;{TIME};csv\nzoë;{TIME};a,b\n"


def parquet_bytes(table):
    sink = io.BytesIO()
    pq.write_table(table, sink)
    return sink.getvalue()


def by_file(names, result):
    return {
        name: [
            (row["line"], row["subject"], row["fields"]) for row in result.events if row["read_id"] == index
        ]
        for index, name in enumerate(names)
    }


def test_every_way_of_saving_gives_the_same_rows(tmp_path):
    packed = [gzip.compress(line.encode()) for line in LINES.splitlines(keepends=True)]
    files = {
        "a.jsonl": (LINES, [1, 2]),
        "app.jsonl.1": (LINES.strip(), [1, 2]),
        "app.log.2.gz": (b"".join(packed), [1, 2]),
        "a.ndjson.zst": (pa.compress(LINES.encode(), "zstd", asbytes=True), [1, 2]),
        "windows": ("\ufeff\r\n" + LINES.replace("\n", "\r\n\r\n"), [2, 4]),
        "lines.json": (LINES, [1, 2]),
        "array.json": (json.dumps(RECORDS), [1, 2]),
        "array.jsonl": ("[\n" + LINES.replace("\n", ",\n", 1) + "]", [2, 3]),
        "indented.json": ("\ufeff" + json.dumps(RECORDS, indent=2), [2, 7]),
        "objects.json": ("\n".join(json.dumps(record, indent=2) for record in RECORDS), [1, 6]),
        "a.parquet": (parquet_bytes(pa.Table.from_pylist(RECORDS)), [1, 2]),
        "part-0": (parquet_bytes(pa.Table.from_pylist(RECORDS)), [1, 2]),
        "a.csv": (TABLE, [2, 3]),
        "A.CSV.GZ": (gzip.compress(TABLE.encode()), [2, 3]),
        "export.txt": (TABLE.strip(), [2, 3]),
        "excel.csv": ("\ufeffsep=;\r\n" + SEMICOLONS.replace("\n", "\r\n"), [3, 4]),
        "mac.csv": (TABLE.replace("\n", "\r"), [2, 3]),
        "a.tsv": (SEMICOLONS.replace(";", "\t"), [2, 3]),
        "typed.csv": (
            TABLE.replace("subject,time,format", " Subject , TIME,Format ").replace(',"', ', "'),
            [2, 3],
        ),
        "titled.csv": ('Format,,\n"Saved, by\nme"\n\n' + TABLE.replace("\n", "\n,,\n"), [7, 9]),
        "padded.csv": (SEMICOLONS.replace("\n", ";;\n"), [2, 3]),
        "joined.csv": (TABLE.replace("csv\n", "csv\nsubject,time,format\n"), [2, 4]),
        "empty.csv": ("", []),
        "header.csv": ("subject,time,format", []),
        "empty.json": ("[]\n", []),
        "empty.gz": (gzip.compress(b""), []),
        "empty.parquet": ("", []),
    }
    paths = [write(tmp_path / name, content) for name, (content, _) in files.items()]
    result = parsed(*paths)
    assert result.rejects == []
    assert by_file(files, result) == {
        name: [
            (line, row["subject"], {"format": row["format"]})
            for line, row in zip(lines, RECORDS, strict=False)
        ]
        for name, (_, lines) in files.items()
    }
    assert [(end.error, end.is_unfinished, end.records, end.digest) for end in result.outcomes] == [
        (None, False, len(lines), digest(str(path), path.stat().st_size))
        for path, (_, lines) in zip(paths, files.values(), strict=True)
    ]
    assert len(result.tables) == 1


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_the_stated_encoding_is_used(tmp_path, encoding):
    files = {"a.csv": TABLE, "a.jsonl": LINES}
    paths = [write(tmp_path / name, text.encode(encoding)) for name, text in files.items()]
    assert column(parsed(*paths, encoding=encoding).events, "subject") == ["007", "zoë"] * 2


def test_an_unreadable_file_is_named_and_the_others_go_on(tmp_path):
    files = {
        "cut.jsonl.gz": (gzip.compress(LINES.encode())[:-9], "gzip data is cut short"),
        "cut.zst": (pa.compress(LINES.encode(), "zstd", asbytes=True)[:-5], "zstd data is cut short"),
        "cut.parquet": (parquet_bytes(pa.Table.from_pylist(RECORDS))[:-20], "Parquet data is cut short"),
        "cut.json": (json.dumps(RECORDS)[:-9], "cut short"),
        "latin.csv": (TABLE.encode("cp1252"), "`encoding`"),
        "latin.jsonl": (LINES.encode("cp1252"), "`encoding`"),
        "latin.json": (f"[{LINES}]".encode("cp1252"), "`encoding`"),
        "wide.csv": (TABLE.encode("utf-16"), "`encoding`"),
        "wide.jsonl": (LINES.encode("utf-16-be"), "`encoding`"),
        "book.xlsx": (b"PK\x03\x04....", "Excel"),
        "twice.csv": ("subject,time,format,format\n", "2 columns named `format`"),
    }
    paths = [write(tmp_path / name, content) for name, (content, _) in files.items()]
    result = parsed(*paths, FileRead(98, str(tmp_path / "gone"), 5), write(tmp_path / "good.csv", TABLE))
    *failed, good = result.outcomes
    for outcome, cause in zip(failed, [*(cause for _, cause in files.values()), "no longer"], strict=True):
        assert cause in outcome.error
    assert (good.error, good.records) == (None, 2)


@pytest.mark.parametrize(("name", "text", "last"), [("a.jsonl", LINES, 2), ("a.csv", TABLE, 3)])
def test_a_half_written_line_waits(tmp_path, name, text, last):
    path = write(tmp_path / name, text)
    whole = text.encode()
    sizes = [whole.index("ë".encode()) + 1, whole.index("ë".encode()) + 9, whole.index(b"a,b")]
    result = parsed(*(FileRead(size, str(path), size) for size in sizes))
    assert (column(result.events, "subject"), result.rejects) == (["007"] * 3, [])
    assert [(end.is_unfinished, end.next_line, end.records, end.digest) for end in result.outcomes] == [
        (True, last, 1, digest(str(path), size)) for size in sizes
    ]
    rest = parsed(FileRead(0, str(path), len(whole), last), FileRead(1, str(path), len(whole) - 1, last))
    assert column(rest.events, "subject") == ["zoë"] * 2
    assert len(set(column(rest.events, "record_key"))) == 1
    assert [(end.next_line, end.records) for end in rest.outcomes] == [(last + 1, 1), (last, 1)]


def test_a_torn_line_is_one_reject(tmp_path):
    result = parsed(write(tmp_path / "a.jsonl", b'{"subject": "zo\xc3\n' + LINES.encode()))
    assert (column(result.rejects, "line"), column(result.events, "line")) == ([1], [2, 3])


def test_bad_rows_of_a_table_keep_their_lines(tmp_path):
    rows = [
        f'a,{TIME},"two\nlines"',
        f"b,{TIME}",
        f"c,{TIME},x,y",
        f'd,{TIME},5" disk',
        f'"e,{TIME},x',
        f"f,{TIME},x",
    ]
    result = parsed(write(tmp_path / "a.csv", "\n".join(["subject,time,format", *rows, ""])))
    assert by_file("a", result)["a"] == [
        (2, "a", {"format": "two\nlines"}),
        (6, "d", {"format": '5" disk'}),
        (8, "f", {"format": "x"}),
    ]
    assert [(row["line"], row["reason"][:19]) for row in result.rejects] == [
        (4, "the row has 2 cells"),
        (5, "the row has 4 cells"),
        (7, "a quoted cell is no"),
    ]


def test_a_record_key_does_not_depend_on_the_mapping(tmp_path):
    path = write(tmp_path / "a.csv", TABLE + f"007,{TIME},pdf\n")
    keys = column(parsed(path).events, "record_key")
    assert keys == column(parsed(path, rules=[]).events, "record_key")
    assert len(set(keys)) == 3


def test_a_record_key_is_the_hash_that_released_stores_hold(tmp_path):
    line = json.dumps(RECORDS[1], ensure_ascii=False)
    files = {
        "a.jsonl": (f"{line}\r\n", line),
        "a.log": (f"{TIME} INFO {line}\n", line),
        "a.json": (f"[ {line} ]", line),
        "a.csv": (TABLE.replace(f"007,{TIME},csv\n", ""), f"zoë\x1f{TIME}\x1fa,b"),
        "a.parquet": (
            parquet_bytes(pa.Table.from_pylist(RECORDS[1:])),
            line.replace('": "', '":"').replace('", "', '","'),
        ),
    }
    paths = [write(tmp_path / name, content) for name, (content, _) in files.items()]
    ((keys,),) = duckdb.execute(
        "select list_transform(?, lambda text: hash(text))", [[text for _, text in files.values()]]
    ).fetchall()
    assert column(parsed(*paths, rules=["log_time"]).events, "record_key") == keys


def test_parquet_types(tmp_path):
    moment = datetime(2026, 1, 2, tzinfo=UTC)
    columns = [
        ([17.0], pa.array([moment], pa.timestamp("ns", "Asia/Tokyo"))),
        ([Decimal("12345678901234567890.00")], [date(2026, 1, 2)]),
        (pa.array([2**64 - 1], pa.uint64()), pa.array([moment.replace(tzinfo=None)], pa.timestamp("ms"))),
        (pa.array(["é"]).dictionary_encode(), [int(moment.timestamp())]),
        (["é".encode()], [TIME[:10]]),
    ]
    nested = {
        "map": pa.array([[("k", "v")]], pa.map_(pa.string(), pa.string())),
        "struct": [{"k": [1, 2]}],
        "single": pa.array([0.1], pa.float32()),
        "gap": [float("nan")],
    }
    paths = [
        write(
            tmp_path / f"{index}.parquet",
            parquet_bytes(pa.table({"subject": subject, "time": time, **nested})),
        )
        for index, (subject, time) in enumerate(columns)
    ]
    events = parsed(*paths, rules=["map.k", "struct.k", "single", "gap"]).events
    assert column(events, "subject") == ["17", "12345678901234567890", str(2**64 - 1), "é", "é"]
    assert column(events, "occurred_at") == [moment] * 5
    assert column(events, "fields") == [{"map.k": "v", "struct.k": [1, 2], "single": 0.1}] * 5


def test_a_long_record_is_rejected_and_the_rest_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_EVENT_BYTES", 1 << 20)
    monkeypatch.setattr(stream, "CHUNK_BYTES", 1 << 16)
    records = [RECORDS[0], {"other": "x" * (2 << 20)}, RECORDS[1]]
    table = TABLE.replace("csv\n", "csv\n" + "x" * (2 << 20) + "\n")
    files = {"a.jsonl": records, "a.json": json.dumps(records, indent=1), "a.csv": table}
    result = parsed(*(write(tmp_path / name, content) for name, content in files.items()))
    assert column(result.events, "line") == [1, 3, 2, 10, 2, 4]
    assert column(result.rejects, "reason") == ["the record is over the limit of 1 MiB"] * 3


def test_batching_changes_nothing(tmp_path, monkeypatch):
    paths = [write(tmp_path / f"{name}.jsonl", (LINES + "{}\nbad\n") * 2) for name in "ab"]
    whole = parsed(*paths)
    monkeypatch.setattr(stream, "CHUNK_BYTES", 100)
    monkeypatch.setattr(loads, "LOAD_BYTES", 600)
    cut = parsed(*paths)
    assert len(cut.tables) > 2
    assert (cut.events, cut.rejects, cut.outcomes) == (whole.events, whole.rejects, whole.outcomes)
    assert (whole.outcomes[0].records, whole.outcomes[0].skipped) == (8, 2)


@pytest.mark.slow
@settings(max_examples=60)
@given(
    values=st.lists(st.text('a"\\,[]{}\né', max_size=12), min_size=1, max_size=8),
    chunk_bytes=st.integers(30, 60),
)
def test_records_survive_any_cut_into_chunks(tmp_path_factory, values, chunk_bytes):
    records = [{"n": str(index), "value": value} for index, value in enumerate(values)]
    table = io.StringIO()
    csv.writer(table).writerows([["n", "value"], *(record.values() for record in records)])
    files = {"a.csv": table.getvalue(), "a.jsonl": records, "a.json": json.dumps(records, indent=1)}
    folder = tmp_path_factory.mktemp("chunks")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stream, "CHUNK_BYTES", chunk_bytes)
        for name, content in files.items():
            texts = Reader(Source(path="logs"), ["n", "value"]).texts(str(write(folder / name, content)))
            assert [json.loads(text) for _, text in texts] == records


def test_many_lines_are_cut_like_a_few(tmp_path):
    text = ("\n" + LINES.replace("\n", "\r\n") + "\r\n") * 60
    events = parsed(write(tmp_path / "a.jsonl", text), write(tmp_path / "b.jsonl", LINES)).events
    assert column(events[:-2], "line") == [start + step for start in range(0, 240, 4) for step in (2, 3)]
    assert column(events, "record_key") == column(events[-2:], "record_key") * 61


def test_a_conversation_is_counted_once_however_many_rows_it_gives(tmp_path):
    messages = [{"role": "user", "content": "Hello"}, {"role": "assistant", "content": "Hi"}]
    records = [
        {"subject": " ana ", "time": TIME, "messages": messages},
        {"subject": "bo", "time": "soon", "messages": messages},
        {"time": TIME, "messages": messages},
        {"subject": "cy", "time": TIME, "messages": messages, "x": json.loads("[" * 201 + "]" * 201)},
    ]
    path = write(tmp_path / "a.jsonl", records)
    result = parsed(path, FileRead(1, str(path), path.stat().st_size, 3), format="chat", rules=[])
    assert [(row["subject"], row["text"]) for row in result.events] == [("ana", "Hello"), ("ana", "Hi")]
    assert [(row["read_id"], row["line"]) for row in result.rejects] == [(0, 2), (0, 4), (1, 4)]
    assert [(end.records, end.skipped) for end in result.outcomes] == [(4, 1), (2, 1)]


def test_a_damaged_file_never_stops_the_others(tmp_path):
    random = Random(1)
    originals = {
        "csv": TABLE.encode(),
        "jsonl": LINES.encode(),
        "json": json.dumps(RECORDS, indent=1).encode(),
        "gz": gzip.compress(TABLE.encode(), mtime=0),
        "parquet": parquet_bytes(pa.Table.from_pylist(RECORDS)),
    }
    paths = []
    for index in range(500):
        kind = random.choice(list(originals))
        content = bytearray(originals[kind])
        for _ in range(random.randint(1, 4)):
            start = random.randrange(len(content))
            content[start : start + random.randint(0, 2)] = [random.choice(b'"\\\n\r,;[]{}\0\xff :9')]
        paths.append(write(tmp_path / f"{index}.{kind}", bytes(content)))
    result = parsed(*paths)
    rows = Counter(column(result.events + result.rejects, "read_id"))
    assert len(result.outcomes) == len(paths)
    for outcome in result.outcomes:
        assert outcome.error or outcome.records == outcome.skipped + rows[outcome.read_id]


@settings(max_examples=50)
@given(
    rows=st.lists(
        st.lists(st.text('a ",;\t|\r\ufeff', max_size=4), min_size=2, max_size=2), min_size=1, max_size=4
    ),
    delimiter=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_a_rows_key_does_not_depend_on_an_irregular_row_nearby(tmp_path_factory, rows, delimiter, quoting):
    table = io.StringIO()
    csv.writer(table, delimiter=delimiter, quoting=quoting).writerows([["n", "value"], ['"', "a"], *rows])
    path = tmp_path_factory.mktemp("rows") / "a.csv"

    def read(text):
        batches = Reader(Source(path="logs"), ["n", "value"]).batches(str(write(path, text)), None, Ending())
        return [row for batch in batches for row in batch.to_pylist()]

    assert read(table.getvalue()) == read(table.getvalue() + "ragged\n")[:-1]


@pytest.mark.parametrize(
    ("texts", "is_held"),
    [
        (["{}", "", None, "{}", "{}"], False),
        (["{}", "{}{}"], True),
        (["x" * 99_999 + "}{"], True),
        ([None], False),
    ],
)
def test_a_pair_of_bytes_counts_only_inside_one_text(texts, is_held):
    assert holds_pair(pa.array(["}{", *texts, "}{"])[1:-1], b"}{") is is_held
