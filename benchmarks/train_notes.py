"""Fits the classifier of notes to the sentences in data/notes, and writes its weights beside them.

python benchmarks/train_notes.py
"""

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.preprocessing import normalize

from factfold.extract.english.classifier import BIAS, WEIGHTS, WORTH_KEEPING, features
from factfold.extract.english.words import Words

# Weights smaller than this change no decision, and would double the file.
SMALLEST_WEIGHT = 0.02


def sentences(name: str) -> list[str]:
    lines = (WEIGHTS.parent / name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def examples() -> tuple[np.ndarray, np.ndarray, list[str]]:
    keep, skip = sentences("keep.txt"), sentences("skip.txt")
    vectorizer = CountVectorizer(analyzer=lambda sentence: features(Words.of(sentence)))
    rows = normalize(vectorizer.fit_transform(keep + skip))
    return rows, np.arange(len(keep) + len(skip)) < len(keep), list(vectorizer.get_feature_names_out())


def classifier() -> LogisticRegression:
    return LogisticRegression(C=30, class_weight="balanced", tol=1e-8, max_iter=2000)


def fitted_weights() -> dict[str, float]:
    rows, labels, names = examples()
    model = classifier().fit(rows, labels)
    weights = dict(zip(names, model.coef_[0], strict=True))
    return {BIAS: model.intercept_[0]} | {name: w for name, w in weights.items() if abs(w) >= SMALLEST_WEIGHT}


def main() -> None:
    weights = fitted_weights()
    WEIGHTS.write_text(
        "".join(f"{name}\t{weight:.2f}\n" for name, weight in weights.items()), encoding="utf-8"
    )
    rows, labels, _ = examples()
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    kept = (
        cross_val_predict(classifier(), rows, labels, cv=folds, method="predict_proba")[:, 1] >= WORTH_KEEPING
    )
    print(f"{len(weights):,} weights from {labels.sum()} sentences to keep and {(~labels).sum()} to skip")
    print(
        f"in five folds, it keeps {kept[labels].mean():.2f} of the first and {kept[~labels].mean():.2f} of the rest"
    )


if __name__ == "__main__":
    main()
