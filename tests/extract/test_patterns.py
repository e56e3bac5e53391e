from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.extraction import HOSTILE_PIECES, object_recall, records
from factfold.config.text import Term
from factfold.config.vocabulary import merged_terms
from factfold.extract.patterns import PatternExtractor

TERMS = merged_terms({})
EXTRACTOR = PatternExtractor(TERMS)


def cases(name):
    lines = (Path(__file__).parent / name).read_text(encoding="utf-8").splitlines()
    return [line.replace("\\n", "\n") for line in lines if line and not line.startswith("# ")]


def summary(claims):
    return "; ".join(
        "-" * (claim.op == "retract")
        + ".".join(filter(None, [claim.entity, claim.predicate]))
        + f"={claim.object}"
        for claim in claims
    )


@pytest.mark.parametrize("case", cases("said.txt"))
def test_what_is_said(case):
    text, expected = case.split(" => ")
    assert summary(EXTRACTOR.extract(text)) == expected


@pytest.mark.parametrize("text", cases("not_said.txt"))
def test_what_is_not_said(text):
    assert summary(EXTRACTOR.extract(text)) == ""


def test_the_quote_is_the_sentence_as_written():
    (claim,) = EXTRACTOR.extract("Hello there.  I\u2019m allergic to  Bee Stings! Thanks.")
    assert (claim.object, claim.quote) == ("Bee Stings", "I\u2019m allergic to  Bee Stings!")


def test_only_owning_a_thing_introduces_its_name():
    introduced = {
        claim.introduces for claim in EXTRACTOR.extract("I have a cat named Mochi. Paris is a city.")
    }
    assert introduced == {"Mochi", None}
    assert not any(claim.introduces for claim in EXTRACTOR.extract("I no longer have a cat named Mochi"))


def test_a_users_phrasings_get_contractions_lists_and_endings():
    extractor = PatternExtractor(
        merged_terms(
            {
                "seat": Term(phrasings=["my [usual] seat is {object}"], values="one"),
                "flies": Term(phrasings=["I fly [with] {object}", "I use {object} for flights"]),
                "lives_in": Term(phrasings=["I'm stationed in {object}", "ich wohne in {object}"]),
            }
        )
    )
    text = "My usual seat is 14A. I don't fly KLM or TAP anymore. I am stationed in Guam. Ich wohne in Köln."
    assert (
        summary(extractor.extract(text)) == "seat=14A; -flies=KLM; -flies=TAP; lives_in=Guam; lives_in=Köln"
    )
    assert summary(extractor.extract("I use Kayak for flights")) == "flies=Kayak"
    assert extractor.fingerprint != EXTRACTOR.fingerprint == PatternExtractor(TERMS).fingerprint


@pytest.mark.parametrize("piece", HOSTILE_PIECES, ids=lambda piece: repr(piece[:20]))
def test_a_megabyte_of_repeats_leaves_the_first_sentence_readable(piece):
    claims = EXTRACTOR.extract("I live in Oslo.\n" + piece * (10**6 // len(piece)))
    assert summary(claims[:1]) == "lives_in=Oslo"


WORDS = sorted({word for case in cases("said.txt") for word in case.split(" => ")[0].split(" ")})
OPENINGS = sorted(
    {" ".join(case.split(" => ")[0].split()[:size]) for case in cases("said.txt") for size in (2, 3, 4)}
)


@given(st.lists(st.sampled_from(OPENINGS) | st.sampled_from(WORDS) | st.text(max_size=3), max_size=12))
def test_every_claim_is_in_the_users_own_words(pieces):
    text = " ".join(pieces)
    for claim in EXTRACTOR.extract(text):
        assert claim.quote in text
        assert claim.object and claim.object in " ".join(claim.quote.split())
        assert claim.predicate in TERMS


def test_persona_object_recall(public_data):
    assert object_recall(EXTRACTOR, records(public_data / "persona_sentences.jsonl")) >= 0.55
