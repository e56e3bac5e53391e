import math
import subprocess
import sys
from dataclasses import asdict, fields

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factfold import Fact, FactStore
from factfold.common.schema import FACTS
from factfold.errors import ConfigError, StoreError
from factfold.store.manifest import PredicateInfo
from tests.reader.publishing import AS_OF, conversation, days, fact, publish

ROWS = [
    fact("alice", "format", "CSV", calibrated_confidence=0.7),
    fact("alice", "likes", "jazz", confidence=0.5),
    fact("alice", "likes", "tea", confidence=0.9),
    fact("alice", "tone", "formal", status="contested"),
    fact("alice", "theme", "dark", status="stale", confidence=0.1),
    fact("alice", "age", "3", entity="Mochi"),
    fact("17", "format", "csv", confidence=0.4),
    fact("17", "code", "Ab"),
    fact("bob", "format", "csv", status="stale"),
    fact("bob", "age", "3"),
    fact("*", "format", "csv", basis="cohort"),
]


@pytest.fixture
def store(tmp_path):
    return FactStore(publish(tmp_path, ROWS, predicates={"code": PredicateInfo(case_sensitive=True)}))


def objects(facts):
    return [each.object for each in facts]


def test_a_fact_has_the_columns_of_the_table(store):
    assert [field.name for field in fields(Fact)] == FACTS.names
    assert asdict(store.get("alice", "format")) == ROWS[0] | {
        "version": 1,
        "expires_at": None,
        "is_change": None,
        "segment": None,
    }


def test_only_active_facts_are_given_unless_asked(store):
    assert objects(store.facts("alice")) == ["3", "CSV", "jazz", "tea"]
    assert store.get("alice", "tone") is None
    assert store.get("alice", "tone", status="contested").object == "formal"
    assert objects(store.facts("alice", status=["stale", "contested"])) == ["dark", "formal"]
    assert len(store.facts("alice", status=None)) == 6


def test_confidence_filters_include_their_bound(store):
    assert objects(store.facts("alice", min_confidence=0.8)) == ["3", "CSV", "tea"]
    assert objects(store.facts("alice", min_calibrated_confidence=0.7)) == ["CSV"]
    assert store.facts("alice", min_calibrated_confidence=0.71) == []


def test_mistaken_arguments_are_refused(store):
    with pytest.raises(ConfigError, match="no status 'fresh'"):
        store.facts("nobody", status="fresh")
    with pytest.raises(TypeError, match="min_conf"):
        store.facts("alice", min_conf=0.5)
    with pytest.raises(ConfigError, match="history"):
        store.facts("alice", as_of=days(-2))
    with pytest.raises(ConfigError, match="negative"):
        store.search("alice", "tea", limit=-1)


def test_get_gives_the_most_confident_value_about_the_subject_or_their_entity(store):
    assert store.get("alice", "likes").object == "tea"
    assert store.get("alice", "age") is None
    assert store.get("alice", "age", entity=" mochi").object == "3"


@pytest.mark.parametrize("subject", [17, 17.0, "17", " 17\u00a0"])
def test_subjects_are_matched_as_trimmed_text(store, subject):
    assert store.get(subject, "format").subject == "17"


def test_the_cohort_default_is_only_for_those_with_no_fact(store):
    assert store.get("newcomer", "format") is None
    assert store.get("newcomer", "format", fallback=True).basis == "cohort"
    assert store.get("alice", "format", fallback=True).subject == "alice"
    assert store.get("17", "format", fallback=True, min_confidence=0.5) is None


def test_reverse_look_ups_compare_values_and_name_only_people(store):
    assert store.subjects() == ["17", "alice", "bob"]
    assert store.subjects_with("format", " Csv") == ["17", "alice"]
    assert store.subjects_with("format", "csv", status=None, min_confidence=0.5) == ["alice", "bob"]
    assert store.subjects_with("age", 3) == ["bob"]
    assert store.subjects_with("code", "Ab") == ["17"]
    assert store.subjects_with("code", "ab") == store.subjects_with("unknown", "x") == []


def test_a_later_time_decays_by_whole_days_from_the_last_support(tmp_path):
    rows = [
        fact("a", "voted", "x", last_supported_at=days(-2.75), confidence=0.8 * math.exp(-0.02)),
        fact("a", "said", "x", basis="stated", last_supported_at=days(-2), confidence=0.6 * math.exp(-0.02)),
        fact("a", "set", "x", basis="pinned", confidence=1.0, decay_rate=0.0),
    ]
    store = FactStore(publish(tmp_path, rows, predicates={"said": PredicateInfo(review_below=0.55)}))
    assert store.get("a", "voted", as_of=days(0.2)).confidence == 0.8 * math.exp(-0.02)
    assert store.get("a", "voted", as_of=days(0.25)).confidence == 0.8 * math.exp(-0.03)
    said = store.get("a", "said", as_of=days(10), status=None)
    assert (said.status, said.confidence) == ("stale", pytest.approx(0.6 * math.exp(-0.12), rel=1e-12))
    assert [(each.predicate, each.confidence) for each in store.facts("a", as_of="2030-01-01")] == [
        ("set", 1)
    ]
    assert store.get("a", "voted").as_of == AS_OF


def test_history_intervals_hold_from_their_start_until_their_end(tmp_path):
    intervals = [
        fact("a", "city", "Rome", valid_from=days(-9), valid_to=days(-5)),
        fact("a", "city", "Oslo", valid_from=days(-5)),
        fact("a", "tone", "dry", valid_from=days(-7)),
    ]
    store = FactStore(publish(tmp_path, history=intervals[::-1]))
    assert objects(store.history("a")) == ["Rome", "Oslo", "dry"]
    assert objects(store.history("a", at=days(-8))) == ["Rome"]
    assert objects(store.history("a", "city", at=days(-5))) == ["Oslo"]
    assert store.history("a", at="2020-01-01") == []


def test_frames_hold_the_rows_of_every_status(store):
    assert store.to_arrow().schema == FACTS
    assert sorted(store.to_polars()["fact_id"]) == sorted(row["fact_id"] for row in ROWS)


def test_a_version_with_no_rows_answers_with_nothing(tmp_path):
    store = FactStore(publish(tmp_path))
    assert (
        store.facts("a") == store.recall("a", "x") == store.subjects_with("p", "x") == store.subjects() == []
    )
    assert store.to_polars().shape == (0, len(FACTS))


def test_a_folder_that_is_no_store_says_so(tmp_path):
    with pytest.raises(StoreError, match="Nothing has been published"):
        FactStore(tmp_path / "typo")


IDS = st.sampled_from(["a", "A", "ab", "é", "z", "\uffff", "😀", "x" * 5000, "x" * 5000 + "y"])


@settings(max_examples=25)
@given(st.lists(st.tuples(IDS, IDS), max_size=30), st.integers(1, 7))
def test_rows_are_found_however_the_row_groups_fall(tmp_path_factory, owners, group_rows):
    rows = [fact(subject, "p", f"{n:02}", tenant=tenant) for n, (tenant, subject) in enumerate(owners)]
    folder = publish(tmp_path_factory.mktemp("store"), rows, group_rows=group_rows)
    for tenant in {tenant for tenant, _ in owners}:
        store = FactStore(folder, tenant)
        own = [row for row in rows if row["tenant"] == tenant]
        assert len(store.to_arrow()) == len(own)
        for subject in {subject for _, subject in owners}:
            assert objects(store.facts(subject)) == [
                row["object"] for row in own if row["subject"] == subject
            ]


def test_reading_loads_nothing_heavy(tmp_path):
    publish(tmp_path, ROWS, messages=conversation("alice", "e", "tea"))
    program = f"""
import sys, factfold
assert "pyarrow" not in sys.modules
store = factfold.FactStore({str(tmp_path)!r})
assert store.context("alice", "tea") and store.recall("alice", "tea") and store.history("alice")
print(*{{"dagster", "sklearn", "duckdb", "polars", "onnxruntime"}} & sys.modules.keys())
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert result.stdout.split() == []


def test_a_fallback_takes_the_subjects_segment_and_then_the_tenant(tmp_path):
    facts = [fact("*", "format", "csv", basis="cohort", confidence=0.9), fact("ana", "plan", "PRO")]
    facts += [fact("*", "format", "pdf", basis="cohort", segment="pro"), fact("bo", "plan", "free")]
    facts += [fact("cy", "plan", "pro", status="stale"), fact("*", "fails", "late", basis="shared")]
    store = FactStore(publish(tmp_path, facts, predicates={"format": PredicateInfo(cohort_by="plan")}))
    found = [store.get(who, "format", fallback=True).object for who in ("ana", "bo", "cy", "new")]
    assert found == ["pdf", "csv", "csv", "csv"]
    assert store.get("new", "fails", fallback=True).basis == "shared"


def test_any_of_a_persons_ids_answers_for_the_person(tmp_path):
    links = [{"tenant": "default", "alias": alias, "subject": "ana"} for alias in ("anon-1", "zo\u00eb")]
    links.append({"tenant": "other", "alias": "anon-2", "subject": "ana"})
    store = FactStore(publish(tmp_path, [fact("ana", "format", "csv")], more={"identities": links}))
    assert store.facts(" zoe\u0308") == store.facts("anon-1") == store.facts("ana") != []
    assert store.context("anon-1") == store.context("ana") and store.facts("anon-2") == []
    assert store.ids("anon-1") == ["ana", "anon-1", "zo\u00eb"] and store.ids("bo") == ["bo"]
