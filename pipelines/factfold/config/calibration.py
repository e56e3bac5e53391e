"""A predicate's `calibration`, as `factfold tune` writes it."""

from pydantic import field_validator

from factfold.config.section import Section

# Defined in `sql/macros/calibration.sql`.
FEATURES = (
    *("intercept", "support", "log_for", "log_against", "unanimous"),
    *("last_vote", "second_last_vote", "third_last_vote", "misses", "no_misses"),
    *("age", "age_squared", "age_last_vote", "age_misses"),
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
