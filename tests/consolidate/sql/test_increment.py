from tests.consolidate.sql.rows import day, table


def test_only_a_subject_whose_tallies_cannot_be_added_to_is_replayed(run_sql):
    def of(columns, *rows):
        return table(f"subject {columns}", *rows, tenant="t")

    fresh = of(
        "occurred_at kind event_key episode_key message_key",
        ("on time", day(6), "event", 1, 11, "m"),
        ("late", day(4), "event", 2, None, None),
        ("repeating", day(6), "event", 3, None, None),
        ("continuing", day(6), "event", 4, 44, None),
        ("stating", day(6), "statement", 5, None, None),
        ("stated on a ballot", day(6), "event", 6, None, None),
    )
    replayed = run_sql(
        "replayed_subjects",
        "subject",
        fresh_events=fresh,
        events=of("episode_key read_id occurred_at", ("continuing", 44, 1, day(5))),
        tallies=of("last_at", ("on time", day(5)), ("late", day(5))),
        resumed_subjects=of("", ("resuming",)),
        answered_subjects=of("", ("answered",)),
        claims=[{"message_key": "other"}],
        repeated_keys=[{"event_key": 3}],
        stale_subjects=of("", ("stale",)),
        stated_subjects=of(
            "predicate last_expiry next_expiry",
            ("stated on a ballot", "format", None, None),
            ("on time", "home", day(2), day(9)),
            ("expiring", "home", None, day(6)),
        ),
        rules=table("predicate path is_sensitive", ("format", "format", False), ("home", None, False)),
        as_of=day(7),
        voted_as_of=day(5),
        voted_read_id=1,
    )

    assert {name for (name,) in replayed} == {
        "late", "repeating", "continuing", "stating", "stated on a ballot", "stale", "expiring",
        "resuming", "answered",
    }  # fmt: skip
