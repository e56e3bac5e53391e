"""A predicate's `calibration`, as `factfold tune` writes it."""

from pydantic import field_validator

from factfold.config.section import Section

# In the order of `sql/consolidate/macros/calibration.sql`, which is alphabetical.
FEATURES = (
    *("age", "age_last_vote", "age_misses", "age_squared", "intercept", "last_vote", "log_against"),
    *("log_for", "misses", "no_misses", "second_last_vote", "support", "third_last_vote", "unanimous"),
)


class Calibration(Section):
    # A rule's `ballot`. Under another, the same counts mean something else.
    fitted_for: str
    coefficients: dict[str, float]

    @field_validator("coefficients")
    @classmethod
    def _check_names(cls, given: dict[str, float]) -> dict[str, float]:
        if odd := sorted({*given} ^ {*FEATURES}):
            raise ValueError(
                f"`{odd[0]}` is {'unknown' if odd[0] in given else 'missing'}. "
                "Delete `calibration`, and run `factfold tune --write` again"
            )
        return given
