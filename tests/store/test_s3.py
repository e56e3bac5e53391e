"""Against a real S3 server, which `.ci/run` starts."""
# ruff: noqa: F811

import gzip
import io
import shutil
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import polars as pl
import pytest
from botocore.exceptions import ClientError

from factfold import FactfoldError, FactStore
from factfold.common.times import parse_instant
from factfold.store import s3
from factfold.store.table import VersionedTable
from tests.project import EVENTS, lines, votes
from tests.servers import bucket  # noqa: F401

pytestmark = pytest.mark.slow


def test_sources_may_be_globs_on_s3(project, bucket):
    first, second, third, fourth = votes("ana", *["csv"] * 4)
    parquet = io.BytesIO()
    pl.DataFrame([third]).write_parquet(parquet)
    bucket.put_object(Key="logs/2026/a.jsonl", Body=lines([first]))
    bucket.put_object(Key="logs/b.jsonl.gz", Body=gzip.compress(lines([second]).encode()))
    bucket.put_object(Key="tables/c.parquet", Body=parquet.getvalue())
    bucket.put_object(Key="tables-old/d.jsonl", Body=lines(votes("ana", "pdf")))
    for leftover in "logs/.a.jsonl.tmp", "logs/.new/a.jsonl", "tables/_temporary/0/e.jsonl", "tables/.e.crc":
        bucket.put_object(Key=leftover, Body=lines(votes("ana", "pdf")))
    paths = [f"s3://{bucket.name}/logs/**/*.jsonl*", f"s3://{bucket.name}/tables"]
    project.configure(sources={"app": {**EVENTS, "path": paths}})
    assert project.run()["files_read"] == 3

    bucket.put_object(Key="logs/2026/a.jsonl", Body=lines([first, fourth]))

    assert project.run()["events_read"] == 1
    assert project.facts("object", "total_count") == [("csv", 4)]


def test_versions_move_to_s3_where_readers_follow_and_erasure_reaches_them(project, bucket):
    address = f"s3://{bucket.name}/memory"
    project.write("logs/a.jsonl", votes("zzq", *["csv"] * 3) + votes("ben", *["pdf"] * 3))
    project.run(as_of="2026-01-03")
    project.configure(publish_to=address)
    project.run(as_of="2026-01-04")
    reader = FactStore(address)
    project.run()
    assert reader.get("zzq", "format").version == 3
    assert list((project.store / "tables").rglob("*.parquet")) == []

    project.command("forget", "zzq", "--yes")

    assert reader.get("zzq", "format") is None
    assert FactStore(address, version=1).get("ben", "format").object == "pdf"
    assert project.json("verify")["versions"] == 3
    for entry in bucket.objects.filter(Prefix="memory/tables/"):
        assert "zzq" not in pl.read_parquet(entry.get()["Body"].read())["subject"]


def test_only_the_store_with_the_newest_decisions_publishes_there(project, other_project, bucket, tmp_path):
    for each in (project, other_project):
        each.configure(publish_to=f"s3://{bucket.name}/memory")
        each.write("logs/a.jsonl", votes("zzq", *["csv"] * 3) + votes("ben", *["pdf"] * 3))
    project.run(as_of="2026-01-04")
    shutil.copytree(project.store, tmp_path / "older")
    project.command("opt-out", "zzq", "--yes")
    project.write("logs/b.jsonl", votes("cy", *["csv"] * 3))
    objects = {entry.key: entry.e_tag for entry in bucket.objects.all()}

    assert project.run("--dry-run")["added"] == 1
    assert "another store" in other_project.command("run", status=1).err
    assert "another store" in project.command("run", "--store", tmp_path / "older", status=2).err
    assert "newer decisions" in other_project.command("run", "--store", tmp_path / "older", status=1).err
    assert {entry.key: entry.e_tag for entry in bucket.objects.all()} == objects

    shutil.copytree(project.store / "decisions", other_project.store / "decisions")
    other_project.run()
    assert other_project.facts() == [("ben", "pdf")]


def test_of_two_racing_writers_one_publishes_and_the_other_is_told(project, other_project, bucket):
    address = f"s3://{bucket.name}/memory"
    ready = Barrier(2, timeout=120)
    # Two machines that were given the same store.
    with project.pipeline():
        pass
    shutil.copytree(project.store, other_project.store)

    def race(writer, value):
        writer.configure(publish_to=address)
        writer.write("logs/a.jsonl", votes("ana", value, value, value))
        with writer.pipeline() as pipeline:
            pipeline.ingest()
            pipeline.consolidate(parse_instant("2026-01-31"))
            pipeline.check()
            ready.wait()
            try:
                pipeline.publish()
            except FactfoldError as error:
                return str(error)
        return value

    with ThreadPoolExecutor() as pool:
        loser, winner = sorted(pool.map(race, (project, other_project), ("csv", "pdf")))

    assert "Another writer published version 1 first" in loser
    assert VersionedTable(address).versions() == [1]
    assert FactStore(address).get("ana", "format").object == winner
    assert project.json("verify")["ok"]


def test_wrong_credentials_are_a_plain_error(project, bucket, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    project.configure(sources={"app": {**EVENTS, "path": f"s3://{bucket.name}/logs"}})

    assert f"Cannot use s3://{bucket.name}/logs" in project.command("run", status=1).err


@pytest.fixture
def client(bucket):
    """The product's own client, which a test may make answer as AWS would."""
    yield s3._client(s3._settings())
    s3._client.cache_clear()


def refusal(code):
    return ClientError({"Error": {"Code": code}}, "Request")


def test_a_put_that_meets_its_own_first_try_is_done(bucket, client, monkeypatch):
    objects, put = s3.Bucket(f"s3://{bucket.name}"), client.put_object
    monkeypatch.setattr(client, "put_object", lambda **request: put(**request) and put(**request))

    objects.put("a", b"mine")

    with pytest.raises(FileExistsError):
        objects.put("a", b"another's")


def test_a_conflict_is_tried_again(bucket, client, monkeypatch):
    objects, conflicts = s3.Bucket(f"s3://{bucket.name}"), [refusal("ConditionalRequestConflict")] * 2
    monkeypatch.setattr(s3, "_CONFLICT_SECONDS", (0, 0))

    def conflict(**_):
        if conflicts:
            raise conflicts.pop()

    client.meta.events.register("before-call.s3.PutObject", conflict)
    objects.put("a", b"mine")

    assert (conflicts, objects.open("a").read()) == ([], b"mine")


def test_403_for_a_missing_key_means_missing_and_otherwise_names_the_policy(bucket, client):
    def refuse(**_):
        raise refusal("403")

    objects = s3.Bucket(f"s3://{bucket.name}")
    objects.put("ab", b"")
    client.meta.events.register("before-call.s3.HeadObject", refuse)

    assert objects.stamp("a") is None
    with pytest.raises(FactfoldError, match="s3:ListBucket and s3:GetObject"):
        objects.stamp("ab")


def test_uploads_to_another_makers_server_carry_no_checksum(bucket, client, tmp_path):
    sent = []
    client.meta.events.register("before-send.s3.*", lambda request, **_: sent.extend(request.headers))
    (tmp_path / "b").write_bytes(b"rows")

    s3.Bucket(f"s3://{bucket.name}").put("a", b"manifest")
    s3.Bucket(f"s3://{bucket.name}").move_in("b", tmp_path / "b")

    assert "Authorization" in sent
    assert [name for name in sent if "checksum" in name.lower() or "trailer" in name.lower()] == []


def test_archived_objects_wait_until_they_are_restored(project, bucket, client, caplog):
    def archive(parsed, **_):
        for entry in parsed["Contents"]:
            entry["StorageClass"] = "GLACIER"
            if "old" not in entry["Key"]:
                entry["RestoreStatus"] = {"IsRestoreInProgress": False, "RestoreExpiryDate": "2027-01-01"}

    for number in range(12):
        bucket.put_object(Key=f"logs/old{number}.jsonl", Body=lines(votes("ana", "pdf")))
    bucket.put_object(Key="logs/restored.jsonl", Body=lines(votes("ana", *["csv"] * 3)))
    client.meta.events.register("after-call.s3.ListObjectsV2", archive)
    project.configure(sources={"app": {**EVENTS, "path": f"s3://{bucket.name}/logs"}})

    with project.pipeline() as pipeline:
        ingested = pipeline.ingest()

    assert (ingested.events_new, ingested.rejected) == (3, 0)
    assert "12 file(s) of the source `app`" in caplog.text
