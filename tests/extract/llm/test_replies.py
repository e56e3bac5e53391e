import pytest

from factfold.extract.llm.calls import calls_for
from factfold.extract.llm.replies import Proposal, grounded, shared_out
from tests.extract.llm.test_llm import talk

TEXT = "Hello. I\u2019m based in  Lisbon with my cat Mochi, and my key is [SECRET]."
LISBON = {"quote": "I'm based in lisbon", "predicate": "lives_in", "object": "lisbon"}


def test_a_grounded_claim_takes_the_users_spelling_and_no_words_of_the_models():
    invented = {
        "entity": "the user",
        "introduces": "Rex",
        "until": {"words": "till May", "last_day": "2026-05-01"},
    }
    assert grounded(Proposal(**LISBON | invented), TEXT) == Proposal(
        quote="I\u2019m based in  Lisbon", predicate="lives_in", object="Lisbon"
    )


@pytest.mark.parametrize(
    "change",
    [
        {"quote": "I live in Lisbon"},
        {"quote": ""},
        {"object": "Porto"},
        {"object": "Mochi"},
        {"object": "Lis"},
        {"object": " "},
        {"object": "*", "op": "forget"},
        {"entity": "Rex"},
        {"quote": "my key is [SECRET]", "object": "[SECRET]"},
        {"quote": "my key is [SECRET]", "object": "secret"},
    ],
)
def test_a_claim_that_the_text_does_not_bear_out_is_dropped(change):
    assert grounded(Proposal(**LISBON | change), TEXT) is None


def test_a_claim_goes_to_the_users_turn_that_has_its_quote():
    (call,) = calls_for(talk("Tea", "I like jazz. Dislikes?", "Tea", "More?", "Olives"), ())
    proposals = [
        Proposal(turn=turn, quote=quote, predicate=predicate, object=quote)
        for turn, quote, predicate in [
            (2, "Tea", "a"),
            (1, "Olives", "a"),
            (1, "jazz", "a"),
            (1, "Tea", "barred"),
        ]
    ]
    replies = shared_out(call, proposals, "a".__eq__)
    assert [[claim.object for claim in reply.claims] for reply in replies] == [[], ["Tea"], ["Olives"]]
