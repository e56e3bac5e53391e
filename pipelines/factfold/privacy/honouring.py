"""Honours the requests to forget that users make in chat, and lets an operator dismiss one.

What a request covers leaves the versions at once, and the warehouse when its time of grace is over.
"""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

import pyarrow as pa

from factfold.common.names import ANY_VALUE, NOTE
from factfold.common.values import compared
from factfold.config.settings import Config
from factfold.engine.graph import Row
from factfold.errors import FactfoldError
from factfold.privacy.erasure import erase_from_versions, erase_from_warehouse, erase_short_facts
from factfold.privacy.holdings import Fact, Holdings, holdings_in
from factfold.privacy.inbox import clear_inbox
from factfold.privacy.keeping import add_erasures
from factfold.privacy.provenance import Fields, Selection, erasures_for, touched_messages, widen
from factfold.store.decisions import AuditEntry, ChatRequest, Correction, Decisions, Search
from factfold.store.erased import Erased
from factfold.store.erasures import NO_PREDICATE, STAND_IN, Erasure
from factfold.store.intake import Intake
from factfold.store.sealing import Sealer
from factfold.store.shard import Shard
from factfold.store.warehouse import Warehouse
from factfold.text.cutting import holds, words


def honour_requests(config: Config, warehouse: Warehouse, intake: Intake) -> bool:
    """Keep each request that is new or covers more, and erase those that are due. True if versions were rewritten."""
    decisions, store = intake.decisions, warehouse.store
    if not (decisions.requests or any(source.has_messages for source in config.sources.values())):
        return False
    fields, known = Fields(config, warehouse.setting("predicate_paths", {})), len(decisions.erasures)
    is_changed, kept = False, _how_many(decisions)
    for number in warehouse.shards:
        with warehouse.open(number) as shard:
            people = _people_to_look_at(shard, decisions, kept)
            is_changed |= bool(people.num_rows) and _honour_in(
                shard, decisions, people, fields, store.sealer()
            )
    for request in decisions.requests:
        # These are of people whom the warehouse no longer has. A log that is read again must still meet them.
        if _is_due(request):
            decisions.erasures += [each.model_copy(update={"is_done": True}) for each in request.erasures]
            is_changed = True
            request.close()
    if is_changed:
        decisions.save(store)
    pending = [
        erasure for request in decisions.requests for erasure in request.erasures if not erasure.is_done
    ]
    if pending:
        erase_from_versions(warehouse, decisions, pending)
        erase_short_facts(warehouse, decisions)
        for erasure in pending:
            erasure.is_done = True
        decisions.save(store)
    if len(decisions.erasures) > known:
        erase_from_warehouse(warehouse, intake)
        clear_inbox(config, warehouse, decisions)
    for number in warehouse.shards if decisions.requests else ():
        with warehouse.open(number) as shard, shard.transaction():
            state = [shard.setting("voting_rules"), _how_many(decisions)]
            shard.save_settings(honoured=[state, shard.setting("settled_read_id", 0)])
    return bool(pending)


def dismiss(warehouse: Warehouse, decisions: Decisions, request_id: str) -> None:
    """Record that the request was misread. The next count brings back what it took out."""
    request = next((each for each in decisions.requests if each.request_id == request_id.strip()), None)
    if request is None:
        raise FactfoldError(f"There is no request `{request_id}`. `factfold requests` lists them.")
    if request.dismissed_at:
        return
    if request.erased_at and not request.searches:
        raise FactfoldError("What this request took out is erased, and cannot come back.")
    for number in warehouse.shards:
        with warehouse.open(number) as shard:
            decisions.apply_to(shard, "events")
            shard.bind(request_id=request.request_id)
            shard.insert(
                "stale_subjects", "select tenant, subject from kept_requests where request_id = $request_id"
            )
    request.dismissed_at = datetime.now(UTC)
    # First, so that a correction made since still has the last word.
    decisions.corrections[:0] = request.corrections
    request.erasures, request.message_keys, request.searches, request.corrections = [], [], [], []
    decisions.audit.append(
        AuditEntry(at=request.dismissed_at, action="dismiss request", subject_key=request.subject_key)
    )
    decisions.save(warehouse.store)


def _how_many(decisions: Decisions) -> list[int]:
    """Differs if the decisions are a backup from before some of the requests."""
    return [len(decisions.requests), sum(len(request.erasures) for request in decisions.requests)]


def _people_to_look_at(shard: Shard, decisions: Decisions, kept: list[int]) -> pa.Table:
    """Those with a request whose evidence has changed since the last time, or whose request is due."""
    state, read_id = shard.setting("honoured", (None, None))
    decisions.apply_to(shard, "events")
    if state != [shard.setting("voting_rules"), kept]:
        return shard.arrow("requesting_subjects")
    due = [request.subject_key for request in decisions.requests if _is_due(request)]
    return shard.arrow("changed_requesters", honoured_read_id=read_id, due_keys=due)


def _honour_in(
    shard: Shard, decisions: Decisions, people: pa.Table, fields: Fields, sealer: Sealer | None
) -> bool:
    """Bring the kept requests of these subjects of the shard up to date. Says whether any has changed."""
    holdings = list(holdings_in(shard, decisions, people, with_endings=any(map(_is_due, decisions.requests))))
    asked, covered = _by_request(shard.rows("forget_requests")), _by_request(shard.rows("request_coverage"))
    kept = {request.request_id: request for request in decisions.requests}
    by_subject = defaultdict(list)
    for request in decisions.requests:
        by_subject[request.subject_key].append(request)
    changed = []
    for held in holdings:
        person, now = (held.tenant, held.subject), datetime.now(UTC)
        hidden = {row["statement_key"] for rows in covered[person].values() for row in rows}
        is_changed = False
        for request_id, sayings in asked[person].items():
            if request_id not in kept:
                kept[request_id] = _new_request(held, sayings, now)
                decisions.requests.append(kept[request_id])
                _take_pins(held, kept[request_id], sayings, decisions, sealer)
                is_changed = True
            request = kept[request_id]
            selection = _selection(held, request, covered[person][request_id], hidden, sealer)
            is_changed |= _extend(held, request, selection, fields)
        if due := [each for each in by_subject[held.subject_key] if _is_due(each)]:
            _erase(held, due, asked[person], decisions, sealer)
        if is_changed or due:
            changed.append({"tenant": held.tenant, "subject": held.subject})
    if changed:
        shard.give(changed_subjects=pa.Table.from_pylist(changed))
        shard.insert("stale_subjects", "changed_subjects")
    return bool(changed)


def _by_request(rows: Iterable[Row]) -> defaultdict[tuple[str, str], defaultdict[str, list[Row]]]:
    grouped: defaultdict[tuple[str, str], defaultdict[str, list[Row]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for row in rows:
        grouped[row["tenant"], row["subject"]][row["request_id"]].append(row)
    return grouped


def _new_request(held: Holdings, sayings: list[Row], now: datetime) -> ChatRequest:
    """Of all that one message asks."""
    searches = []
    for said in (each for each in sayings if each["op"] == "withhold" and each["words"] is not None):
        # Whom it is about becomes one more word, so that no name is kept.
        forms = [*said["words"], *([word] for word in words(said["entity"] or ""))]
        word_keys = [sorted(map(held.keys.of, each)) for each in forms]
        searches.append(Search(predicate=NOTE if said["entity"] else said["predicate"], word_keys=word_keys))
    return ChatRequest(
        request_id=sayings[0]["request_id"],
        subject_key=held.subject_key,
        asked_at=sayings[0]["occurred_at"],
        honoured_at=now,
        searches=searches,
    )


def _take_pins(
    held: Holdings, request: ChatRequest, sayings: list[Row], decisions: Decisions, sealer: Sealer | None
) -> None:
    """A pin overrules the count, so one that the request names would go on being served."""

    def is_named(pin: Correction) -> bool:
        return any(
            said["predicate"] in (NOTE, pin.predicate)
            if said["object"] == ANY_VALUE
            else holds(words(said["object"] or ""), words(pin.object or "")) and bool(words(pin.object or ""))
            for said in sayings
        )

    own = (
        each for each in decisions.corrections if (each.tenant, each.subject) == (held.tenant, held.subject)
    )
    request.corrections = [each for each in own if each.is_pin and is_named(each.opened(sealer))]
    if request.corrections:
        decisions.corrections = [each for each in decisions.corrections if each not in request.corrections]


def _selection(
    held: Holdings, request: ChatRequest, rows: list[Row], hidden: set[int], sealer: Sealer | None
) -> Selection:
    """`rows` are what the request covers, and `hidden` the statements that any of the subject's requests covers."""
    statements = [held.statements[row["statement_key"]] for row in rows if row["kind"] == "statement"]
    statements = [said for said in statements if not said["object"].startswith(STAND_IN)]
    keys = {row["message_key"] for row in rows if row["kind"] == "message"}
    messages = {
        key: held.messages[key][0] for key in keys if any(copy["text"] for copy in held.messages[key])
    }
    cutoff = max([request.asked_at, *(each["occurred_at"] for each in (*statements, *messages.values()))])
    selection = Selection(cutoff, messages=set(messages))
    for row in (row for row in rows if row["kind"] == "votes"):
        for fact in held.namesakes[compared(row["value"])]:
            if (
                fact.predicate == row["predicate"]
                and (at := held.facts[fact].first_voted_at)
                and at <= cutoff
            ):
                selection.facts.add(fact)
    for pin in (each.opened(sealer) for each in request.corrections):
        held.add(pin.predicate, pin.entity, pin.object or "")
        selection.facts.add(held.fact_of(pin.predicate, pin.entity, pin.object or ""))
    first_covered: dict[Fact, datetime] = {}
    for said in sorted(statements, key=lambda each: each["occurred_at"]):
        first_covered.setdefault(said["fact"], said["occurred_at"])
    for fact, since in first_covered.items():
        known = held.facts[fact]
        # "Don't save this" is about one statement, and not about the same thing said last month.
        earlier = [said["occurred_at"] for said in known.assertions if said["statement_key"] not in hidden]
        if fact not in selection.facts and min([*earlier, known.first_voted_at or since]) < since:
            selection.repeated_since[fact] = since
        else:
            selection.facts.add(fact)
    return selection


def _extend(held: Holdings, request: ChatRequest, selection: Selection, fields: Fields) -> bool:
    """Add to the request what it did not cover yet. It never covers less: its own words may have expired."""
    widen(held, selection)
    if not (selection.facts or selection.repeated_since or selection.messages):
        return False
    erasures = erasures_for(held, selection, fields)
    touched = touched_messages(held, selection, Erased(held.keys, erasures))
    names = {copy["name"] for key in touched for copy in held.messages[key]}
    earlier = [_essence(each) for each in request.erasures]
    erasures += held.keys.for_aliases(erasures)
    added = [each for each in erasures if _essence(each) not in earlier]
    request.erasures += added
    request.message_keys = sorted({*request.message_keys, *names})
    return bool(added)


def _essence(erasure: Erasure) -> dict[str, Any]:
    return vars(erasure) | dict.fromkeys(("stand_in", "is_done", "spared_keys"))


def _is_due(request: ChatRequest) -> bool:
    """What it covers must have left the versions first. What a standing one covers later was never published."""
    is_open = request.erased_at is None or bool(request.erasures)
    is_ready = request.erased_at is not None or all(each.is_done for each in request.erasures)
    is_late = request.erased_at is not None or request.erase_at <= datetime.now(UTC)
    return is_open and is_ready and is_late and not request.dismissed_at


def _erase(
    held: Holdings,
    due: list[ChatRequest],
    asked: dict[str, list[Row]],
    decisions: Decisions,
    sealer: Sealer | None,
) -> None:
    """The versions have lost all this already, and may since have gained the same fact anew."""
    erasures = [each.model_copy(update={"is_done": True}) for request in due for each in request.erasures]
    nothing = Erasure(
        subject_key=held.subject_key, cutoff=due[0].asked_at, predicate=NO_PREDICATE, is_done=True
    )
    own = {said["message_key"] for request in due for said in asked.get(request.request_id, ())} - {None}
    add_erasures(held, erasures or [nothing], decisions, sealer, own)
    for request in due:
        request.close()
    decisions.audit.append(
        AuditEntry(at=datetime.now(UTC), action="erase requested", subject_key=held.subject_key)
    )
