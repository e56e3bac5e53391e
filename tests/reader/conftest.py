import pytest

from factfold.store.sealing import KEY_VARIABLE
from factfold.text import embedding


@pytest.fixture(autouse=True)
def words_alone_and_no_key(monkeypatch):
    monkeypatch.setenv(embedding.SETTING, "off")
    monkeypatch.delenv(KEY_VARIABLE, raising=False)
    embedding.say_words_alone.cache_clear()


@pytest.fixture
def model(words_alone_and_no_key, monkeypatch):
    monkeypatch.setenv(embedding.SETTING, "on")
    return embedding.load_embedder() or pytest.skip("the embedding model is not installed or downloadable")


@pytest.fixture
def embedded(model, monkeypatch):
    """Every text that is given to the model."""
    texts, embed = [], model.embed
    monkeypatch.setattr(model, "embed", lambda batch: texts.extend(batch) or embed(batch))
    return texts
