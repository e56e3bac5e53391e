"""Standing instructions, and the earlier ones that they reverse or replace."""

import re
from typing import NamedTuple

from factfold.extract.english.words import GAP, Words, listed
from factfold.text.gist import choice_of, is_negation

_VERBS = listed("order_verbs")
_PEP = listed("pep")
_NOT_ORDERS = listed("not_orders", "verbs", "prepositions", "stops", "past", "of_the_moment", "tastes")
_MANNER = listed("manner")
_IDIOMS = {tuple(pair.split("_")) for pair in listed("idioms")}
_LIGHT = listed("light_verbs")
_ONWARD = r"from (?:now|here|today|this point) on(?:wards?| out)?|from now|going forward|in (?:the )?future|henceforth"
_ASKING = (
    r"(?:(?:please|pls|just|kindly|go ahead|and|also|you (?:should|must|need to|have to)|(?:can|could|would|will) you"
    r"|i (?:want|need|would like|would prefer) you to|(?:remember|be sure|do not forget) to|make sure (?:to|you)"
    rf"|(?P<onward>{_ONWARD}|by default|as a rule)|,) )*"
)
_ORDER = re.compile(
    rf"{_ASKING}(?P<order>(?P<when>(?:when|whenever|if|every time|each time|any time|anytime|before|after|for|in)"
    r" [^,]+? (?:, |(?=always |never |please )))?(?:(?:please|just|you should) )*"
    r"(?P<mark>always |never (?:ever )?|do not ever )?(?:do not |only |stop |quit |avoid )?(?P<verb>\S+).*)"
)
_STANDING = re.compile(
    rf"\b(?:{_ONWARD}|by default|at all times|every time|each time|whenever|ever again|anymore"
    r"|(?:in|for|with|to) (?:all|every) (?:of )?(?:your |my |future )?(?:answers?|repl\w+|responses?|messages?))\b"
    r"|^(?:address|refer to) me (?:as|by)"
    r"|^(?:when|if) i (?:ever |ask|say|mention|share|paste|send|request|give you|type|write)"
)
_RELEASE = re.compile(
    r"(?:you (?:no_longer|do not) (?:need|have) to|(?:there is )?no (?:more )?need (?:to|for)|you (?:can|may) "
    r"(?:stop|skip|drop|quit)|i (?:no_longer|do not) (?:need|want) you to|you need not|no more|enough with"
    r"|(?:please )?(?:drop|cancel|scrap|lift|remove|ignore|forget) (?:the|that|my) (?:rule|instruction) "
    r"(?:about|on|to)|(?:please )?(?:drop|cancel|scrap|lift|ignore|forget) (?:the|that|my)(?=.* (?:rule|instruction)\b)"
    r"|(?:please )?(?:drop|lose|skip) the(?=.* (?:anymore|from now on)))"
    r" (?P<lifted>.+)"
    r"|(?:you (?:can|may)|feel free to|it is (?:now )?(?:ok|okay|fine) to|you are (?:now )?(?:allowed|free) to)"
    r" (?P<allowed>.+)|(?P<welcome>.+) (?:is|are) (?:fine|ok|okay|allowed) (?:now|again|from|going)\b.*"
)
_SINCE_NOW = re.compile(rf"\b(?:now|again|after all|{_ONWARD})\b")
_TAIL = re.compile(rf"(?: (?:[,.!?]|please|thanks|thank you|ok|okay|btw|{_ONWARD}))+$")
_ASIDE = re.compile(rf" (?:[,;-]|because|since) .*|\b(?:{_ONWARD}|by default|do not|at all times)\b")
_MANNERLY = re.compile(
    r"\b(?:call|calling|address|(?:talk|speak|write) to|with) me\b|^(?:when|before|if) you\b|^ask .*before"
)
_OBJECT = re.compile(r" (?:the|my|our|any|me) ")
_INSTEAD = re.compile(r" (?:, )?(?:instead of|rather than|(?<=, )not) (.+)")


class Order(NamedTuple):
    """An order's place among the words. Unless it `is_standing` by its wording, it may be for this once."""

    start: int
    end: int
    is_standing: bool
    # It is about how the agent should speak or work, and not about one task.
    is_on_manner: bool


def order_in(text: Words) -> Order | None:
    found = _ORDER.match(text.plain)
    if not found or not _is_verb(found):
        return None
    wording = _TAIL.sub("", found["order"])
    start = text.plain.count(" ", 0, found.start("order"))
    rest = text.plain[found.end("verb") : found.start("order") + len(wording)].split()
    is_unclear = rest[:1] in (["it"], ["that"], ["this"], ["them"]) and not found["when"] and len(rest) < 2
    is_bare = not rest and not found["verb"].startswith("apologi")
    if is_unclear or is_bare or not _PEP.isdisjoint(rest) or (found["verb"], *rest[:1]) in _IDIOMS:
        return None
    is_standing = bool(found["mark"] or found["onward"] or _STANDING.search(found["order"]))
    is_on_manner = "?" not in text.words and bool(
        not _MANNER.isdisjoint(text.words) or _MANNERLY.search(wording)
    )
    return Order(start, start + wording.count(" ") + 1, is_standing, is_on_manner)


def _is_verb(found: re.Match[str]) -> bool:
    word, before = found["verb"], found.string[: found.start("verb")]
    if not before.endswith(("stop ", "quit ", "avoid ")):
        # An unknown word after "never" is a verb if an object follows.
        takes_object = bool(found["mark"] and _OBJECT.match(found.string, found.end("verb")))
        return word in _VERBS or (
            takes_object and word not in _NOT_ORDERS and not word.endswith(("ed", "ing", "s"))
        )
    root = word.removesuffix("ing")
    return before.endswith("avoid ") or (
        root != word and not _VERBS.isdisjoint([root, root + "e", root[:-1]])
    )


def released(text: Words) -> str | None:
    """The instruction that "you no longer need to ..." or "you can ... again" lifts."""
    if not (found := _RELEASE.match(text.plain)):
        return None
    if found["lifted"]:
        return _essence(found["lifted"].split()) or None
    allowed = _essence((found["allowed"] or found["welcome"]).split())
    return f"not {allowed}" if allowed and _SINCE_NOW.search(text.plain) else None


def is_reversal(text: Words) -> bool:
    """Even an order that is not kept can end one that was."""
    return not {"stop", "quit", "instead", "again"}.isdisjoint(text.words) or "back to" in text.plain


def overruled(order: str) -> list[str]:
    """The words of the instructions that cannot stand beside this one."""
    ended = [_essence(old[1].split())] if (old := _INSTEAD.search(order)) else []
    words = _INSTEAD.sub("", order).split()
    if not (essence := _essence(words)):
        return []
    if any(map(is_negation, words)):
        return [essence]
    ended.append(f"not {essence}")
    # "Answer in English" replaces an answer in any other language.
    general = [name if (name := choice_of(word)) and name != "date" else word for word in essence.split()]
    if general != essence.split():
        ended.append(" ".join(general))
    return [words for words in ended if words]


def _essence(words: list[str]) -> str:
    """Without the verbs that people swap freely: to use, add or include emojis."""
    plain = " ".join(words)
    if words[:1] and words[0] not in ("when", "whenever", "if", "for", "in", "before", "after"):
        plain = _ASIDE.sub("", plain)
    kept = [word for word in plain.split() if word[0].isalnum() and word not in _LIGHT and word != GAP]
    return " ".join(word for word in kept if not is_negation(word))
