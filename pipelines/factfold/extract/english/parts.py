"""Splits a sentence into parts that can be read alone, and takes off what only leads into them."""

import re
from typing import NamedTuple

from factfold.extract.english.casual import opens_a_question, with_pause, with_subject
from factfold.extract.english.clauses import stated_end
from factfold.extract.english.others import other_at
from factfold.extract.english.words import Words, listed

_BREAKS = frozenset([",", ";", "-", "\u2013", "\u2014", "and", "but", "so"])
_SKIPPED = listed("lead_ins") - {"please", "remember", "note", "no"} | _BREAKS | {":", "!", "."}
_SUBORDINATE = listed("subordinate")
_ASKING = listed("question_openers") - {
    "which",
    "who",
    "where",
    "whose",
    "is",
    "are",
    "am",
    "was",
    "were",
    "do",
}
_ORDERS = listed("order_verbs")
_VERBS = listed("verbs")
_CORRECTION = re.compile(
    r"(?:(?:no|nope|wait|oops|actually|correction|(?:small|quick|one) (?:correction|update)|update|scratch that|my bad"
    r"|my mistake|(?:that|this|it) is (?:wrong|incorrect|not (?:right|correct)|out of date|outdated|a mistake)"
    r"|you (?:are|were|got (?:it|that)|have (?:it|that)|have got (?:it|that)) (?:wrong|mistaken|backwards)|wrong"
    r"|i (?:was wrong|misspoke|made a mistake|(?:have )?changed my mind)(?: earlier| before)?|to be clear|to clarify"
    r"|change of plans?|on second thoughts?|(?:it )?turns out(?: that)?|sorry|in fact|to be honest"
    r"|as of (?:today|now|yesterday|(?:this|last) \w+)(?!(?: ,)? i am (?:with|at) ))"
    r"(?: [,:;.!\u2013\u2014-]| (?=(?:i|we|my|our|the) ))\s?)+"
)
# It only leads from the talk so far to what the speaker has to say.
_BRIDGE = re.compile(
    r"(?:(?:speaking|talking) (?:of|about) (?:\S+ ){1,9}?|(?:that|which|it|this) reminds me |by the way |you know "
    r"|on (?:a|another|that) (?:\S+ )?note |for (?:context|example) |it is no secret )(?:,|that) (?=\w)"
    r"|(?:i )?(?:just )?(?:found out|learned|discovered)(?: that)? (?=i |my )"
)
_REJECTION = re.compile(
    r"not (?!really|yet|much|sure|quite|bad|at all|only|exactly|today|now)(\w+(?: \w+)?) , (?=i |we )"
)
_DENIAL = re.compile(
    r"(?:i (?:never|did not) (?:said|say|told you|tell you)|it is (?:not true|no_longer true|not the case|false)"
    r"|i was wrong (?:to say|when i said)|(?:why do you think|who (?:told you|said)|stop (?:saying"
    r"|assuming)))(?: that)? (?=i |my |we )"
    r"|you (?:said|say|think|keep saying|seem to think|have it|wrote)(?: that)? (?=i .*but (?:i (?:do"
    r"|am) not|that is (?:wrong|not)))"
)


class Part(NamedTuple):
    """A piece of a sentence, from `first` to `last`. Its words from `stated` on are asked, supposed or reported."""

    text: Words
    quote: str
    first: int
    last: int
    stated: int
    is_correction: bool
    # It follows "I never said that".
    is_denied: bool
    # X, where it follows "not X,".
    rejected: str = ""


def parts_of(sentence: Words, quote: str) -> list[Part]:
    sentence = with_pause(sentence)
    start, is_correction = _after_lead_in(sentence, 0)
    rejected = _REJECTION.match(sentence.plain_from(start))
    start += rejected[0].count(" ") if rejected else 0
    denial = _DENIAL.match(sentence.plain_from(start))
    start += denial[0].count(" ") if denial else 0
    rest = sentence.spliced(0, start) if start else sentence
    stated = start + (len(rest.words) if denial else stated_end(rest))
    parts: list[Part] = []
    while start < len(sentence.words):
        end = _part_end(sentence, start, stated)
        if end - start == len(sentence.words):
            first, last, typed = 0, len(quote), sentence
        else:
            first, last = sentence.spans[start][0], sentence.spans[end - 1][1]
            typed = Words.of(sentence.text[first:last])
        stated_here = min(max(stated - start, 0), len(typed.words))
        text = (
            _as_meant(typed, sentence, end)
            if stated_here and not (parts and _goes_on(sentence, start))
            else typed
        )
        stated_here += len(text.words) - len(typed.words)
        is_denied = bool(denial) and not parts
        old = rejected[1] if rejected and not parts else ""
        parts.append(Part(text, quote[first:last], first, last, stated_here, is_correction, is_denied, old))
        start, is_corrected = _after_lead_in(sentence, end)
        is_correction |= is_corrected
    return parts


def _as_meant(part: Words, sentence: Words, end: int) -> Words:
    """Supplies a subject. "As a nurse, what should I ..." is about the speaker, and "As a nurse, explain" is not."""
    if part.words[:2] in (["as", "a"], ["as", "an"]) and "i" in sentence.words[end:]:
        return part.spliced(0, 1, ["i", "am"])
    return with_subject(part)


def _goes_on(sentence: Words, start: int) -> bool:
    return sentence.at(start - 1) == "and"


def _after_lead_in(text: Words, start: int) -> tuple[int, bool]:
    is_correction = False
    while start < len(text.words):
        rest = text.plain_from(start)
        if correction := _CORRECTION.match(rest):
            start += len(correction[0].split())
            is_correction = is_correction or correction[0].split()[0] != "sorry"
        elif bridge := _BRIDGE.match(rest):
            start += bridge[0].count(" ")
        elif text.at(start) in _SKIPPED:
            is_correction |= text.at(start) in ("now", "nowadays", "actually")
            start += 1
        else:
            break
    return start, is_correction


def _part_end(text: Words, start: int, stated: int) -> int:
    words = text.words
    if _BREAKS.isdisjoint(words):
        return len(words)
    awaits_main_clause = words[start] in _SUBORDINATE
    for index in range(start + 1, len(words) - 2):
        if words[index] not in _BREAKS:
            continue
        following = index + 1
        while text.at(following) in _SKIPPED:
            following += 1
        is_asked = index <= stated <= following and ("?" in words or opens_a_question(text, following))
        if is_asked and words[start] not in ("if", "when", "whenever"):
            return index
        if index > start + 1 and _opens_a_part(text, start, index, following):
            if not awaits_main_clause:
                return index
            awaits_main_clause = words[index] != ","
    return len(words)


def _opens_a_part(text: Words, start: int, joiner: int, index: int) -> bool:
    word = text.at(index)
    if word in ("i", "we"):
        is_joint_subject = (
            text.at(joiner) == "and" and text.at(start) in ("my", "our") and joiner - start <= 3
        )
        return not (is_joint_subject and _VERBS.isdisjoint(text.words[start:joiner]))
    if word in ("my", "our"):
        return bool(other_at(text, index)) or not _VERBS.isdisjoint(text.words[index + 2 : index + 5])
    if word in ("always", "never"):
        return text.at(start) not in ("i", "we", "they", "he", "she", "my") or text.at(joiner) != "and"
    if word in ("that", "this") and text.at(index + 1) == "is":
        return True
    is_after_pause = text.at(joiner) != "and" and text.at(start) in ("i", "we", "my", "our")
    is_order = word in _ORDERS and "so" in text.words[joiner:index]
    is_question = word in _ASKING or (word in ("is", "are", "do") and text.words[-1] == "?")
    return (
        word in ("please", "pls")
        or opens_a_question(text, index)
        or (is_after_pause and (is_order or is_question))
    )
