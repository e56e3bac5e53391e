"""Reads requests to forget something or not to store it, and requests to remember."""

import re
from typing import NamedTuple

from factfold.extract.claims import BESIDE, CONVERSATION, EVERYTHING
from factfold.extract.english.topics import is_private, naming
from factfold.extract.english.words import Words, listed

_CUES = listed("forget_cues")
_PARTICULARS = listed("particulars")
_OF_THE_TASK = listed("vague", "of_the_task", "of_the_work")

_PLEASE = (
    r"(?:^|(?<=[,;:(-] )|(?<=but )|(?<=and )|(?<=so )|(?=please |pls |(?:can|could|would) you |i would rather ))"
    r"(?:(?:please|pls|just|kindly|now|also|actually|oh|ok|wait|btw|and|go ahead and|(?:can|could|would|will) you"
    r"|(?:would|do) you mind|is there a way you (?:can|could)"
    r"|you (?:can|should|must)|i (?:want|need|would like|am asking) you to"
    r"|(?:i would|id) (?:rather|prefer)(?: that| it if| if)? you(?: to)?|make sure (?:to|you)|let 's) )*"
)
_KEEP = r"(?:stor|sav|remember|record|keep|log|logg|retain|memori[sz]|not|track|hold on to|hang on to|writ|put|add)"
_REQUEST = re.compile(
    rf"""{_PLEASE.replace(" ", "[ ]")}(?:
        (?P<erase>forget|un-?(?:learn|know|save)|erase|delete|remove|wipe|scrub|purge|get\ rid\ of
          |(?<=mind\ )(?:forgett|eras|delet|remov|wip)ing
          |pretend(?=\ i\ (?:never|did\ not)\ (?:sa|t[oe]l|ment)))
      | (?P<drop>clear|reset|drop|discard|strike|scratch|disregard|ignore|take(?=.*\ (?:out\ of|off)\ ))
      | (?:do\ not(?:\ ever)?|never|stop|not|did\ not|(?:should|must)\ not|no\ need\ to
          |i\ (?:do\ not|no_longer)\ want\ you(?:\ to)?)\ (?P<keep>{_KEEP.replace(" ", "[ ]")}|know)(?:e|ing)?
    )(?:\ (?P<rest>.*))?$""",
    re.VERBOSE,
)
# Wordings that can only be about memory.
_PLAIN = (
    r"\b(?:keep|leave) (?=.+? (?:out of|off) (?:your (?:memory|records?|notes)|my (?:record|profile)|memory))"
    r"|\bi (?:should not have|should never have|wish i had (?:not|never)|regret|did not mean to) "
    r"(?:told you|tell you|telling you|mention\w*|shar\w+) "
    r"|\bi (?:do not want|would rather not have) (?=(?:this|that|it|any of \w+|.*\b(?:my|me|i)\b.*?) (?:to be |being )?"
    r"(?:stored|saved|remembered|recorded|logged|(?:on|in) (?:my |your )?(?:record|file|memory)))"
    r"|\bi do not want you to (?:have|keep) (?:any|a) record of "
    r"|\bi (?:want|would like) (?=.+ (?:forgotten|\w+ed from your (?:memory|records?)))"
)
_PLAIN_REQUEST = re.compile(f"(?:{_PLAIN})(?P<rest>.+)")
_IN_CONFIDENCE = re.compile(
    r"\boff[ -]the[ -]record\b(?! (?:\w+ )?mean)"
    r"|\b(?:^|just |stays? |strictly |this is |keep (?:this|it|that) )between (?:us|you and me)\b"
    r"|\bnot (?:for|to be) (?:your |the )?(?:memory|record|stored|saved|remembered)\b"
    r"|\b(?:this|that|it) (?:should|must|can) not be (?:stored|saved|remembered|recorded)(?: [,.!]|$)"
)
# The memory itself.
_MEMORY = re.compile(
    r"\byour (?:\S+ )?(?:memory|memories|records?|notes)\b|\b(?:from|out of) (?:memory|the record|my profile)$"
    r"|\byou (?:have |may have |might have |ever )*(?:know|stored|saved|remember|learned|learnt|recorded|noted"
    r"|(?:have|got|hold) (?:on|about))\b|\bi (?:have )?ever told you"
    r"|^(?:all |any )?(?:\w+ )?(?:memory|memories|data|information) (?:of|about|on) m[ey]"
    r"|^(?:(?:every|any)thing about me|who i am|(?:about )?me|all (?:of )?my (?:memories|personal \w+))$"
)
# What the user said of themselves.
_TOLD = re.compile(
    r"\bi (?:have |had |just |ever |never |did not |earlier )*(?:said|say|told|tell|mention(?:ed)?|shared)\b"
    r"|\b(?:fact|part|bit|memory|note|detail|mentions?|traces?|references?|info|information)"
    r" (?:that|about|where|of|to|on) (?:i|my|me)\b"
    r"|^(?:that|where|how (?:much|old)|(?:every|any)thing (?:about|on|regarding|related to|to do with))"
    r" (?:i|my|we|our)\b"
)
# The topic may come before an "it": "What I said about my debts, please wipe it".
_TOPIC = re.compile(
    r"(?:\bi (?:said|told you|mentioned|shared)(?: earlier| before| yesterday)? about|\bi (?:told you|mentioned)"
    r"|^(?:(?:that|the) \w+ about|about|regarding|as for)) (?P<rest>.+)"
)
_POINTING = re.compile(
    r"(?:(?:about|any of|all of|all|a (?:note|record) of|anything|everything) )*"
    r"(?:this|that|it|the (?:following|above|last)|my (?:last|previous)|what (?:i|follows|comes)|i"
    r"|anything|(?=[,.!:;]|$))"
)
_THIS_CONVERSATION = re.compile(
    r"\b(?:this|our|my|today 's) (?:whole |entire )?(?:conversation|chat|session)s?\b"
)
_TAIL = re.compile(
    r"(?:^| )(?:[,;:.!?(\u2013\u2014-]|but|because|since|as it"
    r"|and (?:i (?:will|would|want|need|mean)|do|never|just|please|tell|find|start))(?: .*|$)"
)
# The task goes on in another way, so what is set aside belongs to it.
_REDIRECTION = re.compile(
    r"\binstead\b|\bstart (?:over|again)\b"
    r"|(?:[,;-]|and) (?:just |now )?(?:let 's|lets|i will|use|make|find|show|try|go)\b"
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
    # EVERYTHING, CONVERSATION or BESIDE. None where the words in `topic` name what is meant.
    scope: str | None
    # Where the request stands among the words.
    start: int
    topic: tuple[int, int] = (0, 0)
    # It also covers what will be said, as "do not store" does.
    is_standing: bool = False
    # "Delete that" and "remove my name" are about the task, if there is one in hand.
    is_doubtful: bool = False


def is_request_to_remember(text: Words) -> bool:
    return bool(_REMEMBER.match(text.plain))


def request_in(text: Words) -> Request | None:
    """Gives the sentence's request, if that is plainly about the agent's memory."""
    if _CUES.isdisjoint(text.words):
        return None
    if plain := _PLAIN_REQUEST.search(text.plain):
        return _request(plain, is_standing=True)
    if (found := _REQUEST.search(text.plain)) and (request := _asked(found)):
        return request
    if aside := _IN_CONFIDENCE.search(text.plain):
        scope = CONVERSATION if _THIS_CONVERSATION.search(text.plain) else BESIDE
        return Request(scope, text.plain.count(" ", 0, aside.start()))
    return None


def topic_in(text: Words) -> Request | None:
    """Gives what the sentence recalls having said, which a "forget that" after it is about."""
    found = _TOPIC.search(text.plain)
    request = found and _request(found)
    return request if request and request.scope is None else None


def _asked(found: re.Match[str]) -> Request | None:
    """Gives None for "delete my booking", "never store passwords in logs" and "forget it"."""
    rest = _TAIL.sub("", found["rest"] or "")
    names, verb = naming(rest.split()), found["erase"] or found["keep"] or ""
    verb = verb.replace("forgetting", "forget")
    is_personal = rest.startswith(("my ", "about my ")) and _OF_THE_TASK.isdisjoint(names)
    if _MEMORY.search(rest) or verb.startswith(("remem", "memo")):
        is_all = (
            not names and not found["keep"] and not re.match(r"(?:about )?(?:this|that|it|what i)\b", rest)
        )
        return Request(EVERYTHING, 0) if is_all else _request(found, is_standing=bool(found["keep"]))
    if found["drop"] or _REDIRECTION.search(found["rest"] or ""):
        return None
    if found["keep"]:
        if verb in ("writ", "not", "put", "add", "know"):
            return _request(found) if rest in ("this down", "that down", "it down") else None
        is_about_me = is_personal or re.match(
            r"any\w* (?:\S+ )?(?:about|of|on) |track of |where i|what i ", rest
        )
        if not _THIS_CONVERSATION.search(rest) and re.search(
            r"\byet\b|\b(?:in|into|to|as) (?!your|memory)", rest
        ):
            return None
        is_plain = _OF_THE_TASK.isdisjoint(names) and is_about_me if names else rest
        return _request(found, is_standing=True) if is_plain or _THIS_CONVERSATION.search(rest) else None
    if _THIS_CONVERSATION.search(rest):
        return _request(found) if verb == "forget" else None
    if not names:
        is_idiom = verb == "forget" and rest in ("it", "about it") and "please" not in found[0]
        if not rest or is_idiom or rest.startswith(("everything", "all", "anything")):
            return None
        return _request(found, is_doubtful=True)
    if _TOLD.search(rest):
        return _request(found) if _OF_THE_TASK.isdisjoint(names) or verb == "forget" else None
    if verb == "forget":
        is_polite = ("please" in found[0] or "you" in found[0]) and "instructions" not in names
        is_plain = is_personal or is_private(names) or rest.endswith((" thing", " stuff"))
        return _request(found, is_doubtful=not is_plain) if is_plain or is_polite else None
    is_particular = _PARTICULARS.issuperset(names) or (is_private(names) and len(names) < 3)
    is_told = is_personal or rest.endswith((" part", " thing", " bit"))
    return _request(found, is_doubtful=True) if is_particular and is_told else None


def _request(found: re.Match[str], *, is_standing: bool = False, is_doubtful: bool = False) -> Request | None:
    start = found.string.count(" ", 0, found.start())
    rest = _TAIL.sub("", found["rest"] or "")
    if _THIS_CONVERSATION.search(rest):
        return Request(CONVERSATION, start)
    if not naming(rest.split()):
        return Request(BESIDE, start, is_doubtful=is_doubtful) if _POINTING.match(rest) else None
    first = found.string.count(" ", 0, found.start("rest"))
    clause = _CLAUSE.search(rest)
    topic = (first + (rest.count(" ", 0, clause.start()) if clause else 0), first + rest.count(" ") + 1)
    return Request(None, start, topic, is_standing, is_doubtful)
