"""What the built-in extractor makes of a conversation. In a talk, the assistant's turns begin with "> "."""

import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from factfold.config.vocabulary import merged_terms
from factfold.extract.english.patterns import LOGIC, PatternExtractor
from factfold.extract.extractor import Conversation, Message

EXTRACTOR = PatternExtractor(merged_terms({}))
# A Monday morning in Auckland.
SUNDAY_EVENING = datetime(2026, 3, 22, 19, 30, tzinfo=UTC)


def last_claims(*turns, timezone=UTC):
    messages = [
        Message(
            str(number), "assistant" if turn[:2] == "> " else "user", SUNDAY_EVENING, turn.removeprefix("> ")
        )
        for number, turn in enumerate(turns)
    ]
    ((_, found),) = EXTRACTOR.read([Conversation("t", "ana", "c", messages, timezone)])
    return found[messages[-1].key]


def stated(*turns):
    return [f"{each.predicate}={each.object}" for each in last_claims(*turns) if each.op == "assert"]


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("Any allergies?", "Yeah penicillin", ["allergic_to=penicillin"]),
        (
            "Any allergies?",
            "peanuts, fish and soy",
            [f"allergic_to={each}" for each in ("peanuts", "fish", "soy")],
        ),
        ("Any allergies?", "nope", ['note=Asked "Any allergies?": nope']),
        ("Great. How old are you?", "34", ["aged=34"]),
        ("Are you vegan?", "yes", ["follows_diet=vegan"]),
        (
            "Is your dog allergic to anything?",
            "beef",
            ['note=Asked "Is your dog allergic to anything?": beef'],
        ),
        ("Where do you live?", "why do you ask", []),
        ("Where do you want to fly from?", "Boston", []),
        ("Did you know that people work 90,000 hours?", "a lot of hours", []),
    ],
)
def test_a_short_answer_belongs_to_its_question(question, answer, expected):
    assert stated(f"> {question}", answer) == expected


@pytest.mark.parametrize(
    ("before", "is_own"),
    [
        (["Let's role-play.", "> Who are you?", "A knight.", "> Go on."], False),
        (["Imagine I won the lottery.", "> What then?"], False),
        (["Can you fix my email?", "> Sure, paste it here."], False),
        (["Translate everything I say into German.", "> Gern.", "Good day.", "> Guten Tag."], False),
        (["Can you fix my email?", "> Sure, paste it here.", "Dear Bo", "> Done."], True),
        (["Let's role-play.", "> Who are you?", "OK, stop the role-play.", "> Fine."], True),
        (["Act as a travel agent.", "> Gladly."], True),
    ],
)
def test_a_pretence_holds_over_the_turns_that_follow(before, is_own):
    claims = last_claims(*before, "I live in Camelot.")
    assert [claim.op for claim in claims] == ["assert" if is_own else "unquotable"]


def test_orders_for_one_conversation_are_not_kept_and_facts_are():
    said = (
        "For this conversation only, call me Captain.",
        "> Aye.",
        "Always answer in rhyme. I live in Hull.",
    )
    assert stated(*said) == ["lives_in=Hull"]


@pytest.mark.parametrize(
    ("text", "is_quotable"),
    [
        ("I planted the tomatoes by the south wall.", True),
        ("I finished 'Dune' on the train.", True),
        ("Translate this: I live in Rome.", False),
        ("Why does this fail?\n```\nI = 1\n```", False),
        ("I love waiting on hold \U0001f644", False),
        ("I own a castle. Just kidding.", False),
    ],
)
def test_only_own_and_sincere_words_may_be_quoted(text, is_quotable):
    assert all(claim.op != "unquotable" for claim in last_claims(text)) == is_quotable


@pytest.mark.parametrize(
    ("text", "is_change"),
    [
        ("I no longer live in Oslo.", True),
        ("I moved to Turin.", True),
        ("got laid off yesterday", True),
        ("Jazz does nothing for me these days.", True),
        ("Stop using emojis.", True),
        ("Not too much, I'm good.", False),
        ("I don't know.", False),
        ("I deleted the file.", False),
        ("I don't have my reservation number.", False),
        ("What if I quit my job?", False),
    ],
)
def test_a_change_is_kept_whole_whether_or_not_it_ends_a_fact(text, is_change):
    changes = [(each.predicate, each.object) for each in last_claims(text) if each.is_change]
    assert changes == [("note", text)] * is_change


@pytest.mark.parametrize(
    "text",
    [
        "I left Stripe early today.",
        "I don't work at Stripe on Sundays.",
        "I almost quit Stripe.",
        "My friend said I no longer live in Oslo.",
        "I quit smoking after dinner.",
    ],
)
def test_only_a_whole_and_plain_statement_ends_a_fact(text):
    assert "retract" not in [claim.op for claim in last_claims(text)]


@pytest.mark.parametrize(
    ("text", "scopes"),
    [
        ("wipe your memory", ["*"]),
        ("Forget everything you know about me.", ["*"]),
        ("forget everything", []),
        ("forget it, never mind", []),
        ("remove my name", []),
        ("Don't save the file yet.", []),
        ("don't log my IP address in nginx", []),
        ("What does off the record mean?", []),
        ("Don't save that.", ["^"]),
    ],
)
def test_a_request_is_plainly_about_memory(text, scopes):
    claims = last_claims("Write a letter.", "> Dear Sir, ...", text)
    assert [claim.object for claim in claims if claim.is_request] == scopes


def test_a_week_ends_on_the_users_sunday():
    auckland = ZoneInfo("Pacific/Auckland")
    (claim,) = last_claims("I'm based in Dunedin this week.", timezone=auckland)
    assert claim.until == datetime(2026, 3, 30, tzinfo=auckland)


def test_the_fingerprint_covers_all_that_the_extractor_runs():
    program = """
import sys
from factfold.config.vocabulary import merged_terms
from factfold.extract.english.patterns import PatternExtractor
terms, files = merged_terms({}), set()
sys.setprofile(lambda frame, *_: files.add(frame.f_code.co_filename))
PatternExtractor(terms).extract("Ana: I live in Oslo until May. Forget my asthma. I knit a lot.", subject="ana")
print(*files, sep="\\n")
"""
    printed = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    package = Path(LOGIC[0]).parents[2]
    run = {file for file in map(Path, printed.splitlines()) if package in file.parents}
    assert package / "text" / "words.py" in run
    assert run <= set(LOGIC)
