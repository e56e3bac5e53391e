"""The words of what a clause takes back, for statements that no phrasing covers.

Which earlier facts and notes hold those words is decided later, by `language/gist.py`.
"""

import re
from functools import lru_cache

from factfold.extract.claims import Claim
from factfold.extract.english.words import GAP, Words, listed
from factfold.text.gist import choice_of, topic_words

_OF_THE_MOMENT = listed("of_the_moment")
_POINTERS = listed("pointers")
_NOT_ANCHORS = listed("change_words", "not_anchors")
_ABSENCES = ("owns", "has_pet", "has_family", "has_habit", "uses", "drives", "speaks", "likes", "plays")
_TOO_WIDE = frozenset(topic_words("note", "like own live work use eat need want time make"))

_SUBJECT = r"(?:i|we|(?P<unsaid>)|(?:my|our|the) (?P<thing>\S+(?: \S+){0,2}?))"
_HELPERS = (
    r"(?: (?:am|are|is|have|has|had|was|were|been|got|actually|really|just|finally|recently|also|now|do))*?"
)
_ENDED = re.compile(
    rf"{_SUBJECT}{_HELPERS} (?:(?P<denied>(?:do |does |did )?not|never|no(?= ))|no_longer|(?<!am )(?<!got )used to"
    r"|stopped|quit|g[ai]ven? up(?: on)?|dropped(?: out of)?|(?:been |got )?(?:released|discharged) from"
    r"|cancell?ed|sold|got(?:ten)? rid of|ditched|abandoned"
    r"|(?:came |come |went |gone |taken )?off|(?:done|finished|through) with|cut out|retired|decommissioned"
    r"|shut down|called off|recovered from|paid off|outgr[eo]wn?|grown out of|grew out of"
    r"|(?:moved|migrated|switched) (?:away from|off)|stepped down (?:as|from)|finished|left)(?: (?P<rest>.*))?$"
)
_IS_OVER = re.compile(
    r"(?:my|our|the) (.+?) (?:(?:is|are|was|has been|got) (?:now )?(?:off|over|gone|cancell?ed|called off)"
    r"|(?:has |have )?(?:ended|cleared up|healed|fell through|fallen through))(?: now)?(?: [.!,].*)?$"
)
_SWITCH = re.compile(
    r"\b(?:switch|chang|migrat|upgrad|downgrad|mov|transferr?)(?:ed|ing) (?P<what>(?:\S+ ){0,3}?)"
    r"(?:from (?P<old>.+?) to |to .+? from (?P<late>.+))"
    r"|\b(?:replaced|swapped|traded(?: in)?|ditched|dropped|left|g[ai]ven? up) (?P<replaced>.+?) (?:for"
    r"|(?<!left )with|by) (?!good|now|a while|lent)"
    r"|\b(?:went|gone) from (?P<gone>.+?) to "
)
_CONTRAST = re.compile(
    r" (?:(?:[,;-]|and) not(?! (?:that|just|only|too|so|very|even|really|sure))|instead of) (.+)"
)
_OUTRANKED = re.compile(r"\bprefer (?!to ).+? (?:over|to|rather than) (.+)")
_TAIL = re.compile(
    r"(?:^| )(?:[,;:.!()-]|but|because|since|so|as (?:i|it|of)|and (?:i|we|now|it|started|took|bought"
    r"|got)|after|anymore"
    r"|at all|last|this (?:week|month|year|morning)|(?:a |a few |a couple of |\S+ )(?:days?|weeks?"
    r"|months?|years?|while)"
    r" (?:ago|back)|in (?:20\d\d|january|february|march|april|may|june|july|august|september|october|november"
    r"|december)|yesterday|these days|for good|altogether|completely|entirely|lol|btw)(?: .*|$)"
)
_AGAIN = re.compile(
    r"(?:i|we)(?: (?:am|are|have|do|can|actually|now))* (?:(?:started|begun|began|back (?:to|on)|gone back to) (.+)"
    r"|(.+?) (?:again|now|these days|after all)\b)"
)
# Who leaves law school no longer studies law.
_VENUES = ("school", "class", "classes", "course", "lessons", "membership", "subscription")
_NEXT_ENDING = re.compile(r" and (?=do not|no_longer|stopped|quit|gave up|have stopped)")
_TAKEN_OFF = re.compile(r"\b(?:took|taken) me off (.+)")
_UNNAMED = {
    "lives_in": re.compile(r"(?:i|we) (?:do not|no_longer) live there\b"),
    "works_at": re.compile(
        r"i (?:(?:do not|no_longer) work there|(?:have |just |finally |recently )*(?:(?:got|was|been) (?:laid off|fired"
        r"|made redundant|let go)|(?:quit|lost|left) my job|resigned|retired)|am (?:now )?(?:unemployed|between jobs))"
        r"(?:$| (?:[,.!]|(?:anymore|now|today|yesterday|last (?:week|month)|this|on|and|so|because)\b))"
    ),
}
_NEXT_DEED = re.compile(rf" and (?:{'|'.join(sorted(listed('main_verbs', 'changes')))}|take|took|am)\b")
_HISTORY = re.compile(r"\b(?:years? ago|in (?:19|20)\d\d|because)\b")
_ATTRIBUTE = re.compile(r"(?:my|our) (new )?((?:\S+ ){1,3}?)(?:is|are|has changed|changed) ")


def taken_back(text: Words) -> list[str]:
    """ "drinking rooibos" for "I stopped drinking rooibos"."""
    if over := _IS_OVER.match(text.plain):
        return [*filter(None, [_specific(over[1])])]
    if _SWITCH.search(text.plain) or _TAKEN_OFF.search(text.plain):
        return []
    first, *others = _NEXT_ENDING.split(text.plain)
    return [words for clause in (first, *(f"i {other}" for other in others)) for words in _ended_in(clause)]


def _ended_in(clause: str) -> list[str]:
    found = _ENDED.match(clause) or _ENDED.match(" " + clause)
    if not found or (found["unsaid"] is not None and found["denied"]):
        return []
    rest = _TAIL.sub("", _NEXT_DEED.split(found["rest"] or "")[0]).split()
    is_for_good = not found["denied"] or "anymore" in clause
    if not _POINTERS.isdisjoint(rest) or (not is_for_good and _OF_THE_MOMENT.intersection(rest[:2])):
        return []
    if rest[:1] == ["have"] or found["denied"] == "no":
        rest = ["own", *rest]
    if len(rest) > 1 and rest[-1] in _VENUES:
        rest.pop()
    first, *others = re.split(" (?:and|or) ", " ".join(word for word in rest if word not in ("need", "want")))
    # In "drinking coffee or tea", the verb serves both.
    verb = first.split()[0] if " " in first else ""
    items = (f"{found['thing'] or ''} {item}" for item in (first, *(f"{verb} {other}" for other in others)))
    return [*filter(None, map(_specific, items))]


def taken_off(text: Words) -> str | None:
    found = _TAKEN_OFF.search(text.plain)
    return _specific(_TAIL.sub("", found[1])) if found else None


def cleared(text: Words) -> list[str]:
    """The predicates whose value the clause ends without naming it."""
    return [predicate for predicate, wording in _UNNAMED.items() if wording.match(text.plain)]


def switched_from(text: Words) -> str | None:
    if not (found := _SWITCH.search(text.plain)) or (
        found.start() and text.at(0) not in ("i", "we", "my", "our")
    ):
        return None
    return _specific(_TAIL.sub("", found["old"] or found["late"] or found["replaced"] or found["gone"]))


def contrasted(text: Words, *, is_preference: bool) -> tuple[int, int] | None:
    """Where Y stands in "X, not Y", "X instead of Y" and "prefer X over Y"."""
    found = _CONTRAST.search(text.plain) or (_OUTRANKED.search(text.plain) if is_preference else None)
    if not found or not _specific(old := _TAIL.sub("", found[1])):
        return None
    start = text.plain.count(" ", 0, found.start(1))
    end = start + old.count(" ") + 1
    while start < end - 1 and text.at(start) in ("in", "at", "to", "on", "for", "a", "an", "the", "my"):
        start += 1
    return start, end


def in_context(text: Words, old: tuple[int, int]) -> str | None:
    """The words of what a contrast replaces. A bare amount or date needs a word of what it belongs to."""
    words = text.words[slice(*old)]
    if not all(choice_of(word) or not topic_words("note", word) for word in words):
        return " ".join(words)
    anchors = (
        word for word in text.words[: old[0]] if _is_anchor(word) and _specific(word) and not choice_of(word)
    )
    return next((" ".join([anchor, *words]) for anchor in anchors), None)


def is_worth_noting(text: Words, ended: list[Claim], is_correction: bool) -> bool:
    """ "I don't own a car" and "I quit smoking in 2019" tell something. "I no longer live there" only ends."""
    if is_correction or _NEXT_DEED.search(text.plain):
        return bool(_NEXT_DEED.search(text.plain))
    if _HISTORY.search(text.plain):
        return not ended or ended[0].predicate in _ABSENCES
    is_plain = not {"not", "no", "never"}.isdisjoint(text.words) and "anymore" not in text.words
    return is_plain and all(claim.predicate in _ABSENCES for claim in ended)


def resumed(text: Words) -> str | None:
    """ "not eat meat" for "I eat meat again"."""
    if not (found := _AGAIN.match(text.plain)) or _ENDED.match(text.plain):
        return None
    words = _specific(_TAIL.sub("", found[1] or found[2]))
    return words and f"not {words}"


def outdated(text: Words, is_change: bool) -> str | None:
    """What a new amount, date or choice replaces: "mg warfarin number" for "I take 10 mg of warfarin now"."""
    if not {"also", "too", "another", "second", "not"}.isdisjoint(text.words):
        return None
    words = [word for word in text.words if _is_anchor(word)]
    choices = {place: name for place, word in enumerate(words) if (name := choice_of(word))}
    attribute = _ATTRIBUTE.match(text.plain)
    if not choices:
        return _specific(f"own {attribute[2]}") if attribute and (is_change or attribute[1]) else None
    place, name = max(choices.items(), key=lambda choice: choice[1] == "date")
    anchors = sorted(set(range(len(words))) - choices.keys(), key=lambda other: abs(other - place - 0.25))
    if (
        attribute
        and not _NOT_ANCHORS.issuperset(attribute[2].split())
        and _specific(attribute[2])
        and not any(map(choice_of, attribute[2].split()))
    ):
        return " ".join([*(word for word in attribute[2].split() if word not in _NOT_ANCHORS), name])
    if not is_change and (name != "number" or len(anchors) < 2):
        return None
    kept = _specific(" ".join(words[anchor] for anchor in (anchors[:2] if is_change else anchors)))
    return kept and f"{kept} {name}"


@lru_cache(50_000)
def _is_anchor(word: str) -> bool:
    """Whether the word can say what an amount or a date belongs to."""
    return word not in _NOT_ANCHORS and bool(topic_words("note", word))


def _specific(words: str) -> str | None:
    """None for words so common that they would end statements of every kind."""
    is_specific = GAP not in words and not _TOO_WIDE.issuperset(topic_words("note", words))
    return " ".join(words.split()) if is_specific else None
