"""The claims by which one part of a sentence ends earlier facts and notes, beyond the vocabulary's `endings`."""

from factfold.common.names import ANY_VALUE, NOTE
from factfold.extract.claims import Claim
from factfold.extract.english import endings
from factfold.extract.english.found import ADDING, Found, tells_of_change
from factfold.extract.english.others import is_bare
from factfold.extract.english.phrases.kinds import KINDS
from factfold.extract.english.words import Words, listed
from factfold.text.gist import choice_of

_ENDING_CUES = listed("ending_cues")
_MEAT = listed("meat")
# What "It's Ana, not Anna" may correct, though it names no predicate.
_PROPER = ("name", "lives_in", "works_at")


def add_endings(found: Found, text: Words) -> None:
    """They go before the part's other claims, which they must not end."""
    found.is_change = found.part.is_correction or tells_of_change(text)
    stated = [claim for claim in found.claims if claim.op == "assert" and not claim.introduces]
    ended = [claim for claim in found.claims if claim.op == "retract"]
    claims = []
    if found.is_change or not _ENDING_CUES.isdisjoint(text.words):
        claims += _resumed(found, text, stated) + _given_up(found, text, stated, ended)
        claims += _contrasted(found, text, stated)
    if found.part.rejected:
        claims.append(found.claim(NOTE, found.part.rejected, "retract"))
    if ADDING.isdisjoint(text.words):
        claims += [each for claim in stated if (each := _replaced(claim, found.is_change))]
    found.claims[:0] = claims


def _ending(found: Found, words: str | None, predicate: str = NOTE) -> list[Claim]:
    """As a `note`, it ends whatever holds these words."""
    owner = None if is_bare(found.other) else found.other
    return [found.claim(predicate, words, "retract", owner)] if words else []


def _resumed(found: Found, text: Words, stated: list[Claim]) -> list[Claim]:
    """ "I eat meat again" ends "I don't eat meat", and a diet without it."""
    if not (found.is_change or "back" in text.words) or any(each.predicate != "has_habit" for each in stated):
        return []
    words = endings.resumed(text)
    eaten = set(words.split()) if words and " eat" in words else set()
    diets = ["vegan", "vegetarian"] * bool(eaten & {*_MEAT, "fish"}) + ["pescatarian"] * bool(eaten & _MEAT)
    return _ending(found, words) + [each for diet in diets for each in _ending(found, diet, "follows_diet")]


def _given_up(found: Found, text: Words, stated: list[Claim], ended: list[Claim]) -> list[Claim]:
    """What the part denies, stops or leaves for something else."""
    left = None if any(claim.predicate == "lives_in" for claim in ended) else endings.switched_from(text)
    found.is_hinted |= bool(left)
    is_dislike = not found.is_change and any(claim.predicate == "dislikes" for claim in stated)
    denied = [] if ended or is_dislike or "still" in text.words else endings.taken_back(text)
    if (denied or (ended and not stated)) and not endings.is_worth_noting(
        text, ended, found.part.is_correction
    ):
        found.says_more = False
    claims = [each for words in (left, *denied) for each in _ending(found, words)]
    for predicate in endings.cleared(text):
        claims += [each._replace(op="clear") for each in _ending(found, ANY_VALUE, predicate)]
    if medicine := endings.taken_off(text):
        claims.append(found.claim(NOTE, medicine, "retract"))
    return claims


def _contrasted(found: Found, text: Words, stated: list[Claim]) -> list[Claim]:
    """Y in "X, not Y", and the speaker's own fact in "my son is allergic to nuts, not me"."""
    if text.plain.rstrip(" .!").endswith("not me"):
        return [claim._replace(entity=None, op="retract") for claim in stated if claim.entity]
    is_preference = bool(stated) and stated[-1].predicate == "prefers"
    if not (old := endings.contrasted(text, is_preference=is_preference)):
        return []
    value = text.written(*old)
    if stated:
        found.says_more &= is_preference and text.at(old[0] - 1) in ("over", "to")
        return [stated[-1]._replace(object=value, op="retract")]
    is_name = text.is_capitalized(old[0]) and text.words[:2] in (["it", "is"], ["i", "meant"], ["i", "said"])
    named = [found.claim(predicate, value, "retract") for predicate in _PROPER if is_name]
    return _ending(found, endings.in_context(text, old)) + named


def _replaced(claim: Claim, is_change: bool) -> Claim | None:
    """The earlier values that cannot stand beside this one, though the vocabulary would let them."""
    *modifiers, noun = claim.object.lower().split() or [""]
    if claim.predicate == "follows_diet" and choice_of(noun) == "regimen":
        return claim._replace(object="regimen", op="clear")
    if not is_change:
        return None
    if claim.predicate in ("drives", "lives_in"):
        predicate = "lives_at" if claim.predicate == "lives_in" else "drives"
        return claim._replace(predicate=predicate, object=ANY_VALUE, op="clear")
    if claim.predicate == "prefers" and modifiers and noun not in KINDS["software"]:
        return claim._replace(object=noun, op="clear")
    return claim._replace(predicate="dislikes", op="retract") if claim.predicate == "likes" else None
