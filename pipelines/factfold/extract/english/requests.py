"""Requests to forget something or not to store it, and requests to remember."""

import re
from typing import Literal, NamedTuple

from factfold.extract.english.words import Words, listed
from factfold.text.gist import gist_of, topic_words

_CUES = listed("forget_cues")
_PARTICULARS = listed("particulars")
_FRAMING = listed("framing")
_OF_THE_TASK = listed("vague") | listed("of_the_task")

_PLEASE = (
    r"(?:^|(?<=[,;:(-] )|(?<=but )|(?<=and )|(?<=so )|(?=please |(?:can|could|would) you ))"
    r"(?:(?:please|pls|just|kindly|now|also|actually|go ahead and|(?:can|could|would|will) you|you (?:can|should|must)"
    r"|i (?:want|need|would like|am asking) you to|i would (?:rather|prefer)(?: that| it if| if)? you(?: to)?"
    r"|make sure (?:to|you)|let 's) )*"
)
_KEEP = r"(?:stor|sav|remember|record|keep|log|logg|retain|memori[sz]|not|track|hold on to|hang on to|writ|put|add)"
_REQUEST = re.compile(
    rf"""{_PLEASE.replace(" ", "[ ]")}(?:
        (?P<erase>forget|unlearn|erase|delete|remove|wipe|scrub|purge|clear|drop|discard|strike|scratch|disregard
          |ignore|get\ rid\ of|take(?=.*\ (?:out\ of|off)\ )|pretend(?=\ i\ (?:never|did\ not)\ (?:sa|t[oe]l|ment)))
      | (?:do\ not(?:\ ever)?|never|stop|not|did\ not|(?:should|must)\ not|no\ need\ to
          |i\ (?:do\ not|no_longer)\ want\ you(?:\ to)?)\ (?P<keep>{_KEEP.replace(" ", "[ ]")}|know)(?:e|ing)?
    )(?:\ (?P<rest>.*))?$""",
    re.VERBOSE,
)
_UNWANTED = re.compile(
    r"i (?:do not want|would rather not have|want|would like) (?P<rest>.+?) (?:to be |being )?"
    r"(?:(?<!i want )stored|saved|remembered|recorded|kept|logged|forgotten|(?:on|in) (?:the |my |your )?"
    r"(?:record|file|memory|profile)|(?:erased|deleted|removed|wiped) from (?:your|my) (?:memory|records?|profile))\b"
)
_IN_CONFIDENCE = re.compile(
    r"\boff[ -]the[ -]record\b|\b(?:just|stays?|strictly|is|this|that) between (?:us|you and me)\b"
    r"|\bnot (?:for|to be) (?:your |the )?(?:memory|record|stored|saved|remembered)\b"
    r"|\b(?:should|must) not be (?:stored|saved|remembered|recorded)(?: [,.!]|$)"
)
_REGRET = re.compile(
    r"\bi (?:should not have|should never have|wish i had (?:not|never)|regret|did not mean to) "
    r"(?:told you|tell you|telling you|mention\w*|said|shar\w+) (?P<rest>.+)"
)
_KEEP_OUT = re.compile(
    r"\b(?:keep|leave) (?P<rest>.+?) (?:out of|off) (?:your |my |the )?(?:memory|record|notes|profile)"
)
# The topic comes first: "What I said about my debts, please wipe it".
_FRONTED = re.compile(
    r"(?:(?:that|the|all th\w+) (?:\w+ )?(?:about|where)|(?:what|everything|anything) i (?:said|told you|mentioned)"
    r"|(?:about|regarding|as for)(?= my| what)) (?P<rest>.+?) [,:\u2013\u2014-] (?:please |just |(?:can|could) you )*"
    r"(?:forget|erase|wipe|delete|remove|do not (?:keep|store|save|remember)) (?:about |all of |all )?(?:it|that)\b"
)
_DELETE_THAT = re.compile(
    r"(?:(?:please|pls|actually|wait|oh|no|sorry|just|can you|could you|,) )*(?:delete|erase|wipe|unlearn) that"
    r"(?: (?:[,.!?]|please|pls|thanks))*$"
)
_MEMORY = re.compile(
    r"\b(?:(?:from|in|out of|off|to) (?:your (?:\S+ )?(?:memory|memories|records?|notes|files|database)|memory"
    r"|my (?:profile|record|file)|the record)|your (?:memory|memories|notes?|records?) (?:of|about|on|that)"
    r"|i (?:have |had |just |ever |never |did not |earlier )*(?:said|say|told|tell|mentioned|mention|shared|wrote)"
    r"|you (?:have |may have |might have )?(?:know|stored|saved|remember|learned|learnt|recorded|noted"
    r"|have (?:on|about))"
    r"|(?:fact|part|bit|memory|note|detail) (?:that|about|where) (?:i|my|me)"
    r"|(?:mentions?|memory|memories|records?|traces?|references?|info|information|data|details) (?:of"
    r"|about|to|on) (?:my|me)"
    r")\b|^(?:that|(?:every|any)thing (?:about|on|regarding|concerning|related to|to do with)) (?:i|my|me|we|our)\b"
)
_PERSONAL = re.compile(r"\b(?:i|my|me|we|our)\b")
_POINTING = re.compile(
    r"(?:(?:about|any of|all of|all|a (?:note|record) of|anything|everything) )*"
    r"(?:this|that|it|the (?:following|above|last)|my (?:last|previous)|what (?:i|follows|comes)|i"
    r"|anything|(?=[,.!:;]|$))"
)
_EVERYTHING = re.compile(
    r"(?!(?:that|this|it)\b).*(?:\b(?:everything|all|anything)\b(?!.* (?:just|this|that|above)\b)|about me|memory$)"
)
_TAIL = re.compile(
    r"(?:^| )(?:[,;:.!?(-]|but|because|since|as it|and (?:i|do|never|just|please|tell|find))(?: .*|$)"
)
_CLAUSE = re.compile(
    r"\b(?:i|my|we|our) (?!(?:have |had |just |ever |never )*(?:said|told|mentioned|shared|wrote))"
)
_REMEMBER = re.compile(
    r"(?:(?:please|just|and|also|(?:can|could) you|you(?: (?:can|should|may|must))?|i (?:want|need) you to) )*"
    r"(?:remember(?! when| how| to| the time)|(?:do not|not|never) forget(?! to)|(?:keep|bear) in mind"
    r"|(?:make a |take )?note"
    r"|for (?:future reference|the record|your records|next time)|(?:save|store|memori[sz]e) (?:this"
    r"|that)(?= [:,]| i| my))\b"
)


class Request(NamedTuple):
    """`about` is `words` for a named topic, `this` for what was just said, or `everything`."""

    about: Literal["words", "this", "everything"]
    # Where the request stands among the words, and where the words that name its topic do.
    start: int
    topic: tuple[int, int] = (0, 0)
    # It also covers what will be said, as "do not store" does.
    is_standing: bool = False
    # A bare "delete that" may be about the task at hand.
    is_doubtful: bool = False


def is_request_to_remember(text: Words) -> bool:
    return bool(_REMEMBER.match(text.plain))


def request_in(text: Words) -> Request | None:
    if _CUES.isdisjoint(text.words):
        return None
    plain = text.plain
    if _DELETE_THAT.match(plain):
        return Request("this", 0, is_doubtful=True)
    found = _FRONTED.match(plain) or _KEEP_OUT.search(plain) or _REGRET.search(plain) or _unwanted(plain)
    is_standing = bool(found)
    if not found and (found := _REQUEST.search(plain)):
        is_standing = bool(found["keep"])
        is_certain = bool(_MEMORY.search(found["rest"] or "")) or (found["keep"] or "").startswith(
            ("remem", "memo")
        )
        if not is_certain and not _is_about_memory(found):
            found = None
    if not found:
        aside = _IN_CONFIDENCE.search(plain)
        return Request("this", plain.count(" ", 0, aside.start()), is_standing=True) if aside else None
    start = plain.count(" ", 0, found.start())
    rest = _TAIL.sub("", found["rest"] or "")
    if not topic_words("note", named(rest.split())):
        if not is_standing and _EVERYTHING.match(rest):
            return Request("everything", start)
        return Request("this", start, is_standing=is_standing) if _POINTING.match(rest) else None
    first = plain.count(" ", 0, found.start("rest"))
    clause = _CLAUSE.search(rest)
    topic = (first + (rest.count(" ", 0, clause.start()) if clause else 0), first + rest.count(" ") + 1)
    return Request("words", start, topic, is_standing)


def named(words: list[str]) -> str:
    """Without the words that only frame a topic: "what I told you about my"."""
    return " ".join(word for word in words if word not in _FRAMING and word[0].isalnum())


def _unwanted(plain: str) -> re.Match[str] | None:
    found = _UNWANTED.search(plain)
    if not found or ("not" in found[0].split()[:4]) == bool(
        re.search("forgotten|from (?:your|my)", found[0])
    ):
        return None
    return found if _POINTING.fullmatch(found["rest"]) or _PERSONAL.search(found["rest"]) else None


def _is_about_memory(found: re.Match[str]) -> bool:
    """ "Delete my booking", "never store passwords in logs" and "forget it" are about the task at hand."""
    rest = _TAIL.sub("", found["rest"] or "")
    words = named(rest.split()).split()
    if found["erase"] == "forget":
        if not topic_words("note", " ".join(words)):
            return rest not in ("", "it", "about it") or "please" in found[0]
        # "Forget the hotel, find me a flight" only changes the errand.
        is_all = not re.search(r"[,;-] (?!please|thank)\w", found["rest"])
        is_asked = is_all and bool(re.search(r"\b(?:please|pls|you|forget about)\b", found[0]))
        return not _OF_THE_TASK.issuperset(words) and bool(
            is_asked or _PERSONAL.search(rest) or _is_private(rest)
        )
    if found["keep"] in ("stor", "sav", "record", "log", "logg", "retain", "keep", "track", "hold on to"):
        if not topic_words("note", " ".join(words)):
            return bool(rest)
        return bool(re.match(r"(?:any\w* (?:\S+ )?(?:about|of|on) |track of |my |where i)", rest)) and (
            _OF_THE_TASK.isdisjoint(words)
        )
    if found["erase"] in ("delete", "erase", "remove", "wipe") and rest.startswith("my "):
        return _PARTICULARS.issuperset(words) or (_is_private(rest) and _OF_THE_TASK.isdisjoint(words))
    return found["keep"] in ("writ", "not") and rest in ("this down", "that down", "it down")


def _is_private(words: str) -> bool:
    return not {*topic_words("note", "health religion finances")}.isdisjoint(gist_of("note", words).gist)
