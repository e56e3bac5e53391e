"""A Qdrant collection: a point for each fact, with its meaning as the vector and its columns as the payload.

The collection's metadata bears the mark.
"""

import logging
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import orjson
import pyarrow as pa
import pyarrow.compute as pc

from factfold.config.serving import Sink
from factfold.errors import MissingExtraError
from factfold.publish.sinks.difference import batches, item_difference, row_difference
from factfold.publish.sinks.transfer import CALL_SECONDS, SinkError, Transfer
from factfold.reader.records import Fact
from factfold.reader.search import meaning
from factfold.reader.snapshot import as_records
from factfold.text.embedding import Embedder, load_embedder, why_no_model

try:
    from qdrant_client import QdrantClient, models
except ImportError:
    raise MissingExtraError("A Qdrant sink", "qdrant") from None

log = logging.getLogger("factfold")

# A server in strict mode may allow fewer points in one request.
_BATCH = 500
# Of the default model.
_DIMENSIONS = 384


def make_equal(sink: Sink, transfer: Transfer) -> None:
    """Without the embedding model new points have no vector, so that an erasure never waits for it."""
    if (embedder := load_embedder()) is None:
        log.warning(
            "New points in Qdrant get no vector. %s", why_no_model() or "There is no embedding model."
        )
    with closing(_client(sink)) as client:
        collection = _Collection(client, sink, transfer)
        held = transfer.facts_behind(collection.claim(embedder))
        changed, gone = collection.difference(held)
        if embedder:
            has_none = models.Filter(must_not=models.HasVectorCondition(has_vector=""))
            changed += [payload["fact_id"] for _, payload in collection.payloads(has_none)]
        collection.set_mark(transfer.unfinished_mark)
        collection.delete(gone)
        collection.write(
            transfer.facts.filter(pc.field("fact_id").isin(pa.array(changed, pa.string()))), embedder
        )
        collection.set_mark(transfer.mark)
    if sink.path:
        # The client's local mode keeps points in SQLite, which leaves deleted rows in its free pages.
        with closing(sqlite3.connect(sink.path / "collection" / sink.collection / "storage.sqlite")) as con:
            con.execute("vacuum")


class _Collection:
    def __init__(self, client: QdrantClient, sink: Sink, transfer: Transfer) -> None:
        self._client, self._sink, self._name, self._transfer = client, sink, sink.collection, transfer
        self._batch = _BATCH

    def claim(self, embedder: Embedder | None) -> str | None:
        """Makes the collection, or makes sure that it is this store's. Gives its mark."""
        with self._transfer.call():
            if not self._client.collection_exists(self._name):
                self._create(embedder)
            config = self._client.get_collection(self._name).config
        if (strict := config.strict_mode_config) and strict.enabled:
            self._batch = min(filter(None, (_BATCH, strict.max_query_limit, strict.upsert_max_batchsize)))
        mark = (config.metadata or {}).get("factfold")

        def fact_ids() -> list[str] | None:
            # An empty collection with other vectors is someone else's too.
            is_plain = isinstance(config.params.vectors, models.VectorParams)
            return [payload["fact_id"] for _, payload in self.payloads()] if is_plain else None

        self._transfer.claim(f"the collection `{self._name}`", mark, fact_ids)
        return mark

    def difference(self, held: pa.Table | None) -> tuple[list[str], list[str]]:
        """Gives the ids of the facts to write, and of those to delete."""
        with self._transfer.call():
            count = self._client.count(self._name).count
        if held is not None and held.num_rows == count:
            added, updated, gone = (
                rows["fact_id"].to_pylist() for rows in row_difference(held, self._transfer.facts)
            )
            return added + updated, gone
        wanted = {fact.fact_id: _payload(fact) for fact in as_records(Fact, self._transfer.facts)}
        return item_difference(self.payloads(), wanted)

    def payloads(self, only: models.Filter | None = None) -> Iterator[tuple[str, dict[str, Any]]]:
        offset = None
        while True:
            with self._transfer.call():
                points, offset = self._client.scroll(self._name, only, limit=self._batch, offset=offset)
            for point in points:
                payload = point.payload or {}
                if payload.get("fact_id") != str(point.id).replace("-", "") or "decay_rate" not in payload:
                    raise SinkError(f"the collection `{self._name}` holds points that are not facts")
                yield payload["fact_id"], payload
            if offset is None:
                return

    def delete(self, fact_ids: list[str]) -> None:
        for part in batches(fact_ids, self._batch):
            with self._transfer.call():
                self._client.delete(self._name, models.PointIdsList(points=[*map(_point_id, part)]))

    def write(self, rows: pa.Table, embedder: Embedder | None) -> None:
        for start in range(0, rows.num_rows, self._batch):
            facts = [*as_records(Fact, rows.slice(start, self._batch))]
            texts = [meaning(fact, self._transfer.manifest.predicate(fact.predicate)) for fact in facts]
            vectors = _vectors(embedder, texts) if embedder else {}
            points = [
                models.PointStruct(
                    id=_point_id(fact.fact_id), vector=vectors.get(text, {}), payload=_payload(fact)
                )
                for fact, text in zip(facts, texts, strict=True)
            ]
            with self._transfer.call():
                self._client.upsert(self._name, points)

    def set_mark(self, mark: str) -> None:
        with self._transfer.call():
            self._client.update_collection(self._name, metadata={"factfold": mark})

    def _create(self, embedder: Embedder | None) -> None:
        size = embedder.dimensions if embedder else _DIMENSIONS
        shape = models.VectorParams(size=size, distance=models.Distance.COSINE)
        self._client.create_collection(
            self._name, shape, metadata={"factfold": self._transfer.unfinished_mark}
        )
        # The client's local mode has no indexes.
        for column in ("tenant", "subject", "status") if self._sink.url else ():
            self._client.create_payload_index(self._name, column, models.PayloadSchemaType.KEYWORD)


def _client(sink: Sink) -> QdrantClient:
    if sink.url is None:
        assert sink.path
        sink.path.mkdir(parents=True, exist_ok=True, mode=0o700)
        return QdrantClient(path=str(sink.path))
    url, key = sink.url.get_secret_value(), sink.api_key.get_secret_value() if sink.api_key else None
    # Where the address names no port the client takes 6333, which a server behind a proxy does not offer.
    port = 443 if url.startswith("https://") else 6333
    return QdrantClient(url=url, port=port, api_key=key, timeout=CALL_SECONDS - 1, check_compatibility=False)


def _payload(fact: Fact) -> dict[str, Any]:
    return dict(orjson.loads(orjson.dumps(fact)))


def _vectors(embedder: Embedder, texts: list[str]) -> dict[str, list[float]]:
    """Many people share a fact's text, and it is embedded once."""
    distinct = [*dict.fromkeys(texts)]
    return dict(zip(distinct, embedder.embed(distinct).tolist(), strict=True))


def _point_id(fact_id: str) -> str:
    """A fact's id is 32 hexadecimal digits, which Qdrant takes as a UUID."""
    return str(uuid.UUID(fact_id))
