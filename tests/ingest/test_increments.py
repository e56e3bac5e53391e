import gzip
from datetime import UTC, datetime

import duckdb
import pytest

from tests.project import CHATS, EVENTS, chat, lines, votes

pytestmark = pytest.mark.slow

CSV3 = votes("ana", "csv", "csv", "csv")


def counts(project):
    return project.facts("subject", "object", "evidence_count", "total_count")


def test_a_second_run_reads_and_publishes_nothing(project):
    path = project.write("logs/a.jsonl", CSV3)
    project.run()
    path.touch()

    summary = project.run()

    assert (summary["files_read"], summary["subjects_voted"], summary["published"]) == (0, 0, False)
    assert summary["version"] == 1


def test_a_night_votes_only_where_evidence_changed_and_decays_everywhere(project):
    project.write("logs/a.jsonl", CSV3 + votes("ben", "pdf", "pdf", "pdf"))
    project.run(as_of="2026-01-03")
    project.write("logs/a.jsonl", votes("ana", "csv", first_day=4), mode="a")

    summary = project.run(as_of="2026-06-01")

    assert (summary["events_read"], summary["subjects_voted"], summary["updated"]) == (1, 1, 1)
    assert project.facts("subject", "status") == [("ana", "stale"), ("ben", "stale")]


def test_a_half_written_line_is_read_once_it_is_whole(project):
    text = lines(CSV3)
    project.write("logs/a.jsonl", text[:-12])
    printed = project.command("run", "--as-of", "2026-01-31")
    assert "unfinished" in printed.err
    assert project.json("rejects") == []

    project.write("logs/a.jsonl", text[-12:], mode="a")

    assert project.run()["events_new"] == 1
    assert counts(project) == [("ana", "csv", 3, 3)]


def test_a_half_written_csv_cell_is_replaced(project):
    project.write("logs/a.csv", "user,time,format\nana,2026-01-01,csv\nana,2026-01-02,csv\nana,2026-01-03,cs")
    project.run()
    project.write("logs/a.csv", "v\n", mode="a")
    project.run()

    assert counts(project) == [("ana", "csv", 3, 3)]


def test_a_rotated_log_is_recognised_and_a_removed_one_still_counts(project):
    live = project.write("logs/app.jsonl", CSV3)
    project.run()
    project.write("logs/app.jsonl", votes("ana", "csv", first_day=4), mode="a")
    rotated = live.rename(f"{live}.1")
    project.write("logs/app.jsonl", votes("ana", "csv", first_day=5))

    assert project.run()["events_read"] == 2
    rotated.unlink()
    project.run()
    assert counts(project) == [("ana", "csv", 5, 5)]


def test_records_with_one_id_are_one_event_and_conflicts_are_counted(project):
    project.configure(sources={"app": {**EVENTS, "fields": {**EVENTS["fields"], "id": "id"}}})
    events = [{**event, "id": index} for index, event in enumerate(CSV3)]
    project.write("logs/a.jsonl", events)
    project.run()
    project.write("logs/b.jsonl", [events[0], {**events[1], "format": "pdf"}])

    summary = project.run()

    assert (summary["events_new"], summary["duplicates"], summary["conflicts"]) == (0, 2, 1)
    assert counts(project) == [("ana", "csv", 3, 3)]


def test_a_changed_threshold_needs_no_log(project):
    path = project.write("logs/a.jsonl", votes("ana", "csv", "csv"))
    project.run()
    path.unlink()
    project.configure(defaults={"min_episodes": 2})

    assert project.run()["added"] == 1


def test_a_new_field_is_read_again_and_what_is_gone_is_counted(project):
    gone = project.write("logs/a.jsonl", votes("ana", "csv", "csv", lang="en"))
    project.write("logs/b.jsonl", votes("ana", "csv", "csv", "csv", first_day=3, lang="en"))
    project.run()
    gone.unlink()
    project.configure(predicates={"format": {"from": "format"}, "lang": {"from": "lang"}})

    assert project.run()["unreachable"] == 2
    assert counts(project) == [("ana", "csv", 5, 5), ("ana", "en", 3, 3)]


def test_a_corrected_mapping_replaces_its_rows_even_after_compression(project):
    naive = [{**event, "time": event["time"].removesuffix("Z")} for event in votes("ana", *["csv"] * 4)]
    project.write("logs/a.jsonl", naive[:2])
    rotated = project.write("logs/b.jsonl", naive[2:])
    project.run()
    rotated.with_suffix(".jsonl.gz").write_bytes(gzip.compress(rotated.read_bytes()))
    rotated.unlink()
    project.configure(sources={"app": {**EVENTS, "timezone": "Asia/Tokyo"}})

    assert project.run()["unreachable"] == 0
    assert project.facts("total_count", "last_supported_at") == [(4, "2026-01-04T00:00:00+00:00")]


def test_a_wrong_subject_field_is_named_and_destroys_nothing(project):
    project.write("logs/a.jsonl", CSV3)
    project.run()
    project.configure(sources={"app": {**EVENTS, "fields": {"subject": "usr", "time": "time"}}})

    error = project.command("run", status=2).err

    assert "`usr`" in error
    assert "`user`" in error
    project.configure(sources={"app": EVENTS})
    assert project.run()["published"] is False


def test_a_rule_whose_field_no_record_has_is_named(project):
    project.write("logs/a.jsonl", CSV3)
    project.configure(predicates={"format": {"from": "fromat"}})

    assert "`fromat`. The nearest fields are `format`" in project.command("run").err


def test_a_first_run_with_no_file_is_blocked(project):
    printed = project.command("run", status=1)

    assert "`app` matches no file" in printed.err
    assert project.json("versions") == []


def test_drop_keeps_another_files_copy_and_can_be_undone(project):
    project.write("logs/good.jsonl", CSV3)
    project.write("logs/bad.jsonl", CSV3 + votes("ana", "pdf", "pdf", first_day=4))
    project.run()

    project.command("drop", "--source", "app", "--file", "logs/bad.jsonl")
    assert project.run()["files_read"] == 0
    assert counts(project) == [("ana", "csv", 3, 3)]

    project.command("drop", "--source", "app", "--file", "logs/bad.jsonl", "--undo")
    assert project.run()["deleted"] == 1
    assert "The store has read from: app" in project.command("drop", "--source", "ap", status=2).err


def test_a_renamed_source_stops_counting_with_a_warning(project):
    project.write("logs/a.jsonl", CSV3)
    project.write("new/a.jsonl", votes("ben", "pdf", "pdf", "pdf"))
    project.run()
    project.configure(sources={"web": {**EVENTS, "path": "new/*"}})

    assert "`app` has left the configuration" in project.command("run").err
    assert project.facts() == [("ben", "pdf")]


def test_rebuild_needs_no_log_and_gives_the_same_table(project):
    path = project.write("logs/a.jsonl", CSV3)
    project.run()
    path.unlink()

    summary = project.json("rebuild")

    assert (summary["subjects_voted"], summary["published"], summary["facts"]) == (1, False, 1)


def test_a_backfill_reads_only_its_days_again_and_keeps_as_of(project):
    project.write("logs/a.jsonl", CSV3)
    project.write("logs/b.jsonl", votes("ana", "csv", first_day=20))
    project.configure(as_of="latest")
    project.run()

    with project.pipeline() as pipeline:
        read = pipeline.ingest((datetime(2026, 1, 2, tzinfo=UTC), datetime(2026, 1, 3, tzinfo=UTC)))
        pipeline.consolidate(never_earlier=True)
        assert pipeline.publish() is None

    assert (read.files_read, read.events_new, read.duplicates) == (1, 0, 3)


def test_a_truncated_file_is_named_until_it_is_whole(project):
    project.write("logs/a.jsonl", CSV3)
    content = gzip.compress(lines(votes("ben", "pdf", "pdf", "pdf")).encode())
    broken = project.folder / "logs/b.jsonl.gz"
    broken.write_bytes(content[:-15])

    assert "b.jsonl.gz" in project.command("run", "--as-of", "2026-01-31").err
    assert project.facts() == [("ana", "csv")]
    project.run()
    assert [reject["file"] for reject in project.json("rejects")] == [str(broken)]

    broken.write_bytes(content)
    project.run()
    assert project.facts() == [("ana", "csv"), ("ben", "pdf")]
    assert project.json("rejects") == []


def test_a_user_can_query_the_warehouse_with_plain_duckdb(project):
    project.write("logs/a.jsonl", [*CSV3, CSV3[0] | {"format": None, "user": "ben"}, "{broken"])
    project.run()

    with duckdb.connect(project.store / "warehouse/shard-0.duckdb", read_only=True) as con:
        assert con.sql("select count(*) from episodes").fetchall() == [(4,)]
        assert con.sql("select distinct subject, predicate, value from observations").fetchall() == [
            ("ana", "format", "csv")
        ]
        assert con.sql("select line from rejects").fetchall() == [(5,)]


def test_dropping_a_copy_keeps_the_evidence_of_an_overwritten_file(project):
    events = votes("ana", *["csv"] * 3)
    project.write("logs/a.jsonl", events)
    project.run()
    project.write("logs/a.jsonl", votes("ben", "pdf"))
    project.run()
    copy = project.write("logs/b.jsonl", votes("cy", "pdf") + events)
    project.run()

    project.command("drop", "--source", "app", "--file", copy)
    project.run()

    assert project.facts() == [("ana", "csv")]


def test_events_and_chats_agree_on_a_tenant_that_is_not_mapped(project):
    project.configure(sources={"app": EVENTS, "chats": CHATS})
    project.write("logs/a.jsonl", votes("ana", *["csv"] * 3, tenant="acme"))
    project.write("chats/a.jsonl", [chat("ana", 1, "I live in Paris") | {"tenant": "acme"}])
    project.run()
    assert project.facts("tenant") == [("default",)] * 2
    assert project.json("rebuild", "--as-of", "latest")["as_of"].startswith("2026-01-03")
