"""Puts a backtest's figures into a sentence. A few answers are counted, and never given as a share."""

from factfold.analysis.evaluate.scores import Row

# With fewer answers, a share is uncertain by more than ten points.
MIN_ANSWERS = 100


def verdict(own: Row, rows: list[Row]) -> str:
    """How often one predicate's facts were right, beside the best of the simple rules among the backtest's rows."""
    if not own["answers"]:
        return "No episode had a fact to judge yet."
    if own["answers"] < MIN_ANSWERS:
        right = round(own["precision"] * own["answers"])
        return f"Right in {right} of {own['answers']}: too few to tell, which takes {MIN_ANSWERS}."
    text = f"Right {_share(own['precision'])} of the time, on the {_share(own['coverage'])} of episodes with a fact."
    rivals = [
        row
        for row in rows
        if row["predicate"] == own["predicate"] and row is not own and row["answers"] >= MIN_ANSWERS
    ]
    if best := max(rivals, key=lambda row: row["precision"], default=None):
        text += (
            f" The best simple rule, {best['method']}, is right {_share(best['precision'])} of the time, "
            f"on {_share(best['coverage'])}."
        )
    return text


def as_shown(rows: list[Row]) -> list[Row]:
    """The rows for a table that people read, with a precision such as `2 of 3` where answers are few."""
    return [
        row | {"precision": f"{round(row['precision'] * row['answers'])} of {row['answers']}"}
        if 0 < row["answers"] < MIN_ANSWERS
        else row
        for row in rows
    ]


def _share(share: float) -> str:
    """Never rounded up to 100%."""
    return f"{min(share, 0.99) if share < 1 else 1:.0%}"
