"""Typed facts: what the vocabulary's phrasings read in a clause, unless that would lose a qualifier."""

from collections.abc import Mapping
from functools import lru_cache
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache, cached

from factfold.config.text import Term
from factfold.config.vocabulary import bundled_vocabulary
from factfold.extract.english.clauses import as_it_was, clause_starts, is_passing
from factfold.extract.english.matching import Match, Phrasebook
from factfold.extract.english.others import Other, in_first_person, other_at
from factfold.extract.english.phrases.kinds import KINDS, head_of
from factfold.extract.english.phrases.nouns import Phrase
from factfold.extract.english.qualifiers import is_qualified
from factfold.extract.english.words import GAP, Words, listed

_NOT_PRESENT = listed("not_present")
_CHANGES = listed("changes")
_WAYS = ("phrasings", "endings")
_NORMALISED = ("pet", "relative", "contact", "diet", "language", "relationship")


class Reading(NamedTuple):
    """A match, in the words that it was matched on. One that is not `is_whole` only hints at a note."""

    text: Words
    match: Match
    other: Other | None = None
    is_whole: bool = True

    @property
    def is_mention(self) -> bool:
        """Returns whether it tells of a pet or relative in passing, as "my dog" does."""
        return self.match.meaning.wording[0] in ("my", "our") and self.match.kind in ("pet", "relative")

    def written(self, phrase: Phrase, quote: str) -> str:
        return " ".join(quote[self.text.spans[phrase.start][0] : self.text.spans[phrase.end - 1][1]].split())

    def value(self, quote: str) -> str:
        """Gives the object. "Two black cats" is the pet "cat", so that "I no longer have a cat" can end it."""
        phrase, kind = self.match.objects[0], self.match.kind
        if self.text.at(phrase.start) == GAP:
            return self.written(phrase, quote)[1:-1].rstrip(".,")
        if kind not in _NORMALISED:
            return self.written(phrase, quote)
        value = self.written(head_of(self.text, phrase, KINDS[kind]) or phrase, quote)
        is_plural = value.lower().replace(" ", "_") not in KINDS[kind]
        return value[:-1] if kind == "pet" and is_plural else value


# Building one takes longer than a small run's reading, and `serve --watch` makes many such runs.
@cached(LRUCache(4), key=repr, lock=Lock())
def _phrasebook(terms: Mapping[str, Term]) -> Phrasebook:
    return Phrasebook(terms)


@lru_cache(4)
def _in_any_person(phrasebook: Phrasebook) -> frozenset[str] | None:
    """Gives the phrasebook's cues, also as they are said of another person or of the past."""
    if phrasebook.cues is None:
        return None
    inflected = (form for cue in phrasebook.cues for form in (cue, cue + "s", cue + "es", cue[:-1] + "ies"))
    return frozenset([*inflected, "is", "are", "has", "be", "'s"])


class TypedReader:
    def __init__(self, terms: Mapping[str, Term]) -> None:
        self._phrasebook = _phrasebook(terms)
        self._cues = _in_any_person(self._phrasebook)
        built_in = bundled_vocabulary()["terms"]
        # A user's phrasing may have any words.
        self.is_extended = any(
            len(term.phrasings + term.endings)
            > sum(len(built_in.get(name, {}).get(way, ())) for way in _WAYS)
            for name, term in terms.items()
        )

    def readings(self, text: Words, end: int) -> list[Reading]:
        """Gives the readings of the clauses that start before `end`, in the order of the text."""
        if self._cues and self._cues.isdisjoint(text.words):
            return []
        starts = clause_starts(text, end)
        found: list[Reading] = []
        for start in starts:
            readings = self._clause(text, start) + self._of_another(text, start)
            if not start and text.at(text.at(0) == "just") in _CHANGES:
                # "Moved to Lyon last week" leaves out the "I".
                readings += self._clause(text.spliced(0, 0, ["i"]), 0)
            while readings:
                found += readings
                last = max(readings, key=lambda reading: reading.match.end - len(reading.text.words))
                following = len(text.words) - len(last.text.words) + last.match.end
                if following >= end:
                    break
                if text.at(following) in ("i", "my") and following not in starts:
                    starts.append(following)
                readings = self._continued(text, following, last)
        if "my" in text.words and _NOT_PRESENT.isdisjoint(text.words):
            for start in (index for index in range(1, end) if text.words[index] == "my"):
                matches = self._phrasebook.matches(text, start)
                found += [Reading(text, match) for match in matches if match.kind in KINDS]
        return _best(found) if found else []

    def _of_another(self, text: Words, start: int) -> list[Reading]:
        other = other_at(text, start)
        if not other or other.tie == "works_with":
            return []
        if text.at(other.end) == "'s" and text.at(other.end + 1) in KINDS["pet"] | KINDS["relative"]:
            return []
        readings = self._clause(in_first_person(text, start, other), start)
        return [each._replace(other=other) for each in readings if each.match.meaning.predicate != "name"]

    def _clause(self, text: Words, start: int) -> list[Reading]:
        matches = self._phrasebook.matches(text, start)
        readings = [Reading(text, match, match.entity, not is_qualified(text, match)) for match in matches]
        if not _NOT_PRESENT.isdisjoint(text.words):
            # "My dog" tells of a dog, unless the sentence is about losing it or wanting it.
            readings = [each for each in readings if each.match.meaning.op != "assert" or not each.is_mention]
        earlier = as_it_was(text, start)
        is_over = "anymore" in text.words or "not" not in text.words[start : start + 6]
        if earlier and (is_over or all(each.is_mention for each in readings)):
            endings = [
                Reading(earlier, match._replace(meaning=match.meaning._replace(op="retract")), match.entity)
                for match in self._phrasebook.matches(earlier, start)
                if match.meaning.op == "assert"
                and not is_qualified(earlier, match, is_denied=True)
                # "I don't drink coffee on Sundays" leaves the habit of the other days.
                and not match.meaning.wording[-1].startswith("<period")
            ]
            kept = [each for each in readings if {"anymore", "no_longer"} & {*each.match.meaning.wording}]
            return kept + [each for each in endings if not each.is_mention]
        return [] if not readings or is_passing(text, start) else readings

    def _continued(self, text: Words, index: int, last: Reading) -> list[Reading]:
        """Reads a clause that borrows the last one's subject: "I live in Oslo and work at Acme"."""
        start = index + (text.at(index) == ",")
        start += text.at(start) in ("and", "but")
        meaning = last.match.meaning
        opening = meaning.wording[:2]
        if start == index or opening[0] not in ("i", "we"):
            return []
        if meaning.op == "retract" and text.at(start - 1) != "but":
            # "I no longer use Vim and love Emacs" may mean either; "used to" covers both verbs.
            if "used" not in text.words:
                return []
            readings = self._clause(text.spliced(start, start, (opening[0], "used", "to")), start)
        elif last.other:
            readings = self._clause(in_first_person(text, start, last.other._replace(end=start)), start)
        else:
            readings = self._clause(text.spliced(start, start, opening[:1]), start)
        if not readings and opening[1] in ("am", "have") and meaning.op == "assert":
            readings = self._clause(text.spliced(start, start, opening), start)
            readings = [each for each in readings if each.match.kind != "proper"]
        return [each._replace(other=last.other) for each in readings]


def _best(found: list[Reading]) -> list[Reading]:
    """Gives each object to the most specific wording that takes it, in the order of the text."""
    taken: list[tuple[int, int, Reading]] = []
    for reading in sorted(found, key=_precedence, reverse=True):
        for item in reading.match.objects:
            start, end = reading.text.spans[item.start][0], reading.text.spans[item.end - 1][1]
            rivals = [rival for left, right, rival in taken if left < end and start < right]
            if all(_can_share(reading, rival) for rival in rivals):
                taken.append((start, end, reading._replace(match=reading.match._replace(objects=[item]))))
    return [reading for *_, reading in sorted(taken, key=lambda entry: entry[0])]


def _precedence(reading: Reading) -> tuple[bool, tuple[int, int]]:
    """Ranks a reading. A bare name is the weakest sign of whom a clause is about."""
    return reading.other is None or reading.other.role is not None, reading.match.meaning.rank


def _can_share(reading: Reading, rival: Reading) -> bool:
    """Returns whether both may take one object: "walks with my dog" also tells of a dog."""
    meaning, other = reading.match.meaning, rival.match.meaning
    if meaning.predicate == other.predicate:
        return False
    return (meaning.op == "retract" and meaning.wording == other.wording) or (
        reading.is_mention != rival.is_mention
    )
