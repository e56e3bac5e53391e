import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.extraction import HOSTILE_PIECES, user_messages
from factfold.config.text import Mask
from factfold.text.masking import mask

EVERYTHING = Mask(emails=True, phones=True)
# Made up, and joined here so that no scanner takes this file for a leak.
TAIL = "Zx9Qw8Er7Ty6Ui5Op4As3Df2Gh1Jk0"

ALWAYS = [
    ("pay with 4111111111111111.", "pay with [CARD]."),
    ("4111 1111 1111 1111 123", "[CARD] 123"),
    ("4111 1111 1111 1111 12/28", "[CARD] 12/28"),
    ("2024 5555-5555-5555-4444", "2024 [CARD]"),
    ("amex 3782 822463 10005", "amex [CARD]"),
    ("4111111111111111,5555555555554444", "[CARD],[CARD]"),
    ("card:4111\u00a01111\u00a01111\u00a01111", "card:[CARD]"),
    ("卡号是4111111111111111谢谢", "卡号是[CARD]谢谢"),
    *(
        (f"use {start}{TAIL}.", "use [SECRET].")
        for start in ("sk-", "sk-proj-", "sk_live_", "ghp_", "xoxb-", "hf_")
    ),
    (f"AIza{TAIL}", "[SECRET]"),
    ("AKIA" + "IOSFODNN7EXAMPLE", "[SECRET]"),
    (f"eyJ{TAIL}.eyJ{TAIL}.{TAIL} fails", "[SECRET] fails"),
    (f"Authorization: Bearer {TAIL}", "Authorization: Bearer [SECRET]"),
    ("a\n-----BEGIN RSA PRIVATE KEY-----\nMIIE\n-----END RSA PRIVATE KEY-----\nb", "a\n[SECRET]\nb"),
    ("-----BEGIN PRIVATE KEY-----\nMIIE cut short", "[SECRET]"),
    ("postgres://ana:s3cret@db/app", "postgres://ana:[SECRET]@db/app"),
    ("My password is swordfish.", "My password is [SECRET]."),
    ("my password for the wifi is hunter2", "my password for the wifi is [SECRET]"),
    ("password: a&b;c,1", "password: [SECRET]"),
    ("password=changed", "password=[SECRET]"),
    ('{"password": "two words", "user": "ana"}', '{"password": [SECRET], "user": "ana"}'),
    (f"AWS_SECRET_ACCESS_KEY={TAIL}/a+b", "AWS_SECRET_ACCESS_KEY=[SECRET]"),
    (f"my api key is {TAIL}", "my api key is [SECRET]"),
    ("I keep losing my PIN, it's 4821", "I keep losing my PIN, it's [SECRET]"),
    ("The alarm code is 739164, zip code 10115", "The alarm code is [SECRET], zip code 10115"),
    ("my PIN is 4821, cvv 123", "my PIN is [SECRET], cvv [SECRET]"),
    ("login is user=ana pass=zq8plumge6c", "login is user=ana pass=[SECRET]"),
    ("DB_PASS=swordfish ./run", "DB_PASS=[SECRET] ./run"),
    ("user: ana, pass: swordfish", "user: ana, pass: [SECRET]"),
    ("the wifi pw is tangerine", "the wifi pw is [SECRET]"),
    ("pass hunter22", "pass [SECRET]"),
    ("it is 123-45-6789.", "it is [SSN]."),
    ("my social security number is 123456789", "my social security number is [SSN]"),
    ('{"ssn": "123456789"}', '{"ssn": "[SSN]"}'),
    ("national insurance number: QQ 12 34 56 C", "national insurance number: [SSN]"),
    ("My IBAN is DE89370400440532013000.", "My IBAN is [IBAN]."),
    ("to GB82 WEST 1234 5698 7654 32 by Friday", "to [IBAN] by Friday"),
    ("nl91abna0417164300 or NO9386011117947", "[IBAN] or [IBAN]"),
]
BY_SETTING = [
    ("write to ana.b+x@mail.example.co.uk.", "write to [EMAIL]."),
    ("+44 20 7946 0958 or (415) 555-0132 or 415-555-0132", "[PHONE] or [PHONE] or [PHONE]"),
    ("my phone number is 4155550132.", "my phone number is [PHONE]."),
]
ORDINARY = [
    "order 4111111111111112",
    "order 112-4567890-1234567 on 2026-01-02 at 10:30:00+01:00",
    "at 1767225600007, id 4155550132",
    "123e4567-e89b-12d3-a456-426614174000",
    "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
    "pi is 3.4111111111111111 on 192.168.100.200",
    "credit_card_4421486 and reservation ZFA04Y",
    "my password is wrong, and the password was expired",
    "I forgot my password again",
    "the key is practice; the secret is butter; max_tokens=4096",
    "a risk-assessment-framework for sk-learn-compatible-estimators",
    "https://example.com:8080/a@b",
    "the bearer of bad news",
    "first pass: tidy up; my bus pass is new; pass=true; bypass=always; the author: Tolkien1954",
    "boarding pass: 14A, and the pass is 2,400 m high",
    "DE89370400440532013001 and part 123-45-6789-01",
]


@pytest.mark.parametrize(("text", "expected"), ALWAYS)
def test_cards_and_secrets_are_always_masked(text, expected):
    assert mask(text, Mask()) == expected


@pytest.mark.parametrize(("text", "expected"), BY_SETTING)
def test_contact_details_are_masked_by_setting(text, expected):
    assert mask(text, Mask()) == text
    assert mask(text, EVERYTHING) == expected


@pytest.mark.parametrize("text", ORDINARY)
def test_ids_dates_and_talk_of_secrets_stay(text):
    assert mask(text, EVERYTHING) == text


PIECES = sorted({word for text, _ in ALWAYS + BY_SETTING for word in (text, *text.split())})


@pytest.mark.slow
@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES)), st.sampled_from([" ", "", "\n", ": "]))
def test_masking_twice_is_masking_once(pieces, separator):
    once = mask(separator.join(pieces), EVERYTHING)
    assert mask(once, EVERYTHING) == once


@pytest.mark.parametrize("piece", HOSTILE_PIECES, ids=lambda piece: repr(piece[:20]))
def test_a_card_is_found_after_a_long_run_of_repeats(piece):
    assert mask(piece * (10**5 // len(piece)) + "\nx 4111111111111111", EVERYTHING).endswith("x [CARD]")


@pytest.mark.slow
def test_ordinary_conversations_are_unchanged(public_data):
    assert [text for text in user_messages(public_data) if mask(text, Mask()) != text] == []
