from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from factfold import FactStore
from factfold.errors import StoreError
from factfold.store.table import VersionedTable
from tests.reader.publishing import conversation, fact, publish


def edition(number):
    return [fact("a", f"p{place}", f"edition {number}") for place in range(8)]


def test_a_reader_follows_new_versions_unless_pinned(tmp_path):
    publish(tmp_path, edition(1))
    following, pinned = FactStore(tmp_path), FactStore(tmp_path, version=1)
    assert following.get("a", "p0").object == "edition 1"
    publish(tmp_path, edition(2))
    assert (following.get("a", "p0").object, pinned.get("a", "p0").object) == ("edition 2", "edition 1")


def test_a_reader_that_slept_through_a_prune_catches_up_and_a_pinned_one_says_why_not(tmp_path):
    publish(tmp_path, edition(1))
    following, pinned = FactStore(tmp_path), FactStore(tmp_path, version=1)
    assert following.facts("a") == pinned.facts("a")
    publish(tmp_path, edition(2))
    publish(tmp_path, edition(3))
    VersionedTable(tmp_path).remove([1, 2])
    assert following.version == 3
    with pytest.raises(StoreError, match="no version 1"):
        pinned.facts("a")


@pytest.mark.parametrize("version", [None, 1])
def test_an_open_reader_stops_answering_about_an_erased_subject(tmp_path, version):
    kept = [fact("b", "likes", "tea")]
    publish(tmp_path, [fact("a", "likes", "tea"), *kept], messages=conversation("a", "e", "tea"))
    store = FactStore(tmp_path, version=version)

    def answers():
        found = [store.facts("a"), store.history("a"), store.search("a", "tea"), store.recall("a", "tea")]
        return [*map(bool, found), "tea" in store.context("a"), "a" in store.subjects_with("likes", "tea")]

    assert all(answers())
    publish(tmp_path, kept, rewrite=1)
    assert not any(answers())
    assert store.get("b", "likes")


def test_a_file_that_goes_just_before_it_is_opened_is_replaced(tmp_path, monkeypatch):
    store = FactStore(publish(tmp_path, edition(1)))

    def rewrite_then_open(table, part):
        monkeypatch.undo()
        publish(tmp_path, edition(2), rewrite=1)
        return table.open(part)

    monkeypatch.setattr(VersionedTable, "open", rewrite_then_open)
    assert store.get("a", "p0").object == "edition 2"


def test_a_missing_or_damaged_file_is_named(tmp_path):
    store = FactStore(publish(tmp_path, edition(1)))
    next(tmp_path.glob("tables/facts-*")).unlink()
    next(tmp_path.glob("tables/history-*")).write_bytes(b"PAR1 cut short")
    with pytest.raises(StoreError, match=r"missing.*facts-"):
        store.facts("a")
    with pytest.raises(StoreError, match="history-"):
        store.history("a")


@pytest.mark.slow
def test_threads_never_fail_or_see_a_mixture_while_versions_come_and_go(tmp_path):
    store, done = FactStore(publish(tmp_path, edition(1))), Event()

    def read():
        seen = []
        while not done.wait(0.001):
            assert len({interval.object for interval in store.history("a")}) == 1
            facts = store.facts("a")
            assert [each.object for each in facts] == [f"edition {facts[0].version}"] * 8
            seen.append(facts[0].version)
        return seen

    with ThreadPoolExecutor(3) as pool:
        readers = [pool.submit(read) for _ in range(3)]
        try:
            for number in range(2, 25):
                publish(tmp_path, edition(number))
                publish(tmp_path, edition(number), rewrite=number)
                VersionedTable(tmp_path).remove([number - 1])
        finally:
            done.set()
    for reader in readers:
        assert reader.result() == sorted(reader.result())
        assert len(set(reader.result())) > 1
