import pytest

from tests.project import CHATS, KEY, chat
from tests.residue import places_of

pytestmark = pytest.mark.slow


@pytest.fixture
def family(project):
    project.configure(sources={"chats": CHATS}, predicates={})
    said = ["I have a daughter named Zzqmina.", "Zzqmina loves dinosaurs.", "I have a cat named Mochi."]
    project.write("chats/a.jsonl", [chat("ana", day, text) for day, text in enumerate(said, 1)])
    project.run()
    assert {entity for (entity,) in project.facts("entity")} == {None, "Mochi", "Zzqmina"}
    return project


@pytest.mark.parametrize(("predicate", "secret"), [("has_family_named", "zzq"), ("has_family", "daughter")])
def test_a_sensitive_predicate_hides_the_things_that_it_names(family, monkeypatch, predicate, secret):
    monkeypatch.setenv("FACTFOLD_KEY", KEY)
    family.configure(predicates={predicate: {"sensitive": True}})

    family.run()

    assert places_of(secret, family.store) == []
    assert {entity for (entity,) in family.facts("entity")} == {None, "Mochi"}


def test_forgetting_a_name_forgets_the_thing_and_keeps_what_it_is(family):
    family.command("forget", "ana", "--predicate", "has_family_named", "--yes")
    family.json("rebuild")

    assert places_of("zzq", family.store) == []
    assert {entity for (entity,) in family.facts("entity")} == {None, "Mochi"}
    assert ("has_family", "daughter") in family.facts("predicate", "object")
