import numpy as np
import pytest

from factfold.config.predicate import Defaults, Predicate, resolve_rule
from factfold.extract import aliases
from factfold.extract.aliases import suggest_aliases


def all_alike(texts):
    return np.ones((len(texts), 1), np.float32)


def suggested(counts, embed=None, **settings):
    rows = [{"predicate": "p", "object": value, "count": count} for value, count in counts.items()]
    rule = resolve_rule("p", Predicate(**settings), None, Defaults())
    return [(each.alias, each.value) for each in suggest_aliases(rows, lambda name: rule, embed)[0]]


@pytest.mark.parametrize(
    ("common", "rare"),
    [
        ("PostgreSQL", "postgres"),
        ("penicillin", "penicilin"),
        ("São Paulo", "sao paulo"),
        ("csv", ".csv"),
        ("dark mode", "dark_mode"),
        ("peanuts", "peanut"),
        ("Stripe", "Stripe, Inc."),
    ],
)
def test_the_rarer_spelling_becomes_an_alias_of_the_commoner(common, rare):
    assert suggested({rare: 1, common: 5, "pdf": 9, "Java": 2, "JavaScript": 2}) == [(rare, common)]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("10 mg", "20 mg"),
        ("1.5 mg", "15 mg"),
        ("-0500", "+0500"),
        ("two bedrooms", "three bedrooms"),
        ("allergic", "not allergic"),
        ("smoking", "non-smoking"),
        ("sweetened tea", "unsweetened tea"),
        ("gluten", "gluten free"),
        ("C", "C++"),
    ],
)
def test_a_number_or_a_negation_keeps_values_apart_however_alike(first, second):
    assert suggested({first: 5, second: 1}, all_alike) == []


def test_embeddings_add_values_that_are_spelled_differently():
    assert suggested({"sofa": 5, "couch": 1}) == []
    assert suggested({"sofa": 5, "couch": 1}, all_alike) == [("couch", "sofa")]


def test_what_is_already_one_value_is_not_suggested():
    assert suggested({"CSV": 5, "csv ": 1}) == []
    assert suggested({"CSV": 5, "csv": 1}, case_sensitive=True) == [("csv", "CSV")]
    counts = {"postgres": 9, "postgre": 20}
    assert suggested(counts, aliases={"PostgreSQL": ["postgres"]}) == [("postgre", "PostgreSQL")]


def test_sensitive_values_are_never_shown():
    assert suggested({"diabetes": 5, "diabete": 1}, sensitive=True) == []


def test_a_predicate_with_too_many_values_is_named(monkeypatch):
    monkeypatch.setattr(aliases, "MAX_VALUES", 1)
    rows = [{"predicate": "p", "object": value, "count": 1} for value in ("peanut", "peanuts")]
    assert suggest_aliases(rows, lambda name: resolve_rule(name, None, None, Defaults()), None) == ([], ["p"])
