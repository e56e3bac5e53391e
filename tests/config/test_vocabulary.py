import re

import pytest

from factfold.config.load import load_config
from factfold.config.phrasing import wordings
from factfold.config.text import Term
from factfold.config.vocabulary import bundled_vocabulary, merged_terms
from factfold.errors import ConfigError
from factfold.extract.english.phrases import READERS


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "factfold.yaml").write_text("sources: {chats: {path: logs}}\n" + text)
        return load_config(tmp_path / "factfold.yaml")

    return load


def test_the_built_in_terms_are_valid():
    terms = merged_terms({})
    for name, given in bundled_vocabulary()["terms"].items():
        term = Term.model_validate({key.removeprefix("usual_"): value for key, value in given.items()})
        assert term == terms[name]
        assert term.sentence
        assert term.opposite is None or terms[term.opposite].opposite == name
        assert set(re.findall(r"\{object:(\w+)", " ".join(term.phrasings + term.endings))) <= set(READERS)


def test_an_addition_changes_only_what_it_sets(load):
    rules = load(
        "defaults: {decay_rate: 0.05}\n"
        "vocabulary:\n"
        "  lives_in: {phrasings: 'I am stationed in {object}', core: true}\n"
        "  seat: {phrasings: ['my seat is {object}'], values: one, decay_rate: 0}\n"
    ).rules
    found = {name: (rules[name].values, rules[name].decay_rate, rules[name].core) for name in rules}
    assert found["lives_in"] == ("one", 0.05, True)
    assert load("").rules["lives_in"].decay_rate == 0.0005
    assert found["seat"] == ("one", 0, False)
    assert found["allergic_to"] == ("many", 0, True)


def test_choices_and_options_multiply():
    assert {" ".join(wording) for wording in wordings("(I|we) [often] fly {object}.")} == {
        "I fly {object}",
        "we fly {object}",
        "I often fly {object}",
        "we often fly {object}",
    }


@pytest.mark.parametrize(
    ("term", "message"),
    [
        ("phrasings: my seat is", "needs {object}"),
        ("phrasings: '{object}'", "a word beside"),
        ("phrasings: '{object} or {object}'", "only once"),
        ("phrasings: 'my (seat is {object}'", "`)` is missing"),
        ("phrasings: 'my seat is {seat}'", "`{seat}` is not a word"),
        ("phrasings: '(a+)+ {object}'", "`+` is not a word"),
        ("endings: 'I sold {object:boat}'", "unknown kind `boat`"),
        (f"phrasings: '{'[a] ' * 40}{{object}}'", "more than 2000 wordings"),
        ("sentence: '{subject.__class__} {object}'", "no other braces"),
        ("opposite: nothing", "must name another predicate"),
    ],
)
def test_a_bad_term_is_refused_with_its_name_and_the_reason(load, term, message):
    with pytest.raises(ConfigError, match=rf"vocabulary\.seat.*{re.escape(message)}"):
        load(f"vocabulary:\n  seat:\n    {term}\n")
