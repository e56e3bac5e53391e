"""A Qdrant collection: a point for each fact, with its meaning as the vector and its columns as the payload."""

import logging
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import orjson
import pyarrow as pa

from factfold.config.serving import Sink
from factfold.errors import ConfigError, MissingExtraError
from factfold.publish.sinks.difference import STAMPS, batches, difference
from factfold.reader.records import Fact
from factfold.reader.search import meaning
from factfold.reader.snapshot import as_records
from factfold.store.manifest import Manifest
from factfold.text.embedding import Embedder, load_embedder, why_no_model

try:
    from qdrant_client import QdrantClient, models
except ImportError:
    raise MissingExtraError("A Qdrant sink", "qdrant") from None

log = logging.getLogger("factfold")

_PAGE = 2000
# Of the default model.
_DIMENSIONS = 384


def make_equal(sink: Sink, manifest: Manifest, facts: pa.Table) -> None:
    """Without the embedding model new points have no vector, so that an erasure never waits for it."""
    if (embedder := load_embedder()) is None:
        log.warning(
            "New points in Qdrant get no vector. %s", why_no_model() or "There is no embedding model."
        )
    by_id = {_point_id(fact.fact_id): fact for fact in as_records(Fact, facts)}
    wanted = {point: orjson.loads(orjson.dumps(fact)) for point, fact in by_id.items()}
    with closing(_client(sink)) as client:
        _create(client, sink, embedder)
        changed, gone = difference(_payloads(client, sink.collection), wanted)
        if embedder:
            has_none = models.Filter(must_not=models.HasVectorCondition(has_vector=""))
            bare = (point for point, _ in _payloads(client, sink.collection, has_none) if point in wanted)
            changed = [*dict.fromkeys([*changed, *bare])]
        for part in batches(gone):
            client.delete(sink.collection, models.PointIdsList(points=[*part]))
        for part in batches(changed):
            texts = [meaning(by_id[point], manifest.predicate(by_id[point].predicate)) for point in part]
            vectors = _vectors(embedder, texts) if embedder else {}
            points = [
                models.PointStruct(id=point, vector=vectors.get(text, {}), payload=wanted[point])
                for point, text in zip(part, texts, strict=True)
            ]
            client.upsert(sink.collection, points)
        if len(changed) < len(wanted):
            any_payload = next(iter(wanted.values()))
            client.set_payload(sink.collection, {key: any_payload[key] for key in STAMPS}, models.Filter())
    if sink.path:
        # The client's local mode keeps points in SQLite, which leaves deleted rows in its free pages.
        with closing(sqlite3.connect(sink.path / "collection" / sink.collection / "storage.sqlite")) as con:
            con.execute("vacuum")


def _client(sink: Sink) -> QdrantClient:
    if sink.url is None:
        assert sink.path
        sink.path.mkdir(parents=True, exist_ok=True, mode=0o700)
        return QdrantClient(path=str(sink.path))
    key = sink.api_key.get_secret_value() if sink.api_key else None
    return QdrantClient(url=sink.url.get_secret_value(), api_key=key, timeout=60, check_compatibility=False)


def _create(client: QdrantClient, sink: Sink, embedder: Embedder | None) -> None:
    if client.collection_exists(sink.collection):
        return
    shape = models.VectorParams(
        size=embedder.dimensions if embedder else _DIMENSIONS, distance=models.Distance.COSINE
    )
    client.create_collection(sink.collection, shape)
    # The client's local mode has no indexes.
    for column in ("tenant", "subject", "status") if sink.url else ():
        client.create_payload_index(sink.collection, column, models.PayloadSchemaType.KEYWORD)


def _payloads(
    client: QdrantClient, collection: str, only: models.Filter | None = None
) -> Iterator[tuple[str, dict[str, Any]]]:
    offset = None
    while True:
        points, offset = client.scroll(collection, only, limit=_PAGE, offset=offset)
        for point in points:
            if "fact_id" not in (point.payload or {}):
                raise ConfigError(f"the collection `{collection}` holds points that are not facts")
            yield str(point.id), point.payload or {}
        if offset is None:
            return


def _vectors(embedder: Embedder, texts: list[str]) -> dict[str, list[float]]:
    """Many people share a fact's text, and it is embedded once."""
    distinct = [*dict.fromkeys(texts)]
    return dict(zip(distinct, embedder.embed(distinct).tolist(), strict=True))


def _point_id(fact_id: str) -> str:
    """A fact's id is 32 hexadecimal digits, which Qdrant takes as a UUID."""
    return str(uuid.UUID(fact_id))
