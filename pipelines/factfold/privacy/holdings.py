"""Loads what the store holds of some people, in the form in which an erasure chooses from it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import NamedTuple, TypeVar

import pyarrow as pa

from factfold.common.values import compared
from factfold.consolidate.counting import END_OF_TIME, choose_events
from factfold.engine.graph import Row
from factfold.store.decisions import Decisions
from factfold.store.erased import FREE_TEXT, LinkedKeys
from factfold.store.erasures import STAND_IN
from factfold.store.shard import Shard
from factfold.store.warehouse import Warehouse
from factfold.text.cutting import Phrase, holds, words

Person = tuple[str, str]
Key = TypeVar("Key")
Item = TypeVar("Item")
_PEOPLE = pa.schema(dict.fromkeys(("tenant", "subject"), pa.string()))
# Retractions that someone made in so many words are statements, and stay as such.
_DERIVED_ENDINGS = "from retractions where reason not in ('said', 'source', 'erasure')"


class Fact(NamedTuple):
    """A value of one ballot, as values and entities are compared. It may have ended, or never have had the votes."""

    predicate: str
    # Empty for the subject.
    entity: str
    value: str


@dataclass
class Evidence:
    """All that speaks of one fact."""

    entity: str | None
    object: str
    wordings: set[str] = field(default_factory=set)
    # The numbers that fell into its bin.
    amounts: set[str] = field(default_factory=set)
    statements: list[Row] = field(default_factory=list)
    first_voted_at: datetime | None = None
    last_voted_at: datetime | None = None
    votes: int = 0
    fact_id: str | None = None
    is_published: bool = False
    is_current: bool = False

    @property
    def assertions(self) -> list[Row]:
        return [said for said in self.statements if said["op"] == "assert" and said["is_owned"]]

    @property
    def is_known(self) -> bool:
        """Whether it is or was a fact, or will be one at the next run."""
        return self.is_published or bool(self.assertions)


class Holdings:
    """One subject's facts, statements and messages. Each look-up goes by an index."""

    def __init__(
        self, decisions: Decisions, person: Person, rules: dict[str, Row], aliases: Iterable[str] = ()
    ) -> None:
        self.tenant, self.subject = person
        self.subject_key = decisions.subject_key(*person)
        self.keys = LinkedKeys(decisions.secret, *person, aliases)
        self._rules = rules
        self.facts: dict[Fact, Evidence] = {}
        self.statements: dict[int, Row] = {}
        # These three are by `message_key`. A message has a row for each stored copy, the earliest first.
        self.messages: defaultdict[str, list[Row]] = defaultdict(list)
        self.said_in: defaultdict[str, list[Row]] = defaultdict(list)
        self.claims: defaultdict[str, list[Row]] = defaultdict(list)
        self.memory_lines: list[Row] = []
        self.endings: list[Row] = []

    def rule(self, predicate: str) -> Row:
        return self._rules.get(predicate) or self._rules[""]

    def wordings(self, predicate: str, value: str) -> list[str]:
        """The value's name, and then its aliases."""
        rule = self.rule(predicate)
        is_exact = rule["is_case_sensitive"]
        wanted, aliases = compared(value, is_exact), rule["aliases"] or []
        name = next((each["name"] for each in aliases if compared(each["alias"], is_exact) == wanted), value)
        return [name, value, *(each["alias"] for each in aliases if each["name"] == name)]

    def fact_of(self, predicate: str, entity: str | None, value: str) -> Fact:
        name = self.wordings(predicate, value)[0]
        return Fact(predicate, compared(entity), compared(name, self.rule(predicate)["is_case_sensitive"]))

    def add(self, predicate: str, entity: str | None, value: str) -> Evidence:
        """The evidence of this fact, which is empty if it is new."""
        evidence = self.facts.setdefault(self.fact_of(predicate, entity, value), Evidence(entity, value))
        evidence.wordings.update(self.wordings(predicate, value))
        return evidence

    def add_statement(self, said: Row) -> None:
        self.statements[said["statement_key"]] = said
        if said["message_key"]:
            self.said_in[said["message_key"]].append(said)
        if said["op"] in ("assert", "retract"):
            said["fact"] = self.fact_of(said["predicate"], said["entity"], said["spelling"])
            evidence = self.add(said["predicate"], said["entity"], said["spelling"])
            evidence.statements.append(said)
            evidence.wordings.add(said["object"])
            if said["is_owned"]:
                evidence.fact_id = said["fact_id"]

    @cached_property
    def ballots(self) -> defaultdict[tuple[str, str], list[Fact]]:
        """By predicate and entity. Stand-ins are among them."""
        return _grouped(((fact.predicate, fact.entity), fact) for fact in self.facts)

    @cached_property
    def namesakes(self) -> defaultdict[str, list[Fact]]:
        """The facts that have one value, by that value."""
        return _grouped((compared(fact.value), fact) for fact in self.facts)

    @cached_property
    def about(self) -> defaultdict[str, list[Row]]:
        """The statements that introduce a named thing or are about it, by its name."""
        return _grouped(
            (compared(name), said)
            for said in self.statements.values()
            if "fact" in said and (name := said["introduces"] or said["name"])
        )

    def copies(self, key: str) -> list[Row]:
        """Each stored copy of a message that has its text, also those in forks of its session."""
        own = [copy for copy in self.messages[key] if copy["text"]]
        return own + [each for copy in own if copy["copy_key"] for each in self._forked[_record(copy)]]

    @cached_property
    def _forked(self) -> defaultdict[tuple[object, ...], list[Row]]:
        return _grouped((_record(copy), copy) for copies in self.messages.values() for copy in copies)

    def notes_with(self, phrases: Iterable[Phrase]) -> set[Fact]:
        """The notes and conclusions that hold one of the phrases."""
        return {
            fact for phrase in phrases for fact, text in _rarest(self._notes, phrase) if holds(text, phrase)
        }

    def messages_with(self, phrases: Iterable[Phrase]) -> set[str]:
        return {
            key for phrase in phrases for key, text in _rarest(self._texts, phrase) if holds(text, phrase)
        }

    @cached_property
    def _notes(self) -> defaultdict[str, list[tuple[Fact, Phrase]]]:
        return _by_word(
            (fact, wording)
            for fact, evidence in self.facts.items()
            if fact.predicate in FREE_TEXT and not fact.value.startswith(STAND_IN)
            for wording in evidence.wordings
        )

    @cached_property
    def _texts(self) -> defaultdict[str, list[tuple[str, Phrase]]]:
        return _by_word(
            (key, text)
            for key, copies in self.messages.items()
            for text in {each["text"] for each in copies}
            if text
        )


def holdings_of(
    warehouse: Warehouse, decisions: Decisions, people: Iterable[Person]
) -> dict[Person, Holdings]:
    wanted = pa.Table.from_pylist([{"tenant": tenant, "subject": name} for tenant, name in people], _PEOPLE)
    found: dict[Person, Holdings] = {}
    for number in warehouse.shards:
        with warehouse.open(number, read_only=True) as shard:
            shard.give(wanted_people=wanted)
            own = shard.arrow(
                f"from wanted_people where shard_of(tenant, subject, {len(warehouse.shards)}) = {number}"
            )
            if own.num_rows:
                found |= {
                    (each.tenant, each.subject): each
                    for each in holdings_in(shard, decisions, own, with_endings=True)
                }
    return found


def holdings_in(
    shard: Shard, decisions: Decisions, people: pa.Table, *, with_endings: bool = False
) -> Iterator[Holdings]:
    """Of these tenants and subjects. The shard's graph stays set to their events. Only an erasure needs endings."""
    shard.give(held_people=people)
    shard.bind(as_of=END_OF_TIME)
    choose_events(
        shard, decisions, "-- materialized\nfrom events semi join held_people using (tenant, subject)"
    )
    rules = {
        row["predicate"]: row
        for row in shard.rows("select predicate, aliases, is_case_sensitive, is_many from rules")
    }
    links = shard.rows("from main.identities semi join held_people using (tenant, subject)")
    aliases = _grouped(((row["tenant"], row["subject"]), row["alias"]) for row in links)
    persons = ((row["tenant"], row["subject"]) for row in people.to_pylist())
    found = {person: Holdings(decisions, person, rules, aliases[person]) for person in persons}

    def rows(query: str) -> Iterator[tuple[Holdings, Row]]:
        return ((found[row["tenant"], row["subject"]], row) for row in shard.rows(query))

    for held, row in rows("held_statements"):
        held.add_statement(row)
    for held, row in rows("held_votes"):
        evidence = held.add(row["predicate"], row["entity"], row["spelling"])
        evidence.first_voted_at, evidence.last_voted_at = row["first_at"], row["last_at"]
        evidence.votes = row["events"]
    for held, row in rows("held_amounts"):
        held.add(row["predicate"], row["entity"], row["spelling"]).amounts.add(row["amount"])
    for held, row in rows("held_texts"):
        (held.memory_lines if row["kind"] == "memory" else held.messages[row["message_key"]]).append(row)
    for held, row in rows("held_claims"):
        held.claims[row["message_key"]].append(row)
    for held, row in rows(_DERIVED_ENDINGS) if with_endings else ():
        held.endings.append(row)
    return iter(found.values())


def _record(message: Row) -> tuple[object, ...]:
    return message["copy_key"], message["occurred_at"], message["kind"], message["text"]


def _grouped(pairs: Iterable[tuple[Key, Item]]) -> defaultdict[Key, list[Item]]:
    groups: defaultdict[Key, list[Item]] = defaultdict(list)
    for key, item in pairs:
        groups[key].append(item)
    return groups


def _by_word(texts: Iterable[tuple[Item, str]]) -> defaultdict[str, list[tuple[Item, Phrase]]]:
    split = ((item, words(text)) for item, text in texts)
    return _grouped((word, entry) for entry in split for word in set(entry[1]))


def _rarest(index: defaultdict[str, list[tuple[Item, Phrase]]], phrase: Phrase) -> list[tuple[Item, Phrase]]:
    return min((index.get(word, []) for word in phrase), key=len)
