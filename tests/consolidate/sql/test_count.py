import pyarrow as pa

from tests.consolidate.sql.rows import day, empty, table

SEEN = "episode_key has_id moment event_no choice_no value_no spelling_no"


def observed(*rows, is_many=False):
    seen = table(SEEN, *rows, ballot_no=1, is_many=is_many, is_last=True)
    return {
        "eligible_observations": [
            row | {"instant": row["moment"], "is_alone": row["has_id"] and not row["episode_key"]}
            for row in seen
        ],
        "weighed_votes": empty(ballot_no=1, moment=1, choice_no=1, event_no=1, spelling_no=1),
    }


def test_an_episode_votes_for_its_last_observation(run_sql):
    seen = observed((7, True, 1, 1, 1, 10, 10), (7, True, 2, 2, 2, 20, 20), (None, True, 3, 3, 1, 10, 10))

    assert sorted(run_sql("votes", "event_no, spelling_no", **seen)) == [(2, 20), (3, 10)]


def test_with_many_values_an_episode_votes_for_each_at_its_end(run_sql):
    seen = observed(
        (7, True, 1, 1, 1, 10, 11), (7, True, 2, 2, 1, 10, 10), (7, True, 3, 3, 2, 20, 20), is_many=True
    )

    assert sorted(run_sql("votes", "event_no, spelling_no", **seen)) == [(3, 10), (3, 20)]


def test_observations_without_an_id_are_one_where_time_and_value_agree(run_sql):
    seen = observed(
        (None, False, 1, 1, 1, 10, 11), (None, False, 1, 1, 1, 10, 10), (9, True, 2, 2, 2, 20, 20)
    )

    assert sorted(run_sql("votes", "event_no, spelling_no", **seen)) == [(1, 10), (2, 20)]


def test_an_expiry_comes_before_what_is_said_at_its_instant_and_never_after_as_of(run_sql):
    said = table(
        "statement_no occurred_at until is_retraction is_effective",
        (1, day(1), day(3), False, True),
        (2, day(2), None, False, False),
        (3, day(3), day(9), True, True),
        ballot_no=1,
        value_no=5,
    )
    checkpoints = table("ballot_no as_of", (1, day(3)))

    steps = run_sql(
        "ordered_statements", "day(time), op", numbered_statements=said, checkpoints=checkpoints, as_of=day(8)
    )

    assert steps == [(1, 1), (3, 0), (3, 2), (3, 3)]


def test_an_excluded_observation_casts_no_vote_or_votes_for_its_stand_in(run_sql):
    seen = table(
        "name_no episode_key is_call occurred_at",
        (1, 7, False, day(1)),
        (2, 7, False, day(2)),
        (3, 7, True, day(3)),
        (4, 7, False, day(3)),
        (5, 8, True, day(4)),
        ballot_no=1,
        value_no=5,
        spelling_no=5,
    )
    excluded = table(
        "ballot_no value_no cutoff episode_key stand_in_no",
        (1, None, day(1), None, None),
        (1, 5, day(2), None, 9),
        (1, 5, None, 7, None),
        (1, 6, day(9), None, None),
        (2, 5, day(9), None, None),
    )

    eligible = run_sql(
        "eligible_observations",
        "name_no, value_no",
        numbered_observations=seen,
        numbered_exclusions=excluded,
        shown_spellings=table("value_no spelling_no", (8, 9)),
    )

    assert sorted(eligible) == [(2, 8), (4, 5), (5, 5)]


def test_hundreds_of_rules_each_find_their_field_but_not_in_a_declined_call(run_sql):
    names = [f"f{number}" for number in range(400)]
    fields = [(name, f"v{name}") for name in names]
    kind = pa.map_(pa.string(), pa.string())
    sets = pa.table(
        {"set_no": [1, 2], "fields": pa.array([fields, [*fields, ("call.declined", "true")]], kind)}
    )
    rules = table("predicate path skips_declined_calls", *((name, name, name != "f7") for name in names))

    items = run_sql("path_items", "set_no, predicate, items", readable_sets=sets, rules=rules)

    assert sorted(items) == sorted([(2, "f7", ["vf7"]), *((1, name, [f"v{name}"]) for name in names)])


def test_a_correction_names_each_fact_that_it_overrules_with_a_reason(run_sql):
    whose = {"tenant": "t", "subject": "ana", "entity": "x"}
    intervals = table(
        "predicate fact_id", ("a", "old"), ("a", "new"), ("b", "wrong"), ("b", "right"), **whose
    )
    decided = table(
        "predicate fact_id is_pin covers_ballot correction_no",
        ("a", "new", True, True, 1),
        ("b", "wrong", False, False, 2),
        decided_at=day(1),
        is_sensitive=False,
        **whose,
    )

    found = run_sql(
        "corrections",
        "fact_id, reason",
        stored_intervals=intervals,
        stored_facts=empty(is_covered=False),
        standing_decisions=decided,
    )

    assert dict(found) == {"old": "replaced", "new": "pinned", "wrong": "removed"}
