"""Scores how much a sentence is worth keeping, by the weights that `benchmarks/train_notes.py` fits."""

import math
import re
from functools import cache, lru_cache
from itertools import pairwise

from factfold.common.bundled import DATA
from factfold.config.vocabulary import bundled_vocabulary
from factfold.extract.english.words import LISTS, Words

WEIGHTS = DATA / "notes" / "weights.tsv"
BIAS = "<bias>"
WORTH_KEEPING = 0.5

# A class lets a word that training never saw count like its fellows.
_CLASSES = {
    word: f"<{name}>"
    for name, words in (*bundled_vocabulary()["kinds"].items(), *LISTS["classes"].items())
    for word in words.split()
}
# A capital after a word, which leaves out the first word and anyone who is being addressed.
_NAME = re.compile(r" (?<=[a-z] )[A-Z][a-z]")
_ENDINGS = ("ing", "ed", "ly")


def features(text: Words) -> set[str]:
    """Gives the words and their classes, pairs of them, and how the sentence opens."""
    words = text.words[:-1] if text.words[-1] in ".!" else text.words
    classes = list(map(_class_of, words))
    found = {*words, *classes, *map(" ".join, pairwise(words)), *map(" ".join, pairwise(classes))}
    found.update(["^ " + " ".join(opening[:size]) for opening in (words, classes) for size in (1, 2, 3)])
    if _NAME.search(text.text):
        found.add("<name>")
    return found


@lru_cache(50_000)
def _class_of(word: str) -> str:
    if word in _CLASSES or word[0].isdigit():
        return _CLASSES.get(word, "<number>")
    return next((f"<{ending}>" for ending in _ENDINGS if word.endswith(ending) and len(word) > 4), word)


@cache
def _weights() -> dict[str, float]:
    rows = (line.split("\t") for line in WEIGHTS.read_text(encoding="utf-8").splitlines())
    return {feature: float(weight) for feature, weight in rows}


def worth(text: Words) -> float:
    """Gives a score from 0 to 1. The sum is exact, so the order of a set cannot change it."""
    weights, found = _weights(), features(text)
    total = math.fsum(filter(None, map(weights.get, found))) / math.sqrt(len(found))
    return 1 / (1 + math.exp(-total - weights[BIAS]))
