"""Chooses what goes into the block for a system prompt, and fits it into the room."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest
from operator import itemgetter

from factfold.common.names import COHORT_SUBJECT, INSTRUCTION, MEMORY_TAG, NOTE
from factfold.errors import ConfigError
from factfold.reader.block_lines import EXPERIENCE_HEADING, fact_line, quotation_line
from factfold.reader.changes import FIRM, changes_of, outdated_changes
from factfold.reader.quotations import Quotation, later_mentions, quotations, repeats, zone_of
from factfold.reader.records import Fact
from factfold.reader.search import ranked
from factfold.reader.selection import Filters, select
from factfold.reader.snapshot import Snapshot
from factfold.store.manifest import Manifest

Item = Fact | Quotation

_MIN_CORE = 5
_MAX_CORE = 10
_MAX_RELEVANT = 10
_MAX_SHARED = 5
_MAX_UNTIED = 5
# A search score below which a fact has nothing to do with the query.
_MIN_SCORE = 0.15
_ALLERGY = "allergic_to"
_CUT = "({} more cut for space)"
_EMPTY = f"<{MEMORY_TAG}>\n</{MEMORY_TAG}>"


def block(snapshot: Snapshot, subject: str, query: str, max_chars: int, filters: Filters) -> str:
    if max_chars < len(_EMPTY):
        raise ConfigError(f"The block's own tags take {len(_EMPTY)} characters, so {max_chars} is too few.")
    manifest = snapshot.manifest
    own = [fact for fact in snapshot.facts(subject) if fact.subject != COHORT_SUBJECT]
    # A change that has faded, or that a filter leaves out, still changes what is shown.
    held = select(own, manifest, status=None, as_of=filters.get("as_of"))
    outdated = outdated_changes(snapshot, subject, held)
    facts = [fact for fact in select(own, manifest, **filters) if fact.fact_id not in outdated]
    page = _Page(snapshot, subject, held)

    core = _core([fact for fact in facts if not fact.is_change], manifest)
    found = _relevant(snapshot, facts, query)[:_MAX_RELEVANT]
    essential = sorted(filter(_is_essential, facts), key=_urgency)
    shared = (
        [fact for fact in snapshot.facts(COHORT_SUBJECT) if fact.basis == "shared"] if query.strip() else []
    )
    shared = _relevant(snapshot, select(shared, manifest, **filters), query)[:_MAX_SHARED]
    # Without a query to choose by, whatever else the user has said follows, the latest first.
    said = (
        [] if query.strip() else _latest_first(fact for fact in facts if fact.basis in ("stated", "pinned"))
    )
    untied = [fact for fact in page.untied_after([*core, *essential, *found]) if fact.fact_id not in outdated]
    # A few such changes are worth their room. Of many, each is unlikely to matter, and gets what room is left.
    pressing = untied if len(untied) <= _MAX_UNTIED else []
    marked = [fact for fact in core if manifest.predicate(fact.predicate).core]
    # The kinds take turns, so that a small budget starves none.
    turns = zip_longest(found, pressing, marked, shared)
    wanted = [*dict.fromkeys(filter(None, chain(essential, *turns, core, said)))]

    room = max_chars - len(_EMPTY)
    notice = page.fit(wanted, room)
    quoted = quotations(snapshot, subject, query, held) if page.is_whole else []
    mentions = later_mentions(snapshot, subject, wanted, held) if page.is_whole else {}
    extras = zip_longest(chain(*mentions.values()), quoted, untied)
    page.fill([*filter(None, chain(*extras))] if page.is_whole else [], room)
    order = (item for fact in (*core, *essential, *found, *said) for item in (fact, *mentions.get(fact, ())))
    lines = page.lines([*order, *untied, *quoted])
    if experience := [page.kept[fact] for fact in shared if fact in page.kept]:
        lines += [EXPERIENCE_HEADING, *experience]
    return "\n".join([f"<{MEMORY_TAG}>", *lines, *notice, f"</{MEMORY_TAG}>"])


class _Page:
    """The items that have been given room. An item comes with its later changes, or not at all."""

    def __init__(self, snapshot: Snapshot, subject: str, held: Sequence[Fact]) -> None:
        self._snapshot = snapshot
        self._changes = changes_of(snapshot, subject)
        self._held = {fact.fact_id: fact for fact in held}
        self.kept: dict[Item, str] = {}
        self._used = 0
        # Whether all that was wanted has room.
        self.is_whole = True

    def untied_after(self, shown: Sequence[Fact]) -> list[Fact]:
        """The changes that are tied to no fact, latest first. Each may be about one that is shown, in other words."""
        earliest = min((fact.last_supported_at for fact in shown), default=None)
        untied = filter(self._changes.is_untied, self._held.values())
        later = (fact for fact in untied if earliest and fact.last_supported_at >= earliest)
        return _latest_first(later)

    def fit(self, wanted: Sequence[Fact], room: int) -> list[str]:
        """Keep those that fit, in order. Returns the line that tells of the rest, if there is one."""
        self.is_whole = self._fit(wanted, room)
        if self.is_whole:
            return []
        every = {fact for one in wanted for fact in self._group(one)}
        essential = {fact for fact in self.kept if isinstance(fact, Fact) and _is_essential(fact)}
        self._fit(wanted, room - len(_CUT.format(len(every))) - 1)
        if not essential <= self.kept.keys():
            # Not even the notice may push out an allergy.
            self._fit([*filter(_is_essential, wanted)], room)
        notices = _CUT.format(len(every) - len(self.kept)), "\u2026"
        return [text for text in notices if len(text) < room - self._used][:1]

    def fill(self, items: Sequence[Item], room: int) -> None:
        """Keep those that fit as well. A quotation must add something."""
        for item in items:
            group = self._group(item)
            facts = (fact for fact in (*self.kept, *group) if isinstance(fact, Fact))
            if isinstance(item, Fact) or not any(repeats(item, fact) for fact in facts):
                self._keep(group, room)

    def lines(self, order: Iterable[Item]) -> list[str]:
        """The lines of those that were kept, in this order. A change follows the item that it is most like."""
        ties = [(tie, item, later) for item in self.kept for later, tie in self._later(item).items()]
        parents = {later: item for _, item, later in sorted(ties, key=itemgetter(0)) if later in self.kept}
        children = defaultdict(list)
        for later in reversed(_latest_first(parents)):
            children[parents[later]].append(later)
        listed = [item for item in order if item in self.kept]
        # Changes of one instant may each follow the other, and then none of them comes first by itself.
        waiting = [*(item for item in listed if item not in parents), *listed, *parents][::-1]
        placed: dict[Item, str] = {}
        while waiting:
            if (item := waiting.pop()) not in placed:
                placed[item] = self.kept[item]
                waiting += children[item][::-1]
        return [*placed.values()]

    def _fit(self, wanted: Sequence[Fact], room: int) -> bool:
        """Start anew, and tell whether all fit. Once an essential one does not, no lesser one is taken."""
        self.kept, self._used = {}, 0
        # An allergy is safer shown alone than not at all.
        is_whole = all([self._keep([fact], room) for fact in wanted if fact.predicate == _ALLERGY])  # noqa: C419
        is_short = not is_whole
        for fact in wanted:
            if (is_short and not _is_essential(fact)) or not self._keep(self._group(fact), room):
                is_whole, is_short = False, is_short or _is_essential(fact)
        return is_whole

    def _keep(self, group: Sequence[Item], room: int) -> bool:
        lines = {item: self._line(item) for item in group if item not in self.kept}
        size = sum(map(len, lines.values())) + len(lines)
        if any(map(_is_shared, lines)) and not any(map(_is_shared, self.kept)):
            size += len(EXPERIENCE_HEADING) + 1
        if self._used + size > room:
            return False
        self.kept |= lines
        self._used += size
        return True

    def _group(self, item: Item) -> list[Item]:
        """The item, its changes, and what plainly changes those in turn."""
        changes = self._later(item)
        further = (
            later
            for one in changes
            if changes[one] >= FIRM
            for later, tie in self._later(one).items()
            if tie >= FIRM
        )
        return [*dict.fromkeys([item, *changes, *further])]

    def _later(self, item: Item) -> dict[Fact, float]:
        return {
            self._held[name]: tie for name, tie in self._changes.after(item).items() if name in self._held
        }

    def _line(self, item: Item) -> str:
        if isinstance(item, Quotation):
            return quotation_line(item)
        return fact_line(
            item, self._snapshot.manifest.predicate(item.predicate), zone_of(self._snapshot, item)
        )


def _relevant(snapshot: Snapshot, facts: Sequence[Fact], query: str) -> list[Fact]:
    return [fact for fact, score in ranked(snapshot, facts, query) if score >= _MIN_SCORE]


def _latest_first(facts: Iterable[Fact]) -> list[Fact]:
    return sorted(facts, key=lambda fact: -fact.last_supported_at.timestamp())


def _is_shared(item: Item) -> bool:
    return isinstance(item, Fact) and item.basis == "shared"


def _is_essential(fact: Fact) -> bool:
    is_on_allergy = fact.predicate == NOTE and "allerg" in fact.object.lower()
    return fact.predicate in (_ALLERGY, INSTRUCTION) or is_on_allergy


def _urgency(fact: Fact) -> tuple[int, float]:
    """Allergies, then instructions, then notes on allergies; of each, the latest first."""
    return (_ALLERGY, INSTRUCTION, NOTE).index(fact.predicate), -fact.last_supported_at.timestamp()


def _core(facts: Sequence[Fact], manifest: Manifest) -> list[Fact]:
    """The facts on `core` predicates, made up to five with the most confident others.

    Each predicate's best value goes before any predicate's second, so that a long list crowds out nothing.
    """
    seen: Counter[tuple[str | None, str]] = Counter()
    order = []
    for place, fact in enumerate(sorted(facts, key=lambda fact: -fact.confidence)):
        is_core = fact.entity is None and manifest.predicate(fact.predicate).core
        order.append((not is_core, fact.entity is not None, seen[fact.entity, fact.predicate], place, fact))
        seen[fact.entity, fact.predicate] += 1
    marked = sum(not entry[0] for entry in order)
    return [entry[-1] for entry in sorted(order)[: min(max(marked, _MIN_CORE), _MAX_CORE)]]
