"""Ranks one subject's past messages."""

from datetime import UTC, date, datetime, timedelta

import numpy as np
import pyarrow as pa

from factfold.common.times import parse_instant
from factfold.common.values import compared
from factfold.errors import ConfigError
from factfold.reader.mentioned_dates import date_matches
from factfold.reader.records import Hit
from factfold.reader.snapshot import Snapshot
from factfold.text.embedding import Vectors, embedder_for_queries, say_words_alone, usual_name
from factfold.text.words import Scores, WordIndex

Period = tuple[datetime, datetime]

# An answer seldom repeats the words of its question, so a message gets a share of the scores around it:
# by how many turns earlier they stand, and of its conversation's best.
_NEIGHBOUR_SHARES = {1: 0.35, 2: 0.2, -1: 0.1, -2: 0.1}
_CONVERSATION_SHARE = 0.6
# Shares of the best score: for a date that the query names, and for having more to say.
_DATE_SHARE = 0.3
_LENGTH_SHARE = 0.06


class MessageIndex:
    """One subject's messages, ready to be ranked."""

    def __init__(self, rows: pa.Table) -> None:
        self.details = rows.select(["is_quotable", "fact_ids", "timezone"]).to_pylist()
        self.quotable = [at for at, details in enumerate(self.details) if details["is_quotable"]]
        # The time zone in which each fact was stated.
        self.zones = {name: each["timezone"] for each in self.details for name in each["fact_ids"] or ()}
        self.messages = rows.select(["id", "episode", "time", "role", "text"]).to_pylist()
        self.words = WordIndex([message["text"] or "" for message in self.messages])
        self.times = rows["time"].to_numpy().copy()
        episodes = [message["episode"] for message in self.messages]
        self.conversations = np.cumsum(
            [at > 0 and episodes[at - 1] != one for at, one in enumerate(episodes)]
        )
        self.vectors = _vectors(rows["embedding"].combine_chunks())

    def __len__(self) -> int:
        return len(self.messages)


def period(since: str | date | None, until: str | date | None) -> Period:
    """A bare date stands for its whole UTC day at either end."""
    start = datetime.min.replace(tzinfo=UTC) if since is None else parse_instant(since)
    if start.time() == datetime.max.time():
        start -= timedelta(days=1, microseconds=-1)
    end = parse_instant(datetime.max if until is None else until)  # noqa: DTZ901
    if end < start:
        raise ConfigError("`since` is later than `until`.")
    return start, end


def all_messages(snapshot: Snapshot, subject: str) -> list[Hit]:
    messages = (
        snapshot.from_messages(subject, MessageIndex).messages if snapshot.manifest.has_messages else []
    )
    return [Hit(**message, score=0.0) for message in messages if message["text"]]


def recall(snapshot: Snapshot, subject: str, query: str, limit: int, within: Period) -> list[Hit]:
    if not snapshot.manifest.has_messages:
        raise ConfigError(
            f"Version {snapshot.manifest.version} has no messages to recall, because `publish_messages` "
            "was off. Turn it on and run again."
        )
    index = snapshot.from_messages(subject, MessageIndex)
    if not index or not query.strip():
        return []
    scores = _scores(index, query, similarities(index, query, snapshot.manifest.embedding_model))
    hits: list[Hit] = []
    shown: set[tuple[str, str]] = set()
    # The newest first among equals.
    for at in np.lexsort((index.times, scores))[::-1]:
        if len(hits) == limit or scores[at] == -np.inf:
            break
        message = index.messages[at]
        own = message["role"], wording(message["text"] or "")
        if message["text"] and within[0] <= message["time"] <= within[1] and own not in shown:
            shown.add(own)
            hits.append(Hit(**message, score=float(scores[at])))
    return hits


def similarities(index: MessageIndex, query: str, model: str | None) -> Vectors | None:
    if (embedder := embedder_for_queries()) is None:
        return None
    if embedder.name != usual_name(model) or index.vectors is None:
        say_words_alone(
            f"The messages were not embedded with {embedder.name}. Run with it and `embed_messages` on."
        )
        return None
    cosines: Vectors = index.vectors @ embedder.embed([query])[0]
    return cosines


def _scores(index: MessageIndex, query: str, cosines: Vectors | None) -> Scores:
    """Minus infinity for a message that nothing connects with the query."""
    by_words = index.words.scores(query)
    own = by_words / (by_words.std() or 1)
    if cosines is not None:
        own = _standard(own) + _standard(cosines.astype(float))
    lent = own.clip(min=0)
    scores = own.copy()
    for distance, share in _NEIGHBOUR_SHARES.items():
        source = np.arange(len(own)) - distance
        within_bounds = source.clip(0, len(own) - 1)
        is_neighbour = (source == within_bounds) & (index.conversations[within_bounds] == index.conversations)
        scores += share * lent[within_bounds] * is_neighbour
    best = lent.max() or 1
    scores += _DATE_SHARE * best * date_matches(query, index.times)
    if cosines is None:
        scores[scores == 0] = -np.inf
    conversation_best = np.zeros(len(own))
    np.maximum.at(conversation_best, index.conversations, lent)
    scores += _CONVERSATION_SHARE * conversation_best[index.conversations]
    scores += _LENGTH_SHARE * best * _standard(np.log1p(index.words.lengths)).clip(-2, 2)
    return scores


def _standard(scores: Scores) -> Scores:
    spread = scores.std()
    # Rounding noise among equal scores must not be blown up into a ranking.
    return (scores - scores.mean()) / spread if spread > 1e-6 else np.zeros(len(scores))


def wording(text: str) -> str:
    """What a true repeat has in common: all but case, spacing and the marks at its end."""
    return compared(text).rstrip(".! ") or text


def _vectors(embeddings: pa.Array) -> Vectors | None:
    """A copy, so that the row group can go. A message with no embedding is similar to nothing."""
    known = len(embeddings) - embeddings.null_count
    if not known:
        return None
    numbers = embeddings.flatten().to_numpy().reshape(known, -1)
    vectors = np.zeros((len(embeddings), numbers.shape[1]), np.float32)
    vectors[embeddings.is_valid().to_numpy(zero_copy_only=False)] = numbers
    return vectors
