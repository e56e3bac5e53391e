"""One person, several ids."""

import random
import unicodedata

import pyarrow as pa
import pytest

from factfold import FactStore
from factfold.engine.graph import session
from factfold.errors import ConfigError
from factfold.ingest.people import moving
from factfold.ingest.people.covering import give_decisions
from factfold.ingest.people.identities import read_identities
from factfold.ingest.people.owners import CHAINED_OWNERS
from factfold.store.decisions import Decisions
from factfold.store.migrations.ledger import released_mapping
from factfold.store.people import LINKED_IDS
from tests.project import CHATS, EVENTS, KEY, at, chat, votes
from tests.residue import places_of

pytestmark = pytest.mark.slow

ALIASED = {**EVENTS, "fields": {**EVENTS["fields"], "alias": "device"}}
ZOE = "zoë"


def login(user, device, day=20):
    return [{"user": user, "device": device, "time": at(day)}]


def thrice(user, value="csv", **fields):
    return votes(user, value, value, value, **fields)


def ingest(project):
    with project.pipeline() as pipeline:
        pipeline.ingest()


def counts(project):
    return project.facts("subject", "total_count")


def persons_of(claims):
    """The rule in plain Python: claims are (alias, subject) pairs."""

    def claimers(name, seen=()):
        direct = {subject for alias, subject in claims if alias == name} - {*seen}
        return direct.union(*(claimers(each, {*seen, *direct}) for each in direct))

    def person(name):
        circle = {name} | {each for each in claimers(name) if name in claimers(each)}
        others = {person(subject) for alias, subject in claims if alias in circle and subject not in circle}
        return others.pop() if len(others) == 1 else min(circle)

    return {alias: person(alias) for alias, _ in claims if person(alias) != alias}


def test_chains_circles_and_rival_claims_resolve_as_the_rule_says():
    chance = random.Random(1)
    tenants = {
        f"t{number}": {tuple(chance.sample("abcdefg", 2)) for _ in range(number % 8)} for number in range(200)
    }
    rows = [{"tenant": name, "alias": a, "subject": s} for name, claims in tenants.items() for a, s in claims]
    with session() as graph:
        graph.give(
            listed_links=pa.Table.from_pylist(rows, LINKED_IDS), recorded_links=LINKED_IDS.empty_table()
        )
        graph.add_steps(CHAINED_OWNERS)
        give_decisions(graph, Decisions())
        found = {name: {} for name in tenants}
        for row in graph.rows("linked_ids"):
            found[row["tenant"]][row["alias"]] = row["subject"]

    assert found == {name: persons_of(claims) for name, claims in tenants.items()}


def test_the_table_follows_the_links_night_by_night_on_any_number_of_shards(project, other_project):
    nights = [
        [
            *thrice(None, device="a1"),
            *thrice(None, device="shared"),
            *thrice("p1"),
            *thrice("cy@x"),
            *thrice(ZOE),
        ],
        [*login("ana", "a1"), *login("ben", "shared"), *login("di", "p1"), *votes("ana", "csv", first_day=5)],
        [*login("ana", "shared"), *votes(unicodedata.normalize("NFD", ZOE), "csv", first_day=5)],
    ]
    expected = [
        [("cy@x", 3), ("p1", 3), (ZOE, 3)],
        [("ana", 4), ("ben", 3), ("cy@x", 3), ("di", 3), (ZOE, 3)],
        [("ana", 4), ("cy", 3), ("di", 3), (ZOE, 4)],
    ]
    for each, shards in (project, 2), (other_project, 1):
        each.configure(sources={"app": ALIASED}, identities="people.csv", shards=shards)
        each.write("people.csv", "alias,subject\n")
    for night, records in enumerate(nights):
        for each in project, other_project:
            each.write(f"logs/{night}", records)
            if night == 2:
                each.write("people.csv", "cy@x,cy\n", mode="a")
        project.run()
        assert counts(project) == expected[night]

    other_project.run()
    assert project.table() == other_project.table()
    reader = FactStore(project.store)
    assert (reader.get("a1", "format").subject, reader.ids("p1")) == ("ana", ["di", "p1"])
    assert reader.facts("shared") == []


def test_sealed_messages_move_with_their_claims_and_a_killed_move_is_finished(project, monkeypatch):
    monkeypatch.setenv("FACTFOLD_KEY", KEY)
    project.configure(sources={"chats": CHATS}, predicates={}, identities="people.csv", shards=2)
    project.write("people.csv", "alias,subject\n")
    project.write("chats/a", [chat(f"u{number}", 1 + number, "I live in Lisbon.") for number in range(4)])
    with project.pipeline() as pipeline:
        pipeline.ingest()
        pipeline.extract()
    project.write("people.csv", "".join(f"u{number},ana\n" for number in range(4)), mode="a")

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt), project.pipeline() as pipeline:
        patch.setattr(moving, "_leave", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        pipeline.ingest()
    with project.pipeline() as pipeline:
        pipeline.ingest()
        stored = []
        for number in pipeline.warehouse.shards:
            with pipeline.warehouse.open(number) as shard:
                query = "select subject, text from events union all select subject, object from claims"
                stored += shard.run("", query).fetchall()

    assert sorted(stored) == [("ana", "I live in Lisbon.")] * 4 + [("ana", "Lisbon")] * 4


def test_an_opt_out_covers_every_id_and_no_other_subject(project, other_project):
    for each in project, other_project:
        each.configure(sources={"app": ALIASED})
    before = [
        *thrice("canaryx", device="canary-phone"),
        *thrice("canary-later"),
        *thrice(None, "pdf", device="shared", first_day=4),
        *login("canaryx", "shared"),
        *thrice("ben", device="shared"),
    ]
    after = [
        *login("canaryx", "canary-later", 21),
        *thrice("canary-phone", first_day=8),
        *thrice("cy", device="c1"),
    ]
    project.write("logs/1", before)
    project.run()

    project.command("opt-out", "canary-phone", "--yes")
    project.write("logs/2", after)
    project.run()

    assert counts(project) == [("ben", 3), ("cy", 3)]
    assert places_of("canary", project.store) == []
    other_project.write("logs/all", after + before)
    other_project.store.mkdir()
    (project.store / "decisions").rename(other_project.store / "decisions")
    other_project.run()
    assert counts(other_project) == [("ben", 3), ("cy", 3)]


def test_forgetting_a_visitor_spares_whoever_logs_in_but_follows_a_listed_id(project):
    project.configure(sources={"app": ALIASED}, identities="people.csv")
    project.write("people.csv", "alias,subject\n")
    project.write(
        "logs/1",
        [*thrice(None, device="kiosk", first_day=4), *thrice("ana@x"), *thrice("ana"), *thrice("ben")],
    )
    ingest(project)
    project.command("forget", "kiosk", "ana@x", "--yes")

    project.write("logs/2", login("ben", "kiosk"))
    project.write("people.csv", "ana@x,ana\n", mode="a")
    project.run()

    assert counts(project) == [("ben", 3)]


def by_email(project):
    project.configure(sources={"app": {**EVENTS, "fields": {"subject": "email", "time": "time"}}})


def as_released(project):
    """An earlier release noted no subject field, and its ledger is adopted by the first run."""
    with project.pipeline() as pipeline, pipeline.warehouse.open() as shard:
        pipeline.decisions.links.subject_fields.clear()
        pipeline.decisions.save(pipeline.store)
        shard.save_settings(is_ledger_current=None)
        shard.con.execute(
            "update files set mapping = ?",
            [released_mapping(pipeline.config, pipeline.config.sources["app"])],
        )


def from_field(subject, **settings):
    return {**EVENTS, "fields": {"subject": subject, "time": "time"}, **settings}


@pytest.mark.parametrize(
    ("before", "after", "is_released", "expected"),
    [
        (from_field("user"), {"renamed": from_field("email")}, False, ["ben@x"]),
        (
            from_field("who", derive={"who": "user"}),
            {"app": from_field("who", derive={"who": "lower(email)"})},
            False,
            ["ben@x"],
        ),
        (from_field("user"), {"app": from_field("email")}, True, ["ben@x"]),
        (from_field("user"), {"app": from_field("user", timezone="Asia/Tokyo")}, True, ["u2"]),
        (from_field("user"), {"app": from_field("email", timezone="Asia/Tokyo")}, True, None),
    ],
)
def test_no_way_to_change_the_subjects_undoes_an_opt_out(project, before, after, is_released, expected):
    project.configure(sources={"app": before})
    project.write("logs/1", [*thrice("u1", email="ana@x"), *thrice("u2", email="ben@x")])
    ingest(project)
    project.command("opt-out", "u1", "--yes")
    if is_released:
        as_released(project)
    project.configure(sources=after)

    if expected:
        project.run()
        assert project.facts("subject") == [(name,) for name in expected]
    else:
        assert "`fields.subject`" in project.run(status=1)["blocked"][0]


def test_an_opt_out_follows_a_new_subject_field(project):
    project.write("logs/1", [*thrice("u1", email="canary@x"), *thrice("u2", email="ben@x")])
    ingest(project)
    project.command("opt-out", "u1", "--yes")
    project.write("logs/2", [*thrice(None, email="canary@x", first_day=4), *thrice(None, email="cy@x")])
    by_email(project)

    project.run()

    assert counts(project) == [("ben@x", 3), ("cy@x", 3)]
    assert [row["action"] for row in project.json("decisions", "canary@x")] == ["opt-out"]
    assert places_of("canary", project.store) == []


def test_a_new_subject_field_that_erasures_cannot_follow_blocks_the_publish(project):
    old = project.write("logs/1", [*thrice("u1"), *thrice("u2")])
    ingest(project)
    project.command("opt-out", "u1", "--yes")
    old.unlink()
    project.write("logs/2", [*thrice(None, email="ana@x"), *thrice(None, email="ben@x")])
    by_email(project)

    assert "`fields.subject`" in project.run(status=1)["blocked"][0]
    assert project.run("--dry-run", "--accept-new-ids")["blocked"] == []

    project.configure(identities="people.csv")
    project.write("people.csv", "alias,subject\nu1,ana@x\n")
    project.run()
    assert counts(project) == [("ben@x", 3), ("u2", 3)]


def listed(project, content, **settings):
    (project.folder / "people.csv").write_bytes(content)
    project.configure(identities={"path": "people.csv", **settings})
    return read_identities(project.config.identities).to_pylist()


@pytest.mark.parametrize(
    ("content", "settings"),
    [
        ("\ufeffAlias;Subject;Name\r\n 007 ;zoë;Z\r\n;zoë;Z\r\n#N/A;ben;B\r\n;;\r\n".encode(), {}),
        ("subject\talias\r\nzoe\u0308\t007\r\n".encode("utf-16"), {}),
        ('alias,subject\r\n"007",zoë\r\n007,zoë'.encode("cp1252"), {"encoding": "cp1252"}),
    ],
)
def test_identities_as_spreadsheets_save_them(project, content, settings):
    assert listed(project, content, **settings) == [{"tenant": "default", "alias": "007", "subject": ZOE}]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"alias,subject\n007,zo\xeb\n", "set `encoding`"),
        (b"alias,user\n007,ana\n", "no column `subject`"),
        (b"a1,ana\n", "no column `alias`"),
        (b"alias,subject\n1.23457E+15,ana\n", "line 2: a spreadsheet has rounded"),
        (b"alias,subject\nana,*\n", "reserved"),
    ],
)
def test_identities_that_cannot_be_used_name_the_cause(project, content, cause):
    with pytest.raises(ConfigError, match=cause):
        listed(project, content)


def test_an_erasure_of_a_part_outlasts_the_link(project, other_project):
    sessions = {**EVENTS, "fields": {**EVENTS["fields"], "episode": "session"}}
    talks = [
        chat("d3", 1, "I am allergic to zzqnuts."),
        chat("d3", 2, "I live in Oslo."),
        chat("d4", 1, "I live in Zzqville."),
        chat("d5", 1, "I work at Zzqcorp."),
        chat("eve", 2, "Forget that I work at Zzqcorp."),
    ]
    for each in project, other_project:
        each.configure(sources={"app": sessions, "chats": CHATS}, identities="people.csv", as_of="2026-01-31")
        each.write("logs/1", [*thrice("d1", "zzqcsv"), *thrice("d2", "zzqpdf")])
        each.write("chats/1", talks)
        each.write("people.csv", "alias,subject\n")
    project.write("people.csv", "d1,ana\nd2,ben\nd3,cy\nd4,di\nd5,eve\n", mode="a")
    project.run()
    for scope in (
        ("ana", "--predicate", "format"),
        ("ben", "--predicate", "format", "--value", "zzqpdf"),
        ("cy", "--predicate", "allergic_to"),
        ("di", "--episode", "s1"),
    ):
        project.command("forget", *scope, "--yes")

    other_project.store.mkdir()
    (project.store / "decisions").rename(other_project.store / "decisions")
    other_project.run()

    assert other_project.facts() == [("d3", "Oslo")]
    assert places_of(["zzqcsv", "zzqpdf", "zzqnuts", "zzqville"], other_project.store) == []
