"""The built-in vocabulary, with a configuration's additions."""

from collections.abc import Mapping

from factfold.config.text import Term


def merged_terms(additions: Mapping[str, Term]) -> dict[str, Term]:
    return dict(additions)
