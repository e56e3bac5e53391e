"""Keeps a sentence in the user's own words: a change, or what will last and no typed fact holds."""

import re

from factfold.common.names import NOTE
from factfold.extract.claims import Claim
from factfold.extract.english.casual import with_subject
from factfold.extract.english.changes import PERSONAL, is_correction
from factfold.extract.english.classifier import WORTH_KEEPING, worth
from factfold.extract.english.found import Found, Scene
from factfold.extract.english.others import Other, is_bare
from factfold.extract.english.requests import is_request_to_remember
from factfold.extract.english.words import GAP, Words, listed

# For a sentence in which a phrasing saw a fact, or which the user asks to have remembered.
_WORTH_KEEPING_IF_HINTED = 0.3
_WORTH_KEEPING_IN_A_TASK = 0.9
_LONGEST_EARLIER = 120

_OF_THE_TASK = listed("of_the_task")
_WISH = re.compile(r"\b(?:want(?:ed)?|need|would|will|hoping|plan)\b")
_POINTERS = listed("pointers")
_HOLLOW = listed("stops", "spoilers", "prepositions", "determiners", "fillers", "lead_ins", "helpers")
# Where the speaker is, or how things stand today.
_PASSING = re.compile(
    r"^(?:i am|we are) (?:in|at) \S+(?: \S+)?(?: [.!])?$|^i think \S+ .* is (?:a )?(?:good|fine|great)\b"
    r"|^(?:i (?:am|feel|work|have(?! \w+ed))|we are)\b[^,]* (?:today|tonight|right now|at the moment|late|this morning"
    r"|for the (?:day|night|weekend))(?: [,.!]|$)"
    # Or what passes through their mind.
    r"|^i (?:imagine|suppose|guess|thought|apologize|wish to|have (?:heard|read)|(?:was|am) (?:just )?wondering"
    r"|(?:did|had) not (?:even )?(?:reali[sz]e|know|thought|considered)|am trying to (?:decide|understand|figure))\b"
    r"|^i (?:do|can) not (?:remember|recall)\b|^(?:please )?(?:forget|delete|remove|erase|ignore)\b"
    r"|^i am (?:such )?an? (?:\w+ )?(?:idiot|fool|moron|dummy|genius|loser|failure|disaster|wreck|mess|zombie|goner)\b"
)
# The speaker says outright that they seek or shun something.
_STANCE = re.compile(
    r"\bi (?:\w+ly )?(?:refuse|avoid|despise|dislike|hate|only want to|need to avoid|prefer (?:not )?to avoid"
    r"|have (?:a|an|no) (?:\w+ )?(?:aversion|preference|dislike|objection|interest))\b"
)
_ON_HEALTH = re.compile(
    r"i (?:am (?:\w+ly )?allergic to|can not (?:eat|drink)|(?:take|am on|am taking) \d+ ?(?:mg|mcg|ml|units))"
    r" (?!it|that|this|any more)"
)
# The object of the speaker's own verb is something that an earlier sentence names.
_POINTING = re.compile(
    r"\b(?:(?:live[ds]?|living|work(?:ed|ing)?|moved|grew up|born|study|studied)(?: for| at)? (?:there|them)"
    r"|(?:play(?:ed)?|use[d]?|tak(?:e|ing)|own|drive|speak|sold|quit|stopped|off|allergic to|(?:eat|drink)(?:ing)?"
    r"|gave|given|cancell?ed|left|rid of|diagnosed with) (?:it|them)|(?:stand|hate|love) the stuff"
    r"|(?:bought|own|drive|adopted) one)\b"
)
_POINTING_CUES = _POINTERS | {"stuff", "name", "names"}
_OWN_POINTING = re.compile(
    rf"\b(?:i|we) (?:(?:have|am|are|been|can not|do not|was|just|actually|also|still|really) )*"
    rf"{_POINTING.pattern}"
    r"|^(?:her|his|its|their) names? (?:is|are) "
)
# The speaker says outright what they like.
_TASTE_VERBS = frozenset(
    verb + past for verb in ("like", "love", "adore", "dislike", "hate") for past in ("", "d")
)
_TASTE_VERBS |= {"enjoy", "enjoyed"}
_TASTE = re.compile(
    r"\b(?:how much i|i (?:\w+ly )*(?:really|absolutely)|and (?:really|absolutely)) (?:\* )?"
    r"(?:like|love|enjoy|adore|dislike|hate)(?:e?d)? (?:\* )?(?!to |how |your |the (?:idea|way|sound) )(?P<object>\S+)"
)
_NAME = re.compile(r"[a-z,] [*\"'\u201c\u2018]?(?!I\b)[A-Z]|\ufffc")


def change_note(sentence: Words, parts: list[Found], scene: Scene) -> list[Claim]:
    """Gives the whole sentence, after the one before it where it cannot stand alone."""
    first = next(found for found in parts if found.is_change)
    is_short_correction = scene.stated and is_correction(sentence, scene.stated) and len(sentence.words) < 8
    value = " ".join(first.quote.split())
    if scene.earlier and (is_short_correction or _POINTING.search(sentence.plain)):
        value = _after(scene.earlier, value)
    elif _is_hollow(sentence) and not _POINTING.search(sentence.plain):
        return []
    # News of a bare name counts only if the subject has introduced it.
    is_of_a_stranger = not scene.is_news and not any(each.claims for each in parts)
    other = _owner([first], first.part.text, False) if is_of_a_stranger and is_bare(first.other) else None
    return [first.claim(NOTE, value, "assert", other)._replace(is_change=True)]


def note_of(sentence: Words, parts: list[Found], scene: Scene, *, is_whole: bool) -> list[Claim]:
    """Gives one note, from the first of these parts to the last, after the claims that it needs before it."""
    first = parts[0]
    span = slice(first.part.first, parts[-1].part.last)
    text = first.part.text if len(parts) == 1 else with_subject(Words.of(sentence.text[span]))
    is_asked_for = is_request_to_remember(text)
    other = _owner(parts, text, is_asked_for)
    if other and is_bare(other):
        # The classifier knows no names, so it is shown a role.
        text = text.spliced(0, other.end or 1, ["my", "sister"])
    is_of_the_task = scene.is_brief or not _OF_THE_TASK.isdisjoint(text.words)
    may_point = scene.earlier and not is_of_the_task and not _POINTING_CUES.isdisjoint(text.words)
    is_pointing = bool(may_point and _OWN_POINTING.search(text.plain))
    if not (other or is_asked_for or first.is_order or is_pointing) and PERSONAL.isdisjoint(text.words):
        return []
    # A statement on one's own allergy or medicine is never left to the classifier.
    is_vital = first.part.stated > 2 and _ON_HEALTH.match(text.plain)
    is_sure = is_vital or is_pointing or (not is_of_the_task and _names_a_taste(text))
    score = 1 if is_sure else worth(text)
    is_hinted = is_asked_for or any(each.is_hinted or each.until for each in parts)
    if score < _WORTH_KEEPING_IF_HINTED or score < _least_worth(text, is_hinted, is_of_the_task, scene):
        return []
    if (_is_hollow(text) and not is_pointing) or _PASSING.search(text.plain):
        return []
    value = " ".join((first.quote if is_whole else first.quote[span]).split())
    until = first.until if all(each.until for each in parts) else None
    note = first.claim(NOTE, _after(scene.earlier, value) if is_pointing else value, "assert", other)
    return [*first.introduction(other), note._replace(until=until)]


def _names_a_taste(text: Words) -> bool:
    """Returns whether the speaker stresses a taste, for a thing that the sentence names."""
    taste = not _TASTE_VERBS.isdisjoint(text.words) and _TASTE.search(text.plain)
    return bool(taste and (taste["object"] not in _POINTERS or _NAME.search(text.text)))


def _least_worth(text: Words, is_hinted: bool, is_of_the_task: bool, scene: Scene) -> float:
    is_hinted = is_hinted or bool(_STANCE.search(text.plain))
    if scene.is_in_a_task and not is_hinted:
        return _WORTH_KEEPING_IN_A_TASK
    if scene.is_brief or (is_of_the_task and not is_hinted and _WISH.search(text.plain)):
        return _WORTH_KEEPING_IN_A_TASK
    return _WORTH_KEEPING_IF_HINTED if is_hinted else WORTH_KEEPING


def _after(earlier: str, sentence: str) -> str:
    return f"{' '.join(earlier.split())} \u2026 {sentence}" if len(earlier) <= _LONGEST_EARLIER else sentence


def _owner(parts: list[Found], text: Words, is_asked_for: bool) -> Other | None:
    """Gives None for the speaker. A bare name may be anyone's: its note counts only once it has been introduced."""
    other = parts[0].other
    if not other or any(each.other != other for each in parts):
        return None
    if not is_bare(other):
        return None if text.at(0) == "the" else other
    is_named = other.entity[0].isupper() or not other.end
    return other if is_named and not is_asked_for and PERSONAL.isdisjoint(text.words) else None


def _is_hollow(text: Words) -> bool:
    """Returns whether too little is left once masks, quotations and pointing words are set aside."""
    masks = text.words.count("[")
    told = len([word for word in text.words if word not in _HOLLOW and word[0].isalnum()]) - masks
    return told < (2 if masks or GAP in text.words or not _POINTERS.isdisjoint(text.words) else 1)
