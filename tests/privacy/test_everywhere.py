"""One erasure, and every place that a store keeps something: S3, two sinks, the inbox and a model's replies."""
# ruff: noqa: F811

import pytest

from factfold import MemoryWriter
from tests.project import CHATS, chat
from tests.residue import places_of
from tests.servers import bucket, database, sql  # noqa: F401


@pytest.mark.slow
def test_a_fact_and_then_a_person_leave_every_copy(project, endpoint, database, bucket, tmp_path):
    quote = "I like zzqjazz and zzqfolk"
    claims = [{"quote": quote, "predicate": "likes", "object": value} for value in ("zzqjazz", "zzqfolk")]
    endpoint.answer = lambda text: endpoint.completion(*claims * ("zzq" in text))
    project.configure(
        as_of="2026-01-31",
        inbox="inbox",
        publish_to=f"s3://{bucket.name}/memory",
        sources={"chats": {**CHATS, "extract": "llm"}},
        predicates={},
        llm={"base_url": endpoint.url, "model": "m"},
        sinks={
            "pg": {"type": "postgres", "url": database},
            "file": {"type": "duckdb", "path": "copy.duckdb"},
        },
    )
    log = project.write("chats/a.jsonl", [chat("Zzqid", 1, f"{quote}. Hello.", "Enjoy zzqjazz!")])
    writer, when = MemoryWriter(project.config_path), {"time": "2026-01-02"}
    writer.inbox.message("Zzqid", "user", "Play some zzqjazz. I live in Zzqtown.", **when)
    writer.conclude("Zzqid", "Listens to zzqjazz at night.", **when)
    writer.inbox.statement("ben", "likes", "blues", **when)
    project.run()
    log.unlink()
    calls = len(endpoint.requests)

    def places(word):
        copies = tmp_path / f"copies-{len(list(tmp_path.iterdir()))}"
        copies.mkdir()
        for entry in bucket.objects.all():
            (copies / entry.key.replace("/", "-")).write_bytes(entry.get()["Body"].read())
        (copies / "postgres").write_text(str(sql(database, "select subject, object from facts")))
        return places_of(word, project.folder) + places_of(word, copies)

    assert {"postgres", "copy.duckdb", "store/warehouse/shard-0.duckdb"} < {*places("zzqjazz")}

    project.command("forget", "Zzqid", "--predicate", "likes", "--value", "zzqjazz", "--yes")
    project.run()
    assert places("zzqjazz") == []
    assert sorted(project.facts("object")) == [("Zzqtown",), ("blues",), ("zzqfolk",)]
    assert len(endpoint.requests) == calls

    project.command("forget", "Zzqid", "--yes")
    assert places("zzq") == []
    assert sql(database, "select subject, object from facts") == [("ben", "blues")]
