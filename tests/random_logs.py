"""Seeded evidence that is thick with ties, sessions, changes of habit and statements."""

from datetime import UTC, datetime, timedelta

START = datetime(2026, 1, 1, tzinfo=UTC)
DAYS = 30
PREDICATES = {
    name: {"from": "format", "decay_rate": 0.05, **settings}
    for name, settings in {
        "plain": {},
        "windowed": {"window": 5},
        "tied": {"risk": "low", "min_episodes": 1},
        "tied_window": {"min_support": 0.5, "window": 4, "min_episodes": 2},
        "strict": {"risk": "high", "window": 12, "min_statements": 2},
        "many": {"values": "many", "min_support": 0.4, "min_statements": 2},
        "many_window": {"values": "many", "window": 6, "min_episodes": 2},
    }.items()
}


def random_logs(rng, users):
    """Events and statements. A third of the users make statements, and a third have sessions."""
    events, statements = [], []
    for number in range(users):
        user, habit, loyalty = f"u{number}", rng.choice("abc"), rng.choice([0.4, 0.7, 0.9])
        hours = sorted(rng.randrange(DAYS * 2) * 12 for _ in range(rng.randrange(1, 40)))
        for index, hour in enumerate(hours):
            habit = rng.choice("abc") if rng.random() < 0.08 else habit
            record = {
                "user": user,
                "time": (START + timedelta(hours=hour)).isoformat(),
                "id": f"e{rng.random()}",
            }
            if number % 3 == 0 and rng.random() < 0.8:
                record["session"] = f"s{index // 2 + rng.randrange(2)}"
            value = habit if rng.random() < loyalty else rng.choice("abc")
            if number % 9 < 3 and rng.random() < 0.25:
                told = {"object": value, "op": rng.choice(["assert", "assert", "retract"])}
                statements += [
                    {**record, **told, "id": f"t{record['id']}{name}", "predicate": name}
                    for name in PREDICATES
                ]
            else:
                events.append({**record, "format": [*rng.sample("abc", rng.randrange(2)), value]})
    return events, statements
