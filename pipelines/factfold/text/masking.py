"""Hides card and id numbers, secrets and, by setting, contact details. Time is linear in the length."""

import re
from typing import Any

from factfold.config.text import Mask

CARD, IBAN, SSN, SECRET, EMAIL, PHONE = MASKS = (
    "[CARD]", "[IBAN]", "[SSN]", "[SECRET]", "[EMAIL]", "[PHONE]",
)  # fmt: skip
_MAX_PASSES = 8

_DIGIT_GROUPS = re.compile(r"\d(?<!\w\d)(?<!\d\.\d)\d{3,}+(?:[ .\u00a0-]{1,2}\d{3,}+\b)*+(?!\w)", re.ASCII)
_SHORTEST_CARD = 13
_DIGITS = re.compile(r"[0-9]+")
# Each network's first digits, with the lengths that it issues.
_ISSUED = re.compile(
    r"4(?:\d{12}|\d{15}|\d{18})|(?:5\d|2[2-7])\d{14}|3[47]\d{13}|3[0689]\d{12}|(?:35|6\d)\d{14,17}"
)

# Six digits close together, which every number below has.
_NUMBER_HINT = re.compile(r"[0-9](?:[^0-9]{0,12}+[0-9]){5}")
_IBAN = re.compile(r"(?<![A-Z0-9])[A-Z]{2}\d\d(?:[ \u00a0-]?[A-Z0-9]){11,30}", re.IGNORECASE | re.ASCII)
_IBAN_PART = re.compile(r"[A-Za-z0-9]+")
_SHORTEST_IBAN = 15
_FEWEST_IBAN_DIGITS = 10
# The form of the United States, without the numbers that are never issued.
_SSN = re.compile(r"(?<![\w.-])(?!000|666)\d{3}([ \u2013-])(?!00)\d\d\1(?!0000)\d{4}(?!\w|[.-]\d)", re.ASCII)
# After its name, that of any country.
_LABELLED_SSN = re.compile(
    r"""((?<![a-z])(?:ssn|ss\#|itin|nino|social[ _-]?(?:security|insurance)|national[ _-]?insurance|my\ social)
        (?:[ _-]?(?:number|num|no\b\.?|\#))?(?:'s|\ is|\ was)?["']?[ :=\#]{0,4}["']?)
        (?:\d(?:[ .-]?\d){8,14}|[a-z]{2}(?:\ ?\d\d){3}\ ?[a-d])(?![a-z0-9])""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)

_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----.*?(?:-----END [A-Z ]{0,40}-----|\Z)", re.DOTALL
)
_KEY_HINT = re.compile(r"[-_.AJ](?<![a-z]\.)(?=[\w.-]{8})")
_KEY = re.compile(
    r"""(?<![\w-])(?:
        (?:sk|pk|rk)[-_](?=[\w-]{0,60}[0-9A-Z])[\w-]{16,}
      | (?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|whsec_|AIza|ya29\.|pypi-Ag|dop_v1_|shpat_)[\w-]{12,}
      | (?:hf_|npm_|gsk_|xai-|r8_|pplx-)[A-Za-z0-9]{20,}
      | (?:AKIA|ASIA)[A-Z0-9]{16}\b
      | SG\.[\w-]{16,}+\.[\w-]{16,}
      | eyJ[\w-]{8,}+\.[\w-]{2,}+\.[\w-]*
    )""",
    re.VERBOSE | re.ASCII,
)
_URL_PASSWORD = re.compile(r"(://[^\s/:@]{0,100}+:)[^\s/@]{1,200}+(?=@)")
_LABEL_HINTS = (
    "pass",
    "pw",
    "psw",
    "otp",
    "ssn",
    "social",
    "insurance",
    "auth",
    "secret",
    "token",
    "key",
    "bearer",
    "cv",
    " code",
)
_AUTHORIZATION = re.compile(
    r"(?i)(\bbearer |authorization[\"']?: ?[\"']?basic )(?=[a-z]*+[0-9._=-]\S)[\w.~+/=-]{12,}"
)
_LABELLED = re.compile(
    r"""(?:(?P<password>pass(?:word|wd|phrase|code)|(?<![a-z])(?:pwd|pswd?|passw))
         | (?P<short>(?<![a-z])(?:pass|pw))
         | (?P<code>\b(?:otp|pin(?:\ code|\ number)?|cv[vc]2?
            |(?:security|alarm|door|gate|safe|lock|lockbox|keypad|entry|access|verification)\ code))
         | (?:secret|token|(?<![a-z])auth|(?:api|access|secret|private|license|account)[ _-]?key|(?<![a-z])key))
        (?:\ for\ (?:[\w.@-]{1,40}\ ){0,2}?[\w.@-]{1,40}(?=:|\ is))?
        (?P<link>["']?[ \t]{0,4}[:=][ \t]{0,4}|(?:\ (?:is|was|to)|,?\ it(?:\ is|['\u2019]?s))(?:\ now)?:?\ |\ )
        (?=(?P<value>"[^"\n]{1,200}"|'[^'\n]{1,200}'|\S{1,4000}))""",
    re.VERBOSE | re.IGNORECASE,
)
_LOGIN = re.compile(r"(?i)\b(?:user(?:name)?|login|wi-?fi|account|admin)\b")
# What follows "my password is" when it is not the password.
_STATE = re.compile(
    r"(?i)[a-z]+(?:ed|ing|ly)|not?|an?|the|my|your|too|so|very|in|on|at|still|now|also|just|about|wrong|weak"
    r"|strong|long|short|(?:in)?(?:correct|valid|secure)|safe|fine|ok|okay|right|old|new|lost|gone|empty|blank"
    r"|stolen|broken|hidden|forgotten|reset|set|different|same|what|that|this|it|none|null|true|false|str|string"
)

_EMAIL = re.compile(r"(?<![\w.%+-])[\w.%+-]++@(?:[\w-]{1,63}+\.){1,8}[^\W\d_]{2,24}")
_PHONE = re.compile(
    r"""(?<![\w+.#/-])(?:
        \+[1-9](?:[ .()-]{0,2}\d){7,14}
      | (?:1[ .-])?(?:\(\d{3}\)[ .-]?|\d{3}[ .-])\d{3}[ .-]\d{4}
      | \(?0[1-9]\d{1,3}\)?[ -]\d{3,4}[ -]?\d{3,4}
      | 0[1-9](?:[ .]\d\d){4}
    )(?![\w]|[.-]\d)""",
    re.VERBOSE,
)
_LABELLED_PHONE = re.compile(
    r"(?i)(\b(?:(?:tele)?phone|mobile|cell|tel|whatsapp|my number|(?:call|text|reach) me)"
    r"(?: number| no\.?)?(?: is| at| on)?[:.]? {1,2})(?!\d{4}-\d\d-\d\d)\d(?:[ .-]?\d){6,14}(?!\w)"
)


def mask(text: str, settings: Mask) -> str:
    """Masking a masked text changes nothing."""
    # A mask can bring to light what it was glued to. The limit keeps a chain of those from taking long.
    for _ in range(_MAX_PASSES):
        before, text = text, _masked(text, settings)
        if text == before:
            break
    return text


def masked_values(values: dict[str, Any], settings: Mask) -> dict[str, Any]:
    """Masks a tool's arguments, by path. One that is all secret is left out, so that no mask becomes a fact."""
    masked = {path: _masked_value(path.rpartition(".")[2], value, settings) for path, value in values.items()}
    return {path: value for path, value in masked.items() if value not in MASKS}


def _masked_value(name: str, value: Any, settings: Mask) -> Any:
    if isinstance(value, dict):
        return {key: _masked_value(key, inner, settings) for key, inner in value.items()}
    if isinstance(value, list):
        return [each for inner in value if (each := _masked_value(name, inner, settings)) not in MASKS]
    if not isinstance(value, str | int) or isinstance(value, bool):
        return value
    # The argument's name is its label, as in `password: ...`.
    label = f"{name}: " if _has_label(name.lower()) else ""
    masked = mask(f"{label}{value}", settings).removeprefix(label)
    return value if masked == str(value) else masked


def _masked(text: str, settings: Mask) -> str:
    """Makes one pass. Each cheap test spares ordinary text a slow expression."""
    if _KEY_HINT.search(text):
        text = _KEY.sub(SECRET, text)
    if "-----BEGIN" in text:
        text = _PRIVATE_KEY.sub(SECRET, text)
    if "://" in text:
        text = _URL_PASSWORD.sub(rf"\1{SECRET}", text)
    if _NUMBER_HINT.search(text):
        text = _LABELLED_SSN.sub(rf"\1{SSN}", _SSN.sub(SSN, _without_ibans(text)))
        text = _DIGIT_GROUPS.sub(_without_cards, text)
    if _has_label(text.lower()):
        text = _without_labelled_secrets(_AUTHORIZATION.sub(rf"\1{SECRET}", text))
    if settings.emails and "@" in text:
        text = _EMAIL.sub(EMAIL, text)
    if settings.phones and _DIGITS.search(text):
        text = _LABELLED_PHONE.sub(rf"\1{PHONE}", _PHONE.sub(PHONE, text))
    return text


def _has_label(lower: str) -> bool:
    for hint in _LABEL_HINTS:
        if hint in lower:
            return True
    return "pin" in lower and "pin" in lower.replace("ping", "")


def _without_ibans(text: str) -> str:
    """Masks each IBAN, which ends with the group at which its check digits first hold."""
    kept, done, start = [], 0, 0
    while found := _IBAN.search(text, start):
        start, number = found.start() + 4, ""
        for part in _IBAN_PART.finditer(text, found.start(), found.end() + 1):
            number += part[0]
            if _is_iban(number):
                kept += [text[done : found.start()], IBAN]
                done = start = part.end()
                break
    return "".join(kept) + text[done:]


def _is_iban(number: str) -> bool:
    if len(number) < _SHORTEST_IBAN or sum(map(str.isdigit, number)) < _FEWEST_IBAN_DIGITS:
        return False
    # A hash in lower case passes the check once in 97 times.
    if len(number) >= 32 and number.islower():
        return False
    return int("".join(str(int(each, 36)) for each in number[4:] + number[:4])) % 97 == 1


def _without_cards(run: re.Match[str]) -> str:
    """Masks the cards in a run of numbers, which may also hold a year or a security code."""
    text = run[0]
    if len(text) < _SHORTEST_CARD:
        return text
    groups = list(_DIGITS.finditer(text))
    kept, done = [], 0
    for index, first in enumerate(groups):
        if first.start() < done or len(first[0]) < 4 or first[0][0] not in "23456":
            continue
        digits = ""
        for last in groups[index : index + 5]:
            digits += last[0]
            if _ISSUED.fullmatch(digits) and _passes_luhn(digits):
                kept += [text[done : first.start()], CARD]
                done = last.end()
                break
    return "".join(kept) + text[done:]


def _passes_luhn(digits: str) -> bool:
    doubled = digits[-2::-2].translate(str.maketrans("0123456789", "0246813579"))
    return sum(map(int, digits[::-2] + doubled)) % 10 == 0


def _without_labelled_secrets(text: str) -> str:
    kept, done = [], 0
    while match := _LABELLED.search(text, done):
        value = match["value"].rstrip(".,;?)}") or match["value"]
        is_secret = not any(hidden in value for hidden in MASKS) and _is_secret(match, value)
        kept += [text[done : match.end()], SECRET * is_secret]
        done = match.end() + len(value) * is_secret
    return "".join(kept) + text[done:]


def _is_secret(label: re.Match[str], value: str) -> bool:
    bare = value.strip("\"'!")
    has_digit = _DIGITS.search(bare) is not None
    if label["code"]:
        return bare.isdigit() and 3 <= len(bare) <= 8
    if label["short"] and "=" not in label["link"]:
        # "First pass: tidy up" and "my bus pass is new" hold no password.
        is_odd = len(bare) >= 6 and (has_digit or not bare.replace("-", "").isalnum())
        is_named = label["short"].lower() == "pw" or _LOGIN.search(
            label.string, max(0, label.start() - 60), label.start()
        )
        is_given = label["link"] not in (" ", " to ") and len(bare) >= 3 and not _STATE.fullmatch(bare)
        return (is_odd and (bool(is_named) or not bare[0].isdigit())) or (bool(is_named) and is_given)
    if label["short"]:
        return len(bare) >= 3 and bare.lower() not in ("true", "false", "none", "null")
    if not label["password"]:
        is_assigned = "=" in label["link"] or ":" in label["link"]
        is_specific = not label[0].lower().startswith("key")
        if is_assigned and is_specific:
            return len(bare) >= 16 or (len(bare) >= 6 and has_digit and not bare.isdigit())
        return len(bare) >= (12 if is_specific else 20) and has_digit
    if label["link"] in (" ", " to "):
        return len(bare) >= 6 and has_digit
    return len(bare) >= 3 and ("=" in label["link"] or not _STATE.fullmatch(bare))
