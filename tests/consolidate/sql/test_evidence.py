from tests.consolidate.sql.rows import day, table


def test_a_statement_retracts_its_opposite_its_earlier_variant_and_a_given_up_name(run_sql):
    said = table(
        "occurred_at predicate object op introduces",
        (day(1), "instruction", "Send exports as CSV", "assert", None),
        (day(2), "instruction", "send mail as text", "assert", None),
        (day(3), "instruction", "send exports as PDF", "assert", None),
        (day(3), "instruction", "never send exports as XML", "assert", None),
        (day(4), "instruction", "never send exports as HTML", "assert", None),
        (day(4), "likes", "tea", "assert", None),
        (day(5), "has_pet", "cat", "assert", "Mochi"),
        (day(6), "has_pet", "Cat", "retract", None),
        tenant="t",
        subject="ana",
        event_id="e",
        place=0,
        claim_no=0,
        until=None,
    )
    said = [row | {"value": row["object"].lower()} for row in said]
    rules = table(
        "predicate opposite varies_after",
        ("instruction", None, "as"),
        ("likes", "dislikes", None),
        varies_unless=["never"],
    )

    implied = run_sql(
        "implied_retractions",
        "day(occurred_at), predicate, object, reason",
        owned_statements=said,
        rules=rules,
    )

    assert sorted(implied) == [
        (3, "instruction", "Send exports as CSV", "variant"),
        (4, "dislikes", "tea", "opposite"),
        (6, "has_pet_named", "Mochi", "given_up"),
    ]
