"""Phrases that end in a word of a known kind, such as a pet or a job."""

from factfold.config.vocabulary import bundled_vocabulary
from factfold.extract.english.phrases.nouns import (
    MAX_WORDS,
    Phrase,
    Reader,
    content_end,
    is_content,
    past_determiners,
)
from factfold.extract.english.words import Words, listed

_NOT_JOBS = listed("not_jobs")
_NOT_PRESENT = listed("not_present")


def headed_by(heads: frozenset[str]) -> Reader:
    """Reads up to one of these words, or their plurals, even if the phrase goes on: "my cat Mochi"."""

    def read(text: Words, index: int) -> Phrase | None:
        start = past_determiners(text, index)
        limit = min(content_end(text, start), start + MAX_WORDS)
        for end in range(limit, start, -1):
            if head_of(text, Phrase(start, end), heads):
                before = text.words[start : end - 1]
                is_own = _NOT_PRESENT.isdisjoint(before) and "'s" not in before and "of" not in before
                # "I am learning Spanish" is not "I am Spanish".
                is_verb = (
                    before and before[0].endswith("ing") and text.at(start - 1) in ("am", "are", "is", "been")
                )
                if is_own and not is_verb:
                    return Phrase(start, end)
        return None

    return read


def head_of(text: Words, phrase: Phrase, heads: frozenset[str]) -> Phrase | None:
    for start in range(max(phrase.start, phrase.end - 3), phrase.end):
        head = "_".join(text.words[start : phrase.end])
        if head in heads or (head[-1] == "s" and head[:-1] in heads):
            return Phrase(start, phrase.end)
    return None


KINDS = {name: frozenset(words.split()) for name, words in bundled_vocabulary()["kinds"].items()}


_KIND_READERS = {name: headed_by(words) for name, words in KINDS.items()}


def _dwelling(text: Words, index: int) -> Phrase | None:
    """Reads a kind of home: "a big city", but not New York City."""
    phrase = _KIND_READERS["dwelling"](text, index)
    return phrase if phrase and phrase.start > index and not text.is_capitalized(phrase.end - 1) else None


def _job(text: Words, index: int) -> Phrase | None:
    phrase = _KIND_READERS["job"](text, index)
    return phrase if phrase and _NOT_JOBS.isdisjoint(text.words[phrase.start : phrase.end]) else None


def _relationship(text: Words, index: int) -> Phrase | None:
    phrase = _KIND_READERS["relationship"](text, index)
    is_busy = phrase and text.at(phrase.end - 1) == "engaged" and text.at(phrase.end) in ("in", "with")
    return None if is_busy else phrase


def _possession(text: Words, index: int) -> Phrase | None:
    """Reads a possession, with the model that may follow: "iPhone 15", "MacBook Pro"."""
    phrase = _KIND_READERS["possession"](text, index)
    if not phrase:
        return None
    end = phrase.end
    while is_content(text, end) and (
        text.at(end) in ("pro", "air") or text.is_capitalized(end) or text.at(end).isdigit()
    ):
        end += 1
    return Phrase(phrase.start, min(end, content_end(text, phrase.start)))


READERS: dict[str, Reader] = {
    **_KIND_READERS,
    "dwelling": _dwelling,
    "job": _job,
    "possession": _possession,
    "relationship": _relationship,
}
