from datetime import date

import pytest

from factfold import FactStore
from factfold.errors import ConfigError
from factfold.text.embedding import SETTING
from tests.reader.publishing import conversation, days, publish

MESSAGES = [
    *conversation("a", "bug", "Why do I get a CORS error?", "Add the origin to the allow list.", day=-40),
    *conversation("a", "trip", "Book a flight to Oslo", "Done. Seat 12A.", day=-3),
    *conversation("a", "vet", "My kitten is unwell", "See a vet today.", day=-2),
    *conversation("a", "work", "Book a room for ten", "Room B is yours.", day=-1),
]


def recalled(folder, query, **arguments):
    return [hit.id for hit in FactStore(folder).recall("a", query, **arguments)]


def test_a_match_comes_first_and_brings_its_answer_but_no_other_conversation(tmp_path):
    first, answer = FactStore(publish(tmp_path, messages=MESSAGES)).recall("a", "the CORS bug")
    assert (first.id, first.episode, first.time, first.role) == ("bug/0", "bug", days(-40), "user")
    assert (answer.text, answer.role) == ("Add the origin to the allow list.", "assistant")
    assert first.score > answer.score
    assert recalled(tmp_path, "seat", limit=1) == ["trip/1"]
    assert recalled(tmp_path, "zebra") == recalled(tmp_path, "") == recalled(tmp_path, "seat", limit=0) == []


def test_a_range_includes_the_whole_of_its_first_and_last_day(tmp_path):
    publish(tmp_path, messages=MESSAGES)
    assert recalled(tmp_path, "book", since="2026-02-26", until=date(2026, 2, 26)) == ["trip/0", "trip/1"]
    assert recalled(tmp_path, "book", since=days(-1)) == ["work/0", "work/1"]
    with pytest.raises(ConfigError, match="later than"):
        recalled(tmp_path, "book", since="2026-03-01", until="2026-02-01")


@pytest.mark.parametrize(("day", "episode"), [("26 February", "trip"), ("February 28th", "work")])
def test_a_date_in_the_query_decides_between_matches(tmp_path, day, episode):
    publish(tmp_path, messages=MESSAGES)
    assert recalled(tmp_path, f"what did I book on {day}?", limit=1) == [f"{episode}/0"]


def test_only_true_repeats_are_shown_once(tmp_path):
    different = [
        *("Set it to -18", "Set it to 18", "Set it to 18%", "Set it to 17", "Don't set it to 18"),
        *("Set C++ up", "Set C# up", "Set savings to checking", "Set checking to savings"),
    ]
    texts = [*different, "SET IT  TO 17!"]
    publish(tmp_path, messages=[conversation("a", f"e{n}", each, day=-n)[0] for n, each in enumerate(texts)])
    assert sorted(recalled(tmp_path, "set")) == [f"e{n}/0" for n in range(len(different))]
    assert [recalled(tmp_path, query, limit=1) for query in ("-18", "C#")] == [["e0/0"], ["e6/0"]]


def test_a_korean_noun_is_found_whatever_particle_follows_it(tmp_path):
    texts = [
        "다음 주에 부산에서 회의가 있어요",
        "여권이 곧 만료돼요",
        "Slack에서 알림이 안 와요",
        "집에 가요",
    ]
    publish(tmp_path, messages=[conversation("a", f"e{n}", each)[0] for n, each in enumerate(texts)])
    found = [recalled(tmp_path, query, limit=1) for query in ("부산", "여권을", "slack", "집")]
    assert found == [[f"e{n}/0"] for n in range(4)]


def test_recall_says_when_messages_are_not_published(tmp_path):
    with pytest.raises(ConfigError, match="publish_messages"):
        recalled(publish(tmp_path, has_messages=False), "anything")


def test_meaning_finds_what_words_miss_from_the_published_vectors(tmp_path, embedded):
    publish(tmp_path, messages=MESSAGES)
    embedded.clear()
    assert recalled(tmp_path, "sick cat", limit=1) == ["vet/0"]
    assert embedded == ["sick cat"]


def test_messages_published_without_the_model_are_matched_by_words(tmp_path, model, monkeypatch, caplog):
    monkeypatch.setenv(SETTING, "off")
    publish(tmp_path, messages=MESSAGES)
    monkeypatch.setenv(SETTING, "on")
    assert recalled(tmp_path, "CORS", limit=1) == ["bug/0"]
    assert "not embedded" in caplog.text
