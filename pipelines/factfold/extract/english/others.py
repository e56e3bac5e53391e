"""Finds whom a clause is about when that is not the speaker: "my boss Tom", "our billing service"."""

from typing import NamedTuple

from factfold.extract.english.phrases.kinds import KINDS, head_of
from factfold.extract.english.phrases.names import READERS
from factfold.extract.english.phrases.nouns import FUNCTION_WORDS, Phrase, is_content
from factfold.extract.english.words import Words, listed

# The predicate that ties each kind of other to the speaker.
_TIES = {
    "relative": "has_family",
    "parent": "has_family",
    "pet": "has_pet",
    "contact": "has_contact",
    "system": "works_with",
}
_ROLE_ENDS = {
    role.rpartition("_")[2] + plural for kind in _TIES for role in KINDS[kind] for plural in ("", "s")
}
_FILLERS = listed("fillers") | {"no_longer", "always", "never", "usually", "often"}
_VERBS = listed("verbs", "past")
_NOT_PRESENT = listed("not_present")
_FIRST_PERSON = {"is": "am", "has": "have", "does": "do", "goes": "go", "are": "am", "was": "was"}
_MAX_ROLE_WORDS = 4


class Other(NamedTuple):
    """Someone other than the speaker. `entity` is their name or else their role, which a bare name lacks."""

    entity: str
    end: int
    role: str | None = None
    tie: str | None = None


def is_bare(other: Other | None) -> bool:
    return other is not None and other.role is None


def resolved(other: Other | None, named: Other | None) -> Other | None:
    """Gives whoever was `named` last for "he" or "she"."""
    return named or other if other and other.entity in ("he", "she") else other


def other_at(text: Words, index: int) -> Other | None:
    opener = text.at(index)
    if opener in ("he", "she"):
        return Other(opener, index + 1)
    if opener in ("my", "our", "the"):
        return _by_role(text, index + 1)
    if opener in FUNCTION_WORDS:
        return None
    for end in range(index + 1, index + 4):
        if not is_content(text, end - 1):
            break
        if _opens_predicate(text, end) or text.at(end) == "'s":
            name = READERS["name"](text.spliced(end, len(text.words)), index)
            return Other(text.written(index, end), end) if name and name.end == end else None
    return None


def _by_role(text: Words, start: int) -> Other | None:
    found = None
    for end in range(start + 1, start + _MAX_ROLE_WORDS + 1):
        word = text.at(end - 1)
        if word in _NOT_PRESENT or word == "'s" or not (is_content(text, end - 1) or word == "best"):
            break
        for kind, tie in _TIES.items() if word in _ROLE_ENDS else ():
            if (head := head_of(text, Phrase(start, end), KINDS[kind])) and (
                text.at(start - 1) != "the" or (kind == "system" and end > start + 1)
            ):
                role = text.written(start, end) if kind == "system" else text.written(*head)
                found = _with_name(text, Other(role, end, role, tie)) or found
                break
    return found


def _with_name(text: Words, other: Other) -> Other | None:
    """Adds the name after a role. Gives None unless a verb or possessive follows: "my dog walker" is no dog."""
    start = other.end + (text.at(other.end) == ",")
    if is_content(text, start) and text.is_capitalized(start) and (name := READERS["proper"](text, start)):
        other = other._replace(entity=text.written(*name), end=name.end + (text.at(name.end) == ","))
        return None if text.at(other.end) == "and" else other
    other = other._replace(end=other.end + (text.at(other.end) == "who"))
    following = text.at(other.end)
    is_plural = text.at(other.end - 1).endswith("s") or text.at(other.end - 1) == "children"
    is_followed = following == "'s" or _opens_predicate(text, other.end)
    return other if is_followed or (is_plural and is_content(text, other.end)) else None


def _opens_predicate(text: Words, index: int) -> bool:
    word = text.at(index)
    is_inflected = len(word) > 3 and word.endswith(("s", "ed")) and not word.endswith(("ss", "us"))
    return word in _VERBS or word in _FILLERS or (is_inflected and not text.is_capitalized(index))


def in_first_person(text: Words, start: int, other: Other) -> Words:
    """Gives "I play chess" for "My son plays chess", so that the speaker's phrasings serve for everyone."""
    if text.at(other.end) == "'s":
        is_verb = text.at(other.end + 1) in ("allergic", "a", "an", "not", "no_longer")
        return text.spliced(start, other.end + 1, ["i", "am"] if is_verb else ["my"])
    verb = other.end
    while text.at(verb) in _FILLERS:
        verb += 1
    rest = ["my" if word in ("her", "his") else word for word in text.words[verb + 1 :]]
    words = [*text.words[:verb], _uninflected(text.at(verb)), *rest][: len(text.words)]
    return Words(text.text, words, lambda: text.spans).spliced(start, other.end, ["i"])


def _uninflected(verb: str) -> str:
    if verb in _FIRST_PERSON:
        return _FIRST_PERSON[verb]
    if verb.endswith("ies"):
        return verb[:-3] + "y"
    if verb.endswith(("ches", "shes", "sses")):
        return verb[:-2]
    return verb.removesuffix("s")
