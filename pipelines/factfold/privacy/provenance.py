"""Follows some facts to all that must go with them, and writes that down as erasures, by keyed hash."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import accumulate, count
from time import time_ns

from factfold.common.invisible import visible
from factfold.common.names import NOTE
from factfold.common.values import compared
from factfold.config.settings import Config
from factfold.engine.graph import Row
from factfold.extract.claims import NAMED
from factfold.privacy.holdings import Fact, Holdings
from factfold.store.erased import FREE_TEXT, Erased
from factfold.store.erasures import NO_PREDICATE, STAND_IN, Erasure
from factfold.text.cutting import Phrase, forms, holds, sentences, words

# A sentence this short, such as "Yes.", may stand in the same episode for something else.
_FEW_WORDS = 2
_SERIAL = count()


@dataclass
class Selection:
    """What is to go from one subject, up to the cut-off."""

    cutoff: datetime
    facts: set[Fact] = field(default_factory=set)
    # Facts that stay, and lose only what was said of them from this time on.
    repeated_since: dict[Fact, datetime] = field(default_factory=dict)
    # Every value of this predicate, also one that is not stored yet: of this entity or, with None, of all.
    ballots: tuple[str, str | None] | None = None
    things: set[str] = field(default_factory=set)
    phrases: set[Phrase] = field(default_factory=set)
    # By `message_key`: messages that go whole.
    messages: set[str] = field(default_factory=set)
    later_times: list[datetime] = field(default_factory=list)

    def takes(self, said: Row) -> bool:
        fact, at = said.get("fact"), said["occurred_at"]
        since = at if fact in self.facts else self.repeated_since.get(fact) if fact else None
        return since is not None and since <= at <= self.cutoff


@dataclass(frozen=True)
class Fields:
    """Where events keep each predicate's values."""

    config: Config
    # By predicate: each field that it reads or once read.
    ever_read: dict[str, list[str]]

    def own(self, predicate: str) -> list[str]:
        """The fields that no other rule reads."""
        if predicate not in self.ever_read:
            return []
        others = (rule for name, rule in self.config.rules.items() if name != predicate)
        needed = {path for rule in others for path in self.config.stored_paths(rule, rule.paths)}
        return sorted({*self.ever_read[predicate]} - needed)

    def of_values(self, predicate: str) -> list[str]:
        """Its own fields that hold values alone. A stand-in would fail a condition, and make a context."""
        rule = self.config.rules.get(predicate)
        steering = self.config.stored_paths(rule, [rule.per, *rule.where]) if rule else set()
        return [path for path in self.own(predicate) if path not in steering]

    def of_context(self, predicate: str) -> str | None:
        rule = self.config.rules.get(predicate)
        return min(self.config.stored_paths(rule, [rule.per]), default=None) if rule else None


def widen(held: Holdings, selection: Selection) -> None:
    """Add the things that the facts introduced, the words of their values, and the notes that hold those."""
    selection.facts = {fact for fact in selection.facts if not fact.value.startswith(STAND_IN)}
    for said in [said for fact in selection.facts for said in held.facts[fact].statements]:
        if said["introduces"] and selection.takes(said):
            _add_thing(held, selection, said)
    notes = _notes_of_sentences(held, selection)
    for fact in selection.facts:
        # What a thing is, such as a daughter, is no value of its own.
        if fact.predicate != "is_a" or fact.entity not in selection.things:
            phrases = {phrase for wording in held.facts[fact].wordings for phrase in forms(wording)}
            selection.phrases |= phrases
            found = _notes(held, selection, phrases)
            notes |= {note for note in found if not _is_of_another(held, selection, note, fact)}
    names = {phrase for name in selection.things for phrase in forms(name)}
    selection.phrases |= names
    selection.facts |= notes | _notes(held, selection, names)


def erasures_for(held: Holdings, selection: Selection, fields: Fields) -> list[Erasure]:
    """One erasure for the words, and one for each value."""
    keys, whose = held.keys, {"subject_key": held.subject_key, "cutoff": selection.cutoff}
    wording = Erasure(
        **whose,
        predicate=NO_PREDICATE,
        later_times=selection.later_times,
        thing_keys=sorted(map(keys.of_name, selection.things)),
        phrase_keys=sorted(map(keys.of_phrase, selection.phrases)),
        phrase_lengths=sorted({*map(len, selection.phrases)}),
        sentence_keys=sorted({*_source_sentences(held, selection)}),
        spared_keys=sorted({*_needed_sentences(held, selection)}),
    )
    erasures = [wording]
    if selection.ballots:
        predicate, entity = selection.ballots
        row = Erasure(**whose, predicate=predicate, paths=fields.own(predicate))
        if entity is not None:
            row.entity_key, row.context_path = keys.of_name(entity), fields.of_context(predicate)
            row.paths = fields.of_values(predicate) if row.context_path else []
        erasures.append(row)
    for fact in sorted({*selection.facts, *selection.repeated_since}):
        if selection.ballots == (fact.predicate, None) or fact.entity in selection.things:
            continue
        is_exact = held.rule(fact.predicate)["is_case_sensitive"]
        texts = held.facts[fact].wordings | held.facts[fact].amounts
        row = Erasure(
            **whose,
            since=selection.repeated_since.get(fact),
            predicate=fact.predicate,
            entity_key=keys.of_name(fact.entity),
            value_keys=sorted({keys.of_value(each, is_exact) for each in texts}),
        )
        if row.since or any(other not in selection.facts for other in held.ballots[fact[:2]]):
            # They ascend, so that the first erasure of a value decides its stand-in.
            row.stand_in = f"{STAND_IN}{time_ns() // 1000:x}{next(_SERIAL) % 256:02x}]"
        context_path = fields.of_context(fact.predicate)
        if row.since is None and bool(context_path) == bool(fact.entity):
            row.paths = fields.of_values(fact.predicate)
            if any(
                other.predicate == fact.predicate for other in _remaining_namesakes(held, selection, fact)
            ):
                row.context_path = context_path
        erasures.append(row)
    return erasures


def touched_messages(held: Holdings, selection: Selection, erased: Erased) -> set[str]:
    """The key of each message that loses a sentence or a statement."""
    cut = {
        key
        for key in held.messages_with(selection.phrases)
        for copy in held.messages[key]
        if copy["text"] and erased.text(copy["text"], copy["episode"], copy["occurred_at"]) != copy["text"]
    }
    return (
        cut
        | selection.messages
        | {said["message_key"] for said in _taken(held, selection) if said["message_key"]}
    )


def _add_thing(held: Holdings, selection: Selection, introduction: Row) -> None:
    """Where two share a name, as a sister and a dentist may, only the facts about this one go."""
    name = compared(introduction["introduces"])
    known = held.about[name]
    others = [
        said
        for said in known
        if said["introduces"]
        and said["fact"] not in selection.facts
        and not said["predicate"].endswith(NAMED)
    ]
    if introduction["predicate"].endswith(NAMED) or not others:
        selection.things |= {name, *(said["fact"].entity for said in known if said["name"])}
        selection.facts |= {
            said["fact"] for said in known if said["name"] or compared(said["object"]) == name
        }
        return
    their_messages = {said["message_key"] for said in others}
    theirs = {said["fact"].entity for said in known if said["message_key"] in their_messages}
    beside = [said["fact"] for said in known if said["message_key"] == introduction["message_key"]]
    own = {fact.entity for fact in beside} - theirs
    links = {said["predicate"] + NAMED for said in others}
    selection.facts |= {said["fact"] for said in known if said["fact"].entity in own}
    selection.facts |= {
        fact
        for fact in beside
        if (fact.predicate == introduction["predicate"] + NAMED and fact.predicate not in links)
        or (fact.predicate == "is_a" and fact.value == introduction["fact"].value)
    }


def _notes_of_sentences(held: Holdings, selection: Selection) -> set[Fact]:
    """The notes that repeat a sentence which gave something erased."""
    return {
        other["fact"]
        for said in _taken(held, selection)
        if said["quote"] and said["fact"] in selection.facts
        for other in held.said_in[said["message_key"]]
        if other["predicate"] == NOTE and "fact" in other and said["quote"] in other["object"]
    }


def _notes(held: Holdings, selection: Selection, phrases: Collection[Phrase]) -> set[Fact]:
    """Those that hold a phrase, unless each time that they were said must stay."""

    def must_stay(said: Row) -> bool:
        """It came after the cut-off, or is only a sentence that gave another fact."""
        beside = [
            other
            for other in held.said_in.get(said["message_key"], ())
            if other["predicate"] not in FREE_TEXT and other["quote"] and said["object"] in other["quote"]
        ]
        is_needed = any(_stays(selection, other) for other in beside) and not any(
            map(selection.takes, beside)
        )
        return is_needed or said["occurred_at"] > selection.cutoff

    found = ((note, held.facts[note].statements) for note in held.notes_with(phrases))
    return {note for note, statements in found if not (statements and all(map(must_stay, statements)))}


def _is_of_another(held: Holdings, selection: Selection, note: Fact, erased: Fact) -> bool:
    """Whether the note is about someone else who has the same value: one's own allergy, and not the daughter's."""
    owners = {other.entity for other in _remaining_namesakes(held, selection, erased)} - {erased.entity}
    if note.predicate != NOTE or not owners or (erased.entity and _is_about(held, note, erased.entity)):
        return False
    return any(not owner or _is_about(held, note, owner) for owner in owners)


def _is_about(held: Holdings, note: Fact, entity: str) -> bool:
    names = {entity, *(said["role"] for said in held.about.get(entity, ()) if said["role"])}
    return note.entity == entity or any(holds(words(note.value), words(name)) for name in names)


def _remaining_namesakes(held: Holdings, selection: Selection, fact: Fact) -> list[Fact]:
    return [
        other
        for other in held.namesakes[compared(fact.value)]
        if other not in selection.facts and (held.facts[other].is_known or held.facts[other].votes)
    ]


def _taken(held: Holdings, selection: Selection) -> list[Row]:
    facts = (*selection.facts, *selection.repeated_since)
    return [said for fact in facts for said in held.facts[fact].statements if selection.takes(said)]


def _source_sentences(held: Holdings, selection: Selection) -> Iterator[str]:
    """The key of each sentence that gave something erased, or stands in a message that goes whole."""
    quoted = [(said["message_key"], said["quote"]) for said in _taken(held, selection) if said["quote"]]
    for key, quote in [*quoted, *((key, None) for key in selection.messages)]:
        for copy in held.copies(key):
            parts = sentences(copy["text"])
            for part in _quoted(parts, quote) or parts:
                said = words(part)
                is_telling = len(said) > _FEW_WORDS or any(holds(said, each) for each in selection.phrases)
                # What an agent says in answer, it may well say again of something else.
                is_anywhere = is_telling and copy["kind"] == "user"
                yield held.keys.of_sentence(
                    part, copy["episode"], None if is_anywhere else copy["occurred_at"]
                )


def _needed_sentences(held: Holdings, selection: Selection) -> Iterator[str]:
    """The key of each sentence that holds an erased phrase, and gave a fact that stays."""
    for key in held.messages_with(selection.phrases):
        quotes = [said["quote"] for said in held.said_in[key] if said["quote"] and _stays(selection, said)]
        for copy in held.copies(key):
            parts = sentences(copy["text"])
            yield from (
                held.keys.of_sentence(part, copy["episode"])
                for quote in quotes
                for part in _quoted(parts, quote)
            )
    notes = (said for note in held.notes_with(selection.phrases) for said in held.facts[note].statements)
    objects = [said for said in notes if not said["message_key"] and not selection.takes(said)]
    # Such a line tells a tool call that echoed memory from one that counts as a vote.
    for line in held.memory_lines if selection.phrases else ():
        fact = held.fact_of(line["predicate"], line["entity"], line["object"])
        if fact.predicate not in FREE_TEXT and fact in held.facts and fact not in selection.facts:
            objects += [line] * any(holds(words(fact.value), phrase) for phrase in selection.phrases)
    yield from _sentence_keys(held, objects)


def _sentence_keys(held: Holdings, rows: Iterable[Row]) -> Iterator[str]:
    return (held.keys.of_sentence(part, row["episode"]) for row in rows for part in sentences(row["object"]))


def _stays(selection: Selection, said: Row) -> bool:
    return bool(said["op"] == "assert" and said["is_owned"] and not selection.takes(said))


def _quoted(parts: list[str], quote: str | None) -> list[str]:
    """The sentences that the quote overlaps, wherever it stands among them."""
    shown = [visible(part) for part in parts]
    text, ends = "".join(shown), list(accumulate(map(len, shown)))
    found, start = [], text.find(quote) if quote else -1
    while quote and start >= 0:
        stop = start + len(quote.rstrip())
        found += [
            part for part, end, own in zip(parts, ends, shown, strict=True) if start < end < stop + len(own)
        ]
        start = text.find(quote, stop + 1)
    return found
