import pytest

from factfold.extract.llm.calls import calls_for
from factfold.extract.llm.meaning import claims_of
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
        {"object": "*", "op": "forget", "predicate": "note"},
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


@pytest.mark.parametrize(
    ("turns", "predicate", "value", "kept"),
    [
        (["Hi", "Allergic to nuts?", "Yes"], "allergic_to", "nuts", "nuts"),
        (["My Honda", "Go on.", "I sold it"], "drives", "honda", "Honda"),
        (["About metformin", "Go on.", "I came off it"], "note", "metformin", "I came off it (metformin)"),
        (["Hi", "You are allergic to nuts.", "Yes, well"], "allergic_to", "nuts", None),
        (["Hi", "Allergic to nuts?", "No", "Fine?", "Yes"], "allergic_to", "nuts", None),
    ],
)
def test_an_object_may_come_from_the_question_or_the_users_earlier_turn(turns, predicate, value, kept):
    conversation = talk(*turns)
    (call,) = calls_for(conversation, ())
    proposal = Proposal(turn=len(call.asked), quote=turns[-1], predicate=predicate, object=value)
    reply = shared_out(call, [proposal], bool)[-1]
    claims = claims_of(reply.claims, conversation.messages[-1], conversation, ())
    assert [claim.object for claim in claims] == [kept] * bool(kept)
    assert value not in reply.model_dump_json().lower()
