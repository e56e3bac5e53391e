"""Whatever the nights add and remove, the parts read as the table that one build would give."""

import random
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from factfold.common.schema import HISTORY
from factfold.engine.graph import session
from factfold.publish.changed_messages import WITHOUT_VECTORS, ChangedMessages
from factfold.publish.files import Writer
from factfold.publish.history import history_parts
from factfold.publish.messages import MessageParts
from factfold.store.manifest import Manifest
from factfold.store.table import VersionedTable

START = datetime(2026, 1, 1, tzinfo=UTC)
PEOPLE = [(tenant, subject) for tenant in ("a", "b") for subject in ("ana", "ben", "é", "z")]


def read(writer, name, parts):
    return writer.table.read(
        Manifest(1, START, START, "", {name: writer.table_of(name, parts)}), name
    ).to_pylist()


def in_published_order(messages):
    def conversation(row):
        return row["tenant"], row["subject"], row["episode"]

    def key(row):
        began = min(other["time"] for other in messages if conversation(other) == conversation(row))
        return row["tenant"], row["subject"], began, row["episode"] or "~", row["time"], row["place"]

    return [{name: row[name] for name in WITHOUT_VECTORS.names} for row in sorted(messages, key=key)]


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "may_split"), [(1, True), (3, False)])
def test_messages_keep_their_order_and_their_vectors(tmp_path, small_parts, model, seed, may_split):
    rng, messages, parts = random.Random(seed), [], []
    writer = Writer(VersionedTable(tmp_path), tmp_path, 1, may_split)
    for night in range(12):
        gone = rng.sample(messages, 2) if night % 4 == 3 else []
        new = [
            dict(zip(("tenant", "subject"), rng.choice(PEOPLE), strict=True))
            | {"id": f"{night}-{number}", "text": f"text {night} {number}", "role": "user"}
            | {"episode": rng.choice([None, "x", "y"]), "time": START + timedelta(rng.randrange(2))}
            | {
                "place": rng.random(),
                "is_quotable": number % 2 == 0,
                "fact_ids": [f"f{number}"],
                "timezone": "UTC",
            }
            for number in range(2 if night else 40)
        ]
        messages = [row for row in messages if row not in gone] + new
        touched = {(row["tenant"], row["subject"]) for row in gone + new}
        wanted = in_published_order(messages)
        shards = [tmp_path / "ana", tmp_path / "others"]
        for shard in shards:
            rows = [
                row
                for row in wanted
                if (row["tenant"], row["subject"]) in touched
                and (row["subject"] == "ana") == (shard.name == "ana")
            ]
            pq.write_table(pa.Table.from_pylist(rows, WITHOUT_VECTORS), shard, row_group_size=3)
        subjects = pa.table(list(zip(*touched, strict=True)), names=["tenant", "subject"])

        parts = MessageParts(writer, parts, model.name, model.name).after(
            ChangedMessages(subjects, shards, None), []
        )

        assert read(writer, "messages", parts) == [
            row | {"embedding": model.vector(row["text"])} for row in wanted
        ]
    assert len(model.texts) == 40 + 11 * 2
    assert 3 <= len(parts) <= 9 if may_split else len(parts) == 1


def test_closed_history_is_written_once_until_a_late_event_changes_it(tmp_path, small_parts):
    writer = Writer(VersionedTable(tmp_path), tmp_path, 1, True)

    def after(parts, closed, since):
        spans = [(day, day + 1) for day in closed] + [(since, None)]
        rows = [
            {
                "fact_id": subject,
                "tenant": tenant,
                "subject": subject,
                "predicate": "p",
                "object": "o",
                "entity": None,
            }
            | {"valid_from": START + timedelta(first), "valid_to": last and START + timedelta(last)}
            for tenant, subject in sorted(PEOPLE)
            for first, last in spans
        ]
        with session() as graph:
            parts = history_parts(graph, writer, pa.Table.from_pylist(rows, HISTORY), parts)
        assert read(writer, "history", parts) == rows
        return parts

    first = after([], [0, 1, 2, 3], 4)
    assert [part.rows for part in first] == [16, 16, 8]
    assert after(first, [0, 1, 2, 3], 4) == first
    second = after(first, [0, 1, 2, 3, 4], 5)
    assert [part in first for part in second] == [True, True, False, False]
    assert [part in second for part in after(second, [0, 1, 2, 3], 5)] == [True, True, True]
