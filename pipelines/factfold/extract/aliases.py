"""Suggests spellings that may be one value. Similarity only suggests: a person decides."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics.pairwise import cosine_similarity

from factfold.config.predicate import Rule

Embed = Callable[[list[str]], NDArray[np.float32]]

# Every pair is compared, so only a predicate's commonest values are.
MAX_VALUES = 3000
_MIN_SPELLING_SIMILARITY = 0.7
_MIN_MEANING_SIMILARITY = 0.85
# Values that differ in one of these are different, however alike they look.
_DECISIVE = re.compile(
    r"(?<!\w)-(?=\d)|\d+(?:[.,]\d+)*|[+#]+(?!\w)|n't\b|less\b|\b(?:zero|one|two|three|four|five|six|seven"
    r"|eight|nine|ten"
    r"|first|second|third|i{1,3}|iv|no|not|non|never|without|anti|free|off)\b"
)
_NEGATIVE_PREFIXES = ("un", "in", "im", "il", "ir", "non", "dis", "de", "anti", "a")


class Suggestion(NamedTuple):
    predicate: str
    value: str
    alias: str
    value_count: int
    alias_count: int
    similarity: float


def suggest_aliases(
    counts: Iterable[Mapping[str, Any]], rule_of: Callable[[str], Rule], embed: Embed | None
) -> tuple[list[Suggestion], list[str]]:
    """Gives suggestions for rows of predicate, object and count, and the predicates with too many values."""
    by_predicate: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for row in counts:
        by_predicate[row["predicate"]][row["object"]] += row["count"]
    suggestions, cut_short = [], []
    for predicate, spellings in sorted(by_predicate.items()):
        if (rule := rule_of(predicate)).sensitive:
            continue
        values = _values(spellings, rule)
        if len(values) > MAX_VALUES:
            cut_short.append(predicate)
        suggestions += _suggestions(predicate, values[:MAX_VALUES], rule, embed)
    return suggestions, cut_short


def _compared(value: str, rule: Rule) -> str:
    return " ".join(unicodedata.normalize("NFC", value if rule.case_sensitive else value.lower()).split())


def _values(spellings: Counter[str], rule: Rule) -> list[tuple[str, int]]:
    """Gives the values that the vote tells apart: the names of aliases first, and then the commonest."""
    names = {
        _compared(alias, rule): name for name, aliases in rule.aliases.items() for alias in (name, *aliases)
    }
    totals: Counter[str] = Counter()
    for spelling, count in sorted(spellings.items(), key=lambda item: (-item[1], item[0])):
        totals[names.setdefault(_compared(spelling, rule), spelling.strip())] += count
    return sorted(totals.items(), key=lambda item: (item[0] not in rule.aliases, -item[1], item[0]))


def _suggestions(
    predicate: str, values: list[tuple[str, int]], rule: Rule, embed: Embed | None
) -> list[Suggestion]:
    if len(values) < 2:
        return []
    texts = [value for value, _ in values]
    spelling = cosine_similarity(CountVectorizer(analyzer=_letter_groups).fit_transform(texts))
    similarity = np.where(spelling >= _MIN_SPELLING_SIMILARITY, spelling, 0)
    if embed:
        vectors = embed(texts)
        meaning = vectors @ vectors.T
        similarity = np.maximum(similarity, np.where(meaning >= _MIN_MEANING_SIMILARITY, meaning, 0))
    marks = np.unique([" ".join(_DECISIVE.findall(text.lower())) for text in texts], return_inverse=True)[1]
    similarity[marks[:, None] != marks] = 0
    suggestions = []
    for index, (alias, count) in enumerate(values):
        if alias in rule.aliases:
            continue
        scores = similarity[index, :index]
        for best in sorted(np.flatnonzero(scores), key=lambda other: -scores[other]):
            if not _is_negation(texts[best], alias):
                value, value_count = values[best]
                suggestions.append(
                    Suggestion(predicate, value, alias, value_count, count, round(float(scores[best]), 3))
                )
                # An alias cannot have aliases of its own.
                similarity[:, index] = 0
                break
    return suggestions


def _letter_groups(value: str) -> list[str]:
    """Character pairs, whatever the case, accents, spaces and punctuation."""
    letters = "^" + "".join(filter(str.isalnum, unicodedata.normalize("NFKD", value.lower()))) + "$"
    return [letters[start : start + 2] for start in range(len(letters) - 1)] if letters != "^$" else [value]


def _is_negation(first: str, second: str) -> bool:
    ours, theirs = (set(re.findall(r"\w+", value.lower())) for value in (first, second))
    differing = ours ^ theirs
    return any(prefix + word in differing for word in differing for prefix in _NEGATIVE_PREFIXES)
