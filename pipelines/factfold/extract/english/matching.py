"""Matches phrasings word by word in a trie, so that no phrasing and no message can make it slow."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from factfold.config.phrasing import Wording, wordings
from factfold.config.text import Term
from factfold.config.vocabulary import bundled_vocabulary
from factfold.extract.claims import Op
from factfold.extract.english.others import Other, other_at
from factfold.extract.english.phrases import READERS
from factfold.extract.english.phrases.kinds import KINDS
from factfold.extract.english.phrases.nouns import Phrase, Reader, goes_on, is_word, joined
from factfold.extract.english.words import Words, listed

_FILLERS = listed("fillers")
_VERBS = listed("verbs")
# After "and", these begin what the speaker does next, not another item.
_NEXT_VERBS = listed("task_verbs", "changes", "main_verbs")
_UNLISTED = ("deed", "practice", "infinitive", "title")
_MAX_SKIPPED = 5
_NOT_SKIPPED = _VERBS - {"do"} | {"and", "but", "not", "i", "'s", "one", "part"}
_PREPOSITIONS = listed("prepositions")
_COMMON = listed("stops", "verbs", "prepositions", "determiners", "spoilers") | {",", "'s"}
_KIND_CUES = {
    name: frozenset(entry.rpartition("_")[2] + plural for entry in entries for plural in ("", "s"))
    for name, entries in KINDS.items()
} | {"practice": listed("practices", "routines")}


class Meaning(NamedTuple):
    """What one wording states. Of two that take the same words, the higher rank wins."""

    predicate: str
    op: Op
    is_many: bool
    wording: Wording
    rank: tuple[int, int]


class Match(NamedTuple):
    meaning: Meaning
    kind: str
    objects: Sequence[Phrase]
    names: Sequence[Phrase]
    entity: Other | None
    end: int


class _Filled(NamedTuple):
    kind: str = ""
    objects: Sequence[Phrase] = ()
    names: Sequence[Phrase] = ()
    entity: Other | None = None
    is_partial: bool = False


@dataclass(slots=True)
class _Node:
    words: dict[str, "_Node"] = field(default_factory=dict)
    slots: dict[str, "_Node"] = field(default_factory=dict)
    meanings: list[Meaning] = field(default_factory=list)
    # For the node after a slot: one of these words must lie ahead, or the slot is not worth reading.
    cues: set[str] | None = field(default_factory=set)


class Phrasebook:
    def __init__(self, terms: Mapping[str, Term]) -> None:
        self._root = _Node()
        # Every match has one of these words. None if a phrasing has no word of its own.
        self.cues: set[str] | None = set()
        built_in = bundled_vocabulary()["terms"]
        for place, (predicate, term) in enumerate(terms.items()):
            # A user's own predicate wins a tie with a built-in one.
            precedence = -place if predicate in built_in else 1
            ways: dict[Op, Sequence[str]] = {"assert": term.phrasings, "retract": term.endings}
            for op, phrasings in ways.items():
                for wording in (found for phrasing in phrasings for found in wordings(phrasing)):
                    node, parts = self._add(wording)
                    rank = (sum(map(_weight, parts)), precedence)
                    node.meanings.append(Meaning(predicate, op, term.values == "many", parts, rank))

    def _add(self, wording: Wording) -> tuple[_Node, Wording]:
        parts: list[str] = []
        for part in wording:
            if part == "longer" and parts[-1:] == ["no"]:
                parts[-1] = "no_longer"
            else:
                parts += [part] if part[0] in "{<'" else Words.of(part).words
        cues = _cues(parts)
        if not cues:
            self.cues = None
        elif self.cues is not None:
            self.cues |= cues
        node = self._root
        for index, part in enumerate(parts):
            branches = node.slots if part[0] in "{<" else node.words
            node = branches.get(part) or branches.setdefault(part, _Node())
            if part[0] in "{<" and node.cues is not None:
                if cues := _cues(parts[index:]):
                    node.cues |= cues
                else:
                    node.cues = None
        return node, tuple(parts)

    def matches(self, text: Words, start: int) -> list[Match]:
        found: list[Match] = []
        _walk(self._root, text, start, _Filled(), found, is_first=True)
        return found


def _cues(parts: Sequence[str]) -> frozenset[str]:
    """Gives words of which any match of these parts holds at least one, or none if there are none to name."""
    for part in parts:
        if part[0] in "{<" and (kind := part.strip("{}<>").removeprefix("object:")) in _KIND_CUES:
            return _KIND_CUES[kind]
    words = [part for part in parts if part[0] not in "{<"]
    return frozenset([max(words, key=lambda word: (word not in _COMMON, len(word)))] if words else [])


def _weight(part: str) -> int:
    if part.startswith("{object"):
        return 3 if part[8:-1] in KINDS else 0
    return 0 if part in ("<any>", "{entity}", "a", "an", "the") else 2


def _walk(
    node: _Node, text: Words, index: int, filled: _Filled, found: list[Match], is_first: bool = False
) -> None:
    for meaning in node.meanings:
        if match := _finished(meaning, text, index, filled):
            found.append(match)
    while word := text.at(index):
        if following := node.words.get(word):
            _walk(following, text, index + 1, filled, found)
        if is_first and word in ("i", "we"):
            return
        if word not in _FILLERS or is_first:
            break
        index += 1
    ahead = text.words[index:] if node.slots else ()
    for slot, following in node.slots.items():
        if following.cues is not None and following.cues.isdisjoint(ahead):
            continue
        if is_first and word == "my" and slot != "{entity}":
            continue
        for end, now_filled in _fillings(slot, following, text, index, filled):
            if (
                following.meanings
                or following.slots
                or text.at(end) in following.words
                or text.at(end) in _FILLERS
            ):
                _walk(following, text, end, now_filled, found)


def _finished(meaning: Meaning, text: Words, index: int, filled: _Filled) -> Match | None:
    objects = filled.objects
    if meaning.wording[-1].startswith("{object"):
        # In "Rex is my sister's dog", Rex is no sister.
        if filled.names and text.at(index) == "'s":
            return None
        if filled.is_partial:
            return None
        if filled.kind in KINDS and goes_on(text, objects[0]):
            return None
        read = READERS[filled.kind]
        if meaning.is_many and filled.kind not in _UNLISTED:
            objects = _items(text, objects[0], read)
        elif text.is_capitalized(objects[0].start) and filled.kind in ("employer", "place"):
            objects = [joined(text, objects[0], read)]
        index = objects[-1].end
    return Match(
        meaning, filled.kind, objects if meaning.is_many else objects[:1], filled.names, filled.entity, index
    )


def _fillings(
    slot: str, following: _Node, text: Words, index: int, filled: _Filled
) -> Iterator[tuple[int, _Filled]]:
    if slot == "<any>":
        for end in range(index + 1, index + _MAX_SKIPPED + 1):
            if not is_word(word := text.at(end - 1)) or word in _NOT_SKIPPED:
                return
            yield end, filled
    elif slot[0] == "<":
        if text.at(index) in KINDS[slot[1:-1]]:
            yield index + 1, filled
    elif slot == "{entity}":
        if other := other_at(text, index):
            yield other.end, filled._replace(entity=other)
    elif slot == "{name}":
        if phrase := READERS["proper"](text, index):
            is_plural = any(text.at(item.end - 1).endswith("s") for item in filled.objects)
            names = _items(text, phrase, READERS["name"]) if is_plural else [phrase]
            yield names[-1].end, filled._replace(names=names)
    else:
        kind = slot[8:-1]
        if phrase := READERS[kind](text, index):
            yield phrase.end, _Filled(kind, [phrase], filled.names, filled.entity)
        if kind in ("", "deed") and following.words:
            # Where the phrasing goes on, its next word may be one that the phrase would take in.
            for end in range(index + 1, index + 2 * _MAX_SKIPPED):
                if text.at(end) in following.words and (not phrase or end != phrase.end):
                    before = text.spliced(end, len(text.words))
                    part = READERS[kind](before, index)
                    parts = part and ([part] if kind else _items(before, part, READERS[kind]))
                    if parts and parts[-1].end == end:
                        yield end, _Filled(kind, parts, filled.names, filled.entity, is_partial=True)


def _items(text: Words, first: Phrase, read: Reader) -> list[Phrase]:
    """Reads a list: "tea, coffee and cake". Without the "and", a second item may be a name or an aside."""
    items = [first]
    is_closed = False
    while (separator := text.at(index := items[-1].end)) in (",", "and", "or", "such_as"):
        index += 1
        if separator == "," and text.at(index) in ("and", "or"):
            separator, index = text.at(index), index + 1
        elif separator == "," and is_closed:
            break
        index += text.at(index) == "also"
        item = read(text, index)
        if not item or text.at(index) in _NEXT_VERBS or text.at(item.end) in _VERBS | {"i", "we"}:
            break
        # In "books about art and history", the "and" may belong to the preposition.
        if (
            not _PREPOSITIONS.isdisjoint(text.words[slice(*items[-1])])
            and item.end - item.start == 1
            and not text.at(index).endswith("ing")
        ):
            break
        items.append(item)
        is_closed = separator != ","
    if len(items) == 2 and not is_closed:
        second = items[1]
        is_alike = text.is_capitalized(first.start) == text.is_capitalized(second.start)
        if not is_alike or second.end - second.start > 1 or is_word(text.at(second.end)):
            return [first]
    return items
