from tests.consolidate.sql.rows import day, empty, table

SEEN = "episode_key has_id moment event_no choice_no value_no spelling_no"


def observed(*rows, is_many=False):
    return [
        row | {"occurred_at": day(row["moment"])} for row in table(SEEN, *rows, ballot_no=1, is_many=is_many)
    ]


def test_an_episode_votes_for_its_last_observation(run_sql):
    seen = observed((7, True, 1, 1, 1, 10, 10), (7, True, 2, 2, 2, 20, 20), (None, True, 3, 3, 1, 10, 10))

    assert sorted(run_sql("votes", "event_no, spelling_no", eligible_observations=seen)) == [(2, 20), (3, 10)]


def test_with_many_values_an_episode_votes_for_each_at_its_end(run_sql):
    seen = observed(
        (7, True, 1, 1, 1, 10, 11), (7, True, 2, 2, 1, 10, 10), (7, True, 3, 3, 2, 20, 20), is_many=True
    )

    assert sorted(run_sql("votes", "event_no, spelling_no", eligible_observations=seen)) == [(3, 10), (3, 20)]


def test_observations_without_an_id_are_one_where_time_and_value_agree(run_sql):
    seen = observed(
        (None, False, 1, 1, 1, 10, 11), (None, False, 1, 1, 1, 10, 10), (9, True, 2, 2, 2, 20, 20)
    )

    assert sorted(run_sql("votes", "event_no, spelling_no", eligible_observations=seen)) == [(1, 10), (2, 20)]


def test_an_expiry_comes_before_what_is_said_at_its_instant_and_never_after_as_of(run_sql):
    said = table(
        "statement_no occurred_at until is_retraction is_effective",
        (1, day(1), day(3), False, True),
        (2, day(2), None, False, False),
        (3, day(3), day(9), True, True),
        ballot_no=1,
        value_no=5,
    )
    looks = table("ballot_no as_of", (1, day(3)))

    steps = run_sql(
        "ordered_statements", "day(time), op", numbered_statements=said, looks=looks, as_of=day(8)
    )

    assert steps == [(1, 1), (3, 0), (3, 2), (3, 3)]


def test_an_echo_of_memory_and_an_erased_time_cast_no_vote(run_sql):
    events = table(
        "event_no episode_key is_call occurred_at",
        (1, 7, False, day(1)),
        (2, 7, True, day(3)),
        (3, 7, False, day(3)),
        (4, 8, True, day(4)),
        subject_no=1,
        set_no=1,
        moment=1,
        has_id=True,
    )
    given = {
        "numbered_events": events,
        "numbered_readings": table(
            "set_no topic_no is_many value_no spelling_no choice_no", (1, 0, False, 5, 5, 1)
        ),
        "silenced_values": table("ballot_no value_no episode_key", (1, 5, 7)),
    }

    erased = run_sql(
        "eligible_observations",
        "event_no",
        **given,
        erased_ballots=table("ballot_no cutoff value_no", (1, day(2), None), (2, day(2), 0)),
    )
    kept = run_sql(
        "eligible_observations",
        "event_no",
        **given,
        erased_ballots=empty(ballot_no=1, cutoff=day(1), value_no=0),
    )

    assert (sorted(erased), sorted(kept)) == ([(3,), (4,)], [(1,), (3,), (4,)])
