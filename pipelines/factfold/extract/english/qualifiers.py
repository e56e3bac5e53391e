"""Tells when a typed fact would say something else than its clause does."""

import re

from factfold.extract.english.matching import Match
from factfold.extract.english.phrases.nouns import is_content
from factfold.extract.english.words import Words, listed

# What follows such an object can narrow it: "fish as pets", "films made before 1980".
_OPEN_ENDED = ("taste", "preferred", "activity", "deed", "infinitive", "practice", "titles")
_NEXT_CLAUSE = listed("main_verbs", "verbs", "changes", "tastes", "lead_ins", "fillers") | {
    "i",
    "we",
    "my",
    "it",
}
_VERBS = listed("verbs")
_HARMLESS = re.compile(
    r"(?:(?:too|as well|also|a lot|lots|so much|very much|very|most|the most|best|now|nowadays|these days|again|anymore"
    r"|at all|btw|lol|haha|though|tbh|either|in general|for fun|for a living|as a hobby|in my (?:free|spare) time"
    r"|all the time|sometimes|often|daily|regularly|every \S+|(?:on|at) (?:the )?weekends?|whenever i can"
    r"|more than anything|a great deal|of all|ever|myself|anyway|after all|for (?:\S+ )?(?:years|months|ages))(?: |$))*"
    r"(?:$|[^\w\s,'\ufffc]|(?:because|since|cause|due to|so|but|i|my|which|instead|rather than|more than|than|it is"
    r"|as (?:i|it|they))\b|(?P<joiner>, and|, or|,|and|or)(?: |$))"
)
# When or how an ending came about, or what took its place.
_WHEN = re.compile(
    r"^(?:(?:yesterday|today|recently|for good|completely|altogether|entirely|(?:last|this) (?:week|month|year)\w*"
    r"|on \w+day|in (?:20\d\d|january|february|march|april|may|june|july|august|\w+ber)|(?:\S+ ){1,4}ago)(?: |$))*"
    r"(?:(?:to|after (?:my|the|\d+)) .*)?"
)
_FOR_A_WHILE = re.compile(
    r"\b(?:until|till?|temporarily|for (?:now|the (?:moment|time being|summer|winter|holidays|day|night)"
    r"|a (?:while|bit|few \S+|couple|day|week|month))(?! now))\b"
)
_IN_A_SENSE = re.compile(
    r"(?:, )?(?:at this point|apparently|basically|practically|in my (?:throat|head|dreams))\b"
)
_ON_THE_SIDE = re.compile(
    r"\b(?:(?:i|we|am) also|on the side|(?:most|some) days|sometimes|second (?:job|home)"
    r"|half (?:of )?the (?:year|time|week)"
    r"|(?:on|at|during|in) (?:the )?(?:weekends?|\w+days|summers?|winters?|evenings))\b"
)


def is_qualified(text: Words, match: Match, *, is_denied: bool = False) -> bool:
    if match.meaning.op == "retract":
        return match.meaning.wording[-1].startswith("{object") and not adds_nothing(text, match.end)
    rest = " ".join(text.words[match.end :])
    if not match.names and match.meaning.wording[0] not in ("my", "our") and _is_for_a_while(text, rest):
        return True
    if _IN_A_SENSE.match(rest):
        return True
    if not match.meaning.is_many and match.kind != "proper" and _ON_THE_SIDE.search(text.plain):
        return True
    if match.kind not in _OPEN_ENDED and not is_denied:
        return False
    if match.kind == "preferred" and rest.startswith(("to ", "over ")):
        return False
    harmless = not rest.startswith((":", "(", "/")) and _HARMLESS.match(rest)
    if not harmless or _shares_a_noun(text, match):
        return True
    following = match.end + len(harmless[0].split())
    # After a comma or an "and" the object may go on: "long, boring drives".
    return bool(harmless["joiner"]) and not is_denied and _continues(text, following, harmless["joiner"])


def adds_nothing(text: Words, index: int) -> bool:
    """Returns whether an ending is whole at this word. In "I quit tea after dinner" it is not."""
    rest = _WHEN.sub("", " ".join(text.words[index:]))
    return bool(_HARMLESS.match(rest)) and not re.match(
        r"(?:, )?(?:but )?(?:only|except|just|not yet|every)\b", rest
    )


def _is_for_a_while(text: Words, rest: str) -> bool:
    is_lasting = "have" in text.words[:3] and "for" in text.words
    return not is_lasting and bool(_FOR_A_WHILE.search(rest) or _FOR_A_WHILE.match(text.plain))


def _continues(text: Words, index: int, joiner: str) -> bool:
    word = text.at(index)
    if text.at(index + 1) in _VERBS:
        return False
    if joiner == ",":
        return word in ("only", "except", "unless", "if", "when", "with", "without") or (
            is_content(text, index) and word not in _NEXT_CLAUSE and not text.is_capitalized(index)
        )
    return is_content(text, index) and word not in _NEXT_CLAUSE


def _shares_a_noun(text: Words, match: Match) -> bool:
    """Returns whether the first item borrows the last one's noun, as in "Thai and Indian food"."""
    *earlier, last = match.objects
    if last.end - last.start == 1:
        return False
    singles = [text.at(item.start) for item in earlier[-1:] if item.end - item.start == 1]
    return any(not word.endswith(("s", "ing")) for word in singles) and not text.at(last.start).endswith(
        "ing"
    )
