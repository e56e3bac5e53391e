"""Sentence embeddings: MiniLM on ONNX Runtime, from the `search` extra."""

import hashlib
import logging
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from threading import Lock

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from factfold.common.schema import MESSAGES
from factfold.errors import ConfigError, MissingExtraError

# `off`, or a folder that holds the model's files. Unset or `on`, they come from the Hugging Face hub.
SETTING = "FACTFOLD_EMBEDDINGS"
MODEL = "Xenova/all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
# That revision's weights, as a folder that holds them would be named.
_MODEL_BY_CONTENT = "sha256:759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e"
_FILES = ("tokenizer.json", "onnx/model.onnx")
_MAX_TOKENS = 256
# More than those tokens can cover; it spares the tokenizer a pasted book.
_MAX_CHARACTERS = 16 * _MAX_TOKENS

Vectors = NDArray[np.float32]

log = logging.getLogger("factfold")
_loading = Lock()


class Embedder:
    def __init__(self, name: str, tokenizer: Path, model: Path) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime  # type: ignore[import-untyped, unused-ignore]
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        self.name = name
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]
        self.dimensions = len(self._embed_one(""))

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A unit vector for each text. Each is computed alone, so no batch can change its last digits."""
        vectors = np.empty((len(texts), self.dimensions), np.float32)
        if len(texts) == 1:
            vectors[0] = self._embed_one(texts[0])
            return vectors
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
            # In parts, so that an interrupt need not wait for a long queue.
            for start in range(0, len(texts), 256):
                vectors[start : start + 256] = [*pool.map(self._embed_one, texts[start : start + 256])]
        return vectors

    def _embed_one(self, text: str) -> Vectors:
        tokens = self._tokenizer.encode(text[:_MAX_CHARACTERS].encode(errors="replace").decode())
        inputs = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        states = self._session.run(None, {name: np.array([inputs[name]], np.int64) for name in self._inputs})
        mean: Vectors = states[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)


def load_embedder() -> Embedder | None:
    """The model, loaded once. None if it is turned off, not installed or cannot be downloaded."""
    with _loading:
        return None if why_no_model() else _load(_setting())


def why_no_model() -> str | None:
    """What rules the model out, as far as that is known without loading it."""
    if _setting() == "off":
        return f"{SETTING} is off."
    return None if _is_installed() else str(MissingExtraError("Matching by meaning", "search"))


def model_name() -> str | None:
    """Without loading it. None if it is ruled out."""
    return None if why_no_model() else _model_name(_setting())


def embedder_for_queries() -> Embedder | None:
    """The model, or None after saying why a search must do without it, unless it was turned off."""
    embedder = load_embedder()
    if embedder is None and _setting() != "off":
        say_words_alone(why_no_model() or "The embedding model is not available.")
    return embedder


@cache
def say_words_alone(reason: str) -> None:
    """Once in a process for each reason."""
    log.warning("Matching by words alone. %s", reason)


def usual_name(model: str | None) -> str | None:
    """The default model has one name, whether it came from the hub or from a folder."""
    return MODEL if model == _MODEL_BY_CONTENT else model


def with_embeddings(
    messages: pa.Table, known: pa.Table | None, known_model: str | None
) -> tuple[pa.Table, str | None]:
    """The messages with their `embedding` column filled, and the model's name.

    `known` has the `text` and `embedding` of the version before, which `known_model` made.
    """
    import pyarrow.compute as pc

    field = MESSAGES.field("embedding")
    messages = messages.select([name for name in MESSAGES.names if name != field.name])
    place = MESSAGES.get_field_index(field.name)
    bare = messages.add_column(place, field, pa.nulls(len(messages), field.type)), None
    if not len(messages) or why_no_model():
        return bare
    name = _model_name(_setting())
    if known is None or usual_name(known_model) != name:
        known = MESSAGES.empty_table()
    known = known.filter(known["embedding"].is_valid())
    distinct = pc.unique(messages["text"].cast(pa.large_string())).drop_null()
    texts = known["text"].cast(pa.large_string())
    new = distinct.filter(pc.invert(pc.is_in(distinct, texts)))
    # 64-bit offsets: 32 bits hold the numbers of only five million messages.
    wide = pa.large_list(pa.float32())
    embeddings = known["embedding"].cast(wide).chunks
    if len(new):
        if (embedder := load_embedder()) is None:
            return bare
        log.info("Embedding %d new message(s). `embed_messages: false` skips this slow step.", len(new))
        numbers = embedder.embed(new.to_pylist()).ravel()
        embeddings.append(pa.FixedSizeListArray.from_arrays(numbers, embedder.dimensions).cast(wide))
    every_text = pa.chunked_array([*texts.chunks, new])
    places = pc.index_in(messages["text"].cast(pa.large_string()), every_text)
    every_embedding = pa.chunked_array(embeddings, wide).combine_chunks()
    parts = range(0, len(messages), 100_000)
    taken = [every_embedding.take(places.slice(at, 100_000).combine_chunks()) for at in parts]
    return messages.add_column(place, field, pa.chunked_array(taken).cast(field.type)), name


def _setting() -> str:
    setting = os.environ.get(SETTING, "").strip() or "on"
    return setting.lower() if setting.lower() in ("on", "off") else setting


@cache
def _is_installed() -> bool:
    return all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub")))


@cache
def _model_name(setting: str) -> str:
    """Vectors can be compared only if the same model made them, so a folder is named by its content."""
    if setting == "on":
        return MODEL
    with _files_in(setting)[-1].open("rb") as model:
        return str(usual_name(f"sha256:{hashlib.file_digest(model, 'sha256').hexdigest()}"))


@cache
def _load(setting: str) -> Embedder | None:
    if setting != "on":
        return Embedder(_model_name(setting), *_files_in(setting))
    try:
        files = [*map(_download, _FILES)]
    # The hub's client passes on the errors of whichever HTTP library it uses.
    except Exception as error:
        log.warning(
            "Cannot download the embedding model %s (%s). Set %s to a folder that holds it, or to `off`.",
            MODEL,
            type(error).__name__,
            SETTING,
        )
        return None
    return Embedder(MODEL, *files)


def _files_in(folder: str) -> list[Path]:
    files = [Path(folder).expanduser() / name for name in _FILES]
    if not all(file.is_file() for file in files):
        raise ConfigError(
            f"{SETTING} is {folder!r}. It must be `on`, `off` or a folder that holds {' and '.join(_FILES)}."
        )
    return files


def _download(name: str) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(MODEL, name, revision=_REVISION)
    if isinstance(cached, str):
        return Path(cached)
    log.info("Downloading %s of the embedding model %s.", name, MODEL)
    return Path(hf_hub_download(MODEL, name, revision=_REVISION))
