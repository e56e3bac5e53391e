"""Reads orders to the agent: whether one is meant to last, and which earlier one it lifts by name."""

import re
from typing import NamedTuple

from factfold.extract.english.words import Words, listed

_VERBS = listed("order_verbs")
_PEP = listed("pep")
_NOT_ORDERS = listed("not_orders", "verbs", "prepositions", "stops", "past", "of_the_moment", "tastes")
_ANSWERS = listed("all_answers")
_MANNER = listed("manner", "all_answers")
_IDIOMS = {tuple(pair.split("_")) for pair in listed("idioms")}
_ONWARD = r"from (?:now|here|today|this point) on(?:wards?| out)?|from now|going forward|in (?:the )?future|henceforth"
_ASKING = (
    r"(?:(?:please|pls|just|kindly|go ahead|and|also|you (?:should|must|need to|have to)|(?:can|could|would|will) you"
    r"|i (?:want|need|would like|would prefer) you to|i would (?:appreciate|like|prefer) it if you"
    r"|(?:remember|be sure|do not forget) to|make sure (?:to|you)"
    rf"|(?P<onward>{_ONWARD}|by default|as a rule)|,) )*"
)
_ORDER = re.compile(
    rf"{_ASKING}(?P<order>(?P<when>(?:when|whenever|if|every time|each time|any time|anytime|before|after|for|in)"
    r" [^,]+? (?:, |(?=always |never |please )))?(?:(?:please|just|you should) )*"
    r"(?P<mark>always |never (?:ever )?|do not ever )?(?P<stop>do not |only |stop |quit |avoid )?(?P<verb>\S+).*)"
)
_IS_ONWARD = re.compile(rf"\b(?:{_ONWARD})\b")
_STANDING = re.compile(
    r"\b(?:by default|at all times|every time|each time|whenever|ever again|anymore"
    r"|(?:in|for|with|to) (?:all|every) (?:of )?(?:your |my |future )?(?:answers?|repl\w+|responses?|messages?))\b"
    r"|^(?:address|refer to) me (?:as|by)"
    r"|^(?:when|if) i (?:ever |ask|say|mention|share|paste|send|request|give you|type|write)"
)
_RELEASE = re.compile(
    r"(?:you (?:no_longer|do not) (?:need|have) to|i (?:no_longer|do not) (?:need|want) you to|you can stop)"
    r" (?P<lifted>.+)"
    r"|(?:you (?:can|may)|feel free to|it is (?:now )?(?:ok|okay|fine) to|you are (?:now )?(?:allowed|free) to)"
    rf" (?P<allowed>.+?) (?:now|again|after all|{_ONWARD})\b"
    r"|(?:there is )?no (?:more )?need (?:to|for) .*\b(?:anymore|now)|no more |enough with |you can (?:skip|drop|quit) "
    r"|(?:please )?(?:drop|cancel|scrap|lift|remove|ignore|forget) (?:the|that|my) .*\b(?:rule|instruction)\b"
    r"|(?:please )?(?:go|switch) back to |.+ (?:is|are) (?:fine|ok|okay|allowed) (?:now|again|from|going)\b"
)
_TAIL = re.compile(r"(?: (?:[,.!?]|please|thanks|thank you|ok|okay|btw))+$")
_SINCE_NOW = re.compile(rf" (?:anymore|again|{_ONWARD})$")
_MANNERLY = re.compile(
    r"\b(?:call|calling|address|(?:talk|speak|write) to|with) me\b|^(?:when|before|if) you\b|^ask .*before"
    r"|^give me .* not "
)
_OBJECT = re.compile(r" (?:the|my|our|any|me) ")
_OF_THE_TASK = re.compile(r"\b(?:this|these|it|that|following|above|below|here)\b")


class Order(NamedTuple):
    """An order, with its place among the words."""

    start: int
    end: int
    # It has a lasting cue, such as "always".
    is_standing: bool = False
    # Its cue is one that no single task has, such as "from now on".
    is_onward: bool = False
    # It is about how the agent should speak or work, and not about one task.
    is_on_manner: bool = False
    # It is about all of the agent's answers.
    is_general: bool = False
    # It stops or lifts something.
    is_reversal: bool = False
    # The instruction that says just the opposite.
    ends: str | None = None


def order_in(text: Words) -> Order | None:
    if release := _RELEASE.match(text.plain):
        mark, words = ("always", release["lifted"]) if release["lifted"] else ("never", release["allowed"])
        is_lasting = not _OF_THE_TASK.search(text.plain) or "rule" in text.words
        return Order(0, len(text.words), is_reversal=is_lasting, ends=words and _opposite(mark, words))
    found = _ORDER.match(text.plain)
    if not found or not (verb := _verb(found)):
        return None
    wording = _TAIL.sub("", found["order"])
    rest = text.plain[found.end("verb") : found.start("order") + len(wording)].split()
    is_unclear = rest[:1] in (["it"], ["that"], ["this"], ["them"]) and not found["when"] and len(rest) < 2
    is_bare = not rest and not verb.startswith("apologi")
    if is_unclear or is_bare or not _PEP.isdisjoint(rest) or (verb, *rest[:1]) in _IDIOMS:
        return None
    start = text.plain.count(" ", 0, found.start("order"))
    is_onward = bool(_IS_ONWARD.search(text.plain))
    is_standing = bool(is_onward or found["mark"] or found["onward"] or _STANDING.search(found["order"]))
    is_general = "?" not in text.words and not _OF_THE_TASK.search(wording)
    is_stopped = found["stop"] in ("stop ", "quit ") and is_general
    is_negative = found["stop"] not in (None, "only ") or found["mark"] not in (None, "always ")
    is_plain = (is_standing or is_stopped) and not found["when"] and found["stop"] != "only "
    return Order(
        # "From now on" stays with its order, to say that it replaces something.
        text.plain.count(" ", 0, found.start("onward")) if found["onward"] else start,
        start + wording.count(" ") + 1,
        is_standing,
        is_onward,
        not _MANNER.isdisjoint(text.words),
        is_general and bool(not _ANSWERS.isdisjoint(text.words) or _MANNERLY.search(wording)),
        is_stopped or (is_standing and not {"anymore", "instead", "again"}.isdisjoint(rest)),
        _opposite("always" if is_negative else "never", " ".join([verb, *rest])) if is_plain else None,
    )


def _opposite(mark: str, words: str) -> str:
    first, space, rest = _SINCE_NOW.sub("", _TAIL.sub("", words)).partition(" ")
    return f"{mark} {_uninflected(first) or first}{space}{rest}"


def _uninflected(word: str) -> str | None:
    """Gives "use" for "using"."""
    root = word.removesuffix("ing")
    return next((form for form in (root, root + "e", root[:-1]) if root != word and form in _VERBS), None)


def _verb(found: re.Match[str]) -> str | None:
    word = found["verb"]
    if found["stop"] in ("stop ", "quit ", "avoid "):
        return _uninflected(word) or (word if found["stop"] == "avoid " else None)
    # An unknown word after "never" is a verb if an object follows.
    takes_object = bool(found["mark"] and _OBJECT.match(found.string, found.end("verb")))
    is_new = takes_object and word not in _NOT_ORDERS and not word.endswith(("ed", "ing", "s"))
    is_new |= "it if you" in found.string and word.endswith("ed")
    return word if word in _VERBS or is_new else None
