from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.extraction import HOSTILE_PIECES, SAID_AT, shares
from factfold.config.text import Term
from factfold.config.vocabulary import merged_terms
from factfold.extract.english.patterns import PatternExtractor
from tests.extract.talking import talks_in

TERMS = merged_terms({})
EXTRACTOR = PatternExtractor(TERMS)


def cases(name):
    lines = (Path(__file__).parent / name).read_text(encoding="utf-8").splitlines()
    return [line.replace("\\n", "\n") for line in lines if line and not line.startswith("# ")]


def summary(claims):
    """The typed facts that are stated or ended by name. The talks check notes, and what words alone end."""
    claims = [
        claim
        for claim in claims
        if claim.predicate != "note"
        and (claim.op == "assert" or (claim.op == "retract" and claim.predicate != "standing_instruction"))
    ]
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
    assert summary(claim for claim in EXTRACTOR.extract(text) if claim.op == "assert") == ""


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


TALKED = [said for talk in talks_in("talks.jsonl", "more_talks.jsonl").values() for said in talk["says"]]
SAID = [case.split(" => ")[0] for case in cases("said.txt")] + [
    said for said in TALKED if isinstance(said, str)
]
WORDS = sorted({word for said in SAID for word in said.split(" ")})
OPENINGS = sorted({" ".join(said.split()[:size]) for said in SAID for size in (2, 3, 4)})


@given(st.lists(st.sampled_from(OPENINGS) | st.sampled_from(WORDS) | st.text(max_size=3), max_size=12))
def test_every_claim_is_in_the_users_own_words(pieces):
    text = " ".join(pieces)
    for claim in EXTRACTOR.extract(text, SAID_AT, "ana"):
        assert claim.quote in text
        assert claim.object
        assert claim.op != "assert" or claim.object in " ".join(claim.quote.split())
        assert claim.predicate in TERMS


@pytest.mark.parametrize(
    ("period", "last_day"),
    [
        ("until Friday", "03-06"),
        ("until Monday", "03-09"),
        ("till next Friday", "03-13"),
        ("until the 1st", "04-01"),
        ("until 10 April", "04-10"),
        ("through May", "05-31"),
        ("until the end of the month", "03-31"),
        ("until 2026-07-04", "07-04"),
        ("for a couple of days", "03-04"),
        ("for the next two weeks", "03-16"),
        ("for 3 months", "06-02"),
        ("this week", "03-08"),
    ],
)
def test_a_period_ends_with_its_last_day(period, last_day):
    (claim,) = EXTRACTOR.extract(f"I'm based in Tokyo {period}.", SAID_AT)
    assert (claim.object, f"{claim.until - timedelta.resolution:%Y-%m-%d %H}") == (
        "Tokyo",
        f"2026-{last_day} 23",
    )


@pytest.mark.parametrize("time", ["until my visa comes", "for now", "in the summer"])
def test_a_home_for_an_unknown_time_does_not_replace_the_lasting_one(time):
    assert summary(EXTRACTOR.extract(f"I live in Tokyo {time}.", SAID_AT)) == ""


def test_a_note_is_the_sentence_less_what_typed_facts_hold_whole():
    claims = EXTRACTOR.extract("I live in Oslo and I take 5 mg of  warfarin daily, can you help?")
    assert [claim.object for claim in claims if claim.op == "assert"] == [
        "Oslo",
        "I take 5 mg of warfarin daily",
    ]


@pytest.mark.slow
def test_public_data_gives_the_promised_shares(public_data):
    preferences, tasks, turns, worthy, held_out, persona, typed = (
        count / total for count, total in shares(EXTRACTOR, public_data).values()
    )
    assert preferences >= 0.8
    assert tasks <= 0.01
    assert turns <= 0.3
    assert worthy >= 0.5
    assert held_out >= 0.5
    assert persona >= 0.8
    assert typed >= 0.55
