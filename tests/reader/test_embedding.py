import numpy as np
import pyarrow as pa
import pytest

from factfold.common.schema import MESSAGES
from factfold.errors import ConfigError
from factfold.text import embedding
from factfold.text.embedding import load_embedder, with_embeddings
from tests.reader.publishing import conversation


def messages(*texts):
    return pa.Table.from_pylist(conversation("a", "e", *texts), MESSAGES)


def test_vectors_are_unit_length_and_do_not_vary_with_the_batch(model):
    vectors = model.embed(["my cat", "", "word " * 9000, "\ud800"])
    assert vectors.dtype == np.float32
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert (vectors[0] == model.embed(["my cat"])[0]).all()


def test_each_distinct_text_is_embedded_once_across_versions(model, embedded):
    first, name = with_embeddings(messages("one", "two", "one"), None, None)
    second, _ = with_embeddings(messages("three", "two"), first.select(["text", "embedding"]), name)
    assert (sorted(embedded), name, second.schema) == (["one", "three", "two"], model.name, MESSAGES)
    assert second["embedding"].to_pylist() == model.embed(["three", "two"]).tolist()


def test_another_models_vectors_are_not_reused(embedded):
    first, _ = with_embeddings(messages("one"), None, None)
    with_embeddings(messages("one"), first, "another model")
    assert embedded == ["one", "one"]


def test_no_model_is_loaded_when_no_text_is_new(model, monkeypatch):
    first, name = with_embeddings(messages("one"), None, None)
    monkeypatch.setattr(embedding, "load_embedder", lambda: pytest.fail("the model was loaded"))
    assert with_embeddings(messages("one"), first, name) == (first, name)
    assert with_embeddings(messages(), None, None) == (messages(), None)


def test_without_the_extra_messages_have_no_embeddings(monkeypatch):
    monkeypatch.setenv(embedding.SETTING, "on")
    monkeypatch.setattr(embedding, "_is_installed", lambda: False)
    assert with_embeddings(messages("one"), None, None) == (messages("one"), None)
    assert "`search` extra" in embedding.why_no_model()


def test_a_failed_download_warns_and_does_not_fail(monkeypatch, caplog):
    def unreachable(name):
        raise ConnectionError

    monkeypatch.setenv(embedding.SETTING, "on")
    monkeypatch.setattr(embedding, "_is_installed", lambda: True)
    monkeypatch.setattr(embedding, "_download", unreachable)
    monkeypatch.setattr(embedding, "_load", embedding._load.__wrapped__)
    assert with_embeddings(messages("one"), None, None) == (messages("one"), None)
    assert "Cannot download" in caplog.text


def test_the_model_can_come_from_a_folder(model, monkeypatch, tmp_path):
    monkeypatch.setenv(embedding.SETTING, str(tmp_path))
    with pytest.raises(ConfigError, match="folder that holds tokenizer"):
        load_embedder()
    (tmp_path / "onnx").mkdir()
    for name in ("tokenizer.json", "onnx/model.onnx"):
        (tmp_path / name).symlink_to(embedding._download(name))
    assert (load_embedder().embed(["my cat"]) == model.embed(["my cat"])).all()
    assert load_embedder().name == model.name


def test_vectors_that_a_release_named_by_their_folder_are_reused(embedded):
    first, _ = with_embeddings(messages("one"), None, None)
    with_embeddings(messages("one"), first, embedding._MODEL_BY_CONTENT)
    assert embedded == ["one"]
