"""A forked session has copies of the messages before the fork."""

import pytest

from factfold import MemoryWriter
from tests.project import CHATS, at
from tests.residue import places_of

pytestmark = pytest.mark.slow


def message(session, number, text, user="ana"):
    return {"user": user, "session": session, "id": number, "time": at(1), "role": "user", "content": text}


@pytest.mark.parametrize("session", "ab")
def test_an_episode_takes_its_copies_with_it(project, session):
    project.configure(sources={"chats": CHATS}, predicates={}, as_of="2026-01-31", inbox="inbox")
    copied = [(1, "I am allergic to zzqnuts."), (2, "I work at Zzqcorp.")]
    other = "b" if session == "a" else "a"
    project.write("chats/1", [message(name, *each) for name in "ab" for each in copied])
    # Another session counts its ids from 1 too.
    project.write("chats/2", [message(other, 3, "I live in Oslo."), message("z", 1, "I like jazz.")])
    for name in "ab":
        inbox = MemoryWriter(project.config_path).inbox
        inbox.message("ana", "user", "I like zzqopera.", id="m", time=at(2), episode=name)
    project.run()

    project.command("forget", "ana", "--episode", session, "--yes")
    assert places_of("zzq", project.store) + places_of("zzq", project.folder / "inbox") == []
    project.write("chats/3", [message("later fork", *each) for each in copied])
    project.run()

    assert sorted(project.facts("object")) == [("Oslo",), ("jazz",)]
    assert places_of("zzq", project.store) == []


def test_a_fact_takes_its_sentence_from_every_copy(project):
    project.configure(sources={"chats": CHATS}, predicates={}, as_of="2026-01-31")
    text = "I live in Turin. I work at Turin Motors. I like jazz."
    project.write("chats/1", [message(name, 1, text) for name in "ab"])
    project.run()

    project.command("forget", "ana", "--predicate", "lives_in", "--yes")
    project.run()

    assert [row["text"] for row in project.table("messages")] == ["I work at Turin Motors. I like jazz."]
    assert sorted(project.facts("object", "total_count")) == [("Turin Motors", 1), ("jazz", 1)]
