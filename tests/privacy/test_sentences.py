"""Which sentences an erased value takes, and that Python and SQL give a name the same key."""

from datetime import UTC, datetime

import pyarrow as pa
import pytest

from factfold.engine.graph import session
from factfold.store.decisions import Decisions
from factfold.store.erased import Erased, Keys
from factfold.store.erasures import NO_PREDICATE, Erasure, keyed_name
from factfold.text.cutting import forms

CUTOFF = datetime(2026, 2, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("value", "text", "left"),
    [
        ("Rome", "Chrome crashed. I love ROME's ruins! Ask Jerome.", "Chrome crashed. Ask Jerome."),
        ("peanuts", "One peanut is enough.\nSo take care.", "So take care."),
        ("strawberry", "Hi. No strawberries\n- but figs", "Hi.\n- but figs"),
        ("Zürich", "Zurich is dear. Bern is not.", "Bern is not."),
        ("Łódź", "Lodz is cheap. Bern is not.", "Bern is not."),
        ("Tromso", "TROMSØ is dark.", None),
        ("St. Louis", "I saw Dr. Ng in St. Louis. It rained.", "It rained."),
        ("C", "I write C++. I read C.", "I write C++."),
        ("5 mg", "Not 2.5 mg. Take 5mg.", "Not 2.5 mg."),
        ("東京", "東京に住んでいます。猫が好きです。", "猫が好きです。"),
        ("Oslo", "Os\u200blo.", None),
    ],
)
def test_a_sentence_goes_if_it_holds_the_value_as_whole_words_in_any_form(value, text, left):
    keys, phrases = Keys("secret", "default", "ana"), forms(value)
    erasure = Erasure(
        subject_key="",
        cutoff=CUTOFF,
        predicate=NO_PREDICATE,
        phrase_keys=[*map(keys.of_phrase, phrases)],
        phrase_lengths=[*map(len, phrases)],
    )
    erased = Erased(keys, [erasure])

    assert erased.text(text, "s1", CUTOFF) == left
    assert erased.text(text, "s1", CUTOFF.replace(day=2)) == text


def test_a_decision_finds_its_subject_in_either_form_of_an_accent():
    composed, decomposed, odd = "Jos\u00e9", "Jose\u0301", 'a\x1f"\\u001f\U0001f600'
    decisions = Decisions()
    # An earlier release hashed the first of these as it was typed.
    keys = [keyed_name(decisions.secret, "t", decomposed, None), decisions.subject_key("t", odd)]
    decisions.erasures = [Erasure(subject_key=key, cutoff=None) for key in keys]

    with session() as graph:
        graph.give(known=pa.table({"tenant": ["t"] * 3, "subject": [composed, odd, "Jose"]}))
        decisions.apply_to(graph, "known")
        assert {row["subject"] for row in graph.rows("matching_erasures")} == {composed, odd}
