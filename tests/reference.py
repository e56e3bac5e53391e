"""The rules in plain Python, one instant at a time. The SQL and the fold are held to this."""

import math
import operator
from collections import Counter, defaultdict
from datetime import datetime
from fractions import Fraction
from itertools import groupby

_BOUNDS = ("gt", "gte", "lt", "lte")


def expected_tables(events, statements, rules, as_of):
    """The facts and history of records keyed user, time, id, session, and format or predicate, object, op."""
    facts, history = {}, set()
    for user in {record["user"] for record in (*events, *statements)}:
        seen = [record for record in events if record["user"] == user and _time(record) <= as_of]
        told = [record for record in statements if record["user"] == user and _time(record) <= as_of]
        for name, rule in rules.items():
            ballot = Ballot(rule)
            ballot.replay(
                _votes(seen, rule), [record for record in told if record["predicate"] == name], as_of
            )
            history |= {(user, name, *interval) for interval in ballot.intervals()}
            facts |= {(user, name, value): ballot.fact(value, as_of) for value in ballot.since}
    return facts, history


def _time(record):
    return datetime.fromisoformat(record["time"])


def _id_order(event_id):
    """Digits at the end of an id are a counter."""
    letters = event_id.rstrip("0123456789")
    return letters, int(event_id[len(letters) :] or 0)


def _until(statement):
    return datetime.fromisoformat(statement["until"])


def _votes(events, rule):
    """(time, episode, values) for each episode, in order."""
    episodes = {}
    for event in sorted(events, key=lambda event: (event["time"], _id_order(event["id"]))):
        episode = event.get("session") or event["id"]
        earlier = episodes.pop(episode, (None, None, set()))[2]
        shown = earlier | set(event["format"]) if rule.values == "many" else {event["format"][-1]}
        episodes[episode] = _time(event), episode, shown
    return list(episodes.values())


class Ballot:
    def __init__(self, rule):
        self.rule = rule
        self.votes = []  # the open ballot
        self.evidence = []  # (time, episode, value, is_effective), unless retracted
        self.stated = set()
        self.assertions = defaultdict(set)
        self.overrides = {}  # by value, the statement that upholds or suspends it for a time
        self.since = {}
        self.lasting_since = {}
        self.ended = []

    def replay(self, votes, statements, as_of):
        told = sorted(statements, key=lambda record: (record["time"], _id_order(record["id"])))
        told = [s for s in told if "until" not in s or _until(s) > _time(s)]
        steps = [(vote[0], self.vote, vote) for vote in votes]
        steps += [(_until(s), self.expire, s) for s in told if "until" in s and _until(s) <= as_of]
        steps += [(_time(s), self.tell, s) for s in told]
        for time, instant in groupby(sorted(steps, key=lambda step: step[0]), lambda step: step[0]):
            for _, apply, item in instant:
                apply(item)
            winners = self.winners()
            if self.rule.values == "one" and winners - self.stated:
                self.stated = set()
            self.lasting_since = {
                value: self.lasting_since.get(value, time) for value in winners | self.stated
            }
            temporary = {value for value, said in self.overrides.items() if said["op"] == "assert"}
            is_hidden = temporary and self.rule.values == "one"
            holding = temporary | (set() if is_hidden else self.lasting_since.keys() - self.overrides.keys())
            self.ended += [
                (value, start, time) for value, start in self.since.items() if value not in holding
            ]
            self.since = {value: self.since.get(value, time) for value in holding}

    def vote(self, vote):
        time, episode, values = vote
        self.votes.append(vote)
        self.evidence += [(time, episode, value, True) for value in values]

    def expire(self, statement):
        self.overrides = {value: said for value, said in self.overrides.items() if said is not statement}

    def tell(self, statement):
        value, episode = statement["object"], statement.get("session") or statement["id"]
        if statement["op"] == "retract" and "until" in statement:
            self.overrides[value] = statement
            return
        if statement["op"] == "retract":
            self.overrides.pop(value, None)
            self.votes = [(*vote[:2], vote[2] - {value}) for vote in self.votes if vote[2] != {value}]
            self.evidence = [entry for entry in self.evidence if entry[2] != value]
            self.stated.discard(value)
            self.assertions[value].clear()
            return
        self.assertions[value].add(episode)
        is_effective = len(self.assertions[value]) >= self.rule.min_statements
        self.evidence.append((_time(statement), episode, value, is_effective))
        if not is_effective:
            return
        self.overrides.pop(value, None)
        if self.rule.values == "one":
            self.overrides = {
                other: said for other, said in self.overrides.items() if said["op"] == "retract"
            }
        if "until" in statement:
            self.overrides[value] = statement
        elif self.rule.values == "one":
            self.votes, self.stated = [], {value}
        else:
            self.stated.add(value)

    def window(self):
        return self.votes[-self.rule.window :] if self.rule.window else self.votes

    def winners(self):
        # Counted from the newest vote, so that a tie goes to the value voted for last.
        counts = Counter(value for vote in reversed(self.window()) for value in vote[2])
        needed = max(self.rule.min_episodes, Fraction(str(self.rule.min_support)) * len(self.window()))
        winners = [value for value, count in counts.items() if count >= needed]
        if self.rule.shared:
            # There an episode is named by its subject first.
            backers = Counter(
                value for value, _ in {(v, vote[1][0]) for vote in self.window() for v in vote[2]}
            )
            winners = [value for value in winners if backers[value] >= self.rule.shared.min_subjects]
        return set(winners if self.rule.values == "many" else winners[:1])

    def intervals(self):
        return [*self.ended, *((value, start, None) for value, start in self.since.items())]

    def fact(self, value, as_of):
        is_temporary = value not in self.lasting_since
        is_stated = is_temporary or value in self.stated
        if is_stated:
            start = min(self.since[value], self.lasting_since.get(value, self.since[value]))
            recent = [entry for entry in self.evidence if entry[0] >= start]
            own = [e for e in self.evidence if e[2] == value and (e in recent or not e[3])]
            count = len({entry[1] for entry in own})
            earlier = count - len({entry[1] for entry in own if entry in recent})
            total, strength = len({entry[1] for entry in recent}) + earlier, 0.9
        else:
            own = [vote for vote in self.window() if value in vote[2]]
            count, total = len(own), len(self.window())
            strength = count / total
        confidence = strength * math.exp(-self.rule.decay_rate * (as_of - own[-1][0]).days)
        against = sum(value not in vote[2] for vote in self.votes[-3:])
        status = "stale" if confidence < self.rule.review_below else "active"
        return {
            "basis": "stated" if is_stated else "shared" if self.rule.shared else "voted",
            "status": "contested" if against == 3 and self.rule.values == "one" else status,
            "confidence": round(confidence, 9),
            "evidence_count": count,
            "total_count": total,
            "first_supported_at": own[0][0],
            "last_supported_at": own[-1][0],
            "valid_from": self.since[value],
            "expires_at": _until(self.overrides[value]) if is_temporary else None,
        }


def expected_habits(records, statements, rules, gaps, products, as_of):
    """The same for rules with `source`, `where`, `per`, `vote`, `bins` and `shared`, by user, predicate,
    context and value.

    A record is keyed source, user, time, and perhaps id and session. `products` has the lookup's row for each sku.
    """
    facts, history, pools = {}, set(), defaultdict(list)

    def count(user, name, context, votes, said):
        ballot = Ballot(rules[name])
        ballot.replay([(vote[0], *vote[-2:]) for vote in sorted(votes)], said, as_of)
        history.update((user, name, context, *interval) for interval in ballot.intervals())
        facts.update({(user, name, context, value): ballot.fact(value, as_of) for value in ballot.since})

    for user in {record["user"] for record in records}:
        own = {
            repr(record): record for record in records if record["user"] == user and _time(record) <= as_of
        }
        events = [{**record, **products.get(record.get("sku"), {})} for record in own.values()]
        events = _with_gap_episodes(events, gaps)
        told = [record for record in statements if record["user"] == user and _time(record) <= as_of]
        for name, rule in rules.items():
            seen = [event for event in events if _is_admitted(event, rule) and _shown(event, rule)]
            said = [record for record in told if record["predicate"] == name]
            contexts = {event.get(rule.per) for event in seen} | {record["entity"] for record in said}
            spellings = defaultdict(set)
            for context in contexts - {None} if rule.per else [None]:
                spellings[context and context.lower()].add(context)
            for spelled in spellings.values():
                context = min(spelled)
                votes = _chosen_votes([event for event in seen if event.get(rule.per) in spelled], rule)
                if rule.shared:
                    pools[name, context and context.lower()] += [
                        (context, (time, event_id, user, value, (user, episode), values))
                        for time, event_id, value, episode, values in votes
                    ]
                own_votes = [] if rule.shared else votes
                count(user, name, context, own_votes, [each for each in said if each["entity"] in spelled])
    # Every episode of the tenant votes in one ballot. Those of one instant go by id, and then by subject.
    for (name, _), pool in pools.items():
        if pool:
            count("*", name, min({context for context, _ in pool}), [vote for _, vote in pool], [])
    return facts, history


def _with_gap_episodes(events, gaps):
    last = {}
    for event in sorted(events, key=_time):
        if (gap := gaps[event["source"]]) and "session" not in event:
            before = last.get(event["source"])
            is_near = before and _time(event) - _time(before) <= gap
            event["session"] = before["session"] if is_near else event["time"]
            last[event["source"]] = event
    return events


def _is_admitted(event, rule):
    for path, test in rule.where.items():
        if path.startswith("product.") and path not in event:
            return False
        items = [_number_or_text(item) for item in _items(event.get(path))]
        if isinstance(test, tuple):
            if not {*items} & {*map(_number_or_text, test)}:
                return False
            continue
        bounds = [(getattr(operator, name.replace("te", "e")), getattr(test, name)) for name in _BOUNDS]
        bounds = [(holds, Fraction(bound)) for holds, bound in bounds if bound is not None]
        numbers = [item for item in items if isinstance(item, Fraction)]
        if bounds and not any(all(holds(number, bound) for holds, bound in bounds) for number in numbers):
            return False
        if {*items} & {*map(_number_or_text, test.refused)}:
            return False
    return event["source"] in (rule.source or [event["source"]])


def _items(value):
    return [item for item in (value if isinstance(value, list) else [value]) if item is not None]


def _number_or_text(item):
    try:
        return Fraction(str(item))
    except ValueError:
        return item


def _bin(amount, rule):
    fitting = [
        label for label, bound in rule.bins.items() if isinstance(amount, Fraction | int) and bound <= amount
    ]
    return max(fitting, key=rule.bins.get, default=None)


def _shown(event, rule):
    items = _items(event.get(rule.path))
    if rule.vote == "sum":
        return [number for number in map(_number_or_text, items) if isinstance(number, Fraction)]
    return (
        _items([_bin(_number_or_text(item), rule) for item in items])
        if rule.bins and rule.vote != "count"
        else items
    )


def _chosen_votes(events, rule):
    """(time, id, value, episode, values) for each episode. Records of one instant go by id, if any, then by value."""
    episodes = defaultdict(list)
    for number, event in enumerate(events):
        shown = _shown(event, rule)
        episode = event.get("session") or event.get("id")
        if rule.vote in ("first", "last"):
            shown = shown if rule.values == "many" else [shown[0 if rule.vote == "first" else -1]]
            episode = episode or (event["time"], *shown)
        places = enumerate(shown) if rule.vote == "majority" else ((0, value) for value in shown)
        episodes[episode or number] += [
            (_time(event), _id_order(event.get("id", "")), *each) for each in places
        ]
    votes = []
    for episode, observations in episodes.items():
        observations.sort()
        values = [observation[-1] for observation in observations]
        value = {
            "first": values[0],
            "last": values[-1],
            "majority": max(reversed(values), key=values.count),
        }.get(rule.vote)
        if rule.vote in ("count", "sum"):
            amount = len(values) if rule.vote == "count" else sum(values)
            value = _bin(amount, rule) if rule.bins else f"{float(amount):g}"
        time, event_id, *_ = observations[0 if rule.vote == "first" else -1]
        if value is not None:
            votes.append(
                (
                    time,
                    event_id if event_id[0] else ("~",),
                    value,
                    str(episode),
                    {*values} if rule.values == "many" else {value},
                )
            )
    return votes
