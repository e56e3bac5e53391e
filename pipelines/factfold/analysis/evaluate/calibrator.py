"""Fits the coefficients of `calibrated_confidence`."""

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from factfold.config.calibration import FEATURES

_INVERSE_PENALTY = 0.3
# A feature that hardly varies gets no steep slope: a daily log judges no old fact, but the table has some.
_LEAST_SCALES = [
    {"age": 1, "age_last_vote": 1, "age_misses": 1, "age_squared": 5}.get(name, 0.3) for name in FEATURES
]


def fit_coefficients(examples: pl.DataFrame) -> dict[str, float]:
    """Logistic regression on the rows of `sql/analysis/evaluate/examples.sql`."""
    features = examples["features"].list.to_array(len(FEATURES)).to_numpy()
    hits, misses = examples["hits"].to_numpy(), examples["misses"].to_numpy()
    scaler = StandardScaler().fit(features, sample_weight=hits + misses)
    scaler.scale_ = np.maximum(scaler.scale_, _LEAST_SCALES)
    # Half a hit and half a miss at the mean keep the fit finite where no fact was ever wrong.
    scaled = np.vstack([scaler.transform(features), np.zeros(features.shape[1])])
    model = LogisticRegression(C=_INVERSE_PENALTY, solver="newton-cholesky", tol=1e-8).fit(
        np.vstack([scaled, scaled]),
        np.repeat([1, 0], len(scaled)),
        sample_weight=np.concatenate([hits, [0.5], misses, [0.5]]),
    )
    slopes = model.coef_[0] / scaler.scale_
    # The scaler made this constant feature 0, so its slope is free to take the intercept.
    slopes[FEATURES.index("intercept")] = model.intercept_[0] - slopes @ scaler.mean_
    # Adding zero turns -0.0 into 0.0.
    return {name: round(float(value), 4) + 0 for name, value in zip(FEATURES, slopes, strict=True)}
